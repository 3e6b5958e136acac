import random

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith import catalog, mining, sources
from silsilah.hadith.catalog.concordance import get_concordance
from silsilah.hadith.sources.alignment import align_texts
from silsilah.hadith.text import normalize_arabic_string


@pytest.mark.parametrize(
    ("citation", "number", "words"),
    [
        ("bukhari:6018", 5559, "يؤمن بالله واليوم الاخر"),
        ("muslim:2564", 4650, "لا تحاسدوا"),
        ("Sahih Muslim 1907 a", 3530, "الاعمال بالنية"),
        ("muslim:1", 2, "لا تكذبوا علي"),
        ("tirmidhi:2516", 2440, "احفظ الله يحفظك"),
        ("ibn-majah:224", 220, "طلب العلم فريضة"),
        ("ahmad:9806", 9430, "مزامير ال داود"),
        ("bukhari:lidwa-5559", 5559, "يؤمن بالله واليوم الاخر"),
    ],
)
def test_a_printed_citation_opens_its_hadith_offline(tmp_path, citation, number, words):
    with hadith.Workspace(tmp_path, tmp_path).activate():
        record = sources.resolve_citation(citation).row(0, named=True)
    assert record["number"] == number
    assert words in normalize_arabic_string(record["text"])


def test_a_number_means_all_its_lettered_parts():
    assert sources.resolve_citation("muslim:2564")["number"].to_list() == [4650, 4651]
    assert sources.resolve_citation("muslim:2564c")["number"].to_list() == [4651]
    assert sources.resolve_citation("muslim:4650", "lidwa")["citation"][0] == "muslim:2564a"


def test_the_citation_of_a_record_resolves_to_it():
    for number, citation in sources.load("muslim").sample(15, seed=1)["number", "citation"].rows():
        assert number in sources.resolve_citation(citation)["number"]
    assert sources.resolve_citation("muslim:1", "lidwa")["citation"][0] == "muslim:lidwa-1"


@pytest.mark.parametrize(
    ("citation", "numbering", "message"),
    [
        ("bukhari:7564", "standard", "go up to 7563"),
        ("bukhari:7563", "lidwa", "from 1 to 7008"),
        ("muslim:1907z", "standard", "no hadith 1907z"),
        ("muslim:8a", "lidwa", "no letters"),
        ("bukari:3", "standard", "not a book followed by a number"),
        ("bukhari:3", "printed", '"standard" or "lidwa"'),
    ],
)
def test_a_failed_citation_says_why(citation, numbering, message):
    with pytest.raises(SilsilahError, match=message):
        sources.resolve_citation(citation, numbering)


def test_a_citation_that_names_a_file_is_never_renumbered():
    frame = pl.DataFrame(
        {"book": ["bukhari", "bukhari", "notes", None], "number": [5559, 5559, 3, None]}
    ).with_columns(citation=pl.Series([None, "mine.csv:5559", None, None]), theme=pl.lit("mine"))
    for numbering, first in {"standard": "bukhari:6018", "lidwa": "bukhari:5559"}.items():
        citations = sources.add_citations(frame, numbering)["citation"]
        assert citations.to_list() == [first, "mine.csv:5559", "notes:3", None]
    themes = sources.translate_themes(frame, "english")["theme"]
    assert themes.to_list() == ["Good Manners and Form (Al-Adab)", "mine", "mine", "mine"]


def test_rules_cite_in_either_numbering(command):
    links = hadith.chains(sources.resolve_citation("bukhari:6018"))
    assert hadith.rules(links)["hadith"][0].to_list() == ["bukhari:6018"]
    assert hadith.rules(links, numbering="lidwa")["hadith"][0].to_list() == ["bukhari:5559"]
    assert ",bukhari:6018,Adab" in command("hadith", "mine", "bukhari:6018")[1]
    options = ["--numbering", "lidwa", "--theme-language", "ar"]
    assert ",bukhari:5559,كتاب الأدب" in command("hadith", "mine", "bukhari:5559", *options)[1]


def test_a_hadith_that_lidwa_lacks_comes_from_the_edition(shared):
    record = sources.resolve_citation("malik:17")
    assert record["citation"].to_list() == ["malik:17"]
    assert "فقد ادرك السجدة" in normalize_arabic_string(record["text"][0])
    assert sources.add_citations(record.drop("citation")).equals(record)


def test_english_text_and_chapters_belong_to_the_same_record(shared):
    record = sources.resolve_citation("bukhari:6018", language="english")
    record = sources.add_chapters(record, "english").row(0, named=True)
    assert (record["number"], record["section"]) == (5559, record["theme"])
    assert "neighbor" in record["text"]
    assert "harm his neighbor" in record["chapter"]


@pytest.mark.parametrize(
    ("book", "directory"),
    [("tirmidzi", "tirmidhi"), ("nasai", "nasai"), ("ibnu-majah", "ibn_majah")],
)
def test_the_concordance_agrees_with_an_independent_numbering(shared, book, directory):
    """hadith-db gives Lidwa's Indonesian text under printed numbers. The alignment reads none."""
    letters = pl.col("text").str.to_lowercase().str.replace_all("[^a-z]", "")
    printed = sources.read_hadith_db(shared / "data/hadith-db" / directory / "id.txt")
    lidwa = sources.load(book, "bahasa").select("number", letters)
    expected = catalog.explode_labels(
        printed.select("label", letters).join(lidwa.filter(pl.col("text").is_unique()), on="text")
    )
    correct = expected.join(get_concordance(book), on=["label", "number"], how="semi")
    assert correct["label"].n_unique() > 0.998 * expected["label"].n_unique() > 3000


@pytest.mark.parametrize("seed", range(3))
def test_alignment_recovers_joins_omissions_and_repetitions(seed):
    generator = random.Random(seed)
    vocabulary = ["".join(generator.choices("بتجدرزسشفكلم", k=5)) for _ in range(3000)]
    records = [generator.choices(vocabulary, k=generator.randint(15, 40)) for _ in range(120)]
    records[90] = records[30]
    groups = [[index] for index in range(len(records)) if index % 17 != 3]
    groups[10:12] = [groups[10] + groups[11]]
    groups.insert(5, groups.pop(100))
    left = [
        " ".join(word for index in group for word in records[index] if generator.random() > 0.03)
        for group in groups
    ]
    matches = align_texts(pl.Series(left), pl.Series([" ".join(words) for words in records]))
    assert matches.rows() == [(row, index) for row, group in enumerate(groups) for index in group]


def test_a_hadith_that_lidwa_lacks_inherits_no_unrelated_chain(shared):
    links = mining.load_selected_links(sources.select_parts(["darimi:958"]))
    assert links["citation"].unique().to_list() == ["darimi:958"]
    assert "inherited" not in links["route"].to_list()
