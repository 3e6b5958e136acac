"""Transformations of sequences: sessions, rounded times and collapsed repeats."""

import re
from datetime import timedelta
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import polars as pl

from silsilah import tables
from silsilah.errors import ParameterError, quote_value
from silsilah.mining import ticks
from silsilah.mining.bounds import Bounds
from silsilah.mining.columns import Columns
from silsilah.mining.durations import Duration, parse_duration

if TYPE_CHECKING:
    from silsilah.mining.sequences import Sequences

SESSION_SEPARATOR = "#"
_CALENDAR_UNITS = {"month": "1mo", "quarter": "1q", "year": "1y"}

_IS_FIRST_ROW = pl.col("sequence").ne_missing(pl.col("sequence").shift())


def split_sessions(db: Sequences, timeout: Duration) -> Columns:
    """Return the rows of `db` with a new id after each gap that exceeds `timeout`."""
    _parse_positive_duration(db, timeout, "timeout", allow_zero=True)
    max_gap = db._ticks(Bounds(max_gap=timeout))[1]
    rows = db.frame
    # The difference of two 64-bit times may need 65 bits.
    time = pl.lit(ticks.encode_times(rows["time"], db._decimal_count).cast(pl.Int128))
    is_timeout = (time.diff() > pl.lit(max_gap, pl.Int128)).fill_null(False)
    session_index = (_IS_FIRST_ROW | is_timeout).cum_sum()
    number = session_index - pl.when(_IS_FIRST_ROW).then(session_index).forward_fill() + 1
    ids = pl.lit(format_ids(rows["sequence"]))
    rows = rows.with_columns(sequence=pl.concat_str(ids, number, separator=SESSION_SEPARATOR))
    return _replace_rows(db, rows)


def round_times(db: Sequences, unit: Duration) -> Columns:
    """Return the rows of `db` with each time rounded down to a multiple of `unit`."""
    rows, time = db.frame, pl.col("time")
    dtype = rows["time"].dtype
    calendar_unit = _CALENDAR_UNITS.get(unit, unit) if isinstance(unit, str) else ""
    if dtype in (pl.Date, pl.Datetime) and re.fullmatch(r"[1-9]\d{0,3}(mo|q|y)", calendar_unit):
        return _replace_rows(db, rows.with_columns(time.dt.truncate(calendar_unit)))
    step = _parse_positive_duration(db, unit, "unit", allow_zero=False)
    if not rows["time"].count():
        return db._columns
    if dtype in (pl.Date, pl.Datetime):
        time = time.dt.truncate(_format_interval(step, is_date=dtype == pl.Date))
    elif dtype == pl.Float64:
        exact_step = Fraction(str(step))
        encoded = ticks.encode_times(rows["time"], db._decimal_count).cast(pl.Int128)
        divisor = pl.lit(exact_step.numerator * 10**db._decimal_count, pl.Int128)
        multiple = pl.lit(encoded) * exact_step.denominator // divisor
        time = (multiple.cast(pl.Float64) * float(step)).round(_count_decimals(exact_step))
    else:
        tick_count = db._ticks(Bounds(min_gap=step))[0] or 1
        physical = time.to_physical().cast(pl.Int128)
        time = (physical // tick_count * tick_count).clip(-(2**63)).cast(pl.Int64).cast(dtype)
    return _replace_rows(db, rows.with_columns(time=time))._replace(has_positions=False)


def _count_decimals(number: Fraction) -> int:
    return next((count for count in range(18) if 10**count % number.denominator == 0), 18)


def _format_interval(step: timedelta, *, is_date: bool) -> str:
    """Whole days and weeks follow the calendar, so they start at midnight and on Monday."""
    if step % timedelta(days=1) and not is_date:
        return f"{max(step // timedelta(microseconds=1), 1)}us"
    days = max(step.days, 1)
    return f"{days}d" if days % 7 else f"{days // 7}w"


def _parse_positive_duration(
    db: Sequences, value: Duration, parameter: str, *, allow_zero: bool
) -> Any:
    ticks.check_compact_dates(db._columns, parameter)
    duration = parse_duration(value, parameter)
    dtype = db._time_type
    if dtype.is_temporal() or (not db._columns.item.count() and isinstance(duration, timedelta)):
        expected = 'a duration such as "30min", because the times are dates'
        amount = duration.total_seconds() if isinstance(duration, timedelta) else None
    else:
        kind = "number" if dtype == pl.Float64 else "whole number"
        expected = f"a {kind} in the unit of the times"
        is_number = hasattr(duration, "__float__") and not isinstance(duration, bool)
        amount = float(duration) if is_number else None
        amount = None if amount and dtype != pl.Float64 and amount % 1 else amount
    if amount is None or not 0 <= amount < 2**63 or (amount == 0 and not allow_zero):
        raise ParameterError(
            f"`{parameter}` is {quote_value(value)}; expected {expected}, and greater than zero.",
            parameter=parameter,
            value=value,
        )
    return duration


def collapse_repeats(db: Sequences) -> Columns:
    """Return the rows of `db` without the events that equal the event before them."""
    is_first_item = _IS_FIRST_ROW | pl.col("time").ne_missing(pl.col("time").shift())
    rows = db.frame.with_columns(is_first=_IS_FIRST_ROW, event=is_first_item.cum_sum())
    # Items are sorted, so an event repeats if each row equals the row one event length earlier.
    rows = rows.with_columns(size=pl.len().over("event").cast(pl.Int64))
    earlier_index = (pl.int_range(pl.len()) - pl.col("size")).clip(0)
    is_repeat = (
        ~pl.col("is_first")
        & (pl.col("event").gather(earlier_index) + 1 == pl.col("event"))
        & (pl.col("size").gather(earlier_index) == pl.col("size"))
        & pl.col("item").gather(earlier_index).eq_missing(pl.col("item"))
    )
    rows = rows.with_columns(is_repeat=is_repeat).filter(~pl.col("is_repeat").all().over("event"))
    if db._columns.has_positions:
        rows = rows.with_columns(pl.col("time").rank("dense").over("sequence").cast(pl.Int64))
    return _replace_rows(db, rows)


def format_ids(ids: pl.Series) -> pl.Series:
    """Return ids of any type as distinct strings."""
    if ids.dtype == pl.Binary:
        return ids.bin.encode("hex")
    return tables.flatten_table(ids.to_frame("sequence")).to_series().cast(pl.String)


def _replace_rows(db: Sequences, rows: pl.DataFrame) -> Columns:
    return db._columns._replace(sequence=rows["sequence"], time=rows["time"], item=rows["item"])
