"""`PatternVectorizer`: frequent patterns as features for scikit-learn."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from silsilah import _core
from silsilah.mining.bounds import Gap
from silsilah.mining.pattern_files import restore_patterns, split_patterns
from silsilah.mining.search import Items, mine
from silsilah.mining.sequences import convert_samples

DEFAULT_TOP_K = 1000


class PatternVectorizer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn transformer from sequences to a sparse matrix of 0 and 1.

    `fit` mines its input with the options of `mine`, and each pattern becomes a column. Without a
    threshold it takes the 1,000 commonest patterns. The input is a list, array or Series of
    sequences, whose rows keep their positions, or `Sequences`, whose rows follow its `ids`.
    `patterns_` holds the fitted `Patterns`, without the training data.
    """

    def __init__(
        self,
        min_support: float | None = None,
        *,
        min_count: int | None = None,
        top_k: int | None = None,
        ties: Literal["keep", "cut"] = "keep",
        min_gap: Gap = None,
        max_gap: Gap = None,
        max_window: Gap = None,
        max_skip: int | None = None,
        min_length: int | None = None,
        max_length: int | None = None,
        max_size: int | None = None,
        keep: Literal["all", "closed", "maximal", "generator"] = "all",
        contains: Items = None,
        starts_with: Items = None,
        ends_with: Items = None,
        exclude: Items = None,
        max_patterns: int = _core.DEFAULT_MAX_PATTERNS,
        threads: int | None = None,
    ) -> None:
        self.min_support, self.min_count, self.top_k, self.ties = (
            min_support,
            min_count,
            top_k,
            ties,
        )
        self.min_gap, self.max_gap = min_gap, max_gap
        self.max_window, self.max_skip = max_window, max_skip
        self.min_length, self.max_length, self.max_size = min_length, max_length, max_size
        self.keep, self.contains, self.exclude = keep, contains, exclude
        self.starts_with, self.ends_with = starts_with, ends_with
        self.max_patterns, self.threads = max_patterns, threads

    def fit(self, X: Any, y: Any = None) -> Self:
        """Mine the patterns of `X`. `y` is ignored."""
        options = self.get_params()
        if (self.min_support, self.min_count, self.top_k) == (None, None, None):
            options |= {"top_k": DEFAULT_TOP_K, "ties": "cut"}
        mined = mine(convert_samples(X, "X"), **options)
        self.patterns_ = restore_patterns(*split_patterns(mined), None)
        return self

    def transform(self, X: Any) -> csr_array:
        """A row for each sequence of `X`, and a column for each fitted pattern."""
        check_is_fitted(self)
        return self.patterns_.to_matrix(convert_samples(X, "X")).astype(np.float64)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The label of each column."""
        check_is_fitted(self)
        return np.array(self.patterns_.labels().to_list(), dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags
