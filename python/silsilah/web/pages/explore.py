"""The front page, a narrator's chains and rules, and the suggestions for typing a name."""

import re
import tempfile
from dataclasses import replace
from decimal import Decimal
from functools import partial
from http import HTTPStatus
from pathlib import Path

import polars as pl
from starlette.responses import JSONResponse, Response

from silsilah.errors import SilsilahError
from silsilah.hadith import corroboration, mining, reports
from silsilah.svg import Edge, Node, draw_graph
from silsilah.tables import isolate_text
from silsilah.web.background import NotReadyError
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError, convert_error
from silsilah.web.graph_nodes import annotate_node
from silsilah.web.rule_index import DEFAULT_SUPPORT, NameEntry, RuleIndex
from silsilah.web.selection import CHAIN_LANGUAGES, Selection

DEFAULT_CONFIDENCE = 0.001
RULES_PER_PAGE = 25
MAX_SUGGESTIONS = 8
MAX_NAMESAKES = 4
_SORT_COLUMNS = ("count", "support", "confidence", "lift")
_SHARE = re.compile(r"(\d*\.?\d+(?:e-\d{1,2})?) ?(%?)", re.ASCII | re.IGNORECASE)


def show_front_page(context: RequestContext) -> Response:
    """Show the search box or, if the URL has any field, the rules."""
    if not context.query.keys() - {"ui"}:
        return context.render_page("home.html", {})
    selection = Selection.parse_query(context)
    form = {
        "selection": selection,
        "languages": CHAIN_LANGUAGES,
        "defaults": (DEFAULT_SUPPORT, DEFAULT_CONFIDENCE),
        "subject": None,
    }
    try:
        return context.build_response("explore.html", **form | _query_rules(context, selection))
    except (HTTPError, SilsilahError) as exception:
        error = convert_error(exception)
        return context.render_page("explore.html", form | {"error": error}, error.status)


def suggest_names(context: RequestContext) -> Response:
    query, names = context.get_field("q"), []
    if query:
        try:
            index = Selection.parse_query(context).get_rule_index()
        except NotReadyError:
            return JSONResponse([])
        names = index.search_names(query, MAX_SUGGESTIONS).names
    notes = describe_names(context, names)
    return JSONResponse(
        [{"key": name.key, "name": name.label, "note": notes[name]} for name in names]
    )


def parse_min_support(context: RequestContext) -> float:
    support = _parse_share(context, "support", DEFAULT_SUPPORT)
    if support == 0:
        raise HTTPError(HTTPStatus.BAD_REQUEST, "The minimum support must be above 0.")
    return support


def describe_names(context: RequestContext, names: list[NameEntry]) -> dict[NameEntry, str]:
    """Return what distinguishes each of `names` from his namesakes."""
    people = reports.get_people([name.narrator for name in names], context.locale)
    notes = {}
    for name in names:
        count = context.translator.format_number(name.hadith)
        parts = [context.gettext("%(count)s hadith", count=count)]
        if person := people.get(name.narrator):
            description = reports.describe_person(person, context.translator)
            parts = [description, *parts, isolate_text(person["arabic"] or "")]
        notes[name] = " · ".join(filter(None, parts))
    return notes


def _parse_share(context: RequestContext, field: str, default: float) -> float:
    value = context.get_field(field)
    if not value:
        return default
    match = _SHARE.fullmatch(value.replace(",", "."))
    if not match or (share := Decimal(match[1]) / (100 if match[2] else 1)) > 1:
        raise HTTPError(
            HTTPStatus.BAD_REQUEST,
            "“%(value)s” is not a share. Give support and confidence from 0 to 1, as in 0.001, "
            "or as a percentage.",
            value=value,
        )
    return float(share)


def _query_rules(context: RequestContext, selection: Selection) -> dict[str, object]:
    support = parse_min_support(context)
    confidence = _parse_share(context, "confidence", DEFAULT_CONFIDENCE)
    sort = context.get_choice("sort", _SORT_COLUMNS)
    order = context.get_choice("order", ("descending", "ascending"))
    index = selection.get_rule_index()
    subject, namesakes = _resolve_subject(context, index)
    variables: dict[str, object] = {
        "subject": subject,
        "namesakes": describe_names(context, namesakes),
    }
    if subject is None and (query := context.get_field("q") or context.get_field("narrator")):
        return variables | {"unknown_name": query}

    rules = index.filter_rules(support, confidence, subject.item if subject else None)
    rules = rules.sort(sort, descending=order == "descending", maintain_order=True)
    context.register_table("rules", lambda: _split_runs(rules))
    for suffix in corroboration.NETWORK_FORMATS:
        context.register_download(f"network{suffix}", partial(_serialize_network, index, suffix))
    page = context.paginate_rows(rules, RULES_PER_PAGE)
    variables |= {
        "total": len(rules),
        "hadith_count": index.hadith_count,
        "page": page,
        "names": index.get_names([item for run in page.rows["run"].to_list() for item in run]),
        "support": support,
        "sort": sort,
        "order": order,
    }
    if subject is not None:
        person = reports.get_people([subject.narrator], context.locale).get(subject.narrator)
        variables |= {
            "person": person,
            "description": person and reports.describe_person(person, context.translator),
            "graph": _draw_common_chains(selection, index, subject),
        }
    return variables


def _resolve_subject(
    context: RequestContext, index: RuleIndex
) -> tuple[NameEntry | None, list[NameEntry]]:
    """Return the requested narrator, if that is clear, and others who may have been meant."""
    query, selected = context.get_field("q"), index.get_name(context.get_field("narrator"))
    # The form keeps the last selection in a hidden field, which newly typed text overrides.
    if selected and (query == selected.label or "q" not in context.query):
        return selected, []
    if not query:
        return None, []
    names, is_confident = index.search_names(query, MAX_SUGGESTIONS)
    return (names[0], names[1 : 1 + MAX_NAMESAKES]) if is_confident else (None, names)


def _split_runs(rules: pl.DataFrame) -> pl.DataFrame:
    run = pl.col("run")
    return rules.select(
        run.list.head(run.list.len() - 1).alias("antecedent"),
        run.list.last().alias("consequent"),
        pl.exclude("run"),
    )


def _serialize_network(index: RuleIndex, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, f"network{suffix}")
        corroboration.write_network(*corroboration.build_network(index.links), path)
        return path.read_bytes()


def _draw_common_chains(selection: Selection, index: RuleIndex, subject: NameEntry) -> str:
    context = selection.context
    steps = mining.select_common_steps(index.prepared, subject.item).rows()
    items = list(dict.fromkeys([*(item for step in steps for item in step[:2]), subject.item]))
    names = index.get_names(items)
    people = reports.get_people([name.narrator for name in names.values()], context.locale)
    title = context.gettext("Common chains through %(name)s", name=subject.label)

    def draw_figure(has_links: bool) -> str:
        nodes = []
        for name in (names[item] for item in items):
            node = Node(name.item, name.label, emphasis=name == subject)
            if selection.is_identified:
                node = annotate_node(node, people.get(name.narrator), context.translator)
            href = context.modify_url(narrator=name.key, q=None, page=None)
            nodes.append(replace(node, href=href) if has_links else node)
        edges = []
        for teacher, student, count in steps:
            through = None if subject.item in (teacher, student) else subject.key
            href = selection.build_evidence_url(names[teacher], names[student], through=through)
            label = context.translator.format_number(count)
            edges.append(Edge(teacher, student, label, href if has_links else None))
        return draw_graph(nodes, edges, title)

    return context.register_figure("chains", draw_figure)
