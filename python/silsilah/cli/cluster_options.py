"""The options that make `silsilah mine` run on a Dask cluster."""

import argparse
import os
from functools import partial
from typing import TYPE_CHECKING, Any

from silsilah.cli.sequence_input import get_reader_options, prepare_sequences
from silsilah.errors import ParameterError, SilsilahError

if TYPE_CHECKING:
    from silsilah import Patterns

_CLUSTER_OPTIONS = ("workers", "memory_limit", "partition_size", "temporary_directory")


def add_cluster_options(parser: argparse.ArgumentParser) -> None:
    """Add the options of `mine_on_cluster`."""
    add = parser.add_argument_group(
        "data larger than memory",
        "Several files, a directory, or any of these options implies --distributed.",
    ).add_argument
    add("--distributed", action="store_true", help="mine Parquet or CSV files on a Dask cluster")
    add("--scheduler", metavar="ADDRESS", help="a running cluster (default: start a local one)")
    add("--workers", type=int, metavar="N", help="processes of the local cluster")
    add("--memory-limit", metavar="SIZE", help="for each local worker, such as 2GB")
    add("--partition-size", metavar="SIZE", help="rows that one task holds, such as 100MB")
    add("--temporary-directory", metavar="DIRECTORY", help="for a copy of the input")


def is_distributed(paths: list[str], args: argparse.Namespace) -> bool:
    """Return whether `paths` or `args` ask for a cluster."""
    has_option = any(getattr(args, name) is not None for name in ("scheduler", *_CLUSTER_OPTIONS))
    is_directory = os.path.isdir(os.path.expanduser(paths[0]))
    return args.distributed or has_option or len(paths) > 1 or is_directory


def mine_on_cluster(paths: list[str], args: argparse.Namespace, **options: Any) -> Patterns:
    """Read `paths` as `args` says, and mine them with `options`, which are those of `mine`."""
    from silsilah import mine_distributed

    reader_options = get_reader_options(args)
    if reader_options.pop("sheet", None) is not None:
        raise ParameterError("`sheet` has no effect on Parquet or CSV files.", parameter="sheet")
    try:
        return mine_distributed(
            paths,
            args.scheduler,
            prepare=partial(prepare_sequences, args=args),
            **{name: getattr(args, name) for name in _CLUSTER_OPTIONS},
            **reader_options,
            **options,
        )
    except SilsilahError as error:
        error.rename_parameters({"client": "scheduler"})
        raise
