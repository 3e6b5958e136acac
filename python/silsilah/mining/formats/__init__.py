"""Sequences in files: SPMF, basket, lines, XES, and tables."""

import re
from contextlib import suppress

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError, SilsilahError
from silsilah.forking import check_not_forked
from silsilah.mining.columns import ColumnNames, Columns, TableOptions
from silsilah.mining.dates import TimeSyntax
from silsilah.mining.formats import basket, lines, spmf, table, xes
from silsilah.mining.sequences import Sequences
from silsilah.mining.transforms import format_ids
from silsilah.storage.atomic import FilePath
from silsilah.tables import InputFile, InputSource

__all__ = ["read_sequences", "write_sequences"]

_WRITABLE_FORMATS = {"spmf": "spmf", "basket": "basket", "baskets": "basket"}
_FORMATS_WITHOUT_COLUMNS = _WRITABLE_FORMATS | {name: name for name in ("basket-no-size", "lines")}
_READABLE_FORMATS = _FORMATS_WITHOUT_COLUMNS | tables.READABLE_FORMATS | {"xes": "xes"}
_GENERIC_EXTENSIONS = ("", ".txt", ".dat", ".data", ".text", ".seq", ".log", ".tab")
_BINARY_SIGNATURES = {b"PAR1": "parquet", b"PK\x03\x04": "xlsx"}
_SAMPLE_BYTES = 100_000


def read_sequences(
    path: InputSource,
    format: str | None = None,
    *,
    sequence: ColumnNames = "sequence",
    time: str | None = "time",
    item: ColumnNames = "item",
    events: str | None = None,
    separator: str | None = None,
    drop_null_ids: bool = False,
    date_order: str | None = None,
    time_format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> Sequences:
    """Read sequences from a path, "-" (standard input) or a file object, compressed or not.

    `format` is spmf, basket, basket-no-size, lines, xes, csv, tsv, xlsx, parquet, json or jsonl.
    It defaults to what the extension says; a `.txt` file is recognized by its content.
    `sequence`, `time`, `item`, `events` and `drop_null_ids` are those of `Sequences`.
    `separator` stands between the items of a line. `date_order` ("dmy", "mdy" or "ymd") settles
    dates such as 01/02/2024, and `time_format` is "integer", "number", "unix", "unix_ms" or a
    strftime pattern. `encoding` defaults to UTF-8. `sheet` is a worksheet's name, or "all".
    """
    check_not_forked()
    syntax = TimeSyntax(date_order, time_format)
    options = TableOptions(sequence, time, item, events, separator, drop_null_ids, syntax)
    file = tables.open_input(path, encoding)
    if format is None and file.suffix in _GENERIC_EXTENSIONS:
        format = _detect_format(file) if options.has_default_names() else _detect_table_format(file)
    format = tables.choose_format(file, format, _READABLE_FORMATS)
    tables.check_sheet_option(file, format, sheet)
    try:
        if format in _FORMATS_WITHOUT_COLUMNS:
            db = Sequences._from_columns(_read_without_columns(file, format, options))
        elif format == "xes":
            db = Sequences._from_columns(xes.read_xes(file, options))
        else:
            db = _read_table(file, format, options, sheet)
    except SilsilahError as error:
        if file.name not in (error.location or ""):
            error.with_location(", ".join(filter(None, [file.name, error.location])))
        raise
    if format not in ("spmf", "basket", "parquet"):  # These are written by programs.
        table.warn_about_case_variants(db._get_sequence_ids(), "sequence", file.name)
        table.warn_about_case_variants(db._items, "item", file.name)
    return db


def _read_table(
    file: InputFile, format: str, options: TableOptions, sheet: str | None
) -> Sequences:
    """Trimming every cell costs as much as parsing, so a large CSV is first read without it."""
    is_simple = isinstance(options.sequence, str) and isinstance(options.item, str)
    is_simple &= options.events is None and not options.drop_null_ids
    if is_simple and file.mapped_path and format in ("csv", "tsv"):
        with suppress(InputError):
            db = Sequences._from_columns(table.read_table(file, format, options, sheet, trim=False))
            if not db._has_untrimmed_values():
                return db
    return Sequences._from_columns(table.read_table(file, format, options, sheet))


def _read_without_columns(file: InputFile, format: str, options: TableOptions) -> Columns:
    if not options.has_default_names():
        raise ParameterError(
            f"the file is read as {format}, which has no named columns. Omit the column names, or "
            'use `format="csv"` if it is a table.',
            parameter="format",
        )
    if format == "lines":
        return lines.read_lines(file, options)
    if format == "spmf":
        columns = spmf.read_spmf(file)
    elif format == "basket":
        columns = basket.read_basket(file, options.time_syntax)
    else:
        columns = lines.read_unsized_basket(file, options)
    if options.time is None and columns.time is not None:
        # Events keep their items, and are numbered in the order of the file.
        rows = pl.DataFrame({"sequence": columns.sequence, "time": columns.time})
        positions = pl.col("time").rle_id().over("sequence").cast(pl.Int64) + 1
        return columns._replace(time=rows.select(positions).to_series(), has_positions=True)
    return columns._replace(has_declared_numbers=options.time_syntax.declares_numbers)


def write_sequences(
    db: Sequences, path: FilePath, format: str | None = None, *, timestamps: bool = False
) -> None:
    """Write `db` so that `read_sequences` returns it, in the format that the extension names."""
    format = tables.choose_format(path, format, _WRITABLE_FORMATS | tables.TABLE_FORMATS)
    rows = db.frame
    if timestamps and format != "spmf":
        raise ParameterError(
            f"`timestamps` applies only to SPMF; {format} always holds the times.",
            parameter="timestamps",
        )
    if rows["time"].dtype == pl.Duration and format not in ("spmf", "parquet"):
        raise ParameterError(
            f"cannot write {path}: the times are durations, which {format} cannot hold. "
            "Write a .parquet or .spmf file, or convert the times to numbers.",
            parameter="format",
        )
    ids = rows["sequence"]
    is_int64 = ids.dtype.is_integer() and not ids.cast(pl.Int64, strict=False).has_nulls()
    if format != "parquet" and not is_int64:
        rows = rows.with_columns(sequence=format_ids(rows["sequence"]))
    if format == "spmf":
        spmf.write_spmf(rows, path, timestamps=timestamps)
    elif format == "basket":
        basket.write_basket(rows, path)
    else:
        table.write_table(rows, path, format)


def _get_sample(file: InputFile) -> bytes:
    data = file.to_utf8() if file.encoding else file.buffer
    return data[:_SAMPLE_BYTES].removeprefix("\ufeff".encode()).lstrip()


def _detect_table_format(file: InputFile) -> str:
    """Recognize a format that has named columns by its first bytes."""
    if format := _BINARY_SIGNATURES.get(file.buffer[:4]):
        return format
    sample = _get_sample(file)
    if re.match(rb"<(\?xml|log\b|!--)", sample):
        return "xes"
    if re.match(rb"\{\s*\"|\[\s*[\[{\"\d]", sample):
        return "jsonl" if re.match(rb"[^\n]*[}\]]\s*\n\s*[{\[]", sample) else "json"
    return "csv"


def _detect_format(file: InputFile) -> str:
    """Recognize the format of a file whose name does not give it, by its first lines."""
    if (format := _detect_table_format(file)) != "csv":
        return format
    sample = _get_sample(file)
    stripped = (line.strip() for line in sample.splitlines())
    first = next((line for line in stripped if line and line[:1] not in b"#%@"), b"-2")
    tokens = first.split()
    if tokens[-1] == b"-2" or (b"-1" in tokens[1:] and re.fullmatch(rb"[\d<>\s-]+", first)):
        return "spmf"
    _, time, size, *_ = *re.split(b"[%b]+" % basket.find_separators(sample), first), b"", b""
    is_event = re.match(rb"-?\d", time) and size.isdigit()
    return "basket" if is_event or size.strip(b'"').lower() == b"size" else "csv"
