"""Sequences in a file that holds a table."""

import warnings

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, SilsilahWarning, quote_value
from silsilah.mining.columns import Columns, TableOptions, convert_table
from silsilah.mining.formats.lines import FORMAT_ADVICE
from silsilah.mining.formats.values import format_fractions
from silsilah.mining.objects import convert_object
from silsilah.storage.atomic import FilePath
from silsilah.tables import InputFile

UNTYPED_FORMATS = ("csv", "tsv", "xlsx")
_LINE_COLUMN, _SHEET_COLUMN = "\0line", "\0sheet"


def read_table(
    file: InputFile, format: str, options: TableOptions, sheet: str | None, *, trim: bool = True
) -> Columns:
    """Read the columns that `options` names."""
    names = [name for names in options.get_names().values() for name in names]
    if format in ("json", "jsonl"):
        return _read_json(file, format, options)
    try:
        table = tables.read_table(
            file,
            names,
            format=format,
            sheet=sheet,
            trim=trim,
            line_column=_LINE_COLUMN,
            sheet_column=_SHEET_COLUMN,
        )
    except InputError as error:
        raise _add_format_advice(error, file, format, options) from None
    lines = table.drop_in_place(_LINE_COLUMN)
    sheets = table.drop_in_place(_SHEET_COLUMN) if _SHEET_COLUMN in table.columns else None
    if not table.columns:
        return convert_object([], TableOptions(), trim=False)

    def locate(row_index: int) -> str:
        sheet_name = "" if sheets is None else f", sheet {quote_value(sheets[row_index])}"
        unit = "row" if format in ("xlsx", "parquet") else "line"
        return f"{file.name}{sheet_name}, {unit} {lines[row_index]}"

    try:
        columns = convert_table(table, options, locate, is_text=format in UNTYPED_FORMATS)
    except InputError as error:
        raise _add_format_advice(error, file, format, options) from None
    if format == "xlsx" and columns.time is not None:
        return columns._replace(time=_convert_midnights(columns.time))
    return columns


def _add_format_advice(
    error: InputError, file: InputFile, format: str, options: TableOptions
) -> InputError:
    """Name the formats without a header, if a text file has none of the default column names."""
    start = file.buffer[:10_000].lower()
    if (
        format not in ("csv", "tsv")
        or not options.has_default_names()
        or error.parameter == "encoding"
        or any(name in start for name in (b"sequence", b"time", b"item"))
    ):
        return error
    message = error.format_message(lambda reference: f"`{reference}`")
    return InputError(
        f"{message} {FORMAT_ADVICE}",
        parameter=error.parameter,
        value=error.value,
        location=error.location,
    )


def _read_json(file: InputFile, format: str, options: TableOptions) -> Columns:
    """Read records, or else any layout of lists that `Sequences` accepts."""
    document, lines = (
        tables.parse_json_lines(file) if format == "jsonl" else (tables.parse_json(file), [])
    )
    if isinstance(document, dict):
        if tables.find_column(document, options.events or "item") and not any(
            isinstance(document[key], list)
            for key in document
            if key in ("sequence", options.sequence)
        ):
            document = [document]  # JSON Lines with one line.
        elif len(lists := [v for v in document.values() if v and tables.is_record_list(v)]) == 1:
            document = lists[0]
    if not document or not tables.is_record_list(document):
        if not isinstance(document, list | dict):
            raise InputError("expected a list of objects, or lists of events.")
        return convert_object(document, options, trim=True)

    def locate(row_index: int) -> str:
        position = f"line {lines[row_index]}" if lines else f"record {row_index + 1}"
        return f"{file.name}, {position}"

    return convert_table(tables.convert_records(document, file.name), options, locate)


def warn_about_case_variants(distinct: pl.Series, role: str, file_name: str) -> None:
    """`Ann` beside `ann` may be a typing error or two real ids. Only the user can tell."""
    if distinct.dtype != pl.String:
        return
    # Normalization is slow, so it skips text that is lower-case ASCII or unvowelled Arabic.
    indices = distinct.str.contains(r"[^ -@\[-~\x{621}-\x{64a}]").arg_true()
    if indices.is_empty():
        return
    candidates = distinct.gather(indices).str.normalize("NFKC").str.to_lowercase()
    folded = distinct.clone().scatter(indices, candidates)
    if folded.n_unique() < len(distinct):
        variants = distinct.filter(folded == folded.filter(folded.is_duplicated()).min())
        first, second = sorted(map(quote_value, variants))[:2]
        message = (
            f"{file_name}: {first} and {second} differ only in letter case or encoding, and count "
            f"as two {role}s. If they are one, spell them identically."
        )
        warnings.warn(SilsilahWarning(message), stacklevel=3)


def _convert_midnights(times: pl.Series) -> pl.Series:
    """A workbook does not distinguish a date from its midnight."""
    if times.dtype == pl.Datetime("us", None) and (times.dt.truncate("1d") == times).all():
        return times.dt.date()
    return times


def write_table(rows: pl.DataFrame, path: FilePath, format: str) -> None:
    """Write `rows`, unless a value would read back changed."""
    for name in ("sequence", "item"):
        if rows[name].dtype == pl.String:
            pattern = r"^$|^\s|\s$" + r"|[\r\x00]" * (format in UNTYPED_FORMATS)
            if len(values := rows[name].filter(rows[name].str.contains(pattern))):
                raise InputError(
                    f"cannot write {path}: the {name} {quote_value(values[0])} is blank or holds a "
                    "control character, and would not read back from a cell. Remove it, or write "
                    "a .spmf or .basket file.",
                    value=values[0],
                )
    if rows["time"].dtype == pl.Float64 and format in UNTYPED_FORMATS:
        rows = rows.with_columns(format_fractions(rows["time"]))
    tables.write_table(rows, path, format)
