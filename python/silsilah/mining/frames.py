"""Frames whose pattern columns export as labels."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import polars as pl

from silsilah.mining.labels import labels

_EXPORT_METHODS = ("write_csv", "write_excel", "to_pandas")
_TRANSFORM_METHODS = (
    *("filter", "remove", "sort", "head", "tail", "slice", "limit", "top_k", "bottom_k"),
    *("select", "with_columns", "drop", "rename", "join", "unique"),
)


def label_patterns(table: pl.DataFrame) -> pl.DataFrame:
    """Return `table` with each column of patterns replaced by their labels."""
    columns = [
        labels(table[name])
        for name, dtype in table.schema.items()
        if isinstance(dtype, pl.List) and isinstance(dtype.inner, pl.List)
    ]
    return table.with_columns(columns) if columns else table


class PatternFrame(pl.DataFrame):
    """A Polars frame whose `write_csv`, `write_excel` and `to_pandas` give patterns as labels.

    CSV cannot hold nested lists, and pandas cannot group, join or sort by them.
    """


def to_pattern_frame(table: pl.DataFrame) -> pl.DataFrame:
    """Return `table`, which the caller owns, as a `PatternFrame`."""
    table.__class__ = PatternFrame
    return table


def _wrap_export(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def export_frame(frame: pl.DataFrame, *args: Any, **options: Any) -> Any:
        table = pl.DataFrame(label_patterns(frame).get_columns())
        if method.__name__ == "write_csv":
            from silsilah.tables import flatten_table

            table = flatten_table(table)
        return method(table, *args, **options)

    return export_frame


def _wrap_transform(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def transform_frame(frame: pl.DataFrame, /, *args: Any, **options: Any) -> pl.DataFrame:
        return to_pattern_frame(method(frame, *args, **options))

    return transform_frame


for _names, _wrap in ((_EXPORT_METHODS, _wrap_export), (_TRANSFORM_METHODS, _wrap_transform)):
    for _name in _names:
        setattr(PatternFrame, _name, _wrap(getattr(pl.DataFrame, _name)))
