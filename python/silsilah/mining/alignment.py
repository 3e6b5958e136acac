"""The similarity of sequences, from their heaviest common subsequence."""

from itertools import product
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from silsilah.errors import LimitError, ParameterError
from silsilah.mining.containment import Collection, get_element_lists, is_subset
from silsilah.mining.trie import explode_patterns

type Floats = NDArray[np.float64]

METHODS = ("jaccard", "dice", "cosine", "subset")
# At eight bytes each, 800 MB.
MAX_PAIRS = 100_000_000
MAX_ELEMENT_PAIRS = 10**10
_MIN_ELEMENT_SIMILARITY = 0.5
_CELLS_PER_BATCH = 1_000_000


def similarity(
    x: Collection,
    y: Collection | None = None,
    method: Literal["jaccard", "dice", "cosine", "subset"] = "jaccard",
    *,
    strict: bool = False,
) -> Floats:
    """A matrix of the similarity, from 0 to 1, between each row of `x` and each row of `y`.

    Each is `Patterns` or `Sequences`, and `y` defaults to `x`. With c common elements in a longest
    common subsequence, and the lengths m and n, "jaccard" is c / (m + n - c), "dice" is
    2c / (m + n), and "cosine" is c / sqrt(mn). "subset" is c / m for a subsequence, and otherwise
    0. With `strict` only equal elements are common. Otherwise two elements count by the same
    measure of their items, if it is at least 0.5.
    """
    if method not in METHODS:
        message = f"`method` is {method!r}; expected one of {', '.join(METHODS)}."
        raise ParameterError(message, parameter="method", value=method)
    lists = [get_element_lists(x), get_element_lists(x if y is None else y)]
    lengths = [column.list.len().to_numpy().astype(np.int64) for column in lists]
    _check_pair_count(len(lists[0]) * len(lists[1]), MAX_PAIRS, "sequences")
    _check_pair_count(int(lengths[0].sum()) * int(lengths[1].sum()), MAX_ELEMENT_PAIRS, "elements")
    weights, codes = _compare_elements(lists, method, strict)
    starts = [np.cumsum(lengths[0]) - lengths[0], np.cumsum(lengths[1]) - lengths[1]]
    starts[1] += lengths[0].sum()
    common = np.zeros((len(lists[0]), len(lists[1])))
    for m, n in product(*(np.unique(values[values > 0]) for values in lengths)):
        rows, columns = np.flatnonzero(lengths[0] == m), np.flatnonzero(lengths[1] == n)
        right = codes[starts[1][columns] + np.arange(n)[:, None]]
        batch_count = -(-len(rows) * right.size // _CELLS_PER_BATCH)
        for batch in np.array_split(rows, min(batch_count, len(rows))):
            left = codes[starts[0][batch] + np.arange(m)[:, None]]
            common[np.ix_(batch, columns)] = _align_elements(left, right, weights)
    result = _normalize_overlap(common, lengths[0][:, None], lengths[1], method)
    return result * is_subset(x, y).toarray() if method == "subset" else result


def _check_pair_count(count: int, limit: int, noun: str) -> None:
    if count > limit:
        raise LimitError(f"There are {count:,} pairs of {noun}; the limit is {limit:,}.")


def _compare_elements(
    lists: list[pl.Series], method: str, strict: bool
) -> tuple[Floats, NDArray[Any]]:
    """Return the weight of each pair of distinct elements, and the index of every element."""
    texts = pl.concat(column.cast(pl.List(pl.List(pl.String))) for column in lists)
    steps = explode_patterns(texts).drop_nulls().with_columns(pl.col("item").rank("dense"))
    elements = steps.group_by("element", maintain_order=True).agg(pl.col("item").sort())["item"]
    distinct = elements.unique(maintain_order=True).to_frame().with_row_index()
    _check_pair_count(len(distinct) ** 2, MAX_PAIRS, "distinct elements")
    codes = elements.to_frame().join(distinct, "item", maintain_order="left")["index"].to_numpy()
    if strict or not len(distinct):
        return np.eye(len(distinct)), codes
    cells = distinct.explode("item")
    members = csr_array((np.ones(len(cells)), tuple(column.to_numpy() for column in cells)))
    overlaps, sizes = (members @ members.T).toarray(), members.sum(axis=1)
    weights = _normalize_overlap(overlaps, sizes[:, None], sizes, method)
    return np.where(weights >= _MIN_ELEMENT_SIMILARITY, weights, 0), codes


def _align_elements(left: NDArray[Any], right: NDArray[Any], weights: Floats) -> Floats:
    """Return the weight of the heaviest common subsequence for each pair of columns."""
    best = np.zeros((len(right) + 1, left.shape[1], right.shape[1]))
    for elements in left:
        matched = best[:-1] + weights[elements[None, :, None], right[:, None, :]]
        best[1:] = np.maximum.accumulate(np.maximum(matched, best[1:]), axis=0)
    return np.asarray(best[-1])


def _normalize_overlap(common: Floats, m: NDArray[Any], n: NDArray[Any], method: str) -> Floats:
    match method:
        case "jaccard":
            divisor = m + n - common
        case "dice":
            divisor = (m + n) / 2
        case "cosine":
            divisor = np.sqrt(m * n)
        case _:
            divisor = m
    return np.asarray(np.divide(common, divisor, out=np.zeros_like(common), where=divisor > 0))
