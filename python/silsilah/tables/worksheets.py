"""Reading the worksheets of a workbook as cells."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree import ElementTree

import fastexcel
import polars as pl
from xlsxwriter.utility import xl_cell_to_rowcol

from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.tables.files import InputFile
from silsilah.tables.header import (
    HEADER_SEARCH_ROWS,
    CellGrid,
    Header,
    RowPredicate,
    find_header,
    get_filled_cells,
    normalize_column_name,
)
from silsilah.tables.workbook import CONTINUATION_SUFFIX

ALL_SHEETS = "all"

# The workbook reader returns both kinds of cell as null: an error value, and a formula that was
# saved without its result.
_ERROR_CELL = re.compile(rb"""<(?:\w+:)?c\s([^<>]*\bt=["']e["'][^<>]*)>(?:.{0,9999}?v>(#[^<]*))?""")
_UNCALCULATED_CELL = re.compile(
    rb"""<c\s((?![^<>]*\bt=["']str)[^<>]*)><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>()"""
)
_CELL_REFERENCE = re.compile(rb"""\br=["']([A-Z]{1,3}[0-9]{1,7})["']""")


class _Worksheet(NamedTuple):
    name: str
    cells: pl.DataFrame
    header: Header
    first_column_index: int
    is_visible: bool

    def get_column_keys(self) -> set[str]:
        names = get_filled_cells(self.cells.row(self.header.row_index))
        return set(map(normalize_column_name, names))


def read_cells(
    file: InputFile,
    expected: Collection[str],
    is_data_row: RowPredicate | None,
    sheet: str | None,
) -> list[CellGrid]:
    """Return the table of the worksheet `sheet`, of all that hold one, or of the only one."""
    try:
        workbook = fastexcel.read_excel(file.data)
        names = _select_names(workbook.sheet_names, sheet, file.name)
        worksheets = []
        for name in names:
            source = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            cells = source.to_polars()
            if header := find_header(cells.head(HEADER_SEARCH_ROWS).rows(), expected, is_data_row):
                offset = source.available_columns()[0].absolute_index
                is_visible = source.visible == "visible"
                worksheets.append(_Worksheet(name, cells, header, offset, is_visible))
        worksheets = _select_tables(worksheets, is_data_row)
        if len(worksheets) > 1 and sheet is None:
            raise InputError(
                f"the sheets {_list_names([each.name for each in worksheets])} each hold a table. "
                'Choose one with `sheet=NAME`, or read them together with `sheet="all"`.',
                parameter="sheet",
                location=file.name,
            )
        return [_create_grid(worksheet, file, expected) for worksheet in worksheets]
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        NotImplementedError,
    ) as error:
        raise InputError(
            "this is not a readable workbook. Save it again as XLSX with no password, or give it "
            "the extension of its format.",
            location=file.name,
        ) from error


def _select_names(names: list[str], sheet: str | None, file_name: str) -> list[str]:
    if sheet is None:
        return names
    matches = [name for name in names if name.strip().casefold() == str(sheet).strip().casefold()]
    if sheet == ALL_SHEETS and sheet not in names:
        return names
    if not matches:
        raise ParameterError(
            f"there is no sheet {quote_value(sheet)}. Give `sheet` one of {_list_names(names)}, "
            'or use `sheet="all"`.',
            parameter="sheet",
            value=sheet,
            location=file_name,
        )
    return matches[:1]


def _list_names(names: list[str]) -> str:
    return ", ".join(map(quote_value, names))


def _select_tables(
    worksheets: list[_Worksheet], is_data_row: RowPredicate | None
) -> list[_Worksheet]:
    """Drop cover sheets, notes and hidden sheets, and keep every sheet that resembles the best."""
    if not worksheets:
        return []
    best = max(
        worksheets,
        key=lambda each: (each.header.match_count, each.is_visible, each.cells.height),
    )

    def is_table(worksheet: _Worksheet) -> bool:
        header = worksheet.header
        body = worksheet.cells.slice(header.row_index + header.is_present, HEADER_SEARCH_ROWS)
        rows = [cells for row in body.rows() if (cells := get_filled_cells(row))]
        if not rows or worksheet.is_visible != best.is_visible:
            return False
        if is_data_row and (header.match_count or not best.header.match_count):
            return 2 * sum(map(is_data_row, rows)) >= len(rows)
        if header.match_count:
            return header.match_count == best.header.match_count
        # A long table continues on the next sheet without repeating its header.
        is_continuation = (
            header.width == best.header.width > 1
            and any(re.fullmatch(r"[\d.]+", cell) for cell in rows[0] if header.row_index == 0)
            and any(map(str.isdigit, worksheet.get_column_keys()))
        )
        return is_continuation or worksheet.get_column_keys() == best.get_column_keys()

    return [worksheet for worksheet in worksheets if is_table(worksheet)] or [best]


def _create_grid(worksheet: _Worksheet, file: InputFile, expected: Collection[str]) -> CellGrid:
    header, cells = worksheet.header, worksheet.cells
    expected_keys = set(map(normalize_column_name, expected))
    for reference, value in _find_error_cells(file.data, worksheet.name):
        row_index, column_index = xl_cell_to_rowcol(reference)
        column_index -= worksheet.first_column_index
        if row_index < header.row_index or not 0 <= column_index < cells.width:
            continue
        name = cells[header.row_index, column_index] or ""
        if not header.match_count or normalize_column_name(name) in expected_keys:
            content = f"the error value {value}" if value else "a formula with no saved result"
            raise InputError(
                f"column {quote_value(name)} holds {content}. Correct the cell in a spreadsheet "
                "program, or delete its row, and save the workbook.",
                value=value,
                location=f"{file.name}, sheet {quote_value(worksheet.name)}, cell {reference}",
            )
    lines = pl.int_range(header.row_index + 1, len(cells) + 1, eager=True)
    cells = _join_continuations(cells.slice(header.row_index))
    return CellGrid(cells, lines, header.is_present, worksheet.name)


def _find_error_cells(data: bytes, sheet_name: str) -> Iterator[tuple[str, str]]:
    """Yield the reference and value of each cell of an XLSX sheet that has no usable value."""
    if not zipfile.is_zipfile(io.BytesIO(data)):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        try:
            xml = archive.read(_find_sheet_path(archive, sheet_name))
        except KeyError:  # An OpenDocument or binary workbook.
            return
    patterns = [_ERROR_CELL] * (b'"e"' in xml or b"'e'" in xml) + [_UNCALCULATED_CELL] * (
        b"</f>" in xml
    )
    for pattern in patterns:
        for match in pattern.finditer(xml):
            if reference := _CELL_REFERENCE.search(match[1]):
                yield reference[1].decode(), (match[2] or b"").decode(errors="replace")


def _find_sheet_path(archive: zipfile.ZipFile, sheet_name: str) -> str:
    relationships = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {element.get("Id"): element.get("Target", "") for element in relationships}
    for element in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        for key, value in element.items():
            if element.get("name") == sheet_name and key.endswith("}id"):
                return posixpath.join("/xl", targets[value]).removeprefix("/")
    raise KeyError(sheet_name)


def _join_continuations(cells: pl.DataFrame) -> pl.DataFrame:
    """Join the columns into which the writer splits text that is too long for one cell."""
    columns: list[pl.Series] = []
    part_number = 2
    for column in cells:
        if columns and column[0] == f"{columns[-1][0]}{CONTINUATION_SUFFIX.format(part_number)}":
            columns[-1] += column.fill_null("").scatter(0, "")
            part_number += 1
        else:
            columns.append(column)
            part_number = 2
    return pl.DataFrame(columns)
