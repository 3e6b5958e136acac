"""`silsilah hadith parallels`: the other narrations of a hadith."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.cli.hadith.sources import (
    add_sources,
    apply_display_options,
    note_numbering,
    read_texts,
)
from silsilah.cli.output import add_output, emit, note
from silsilah.errors import ParameterError
from silsilah.hadith import catalog, corroboration, figures, mining, text

if TYPE_CHECKING:
    import polars as pl

_MAX_DRAWN_PARALLELS = 20
_PREVIEW_LETTERS = 40


def add_books_option(parser: argparse.ArgumentParser, default_description: str) -> None:
    """Add `--books`, the collections to search, as a list of names or None."""
    parser.add_argument(
        "--books",
        type=lambda names: [name.strip() for name in names.split(",")],
        metavar="BOOK,...",
        help=f"the collections to search, or all (default: {default_description})",
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_books_option(parser, "the nine books, or all for a hadith of another collection")
    parser.add_argument(
        "--identify",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="tell mutaba'a from shahid by identifying the Companions, which downloads a register "
        "on first use (default: on)",
    )
    parser.add_argument(
        "--plot",
        type=Path,
        metavar="FILE",
        help=f"draw the chains of one hadith and of up to {_MAX_DRAWN_PARALLELS} parallels "
        "in an .svg, .png or .pdf file",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    # A record needs no context, since the index has what it refers to.
    is_record = pl.col("book").is_in(list(catalog.get_catalog())).fill_null(False)
    texts = read_texts(args).filter(pl.col("is_selected") | ~is_record)
    selected = texts.with_row_index("input_row").filter("is_selected")
    if args.plot:
        figures.check_figure_path(args.plot)
        if len(selected) != 1:
            raise ParameterError(
                f"--plot draws one hadith, and {len(selected):,} were given. "
                "Name one, as in bukhari:1."
            )
    references = selected.with_row_index("row").select(mining.format_reference(), row="input_row")
    matches = corroboration.parallels(texts, itself=True, identify=args.identify, books=args.books)
    matches = apply_display_options(references.join(matches, "row", maintain_order="right"), args)
    others = matches.filter(~pl.col("itself")).drop("row", "itself")
    if len(selected) == 1:
        _describe_parallels(matches)
        _describe_routes(selected.drop("input_row"), len(others), args)
    else:
        note(f"{others['hadith'].n_unique():,} of {len(selected):,} hadith have a parallel.")
    note_numbering(args)
    emit(others, args.output, view=lambda rows: _select_preview(rows, len(selected) > 1))


def _describe_parallels(matches: pl.DataFrame) -> None:
    import polars as pl

    own_citations = matches.filter("itself")["citation"].unique(maintain_order=True).to_list()
    if own_citations and own_citations != matches["hadith"].head(1).to_list():
        note(f"This text is {' or '.join(own_citations)}.")
    relations = matches.filter(~pl.col("itself"))["relation"]
    counts = [f"{n} {kind}" for kind, n in relations.drop_nulls().value_counts(sort=True).rows()]
    if counts and relations.has_nulls():
        counts.append(f"{relations.null_count()} with an unknown Companion")
    total = f"{len(relations) or 'No'} parallel{'' if len(relations) == 1 else 's'}"
    note(f"{total}: {', '.join(counts)}." if counts else f"{total}.")


def _describe_routes(hadith: pl.DataFrame, parallel_count: int, args: argparse.Namespace) -> None:
    import polars as pl

    if not (args.identify or args.plot):
        return
    links = corroboration.joined_chains(hadith, identify=args.identify, books=args.books)
    if links.is_empty():
        if args.plot:
            note("There is no chain to draw.")
        return
    key = corroboration.common_link(links)
    if key:
        label = mining.prepare_links(links).filter(item=key)["label"][0]
        note(f"The common link is {tables.isolate_text(label)}.")
    elif args.identify and parallel_count:
        note("The routes do not converge on one narrator.")
    if args.plot:
        nodes, edges = figures.chain_graph(links.filter(pl.col("row") <= _MAX_DRAWN_PARALLELS))
        nodes = [
            replace(node, emphasis=True, note="common link") if node.key == key else node
            for node in nodes
        ]
        drawing = figures.draw_graph(nodes, edges, "Chains of a hadith and its parallels")
        figures.save_figure(drawing, args.plot)
        drawn_count = min(parallel_count, _MAX_DRAWN_PARALLELS)
        note(f"Drew its chains and those of {drawn_count} of the parallels in {args.plot}.")


def _select_preview(matches: pl.DataFrame, is_batch: bool) -> pl.DataFrame:
    import polars as pl

    # Nearly every matn opens with the same words, so its beginning would tell nothing.
    unvowelled = text.normalize_arabic(pl.col("matn"), text.ArabicLevel.UNVOWELLED)
    words = unvowelled.str.replace(r"^.{0,90}?عليه وسلم (?:(?:قال|يقول) )?", "")
    preview = matches.select(
        *(["hadith"] if is_batch else []),
        pl.col("citation").alias("parallel"),
        pl.col("similarity").round(2),
        "evidence",
        "relation",
        "companion",
        stops_at=pl.when(pl.col("stops_at") != "prophet").then("stops_at"),
        matn=words.str.head(_PREVIEW_LETTERS).str.replace(r" [^ ]*$", " …"),
    )
    return preview.select(column for column in preview if column.count() or preview.is_empty())
