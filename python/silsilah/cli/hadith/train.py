"""`silsilah hadith train`: a decision tree from a user's own table of attributes."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.cli.output import emit, note
from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.schema import Grade

if TYPE_CHECKING:
    from silsilah.hadith.grading.paper import Training


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "table",
        type=Path,
        metavar="TABLE",
        help="a CSV, XLSX or Parquet file with a row for each hadith, and the columns link, "
        "irregular, defective, reliability, preservation and class. "
        "Null is unknown, and Any stands for every value",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="MODEL",
        help="the .json file to save (default: TABLE.model.json in the current directory)",
    )
    parser.add_argument(
        "--plot", type=Path, metavar="FILE", help="draw the tree in an .svg, .png or .pdf file"
    )
    parser.add_argument(
        "--confidence",
        type=float,
        default=0.25,
        metavar="C",
        help="above 0 and at most 0.5; lower prunes harder (default: 0.25)",
    )
    parser.add_argument(
        "--min-cases",
        type=float,
        default=2,
        metavar="N",
        help="the cases that two branches of a test must each have (default: 2)",
    )


def run(args: argparse.Namespace) -> None:
    from silsilah.hadith.figures import check_figure_path, save_figure
    from silsilah.hadith.grading.paper import train

    output = args.output or Path(f"{args.table.stem}.model.json")
    if output.suffix.lower() != ".json":
        raise ParameterError(
            f"{output}: a model is saved as JSON. End its name with .json.", parameter="output"
        )
    if args.plot:
        check_figure_path(args.plot)
    training = train(args.table, confidence=args.confidence, min_cases=args.min_cases)
    if args.plot:
        save_figure(training.model.to_svg(), args.plot)
    training.model.save(output)
    _print_summary(training)
    emit(training.model.rules(), None, rows=None)
    note(f"\nSaved {output}. Grade with it: silsilah hadith grade --model {output}")


def _print_summary(training: Training) -> None:
    rows, cases = training.cases["line"].n_unique(), len(training.cases)
    expansion = f", which are {cases:,} cases with each Any expanded" if cases > rows else ""
    note(f"Trained on {rows:,} {'row' if rows == 1 else 'rows'}{expansion}.")
    if unused := [quote_value(name) for name in training.unused_columns if name.lower() != "id"]:
        note(f"Columns that were not used: {', '.join(unused)}.")
    note(f"\nInformation gain, in bits:\n{tables.format_table(training.ranking, None)}\n")
    if len(training.accuracy):
        note(f"Ten-fold cross-validation:\n{tables.format_table(training.accuracy, None)}\n")
    missing_classes = set(training.cases["class"]) - set(training.model.rules()["class"])
    if missing_classes:
        *others, last = [name for name in Grade if name in missing_classes]
        names = f"{', '.join(others)} or {last}" if others else last
        note(f"The tree never predicts {names}: too few rows set them apart. Add more such rows.\n")
