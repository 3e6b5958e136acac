"""`identify` with the real register and the shipped parameters."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from silsilah import hadith
from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.evaluation.narrators import score_coverage, score_links
from silsilah.hadith.narrators import book_links, load_identified_links
from silsilah.hadith.sources import load_reference_chains

pytestmark = pytest.mark.usefixtures("shared")

THAWRI, IBN_UYAYNA, ZUHRI, URWA, IBN_AMR, MALIK = 3436, 3443, 7272, 5594, 4980, 6659
IBN_UMAR, AISHA, JARIR, ABU_HURAYRA = 4967, 4049, 2123, 4396
KUFAN = ["محمد بن بشار", "عبد الرحمن", "سفيان", "منصور", "إبراهيم", "علقمة", "عبد الله"]
MECCAN = ["قتيبة", "سفيان", "الزهري", "سالم", "أبيه"]

CASES = {  # name: (chain, index in it, expected person)
    "Sufyan in Kufa": (KUFAN, 2, THAWRI),
    "Sufyan in Mecca": (MECCAN, 1, IBN_UYAYNA),
    "Sufyan in Indonesian": (["Qutaibah", "Sufyan", "Az Zuhri", "Anas"], 1, IBN_UYAYNA),
    "by his nisba": (MECCAN, 2, ZUHRI),
    "by his ancestor": (["Qutaibah", "Al Laits", "Ibnu Syihab", "Anas"], 2, ZUHRI),
    "his father": (["قتيبة", "مالك", "هشام", "أبيه", "عائشة"], 3, URWA),
    "his grandfather": (["قتيبة", "الليث", "عمرو بن شعيب", "أبيه", "جده"], 4, IBN_AMR),
    "the student of a gap": (["قتيبة", "مالك", "ابن عمر"], 1, MALIK),
    "the teacher of a gap": (["قتيبة", "مالك", "ابن عمر"], 2, IBN_UMAR),
    "the end of a mursal chain": (["قتيبة", "الليث", "الزهري"], 2, ZUHRI),
    "a kunya before a woman's name": (["أم عبد الله عائشة"], 0, AISHA),
    "a kunya before a man's name": (["أبي عمرو جرير بن عبد الله البجلي"], 0, JARIR),
    "Urdu letters": (["ہناد", "وکیع", "الأعمش", "أبی صالح", "أبی ہریرۃ"], 4, ABU_HURAYRA),
    "a man": (["قتيبة", "الليث", "رجل", "أنس"], 2, None),
    "an invented name": (["زرياب بن فرناس القرطبي", "الليث", "نافع", "ابن عمر"], 0, None),
    "a contradicting nisba": (["قتيبة", "الليث بن سعد السمرقندي", "نافع", "ابن عمر"], 1, None),
    "a contradicting father": (["قتيبة", "مالك بن حمدويه", "نافع", "ابن عمر"], 1, None),
}


@pytest.mark.parametrize(("chain", "index", "expected"), CASES.values(), ids=CASES.keys())
def test_the_expected_person_is_identified(parse_chains, chain, index, expected):
    link = hadith.identify(parse_chains(chain)).reverse().row(index, named=True)
    assert link["narrator"] == expected
    assert link["probability"] is None if expected is None else link["probability"] > 0.8


LATER_CASES = {  # name: (chain, index in it, the range of the person's year of death)
    "al-Dabari": (["إسحاق بن إبراهيم", "عبد الرزاق", "الثوري", "منصور", "مجاهد"], 0, (284, 287)),
    "al-Hakim": (
        ["أبو عبد الله الحافظ", "أبو العباس محمد بن يعقوب", "الربيع", "الشافعي"],
        0,
        (403, 405),
    ),
    "Abu Dawud": (
        ["أبو علي الروذباري", "محمد بن بكر", "أبو داود", "النفيلي", "زهير"],
        2,
        (275, 275),
    ),
}


@pytest.mark.parametrize(("chain", "index", "years"), LATER_CASES.values(), ids=LATER_CASES.keys())
def test_a_later_narrator_is_not_taken_for_a_famous_namesake(parse_chains, chain, index, years):
    person = hadith.identify(parse_chains(chain)).reverse()["narrator"][index]
    assert years[0] <= hadith.register().filter(id=person)["died"].item() <= years[1]


@pytest.mark.parametrize("script", ["full_name", "full_arabic"])
def test_rare_people_are_identified_by_name(script):
    unseen = hadith.register().filter(
        pl.col("narrations") <= 2,
        pl.col("appearances").struct["ahmad"] == 0,
        pl.col("full_name").str.count_matches(" bin ") >= 2,
        pl.col("taqrib_entry").is_not_null(),
        pl.col("layer") >= 10,
    )
    earlier = ["أبو هريرة", "أبو صالح", "الأعمش", "وكيع"]
    links = unseen.select(row="id", chain=1, name=pl.concat_list(pl.lit(earlier), script))
    links = links.explode("name").with_columns(position=pl.int_range(1, 6).over("row"))
    identified = hadith.identify(links).filter(position=5)["narrator"]
    assert len(unseen) > 20
    assert identified.eq_missing(unseen["id"]).mean() > 0.75
    assert (identified == unseen["id"]).mean() > 0.97


@pytest.fixture(scope="module")
def sound_links(shared):
    """Single chains of Ibn Majah with five or more identified names."""
    links = load_identified_links("ibnu-majah", "arabic").drop("book")
    is_sound = (pl.col("probability").fill_null(0) > 0.9) & (pl.col("kind") == "named")
    is_kept = is_sound.all() & (pl.len() >= 5) & (pl.col("chain").max() == 1)
    return links.filter(is_kept.over("row")).rename({"narrator": "expected"})


def test_dropping_two_narrators_does_not_turn_a_clear_name_into_another_person(sound_links):
    broken = sound_links.filter(~pl.col("position").is_in([2, 3]))
    broken = broken.with_columns(position=pl.int_range(1, pl.len() + 1).over("row"))
    clear = hadith.identify(broken).filter(pl.col("name").str.contains(" بن "))
    assert (clear["narrator"] != clear["expected"]).mean() < 0.01
    assert clear["narrator"].is_null().mean() < 0.04


def test_an_invented_name_in_a_sound_chain_is_unidentified(sound_links):
    random = np.random.default_rng(0)
    words = [
        ["محمد", "سعيد", "يحيى", "سفيان", "عمرو", "زياد"],
        ["بن مرجان", "بن بهلول", "بن غيلان", "بن طريف", "بن نوح"],
        ["الفرغاني", "القيرواني", "الصقلي", "الطليطلي"],
    ]
    choices = (random.choice(options, len(sound_links)) for options in words)
    names = pl.Series([" ".join(parts) for parts in zip(*choices, strict=True)])
    is_replaced = pl.col("position") == 3
    links = sound_links.with_columns(name=pl.when(is_replaced).then(names).otherwise("name"))
    assert hadith.identify(links).filter(is_replaced)["narrator"].is_not_null().mean() < 0.005


def test_the_compiler_is_identified_and_changes_no_other_answer():
    texts = hadith.load(["bukhari", "malik"]).filter(number=2)
    linked = hadith.identify(hadith.chains(texts, compiler=True))
    is_added = pl.col("term").is_null()
    assert linked.filter(is_added)["narrator"].unique(maintain_order=True).to_list() == [
        6817,
        MALIK,
    ]
    assert_frame_equal(linked.filter(~is_added), hadith.identify(hadith.chains(texts)))


def test_cached_books_equal_direct_identification():
    books = ["malik", "darimi"]
    expected = hadith.identify(hadith.chains(hadith.load(books)))
    assert_frame_equal(book_links(books, identified=True), expected, abs_tol=0.002)


def test_the_shipped_model_agrees_with_reference_chains():
    """The model was fitted on this book, so this guards the pipeline and measures no accuracy."""
    links = load_identified_links("ibnu-majah", "arabic")
    scores = score_links(links, load_reference_chains("ibnu-majah"))
    assert scores["narrators_f1"] > 0.98
    assert scores["mean_probability"] == pytest.approx(scores["right"], abs=0.015)


def test_most_names_of_a_fourth_century_collection_are_identified():
    links = load_identified_links("daraqutni", "arabic")
    scores = score_coverage(links, get_catalog()["daraqutni"].birth_year)
    assert scores["identified"] > 0.93
    assert scores["impossible_teachers"] <= 0.003
