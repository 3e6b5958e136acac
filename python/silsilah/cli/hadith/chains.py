"""`silsilah hadith chains`: the chains of narrators in books, files or a pasted text."""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from silsilah import tables
from silsilah.cli.hadith.sources import add_link_options, add_sources, note_numbering, read_links
from silsilah.cli.output import add_output, emit, note
from silsilah.errors import ParameterError
from silsilah.hadith import figures, isnad, mining
from silsilah.hadith.schema import Route

if TYPE_CHECKING:
    import polars as pl

MAX_TREES = 10
MAX_PLOTTED_HADITH = 50
_PREVIEW_LENGTH = 120


@dataclass
class _TreeNode:
    caption: str = ""
    terms: list[str] = field(default_factory=list)
    routes: list[str] = field(default_factory=list)
    students: dict[str, _TreeNode] = field(default_factory=dict)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_link_options(parser)
    add = parser.add_argument
    add("--no-chain", action="store_true", help="list the texts in which no chain was found")
    add("--plot", metavar="FILE", help="draw the chains as one graph in a .svg, .png or .pdf")
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    if args.plot:
        figures.check_figure_path(args.plot)
    texts, links = read_links(args)
    if args.plot and not 1 <= (count := links["row"].n_unique()) <= MAX_PLOTTED_HADITH:
        raise ParameterError(
            f"`plot` draws the chains of 1 to {MAX_PLOTTED_HADITH} hadith, and {count:,} "
            "here have one. Choose some, as in bukhari:1 or bukhari:1-5.",
            parameter="plot",
        )
    chainless = isnad.without_chain(texts, links)
    if args.no_chain:
        preview = pl.col("text").str.head(_PREVIEW_LENGTH)
        emit(
            chainless,
            args.output,
            view=lambda rows: rows.select(mining.format_reference(), preview),
        )
    elif args.output is None and sys.stdout.isatty():
        print(_format_trees(texts.head(MAX_TREES), links.filter(pl.col("row") < MAX_TREES)))
        if len(texts) > MAX_TREES:
            note(f"{MAX_TREES} of {len(texts):,} hadith shown. For all, add -o FILE or use a pipe.")
    else:
        emit(links, args.output)
    if args.no_chain or len(chainless):
        listing = "" if args.no_chain else ": --no-chain lists them"
        note(f"{len(chainless):,} of {len(texts):,} with no chain{listing}.")
    note_numbering(args)
    if args.plot:
        figures.save_figure(figures.draw_graph(*figures.chain_graph(links)), args.plot)
        note(f"drew the chains in {args.plot}")


def _format_trees(texts: pl.DataFrame, links: pl.DataFrame) -> str:

    lines = []
    headings = texts.select("citation", "theme").with_row_index("row")
    for row, reference, theme in headings.select(
        "row", mining.format_reference(), "theme"
    ).iter_rows():
        text_links = links.filter(row=row)
        count = text_links["chain"].n_unique()
        size = {0: "no chain found", 1: "1 chain"}.get(count, f"{count} chains")
        heading = (tables.isolate_text(part) for part in (reference, theme, size) if part)
        lines += [" · ".join(heading), *_format_lines(_build_tree(text_links)), ""]
    return "\n".join(
        [*lines, "The earliest narrator is at the top, and each taught those under him."]
    )


def _build_tree(links: pl.DataFrame) -> _TreeNode:
    """Merge one hadith's chains into a prefix tree, from their earliest narrators."""
    import polars as pl

    root = _TreeNode()
    prepared = mining.prepare_links(links)
    details = links.select(pl.selectors.by_name("term", "probability", require_all=False))
    for chain in prepared.hstack(details[prepared["link"]]).partition_by("chain_id"):
        node = root
        for link in chain.iter_rows(named=True):
            if link["item"] not in node.students:
                node.students[link["item"]] = _TreeNode(_format_caption(link))
            node = node.students[link["item"]]
            node.terms.append(link["term"])
        node.routes.append(link["route"])
    return root


def _format_caption(link: dict[str, Any]) -> str:

    if link["narrator"] is None:
        return tables.isolate_text(link["label"]) + " = ?" * ("probability" in link)
    # Rounded down, so that nothing short of certainty reads as 100%.
    return f"{tables.isolate_text(link['name'])} = {link['item']} {int(link['probability'] * 100)}%"


def _format_lines(root: _TreeNode) -> Iterator[str]:
    # A stack, since a chain may be longer than Python lets calls nest.
    stack = [("", "", node) for node in reversed(root.students.values())]
    while stack:
        prefix, indent, node = stack.pop()
        terms = ", ".join(dict.fromkeys(filter(None, node.terms)))
        routes = ", ".join(dict.fromkeys(route for route in node.routes if route != Route.MAIN))
        yield prefix + node.caption + f"  ({terms})" * bool(terms) + f"  [{routes}]" * bool(routes)
        for index, student in enumerate(reversed(node.students.values())):
            connector, continuation = ("├─ ", "│  ") if index else ("└─ ", "   ")
            stack.append((indent + connector, indent + continuation, student))
