import re
from xml.etree import ElementTree

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.cli import main
from silsilah.hadith.corroboration import common_link, find_parallels, joined_chains

# "Deeds are by intentions", which six other books also have.
INTENTIONS = {
    ("muslim", 3530),
    ("abu-daud", 1882),
    ("tirmidzi", 1571),
    ("nasai", 74),
    ("ibnu-majah", 4217),
    ("ahmad", 163),
}


def load_record(book, number, language="arabic"):
    return hadith.load(book, language).filter(number=number)


def load_unvowelled(book, number):
    return re.sub("[\u064b-\u0652]", "", load_record(book, number)["text"][0])


def make_texts(*texts):
    return pl.DataFrame({"text": texts}, {"text": pl.String})


def get_ids(matches):
    return set(matches.select("book", "number").rows())


def test_a_hadith_is_found_in_the_other_books_and_is_not_its_own_parallel():
    matches = hadith.parallels(load_record("bukhari", 1), identify=False)
    assert get_ids(matches) >= INTENTIONS
    assert ("bukhari", 1) not in get_ids(matches)
    assert len(matches) < 30
    assert matches["similarity"].is_sorted(descending=True)
    assert matches["relation"].count() == 0


EDITIONS = {
    "unvowelled": lambda text: text,
    "punctuated and numbered": lambda text: "١ - " + text.replace(" قال ", "، قال: "),
    "blessings as signs": lambda text: text.replace("صلى الله عليه وسلم", "ﷺ"),
    "abbreviated": lambda text: text.replace("قال حدثنا", "ثنا"),
    "a name explained": lambda text: text.replace("سفيان", "سفيان بن عيينة"),
    "a word changed": lambda text: text.replace("ينكحها", "يتزوجها"),
    "cut short": lambda text: text.partition("أو إلى")[0],
}


@pytest.mark.parametrize("edit", EDITIONS.values(), ids=EDITIONS.keys())
def test_a_pasted_text_is_recognised_and_gets_its_records_parallels(edit):
    matches = find_parallels(make_texts(edit(load_unvowelled("bukhari", 1))))
    assert get_ids(matches.filter("itself")) == {("bukhari", 1)}
    assert matches.equals(find_parallels(load_record("bukhari", 1)))


OTHERS = {
    "another narrator": lambda text: text.replace("سفيان", "نوح بن أبي مريم"),
    "the Companion left out": lambda text: re.sub("سمعت عمر بن الخطاب.*?قال ", "", text),
    "an unnamed narrator added": lambda text: text.replace("سمع علقمة", "سمع رجلا عن علقمة"),
    "a narrator left out": lambda text: text.replace("حدثنا سفيان قال ", ""),
    "one more narrator": lambda text: "حدثنا محمد بن يونس قال " + text,
    "no chain": lambda text: text.partition("يقول إنما")[2],
}


@pytest.mark.parametrize("edit", OTHERS.values(), ids=OTHERS.keys())
def test_the_same_words_through_another_chain_are_a_parallel(edit):
    matches = find_parallels(make_texts(edit(load_unvowelled("bukhari", 1))))
    assert not matches["itself"].any()
    assert ("bukhari", 1) in get_ids(matches)


def test_the_same_chain_with_another_report_is_not_the_record():
    chain = load_unvowelled("bukhari", 1).partition("إنما")[0]
    matches = find_parallels(make_texts(chain + "اطلبوا العلم ولو بالصين"))
    assert ("bukhari", 1) not in get_ids(matches)


def test_book_and_number_are_never_trusted():
    mislabelled = load_record("bukhari", 1).with_columns(book=pl.lit("muslim"), number=5)
    assert get_ids(find_parallels(mislabelled).filter("itself")) == {("bukhari", 1)}


VERDICTS = [
    "قال أبو عيسى هذا حديث حسن غريب لا نعرفه مرفوعا",
    "قال أبو عبد الرحمن سليمان بن أرقم متروك الحديث",
    "رواه مسلم في كتاب الزهد",
    "[ضعفه الألباني في السلسلة]",
]


@pytest.mark.parametrize("verdict", VERDICTS, ids=["Tirmidhi", "Nasai", "source", "al-Albani"])
def test_a_verdict_in_the_text_changes_nothing(verdict):
    text = "عن النبي صلى الله عليه وسلم قال الدنيا سجن المؤمن وجنة الكافر"
    matches = find_parallels(make_texts(text, f"{text} {verdict}"))
    plain, judged = matches.partition_by("row", include_key=False)
    assert plain.equals(judged)


def test_the_like_of_it_is_tied_to_the_record_before():
    assert load_unvowelled("darimi", 948).endswith("عن الحسن مثله.")
    assert (
        find_parallels(load_record("darimi", 947)).filter(book="darimi", number=948)["like"][0]
        == 947
    )
    reverse = find_parallels(make_texts(load_unvowelled("darimi", 948).replace("أخبرنا", "ثنا")))
    assert reverse.select("number", "itself").rows()[:2] == [(948, True), (947, False)]


def test_the_like_of_it_in_a_users_book_follows_only_the_number_before():
    like = "حدثنا هناد عن وكيع عن شعبة بهذا الإسناد مثله"
    texts = make_texts(like, load_unvowelled("bukhari", 1), like).with_columns(
        book=pl.lit("mine"), number=pl.Series([8, 7, 10])
    )
    matches = find_parallels(texts)
    assert get_ids(matches.filter(row=0)) >= INTENTIONS | {("bukhari", 1)}
    assert not matches.filter(row=0)["itself"].any()
    assert matches.filter(row=2).is_empty()


def test_texts_with_nothing_to_compare():
    formula = "قال رسول الله صلى الله عليه وسلم"
    assert find_parallels(make_texts("", None, "؟", formula)).is_empty()
    assert hadith.parallels(make_texts(), identify=False).columns[:3] == ["row", "book", "number"]


def test_a_batch_gives_what_each_text_gives_alone():
    texts = hadith.load("nasai").sample(12, seed=1)
    alone = [find_parallels(texts[row]).with_columns(row=row) for row in range(len(texts))]
    assert find_parallels(texts).rows() == pl.concat(alone).rows()


def test_bahasa_finds_the_same_records(shared):
    text = load_record("bukhari", 1, "bahasa")["text"][0]
    matches = find_parallels(make_texts(re.sub(r"[\[\]]", "", text) + " (HR. Bukhari)"))
    assert matches.equals(find_parallels(load_record("bukhari", 1)))
    loose = find_parallels(
        make_texts("Dunia adalah penjara bagi orang mukmin dan surga bagi orang kafir")
    )
    assert ("muslim", 5256) in get_ids(loose)


def test_companions_tell_mutabaa_from_shahid(shared):
    # "Whoever lies about me", here from Abu Hurairah, is also known from many other Companions.
    matches = hadith.parallels(load_record("muslim", 4))
    own = hadith.parallels(load_record("muslim", 4), itself=True)["companion"][0]
    from_him = pl.col("companion") == own
    assert set(matches.filter(from_him)["relation"]) == {"mutaba'a"}
    assert matches.filter(relation="shahid")["companion"].n_unique() > 8
    without_chain = make_texts("من كذب علي متعمدا فليتبوأ مقعده من النار")
    assert hadith.parallels(without_chain)["relation"].count() == 0


def make_routes(*routes):
    rows = [
        (row, 1, position, name)
        for row, route in enumerate(routes)
        for position, name in enumerate(route, 1)
    ]
    return pl.DataFrame(rows, ["row", "chain", "position", "name"], orient="row")


ROUTES = {  # each letter is a narrator, the earliest first
    "one strand that fans out": (["abcd", "abce", "abcf"], "c"),
    "a stray route goes around him": (["abcd", "abce", "abcf", "abcg", "axy"], "c"),
    "two bundles meet in the Companion": (["abc", "abd", "axy", "axz"], "a"),
    "one Companion of many": (["abc", "axy", "pqr", "stu", "vwz"], None),
    "another Companion's routes do not count": (["abc", "abd", "pqr", "pqs", "pqt"], "b"),
    "a lone route has none": (["abc", "abc"], None),
}


@pytest.mark.parametrize(("routes", "expected"), ROUTES.values(), ids=ROUTES.keys())
def test_common_link(routes, expected):
    written = make_routes(*routes)
    assert common_link(written.with_columns(narrator=pl.lit(None, pl.Int64))) == expected
    assert common_link(written) is None


def test_joined_chains_start_with_the_hadith_and_end_in_books():
    links = joined_chains(load_record("bukhari", 1), identify=False)
    assert links.filter(row=0)["name"][-1] == "Sahih al-Bukhari"
    assert get_ids(links) >= INTENTIONS
    with pytest.raises(SilsilahError, match="one hadith"):
        joined_chains(hadith.load("malik").head(2), identify=False)


def test_the_command_lists_and_draws(tmp_path, capfd):
    figure = tmp_path / "chains.svg"
    text = ["--text", load_unvowelled("bukhari", 1)]
    assert main(["hadith", "parallels", *text, "--no-identify", "--plot", str(figure)]) == 0
    printed = capfd.readouterr()
    assert "This text is bukhari:1." in printed.err
    assert get_ids(pl.read_csv(printed.out.encode())) >= INTENTIONS
    assert "Sahih Muslim" in {each.text for each in ElementTree.parse(figure).iter()}


def test_the_command_names_the_common_link(shared, capfd):
    assert main(["hadith", "parallels", "bukhari:1"]) == 0
    assert re.search("The common link is .?.?Yahya", capfd.readouterr().err)


def test_the_command_lists_only_the_hadith_asked_for(capfd):
    assert main(["hadith", "parallels", "bukhari:52-53", "--no-identify"]) == 0
    listed = pl.read_csv(capfd.readouterr().out.encode())
    assert set(listed["hadith"]) == {"bukhari:52", "bukhari:53"}


def test_a_text_with_no_chain_has_a_common_link_only_if_all_routes_converge():
    def find(*routes):
        links = make_routes(*routes).with_columns(
            pl.col("row") + 1, narrator=pl.lit(None, pl.Int64)
        )
        return common_link(links)

    assert find("abc", "abd", "pqr", "pqs", "xyz") is None
    assert find("abc", "abd", "abe") == "b"


def test_a_few_words_find_the_reports_that_contain_them():
    assert ("nasai", 2966) in get_ids(find_parallels("الحج عرفة"))
    assert ("bukhari", 5651) in get_ids(find_parallels("لا تغضب"))


def test_another_companions_wording_is_reached_through_the_parallels():
    matches = find_parallels(load_record("tirmidzi", 2564))
    assert get_ids(matches) >= {("abu-daud", 3981), ("ahmad", 16329), ("darimi", 2406)}
    assert matches.filter(book="darimi")["evidence"].to_list() == ["indirect"]


def test_the_later_collections_join_in_on_request_or_for_their_own_hadith(shared):
    core = set(hadith.load()["book"])
    text = load_record("bukhari", 1)
    assert set(find_parallels(text)["book"]) <= core
    assert {"bayhaqi", "humaydi"} <= set(find_parallels(text, books="all")["book"])
    matches = find_parallels(load_record("humaydi", 28))
    assert get_ids(matches.filter("itself")) == {("humaydi", 28)}
    assert ("bukhari", 1) in get_ids(matches)


def test_an_indonesian_quote_finds_its_hadith_in_another_rendering(shared):
    quote = "Rasulullah SAW bersabda: Menuntut ilmu itu wajib atas setiap muslim (HR Ibnu Majah)"
    matches = find_parallels(quote)
    assert matches.select("book", "number").row(0) == ("ibnu-majah", 220)
    assert "abu-daud" not in matches.filter(pl.col("similarity") > 0.3)["book"]
