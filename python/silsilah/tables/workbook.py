"""Writing XLSX workbooks."""

import io
import re
from collections.abc import Callable
from datetime import date
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import polars as pl

from silsilah.errors import LimitError
from silsilah.progress import progress
from silsilah.storage.atomic import FilePath

if TYPE_CHECKING:
    from xlsxwriter import Workbook

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL_CHARACTERS = 32_767
CONTINUATION_SUFFIX = " (continued {})"
_MAX_EXACT_INTEGER = 10**15 - 1
_FIRST_EXACT_DAY = date(1900, 3, 1)


def serialize_workbook(table: pl.DataFrame, path: FilePath) -> bytes:
    """Return a workbook of flat `table`, in which text is never a formula, link or number."""
    import xlsxwriter

    if len(table) > MAX_ROWS:
        raise LimitError(
            f"cannot write {path}: a sheet holds {MAX_ROWS:,} rows, not {len(table):,}. "
            "Write a .csv or .parquet file instead."
        )
    columns = [part for column in table for part in _split_long_text(_stringify_inexact(column))]
    if len(columns) > MAX_COLUMNS:
        raise LimitError(
            f"cannot write {path}: a sheet holds {MAX_COLUMNS:,} columns, not {len(columns):,}. "
            "Write a .csv or .parquet file instead."
        )
    buffer = io.BytesIO()
    book = xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True})
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    with progress(f"writing {path}", len(columns) + 1) as advance:
        for index, column in enumerate(columns):
            sheet.write_string(0, index, column.name, bold)
            max_length = max(len(str(value)) for value in [column.name, *column.head(200)])
            sheet.set_column(index, index, min(max_length + 2, 60))
            write = _create_cell_writer(book, sheet, column.dtype)
            for row, value in enumerate(column.to_list(), start=1):
                if value is not None:
                    write(row, index, value)
            advance()
        book.close()
    return buffer.getvalue()


def _split_long_text(column: pl.Series) -> list[pl.Series]:
    """Continue text that is too long for a cell in further columns, breaking it at spaces."""
    if column.dtype != pl.String or (column.str.len_chars() <= MAX_CELL_CHARACTERS).all():
        return [column]
    segment = re.compile(
        rf"(?s).{{1,{MAX_CELL_CHARACTERS - 1}}}(?: |\Z)|.{{{MAX_CELL_CHARACTERS}}}"
    )
    parts = zip_longest(*(segment.findall(text or "") for text in column))
    return [
        pl.Series(
            column.name + (CONTINUATION_SUFFIX.format(number) if number > 1 else ""),
            part,
            pl.String,
        )
        for number, part in enumerate(parts, start=1)
    ]


def _stringify_inexact(column: pl.Series) -> pl.Series:
    """Turn a column into text if a spreadsheet would round it or has no such type."""
    dtype = column.dtype
    if dtype.is_integer():
        fits = (column.cast(pl.Float64).abs() <= _MAX_EXACT_INTEGER).all()
    elif isinstance(dtype, pl.Datetime):
        fits = (
            dtype.time_zone is None
            and (column.dt.nanosecond() == 0).all()
            and _are_days_in_range(column.dt.date())
        )
    elif dtype == pl.Date:
        fits = _are_days_in_range(column)
    else:
        fits = dtype.is_float() or dtype == pl.Boolean
    return column if fits else column.cast(pl.String)


def _are_days_in_range(days: pl.Series) -> bool:
    return days.is_between(_FIRST_EXACT_DAY, date.max).all()


def _create_cell_writer(book: Workbook, sheet: Any, dtype: pl.DataType) -> Callable[..., object]:
    def write_text(row: int, column: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup, and copy it unescaped.
            sheet.write_rich_string(row, column, text[0], text[1], text[2:])
        else:
            sheet.write_string(row, column, text)

    if dtype == pl.String:
        return write_text
    if dtype.is_temporal():
        style = book.add_format(
            {"num_format": "yyyy-mm-dd" if dtype == pl.Date else "yyyy-mm-dd hh:mm:ss"}
        )
        return lambda row, column, value: sheet.write_datetime(row, column, value, style)
    write: Callable[..., object] = (
        sheet.write_boolean if dtype == pl.Boolean else sheet.write_number
    )
    return write
