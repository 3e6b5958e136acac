"""Predicted against recorded grades, in books that were left out of training."""

from collections.abc import Iterable

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.catalog import Books, get_catalog, resolve_books, resolve_language
from silsilah.hadith.grading import WEAK_GRADES
from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.schema import Grade
from silsilah.progress import progress

_CALIBRATION_BIN_COUNT = 10
_COMMON_GRADES = [Grade.SAHIH.value, Grade.HASAN.value, Grade.DAIF.value]

type Measures = dict[str, float | int | None]


def get_measurable_books() -> list[str]:
    """Return the books that have recorded grades, and then the Sahihs."""
    catalog = get_catalog()
    graded = [book for book, collection in catalog.items() if collection.grades]
    return graded + [book for book, each in catalog.items() if each.is_sahih and not each.grades]


def evaluate_grades(books: Books = None, languages: Iterable[str] | None = None) -> pl.DataFrame:
    """Return a row for each book and language, read from raw text.

    `graded` is the share of the `hadith` that get a grade, `accepted` the share that are sahih or
    hasan, and `broken` the share whose best chain is called mursal or broken. A book with recorded
    grades also has the columns of `score_grades` and `score_chain_grades`.
    """
    from silsilah.hadith.grading import grade_left_out_books

    measurable = get_measurable_books()
    requested = resolve_books(measurable if books is None else books)
    names = [book for book in requested if book in measurable]
    if not names:
        raise ParameterError(
            f"{requested[0]} has no grades to measure by; expected one of {', '.join(measurable)}.",
            parameter="books",
            value=requested[0],
        )
    language_names = list(map(resolve_language, languages or [ARABIC.name, INDONESIAN.name]))
    rows = []
    with progress("Measuring grades", total=len(names) * len(language_names)) as advance:
        for graded in grade_left_out_books(names, language_names):
            rows.append(graded.select("book", "language").row(0, named=True) | measure_book(graded))
            advance()
    return pl.DataFrame(rows, infer_schema_length=None)


def measure_book(graded: pl.DataFrame) -> Measures:
    """Return every measure that applies to one frame of `grade_left_out_books`."""
    labelled, grade = graded.drop_nulls("label"), pl.col("grade")
    measures = (labelled if len(labelled) else graded).select(
        hadith=pl.len(),
        graded=grade.is_not_null().mean(),
        accepted=_is_accepted(grade).mean(),
        called_weak=grade.is_in(WEAK_GRADES).mean(),
        broken=pl.col("has_break").fill_null(False).mean(),
    )
    if labelled.is_empty():
        return measures.row(0, named=True)
    chain_scores = score_chain_grades(graded.drop_nulls("chain_label"))
    return measures.row(0, named=True) | score_grades(labelled.drop_nulls("grade")) | chain_scores


def score_grades(cases: pl.DataFrame) -> Measures:
    """Score cases that have a true `label`, a predicted `grade`, `p_daif` and `p_mawdu`.

    `accuracy` is over the four classes, beside that of always predicting the `majority`.
    `macro_f1` is over sahih, hasan and daif. `roc_area` and `calibration_error` are of weak (daif
    or mawdu) against accepted, as are `weak_accepted` and `sound_rejected`. The counts are of the
    hadith that are `mawdu`, that are `called_mawdu`, and that are `rightly` called so.
    """
    from sklearn.metrics import f1_score, roc_auc_score

    label, grade = cases["label"], cases["grade"]
    is_weak = label.is_in(WEAK_GRADES).to_numpy()
    probability = (cases["p_daif"] + cases["p_mawdu"]).to_numpy()
    bins = np.minimum(probability * _CALIBRATION_BIN_COUNT, _CALIBRATION_BIN_COUNT - 1)
    bin_errors = np.bincount(bins.astype(np.intp), probability - is_weak)
    macro_f1 = f1_score(label, grade, labels=_COMMON_GRADES, average="macro", zero_division=0)
    is_mawdu, is_called_mawdu = label == Grade.MAWDU.value, grade == Grade.MAWDU.value
    return {
        "accuracy": int((label == grade).sum()) / len(cases),
        "majority": int(label.unique_counts().to_numpy().max()) / len(cases),
        "macro_f1": float(macro_f1),
        "roc_area": float(roc_auc_score(is_weak, probability)),
        "calibration_error": float(np.abs(bin_errors).sum() / len(cases)),
        **_measure_errors(cases, "label", "grade"),
        "mawdu": int(is_mawdu.sum()),
        "called_mawdu": int(is_called_mawdu.sum()),
        "rightly": int((is_mawdu & is_called_mawdu).sum()),
    }


def score_chain_grades(cases: pl.DataFrame) -> Measures:
    """Score `chain_grade` against `chain_label`, a scholar's verdict on the chain alone."""
    errors = _measure_errors(cases, "chain_label", "chain_grade")
    return {"chain_verdicts": len(cases)} | {f"chain_{name}": each for name, each in errors.items()}


def _is_accepted(grade: pl.Expr) -> pl.Expr:
    return (~grade.is_in(WEAK_GRADES)).fill_null(False)


def _measure_errors(cases: pl.DataFrame, label_column: str, grade_column: str) -> Measures:
    is_weak, grade = pl.col(label_column).is_in(WEAK_GRADES), pl.col(grade_column)
    return cases.select(
        weak_accepted=_is_accepted(grade).filter(is_weak).mean(),
        sound_rejected=grade.is_in(WEAK_GRADES).fill_null(False).filter(~is_weak).mean(),
    ).row(0, named=True)
