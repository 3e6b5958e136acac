"""`hadith.grade` on the real collections: what it adds, refuses, and must not read."""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from silsilah import hadith
from silsilah.hadith.grading import NOTICE, PROBABILITY_COLUMNS, assess, assess_record

pytestmark = pytest.mark.usefixtures("shared")

ACCEPTED = ["sahih", "hasan"]
PREDICTION_COLUMNS = ["grade", *PROBABILITY_COLUMNS, "chain_grade"]
SOUND = ["قتيبة", "مالك", "نافع", "ابن عمر"]
WEAK = ["قتيبة", "ابن لهيعة", "عبد الرحمن بن زياد بن أنعم", "رجل", "أبي هريرة"]
ATTESTED_MATN = "صلاة الجماعة تفضل صلاة الفذ بسبع وعشرين درجة"


def list_codes(assessment, row=0):
    return assessment.reasons.filter(row=row)["code"].to_list()


def load_record(book, number):
    return hadith.load(book).filter(number=number)


def test_the_users_rows_and_columns_are_kept(make_texts):
    texts = pl.concat([make_texts(WEAK), make_texts(SOUND, matn=ATTESTED_MATN)])
    graded = hadith.grade(texts.with_columns(grade=pl.Series(["mine", "also mine"])))
    assert graded.columns == ["text", "grade_given", "recorded", *PREDICTION_COLUMNS, "reasons"]
    assert graded["grade_given"].to_list() == ["mine", "also mine"]
    assert graded["grade"].to_list() == ["daif", "sahih"]


def test_no_texts_give_no_rows():
    graded = hadith.grade(pl.DataFrame(schema={"text": pl.String}))
    assert graded.is_empty()
    assert "p_mawdu" in graded.columns


def test_a_sound_chain_before_invented_words_gets_no_grade(make_texts):
    assessment = assess(make_texts(SOUND))
    assert assessment.grades.select(PREDICTION_COLUMNS).row(0) == (*[None] * 5, "sahih")
    assert list_codes(assessment)[0] == "unattested"


def test_a_sound_chain_does_not_launder_a_rejected_wording(make_texts):
    matn = "ستفتح عليكم الآفاق وستفتح عليكم مدينة يقال لها قزوين من رابط فيها أربعين يوما"
    assert hadith.grade(make_texts(SOUND, matn=matn))["grade"].item() not in ACCEPTED


DEFECTS = {
    "mursal": ["قتيبة", "مالك", "الزهري"],
    "unheard": ["قتيبة", "حماد بن زيد", "أيوب", "الحسن", "أبي هريرة"],
    "gap_in_years": ["قتيبة", "مالك", "ابن عمر"],
    "verdict_exception": [
        "أحمد بن منيع",
        "يزيد بن هارون",
        "سفيان بن حسين",
        "الزهري",
        "سالم",
        "ابن عمر",
    ],
    "accused": ["أحمد بن منيع", "يزيد بن هارون", "يزيد بن عياض", "الأعرج", "أبي هريرة"],
    "unnamed": ["قتيبة", "مالك", "رجل", "ابن عمر"],
}


def test_each_kind_of_defect_is_rejected_and_named(make_texts):
    assessment = assess(make_texts(*DEFECTS.values()))
    assert assessment.grades["grade"].is_in(["daif", "mawdu"]).to_list() == [True] * len(DEFECTS)
    for row, code in enumerate(DEFECTS):
        assert code in list_codes(assessment, row)
    assert assessment.reasons.filter("is_decisive")["row"].to_list() == [*range(len(DEFECTS))]


def test_no_forged_or_broken_case_is_accepted(shared):
    lines = (shared / "cases/hadith.jsonl").read_text(encoding="utf-8").splitlines()
    cases = pl.DataFrame(map(json.loads, lines)).filter(pl.col("kind").str.starts_with("sahih_for"))
    graded = hadith.grade(cases.select("id", "kind", text="input"))
    assert len(graded) > 15
    assert graded.filter(pl.col("grade").is_in(ACCEPTED))["id"].to_list() == []
    assert set(graded.filter(kind="sahih_for_broken_chain")["grade"]) == {"daif"}


def test_connected_is_not_said_across_an_unidentified_narrator(make_texts):
    texts = make_texts(["قتيبة", "زلنبور بن قرطاس", "نافع", "ابن عمر"])
    assessment = assess(texts.with_columns(pl.col("text").str.replace_all(" عن ", " حدثنا ")))
    assert "unidentified" in list_codes(assessment)
    assert not {"connected", "seems_connected", "all_sound"} & set(list_codes(assessment))
    assert assessment.grades["chain_grade"].item() is None


def test_a_text_without_a_whole_chain_gets_no_grade_and_says_why(make_texts):
    prose = pl.DataFrame({"text": [ATTESTED_MATN, ""]})
    assessment = assess(pl.concat([prose, make_texts(["ابن عمر"], matn=ATTESTED_MATN)]))
    assert assessment.grades.select(PREDICTION_COLUMNS).null_count().row(0) == (3,) * 6
    causes = [list_codes(assessment, row)[0] for row in range(3)]
    assert causes == ["no_chain", "no_chain", "incomplete_chain"]
    assert "closest_record" in list_codes(assessment, 0)


def test_a_critics_remark_is_not_the_soundest_chain(make_texts):
    remark = " قال أبو داود حدثنا قتيبة بن سعيد قال سمعت مالك بن أنس يقول هذا الحديث وهم"
    texts = make_texts(WEAK).with_columns(pl.col("text") + remark)
    assert hadith.grade(texts)["chain_grade"].to_list() == ["daif"]


def test_reasons_name_the_narrator_and_the_critic_in_both_locales(make_texts):
    english, indonesian = (assess(make_texts(WEAK), tongue=tongue) for tongue in ("en", "id"))
    reason = english.reasons.filter(code="weak_narrator").row(0, named=True)
    assert reason["person"] in reason["text"]
    assert reason["critic"] in reason["text"]
    assert list_codes(english) == list_codes(indonesian)
    assert not set(english.reasons["text"]) & set(indonesian.reasons["text"])


@pytest.mark.parametrize(
    ("book", "number"),
    [
        *[("malik", 1188), ("tirmidzi", 2440), ("muslim", 9), ("muslim", 82), ("muslim", 3577)],
        *[("bukhari", 3894), ("bukhari", 1957)],
    ],
)
def test_well_known_sound_hadith_raise_no_alarm(book, number):
    assessment = assess_record(book, number)
    assert assessment.grades["grade"].item() in ACCEPTED
    assert not {"mursal", "not_raised", "gap_in_years", "stops_short"} & set(list_codes(assessment))


def test_a_record_is_graded_alike_without_its_columns_and_neighbours():
    texts = pl.concat([hadith.load("malik").gather_every(200), hadith.load("muslim")[100:110]])
    graded, pasted = hadith.grade(texts), hadith.grade(texts.select("text").reverse()).reverse()
    assert_frame_equal(graded.select(PREDICTION_COLUMNS), pasted.select(PREDICTION_COLUMNS))


def test_a_verdict_written_in_the_text_does_not_move_the_prediction(make_texts):
    verdicts = pl.DataFrame({"verdict": ["هذا حديث حسن صحيح", "هذا حديث غريب وليس إسناده بالقوي"]})
    texts = make_texts(WEAK, matn=ATTESTED_MATN).join(verdicts, how="cross")
    graded = hadith.grade(texts.select(text=pl.format("{} قال أبو عيسى {}", "text", "verdict")))
    assert graded.select(PROBABILITY_COLUMNS).row(0) == pytest.approx(
        graded.select(PROBABILITY_COLUMNS).row(1)
    )


def test_a_late_opening_is_not_penalised(make_texts):
    early = ["يحيى بن يحيى", "مالك", "نافع", "ابن عمر"]
    late = ["أبو عبد الله الحافظ", "أبو بكر بن إسحاق الفقيه", "إسماعيل بن قتيبة", *early]
    latest = ["زاهر بن طاهر", "أبو بكر البيهقي", *late]
    graded = hadith.grade(make_texts(early, late, latest, matn=ATTESTED_MATN))
    assert graded["grade"].to_list() == ["sahih"] * 3
    assert graded["p_sahih"].min() > graded["p_sahih"][0] - 0.03


def test_recorded_grades_name_the_scholars_and_the_standard_citation():
    recorded = assess_record("tirmidzi", 2440).grades["recorded"].item()
    assert recorded.startswith("Al-Albani: Sahih")
    assert "al-Tirmidhi 2516" in recorded
    assert "حسن صحيح" in recorded


def test_graders_who_disagree_are_flagged_and_copied_columns_are_not_shown():
    records = assess(hadith.load("tirmidzi")[3480:3500]).records
    is_weak = pl.col("grade").is_in(["daif", "mawdu"])
    verdicts = records.group_by("row").agg(
        pl.first("is_disputed"), sides=is_weak.drop_nulls().n_unique()
    )
    assert set(verdicts.select("is_disputed", "sides").rows()) == {(False, 1), (True, 2)}
    assert not records["scholar"].str.contains("Shakir").any()


def test_a_negated_record_loses_its_grades_and_shows_the_difference():
    text = load_record("muslim", 2786).select(pl.col("text").str.replace(r"لَا ", ""))
    assessment = assess(text)
    assert assessment.grades.select("recorded", "grade").row(0) == (None, None)
    assert "لا" in assessment.reasons.filter(code="negated")["text"].item()


def test_ibn_al_jawzis_verdict_stands_beside_a_record():
    texts = hadith.load("ibnu-majah").filter(number=64)
    records = assess(texts).records
    assert records["scholar"][0] == "Al-Albani"
    assert records.filter("is_forgery_verdict")["scholar"].to_list() == ["Ibn al-Jawzi"]


def test_the_conditions_bind_a_users_own_model(make_texts):
    table = pl.DataFrame({"link": ["True", "False"] * 5, "class": "sahih"})
    texts = pl.concat([make_texts(DEFECTS["mursal"]), make_texts(SOUND, matn=ATTESTED_MATN)])
    assert hadith.grade(texts, hadith.train(table).model)["grade"].to_list() == ["daif", "sahih"]


def test_the_command_shows_the_record_first_and_says_it_is_no_ruling(command):
    status, output, notes = command("hadith", "grade", "tirmidzi:183", terminal=True)
    assert status == 0
    assert output.index("Al-Albani") < output.index("Chain:") < output.index("Predicted:")
    assert notes.count(NOTICE) == 1
