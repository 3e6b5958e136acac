"""The parts of a hadith's page that show its narrators, its chains and its parallels."""

from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from silsilah.hadith import catalog, corroboration, figures, reports
from silsilah.svg import Node
from silsilah.web.context import RequestContext
from silsilah.web.graph_nodes import annotate_node
from silsilah.web.pages.record_list import truncate_matn
from silsilah.web.selection import Selection

_EXCERPT_WORDS = 24


class TextSpan(NamedTuple):
    """A part of a text. A narrator's name links to `href`, if he has a page."""

    text: str
    is_narrator: bool = False
    href: str | None = None


def mark_narrators(
    context: RequestContext, text: str, links: pl.DataFrame | None
) -> list[TextSpan]:
    """Split the whole of `text` at the names in `links`."""
    spans, offset = [], 0
    for link in [] if links is None else links.drop_nulls("start").sort("start").to_dicts():
        if link["start"] >= offset:
            name = text[link["start"] : link["end"]]
            spans.append(TextSpan(text[offset : link["start"]]))
            spans.append(TextSpan(name, True, _build_narrator_url(context, link)))
            offset = link["end"]
    return [*spans, TextSpan(text[offset:])]


def describe_chains(context: RequestContext, links: pl.DataFrame) -> dict[str, object] | None:
    if links.is_empty():
        return None
    context.register_table("chains", lambda: links.drop("row"))
    rows = links.to_dicts()
    people = reports.get_people([row.get("narrator") for row in rows], context.locale)
    mentions = {(row["name"], row.get("narrator")): row for row in rows}
    return {
        "graph": _draw_chains(context, links, people),
        "count": links["chain"].n_unique(),
        "routes": set(links["route"]),
        "is_identified": "narrator" in links.columns,
        "mentions": [
            (row, people.get(row.get("narrator")), _build_narrator_url(context, row))
            for row in mentions.values()
        ],
    }


def describe_parallels(context: RequestContext, frame: pl.DataFrame) -> dict[str, object]:
    state = context.state
    state.prepare_search(frame["language"].item())
    state.prepare_parallels()
    parallels = corroboration.parallels(
        frame, identify=state.has_register, books=state.searchable_books
    )
    context.register_table("parallels", lambda: parallels.drop("row", "itself"))
    rows = [(row, truncate_matn(row["matn"] or "", _EXCERPT_WORDS)) for row in parallels.to_dicts()]
    return {"rows": rows}


def _build_narrator_url(context: RequestContext, link: dict[str, Any]) -> str | None:
    """Return the person's page if he is identified, or else that of the name as written."""
    if link.get("narrator") is not None:
        return context.build_url(f"/narrator/{link['narrator']}")
    if link["kind"] != "named":
        return None
    is_core = link["book"] is None or link["book"] in catalog.get_core_books()
    books = () if is_core else (link["book"],)
    selection = Selection(context, books, link["language"], is_identified=False)
    return selection.build_url("/", q=link["name"])


def _draw_chains(
    context: RequestContext, links: pl.DataFrame, people: dict[int | None, reports.Person]
) -> str:
    nodes, edges = figures.chain_graph(links)
    hrefs = {
        link.get("narrator") or link["name"]: _build_narrator_url(context, link)
        for link in links.to_dicts()
    }

    def describe_node(node: figures.NarratorNode, has_links: bool) -> Node:
        href = hrefs.get(node.narrator or node.label) if has_links else None
        if "narrator" not in links.columns:
            return replace(node, href=href)
        return annotate_node(
            replace(node, href=href), people.get(node.narrator), context.translator
        )

    title = context.gettext("The chains of this hadith")
    return context.register_figure(
        "chains",
        lambda has_links: figures.draw_graph(
            [describe_node(node, has_links) for node in nodes], edges, title
        ),
    )
