"""`silsilah hadith fit`: reproduce the fitted parameters that ship in the package."""

import argparse
from pathlib import Path

from silsilah.cli.output import note
from silsilah.errors import StorageError
from silsilah.hadith import corroboration, grading, narrators

# In dependency order: each model is fitted on the output of the installed models before it.
_PACKAGES = {"linker": narrators, "ranking": corroboration, "grader": grading}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output_directory", type=Path, metavar="DIRECTORY", help="where to write")
    parser.add_argument(
        "--model",
        action="append",
        choices=list(_PACKAGES),
        help="fit only this model; can be repeated (default: all)",
    )


def run(args: argparse.Namespace) -> None:
    directory = args.output_directory.expanduser()
    try:
        directory.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"cannot create {directory}: {error.strerror}.") from error
    for model in args.model or _PACKAGES:
        _PACKAGES[model].fit_parameters(directory)
        note(f"wrote the {model}'s parameters to {directory}")
