"""Times as people write them: numbers, dates, and dates with a time of day."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

import polars as pl

from silsilah.errors import ParameterError, quote_value
from silsilah.mining import cells
from silsilah.mining.cells import RowLocator, check_column

DATE_ORDERS = ("dmy", "mdy", "ymd")
_NUMBER_FORMATS = ("integer", "number")
_MICROSECONDS_PER_UNIX_UNIT = {"unix": 10**6, "unix_ms": 10**3}

# English, Indonesian and Arabic.
_MONTH_NAMES = (
    "january jan januari يناير", "february feb februari pebruari peb فبراير",
    "march mar maret مارس", "april apr أبريل ابريل إبريل", "may mei مايو",
    "june jun juni يونيو", "july jul juli يوليو", "august aug agustus agu agt ags agst أغسطس اغسطس",
    "september sep sept سبتمبر", "october oct oktober okt أكتوبر اكتوبر",
    "november nov nopember nop نوفمبر", "december dec desember des ديسمبر",
)  # fmt: skip
_MONTHS = {
    name: str(number) for number, names in enumerate(_MONTH_NAMES, 1) for name in names.split()
}
_ZONE_OFFSETS = {"z": "+0", "utc": "+0", "gmt": "+0", "wib": "+7", "wita": "+8", "wit": "+9"}
_DATE_PATTERN = r"""(?x)
    ^(?:(?:mon|tue|wed|thu|fri|sat|sun
        |senin|selasa|rabu|kamis|jum'?at|sabtu|minggu|ahad)[a-z]*,?\ +)?
    (?<first>[0-9]{1,4}|\p{L}+)(?:st|nd|rd|th)? (?<separator>[-/.,\ ]+)
    (?<second>[0-9]{1,2}|\p{L}+)(?:st|nd|rd|th)? [-/.,\ ]+
    (?<third>[0-9]{1,4})
    (?: (?:t|:|,?\ +(?:at\ |pukul\ |jam\ )?)
        (?<hour>[0-9]{1,2}) [:.] (?<minute>[0-5][0-9])
        (?: [:.] (?<seconds>[0-5][0-9]) (?:[.,](?<fraction>[0-9]{1,9}))? )?
        \ *(?:(?<half>[ap])\.?m\.?)?
        \ *(?<zone>z|wib|wita?|utc|gmt|(?:utc|gmt)?[+-][01]?[0-9](?::?[0-5][0-9])?)?
    )?$"""
# Each pair rewrites a shorter notation as one that `_DATE_PATTERN` matches.
_REWRITES = (
    (r"^([0-9]{4})[-/]([0-9]{1,2})$", "$1-$2-01"),
    (r"^([0-9]{1,2})[-/]([0-9]{4})$", "$2-$1-01"),
    (r"^(\p{L}+)[-/., ]+([0-9]{4})$", "$1 1 $2"),
    (
        r"^([0-9]{4})([0-9]{2})([0-9]{2})([t ])([0-9]{2}):?([0-9]{2}):?([0-9]{2})",
        "$1-$2-$3 $5:$6:$7",
    ),
    (r"ص$", "am"),
    (r"([0-9] ?)م$", "${1}pm"),
)
_COMPACT_DATE = (
    r"^(?<year>1[89][0-9]{2}|2[01][0-9]{2})(?<month>0[1-9]|1[0-2])"
    r"(?:(?<day>0[1-9]|[12][0-9]|3[01])(?:(?<hour>[01][0-9]|2[0-3])(?<minute>[0-5][0-9])"
    r"(?<seconds>[0-5][0-9])?)?)?$"
)
_CHARACTER_MAP = {
    **dict(zip("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹٫٬،−", "01234567890123456789.,,-", strict=True)),
    **dict.fromkeys("\u200e\u200f\u061c", ""),
}
_ISO_DAY = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ISO_CLOCK = r"[0-9]{2}:[0-9]{2}:[0-5][0-9](\.[0-9]{1,6})?"
_NANOSECOND_YEARS = (1678, 2261)
# As in POSIX, two-digit years from this one are in the 1900s, and earlier ones in the 2000s.
_CENTURY_PIVOT = 69

# Raises an error for the first distinct value at which the mask is true.
type _Check = Callable[[pl.Series, str], None]


@dataclass(frozen=True)
class TimeSyntax:
    """The parameters that settle how times are written."""

    date_order: str | None = None
    time_format: str | None = None

    def __post_init__(self) -> None:
        if self.date_order not in (None, *DATE_ORDERS):
            raise ParameterError(
                f"`date_order` is {quote_value(self.date_order)}. Use one of: "
                f"{', '.join(DATE_ORDERS)}.",
                parameter="date_order",
                value=self.date_order,
            )
        names = (*_NUMBER_FORMATS, *_MICROSECONDS_PER_UNIX_UNIT)
        if self.time_format not in (None, *names) and "%" not in str(self.time_format):
            raise ParameterError(
                f"`time_format` is {quote_value(self.time_format)}. Use one of {', '.join(names)}, "
                "or a strftime pattern such as %d/%m/%Y.",
                parameter="time_format",
                value=self.time_format,
            )

    @property
    def declares_numbers(self) -> bool:
        """Whether the times are numbers, even if they resemble dates."""
        return self.time_format in _NUMBER_FORMATS


def convert_times(
    times: pl.Series, locate: RowLocator, syntax: TimeSyntax, *, trim: bool = True
) -> pl.Series:
    """Return times as Int64, Float64 (if any is fractional), Date, Datetime or Duration."""
    name = times.name
    if times.dtype in (pl.Date, pl.Datetime, pl.Duration):
        return times
    if times.dtype == pl.Time:
        return times.to_physical().cast(pl.Duration("ns"))
    if times.dtype in (pl.Categorical, pl.Enum):
        times = times.cast(pl.String)
    pattern = syntax.time_format if "%" in (syntax.time_format or "") else None
    if times.dtype == pl.String:
        times = cells.trim_strings(times) if trim else times
        times = times if pattern else _parse_text(times, locate, syntax).alias(name)
    elif not times.dtype.is_numeric() and times.count():
        explanation = "which is not a time. Convert the column to numbers, dates or datetimes."
        check_column(times, times.is_not_null(), locate, explanation)
    if times.dtype.is_numeric() or not times.count():
        times = _convert_numbers(times, locate)
    if pattern:
        return _parse_pattern(times.cast(pl.String), locate, pattern)
    if times.dtype.is_numeric() and syntax.time_format in _MICROSECONDS_PER_UNIX_UNIT:
        factor = _MICROSECONDS_PER_UNIX_UNIT[syntax.time_format]
        is_out_of_range = times.cast(pl.Float64).abs() * factor > 2**57
        check_column(times, is_out_of_range, locate, "which is too large for this `time_format`.")
        return (times * factor).round().cast(pl.Int64).cast(pl.Datetime("us", "UTC"))
    if times.dtype == pl.Int64 and syntax.date_order == "ymd" and not syntax.declares_numbers:
        return _parse_compact_dates(times, locate)
    return times


def are_compact_dates(times: pl.Series) -> bool:
    """Return whether every integer is a date such as 20240131, 202401 or 20240131143000."""
    if times.dtype != pl.Int64 or not times.count():
        return False
    return all(
        sample.unique().cast(pl.String).str.contains(_COMPACT_DATE).all()
        for sample in (times.drop_nulls().head(1), times)
    )


def _convert_numbers(times: pl.Series, locate: RowLocator) -> pl.Series:
    if times.dtype == pl.Int64 or not times.count():
        return times.cast(pl.Int64)
    if not times.dtype.is_integer():
        # Through text, a Float32 0.1 stays 0.1.
        floats = times if times.dtype == pl.Float64 else times.cast(pl.String).cast(pl.Float64)
        floats = floats.fill_nan(None)
        check_column(floats, floats.is_infinite(), locate, "which is not a finite time.")
        if (floats % 1 != 0).any():
            return floats
        times = floats if times.dtype.is_float() else times
    return cells.convert_integers(times, locate, "Use a coarser unit for the times.")


def _parse_pattern(text: pl.Series, locate: RowLocator, pattern: str) -> pl.Series:
    has_clock = any(f"%{code}" in pattern for code in "HIMSTRXsc+")
    has_date = any(f"%{code}" in pattern for code in "YyFDxsc+G")
    dtype = pl.Time if not has_date else pl.Datetime if has_clock else pl.Date
    try:
        times = text.str.strptime(dtype, pattern, strict=False)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise ParameterError(
            f"`time_format` is not a valid pattern: {quote_value(error, 200)}",
            parameter="time_format",
            value=pattern,
        ) from error
    explanation = f"which does not match `time_format={quote_value(pattern)}`."
    check_column(text, times.is_null() & text.is_not_null(), locate, explanation)
    return times if has_date else times.to_physical().cast(pl.Duration("ns"))


def _parse_compact_dates(times: pl.Series, locate: RowLocator) -> pl.Series:
    fields = times.cast(pl.String).str.extract_groups(_COMPACT_DATE).struct.unnest()
    day = pl.concat_str("year", "month", pl.col("day").fill_null("01"))
    clock = pl.concat_str(pl.col("hour", "minute", "seconds").fill_null("00"))
    dates = fields.select((day + clock).str.to_datetime("%Y%m%d%H%M%S", strict=False)).to_series()
    explanation = 'which is not a date such as 20240131, as `date_order="ymd"` requires.'
    check_column(times, dates.is_null() & times.is_not_null(), locate, explanation)
    return (dates if fields["hour"].count() else dates.dt.date()).alias(times.name)


def _parse_text(text: pl.Series, locate: RowLocator, syntax: TimeSyntax) -> pl.Series:
    """Parse numbers, dates or datetimes. Nulls stay null, and zones become UTC."""
    numbers = text.cast(pl.Int64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers
    iso_times = _parse_iso(text)
    if iso_times is not None and iso_times.null_count() == text.null_count():
        return iso_times

    row_indices = (text.is_first_distinct() & text.is_not_null()).arg_true()
    distinct = text.gather(row_indices)

    def check(is_invalid: pl.Series, explanation: str) -> None:
        check_column(distinct, is_invalid, cells.select_rows(locate, row_indices), explanation)

    normalized = distinct.str.normalize("NFKC").str.to_lowercase()
    normalized = normalized.str.replace_many(_CHARACTER_MAP).str.strip_chars()
    is_number = normalized.str.contains(r"^[+-]?(\d*[.,]?\d+(e[+-]?\d+)?|\d{1,3}([.,' ]\d{3})+)$")
    if syntax.time_format or 2 * is_number.sum() >= len(distinct):
        times = _parse_numbers(normalized, check, syntax.time_format)
    else:
        times = _parse_dates(normalized, check, syntax.date_order)
    return text.replace_strict(distinct, times, return_dtype=times.dtype)


def _parse_iso(text: pl.Series) -> pl.Series | None:
    """The fast path for the notations that programs write."""
    if text.str.contains(f"^{_ISO_DAY}$").all():
        return text.str.to_date("%Y-%m-%d", strict=False)
    for separator in "T ":
        if text.str.contains(f"^{_ISO_DAY}{separator}{_ISO_CLOCK}$").all():
            # Polars parses whole seconds eight times as fast.
            fraction = "%.f" * text.str.contains(".", literal=True).any()
            pattern = f"%Y-%m-%d{separator}%H:%M:%S{fraction}"
            return text.str.to_datetime(pattern, time_unit="us", strict=False, cache=False)
    return None


def _parse_numbers(text: pl.Series, check: _Check, time_format: str | None) -> pl.Series:
    is_grouped = text.str.contains(r"^[+-]?[1-9]\d{0,2}(?:[.,' ]\d{3})+$")
    has_mark = text.str.contains(r"[.,' ]")
    if time_format == "integer" or (is_grouped & text.str.contains(r"[' ]|[.,].*[.,]")).any():
        check(has_mark & ~is_grouped, "which is not a whole number, as the other times are.")
        text = text.str.replace_all(r"[.,' ]", "")
    elif time_format is None:
        marks = text.str.extract("([.,])")
        decimal_marks = marks.filter(has_mark & ~is_grouped)
        check(
            is_grouped & ~marks.is_in(decimal_marks.implode()),
            "which is ambiguous: the mark may be a decimal point or a thousands separator. Use "
            '`time_format="number"` for a fraction, or `time_format="integer"` for a whole number.',
        )
    text = text.str.replace(",", ".").str.replace(r"\.0+$", "")
    # R writes 100000 as 1e+05. A spreadsheet writes 1.7E+12 after it has dropped digits.
    check(
        text.str.contains(r"\.\d+e\+?(1[1-9]|[2-9]\d)$"),
        "which a spreadsheet has rounded. Export the column again with each whole number in full.",
    )
    integers, floats = text.cast(pl.Int64, strict=False), text.cast(pl.Float64, strict=False)
    check(
        (integers.is_null() & ~(floats.abs() < 2**53)).fill_null(True),
        "which is not a decimal or a whole number of 64 bits. Write all times as numbers with no "
        "units, or all as dates.",
    )
    if (floats % 1 == 0).all() and not text.str.contains(r"\.\d+$").any():
        return integers.fill_null(floats.cast(pl.Int64, strict=False))
    exact = pl.DataFrame({"float": floats, "text": text.str.replace(r"(\.\d*?)0+$", "$1")})
    is_merged = pl.col("text").n_unique().over("float") > 1
    check(
        exact.select(is_merged & (pl.col("text").str.len_bytes() > 16)).to_series(),
        "which has too many digits to be distinguished from another time. Write the times as "
        "whole numbers of a smaller unit.",
    )
    return floats


def _parse_dates(text: pl.Series, check: _Check, date_order: str | None) -> pl.Series:
    for pattern, replacement in _REWRITES:
        text = text.str.replace(pattern, replacement)
    fields = text.str.extract_groups(_DATE_PATTERN).struct.unnest()
    check(
        fields["first"].is_null(),
        "which is not a valid time. Write all times as numbers, or all as dates such as "
        "2024-01-31 or 2024-01-31 14:30:00, or give a strftime pattern with `time_format`.",
    )
    days = _choose_days(fields, check, date_order)
    return _add_clock(fields.with_columns(day=days), check) if fields["hour"].count() else days


def _compose_date(order: str) -> pl.Expr:
    """The date that the three fields give if read in `order`, or null."""
    field = dict(zip(order, map(pl.col, ("first", "second", "third")), strict=True))
    digit_count = field["y"].str.len_bytes()
    century = pl.when(field["y"] < str(_CENTURY_PIVOT)).then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(digit_count == 4).then(field["y"])
    year = year.when(digit_count == 2).then(century + field["y"])  # type: ignore[assignment]
    text = pl.concat_str(year, field["m"].replace(_MONTHS), field["d"], separator="-")
    return text.str.to_date("%Y-%m-%d", strict=False)


def _choose_days(fields: pl.DataFrame, check: _Check, date_order: str | None) -> pl.Series:
    """Read every date in the one order of fields that is valid for all."""
    first, second = pl.col("first"), pl.col("second")

    def read_in_order(order: str) -> pl.Expr:
        return (
            pl.when(first.str.contains(r"^\p{L}"))
            .then(_compose_date("mdy"))
            .when(first.str.len_bytes() == 4)
            .then(_compose_date("ymd"))
            .when(second.str.contains(r"^\p{L}") & (date_order != "ymd"))
            .then(_compose_date("dmy"))
            .otherwise(_compose_date(order))
            .alias(order)
        )

    # No common convention puts the month first between dots.
    is_dotted = fields["separator"].str.starts_with(".").all()
    orders = [date_order] if date_order else ["dmy", "ymd"] if is_dotted else DATE_ORDERS
    readings = sorted(fields.select(map(read_in_order, orders)), key=pl.Series.null_count)
    best = readings[0]
    check(
        best.is_null(),
        "which is not a valid date in the order of day, month and year that the other rows use. "
        "Correct this value, or write all dates as YYYY-MM-DD.",
    )
    for other in readings[1:]:
        if not other.has_nulls() and len(rows := (other != best).arg_true()):
            check(
                other != best,
                f"which is ambiguous: it may be {best[rows[0]]:%d %B %Y} or "
                f"{other[rows[0]]:%d %B %Y}, and no other row settles it. Choose with "
                f'`date_order="{best.name}"` or `date_order="{other.name}"`, or write dates as '
                "YYYY-MM-DD.",
            )
    has_short_year = (fields["first"].str.len_bytes() != 4) & (fields["third"].str.len_bytes() != 4)
    _check_century(best.dt.year(), has_short_year, check)
    return best


def _check_century(years: pl.Series, has_short_year: pl.Series, check: _Check) -> None:
    """Refuse a two-digit year that would sort last in the 2000s, but may belong to the 1900s.

    `99` beside `01` is accepted: 2001 is in the past, and nearer to 1999 than 1901 is.
    """
    earliest = years.min()
    assert isinstance(earliest, int)
    is_implausible = (years > date.today().year + 1) | (years - earliest > 50)
    has_other_century = (years < 2000).any() or not (has_short_year & is_implausible).all()
    check(
        has_short_year & (years >= 2000) & is_implausible & has_other_century,
        "whose century is ambiguous and changes the order of the times. Write years with four "
        'digits, or accept 1969 to 2068 with a pattern such as `time_format="%d/%m/%y"`.',
    )


def _add_clock(fields: pl.DataFrame, check: _Check) -> pl.Series:
    def parse_digits(digits: pl.Expr) -> pl.Expr:
        return digits.cast(pl.Int64, strict=False).fill_null(0)

    hour, half = parse_digits(pl.col("hour")), pl.col("half")
    is_invalid_hour = (hour > 23) | (half.is_not_null() & (hour > 12))
    check(
        fields.select(is_invalid_hour).to_series(),
        "which is not a valid time of day. Correct the hour.",
    )
    has_zones = fields["zone"].count() > 0
    check(
        fields["zone"].is_null() & has_zones,
        "which has no time zone, though other rows do. Give every time a zone, or none.",
    )
    zone = pl.col("zone").replace(_ZONE_OFFSETS)
    offset = zone.str.extract_groups(r"(?<hours>\d\d??):?(?<minutes>\d\d)?$").struct
    offset_minutes = 60 * parse_digits(offset["hours"]) + parse_digits(offset["minutes"])
    sign = pl.when(zone.str.contains("-", literal=True)).then(-1).otherwise(1)
    nanoseconds = parse_digits(pl.col("fraction").str.pad_end(9, "0"))
    needs_nanoseconds = fields.select((nanoseconds % 1000 != 0).any()).item()
    check(
        ~fields["day"].dt.year().is_between(*_NANOSECOND_YEARS) & needs_nanoseconds,
        "which is outside the range of nanosecond times. Round the times to microseconds.",
    )
    dtype = pl.Datetime("ns" if needs_nanoseconds else "us", "UTC" if has_zones else None)
    since_midnight = pl.duration(
        hours=pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p")),
        minutes=parse_digits(pl.col("minute")) - sign * offset_minutes,
        seconds=parse_digits(pl.col("seconds")),
        nanoseconds=nanoseconds,
        time_unit=dtype.time_unit,
    )
    return fields.select(pl.col("day").cast(dtype) + since_midnight).to_series()
