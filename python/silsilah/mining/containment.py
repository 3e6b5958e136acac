"""Which patterns or sequences contain which others."""

from copy import replace
from typing import TYPE_CHECKING

import polars as pl

from silsilah.errors import ParameterError
from silsilah.mining.bounds import Bounds
from silsilah.mining.patterns import Patterns
from silsilah.mining.sequences import Sequences
from silsilah.mining.trie import explode_patterns

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Collection = Patterns | Sequences


def is_subset(x: Collection, y: Collection | None = None, *, proper: bool = False) -> csr_array:
    """A boolean sparse matrix: whether row i of `x` is a subsequence of row j of `y`.

    Each is `Patterns` or `Sequences`, and `y` defaults to `x`. Times and constraints are ignored.
    `proper` leaves out equal pairs.
    """
    return is_superset(x if y is None else y, x, proper=proper).T.tocsr()


def is_superset(x: Collection, y: Collection | None = None, *, proper: bool = False) -> csr_array:
    """A boolean sparse matrix: whether row i of `x` contains row j of `y`. See `is_subset`."""
    import numpy as np
    from scipy.sparse import csr_array

    containers, parts = get_element_lists(x), get_element_lists(x if y is None else y)
    is_empty = (parts.list.len() == 0).to_numpy()
    searched = _create_uncounted(parts.filter(~is_empty), Bounds())
    rows, columns = searched.to_matrix(_convert_to_sequences(containers)).nonzero()
    # The empty sequence is part of every sequence.
    empty_rows, empty_columns = np.meshgrid(np.arange(len(containers)), np.flatnonzero(is_empty))
    rows = np.append(rows, empty_rows)
    columns = np.append(np.flatnonzero(~is_empty)[columns], empty_columns)
    if proper:
        is_larger = _count_items(containers).gather(rows) > _count_items(parts).gather(columns)
        rows, columns = rows[is_larger.to_numpy()], columns[is_larger.to_numpy()]
    shape = (len(containers), len(parts))
    return csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def flag_unextended(patterns: Patterns, *, same_count: bool) -> pl.Series:
    """Return whether each row has no extension among `patterns`, or none with its count."""
    table = replace(patterns, _order=None).frame
    column = table["pattern"]
    if same_count and len(table):
        # Renaming the items for each count lets a pattern occur only in those with its count.
        steps = explode_patterns(column)
        steps = steps.with_columns(table["count"].gather(steps["pattern"]))
        steps = steps.with_columns(item=pl.struct("count", "item").rank("dense"))
        column = _nest_items(steps, "pattern", "element")
    bounds = Bounds(max_gap=1 if patterns._bounds.has_step_limit else None)
    counted = _create_uncounted(column, bounds)._count_in(_convert_to_sequences(column), bounds)
    return (counted.frame["count"] == 1).gather(patterns._get_trie_rows())


def get_element_lists(collection: Collection) -> pl.Series:
    """Return each pattern, or each sequence in the order of `ids`, as a list of lists of items."""
    if isinstance(collection, Patterns):
        return collection.frame["pattern"]
    if not isinstance(collection, Sequences):
        raise ParameterError(f"expected Patterns or Sequences, not {type(collection).__name__}.")
    lists = _nest_items(collection.frame.drop_nulls("item"), "sequence", "time")
    present = collection.frame.drop_nulls("item")["sequence"].unique(maintain_order=True)
    table = pl.DataFrame({"sequence": present, "item": lists})
    aligned = collection.ids.to_frame().join(table, "sequence", how="left", maintain_order="left")
    return aligned.select(pl.col("item").fill_null([])).to_series()


def _nest_items(rows: pl.DataFrame, outer: str, inner: str) -> pl.Series:
    elements = rows.group_by(outer, inner, maintain_order=True).agg("item")
    return elements.group_by(outer, maintain_order=True).agg("item")["item"]


def _count_items(lists: pl.Series) -> pl.Series:
    return lists.list.eval(pl.element().list.len()).list.sum()


def _create_uncounted(lists: pl.Series, bounds: Bounds) -> Patterns:
    if not len(lists):
        lists = pl.Series(dtype=pl.List(pl.List(pl.String)))
    counts = pl.zeros(len(lists), pl.UInt32, eager=True)
    return Patterns._from_counts(lists, counts, sequence_count=0, min_count=0, bounds=bounds)


def _convert_to_sequences(lists: pl.Series) -> Sequences:
    return Sequences(explode_patterns(lists), "pattern", "element", time_format="integer")
