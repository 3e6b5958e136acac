"""Patterns that a user types."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from silsilah import _core
from silsilah.errors import ParameterError
from silsilah.mining.bounds import Bounds, Gap
from silsilah.mining.patterns import Patterns
from silsilah.mining.sequences import Sequences, split_elements


def parse_patterns(
    labels: str | Iterable[Any],
    db: Sequences,
    *,
    min_gap: Gap = None,
    max_gap: Gap = None,
    max_window: Gap = None,
    max_skip: int | None = None,
) -> Patterns:
    """Count typed patterns in `db`, each as `"<{A},{B,C}>"` or `["A", ["B", "C"]]`.

    The rows keep the given order. `.occurrences()` of the result says who matches.
    """
    if not isinstance(db, Sequences):
        raise ParameterError(f"`db` is a {type(db).__name__}; expected Sequences.", parameter="db")
    is_single = isinstance(labels, str) or not isinstance(labels, Iterable)
    parsed = [split_elements(label, "labels") for label in ([labels] if is_single else labels)]
    column = pl.Series(parsed, dtype=pl.List(pl.List(pl.String)))
    texts = column.explode().explode().drop_nulls().unique()
    ids = db._ids_of(texts)
    known = db._items.gather(ids.replace(_core.NO_ITEM, None))
    values = known.fill_null(texts.cast(known.dtype, strict=False))
    if values.has_nulls() or values.n_unique() < len(values):
        values = known.cast(pl.String).fill_null(texts)
    if len(texts):
        replacement = pl.element().replace_strict(texts, values)
        column = column.list.eval(pl.element().list.eval(replacement))
    bounds = Bounds(min_gap, max_gap, max_window, max_skip)
    counts = pl.zeros(len(column), pl.UInt32, eager=True)
    uncounted = Patterns._from_counts(column, counts, sequence_count=0, min_count=0, bounds=bounds)
    uncounted._warn_of_absent_items(db, "db")
    return uncounted._count_in(db, bounds)
