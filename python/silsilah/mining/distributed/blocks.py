"""Input files as blocks: ranges of rows that one task can hold in memory."""

import gzip
import os
import re
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from silsilah import tables
from silsilah.errors import InputError, ParameterError, SilsilahError, StorageError, quote_value
from silsilah.mining.cells import RowLocator
from silsilah.mining.columns import TableOptions, resolve_columns
from silsilah.storage.atomic import FilePath

FORMATS = {"parquet": "parquet", "pq": "parquet", "csv": "csv", "tsv": "tsv"}
# An id, a time and an item of eight bytes each.
ROW_BYTES = 24

_LINE_COLUMN = "\0line"
# Spark and Hadoop write their markers and checksums under such names.
_METADATA_NAME = re.compile(r"^[._]|^readme|\.(md|crc)$", re.IGNORECASE)
_SAMPLE_ROWS = 10_000
_HEADER_SEARCH_LINES = 60
# Parsed cells take about this many times the memory of their text.
_TEXT_EXPANSION = 4
_MAX_RECORD_BYTES = 2**20


class SourceFile(NamedTuple):
    """An input file. `name` is the path as the user gave it."""

    name: str
    path: Path
    format: str
    encoding: str | None


@dataclass(frozen=True)
class Block:
    """The rows (Parquet) or bytes (CSV) from `start` to `stop`, of about `size` bytes in memory."""

    file: SourceFile
    start: int
    stop: int
    size: int
    # For CSV, the lines down to the header, and the number of lines between them and `start`.
    header: bytes = b""
    line_offset: int = 0


def list_files(
    paths: FilePath | Iterable[FilePath], format: str | None, encoding: str | None
) -> list[SourceFile]:
    """Return each file once. Directories are searched recursively, in natural order of names."""
    is_collection = isinstance(paths, Iterable) and not isinstance(paths, str | pl.DataFrame)
    files: dict[Path, SourceFile] = {}
    for path in paths if is_collection else [paths]:  # type: ignore[union-attr]
        if not isinstance(path, str | os.PathLike):
            message = f"`paths` holds {type(path).__name__}. Give paths of files or directories."
            raise ParameterError(message, parameter="paths")
        for file in _walk_path(Path(path).expanduser()):
            name = str(file)
            is_compressed = file.suffix.lower() in tables.COMPRESSION_MODULES
            suffix = Path(file.stem).suffix if is_compressed else file.suffix
            file_format = tables.choose_format(tables.InputFile(name, suffix, b""), format, FORMATS)
            resolved = file.resolve()
            files.setdefault(resolved, SourceFile(name, resolved, file_format, encoding))
    if not files:
        raise ParameterError("`paths` holds no Parquet or CSV file.", parameter="paths")
    return list(files.values())


def _walk_path(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
        return
    try:
        children = sorted(path.iterdir(), key=_compute_natural_key)
    except OSError as error:
        raise StorageError(
            f"cannot read {path}: {error.strerror}. Give the path of a regular file or directory.",
            value=str(path),
        ) from error
    for child in children:
        if not _METADATA_NAME.search(child.name):
            yield from _walk_path(child)


def _compute_natural_key(path: Path) -> tuple[str, str]:
    """Sort part-2 before part-10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name), path.name


def split_file(
    file: SourceFile, options: TableOptions, block_size: int, directory: Path
) -> list[Block]:
    """Return the blocks of `file`. Text that cannot be read by offset is copied to `directory`."""
    if file.format == "parquet":
        return _split_parquet(file, options, block_size)
    file = _convert_to_utf8(file, directory)
    with file.path.open("rb") as stream:
        header = _read_header(stream, file, options)
        stream.seek(start := len(header))
        blocks, line_offset = [], 0
        while data := _read_records(stream, max(1, block_size // _TEXT_EXPANSION)):
            line_count = data.count(b"\n")
            size = max(line_count * ROW_BYTES, len(data))
            blocks.append(Block(file, start, start + len(data), size, header, line_offset))
            start, line_offset = start + len(data), line_offset + line_count
    return blocks


def _split_parquet(file: SourceFile, options: TableOptions, block_size: int) -> list[Block]:
    with _translate_parquet_errors(file):
        row_count = _scan_parquet(file).select(pl.len()).collect().item()
    sample = _read_parquet(file, options, 0, _SAMPLE_ROWS)
    sample_size = int(sample.estimated_size())
    event_count = len(sample)
    for column in sample:
        if column.dtype == pl.String:
            sample_size += 8 * len(column)
        elif isinstance(column.dtype, pl.List | pl.Array):
            event_count = max(event_count, len(column.explode(empty_as_null=True)))
    row_size = max(ROW_BYTES, max(sample_size, ROW_BYTES * event_count) // max(1, len(sample)))
    step = max(1, block_size // row_size)
    ranges = ((start, min(start + step, row_count)) for start in range(0, row_count, step))
    return [Block(file, start, stop, int((stop - start) * row_size)) for start, stop in ranges]


def _scan_parquet(file: SourceFile) -> pl.LazyFrame:
    return pl.scan_parquet(file.path, glob=False, hive_partitioning=False)


def _read_parquet(file: SourceFile, options: TableOptions, start: int, stop: int) -> pl.DataFrame:
    with _translate_parquet_errors(file):
        rows = _scan_parquet(file)
        available = rows.collect_schema().names()
        try:
            names = resolve_columns(available, options)
        except InputError as error:
            raise error.with_location(file.name) from None
        indices = {available.index(name) for role in names.values() for name in role}
        table = rows.select(pl.nth(sorted(indices))).slice(start, stop - start).collect()
    return tables.rename_expected_columns(table, _list_expected_names(options))


@contextmanager
def _translate_parquet_errors(file: SourceFile) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(
            f"this is not a readable Parquet file ({quote_value(error, 100)}). Export it again.",
            location=file.name,
        ) from error


def _convert_to_utf8(file: SourceFile, directory: Path) -> SourceFile:
    """Return `file`, or a copy of it in uncompressed UTF-8 whose lines end with LF."""
    import lzma
    import zlib

    with file.path.open("rb") as stream:
        start = stream.read(_MAX_RECORD_BYTES)
    module_name = tables.COMPRESSION_MODULES.get(Path(file.name).suffix.lower())
    module = gzip if start.startswith(b"\x1f\x8b") else module_name and import_module(module_name)
    if not module and file.encoding is None and not re.search(rb"\r[^\n]", start):
        return file
    copy = directory / f"{uuid.uuid4().hex}.csv"
    open_source = module.open if module else open
    with (
        open_source(file.path, "rt", encoding=file.encoding or "utf-8") as source,
        copy.open("w", encoding="utf-8", newline="") as target,
    ):
        try:
            shutil.copyfileobj(source, target, _MAX_RECORD_BYTES)
        except UnicodeError as error:
            raise InputError(
                f"this is not {file.encoding or 'UTF-8'} text. Name its encoding with `encoding`.",
                parameter="encoding",
                location=file.name,
            ) from error
        except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
            message = f"the compressed data is truncated or corrupt ({error}). Copy the file again."
            raise InputError(message, location=file.name) from error
    return file._replace(path=copy, encoding=None)


def _read_records(stream: BinaryIO, size: int) -> bytes:
    """Read `size` bytes, and then up to the next line end that is outside quotes.

    A stray quote, as in `5" disk`, can mislead the count. A block that then ends inside a quoted
    cell is refused by the reader, and never misread.
    """
    data = stream.read(size) + stream.readline()
    if b'"' not in data or data.count(b'"') % 2 == 0:
        return data
    offset = stream.tell()
    lines = stream.readlines(_MAX_RECORD_BYTES)
    line_count = next((n for n, line in enumerate(lines, 1) if line.count(b'"') % 2), 0)
    remainder = b"".join(lines[:line_count])
    stream.seek(offset + len(remainder))
    return data + remainder


def _read_header(stream: BinaryIO, file: SourceFile, options: TableOptions) -> bytes:
    """Return the lines above the first row of data."""
    sample_size = sum(len(stream.readline()) for _ in range(_HEADER_SEARCH_LINES))
    stream.seek(0)
    sample = _read_records(stream, sample_size)
    lines = _parse_text(file, sample, options)[_LINE_COLUMN]
    if lines.is_empty():
        return b""
    return sample.removesuffix(sample.split(b"\n", lines[0] - 1)[-1])


def _parse_text(file: SourceFile, data: bytes, options: TableOptions) -> pl.DataFrame:
    return tables.read_table(
        tables.InputFile(file.name, "", data),
        _list_expected_names(options),
        format=file.format,
        line_column=_LINE_COLUMN,
    )


def _list_expected_names(options: TableOptions) -> list[str]:
    return [name for names in options.get_names().values() for name in names]


def read_block(block: Block, options: TableOptions) -> tuple[pl.DataFrame, RowLocator]:
    """Return the cells of `block`, and the function that gives a row's location in its file."""
    file = block.file
    if file.format == "parquet":
        table = _read_parquet(file, options, block.start, block.stop)
        return table, lambda row_index: f"{file.name}, row {block.start + row_index + 1}"
    with file.path.open("rb") as stream:
        stream.seek(block.start)
        data = block.header + stream.read(block.stop - block.start)
    try:
        table = _parse_text(file, data, options)
    except SilsilahError as error:
        if line := re.search(r", line (\d+)$", error.location or ""):
            error.with_location(f"{file.name}, line {int(line[1]) + block.line_offset}")
        raise
    lines = table.drop_in_place(_LINE_COLUMN)
    return table, lambda row_index: f"{file.name}, line {lines[row_index] + block.line_offset}"
