import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith import catalog, isnad, mining, sources
from silsilah.hadith.schema import TEXT_COLUMNS


def select_numbers(names, **options):
    texts = sources.concat_parts(sources.select_parts(names, **options))
    return texts.filter("is_selected")["number"].to_list()


def test_an_unknown_language_is_refused():
    with pytest.raises(SilsilahError, match=r'"urdu".*"bahasa"'):
        hadith.load("malik", "urdu")


def test_the_nine_books_are_complete_offline(tmp_path):
    texts = hadith.Workspace(tmp_path, tmp_path).load()
    assert (tuple(texts.columns), len(texts)) == (TEXT_COLUMNS, 62_169)
    assert texts.null_count().sum_horizontal().item() == 0
    assert texts.filter(book="bukhari")["theme"][5:7].to_list() == ["Permulaan Wahyu", "Iman"]
    assert texts.filter(book="ahmad")["theme"][0] == "مسند أبي بكر الصديق"
    assert texts["citation"].str.contains("lidwa").mean() < 0.002


def test_all_collections_load_without_markup(shared):
    texts = sources.load("all")
    sizes = {book: collection.size for book, collection in catalog.get_catalog().items()}
    assert dict(texts["book"].value_counts().rows()) == sizes
    assert not texts["book", "number"].is_duplicated().any()
    assert texts.null_count().sum_horizontal().item() == 0
    later = texts.filter(~pl.col("book").is_in(catalog.get_core_books()))
    assert not later["text"].str.contains(r"[*<>\\0-9a-z]").any()
    assert later["citation"].is_unique().all()


def test_the_indonesian_text_keeps_its_numbers_across_gaps(shared):
    texts = hadith.load("bukhari", "Indonesian")
    assert (len(texts), texts["number"].max()) == (6638, 7008)
    assert texts.schema == hadith.load("malik").schema
    skipped = min(set(range(1, 7009)) - set(texts["number"]))
    with pytest.raises(
        SilsilahError, match=f"skips bukhari:{skipped}; nearest: \\w+:{skipped - 1}"
    ):
        select_numbers([f"bukhari:{skipped}"], language="bahasa", numbering="lidwa")


def test_reference_chains_start_nearest_the_prophet(shared):
    chains = sources.load_reference_chains("malik")
    assert chains.filter(number=1, chain=2)["narrator"].to_list() == [4049, 5594, 7272]
    assert sources.GAP not in chains["narrator"]
    assert sources.GAP in sources.load_reference_chains("malik", gaps=True)["narrator"]
    assert len(sources.load_reference_texts("malik", "bahasa")) == 1594


def test_a_book_without_reference_chains_is_refused():
    with pytest.raises(SilsilahError, match="no reference chains for ahmad"):
        sources.load_reference_chains("ahmad")


def test_openiti_lines_are_joined_into_paragraphs():
    document = (
        "######OpenITI#\n#META# title :: x\n#META#Header#End#\n\n### | كتاب\n### $ 1 زيد ms12 بن\n"
        "~~عمرو PageV01P002\n# ثقة\nPageV01P003\n# PageV01P004\n### $$ 2 هند\n"
    )
    assert sources.parse_openiti(document).rows() == [
        (1, "|", "كتاب"),
        (2, "$", "1 زيد بن عمرو"),
        (2, "", "ثقة"),
        (3, "$$", "2 هند"),
    ]


def test_a_hadith_named_twice_is_selected_once():
    names = ["malik:5-7", "Muwatta:6, 200", "darimi:٣"]
    assert select_numbers(names, numbering="lidwa") == [5, 6, 7, 200, 3]
    assert len(select_numbers(["malik:5", "malik", "malik:6"])) == 1594


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("bukhari:0", "no hadith 0"),
        ("bukari:3", "neither a book nor a file"),
        ("./bukhari", "neither a book nor a file"),
        ("bukhari 2.csv", "bukhari 2.csv"),
    ],
)
def test_a_failed_selection_says_why(source, message):
    with pytest.raises(SilsilahError, match=message):
        sources.select_parts([source])


def test_one_hadith_has_the_chains_that_the_whole_book_gives_it():
    whole = isnad.load_parsed_book("muslim", "arabic").links
    numbers = whole.filter(route="inherited")["number"].unique().sort().sample(10, seed=1).to_list()
    parts = sources.select_parts([f"muslim:{number}" for number in numbers], numbering="lidwa")
    links = mining.load_selected_links(parts)
    assert links.drop("row").equals(whole.filter(pl.col("number").is_in(numbers)).drop("row"))
    assert links["row"].unique().sort().to_list() == list(range(10))


def test_no_chain_is_inherited_from_beyond_the_context():
    inherits = pl.col("start").is_null().any()
    links = mining.load_selected_links(sources.select_parts())
    texts = links.group_by("row", maintain_order=True).agg(inherits)
    longest_run = texts["start"].rle().struct.unnest().filter("value")["len"].max()
    assert 0 < longest_run < sources.CONTEXT_SIZE - 20


def test_cached_chains_give_the_rules_of_the_loaded_books():
    books = ["darimi", "malik"]
    expected = hadith.rules(hadith.chains(hadith.load(books)))
    for _ in range(2):
        chains = mining.load_encoded_chains(sources.select_parts(books))
        assert mining.mine_rules(chains, 0.001, 0.001, "hadith").equals(expected)
