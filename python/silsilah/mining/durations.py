"""Durations as users give them: `timedelta`, NumPy's `timedelta64`, or text such as "1d12h"."""

import re
from contextlib import suppress
from datetime import timedelta
from decimal import Decimal
from typing import Any

from silsilah.errors import ParameterError, quote_value

type Duration = int | float | str | timedelta

_UNIT_NAMES = {
    "weeks": "w week weeks",
    "days": "d day days",
    "hours": "h hr hrs hour hours",
    "minutes": "m min mins minute minutes",
    "seconds": "s sec secs second seconds",
    "milliseconds": "ms",
    "microseconds": "us",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in names.split()}
_TERM = r"\s*(\d{1,9}(?:\.\d+)?)\s*([a-zA-Z]+)\s*"


def parse_duration(value: Any, parameter: str) -> Any:
    """Convert text and NumPy durations to a number or `timedelta`. Other values are unchanged."""
    if isinstance(value, str):
        duration = _parse_text(value)
    elif getattr(getattr(value, "dtype", None), "kind", None) == "m":
        duration = _convert_numpy_duration(value)
    else:
        return value
    if duration is None:
        raise ParameterError(
            f"`{parameter}` is {quote_value(value)}, which is not a duration of fixed length. Give "
            "a number or, with dates, a number and one of w, d, h, min, s, ms, such as 7d.",
            parameter=parameter,
            value=value,
        )
    return duration


def _parse_text(text: str) -> int | Decimal | timedelta | None:
    if re.fullmatch(r"\s*-?\d{1,30}\s*", text):
        return int(text)
    if re.fullmatch(r"\s*-?\d{0,30}\.\d{1,30}\s*", text):
        return Decimal(text)
    text = f"1{text}" if len(text) > 2 and text.lower() in _UNITS else text
    # A capital M may mean months, which have no fixed length.
    terms = [(n, unit if unit == "M" else unit.lower()) for n, unit in re.findall(_TERM, text)]
    if terms and not re.sub(_TERM, "", text) and all(unit in _UNITS for _, unit in terms):
        with suppress(OverflowError):
            return sum((timedelta(**{_UNITS[unit]: float(n)}) for n, unit in terms), timedelta())
    return None


class _NanosecondDuration(timedelta):
    """A `timedelta` with the nanoseconds beyond its microseconds, as pandas' has."""

    nanoseconds = 0


def _convert_numpy_duration(value: Any) -> timedelta | None:
    if value.dtype.name != "timedelta64[ns]":
        duration = value.item()
        return duration if isinstance(duration, timedelta) else None
    if (nanoseconds := value.item()) is None:
        return None
    exact = _NanosecondDuration(microseconds=nanoseconds // 1000)
    exact.nanoseconds = nanoseconds % 1000
    return exact
