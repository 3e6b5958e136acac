"""Where a command's table goes: a terminal, a pipe or a file."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.errors import SilsilahError

if TYPE_CHECKING:
    import polars as pl

TERMINAL_ROWS = 20


def add_output(parser: argparse.ArgumentParser) -> None:
    """Add `-o FILE`, which is checked before any work is done."""
    parser.add_argument(
        "-o",
        "--output",
        type=_parse_output_path,
        metavar="FILE",
        help="write all rows to a .csv, .tsv, .xlsx, .parquet or .jsonl file",
    )


def note(text: str) -> None:
    """Print a message to stderr."""
    print(text, file=sys.stderr)


def emit(
    table: pl.DataFrame,
    output: Path | None,
    *,
    view: Callable[[pl.DataFrame], pl.DataFrame | str] | None = None,
    rows: int | None = TERMINAL_ROWS,
) -> None:
    """Write all of `table` to `output` or, as CSV, to a pipe. Show a terminal its first `rows`.

    `view` turns those rows into their display form: fewer columns, or finished text.
    """
    if output is not None:
        keeps_lists = tables.choose_format(output, None, tables.TABLE_FORMATS) in (
            "parquet",
            "jsonl",
        )
        tables.write_table(table if keeps_lists else label_patterns(table), output)
        note(f"wrote {len(table):,} {'row' if len(table) == 1 else 'rows'} to {output}")
    elif sys.stdout.isatty():
        first = table if rows is None else table.head(rows)
        rendered = view(first) if view else first
        print(
            rendered
            if isinstance(rendered, str)
            else tables.format_table(label_patterns(rendered), None)
        )
        if len(first) < len(table):
            note(
                f"{len(first):,} of {len(table):,} rows shown. For all, add -o FILE or use a pipe."
            )
    else:
        sys.stdout.flush()
        for chunk in tables.iter_csv_chunks(label_patterns(table)):
            remainder = memoryview(chunk)
            while remainder:  # An unbuffered stream may take only a part.
                remainder = remainder[sys.stdout.buffer.write(remainder) :]
        sys.stdout.flush()


def label_patterns(table: pl.DataFrame) -> pl.DataFrame:
    """Replace each column of patterns by their labels. Other tables import no mining code."""
    if not any(dtype.is_nested() for dtype in table.dtypes):
        return table
    from silsilah import mining

    return mining.label_patterns(table)


def _parse_output_path(text: str) -> Path:
    path = Path(text).expanduser()
    try:
        tables.choose_format(path, None, tables.TABLE_FORMATS)
    except SilsilahError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"the directory {path.parent} does not exist. Create it.")
    return path
