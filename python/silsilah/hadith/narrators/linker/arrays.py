"""NumPy operations on grouped rows and on sparse tables."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Ints = NDArray[np.integer[Any]]
type Floats = NDArray[np.floating[Any]]
type Bools = NDArray[np.bool_]

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_FILTER_BITS_OVER_KEYS = 3


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Return, for every index in each range, the number of its range and the index."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) + (starts - np.cumsum(counts) + counts)[group]


def find_ranges(groups: Ints, group_count: int) -> tuple[Ints, Ints]:
    """Return the start and the length of each group's rows in the sorted `groups`."""
    counts = np.bincount(groups, minlength=group_count)
    return np.cumsum(counts) - counts, counts


def rank_rows(groups: Ints) -> Ints:
    """Return the 0-based index of each row within its group. `groups` is sorted."""
    ranks: Ints = np.arange(len(groups)) - find_ranges(groups, 0)[0][groups]
    return ranks


def select_top_rows(groups: Ints, scores: Floats, limit: int) -> Ints:
    """Return the `limit` best rows of each group, ordered by group and by descending score.

    `scores` must not be negative. Equal scores keep their order.
    """
    # The bits of a non-negative float sort like the float, so one integer key suffices.
    keys = (groups.astype(np.int64) << 32) - scores.astype(np.float32).view(np.int32)
    order = np.argsort(keys, kind="stable")
    return order[rank_rows(groups[order]) < limit]


def sum_groups(groups: Ints, values: Floats | Ints | Bools, group_count: int) -> Floats:
    """Return the sum of `values` in each group."""
    return np.bincount(groups, values, group_count).astype(np.float32)


def maximize_groups(groups: Ints, values: Floats, group_count: int, initial: float = 0) -> Floats:
    """Return the maximum of `initial` and of the `values` in each group."""
    maxima = np.full(group_count, initial, values.dtype)
    np.maximum.at(maxima, groups, values)
    return maxima


class KeyIndex:
    """Looks up integers in a sorted array. A hash filter spares most misses the binary search."""

    def __init__(self, keys: Ints) -> None:
        self.keys = keys.astype(np.int64, copy=False)
        bit_count = len(keys).bit_length() + _FILTER_BITS_OVER_KEYS
        self._shift = np.uint64(64 - bit_count)
        self._filter = np.zeros(1 << bit_count, np.bool_)
        self._filter[self._hash_keys(self.keys)] = True

    def find_keys(self, keys: Ints) -> tuple[Ints, Ints]:
        """Return the indices of the `keys` that are present, and their indices in `self.keys`."""
        rows = np.flatnonzero(self._filter[self._hash_keys(keys)])
        probed = keys[rows]
        indices = np.minimum(self.keys.searchsorted(probed), len(self.keys) - 1)
        is_present = self.keys[indices] == probed
        return rows[is_present], indices[is_present]

    def _hash_keys(self, keys: Ints) -> Ints:
        hashes = keys.astype(np.int64, copy=False).view(np.uint64) * _HASH_MULTIPLIER
        hashes >>= self._shift
        return hashes.view(np.int64)
