"""Array helpers that the stages share."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.languages import Mask

type Indices = NDArray[np.int32]

_HASH_BITS = 64
_MAX_TABLE_BITS = 18
"""The table of `factorize_hashes` then fits in a processor's level 2 cache."""


def factorize_hashes(hashes: NDArray[np.uint64]) -> tuple[Indices, Indices]:
    """Return the index of one example of each distinct hash, and each hash's example number.

    One hash wins each slot of a direct-address table. The few that lose are then sorted.
    """
    bit_count = min(len(hashes).bit_length() + 1, _MAX_TABLE_BITS)
    indices = np.arange(len(hashes), dtype=np.int32)
    slots = (hashes >> np.uint64(_HASH_BITS - bit_count)).view(np.int64)
    table = np.empty(1 << bit_count, np.int32)
    table[slots] = indices
    representatives = table.take(slots)
    losers = np.flatnonzero(hashes.take(representatives) != hashes)
    _, first, inverse = np.unique(hashes[losers], return_index=True, return_inverse=True)
    representatives[losers] = losers[first][inverse]
    examples = np.flatnonzero(representatives == indices).astype(np.int32)
    indices[examples] = np.arange(len(examples))
    return examples, indices.take(representatives)


def factorize_strings(values: pl.Series) -> tuple[pl.Series, Indices]:
    """Return the distinct strings, and the index of each of `values` among them."""
    examples, ids = factorize_hashes(values.hash().to_numpy())
    return values.gather(examples), ids


def compute_ranks(sizes: Indices) -> Indices:
    """Return 0, 1, ... within each of consecutive groups of `sizes`."""
    starts = np.cumsum(sizes, dtype=np.int32) - sizes
    return np.arange(sizes.sum(), dtype=np.int32) - np.repeat(starts, sizes)


def find_next(mask: Mask, starts: Indices) -> Indices:
    """Return the first true index of `mask` at or after each of `starts`, or else its length."""
    candidates = np.append(np.flatnonzero(mask), len(mask)).astype(np.int32)
    return candidates.take(np.searchsorted(candidates, starts), mode="clip")


def expand_items[Item](items: list[Item], ids: NDArray[np.integer]) -> list[Item]:
    """Return `items[id]` for each of `ids`."""
    expanded: list[Item] = np.fromiter(items, object, len(items)).take(ids).tolist()
    return expanded
