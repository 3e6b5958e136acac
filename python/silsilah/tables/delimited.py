"""CSV and TSV text as cells, whichever separator it uses. Polars is the parser."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import polars as pl

from silsilah.errors import InputError, LimitError, quote_value
from silsilah.tables import quoting
from silsilah.tables.files import InputFile
from silsilah.tables.header import (
    HEADER_SEARCH_ROWS,
    CellGrid,
    Header,
    Row,
    RowPredicate,
    find_header,
    get_filled_cells,
)

SEPARATORS = ",;\t|"
MAX_COLUMNS = 100_000
# The separator of a table with one column: a control character that text does not contain.
_NO_SEPARATOR = "\x1f"
_SAMPLE_BYTES = 2**20
_SAMPLE_LINES = re.compile(rb"(?:[^\n]*\n?){0,%d}" % HEADER_SEARCH_ROWS)
_MAX_SAMPLE_COLUMNS = 256


class _Layout(NamedTuple):
    header: Header
    separator: str
    first_line: int
    width: int


def read_cells(
    file: InputFile, expected: Collection[str], is_data_row: RowPredicate | None
) -> list[CellGrid]:
    """Return the table of a delimited file, or nothing if the file is blank."""
    data = file.buffer
    # Plain UTF-8 is not decoded here: Polars validates it while parsing.
    if file.encoding or data.find(b"\0") >= 0 or quoting.has_bare_carriage_returns(data):
        data = file.to_utf8()
    layout = _find_layout(data, expected, is_data_row)
    if layout is None:
        file.decode()
        return []
    if layout.first_line > 1:
        data = data[:].split(b"\n", layout.first_line - 1)[-1]
    if data[:_SAMPLE_BYTES].partition(b"\n")[0].count(layout.separator.encode()) >= MAX_COLUMNS:
        raise LimitError(f"a table may have {MAX_COLUMNS:,} columns.", location=file.name)
    cells = None
    quote_offsets = quoting.find_offsets(data, b'"')
    if quoting.has_regular_quotes(data, quote_offsets, layout.separator):
        source = file.mapped_path if data is file.buffer and file.mapped_path else data[:]
        with suppress(pl.exceptions.PolarsError):
            cells = _parse_csv(source, layout.separator)
    is_regular = cells is not None
    if cells is None:
        cells = _parse_irregular_csv(file, layout)
    lines = pl.int_range(layout.first_line, layout.first_line + len(cells), eager=True)
    if is_regular and len(quote_offsets) < len(cells) // 4:  # Few quotes: search only inside them.
        spans = quote_offsets.reshape(-1, 2).tolist()
        has_multiline_cells = any(data.find(b"\n", start, stop) >= 0 for start, stop in spans)
    else:
        has_line_break = pl.all().str.contains("\n", literal=True).any()
        has_multiline_cells = any(cells.select(has_line_break).row(0))
    if has_multiline_cells:
        if data.find(b"\r") >= 0:
            cells = cells.select(pl.all().str.replace_all("\r\n", "\n", literal=True))
        break_counts = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += cells.select(break_counts.cum_sum().shift(fill_value=0)).to_series()
        quoting.check_folded_rows(cells, lines, layout.separator, file.name)
    return [CellGrid(cells, lines, layout.header.is_present)]


def _parse_csv(data: bytes | Path, separator: str, width: int | None = None) -> pl.DataFrame:
    """Parse text with regular quotes. Each row is cut or padded to `width`, if that is given."""
    if width is None or isinstance(data, Path):
        return pl.read_csv(
            data, has_header=False, separator=separator, infer_schema=False, glob=False
        )
    first_row = separator.join("x" * width).encode() + b"\n"
    return pl.read_csv(
        first_row + data,
        has_header=False,
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).slice(1)


def _parse_irregular_csv(file: InputFile, layout: _Layout) -> pl.DataFrame:
    """Accept irregular quotes and trailing separators, or raise an error that names the line."""
    separator, first_line = layout.separator, layout.first_line
    text = file.decode().split("\n", first_line - 1)[-1]
    try:
        text = quoting.normalize_quotes(text, separator, strict=True)
    except quoting.UnclosedQuoteError as error:
        if separator != _NO_SEPARATOR:
            raise error.to_input_error(file.name, first_line) from None
        text = quoting.normalize_quotes(text, separator, strict=False)
    width = max(layout.width, quoting.count_cells(text, separator))
    if extra_cell := quoting.find_extra_cell(text, separator, width):
        line_index, value = extra_cell
        raise InputError(
            f"{quote_value(value)} lies beyond the {width} columns of line {first_line}. Put "
            f"double quotes around any value that holds {quote_value(separator)}, or name the "
            "extra column.",
            value=value,
            location=f"{file.name}, line {first_line + line_index}",
        )
    return _parse_csv(text.encode(errors="replace"), separator, width)


def _find_layout(
    data: quoting.Bytes, expected: Collection[str], is_data_row: RowPredicate | None
) -> _Layout | None:
    """Choose the separator that gives the best header in the first lines."""
    match = _SAMPLE_LINES.match(data, 0, _SAMPLE_BYTES)
    sample = match[0].decode(errors="replace") if match else ""
    sample = sample.removeprefix("\ufeff").replace("\r\n", "\n")
    layouts: list[_Layout] = []
    for separator in [*(mark for mark in SEPARATORS if mark in sample), _NO_SEPARATOR]:
        if separator == _NO_SEPARATOR and any(layout.header.match_count > 1 for layout in layouts):
            break
        rows = _parse_sample(sample, separator)
        header = find_header(rows, expected, is_data_row)
        if header is None or (
            separator != _NO_SEPARATOR and _is_punctuation(separator, rows, header, sample)
        ):
            continue
        cells_above = (cell for row in rows[: header.row_index] for cell in row if cell)
        first_line = 1 + header.row_index + sum(cell.count("\n") for cell in cells_above)
        width = 1 if header.is_present else header.width
        layouts.append(_Layout(header, separator, first_line, width))
    return max(layouts, key=lambda layout: layout.header.score, default=None)


def _parse_sample(sample: str, separator: str) -> list[Row]:
    width = min(1 + sample.count(separator), _MAX_SAMPLE_COLUMNS)
    if '"' not in sample:
        width = min(width, 1 + max(line.count(separator) for line in sample.split("\n")))
    text = quoting.normalize_quotes(sample, separator, strict=False)
    return list(_parse_csv(text.encode(), separator, width).rows())


def _is_punctuation(separator: str, rows: list[Row], header: Header, sample: str) -> bool:
    """Return whether the separator is punctuation inside a single column of unquoted prose."""
    header_row = rows[header.row_index]
    if header.is_present:
        # A heading such as `text,` has a trailing separator, as the rows below it have.
        line = sample.split("\n")[header.row_index].rstrip()
        return not any(header_row[1:]) and not line.endswith(tuple(SEPARATORS))
    data_rows = [cells for row in rows[header.row_index :] if (cells := get_filled_cells(row))]
    has_label_column = any(
        2 * sum(len(cells) > 1 and len(cells[index].split()) == 1 for cells in data_rows)
        > len(data_rows)
        for index in (0, -1)
    )
    # In prose a space follows a comma or semicolon, and between cells it does not.
    is_compact = all(
        len(get_filled_cells(row)) in (0, header.width)
        and not any(cell and cell.startswith(" ") for cell in row[1:])
        for row in rows[header.row_index :]
    )
    is_quoted = f'"{separator}"' in sample
    return not (has_label_column or is_compact or is_quoted)
