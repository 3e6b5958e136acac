"""Times as the 64-bit integers (ticks) that the engine compares."""

import math
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

import polars as pl

from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.mining.bounds import Bounds, Ticks
from silsilah.mining.columns import Columns
from silsilah.mining.dates import are_compact_dates
from silsilah.mining.durations import parse_duration

_MAX_DECIMAL_COUNT = 18
_MAX_TICK = 2**62
_GAP_PARAMETERS = ("min_gap", "max_gap", "max_window")


def count_decimals(times: pl.Series | None) -> int:
    """Return the fewest decimals that represent fractional `times`, or the most that fit."""
    if times is None or times.dtype != pl.Float64 or not times.count():
        return 0
    distinct = times.drop_nulls().unique()
    magnitude = max(distinct.abs().top_k(1).item(), 1)
    max_count = min(_MAX_DECIMAL_COUNT, math.floor(math.log10(_MAX_TICK / magnitude)))
    for count in range(max_count + 1):
        if (distinct.round(count) == distinct).all():
            return count
    if max_count < 0 or encode_times(distinct, max_count).n_unique() < len(distinct):
        raise InputError(
            "the fractional times span more than 18 digits, so different times would merge. "
            "Round the column of times."
        )
    return max_count


def encode_times(times: pl.Series, decimal_count: int) -> pl.Series:
    """Return the ticks of `times`."""
    if times.dtype != pl.Float64:
        return times.to_physical().cast(pl.Int64)
    # Scaling the whole part as an integer keeps the product exact beyond 2**53.
    factor = 10**decimal_count
    whole = times.cast(pl.Int64)
    ticks: pl.Series = whole * factor + ((times - whole) * factor).round().cast(pl.Int64)
    return ticks


def decode_tick_lists(ticks: pl.Series, times: pl.Series | None, decimal_count: int) -> pl.Series:
    """Return the times of a column of lists of ticks."""
    if times is None or times.dtype != pl.Float64:
        return ticks.cast(pl.List(pl.Int64 if times is None else times.dtype))
    distinct = times.drop_nulls().unique()
    encoded = encode_times(distinct, decimal_count)
    return ticks.list.eval(pl.element().replace_strict(encoded, distinct, return_dtype=pl.Float64))


def convert_bounds(bounds: Bounds, columns: Columns, decimal_count: int) -> Ticks:
    """Return `bounds` in ticks, given as numbers, `timedelta`s, NumPy durations or text."""
    times = columns.time
    gaps: dict[str, Any] = {}
    for name in _GAP_PARAMETERS:
        if (gap := getattr(bounds, name)) is not None:
            check_compact_dates(columns, name)
            gaps[name] = parse_duration(gap, name)
    if not columns.item.count():
        return bounds._replace(**gaps).in_units_of(None)
    if times is not None and times.dtype == pl.Float64:
        gaps = {name: _scale_gap(gap, name, decimal_count) for name, gap in gaps.items()}
        if all(isinstance(gap, Fraction) for gap in gaps.values()):
            _check_gap_order(bounds, gaps)
            # A range that lies between two ticks is valid, so each bound is converted separately.
            ticks = [
                Bounds(
                    max_gap=(math.ceil if name == "min_gap" else math.floor)(gaps[name])
                ).in_units_of(pl.Int64())[1]
                if name in gaps
                else None
                for name in _GAP_PARAMETERS
            ]
            max_skip = Bounds(max_skip=bounds.max_skip).in_units_of(pl.Int64())[3]
            return ticks[0], ticks[1], ticks[2], max_skip
    gaps = {name: float(gap) if isinstance(gap, Decimal) else gap for name, gap in gaps.items()}
    return bounds._replace(**gaps).in_units_of(pl.Int64() if times is None else times.dtype)


def _scale_gap(gap: Any, name: str, decimal_count: int) -> Any:
    """Return a number in ticks, taking it as written in decimal. Other values are unchanged."""
    if isinstance(gap, bool) or not isinstance(gap, Real | Decimal):
        return gap
    if not 0 <= float(gap) < math.inf:
        raise ParameterError(
            f"`{name}` is {gap}. Give a finite number of 0 or more.", parameter=name, value=gap
        )
    return Fraction(str(gap)) * 10**decimal_count


def _check_gap_order(bounds: Bounds, gaps: dict[str, Fraction]) -> None:
    if gaps.get("min_gap", 0) > gaps.get("max_gap", math.inf):
        raise ParameterError(
            f"`min_gap` ({bounds.min_gap}) exceeds `max_gap` ({bounds.max_gap}). Change one.",
            parameter="min_gap",
            value=bounds.min_gap,
        )


def check_compact_dates(columns: Columns, parameter: str) -> None:
    """Refuse to measure differences between integers such as 20240131 and 20240201."""
    times = columns.time
    if times is None or columns.has_positions or columns.has_declared_numbers:
        return
    if are_compact_dates(times):
        example = times.drop_nulls()[0]
        raise InputError(
            f"times such as {quote_value(example)} may be dates or integers, which changes the "
            f'meaning of `{parameter}`. Read them as dates with `date_order="ymd"`, or as integers '
            'with `time_format="integer"`.',
            parameter="time_format",
            value=example,
        )
