"""The stored form of `Patterns`: a Parquet table, with a versioned JSON header in its metadata."""

import io
import json
from datetime import timedelta
from pathlib import Path
from typing import Any

import polars as pl

from silsilah.errors import InputError, SilsilahError, StorageError
from silsilah.mining.bounds import Bounds
from silsilah.mining.durations import parse_duration
from silsilah.mining.patterns import Patterns
from silsilah.mining.query import Query
from silsilah.mining.rules import SIDE_COUNTS, count_sides
from silsilah.mining.sequences import Sequences
from silsilah.storage.atomic import FilePath, atomic_path

FORMAT_VERSION = 1
_METADATA_KEY = "silsilah.patterns"


def save_patterns(patterns: Patterns, path: FilePath) -> None:
    """Write `patterns` to `path`, completely or not at all."""
    table, header = split_patterns(patterns)
    buffer = io.BytesIO()
    table.write_parquet(buffer, metadata={_METADATA_KEY: json.dumps(header)})
    with atomic_path(path) as temporary_path:
        temporary_path.write_bytes(buffer.getvalue())


def load_patterns(path: FilePath) -> Patterns:
    """Read a file that `Patterns.save` wrote. The sequences are not in it: use `count_in(db)`."""
    try:
        content = Path(path).expanduser().read_bytes()
    except OSError as error:
        raise StorageError(f"cannot read it: {error.strerror}.", location=str(path)) from error
    try:
        header = json.loads(pl.read_parquet_metadata(io.BytesIO(content))[_METADATA_KEY])
        if header["version"] != FORMAT_VERSION:
            raise InputError(
                f"the format version is {header['version']!r}, but this release reads only version "
                f"{FORMAT_VERSION}. Upgrade silsilah."
            )
        return restore_patterns(pl.read_parquet(io.BytesIO(content)), header, None)
    except SilsilahError as error:
        raise error.with_location(str(path)) from None
    except (pl.exceptions.PolarsError, OSError, LookupError, TypeError, ValueError) as error:
        message = "this is not a file that Patterns.save wrote, or it is damaged."
        raise InputError(message, location=str(path)) from error


def split_patterns(patterns: Patterns) -> tuple[pl.DataFrame, dict[str, Any]]:
    """Return the table and the header that represent `patterns`."""
    table = pl.DataFrame(patterns.frame.get_columns())
    if patterns._db is not None or patterns._side_counts is not None:
        rows = patterns._get_trie_rows().to_frame("row")
        sides = rows.join(count_sides(patterns)[1], on="row", how="left", maintain_order="left")
        table = table.hstack(sides.select(SIDE_COUNTS))
    query = patterns._query
    return table, {
        "version": FORMAT_VERSION,
        "sequence_count": patterns.sequence_count,
        "min_count": patterns.min_count,
        "bounds": _encode_bounds(patterns._bounds),
        "search": query and {"options": query.options, "bounds": _encode_bounds(query.bounds)},
    }


def restore_patterns(table: pl.DataFrame, header: dict[str, Any], db: Sequences | None) -> Patterns:
    """Invert `split_patterns`. `db` holds the counted sequences, if they are available."""
    if table["count"].has_nulls():
        raise InputError("the column count has null values.")
    patterns = Patterns._from_counts(
        table["pattern"],
        table["count"],
        sequence_count=int(header["sequence_count"]),
        min_count=int(header["min_count"]),
        bounds=_decode_bounds(header["bounds"]),
        side_counts=table.select(SIDE_COUNTS) if SIDE_COUNTS[0] in table.columns else None,
    )
    if db is not None:
        patterns = patterns._count_in(db, patterns._bounds)
    if search := header["search"]:
        patterns._query = Query(dict(search["options"]), _decode_bounds(search["bounds"]))
    return patterns


def _encode_bounds(bounds: Bounds) -> dict[str, Any]:
    """Write a duration in nanoseconds, and any other bound as a number."""
    encoded: dict[str, Any] = {}
    for name, bound in bounds._asdict().items():
        if isinstance(value := parse_duration(bound, name), timedelta):
            nanoseconds = value // timedelta(microseconds=1) * 1000
            encoded[name] = {"nanoseconds": nanoseconds + getattr(value, "nanoseconds", 0)}
        elif value is not None:
            encoded[name] = int(value) if value % 1 == 0 else float(value)
    return encoded


def _decode_bounds(encoded: dict[str, Any]) -> Bounds:
    def decode_bound(value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if (nanoseconds := value["nanoseconds"]) % 1000 == 0:
            return timedelta(microseconds=nanoseconds // 1000)
        import numpy as np

        return np.timedelta64(nanoseconds, "ns")

    return Bounds(**{name: decode_bound(value) for name, value in dict(encoded).items()})
