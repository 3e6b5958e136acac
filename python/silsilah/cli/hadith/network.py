"""`silsilah hadith network`: who narrated from whom, as a table of edges, GraphML or GEXF."""

import argparse
from pathlib import Path

from silsilah.cli.hadith.sources import add_link_options, add_sources, read_links
from silsilah.cli.output import emit, note
from silsilah.hadith import corroboration


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sources(parser)
    add_link_options(parser)
    parser.add_argument(
        "--min-count",
        type=int,
        default=1,
        metavar="N",
        help="keep the edges that at least N hadith have, and their narrators (default: 1)",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=lambda path: Path(path).expanduser(),
        metavar="FILE",
        help="write the graph to a .graphml or .gexf file, or its edges to a .csv, .tsv, .xlsx, "
        ".parquet or .jsonl file",
    )


def run(args: argparse.Namespace) -> None:
    import polars as pl

    nodes, edges = corroboration.build_network(read_links(args)[1])
    if args.min_count > 1:
        edges = edges.filter(pl.col("count") >= args.min_count)
        nodes = nodes.filter(pl.col("id").is_in(pl.concat(edges["teacher", "student"]).implode()))
    note(f"{len(nodes):,} narrators and {len(edges):,} edges from teacher to student.")
    if args.output and args.output.suffix.lower() in corroboration.NETWORK_FORMATS:
        corroboration.write_network(nodes, edges, args.output)
        note(f"wrote the graph to {args.output}")
    else:
        emit(edges, args.output)
