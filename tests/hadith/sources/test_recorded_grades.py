import json

import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith import sources
from silsilah.hadith.sources.musnad import read_graded_edition
from silsilah.hadith.sources.verdicts import classify_arabic_verdicts, classify_summary


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("Hasan Sahih", ("sahih", None, False)),
        ("Sahih, partly Shadh", ("daif", None, False)),
        ("Isnaad Hasan", ("hasan", "hasan", True)),
        ("Batil", ("mawdu", None, False)),
        ("Maqtu", (None, None, False)),
    ],
)
def test_summaries_are_classified(wording, expected):
    assert pl.select(classify_summary(pl.lit(wording))).row(0) == expected


@pytest.mark.parametrize(
    ("wording", "expected"),
    [
        ("إسناده صحيح على شرط مسلم", ("sahih", "sahih", True)),
        ("إسناداه صحيحان", ("sahih", "sahih", True)),
        ("إسناده قوي", ("hasan", "hasan", True)),
        ("صحيح لغيره , وهذا إسناد ضعيف لضعف فلان", ("sahih", "daif", False)),
        ("حديث حسن", ("hasan", None, False)),
        ('صحيح دون قوله " كذا " وهذا إسناد حسن', (None, "hasan", False)),
        ("إسناده ضعيف وله شاهد", (None, "daif", True)),
        ("إسناده صحيح ومتنه شاذ", (None, "sahih", True)),
        ("إسناده ضعيف وحسن فلان إسناده", ("daif", "daif", True)),
        ("رجاله ثقات رجال الصحيح", (None, None, False)),
    ],
)
def test_a_verdict_judges_hadith_and_chain_apart(wording, expected):
    assert classify_arabic_verdicts(pl.Series([wording])).row(0) == expected


def test_a_verdict_ends_before_a_note_a_heading_or_the_next_hadith(tmp_path):
    lines = [
        "#META#Header#End#",
        "### | مسند زيد 1 - حدثنا زيد",
        "# تعليق شعيب الأرنؤوط : إسناده ms12 حسن * ملاحظة PageV01P002",
        "~~2 - حدثنا عمرو 3 - حدثنا بكر",
        "# تعليق شعيب الأرنؤوط : صحيح",
        "### | مسند خالد",
    ]
    (tmp_path / "book").write_text("\n".join(lines), encoding="utf-8")
    assert read_graded_edition(tmp_path / "book")["verdict"].to_list() == [
        "إسناده حسن",
        None,
        "صحيح",
    ]


def test_a_copied_column_is_not_shown_under_another_name(tmp_path):
    local = tmp_path / "local"
    local.mkdir()
    (local / "collections.toml").write_text(
        "include_builtin = false\n[collections.sunan-x]\n"
        'texts.arabic = { format = "hadith-db", file = "x.txt" }\n'
        'grades = { format = "hadith-db", file = "x.json" }'
    )
    (local / "x.txt").write_text("\n".join(f"hadith|{number}|x" for number in range(200)))
    grades = {
        number: [
            ["Al-Albani", "Sahih"],
            ["Copy", "Sahih" if number % 25 else "Daif"],
            ["Independent", "Sahih" if number % 3 else "Daif"],
        ]
        for number in range(200)
    }
    (local / "x.json").write_text(json.dumps(grades))
    with hadith.Workspace(tmp_path, tmp_path / "cache").activate():
        assert set(sources.load_recorded_grades()["scholar"]) == {"Al-Albani", "Independent"}


def test_published_grades_join_by_printed_number(shared):
    grades = sources.load_recorded_grades()
    record = grades.filter(book="tirmidzi", number=2440, scholar=sources.TARGET_SCHOLAR)
    assert record["citation", "grade"].rows() == [("tirmidzi:2516", "sahih")]
    assert not grades["scholar"].str.contains("Shakir|Baqi|Ghuddah|Muhyi").any()
    assert grades.filter(book="ahmad", is_verbatim=True)["number"].n_unique() > 26_000
    counts = dict(sources.load_target_grades()["book"].value_counts().rows())
    assert counts.keys() == {"abu-daud", "tirmidzi", "nasai", "ibnu-majah"}
    assert min(counts.values()) > 3700
