"""Conversion from columns of patterns to the engine's prefix tree."""

from functools import cache

import polars as pl

from silsilah import _core
from silsilah.errors import InputError
from silsilah.mining.bounds import Bounds
from silsilah.mining.sequences import Sequences


def to_index_frame(values: pl.Series) -> pl.DataFrame:
    """Return `values` in the form in which the engine takes indexes and counts."""
    return values.cast(pl.UInt32).rechunk().to_frame()


def explode_patterns(patterns: pl.Series) -> pl.DataFrame:
    """Return a row for each item: the indexes `pattern` and `element`, and `item`."""
    elements = patterns.to_frame("item").with_row_index("pattern")
    elements = elements.explode("item", empty_as_null=True, keep_nulls=True)
    rows = elements.with_row_index("element").explode("item", empty_as_null=True, keep_nulls=True)
    return rows.select("pattern", "element", "item")


def build_trie(patterns: pl.Series, bounds: Bounds) -> tuple[_core.Patterns, pl.Series]:
    """Return an uncounted trie of `patterns`, and the row of each pattern in it."""
    item_type = getattr(getattr(patterns.dtype, "inner", None), "inner", None)
    if item_type is None or not (item_type == pl.String or item_type.is_integer()):
        raise InputError(f"patterns have the type {patterns.dtype}; expected lists of item lists.")
    steps = explode_patterns(patterns)
    if steps["item"].has_nulls():
        raise InputError("a pattern or one of its elements is empty or null.")
    items = steps["item"].unique().sort().rechunk()
    ranks = pl.int_range(len(items), dtype=pl.UInt32, eager=True)
    if len(steps):
        steps = steps.with_columns(pl.col("item").replace_strict(items, ranks))
    if not steps["element"].is_first_distinct().all():
        steps = steps.unique().sort("element", "item")
    # Without data, the bounds only decide whether an extension must be contiguous.
    ticks = (None, None, None, 0 if bounds.has_step_limit else None)
    trie, rows = _core.build_patterns(
        steps.cast(pl.UInt32).rechunk(), items.to_frame(), _get_empty_database(), ticks
    )
    return trie, pl.Series(rows)


@cache
def _get_empty_database() -> _core.Database:
    return Sequences([])._core
