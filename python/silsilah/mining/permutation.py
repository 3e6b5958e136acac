"""Permutation tests on the maximum statistic, which correct for a search over many patterns."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import xlogy

from silsilah import _core
from silsilah.errors import ParameterError
from silsilah.mining.bounds import is_whole

type Floats = NDArray[np.float64]

# With fewer permutations, no p-value can reach 0.05.
MIN_PERMUTATIONS = 19
# Scores that differ by less than this are equal, apart from rounding.
_SCORE_TOLERANCE = 1e-6


def create_generator(seed: int, permutations: int) -> np.random.Generator:
    """Validate the options of a test, and return its random number generator."""
    for name, value, minimum in (
        ("seed", seed, 0),
        ("permutations", permutations, MIN_PERMUTATIONS),
    ):
        if not (is_whole(value) and value >= minimum):
            message = f"`{name}` is {value!r}; expected a whole number of {minimum} or more."
            raise ParameterError(message, parameter=name, value=value)
    return np.random.default_rng(int(seed))


def get_counts(trie: _core.Patterns) -> Floats:
    """Return the count of each pattern of `trie`."""
    return pl.Series(trie.counts()).to_numpy().astype(np.float64)


def compute_likelihood_ratio(counts: Floats, sizes: Floats) -> Floats:
    """Return each pattern's log-likelihood ratio for unequal supports, which is half of G.

    `counts` has a row for each group and a column for each pattern. `sizes` counts the sequences
    of each group.
    """

    def compute_log_likelihood(hits: Floats, total: Any) -> Floats:
        misses = total - hits
        return np.asarray(xlogy(hits, hits / total) + xlogy(misses, misses / total))

    separate: Any = compute_log_likelihood(counts, sizes[:, None]).sum(axis=0)
    return np.asarray(np.maximum(separate - compute_log_likelihood(counts.sum(0), sizes.sum()), 0))


def compute_p_values(scores: Floats, null_maxima: Floats) -> Floats:
    """Return the corrected p-value of each score, given the highest score of each permutation.

    If k maxima reach a score, the estimate is (k + 1) / (permutations + 1). Two standard errors
    are added, so that a borderline finding seldom depends on the seed. Beyond every maximum, the
    p-value falls in inverse proportion to the score, which keeps strong findings in order.
    """
    maxima = np.sort(null_maxima)
    exceedances = len(maxima) - np.searchsorted(maxima, scores - _SCORE_TOLERANCE)
    p_values = (np.sqrt(exceedances) + 1) ** 2 / (len(maxima) + 1)
    tail_factors = np.minimum((1 + maxima[-1]) / (1 + scores), 1)
    return np.asarray(np.minimum(p_values * tail_factors, 1))
