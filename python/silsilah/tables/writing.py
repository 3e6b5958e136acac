"""Writing a table to a file, completely or not at all."""

import codecs
import io
from collections.abc import Iterable, Iterator
from itertools import chain

import polars as pl

from silsilah.storage.atomic import FilePath, atomic_path
from silsilah.tables import formulas, workbook
from silsilah.tables.files import TABLE_FORMATS, choose_format

_ROWS_PER_CHUNK = 200_000


def write_table(table: pl.DataFrame, path: FilePath, format: str | None = None) -> None:
    """Write CSV, TSV, XLSX, Parquet or JSON Lines, by default as the extension says.

    In the first three a list is joined with "; ", and text stays text in a spreadsheet.
    """
    format = choose_format(path, format, TABLE_FORMATS)
    if format != "parquet":
        table = table.with_columns(pl.col(pl.Binary).bin.encode("hex"))
    if format == "xlsx":
        _write_chunks([workbook.serialize_workbook(flatten_table(table), path)], path)
    elif format == "parquet":
        buffer = io.BytesIO()
        table.write_parquet(buffer)
        _write_chunks([buffer.getvalue()], path)
    elif format == "jsonl":
        parts = table.iter_slices(_ROWS_PER_CHUNK)
        _write_chunks((part.write_ndjson().encode() for part in parts), path)
    else:
        _write_csv(table, path, "\t" if format == "tsv" else ",")


def _write_csv(table: pl.DataFrame, path: FilePath, separator: str) -> None:
    """Excel reads UTF-8 only after a byte order mark. ASCII needs none, and a pipe gets none."""
    with atomic_path(path) as temporary_path, temporary_path.open("wb") as file:
        chunks = iter_csv_chunks(table, separator)
        for chunk in chunks:
            if not chunk.isascii() and file.seekable():
                # Chunks that were written without the mark are serialized again.
                content = (
                    iter_csv_chunks(table, separator) if file.tell() else chain([chunk], chunks)
                )
                file.seek(0)
                file.writelines(chain([codecs.BOM_UTF8], content))
                break
            file.write(chunk)


def write_lines(lines: pl.Series, path: FilePath) -> None:
    """Write each string as a line of a UTF-8 file."""
    parts = lines.to_frame().iter_slices(_ROWS_PER_CHUNK)
    _write_chunks(((part.to_series() + "\n").str.join().item().encode() for part in parts), path)


def _write_chunks(chunks: Iterable[bytes], path: FilePath) -> None:
    """Write through Python's own file object, so that every format fails alike on a full disk."""
    with atomic_path(path) as temporary_path, temporary_path.open("wb") as file:
        file.writelines(chunks)


def iter_csv_chunks(table: pl.DataFrame, separator: str = ",") -> Iterator[bytes]:
    """Yield `table` as UTF-8 CSV that is safe to open in a spreadsheet."""
    names = pl.DataFrame({"name": table.columns}, schema={"name": pl.String})
    header = names.select(formulas.escape_formulas(pl.col("name"))).to_series().to_list()
    for start in range(0, max(len(table), 1), _ROWS_PER_CHUNK):
        part = flatten_table(table.slice(start, _ROWS_PER_CHUNK))
        part = part.with_columns(formulas.escape_formulas(pl.col(pl.String)))
        part = part.with_columns(
            format_times(pl.nth(index), dtype)
            for index, dtype in enumerate(part.dtypes)
            if dtype == pl.Datetime
        )
        part.columns = header
        buffer = io.BytesIO()
        part.write_csv(buffer, include_header=start == 0, separator=separator)
        yield buffer.getvalue()


def flatten_table(table: pl.DataFrame) -> pl.DataFrame:
    """Turn into text the columns that one cell cannot hold as they are."""
    return table.with_columns(
        _format_values(pl.nth(index), dtype, "; ").alias(name)
        for index, (name, dtype) in enumerate(table.schema.items())
        if dtype.is_nested() or isinstance(dtype, pl.Categorical | pl.Enum | pl.Duration)
    )


def _format_values(values: pl.Expr, dtype: object, separator: str) -> pl.Expr:
    if isinstance(dtype, pl.Array):
        return _format_values(values.arr.to_list(), pl.List(dtype.inner), separator)
    if isinstance(dtype, pl.List):
        return values.list.eval(_format_values(pl.element(), dtype.inner, ", ")).list.join(
            separator
        )
    if isinstance(dtype, pl.Struct):
        return pl.when(values.is_not_null()).then(values.struct.json_encode())
    if isinstance(dtype, pl.Datetime | pl.Duration):
        return format_times(values, dtype)
    return values.cast(pl.String)


def format_times(times: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    """Format times exactly, without trailing zeros."""
    if isinstance(dtype, pl.Datetime):
        return times.dt.to_string("%Y-%m-%d %H:%M:%S%.f" + ("%:z" if dtype.time_zone else ""))
    return times.dt.to_string("polars" if dtype == pl.Duration else "iso")
