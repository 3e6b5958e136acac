"""C4.5 and naive Bayes as scikit-learn classifiers of tables with names, numbers and gaps."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from silsilah.learn.attributes import Cases, Floats, infer_attribute
from silsilah.learn.drawing import draw_tree
from silsilah.learn.growing import grow_tree
from silsilah.learn.pruning import prune_tree
from silsilah.learn.splits import find_best_split
from silsilah.learn.tree import Tree, likeliest

type Columns = Sequence[int | str] | None


class _TableClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Reads the tables of both learners."""

    def __init__(self, nominal: Columns = None) -> None:
        self.nominal = nominal

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`, for each row."""
        check_is_fitted(self)
        table = validate_data(
            self, _preserve_cell_types(X), dtype=None, ensure_all_finite=False, reset=False
        )
        return self._compute_probabilities(self._encode(table))

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row."""
        class_indices = likeliest(self.predict_proba(X))
        return np.asarray(self.classes_[class_indices])

    def _compute_probabilities(self, matrix: Floats) -> Floats:
        raise NotImplementedError

    def _convert_table(self, X: Any, y: Any, sample_weight: Any) -> Cases:
        table, y = validate_data(
            self, _preserve_cell_types(X), y, dtype=None, ensure_all_finite=False
        )
        check_classification_targets(y)
        weights = _validate_weights(sample_weight, len(y))
        rows = np.flatnonzero(weights)
        self.classes_, labels = np.unique(y, return_inverse=True)
        names = [f"x{index}" for index in range(table.shape[1])]
        names = list(getattr(self, "feature_names_in_", names))
        declared = _find_typed_columns(X, ("bool", "cat", "enum"))
        for column in () if self.nominal is None else self.nominal:
            if column not in names and column not in range(len(names)):
                raise ValueError(f"nominal names {column!r}, but the columns are {names}.")
            declared.add(names.index(column) if isinstance(column, str) else column)
        self.attributes_ = tuple(
            infer_attribute(name, table[rows, index], index in declared)
            for index, name in enumerate(names)
        )
        return Cases(self._encode(table), labels, len(self.classes_), rows, weights[rows])

    def _encode(self, table: NDArray[Any]) -> Floats:
        columns = [each.encode(table[:, index]) for index, each in enumerate(self.attributes_)]
        return np.array(columns).T

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


class C45Classifier(_TableClassifier):
    """Quinlan's C4.5 decision tree, with the defaults of Weka's J48.

    Columns of text, truth values or categories are nominal; `nominal` names or numbers any others
    that are. None, NaN, `?` and empty text are missing. A test must leave `min_cases` in two of
    its branches. A lower `confidence`, from above 0 to 0.5, prunes harder.
    """

    def __init__(
        self, confidence: float = 0.25, min_cases: float = 2, nominal: Columns = None
    ) -> None:
        self.confidence = confidence
        self.min_cases = min_cases
        self.nominal = nominal

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Grows and prunes `tree_`. A weight of 2 is the same as two copies of a row."""
        if not 0 < self.confidence <= 0.5:
            raise ValueError(f"confidence must be above 0 and at most 0.5, not {self.confidence}.")
        if not self.min_cases > 0:
            raise ValueError(f"min_cases must be above 0, not {self.min_cases}.")
        cases = self._convert_table(X, y, sample_weight)
        root = grow_tree(cases, self.attributes_, self.min_cases)
        prune_tree(root, cases, self.confidence)
        self.tree_ = Tree(root, self.attributes_, tuple(map(str, self.classes_)))
        return self

    def rules(self) -> pl.DataFrame:
        """One rule per leaf: `rule`, `class`, and its training `cases` and `errors`."""
        check_is_fitted(self)
        return self.tree_.rules()

    def to_svg(self) -> str:
        """The tree as a drawing."""
        check_is_fitted(self)
        return draw_tree(self.tree_, self.tree_.classes)

    def _compute_probabilities(self, matrix: Floats) -> Floats:
        return self.tree_.probabilities(matrix)


class NaiveBayes(_TableClassifier):
    """scikit-learn's naive Bayes, fitted column by column so that a missing value says nothing.

    Nominal columns use `CategoricalNB`, numeric ones `GaussianNB`. Tables are read as by
    `C45Classifier`.
    """

    def fit(self, X: Any, y: Any) -> Self:
        """Learns the share of each class, and each column's distribution within it."""
        cases = self._convert_table(X, y, None)
        self.class_log_prior_ = np.log(cases.class_weights() / len(cases.rows))
        self.columns_ = {}
        classes = np.arange(cases.class_count)
        uniform_prior = np.full(cases.class_count, 1 / cases.class_count)
        for index, attribute in enumerate(self.attributes_):
            known = ~np.isnan(cases.matrix[:, index])
            values, labels = cases.matrix[known, index, None], cases.labels[known]
            if attribute.values:
                model = CategoricalNB(class_prior=uniform_prior)
            elif len(np.unique(labels)) == len(classes) and np.ptp(values) > 0:
                model = GaussianNB(priors=uniform_prior)
            else:
                continue
            self.columns_[index] = model.partial_fit(values, labels, classes=classes)
        return self

    def _compute_probabilities(self, matrix: Floats) -> Floats:
        logs = np.tile(self.class_log_prior_, (len(matrix), 1))
        for index, model in self.columns_.items():
            known = ~np.isnan(matrix[:, index])
            if known.any():
                logs[known] += model.predict_joint_log_proba(matrix[known, index, None])
        odds = np.exp(logs - logs.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def rank_attributes(X: Any, y: Any, nominal: Columns = None) -> pl.DataFrame:
    """Each `attribute` with its information `gain` in bits and its `gain_ratio`, best first.

    These are the figures that C4.5 sees at the root: missing values lower them, and a number is
    scored at its best threshold.
    """
    reader = _TableClassifier(nominal)
    cases = reader._convert_table(X, y, None)
    rows = []
    for index, attribute in enumerate(reader.attributes_):
        split = find_best_split(cases, index, attribute, min_cases=1)
        rows.append((attribute.name, *((split.gain, split.gain_ratio) if split else (0.0, 0.0))))
    ranking = pl.DataFrame(rows, schema=["attribute", "gain", "gain_ratio"], orient="row")
    return ranking.sort("gain", descending=True, maintain_order=True)


def _preserve_cell_types(X: Any) -> Any:
    """Keeps each cell's type: one array for the whole table would make text or numbers of all."""
    if isinstance(X, list | tuple):
        return np.array(X, dtype=object)
    if not _find_typed_columns(X, ("bool", "cat", "enum", "str")):
        return X
    if isinstance(X, pl.DataFrame):
        return pl.DataFrame([pl.Series(each.name, each.to_list(), pl.Object) for each in X])
    return X.astype(object)


def _find_typed_columns(X: Any, kinds: tuple[str, ...]) -> set[int]:
    """The columns of a Polars or pandas frame whose type name starts with one of `kinds`."""
    types = X.dtypes if hasattr(X, "columns") and hasattr(X, "dtypes") else ()
    return {index for index, kind in enumerate(types) if str(kind).lower().startswith(kinds)}


def _validate_weights(sample_weight: Any, count: int) -> Floats:
    if sample_weight is None:
        return np.ones(count)
    weights: Floats = check_array(sample_weight, ensure_2d=False, dtype=np.float64)
    if weights.shape != (count,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {count} rows.")
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must hold no negative weight, and not all may be zero.")
    return weights
