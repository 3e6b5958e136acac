import polars as pl
import pytest

from silsilah.hadith.evaluation.grades import score_chain_grades, score_grades


def test_scores_of_a_table_worked_by_hand():
    cases = pl.DataFrame(
        {
            "label": ["sahih", "sahih", "hasan", "daif", "mawdu"],
            "grade": ["sahih", "daif", "hasan", "daif", "mawdu"],
            "p_daif": [0.0, 0.65, 0.25, 0.55, 0.25],
            "p_mawdu": [0.0, 0.0, 0.0, 0.0, 0.75],
        }
    )
    assert score_grades(cases) == pytest.approx(
        {
            "accuracy": 4 / 5,
            "majority": 2 / 5,
            "macro_f1": (2 / 3 + 1 + 2 / 3) / 3,
            "roc_area": 5 / 6,
            "calibration_error": (0.65 + 0.25 + 0.45) / 5,
            "weak_accepted": 0,
            "sound_rejected": 1 / 3,
            "mawdu": 1,
            "called_mawdu": 1,
            "rightly": 1,
        }
    )


def test_an_ungraded_chain_is_neither_accepted_nor_rejected():
    cases = pl.DataFrame(
        {
            "chain_label": ["daif"] * 4 + ["sahih"] * 5,
            "chain_grade": ["hasan", None, "daif", "daif", "mawdu", None, *["sahih"] * 3],
        }
    )
    assert score_chain_grades(cases) == {
        "chain_verdicts": 9,
        "chain_weak_accepted": 1 / 4,
        "chain_sound_rejected": 1 / 5,
    }
