"""The rules for ids, items and lists in the cells of a table."""

import ast
import json
import re
from collections.abc import Callable
from contextlib import suppress

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError, quote_value

# Maps a row index to its location in the input, such as "visits.csv, line 42".
type RowLocator = Callable[[int], str]

ITEM_JOINER = "+"
_SEPARATORS = ("\t", "->", "→", " > ", ",", ";", "|")
_MAX_EXACT_FLOAT = {pl.Float32(): 2**24, pl.Float64(): 2**53}
_SAMPLE_ROWS = 100
_ROUNDED_NUMBER = r"^-?\d(?:[.,]\d+)?[eE]\+(?:1[1-9]|[2-9]\d)$"
_SPREADSHEET_ERRORS = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"]
_TOTAL_LABEL = r"(?i)^(grand |sub)?(totals?|sum|jumlah)\b"


def check_column(
    column: pl.Series,
    is_invalid: pl.Series,
    locate: RowLocator,
    explanation: str,
    parameter: str | None = None,
) -> None:
    """Raise an `InputError` for the first row at which `is_invalid` is true."""
    if not is_invalid.any():
        return
    row_index = is_invalid.arg_true()[0]
    value = column.slice(row_index, 1).to_list()[0]
    content = "is empty." if value is None else f"holds {quote_value(value)},"
    raise InputError(
        f"column {quote_value(column.name)} {content} {explanation}",
        parameter=parameter,
        value=value,
        location=locate(row_index),
    )


def select_rows(locate: RowLocator, row_indices: pl.Series) -> RowLocator:
    """Return the locator of a table whose rows come from `row_indices`."""
    return lambda row_index: locate(row_indices[row_index])


def trim_strings(text: pl.Series) -> pl.Series:
    """Remove the blanks around each string, and make empty strings null."""
    return tables.trim_cells(text.to_frame("text")).to_series().alias(text.name)


def has_untrimmed_strings(text: pl.Series) -> bool:
    """Return whether `trim_strings` would change `text`."""
    sizes = text.str.len_bytes()
    return bool(sizes.min() == 0) or not text.str.strip_chars().str.len_bytes().equals(sizes)


def parse_exact_integers(text: pl.Series) -> pl.Series:
    """Return integers if all of `text` spells them as `7` or `7.0`. So `007` never becomes 7."""
    digits = text
    for row_count in (_SAMPLE_ROWS, len(text)):
        numbers = digits.head(row_count).cast(pl.Int64, strict=False)
        if numbers.null_count() > digits.head(row_count).null_count():
            if not text.head(row_count).str.contains(r"^-?[0-9]+(?:\.00?)?$").all():
                return text
            digits = text.str.replace(r"\.00?$", "")
            numbers = digits.head(row_count).cast(pl.Int64, strict=False)
    if numbers.null_count() > text.null_count():
        return text
    # Only a plus sign or a leading zero can be lost, and such text sorts before "1".
    candidates = digits.filter(digits < "1")
    return numbers if candidates.cast(pl.Int64).cast(pl.String).equals(candidates) else text


def _convert_text(text: pl.Series, locate: RowLocator) -> pl.Series:
    values = parse_exact_integers(text)
    if values.dtype == pl.String:
        _check_rounding(values, locate)
    return values


def _check_rounding(text: pl.Series, locate: RowLocator) -> None:
    # Only text that sorts before ":" can start with a digit.
    if text.filter(text < ":").str.contains("+", literal=True).any():
        explanation = (
            "which a spreadsheet has rounded, so different values would merge. Export the column "
            "again from its source, formatted as text."
        )
        check_column(text, text.str.contains(_ROUNDED_NUMBER), locate, explanation)


def convert_ids(ids: pl.Series, locate: RowLocator, *, is_text: bool, trim: bool) -> pl.Series:
    """Return validated sequence ids. A missing id is null."""
    if ids.dtype in (pl.Categorical, pl.Enum):
        categories = ids.unique().cast(pl.String)
        if has_untrimmed_strings(categories):
            ids, trim = ids.cast(pl.String), True
    if ids.dtype == pl.String:
        ids = trim_strings(ids) if trim else ids
        ids = _convert_text(ids, locate) if is_text else ids
        if is_text and ids.dtype == pl.String:
            explanation = "which is a spreadsheet's error value, not an id. Correct the cell."
            check_column(ids, ids.is_in(_SPREADSHEET_ERRORS), locate, explanation)
        return ids
    if ids.dtype.is_float():
        ids = ids.fill_nan(None)
        _check_float_precision(ids, locate)
        return ids.cast(pl.Int64) if (ids % 1 == 0).all() else ids
    if is_list(ids) or ids.dtype == pl.Object:
        check_column(ids, ids.is_not_null(), locate, "which is not an id. Use numbers or strings.")
    return ids


def _check_float_precision(numbers: pl.Series, locate: RowLocator) -> None:
    explanation = (
        "which is too large to be exact as a float, so different values may have merged. Load the "
        "column as integers or strings."
    )
    is_inexact = numbers.abs() > _MAX_EXACT_FLOAT.get(numbers.dtype, 2**11)  # type: ignore[call-overload]
    check_column(numbers, is_inexact, locate, explanation)


def convert_items(items: pl.Series, locate: RowLocator, *, is_text: bool, trim: bool) -> pl.Series:
    """Return items as strings or as integers of at most 64 bits."""
    if items.dtype in (pl.Categorical, pl.Enum, pl.Null):
        items = items.cast(pl.String)
    if items.dtype == pl.String:
        items = trim_strings(items) if trim else items
        return _convert_text(items, locate) if is_text else items
    if items.dtype.is_integer() and items.dtype not in (pl.Int128, pl.UInt128):
        return items
    advice = "Convert the column to integers or strings."
    if items.dtype.is_float():
        items = items.fill_nan(None)
        _check_float_precision(items, locate)
    if items.dtype.is_numeric():
        return convert_integers(items, locate, advice)
    explanation = f"which has the type {items.dtype.base_type()} and is not an item. {advice}"
    check_column(items, items.is_not_null(), locate, explanation)
    return pl.Series(items.name, dtype=pl.String).extend_constant(None, len(items))


def convert_integers(numbers: pl.Series, locate: RowLocator, advice: str) -> pl.Series:
    """Return `numbers` as Int64, which must not change any of them."""
    integers = numbers.cast(pl.Int64, strict=False)
    is_changed = integers.cast(numbers.dtype, strict=False).ne_missing(numbers)
    check_column(numbers, is_changed, locate, f"which is not a 64-bit integer. {advice}")
    return integers


def join_items(columns: list[pl.Series], locate: RowLocator) -> pl.Series:
    """Return one item from several columns, as `A+complete`. A part that holds `+` is quoted."""
    parts = []
    for column in columns:
        if column.dtype == pl.Boolean or column.dtype.is_temporal():
            column = column.cast(pl.String)
        text = convert_items(column, locate, is_text=False, trim=True).cast(pl.String)
        needs_quotes = text.str.contains(f'^"|{re.escape(ITEM_JOINER)}')
        quoted = '"' + text.str.replace_all('"', '""', literal=True) + '"'
        parts.append(pl.when(needs_quotes).then(quoted).otherwise(text))
    joined = pl.concat_str((part.fill_null("") for part in parts), separator=ITEM_JOINER)
    has_item = pl.any_horizontal(part.is_not_null() for part in parts)
    name = ITEM_JOINER.join(column.name for column in columns)
    return pl.select(pl.when(has_item).then(joined)).to_series().alias(name)


def check_footers(ids: pl.Series, items: pl.Series, locate: RowLocator) -> None:
    """Refuse a row without an item whose id says "total", or is prose where no other id is."""
    if not items.has_nulls() or ids.dtype != pl.String:
        return
    is_prose = ids.str.contains(r"^#|\s|^\W+$")
    is_note = is_prose & (not (is_prose & items.is_not_null()).any())
    explanation = (
        "and the row has no item. It looks like a total or a note, but would count as a sequence. "
        "Remove the row."
    )
    is_footer = items.is_null() & (is_note | ids.str.contains(_TOTAL_LABEL))
    check_column(ids, is_footer, locate, explanation)


def is_list(column: pl.Series) -> bool:
    """Return whether `column` has a list type."""
    return isinstance(column.dtype, pl.List | pl.Array)


def holds_lists(column: pl.Series) -> bool:
    """Return whether `column` has a list type, or starts with a list written as text."""
    if column.dtype == pl.String and len(column):
        text = column[0] or ""
        return text.startswith("[") and text.endswith("]")
    return is_list(column)


def convert_lists(column: pl.Series, locate: RowLocator, separator: str | None) -> pl.Series:
    """Return a list column, from one or from text such as `["a", "b"]` or `a > b`."""
    if is_list(column):
        return column.arr.to_list() if isinstance(column.dtype, pl.Array) else column
    if column.dtype != pl.String:
        explanation = "which is not a list. Name a column that has a list in each row."
        check_column(column, column.is_not_null(), locate, explanation)
        column = column.cast(pl.String)
    if separator is None and column.count() and column.str.contains(r"(?s)^\[.*\]$").all():
        values = [[] if text is None else _parse_list(text) for text in column]
        if None not in values:
            return tables.convert_values(values).alias(column.name)
        column = column.str.slice(1).str.strip_suffix("]")  # As Spark writes them: [a, b]
    return split_fields(column, separator or detect_separator(column, locate), locate)


def _parse_list(text: str) -> list[object] | None:
    """Parse a list as JSON or Python writes it."""
    with suppress(ValueError, RecursionError):
        return list(json.loads(text))
    # NumPy separates strings by spaces, which Python would concatenate.
    if not re.search(r"""['"]\s+['"]""", text):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return [list(e) if isinstance(e, tuple | set) else e for e in ast.literal_eval(text)]
    return None


def detect_separator(lines: pl.Series, locate: RowLocator) -> str:
    """Return the one separator that occurs outside quotes, or else a space."""
    unquoted = lines.str.replace_all(r'"[^"]*"', "")
    masks = {mark: unquoted.str.contains(mark, literal=True) for mark in _SEPARATORS}
    present = [mark for mark, mask in masks.items() if mask.any()]
    if not present:
        return " "
    # If most lines have spaces and lack the mark, the mark may be part of an item.
    is_spaced = unquoted.str.contains(r"\S \S") & ~masks[present[0]]
    if len(present) == 1 and is_spaced.sum() <= masks[present[0]].sum():
        return present[0]
    first, second = map(quote_value, [*present, " "][:2])
    raise InputError(
        f"both {first} and {second} could separate the items. Choose with `separator={first}` or "
        f"`separator={second}`.",
        parameter="separator",
        location=locate(masks[present[:2][-1]].arg_true()[0]),
    )


def split_fields(lines: pl.Series, separator: str, locate: RowLocator) -> pl.Series:
    """Split each line into its non-empty fields. Double quotes protect a separator."""
    if not isinstance(separator, str) or not separator or '"' in separator:
        raise ParameterError(
            f"`separator` is {quote_value(separator)}. Give the text between two items.",
            parameter="separator",
            value=separator,
        )
    separator = "\t" if separator == r"\t" else separator
    field = pl.element().str.strip_chars()
    if lines.str.contains('"', literal=True).any():
        # One control character stands for a separator of any length.
        marked = lines.str.replace_all(separator, "\x1f", literal=True)
        fields = marked.str.extract_all(r' *"(?:[^"]|"")*" *(?:\x1f|$)|[^\x1f]+')
        field = pl.element().str.strip_suffix("\x1f").str.strip_chars()
        is_unclosed = field.str.contains('^"[^"]*$')
        explanation = "in which a double quote is not closed. Enclose the whole item in quotes."
        check_column(lines, fields.list.eval(is_unclosed).list.any(), locate, explanation)
        inner = field.str.slice(1).str.strip_suffix('"').str.replace_all('""', '"', literal=True)
        field = pl.when(field.str.contains('(?s)^".*"$')).then(inner).otherwise(field)
        field = field.str.replace_all("\x1f", separator, literal=True).str.strip_chars()
    else:
        fields = lines.str.split(separator)
    return fields.list.eval(field).list.filter(pl.element() != "")
