"""Chains as one graph, from the earliest narrator to the latest."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from silsilah.hadith.mining import prepare_links
from silsilah.hadith.schema import Route
from silsilah.svg import Edge, Node, check_figure_path, draw_graph, save_figure

__all__ = ["NarratorNode", "chain_graph", "check_figure_path", "draw_graph", "save_figure"]

_UNSTATED_ROUTES = (Route.SUSPENDED, Route.DOUBTFUL)


@dataclass(frozen=True)
class NarratorNode(Node):
    """A node with the register id of its narrator, if he is identified."""

    narrator: int | None = None


def chain_graph(links: pl.DataFrame) -> tuple[list[NarratorNode], list[Edge]]:
    """Join the chains in `links` where they share a narrator.

    A node's key is its item in rules. An edge is dashed if it is only on suspended or doubtful
    routes.
    """
    nodes: dict[str, NarratorNode] = {}
    is_stated: dict[tuple[str, str], bool] = {}
    prepared = prepare_links(links).drop_nulls("item")
    chains = prepared.group_by("chain_id", maintain_order=True).agg(
        "item", "label", "narrator", pl.first("route")
    )
    for _, items, labels, narrators, route in chains.iter_rows():
        keys, occurrences = [], Counter[str]()
        for item, label, narrator in zip(items, labels, narrators, strict=True):
            # A name that occurs twice in one chain is two people.
            occurrences[item] += 1
            keys.append(item if occurrences[item] == 1 else f"{item} ({occurrences[item]})")
            nodes.setdefault(keys[-1], NarratorNode(keys[-1], label, narrator=narrator))
        for pair in pairwise(keys):
            is_stated[pair] = is_stated.get(pair, False) or route not in _UNSTATED_ROUTES
    edges = [Edge(*pair, dashed=not stated) for pair, stated in is_stated.items()]
    return list(nodes.values()), edges
