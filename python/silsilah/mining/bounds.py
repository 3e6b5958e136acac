"""The constraints on a match, validated and converted to the units of a database's times."""

from datetime import timedelta
from numbers import Real
from typing import NamedTuple

import polars as pl

from silsilah.errors import ParameterError

type Gap = float | timedelta | str | None
type Ticks = tuple[int | None, int | None, int | None, int | None]

_NANOSECONDS_PER_UNIT = {"ms": 10**6, "us": 10**3, "ns": 1}
_NANOSECONDS_PER_DAY = 86_400 * 10**9
_MAX_TICKS = 2**64 - 1


class Bounds(NamedTuple):
    """The constraints on when a pattern occurs, as the user gave them."""

    min_gap: Gap = None
    max_gap: Gap = None
    max_window: Gap = None
    max_skip: int | None = None

    @property
    def has_step_limit(self) -> bool:
        """Whether a pattern extends only its contiguous runs of elements."""
        return self.max_gap is not None or self.max_skip is not None

    def in_units_of(self, times: pl.DataType | None) -> Ticks:
        """Convert the bounds to ticks of `times`, which is `None` for a database without events."""
        if self == (None, None, None, None):
            return None, None, None, None
        min_gap = _parse_gap("min_gap", self.min_gap, times)
        max_gap = _parse_gap("max_gap", self.max_gap, times)
        max_window = _parse_gap("max_window", self.max_window, times)
        if min_gap is not None and max_gap is not None and min_gap > max_gap:
            raise ParameterError(
                f"`min_gap` ({self.min_gap}) is above `max_gap` ({self.max_gap}), so no step could "
                "fit. Lower `min_gap` or raise `max_gap`.",
                parameter="min_gap",
                value=self.min_gap,
            )
        if self.max_skip is not None and not (is_whole(self.max_skip) and self.max_skip >= 0):
            raise ParameterError(
                f"`max_skip` is {self.max_skip!r}. Give a whole number of events, 0 or more.",
                parameter="max_skip",
                value=self.max_skip,
            )
        tick = _NANOSECONDS_PER_UNIT.get(getattr(times, "time_unit", ""), 1)
        tick = _NANOSECONDS_PER_DAY if times == pl.Date else tick
        return (
            None if min_gap is None else min(-(-min_gap // tick), _MAX_TICKS),
            None if max_gap is None else min(max_gap // tick, _MAX_TICKS),
            None if max_window is None else min(max_window // tick, _MAX_TICKS),
            None if self.max_skip is None else min(int(self.max_skip), _MAX_TICKS),
        )


def _parse_gap(name: str, gap: object, times: pl.DataType | None) -> int | None:
    """Return `gap` as a whole number for integer times, and in nanoseconds for temporal ones."""

    def create_error(message: str) -> ParameterError:
        return ParameterError(f"`{name}` is {message}", parameter=name, value=gap)

    if gap is None:
        return None
    if isinstance(gap, timedelta):
        if times is not None and not times.is_temporal():
            raise create_error(
                f"{gap}, but the times are plain numbers. Give a number in their unit."
            )
        amount = gap // timedelta(microseconds=1) * 1000 + int(getattr(gap, "nanoseconds", 0))
    elif times is not None and times.is_temporal():
        raise create_error(
            f"{gap!r}, but the times are dates or datetimes. Give a duration: "
            "timedelta(days=7), or 7d on the command line."
        )
    elif is_whole(gap):
        amount = int(gap)  # type: ignore[call-overload]
    else:
        raise create_error(f"{gap!r}. Give a whole number, in the unit of the times.")
    if amount < 0:
        raise create_error(f"{gap}, which is negative. Give 0 or more.")
    return amount


def is_whole(value: object) -> bool:
    """Return whether `value` is a number without a fractional part. Booleans are not numbers."""
    return type(value) is int or (
        isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
    )
