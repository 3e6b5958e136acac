"""`silsilah hadith grade`: recorded grades, and a predicted one with its reasons."""

import argparse
import shutil
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from silsilah import tables
from silsilah.cli.hadith.sources import add_sources, note_numbering, read_texts
from silsilah.cli.output import add_output, emit, note
from silsilah.hadith import grading
from silsilah.hadith.schema import Grade
from silsilah.i18n import Translator

if TYPE_CHECKING:
    import polars as pl

_MAX_DETAILED_ROWS = 5
"""More hadith than this are shown as a table."""
_WEIGHT_SIGNS = {"for": "+", "against": "-"}
_MAX_LINE_WIDTH = 100
_ISOLATE_START, _ISOLATE_END = "\N{FIRST STRONG ISOLATE}", "\N{POP DIRECTIONAL ISOLATE}"
_TABLE_MODEL_NOTICE = "A predicted grade is your model's estimate. It is not a ruling."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    parser.add_argument(
        "--model",
        type=Path,
        metavar="FILE",
        help="grade with a model saved by `silsilah hadith train`, instead of the default",
    )
    parser.add_argument(
        "--corrections",
        type=Path,
        metavar="FILE",
        help="your own table of which person a name means, which wins over the model",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    texts = read_texts(args)
    if args.corrections is None:
        # A record's chain is completed from its collection, so its neighbours are not needed.
        texts = texts.filter("is_selected")
    assessment = grading.assess(texts, args.model, corrections=args.corrections)
    grades = assessment.grades.filter("is_selected").drop("is_selected")
    rows = texts["is_selected"].arg_true()

    def format_grades(first: pl.DataFrame) -> pl.DataFrame | str:
        if len(grades) > _MAX_DETAILED_ROWS:
            return _summarize_grades(first)
        return "\n\n".join(
            _format_details(hadith, index, assessment.reasons.filter(row=rows[index]))
            for index, hadith in enumerate(first.iter_rows(named=True))
        )

    emit(grades, args.output, view=format_grades)
    note(_TABLE_MODEL_NOTICE if args.model else grading.NOTICE)
    note_numbering(args)


def _summarize_grades(grades: pl.DataFrame) -> pl.DataFrame:
    import polars as pl

    grade, reasons = pl.col("grade"), pl.col("reasons").list
    probability = pl.coalesce(
        pl.when(grade == each.value).then(f"p_{each.value}") for each in Grade
    )
    percent = (100 * probability).round().clip(upper_bound=99).cast(pl.Int64)
    return grades.select(
        hadith="citation",
        recorded=pl.col("recorded").str.replace(r"(?:;| \().*", ""),
        predicted=pl.format("{} {}%", grade, percent).fill_null("none"),
        chain=pl.col("chain_grade").fill_null("none"),
        # The first reason names the rule, and the second its cause in this chain.
        reason=pl.when(grade.is_null())
        .then(reasons.first())
        .otherwise(reasons.get(1, null_on_oob=True)),
    )


def _format_details(hadith: dict[str, Any], index: int, reasons: pl.DataFrame) -> str:
    predicted = "none"
    if hadith["grade"]:
        format_probability = Translator().format_probability
        probabilities = (f"{each} {format_probability(hadith[f'p_{each}'])}" for each in Grade)
        predicted = f"{hadith['grade']} ({', '.join(probabilities)})"
    citation = hadith["citation"]
    return "\n".join(
        [
            tables.isolate_text(citation or f"Text {index + 1}"),
            _wrap_text("  Recorded:  ", hadith["recorded"] or "none here"),
            _wrap_text("  Chain:     ", hadith["chain_grade"] or "not known"),
            _wrap_text("  Predicted: ", predicted),
            *(
                _wrap_text(f"    {_WEIGHT_SIGNS.get(weight, '·')} ", text)
                for weight, text in reasons.select("weight", "text").iter_rows()
            ),
        ]
    )


def _wrap_text(label: str, text: str) -> str:
    """Wrap `text` beside `label`. A bidi isolate that a line break cuts is reopened."""
    width = min(shutil.get_terminal_size().columns, _MAX_LINE_WIDTH) - len(label)
    lines, is_open = [], False
    for line in textwrap.wrap(text, max(width, 1)):
        reopened = _ISOLATE_START * is_open + line
        is_open = reopened.count(_ISOLATE_START) > reopened.count(_ISOLATE_END)
        lines.append(reopened + _ISOLATE_END * is_open)
    return label + f"\n{' ' * len(label)}".join(lines)
