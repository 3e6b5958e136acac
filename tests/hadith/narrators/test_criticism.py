import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith import narrators

ZUHRI, HASAN, AMASH, ABU_HURAYRA, ANAS, IBN_UMAR, NAFI = 7272, 1239, 3629, 4396, 720, 4967, 7863


@pytest.mark.parametrize(
    ("student", "teacher", "expected"),
    [
        (ZUHRI, ABU_HURAYRA, [False]),
        (HASAN, ABU_HURAYRA, [False]),
        (AMASH, ANAS, [False]),
        (6715, 4049, [True]),  # Mujahid from A'isha is in both Sahihs.
        (ZUHRI, 5594, []),
        (NAFI, IBN_UMAR, []),
    ],
)
def test_unheard_links_are_marked_when_disputed(shared, student, teacher, expected):
    links = narrators.load_unheard_links().filter(student=student, teacher=teacher)
    assert links["is_disputed"].to_list() == expected


def test_shipped_offsets_still_select_the_critics_words(shared):
    assert (
        narrators.load_unheard_links()["wording"]
        .str.contains("سمع|سماع|رسل|مراسيل|درك|لق|يره|وكذلك")
        .all()
    )
    quoted = (
        narrators.load_verdicts()
        .filter(~pl.col("is_implied"), source="Lisan al-Mizan")
        .sample(300, seed=0)
    )
    assert narrators.parse_verdicts(quoted["verdict"])["english"].equals(quoted["english"])


def test_an_exception_names_its_teacher_and_quotes_the_taqrib(shared):
    exception = narrators.load_verdict_exceptions().filter(narrator=3431).row(0, named=True)
    assert (exception["kind"], exception["teacher"], exception["is_mild"]) == (
        "weak_from",
        ZUHRI,
        False,
    )
    assert "الزهري" in exception["wording"]


def test_students_heard_before_or_after_a_confusion(shared):
    ata = narrators.load_confusions().filter(narrator=5629)
    heard = dict(ata.select("student", "heard").iter_rows())
    assert (heard[3795], heard[2122], heard[None]) == ("before", "after", None)
    assert set(ata["severity"]) == {"confused"}


def test_no_narrator_of_the_two_sahihs_has_an_undisputed_accusation(shared):
    accused = narrators.load_accusations().filter(~pl.col("is_disputed"))
    used = narrators.teaching(["bukhari", "muslim"]).filter(pl.col("hadith") > 2)
    assert accused["narrator"].n_unique() > 600
    assert set(accused["narrator"]).isdisjoint({*used["teacher"], *used["student"]})


def test_verdicts_have_a_source_and_most_have_a_gloss(shared):
    verdicts = hadith.verdicts()
    assert len(verdicts.filter(source="Lidwa")) == 28_704
    assert {"Lisan al-Mizan", "Ta'jil al-Manfa'a"} <= set(
        verdicts.filter(language="arabic")["source"]
    )
    assert verdicts["english"].is_not_null().mean() > 0.85
