"""`silsilah hadith evaluate`: accuracy against the reference chains and scholars' grades."""

import argparse
import sys
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.cli.output import add_output, emit, note
from silsilah.hadith import catalog, evaluation

if TYPE_CHECKING:
    import polars as pl

_MAX_TERMINAL_COLUMNS = 12
MEASURES = {
    "chains": "hadith whose chains match the reference in number and lengths",
    "narrators": "people and teacher-student links, with the tested book left out of training",
    "grades": "predicted against recorded grades, with the tested book left out of training",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "books",
        nargs="*",
        metavar="BOOK",
        help="the books to measure on (default: all that can be)",
    )
    parser.add_argument(
        "--only", choices=MEASURES, action="append", help="take one measure; repeat for more"
    )
    parser.add_argument("--language", metavar="L", help="arabic or bahasa (default: both)")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    books = catalog.resolve_books(args.books) if args.books else None
    languages = [catalog.resolve_language(args.language)] if args.language else None
    is_terminal = args.output is None and sys.stdout.isatty()
    evaluators = {
        "chains": evaluation.evaluate_chains,
        "narrators": evaluation.evaluate_narrators,
        "grades": evaluation.evaluate_grades,
    }
    results = []
    for measure in dict.fromkeys(args.only or _select_measures(books)):
        table = evaluators[measure](books, languages)
        if is_terminal:  # Each table appears as soon as it is ready.
            print(f"\n{measure.capitalize()}: {MEASURES[measure]}\n")
            emit(table, None, view=_transpose_wide_table, rows=None)
        results.append(table.select(pl.lit(measure).alias("evaluation"), pl.all()))
    if not is_terminal:
        emit(pl.concat(results, how="diagonal_relaxed"), args.output)


def _select_measures(books: list[str] | None) -> list[str]:
    measurable = evaluation.get_measurable_books()
    if books is None or set(books) & set(measurable):
        return list(MEASURES)
    note(f"Grades are left out: they can be measured only in {', '.join(measurable)}.")
    return [measure for measure in MEASURES if measure != "grades"]


def _transpose_wide_table(table: pl.DataFrame) -> pl.DataFrame | str:
    """Show a table that is too wide for a terminal with a column for each book."""
    import polars as pl

    if table.width <= _MAX_TERMINAL_COLUMNS:
        return table
    formatted = table.with_columns(pl.col(pl.Float64).round(3)).cast(pl.String)
    return "\n\n".join(
        tables.format_table(
            part.transpose(include_header=True, header_name="measure", column_names="book"), None
        )
        for part in formatted.partition_by("language")
    )
