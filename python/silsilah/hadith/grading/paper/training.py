"""Training the paper's classifier on a user's own table."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.grading.paper.model import TableModel
from silsilah.hadith.grading.paper.table import ATTRIBUTES, expand_any_values, read_cases
from silsilah.storage.atomic import FilePath

_FOLD_COUNT = 10


@dataclass(frozen=True)
class Training:
    """A trained model, and statistics of its table.

    `cases` is the table with each `Any` expanded. `accuracy` has the cross-validated `ccr` and
    `error_rate` of each `learner`, and is empty if the table has fewer than ten rows.
    """

    model: TableModel
    cases: pl.DataFrame
    unused_columns: list[str]
    ranking: pl.DataFrame
    accuracy: pl.DataFrame


def train(
    table: FilePath | pl.DataFrame, *, confidence: float = 0.25, min_cases: float = 2
) -> Training:
    """Trains C4.5 on a table shaped like the paper's Table 1. The options are `C45Classifier`'s."""
    rows, unused = read_cases(table)
    # scikit-learn is slow to import, so a faulty table is reported first.
    from sklearn.dummy import DummyClassifier

    from silsilah.learn import C45Classifier, NaiveBayes, rank_attributes

    cases = expand_any_values(rows)
    names = [name for name in ATTRIBUTES if name in cases.columns]
    attributes, classes = cases.select(names), cases["class"].to_numpy().astype(str)
    try:
        tree = C45Classifier(confidence, min_cases, names).fit(attributes, classes).tree_
    except ValueError as error:
        raise ParameterError(str(error)) from None

    scores = []
    if len(rows) >= _FOLD_COUNT:
        # The rows expanded from one `Any` share a fold, or the test rows would leak into training.
        source_index = cases["line"].rank("dense").to_numpy() - 1
        fold = np.random.default_rng(0).permutation(len(rows))[source_index] % _FOLD_COUNT
        cells, nominal = attributes.to_numpy(), list(range(len(names)))
        learners = {
            "C4.5": C45Classifier(confidence, min_cases, nominal),
            "naive Bayes": NaiveBayes(nominal),
            "commonest class": DummyClassifier(),
        }
        for name, learner in learners.items():
            correct_count = 0
            for test in (fold == each for each in range(_FOLD_COUNT)):
                learner.fit(cells[~test], classes[~test])
                correct_count += int((learner.predict(cells[test]) == classes[test]).sum())
            scores.append((name, correct_count / len(cases), 1 - correct_count / len(cases)))
    accuracy = pl.DataFrame(scores, schema=["learner", "ccr", "error_rate"], orient="row")
    ranking = rank_attributes(attributes, classes, names)
    return Training(TableModel(tree), cases, unused, ranking, accuracy)
