"""Reading a table from a file as people save it."""

from collections.abc import Collection

import polars as pl

from silsilah.errors import InputError, ParameterError, quote_value
from silsilah.tables import delimited, formulas, records
from silsilah.tables.files import (
    READABLE_FORMATS,
    InputFile,
    InputSource,
    choose_format,
    open_input,
)
from silsilah.tables.header import CellGrid, RowPredicate, find_column, normalize_column_name

_SHEET_COLUMN = "\0sheet"
_LINE_COLUMN = "\0line"


def read_table(
    source: InputSource,
    expected: Collection[str] = (),
    *,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    line_column: str | None = None,
    sheet_column: str | None = None,
    is_data_row: RowPredicate | None = None,
    trim: bool = True,
) -> pl.DataFrame:
    """Read a CSV, TSV, XLSX, Parquet, JSON or JSON Lines file. With no extension it is CSV.

    The header is the row with the most of the `expected` names. Such a column is renamed to its
    expected spelling; the caller checks whether one is missing. Titles above the header and empty
    rows are skipped. Cells of CSV, TSV and XLSX are trimmed text, so `007` and `NA` stay as they
    are, and only an empty cell is null. `is_data_row` recognizes the non-blank cells of a data row,
    which permits a table with no header; its columns are `column_1`, `column_2`, ...

    `sheet` is the name of a worksheet or "all", and is required if several hold such a table.
    `line_column` and `sheet_column` name columns to add, with each row's line (or row number) and,
    in a workbook, its sheet. `trim=False` leaves the cells of CSV untrimmed, for a caller that
    checks its distinct values instead.
    """
    file = open_input(source, encoding)
    format = choose_format(file, format, READABLE_FORMATS | {"": "csv", "txt": "csv"})
    check_sheet_option(file, format, sheet)
    if format == "xlsx":
        from silsilah.tables import worksheets

        grids = worksheets.read_cells(file, expected, is_data_row, sheet)
        tables = [_convert_grid(grid, expected, file.name) for grid in grids]
    elif format in ("csv", "tsv"):
        grids = delimited.read_cells(file, expected, is_data_row)
        tables = [_convert_grid(grid, expected, file.name, trim=trim) for grid in grids]
        tables = [_unescape_table(table, file) for table in tables]
    else:
        tables = [_read_parquet(file) if format == "parquet" else _read_json(file, format)]
    tables = [rename_expected_columns(table, expected) for table in tables]
    table = _concatenate_sheets(tables, file.name)
    for column, name in ((_LINE_COLUMN, line_column), (_SHEET_COLUMN, sheet_column)):
        if column in table.columns:
            values = table.drop_in_place(column)
            table = table.with_columns(values.alias(name)) if name else table
    return table


def check_sheet_option(file: InputFile, format: str, sheet: str | None) -> None:
    """Refuse the name of a sheet for a file that is not a workbook."""
    if format != "xlsx" and sheet not in (None, "all"):
        raise ParameterError(
            f"`sheet` is {quote_value(sheet)}, but the file is read as {format}, which has no "
            "sheets. Omit `sheet`.",
            parameter="sheet",
            value=sheet,
            location=file.name,
        )


def rename_expected_columns(table: pl.DataFrame, expected: Collection[str]) -> pl.DataFrame:
    """Give the columns that match `expected` names their expected spelling."""
    table.columns = list(map(_escape_column_name, table.columns))
    names = [name for name in table.columns if name not in (_LINE_COLUMN, _SHEET_COLUMN)]
    keys = set(map(normalize_column_name, names))
    renames = {
        find_column(names, name): name
        for name in reversed(list(expected))
        if normalize_column_name(name) in keys
    }
    renames = {old: new for old, new in renames.items() if old not in expected}
    table.columns = [renames.get(name, name) for name in table.columns]
    return table


def _concatenate_sheets(tables: list[pl.DataFrame], file_name: str) -> pl.DataFrame:
    if len(tables) < 2:
        return tables[0] if tables else pl.DataFrame(schema={_LINE_COLUMN: pl.Int64})
    for table in tables:
        if not set(table.columns) & set(tables[0].columns) - {_LINE_COLUMN, _SHEET_COLUMN}:
            raise InputError(
                f"sheet {quote_value(table[_SHEET_COLUMN][0])} has none of the columns of sheet "
                f"{quote_value(tables[0][_SHEET_COLUMN][0])}. Give each sheet the same header, or "
                "choose one with `sheet=NAME`.",
                parameter="sheet",
                location=file_name,
            )
    return pl.concat(tables, how="diagonal")


def _escape_column_name(name: str) -> str:
    """Polars would take `^a$` for a regular expression that selects other columns."""
    return f"({name})" if name.startswith("^") and name.endswith("$") else name


def _unescape_table(table: pl.DataFrame, file: InputFile) -> pl.DataFrame:
    if file.buffer.find(b"'") < 0:
        return table
    return pl.DataFrame(
        [formulas.unescape_formulas(each) if each.dtype == pl.String else each for each in table]
    )


def trim_cells(cells: pl.DataFrame) -> pl.DataFrame:
    """Remove the blanks around each string, and make empty strings null."""
    # The streaming engine trims the chunks of one column in parallel.
    cells = cells.lazy().select(pl.all().str.strip_chars()).collect(engine="streaming")
    return cells.with_columns(
        column.replace("", None) for column in cells if column.str.len_bytes().min() == 0
    )


def _convert_grid(
    grid: CellGrid, expected: Collection[str], file_name: str, *, trim: bool = True
) -> pl.DataFrame:
    """Name the columns after the header, and drop the rows and unnamed columns that are empty."""
    cells, lines = trim_cells(grid.cells) if trim else grid.cells, grid.lines
    header_line = lines[0]
    header = trim_cells(cells.head(1)).row(0) if grid.has_header else (None,) * cells.width
    cells, lines = cells.slice(int(grid.has_header)), lines.slice(int(grid.has_header))
    first_column = cells.to_series()
    # Concatenated files repeat their header, and each may start with a byte order mark.
    repeated_names = [header[0], f"\ufeff{header[0]}"]
    if first_column.has_nulls() or any(first_column.eq_missing(n).any() for n in repeated_names):
        is_data = pl.any_horizontal(pl.all().is_not_null())
        if len(header) > 1:
            is_data &= pl.any_horizontal(
                pl.nth(index).str.strip_prefix("\ufeff").ne_missing(name)
                for index, name in enumerate(header)
            )
        mask = cells.select(is_data).to_series()
        cells, lines = cells.filter(mask), lines.filter(mask)

    expected_keys = set(map(normalize_column_name, expected))
    columns: dict[str, pl.Series] = {}
    for number, (name, column) in enumerate(zip(header, cells, strict=True), start=1):
        if name is None and column.null_count() == len(column):
            continue
        if name in columns and normalize_column_name(name) in expected_keys:
            raise InputError(
                f"two columns are named {quote_value(name)}. Rename one.",
                value=name,
                location=f"{file_name}, line {header_line}",
            )
        name = _escape_column_name(name or f"column_{number}")
        while name in columns:
            name += f"_{number}"
        columns[name] = column
    table = pl.DataFrame(columns | {_LINE_COLUMN: lines})
    return table.with_columns(pl.lit(grid.sheet).alias(_SHEET_COLUMN)) if grid.sheet else table


def _read_parquet(file: InputFile) -> pl.DataFrame:
    try:
        table = pl.read_parquet(file.data)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(
            f"this is not a readable Parquet file ({quote_value(error, 100)}). Export it again, or "
            "give it the extension of its format.",
            location=file.name,
        ) from error
    return table.with_columns(pl.int_range(1, len(table) + 1, eager=True).alias(_LINE_COLUMN))


def _read_json(file: InputFile, format: str) -> pl.DataFrame:
    if format == "jsonl":
        values, lines = records.parse_json_lines(file)
    else:
        values = records.parse_json(file)
        lines = list(range(1, len(values) + 1)) if isinstance(values, list) else []
    if not records.is_record_list(values):
        raise InputError(
            'expected a list of objects, such as [{"name": "value"}].', location=file.name
        )
    table = records.convert_records(values, file.name)
    return table.with_columns(pl.Series(_LINE_COLUMN, lines, dtype=pl.Int64))
