"""`mine`: validates the options and runs the engine."""

import math
import os
import warnings
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, Literal

import polars as pl

from silsilah import _core
from silsilah.errors import ParameterError, SilsilahWarning, quote_value
from silsilah.forking import check_not_forked
from silsilah.mining.bounds import Bounds, Gap, is_whole
from silsilah.mining.limits import create_limit_error
from silsilah.mining.patterns import Patterns
from silsilah.mining.sequences import Sequences
from silsilah.progress import progress

type Items = int | str | Iterable[int | str] | None

_MAX_UINT32 = 2**32 - 1
# More than a few threads for each core only cost memory.
_MAX_THREADS = 8 * (os.cpu_count() or 1)
# An item that is less similar than this, from 0 to 100, is not suggested for an unknown one.
_MIN_SIMILARITY = 60


def mine(
    db: Sequences,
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
) -> Patterns:
    """Find the frequent sequential patterns of `db`.

    The threshold is `min_support` (a share of the sequences) or `min_count` (a number of them).
    `top_k` selects the highest count that lists at least k patterns, and takes either of the two
    as a floor. With `ties="cut"` it lists at most k, and prefers ties with fewer items.

    Each step of a match takes from `min_gap` to `max_gap` and skips at most `max_skip` events. The
    whole match takes at most `max_window`. With dates or datetimes, gaps and windows are
    durations. The lengths count elements, and `max_size` counts the items in one.

    A listed pattern has all of `contains`, one of `starts_with` in its first element, one of
    `ends_with` in its last, and none of `exclude`. Among the patterns that pass these four filters,
    `keep` selects the "closed", "maximal" or "generator" ones.

    A search that exceeds `max_patterns`, or the budget of work and memory that grows with it,
    raises `LimitError`. `threads` defaults to all cores.
    """
    if not isinstance(db, Sequences):
        raise ParameterError(
            f"mine takes Sequences, not {type(db).__name__}: mine(Sequences(data)).", parameter="db"
        )
    check_not_forked()
    _check_threshold(min_support, min_count, top_k, ties, keep)
    if min_support is not None:
        min_count = count_for_support(min_support, len(db))
    bounds = Bounds(min_gap, max_gap, max_window, max_skip)
    options: dict[str, Any] = {
        "min_count": _parse_positive("min_count", min_count) or 1,
        "top_k": _parse_positive("top_k", top_k),
        "ties": ties,
        "bounds": db._ticks(bounds),
        "min_length": _parse_positive("min_length", min_length) or 1,
        "max_length": _parse_positive("max_length", max_length),
        "max_size": _parse_positive("max_size", max_size),
        "keep": keep,
        "contains": _resolve_items(db, "contains", contains),
        "starts_with": _resolve_items(db, "starts_with", starts_with),
        "ends_with": _resolve_items(db, "ends_with", ends_with),
        "exclude": _resolve_items(db, "exclude", exclude),
        "max_patterns": _parse_positive("max_patterns", max_patterns) or _core.DEFAULT_MAX_PATTERNS,
        "work_share": 1.0,
    }
    if min_length is not None and max_length is not None and min_length > max_length:
        raise ParameterError(
            f"`min_length` ({min_length}) is above `max_length` ({max_length}). Lower "
            "`min_length` or raise `max_length`.",
            parameter="min_length",
            value=min_length,
        )
    threads = min(_parse_positive("threads", threads) or 0, _MAX_THREADS)
    if min_support is not None and min_count == 1 and top_k is None and len(db) > 1:
        message = (
            f"`min_support` is {min_support}, which is a count of 1 in {len(db):,} sequences, so "
            "every pattern that occurs is frequent. Use `min_count=2` for patterns that recur, or "
            "`min_count=1` if this is intended."
        )
        warnings.warn(SilsilahWarning(message), stacklevel=2)
    with progress("Mining patterns") as advance:
        try:
            return Patterns(db._core.mine(options, threads, advance), db, bounds, options)
        except _core.LimitError as error:
            raise create_limit_error(error, db._core, options, threads) from None


def count_for_support(min_support: object, sequence_count: int) -> int:
    """Convert a support to a count in decimal arithmetic, so that 0.07 of 100 is 7."""
    if isinstance(min_support, bool) or not isinstance(min_support, Real | Decimal):
        message = f"`min_support` is {min_support!r}. Give a number from 0 to 1."
        raise ParameterError(message, parameter="min_support", value=min_support)
    if not 0 <= float(min_support) <= 1:
        message = f"`min_support` is {min_support}, but it is a share from 0 to 1: 5% is 0.05."
        if is_whole(min_support) and float(min_support) > 0:
            message += f" For a number of sequences, use `min_count={min_support}`."
        raise ParameterError(message, parameter="min_support", value=min_support)
    return max(1, math.ceil(Fraction(str(min_support)) * sequence_count))


def _check_threshold(
    min_support: object, min_count: object, top_k: object, ties: str, keep: str
) -> None:
    if min_support is not None and min_count is not None:
        raise ParameterError("Give `min_support` or `min_count`, not both.", parameter="min_count")
    if min_support is None and min_count is None and top_k is None:
        raise ParameterError(
            "Give a threshold: `min_support` (a share, such as 0.01), `min_count` (a number of "
            "sequences) or `top_k` (a number of patterns).",
            parameter="min_support",
        )
    if keep not in ("all", "closed", "maximal", "generator"):
        message = f'`keep` is {keep!r}. Use "all", "closed", "maximal" or "generator".'
        raise ParameterError(message, parameter="keep", value=keep)
    if ties not in ("keep", "cut"):
        message = f'`ties` is {ties!r}. Use "keep" or "cut".'
        raise ParameterError(message, parameter="ties", value=ties)
    if top_k is None and ties == "cut":
        raise ParameterError('`ties="cut"` needs `top_k`.', parameter="ties", value=ties)
    if top_k is not None and keep == "maximal":
        raise ParameterError(
            "`top_k` has no meaning for maximal patterns, as the threshold decides which are "
            'maximal. Give only `min_support` or `min_count`, or use `keep="closed"`.',
            parameter="top_k",
            value=top_k,
        )


def _parse_positive(name: str, value: int | None) -> int | None:
    if value is None:
        return None
    if not (is_whole(value) and value >= 1):
        message = f"`{name}` is {value!r}. Give a whole number of 1 or more."
        raise ParameterError(message, parameter=name, value=value)
    return min(int(value), _MAX_UINT32)


def _resolve_items(db: Sequences, name: str, items: Items) -> list[int] | None:
    """Return the item ids of the filter `name`, and warn about items that `db` lacks."""
    if items is None:
        return None
    is_collection = isinstance(items, Iterable) and not isinstance(items, str | bytes)
    values = list(items) if is_collection else [items]  # type: ignore[arg-type]
    ids = db._item_ids(values, name)
    if absent := [value for value, id in zip(values, ids, strict=True) if id == _core.NO_ITEM]:
        others = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        message = f"`{name}` holds {quote_value(absent[0])}{others}, which no sequence has."
        if (nearest := _find_nearest_item(str(absent[0]), db._items)) is not None:
            message += f" The nearest item is {quote_value(nearest)}."
        warnings.warn(SilsilahWarning(message), stacklevel=3)
    return ids


def _find_nearest_item(text: str, items: pl.Series) -> str | None:
    if items.dtype != pl.String:
        return None
    from rapidfuzz import fuzz, process

    match = process.extractOne(
        text,
        items.to_list(),
        scorer=fuzz.ratio,
        processor=str.casefold,
        score_cutoff=_MIN_SIMILARITY,
    )
    return None if match is None else str(match[0])
