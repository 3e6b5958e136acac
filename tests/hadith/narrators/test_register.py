import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.narrators import (
    load_name_forms,
    load_people,
    load_teacher_links,
    romanize_names,
    teaching,
)
from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base import taqrib
from silsilah.hadith.narrators.knowledge_base.build import cleaning
from silsilah.hadith.narrators.knowledge_base.build.taqrib_matching import add_taqrib_facts
from silsilah.hadith.text import Romanization

ZUHRI, NAFI, MANSUR, ABU_NUAYM, IBN_ISHAQ, GHUNDAR, SHUBA = 7272, 7863, 7673, 1548, 6811, 6904, 3795

DEATHS = {
    "من العاشرة مات سنة اثنتين وأربعين": 242,
    "من السادسة مات سنة ست وقيل سبع وخمسين": 157,
    "من التاسعة مات سنة أربع أو خمس وتسعين": 195,
    "من الثالثة مات سنة اثنتي عشرة": 112,
    "من الثامنة مات سنة 181": 181,
    "من الخامسة": None,
    "من العاشرة مات هو وأخوه في سنة واحدة": None,
}


@pytest.mark.parametrize(("ending", "year"), DEATHS.items())
def test_an_entry_is_read(ending, year):
    entries = pl.DataFrame({"text": [f"زيد بن حبان بكسر المهملة الرقي ثقة {ending} خ د"]})
    entry = add_taqrib_facts(taqrib.parse_taqrib_entries(entries)).row(0, named=True)
    assert (entry["name"], entry["died"]) == ("زيد بن حبان الرقي", year)
    assert (entry["verdict"], entry["marks"]) == (f"ثقة {ending}", ["خ", "د"])


def test_an_offset_run_is_realigned():
    expected = [1 + (5 * index) % 11 for index in range(40)]
    offset = [*expected[:11], *expected[10:29], *expected[30:]]
    table = pl.DataFrame(
        {"quality": offset, "layer": offset, "taqrib_rank": expected, "taqrib_layer": expected}
    )
    corrected = cleaning.realign_rows(table)["quality"].to_list()
    # The last of the run was overwritten, so no shift can bring it back.
    assert (corrected[:29], corrected[30:]) == (expected[:29], expected[30:])


def test_the_register_lists_people_only_each_under_a_unique_name(shared):
    register = hadith.register()
    assert set(range(1, 8625)) - set(register["id"]) == {1131, 7783}
    assert register["name"].n_unique() == len(register)
    assert register.select("taqrib_entry", "taqrib").drop_nulls().is_unique().all()


def test_known_faults_are_corrected(person):
    assert [person(id_)["rank"] <= 3 for id_ in (ZUHRI, NAFI, MANSUR, ABU_NUAYM)] == [True] * 4
    assert (person(ZUHRI)["layer"], person(NAFI)["layer"]) == (4, 3)
    assert person(6641)["place"] == "Egypt"  # Al-Layth, whom the source puts in Merv.
    assert teaching("bukhari").filter(teacher=SHUBA, student=GHUNDAR)["hadith"].item() > 100


def test_ranks_agree_with_ibn_hajars_verdicts_within_the_offset_run(shared):
    quoted = (
        hadith.verdicts()
        .drop("rank")
        .filter(pl.col("narrator").is_between(6920, 8150), critic="Ibn Hajar", source="Lidwa")
    )
    quoted = quoted.with_columns(quoted=parse_verdicts(quoted["verdict"])["rank"])
    both = quoted.join(hadith.register().select("id", "rank"), left_on="narrator", right_on="id")
    assert ((both["quoted"] - both["rank"]).abs() <= 1).mean() > 0.93


def test_a_verdict_that_the_taqrib_contradicts_is_marked(shared):
    marked = hadith.verdicts().filter("contradicted")
    assert marked.filter(narrator=1003)["verdict"].to_list() == ["dlaif"]  # Ibn Ulayya
    assert len(marked) < 100


def test_entries_are_matched_across_scripts(person):
    assert person(ZUHRI)["taqrib_entry"] == 6296
    assert (person(4396)["name"], person(4396)["arabic"]) == ("Abu Hurairah", "أبو هريرة")
    assert person(4049)["arabic"] == "عائشة بنت أبي بكر"
    known = hadith.register().filter(pl.col("appearances").struct["bukhari"] > 0)
    assert known["taqrib_entry"].is_not_null().mean() > 0.97


def test_tiers_of_mudallisun_go_to_the_man_and_not_his_namesake(person):
    tiers = [person(id_)["mudallis"] for id_ in (3436, ZUHRI, IBN_ISHAQ, SHUBA)]
    assert tiers == [2, 3, 4, None]
    khallal = hadith.find_narrators("Al Hasan bin Ali Al Khallal", limit=1)
    assert khallal["mudallis"].to_list() == [None]


def test_teachers_and_students_mirror_each_other(person):
    assert person(NAFI)["teachers"][0] == 4967
    assert NAFI in person(4967)["students"]


def test_an_id_is_a_row_index_and_links_join_registered_people(shared):
    people, ids = load_people(), set(hadith.register()["id"])
    assert people["id"].to_list() == list(range(len(people)))
    assert len(ids) > 18_000
    assert {*load_teacher_links().to_numpy().ravel(), *load_name_forms()["id"]} <= ids


def test_every_compiler_is_a_sound_narrator_with_the_catalogs_year(person):
    for book in get_catalog().values():
        compiler = person(book.register_id)
        assert (compiler["died"], compiler["rank"] <= 4) == (book.death_year, True), book.id


def test_a_later_narrator_has_dates_links_and_a_sourced_rank(person):
    dabari = person(14213)
    assert (dabari["english"], dabari["source"]) == ("Ishaq ibn Ibrahim al-Dabari", "ar-sanad")
    assert (dabari["rank"], dabari["rank_source"]) == (4, "Lisan al-Mizan")
    assert 4533 in dabari["teachers"]
    assert abs(dabari["died_estimate"] - 285) <= 3


def test_an_estimate_equals_a_known_year(shared):
    register = hadith.register()
    for column in ("born", "died"):
        known = register.drop_nulls(column)
        assert known[column].to_list() == known[f"{column}_estimate"].to_list()


def test_companions_follow_ibn_hajar(person):
    abu_hurayra, marwan, ibn_ukaym, ibn_al_harith = 4396, 7399, 4959, 4304
    assert [person(id_)["is_companion"] for id_ in (abu_hurayra, marwan, ibn_ukaym)] == [
        True,
        False,
        False,
    ]
    assert [person(id_)["is_disputed_companion"] for id_ in (abu_hurayra, ibn_al_harith)] == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("arabic", "english", "indonesian"),
    [
        ("معمر بن راشد", "Ma'mar ibn Rashid", "Ma'mar bin Rasyid"),
        ("ابن أبي شيبة", "Ibn Abi Shayba", "Ibnu Abi Syaibah"),
        ("أبي بن كعب", "Ubayy ibn Ka'b", "Ubay bin Ka'b"),
        ("عبد الله بن عمرو الزهري", "Abd Allah ibn Amr al-Zuhri", "Abdullah bin Amr Al Zuhri"),
    ],
)
def test_names_are_romanized_without_a_download(arabic, english, indonesian):
    names = pl.Series([arabic, None])
    assert romanize_names(names, Romanization.ENGLISH).to_list() == [english, None]
    assert romanize_names(names, Romanization.INDONESIAN).to_list() == [indonesian, None]
