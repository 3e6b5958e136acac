"""`silsilah hadith experiment`: the classifier paper's experiment, with its tables and plots."""

import argparse
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.cli.output import add_output, emit, note

if TYPE_CHECKING:
    from silsilah.hadith.grading.paper import Experiment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=int, default=0, metavar="N", help="draw another sample (default: 0)"
    )
    parser.add_argument(
        "--plots",
        type=Path,
        default=Path("experiment"),
        metavar="DIRECTORY",
        help="where to draw roc.svg, classes.svg and tree.svg (default: experiment)",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    from silsilah.hadith.figures import save_figure
    from silsilah.hadith.grading import BEFORE_DETECTOR
    from silsilah.hadith.grading.paper import SAMPLING, run_experiment
    from silsilah.learn import class_chart, roc_chart

    experiment = run_experiment(args.seed)
    classes = experiment.sample["class"].value_counts(sort=True).rows()
    _print_paragraph(
        f"{SAMPLING} The sample has {', '.join(f'{n} {name}' for name, n in classes)}."
    )
    _print_paragraph(BEFORE_DETECTOR)
    gains = experiment.ranking.pivot("stage", index="attribute", values="gain")
    gains = gains.sort("after", descending=True)
    note(f"Information gain, in bits:\n{tables.format_table(gains, None)}\n")
    emit(
        experiment.results(),
        args.output,
        view=lambda rows: rows.drop("ccr", "error_rate"),
        rows=None,
    )
    _print_comparison(experiment)

    assessments = {
        f"{learner}, {stage} the detector": result
        for (learner, stage), result in experiment.assessments.items()
    }
    figures = {"roc": roc_chart(assessments), "classes": class_chart(assessments)}
    output_directory = args.plots.expanduser()
    output_directory.mkdir(parents=True, exist_ok=True)
    for name, figure in (figures | {"tree": experiment.model.to_svg()}).items():
        save_figure(figure, output_directory / f"{name}.svg")
    note(f"Drew roc.svg, classes.svg and tree.svg in {output_directory}.")


def _print_comparison(experiment: Experiment) -> None:
    import polars as pl

    from silsilah.hadith.grading.paper import PUBLISHED_CCR

    baselines = dict(experiment.baselines.rows())
    rates = {
        f"{learner}, {stage} the detector": result.ccr
        for (learner, stage), result in experiment.assessments.items()
    }
    rates |= baselines | {"the paper's C4.5, on its own data": PUBLISHED_CCR}
    rows = [(name, f"{ccr:7.3%}", f"{1 - ccr:7.3%}") for name, ccr in rates.items()]
    summary = pl.DataFrame(rows, schema=["classifier", "CCR", "error rate"], orient="row")
    note(f"\n{tables.format_table(summary, None)}\n")
    _print_paragraph(
        "The paper's figure is out of reach here. Hadith with the same five attributes often "
        "have different grades, so that even a classifier fitted to the test labels gets only "
        f"{baselines['ceiling of the attributes']:.0%}. The paper's own table must have been far "
        "more regular. A class that follows from the source book is also easy to guess: the book "
        f"alone gives {baselines['source book alone']:.0%} here. "
        "These classes are predictions of a scholar's grade, never rulings."
    )


def _print_paragraph(paragraph: str) -> None:
    note(textwrap.fill(paragraph, 88) + "\n")
