"""The options that say how to read a user's file, shared by the commands that take one."""

import argparse
from typing import Any

_FILE_OPTIONS = ("encoding", "sheet", "text_column")


def add_file_options(parser: argparse._ActionsContainer) -> None:
    """Add `--encoding` and `--sheet`."""
    parser.add_argument(
        "--encoding", metavar="NAME", help="of a text file, such as cp1256 (default: utf-8)"
    )
    parser.add_argument("--sheet", metavar="NAME", help="the worksheet to read, or all")


def add_hadith_file_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `hadith.read`."""
    group = parser.add_argument_group("your own files")
    add_file_options(group)
    group.add_argument("--text-column", metavar="COLUMN", help="the column that holds the hadith")


def get_file_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return those of these options that were given, as keyword arguments of the reader."""
    return {name: value for name in _FILE_OPTIONS if (value := getattr(args, name, None))}
