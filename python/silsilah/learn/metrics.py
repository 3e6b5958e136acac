"""How well a classifier did on cases that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from sklearn.metrics import auc, confusion_matrix, roc_curve

from silsilah.learn.attributes import Floats, Indices
from silsilah.learn.tree import likeliest


@dataclass(frozen=True)
class Assessment:
    """A classifier's results on a test set. Rates are shares from 0 to 1.

    `by_class` has `class`, `cases`, `sensitivity`, `specificity` and `roc_area`, each class against
    all others; a figure is null where the test set lacks one of the two sides. `confusion` has a
    row for each true class and a column for each predicted one. `curves` holds each class's false
    and true positive rates.
    """

    ccr: float
    by_class: pl.DataFrame
    confusion: Indices
    curves: dict[str, tuple[Floats, Floats]]

    @property
    def error_rate(self) -> float:
        return 1 - self.ccr

    @property
    def average(self) -> dict[str, float | None]:
        """Sensitivity, specificity and ROC area, averaged over the classes by their cases."""
        figures = pl.col("sensitivity", "specificity", "roc_area")
        cases = pl.col("cases")
        means = (figures * cases).sum() / (figures.is_not_null() * cases).sum()
        return self.by_class.select(means.fill_nan(None)).row(0, named=True)


def assess(truth: Any, probabilities: Floats, classes: Sequence[Any]) -> Assessment:
    """Compares true classes with `probabilities`, which has a column for each of `classes`."""
    true_names = [str(each) for each in truth]
    names = [str(each) for each in classes]
    if np.shape(probabilities) != (len(true_names), len(names)):
        raise ValueError(
            f"probabilities has shape {np.shape(probabilities)}, but there are "
            f"{len(true_names)} cases and {len(names)} classes."
        )
    # A class that training never met is never predicted, and its cases still count.
    unmet = sorted(set(true_names) - set(names))
    names += unmet
    scores = np.pad(probabilities, ((0, 0), (0, len(unmet))))
    codes = {name: code for code, name in enumerate(names)}
    actual = np.array([codes[name] for name in true_names])
    confusion = confusion_matrix(actual, likeliest(scores), labels=range(len(names)))

    rows, curves = [], {}
    for code, name in enumerate(names):
        cases, true_positives = int(confusion[code].sum()), confusion[code, code]
        others, false_positives = len(actual) - cases, confusion[:, code].sum() - true_positives
        if cases and others:
            curves[name] = roc_curve(actual == code, scores[:, code].round(9))[:2]
        sensitivity = true_positives / cases if cases else None
        specificity = 1 - false_positives / others if others else None
        area = auc(*curves[name]) if name in curves else None
        rows.append((name, cases, sensitivity, specificity, area))
    schema = {"class": pl.String(), "cases": pl.Int64()}
    schema |= dict.fromkeys(["sensitivity", "specificity", "roc_area"], pl.Float64())
    by_class = pl.DataFrame(rows, schema=schema, orient="row")
    return Assessment(float(np.trace(confusion) / len(actual)), by_class, confusion, curves)
