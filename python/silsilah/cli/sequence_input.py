"""The options that say how to read and prepare a file of sequences."""

import argparse
from typing import TYPE_CHECKING, Any

from silsilah.cli.file_options import add_file_options, get_file_options
from silsilah.errors import SilsilahError

if TYPE_CHECKING:
    from silsilah import Sequences

_READER_OPTIONS = (
    "format",
    "sequence",
    "time",
    "item",
    "events",
    "separator",
    "drop_null_ids",
    "date_order",
    "time_format",
)


def add_sequence_input(parser: argparse.ArgumentParser) -> None:
    """Add the options of `read_sequence_input`. The command adds its own file arguments."""
    group = parser.add_argument_group("reading", "Repeat --sequence or --item to combine columns.")
    add = group.add_argument
    add(
        "--format",
        help="if the extension does not say: spmf, basket, basket-no-size, lines, xes, csv, ...",
    )
    add("--sequence", action="append", metavar="COLUMN", help="the ids (default: sequence)")
    add("--time", metavar="COLUMN", help="the times, or None for the row order (default: time)")
    add("--item", action="append", metavar="COLUMN", help="the items (default: item)")
    add("--events", metavar="COLUMN", help="the lists of events, if each row is a sequence")
    add("--separator", metavar="TEXT", help="between the items of a line or of a list in a cell")
    add("--drop-null-ids", action="store_true", help="drop the rows that have no id")
    add("--date-order", choices=("dmy", "mdy", "ymd"), help="settles 01/02/2024 and 20240131")
    add(
        "--time-format",
        metavar="FORMAT",
        help="integer, number, unix, unix_ms, or a pattern such as %%d/%%m/%%y",
    )
    add_file_options(group)

    add = parser.add_argument_group("preparing", "These apply in this order.").add_argument
    add("--split-sessions", metavar="TIME", help="start a new sequence after a longer gap")
    add("--round-times", metavar="TIME", help="round times down to a multiple, such as 1h or 1mo")
    add("--collapse-repeats", action="store_true", help="drop an event that equals the one before")


def read_sequence_input(path: str, args: argparse.Namespace) -> Sequences:
    """Read `path` ("-" is standard input), and apply the preparation options."""
    from silsilah import read_sequences

    return prepare_sequences(read_sequences(path, **get_reader_options(args)), args)


def get_reader_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the keyword arguments of `read_sequences` that `args` gives."""
    options: dict[str, Any] = get_file_options(args)
    for name in _READER_OPTIONS:
        if value := getattr(args, name):
            options[name] = value[0] if isinstance(value, list) and len(value) == 1 else value
    if options.get("time", "").lower() == "none":
        options["time"] = None
    return options


def prepare_sequences(db: Sequences, args: argparse.Namespace) -> Sequences:
    """Apply the preparation options of `args` to `db`."""
    try:
        if args.split_sessions is not None:
            db = db.split_sessions(args.split_sessions)
        if args.round_times is not None:
            db = db.round_times(args.round_times)
    except SilsilahError as error:
        error.rename_parameters({"timeout": "split_sessions", "unit": "round_times"})
        raise
    return db.collapse_repeats() if args.collapse_repeats else db
