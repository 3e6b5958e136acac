"""`silsilah hadith check`: trace a quote, or a file of quotes, to its sources."""

import argparse
import os.path
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import hadith, tables
from silsilah.cli.file_options import add_hadith_file_options, get_file_options
from silsilah.cli.hadith.parallels import add_books_option
from silsilah.cli.output import add_output, emit, note
from silsilah.errors import ParameterError
from silsilah.hadith import catalog, corroboration

if TYPE_CHECKING:
    import polars as pl

_DEFAULT_LIMIT = 10
_STATUS_MESSAGES = {
    "found": "Found in {citation}.",
    "variant": "Not found word for word. {citation} has nearly this wording.",
    "altered": "Not found in this wording. The closest, {citation}, differs in words that can "
    "change the meaning, so its grades do not apply.",
    "remark": "Found only in a compiler's remark, at {citation}, and not as a narration.",
    "forged": "Found only among the forged reports of Ibn al-Jawzi ({citation}), "
    "and in none of the collections searched.",
    "not_found": "Not found in any of the collections searched.",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "quotes",
        nargs="*",
        metavar="QUOTE|FILE",
        help="a few words or a whole hadith, in Arabic, Indonesian or English; "
        "or a spreadsheet or text file of quotes",
    )
    parser.add_argument(
        "--text", action="append", default=[], help="one quote; - reads it from standard input"
    )
    parser.add_argument(
        "--language", metavar="L", help="arabic, bahasa or english (default: detected)"
    )
    parser.add_argument(
        "--limit",
        type=int,
        metavar="N",
        help=f"the most sources for each quote (default: {_DEFAULT_LIMIT} for one quote, "
        "and only the deciding source for several)",
    )
    add_books_option(parser, "all, with Ibn al-Jawzi's forged reports")
    add_hadith_file_options(parser)
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    quotes = _read_quotes(args)
    limit = _DEFAULT_LIMIT if args.limit is None else args.limit
    books = args.books or catalog.ALL_BOOKS
    matches = corroboration.find_sources(quotes, limit, books=books)
    summary = corroboration.summarize_sources(matches, len(quotes))
    if len(quotes) == 1:
        note(_STATUS_MESSAGES[summary["status"][0]].format(citation=summary["citation"][0]))
        if summary["status"][0] != "forged" and matches["is_forged"].any():
            note("Ibn al-Jawzi also lists a chain for it, or for a similar report, as forged.")
    else:
        counts = summary["status"].value_counts().sort("count", "status", descending=True)
        note(", ".join(f"{n:,} {status.replace('_', ' ')}" for status, n in counts.rows()) + ".")
    if len(quotes) == 1 or args.limit is not None:
        summary = summary.select("row", "status").join(
            matches, on="row", how="left", maintain_order="left_right"
        )
    table = summary.select(
        pl.col("row") + 1, quotes["text"].gather(summary["row"]).alias("quote"), pl.exclude("row")
    )
    emit(table, args.output, view=lambda rows: _format_rows(rows, len(quotes) > 1))


def _read_quotes(args: argparse.Namespace) -> pl.DataFrame:
    import polars as pl

    language = None if args.language is None else catalog.resolve_language(args.language)
    paths = [argument for argument in args.quotes if _is_path(argument)]
    typed = [argument for argument in args.quotes if argument not in paths]
    # Words typed without quotation marks are one quote.
    if typed and not any(" " in argument.strip() for argument in typed):
        typed = [" ".join(typed)]
    typed += [sys.stdin.read() if text == "-" else text for text in args.text]
    if not all(text.strip() for text in typed) or not (typed or paths):
        raise ParameterError("Give a quote in quotation marks, or a file of quotes.")
    parts = [hadith.read(path, language, **get_file_options(args))["text"] for path in paths]
    quotes = pl.concat([*parts, pl.Series("text", typed, pl.String)]).to_frame()
    return quotes if language is None else quotes.with_columns(language=pl.lit(language))


def _is_path(argument: str) -> bool:
    """Whether `argument` names a file. A mistyped file name is an error, not an unknown quote."""
    suffix = Path(argument).suffix[1:]
    has_extension = suffix.isascii() and suffix.isalpha() and " " not in argument
    return argument == "-" or has_extension or os.path.isfile(argument)


def _format_rows(rows: pl.DataFrame, is_batch: bool) -> str:
    lines = []
    for row in rows.iter_rows(named=True):
        if is_batch:
            lines.append(
                f"{row['row']}. {row['status']}: {tables.isolate_text(row['quote'] or '')}"
            )
        if row["citation"] is not None:
            lines.append(f"{row['citation']}  {row['match']}  {row['score']:.2f}")
            details = {name: row[name] for name in ("wording", "differences", "change", "recorded")}
            lines += [
                f"  {name}: {tables.isolate_text(value)}"
                for name, value in details.items()
                if value
            ]
    return "\n".join(lines)
