import io
import sys

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.cli import main
from silsilah.hadith.narrators import MIN_MATCH_SCORE, match_names, resolve_narrator

SPELLINGS = {
    4396: ["Abu Hurayra", "Abū Hurayrah", "abu hur", "أبو هريرة", "أَبِي هُرَيْرَةَ", "4396"],
    7272: ["zuhri", "Ibn Shihab", "Ibnu Syihab", "الزهري", "al-Zuhri #7272"],
    4049: ["Ayesha", "Siti Aisyah ra", "عائشة رضي الله عنها"],
    3436: ["Sufyan al-Thawri", "sufyan ats tsauri"],
    4967: ["Ibn Umar", "Abdallah b. Omar"],
    4980: ["Ibnu Amr", "Abdullah ibn Amr ibn al-As"],
    6659: ["Imam Malik"],
    6817: ["Bukhari"],
    1734: ["Abu Hanifa", "أبو حنيفة"],
    10460: ["Daraqutni", "Ad Daruquthni", "الدارقطني"],
    10297: ["Tirmidhi"],
    4945: ["Abu Bakr"],
    6811: ["Ibn Ishaq"],
    7633: ["Ma'mar ibn Rashid"],
    2840: ["ذكوان السمان مولى جويرية"],
}


@pytest.mark.parametrize(
    ("name", "expected"), [(name, id_) for id_, names in SPELLINGS.items() for name in names]
)
def test_a_loose_spelling_finds_the_person_first(shared, name, expected):
    assert hadith.find_narrators(name)["id"][0] == expected


@pytest.mark.parametrize("name", ["", " ", "John Smith", "?*[", "بن", "1131"])
def test_what_is_no_name_finds_no_one(shared, name):
    assert hadith.find_narrators(name).filter(pl.col("score") > 0.9).is_empty()


@pytest.mark.parametrize(
    "name", ["Ibn Taymiyya", "Ibn Hajar", "al-Albani", "Ghazali", "Nawawi", "Ibn Sina", "الذهبي"]
)
def test_a_person_outside_the_register_resolves_to_no_one(shared, name):
    with pytest.raises(SilsilahError, match="not in the register"):
        resolve_narrator(name)


def test_a_typing_error_gives_a_suggestion_and_no_match(shared):
    best = hadith.find_narrators("Kabir bin Samurah").row(0, named=True)
    assert (best["id"], best["score"] < MIN_MATCH_SCORE) == (2065, True)
    with pytest.raises(SilsilahError, match="Jabir ibn Samura #2065"):
        resolve_narrator("Kabir bin Samurah")


WRITTEN_NAMES = [
    *("Malik bin Anas", "Anas bin Malik", "مالك", "ابن عمر", "Ibnu 'Amru", "عبيد الله بن عمر"),
    *("أبي هريرة", "Abu Hurairah", "سفيان الثوري", "زمرود بن قيس", "Zorblax"),
]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Malik", ["Malik bin Anas", "مالك"]),
        ("Ibn Umar", ["ابن عمر"]),
        ("Abu Hurayra", ["أبي هريرة", "Abu Hurairah"]),
        ("أبو هريرة", ["أبي هريرة", "Abu Hurairah"]),
        ("Thawri", ["سفيان الثوري"]),
        ("Zumrud", ["زمرود بن قيس"]),
        ("zorblax", ["Zorblax"]),
        ("Qatada", []),
        ("?", []),
    ],
)
def test_written_names_are_searched_without_a_download(query, expected):
    assert match_names(query, WRITTEN_NAMES) == expected


def test_an_overlong_name_is_refused():
    with pytest.raises(SilsilahError, match="at most 200"):
        hadith.find_narrators("Abu " * 100)


def test_the_command_gives_a_pipe_every_section(shared, capsys):
    assert main(["hadith", "narrator", "Ibn", "Shihab"]) == 0
    out, err = capsys.readouterr()
    table = pl.read_csv(io.StringIO(out))
    sections = ["biography", "verdicts", "books", "teachers", "students", "themes", "rules"]
    assert table["section"].unique(maintain_order=True).to_list() == sections
    teacher = table.filter(section="teachers").row(0, named=True)
    assert teacher["entry"].endswith("#5594")
    rule = table.filter(entry=f"{teacher['entry']} → al-Zuhri #7272")
    assert rule["hadith"].to_list() == [teacher["hadith"]]
    assert "may also mean" in err


def test_the_command_shows_a_terminal_someone_met_once(shared, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["hadith", "narrator", "770"]) == 0
    assert "Ayyub ibn Muhammad al-Hashimi" in capsys.readouterr().out


def test_the_command_says_when_no_one_matches(shared, capsys):
    assert main(["hadith", "narrator", "John Smith"]) == 2
    assert "another spelling" in capsys.readouterr().err
