"""Patterns as integer matrices, for generating candidates and comparing counts.

A pattern is a row of steps, as in the engine: twice the index of an item, plus one if the item
starts an element. A level holds the patterns of one number of items, in ascending order.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

type Steps = NDArray[np.uint32]
type Indices = NDArray[np.intp]
type Mask = NDArray[np.bool_]


class Level(NamedTuple):
    """Patterns of one size, and the row of each in the column that they came from."""

    steps: Steps
    rows: Indices


def list_items(patterns: pl.Series) -> pl.Series:
    """Return the distinct items of `patterns`, in ascending order."""
    return _flatten_lists(_flatten_lists(patterns)).unique().sort()


def _flatten_lists(lists: pl.Series) -> pl.Series:
    return lists.explode(empty_as_null=False)


def count_items(patterns: pl.Series) -> pl.Series:
    """Return the number of items in each pattern."""
    return patterns.list.eval(pl.element().list.len()).list.sum()


def encode_patterns(patterns: pl.Series, items: pl.Series) -> dict[int, Level]:
    """Return the levels of `patterns` by size. `items` is sorted, and has all their items."""
    elements = _flatten_lists(patterns)
    flat_steps = items.search_sorted(_flatten_lists(elements)).to_numpy().astype(np.uint32) << 1
    element_sizes = elements.list.len().to_numpy().astype(np.intp)
    flat_steps[element_sizes.cumsum() - element_sizes] |= 1
    sizes = count_items(patterns).to_numpy().astype(np.intp)
    starts = sizes.cumsum() - sizes
    levels = {}
    for size in np.unique(sizes).tolist():
        rows = np.flatnonzero(sizes == size)
        steps = flat_steps[starts[rows, None] + np.arange(size)]
        order = _compute_keys(steps).argsort(kind="stable")
        levels[size] = Level(steps[order], rows[order])
    return levels


def decode_patterns(steps: Steps, items: pl.Series) -> pl.Series:
    """Return the rows of `steps` as lists of lists of `items`."""
    flat_steps = steps.ravel()
    columns = {
        "row": np.repeat(np.arange(len(steps)), steps.shape[1]),
        "element": (flat_steps & 1).cumsum(),
        "pattern": items.gather(flat_steps >> 1),
    }
    elements = pl.DataFrame(columns).group_by("element", maintain_order=True)
    patterns = elements.agg(pl.first("row"), "pattern").group_by("row", maintain_order=True)
    return patterns.agg("pattern")["pattern"]


def _compute_keys(steps: Steps) -> NDArray[np.bytes_]:
    """Return one byte string for each row. The strings sort as the rows do."""
    return np.ascontiguousarray(steps, ">u4").view(f"S{4 * steps.shape[1]}").ravel()


def _delete_item(steps: Steps, column: int) -> Steps:
    remainder = np.delete(steps, column, axis=1)
    if column < remainder.shape[1]:
        remainder[:, column] |= steps[:, column] & 1
    return remainder


def _find_subpatterns(
    steps: Steps, shorter: Steps, is_contiguous: bool
) -> Iterator[tuple[Indices, Indices, Mask]]:
    """Delete each item in turn. Yield the rows, their matches in `shorter`, and which exist.

    With `is_contiguous`, an element between two others may lose an item but not disappear.
    """
    keys, size = _compute_keys(shorter), steps.shape[1]
    for column in range(size):
        rows = np.arange(len(steps))
        if is_contiguous and 0 < column < size - 1:
            rows = np.flatnonzero(steps[:, column] & steps[:, column + 1] & 1 == 0)
        subpatterns = _compute_keys(_delete_item(steps[rows], column))
        matches = keys.searchsorted(subpatterns).clip(max=len(keys) - 1)
        yield rows, matches, keys[matches] == subpatterns


def generate_candidates(
    frequent: Steps,
    batch_size: int,
    *,
    max_length: int | None,
    max_size: int | None,
    is_contiguous: bool,
) -> Iterator[Steps]:
    """Yield the patterns with one more item whose subpatterns are all in `frequent`.

    This is the join of GSP: a pattern without its first item equals another without its last.
    `frequent` is a level of two or more items. About `batch_size` joins are examined at a time.
    """
    prefixes, suffixes = _compute_keys(frequent[:, :-1]), _compute_keys(_delete_item(frequent, 0))
    starts = prefixes.searchsorted(suffixes, "left")
    counts = prefixes.searchsorted(suffixes, "right") - starts
    boundaries = np.flatnonzero(np.diff(counts.cumsum() // batch_size)) + 1
    for rows in np.split(np.arange(len(frequent)), boundaries):
        repeats = counts[rows]
        offsets = np.repeat(starts[rows] - (repeats.cumsum() - repeats), repeats)
        last_steps = frequent[offsets + np.arange(len(offsets)), -1]
        steps = np.column_stack([frequent[np.repeat(rows, repeats)], last_steps])
        is_valid = np.ones(len(steps), np.bool_)
        if max_length is not None:
            is_valid &= (steps & 1).sum(axis=1) <= max_length
        if max_size is not None:
            is_valid &= (steps[:, -max_size:] & 1).any(axis=1)
        steps = steps[is_valid]
        is_valid = np.ones(len(steps), np.bool_)
        for indices, _, exists in _find_subpatterns(steps, frequent, is_contiguous):
            is_valid[indices[~exists]] = False
        yield steps[is_valid]


def find_redundant(
    levels: Mapping[int, Level],
    counts: NDArray[np.int64],
    passes_filters: Mask,
    keep: str,
    is_contiguous: bool,
) -> Mask:
    """Mark the patterns that `keep` drops because of another pattern that passes the filters.

    The mark moves one item at a time, so it also crosses patterns that fail the filters.
    """
    is_redundant = np.zeros(len(counts), np.bool_)
    is_upward = keep == "generator"
    for size in sorted(levels, reverse=not is_upward):
        if size - 1 not in levels:
            continue
        level, shorter = levels[size], levels[size - 1]
        for rows, matches, exists in _find_subpatterns(level.steps, shorter.steps, is_contiguous):
            sources, targets = level.rows[rows[exists]], shorter.rows[matches[exists]]
            if is_upward:
                sources, targets = targets, sources
            is_marked = passes_filters[sources] | is_redundant[sources]
            if keep != "maximal":
                is_marked &= counts[sources] == counts[targets]
            is_redundant[targets[is_marked]] = True
    return is_redundant
