"""The network of who narrated from whom, and its export for graph tools."""

from pathlib import Path
from typing import Any

import polars as pl

from silsilah.errors import ParameterError, SilsilahError, quote_value
from silsilah.hadith import narrators
from silsilah.hadith.mining import prepare_links
from silsilah.storage.atomic import FilePath, atomic_path

NETWORK_FORMATS = (".graphml", ".gexf")
_HEARING_TERMS = ["told", "informed", "heard", "read", "asked"]
_XML_CONTROL_CHARACTERS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]"


def build_network(links: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The narrators of `links` and who narrated from whom, as `(nodes, edges)`.

    `nodes` has `id`, `label`, `narrator`, `hadith_count`, `rank` and `died`. `edges` has `teacher`
    and `student`, which are ids of nodes, and counts of hadith: `count` in all, `heard` with a term
    of direct hearing, and `from` with "from" only. No edge joins a narrator to himself.
    """
    prepared = prepare_links(links)
    terms = links["term"].gather(prepared["link"]) if "term" in links.columns else None
    prepared = prepared.with_columns(term=pl.lit(terms).cast(pl.String))
    nodes = (
        prepared.group_by(id="item")
        .agg(pl.first("label", "narrator"), hadith_count=pl.col("text_id").n_unique())
        .cast({"narrator": pl.Int64})
        .sort("hadith_count", "id", descending=[True, False])
    )
    details = pl.DataFrame(schema={"id": pl.Int64, "rank": pl.Int64, "died": pl.Int64})
    if nodes["narrator"].count():
        details = narrators.register().select(details.columns).cast(details.schema)
    nodes = nodes.join(
        details.rename({"id": "narrator"}), "narrator", "left", maintain_order="left"
    )

    is_adjacent = (pl.col("chain_id").shift(-1) == pl.col("chain_id")) & (
        pl.col("position").shift(-1) == pl.col("position") + 1
    )
    edges = (
        prepared.with_columns(teacher="item", student=pl.col("item").shift(-1))
        .filter(is_adjacent, pl.col("teacher") != pl.col("student"))
        .group_by("teacher", "student", "text_id")
        .agg(
            heard=pl.col("term").is_in(_HEARING_TERMS).any(),
            has_from=pl.col("term").eq("from").any(),
        )
        .group_by("teacher", "student")
        .agg(
            pl.len().alias("count"),
            pl.sum("heard"),
            (pl.col("has_from") & ~pl.col("heard")).sum().alias("from"),
        )
        .sort("count", "teacher", "student", descending=[True, False, False])
    )
    return nodes, edges


def write_network(nodes: pl.DataFrame, edges: pl.DataFrame, path: FilePath) -> None:
    """Write the result of `build_network` as a directed graph, to a .graphml or .gexf file."""
    suffix = Path(path).suffix.lower()
    if suffix not in NETWORK_FORMATS:
        raise ParameterError(
            f"{quote_value(path)} must end in {' or '.join(NETWORK_FORMATS)}.",
            parameter="path",
            value=path,
        )
    try:
        import networkx
    except ImportError:
        raise SilsilahError(
            'GraphML and GEXF need networkx. Install it with pip install ".[network]" in a clone.'
        ) from None
    graph = networkx.DiGraph()
    for node in _list_attributes(nodes):
        graph.add_node(node.pop("id"), **node)
    for edge in _list_attributes(edges.with_columns(weight="count")):
        graph.add_edge(edge.pop("teacher"), edge.pop("student"), **edge)
    write = networkx.write_graphml if suffix == ".graphml" else networkx.write_gexf
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        write(graph, file)


def _list_attributes(frame: pl.DataFrame) -> list[dict[str, Any]]:
    """Return the rows without nulls and control characters, which neither format can hold."""
    cleaned = frame.with_columns(pl.col(pl.String).str.replace_all(_XML_CONTROL_CHARACTERS, ""))
    return [
        {name: value for name, value in row.items() if value is not None}
        for row in cleaned.iter_rows(named=True)
    ]
