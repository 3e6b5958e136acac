"""The hadith behind a count: those of a narrator, a step or a rule, with their themes."""

from http import HTTPStatus
from urllib.parse import urlencode

import polars as pl
from starlette.responses import Response

from silsilah.hadith import figures, mining
from silsilah.web.context import RequestContext
from silsilah.web.errors import MAX_ECHO_LENGTH, HTTPError
from silsilah.web.pages.explore import parse_min_support
from silsilah.web.pages.record_list import list_records
from silsilah.web.rule_index import NameEntry, RuleIndex
from silsilah.web.selection import Selection

MAX_RUN_LENGTH = 40
MAX_CHART_THEMES = 12
NO_THEME = "-"


def show_evidence(context: RequestContext) -> Response:
    selection = Selection.parse_query(context)
    index = selection.get_rule_index()
    keys = context.query.getlist("run")
    if not 0 < len(keys) <= MAX_RUN_LENGTH:
        raise HTTPError(
            HTTPStatus.BAD_REQUEST,
            "The address must name from 1 to %(limit)s narrators.",
            limit=MAX_RUN_LENGTH,
        )
    run = [_resolve_name(index, key) for key in keys]
    through_key = context.get_field("through")
    through = _resolve_name(index, through_key) if through_key else None
    items = [name.item for name in run]
    chains = mining.select_chains(index.prepared, through.item) if through else index.prepared
    records = mining.find_run_hadith(chains, items)

    # Only a rule's link carries the support at which it was mined.
    rules = []
    if "support" in context.query:
        candidates = index.filter_rules(parse_min_support(context), 0, items[-1])
        rules = candidates.filter(pl.col("run") == items).to_dicts()

    theme = context.get_field("theme")
    theme_key = mining.compute_theme_key(pl.col("theme").fill_null(NO_THEME))
    listed = (
        records.filter(theme_key == mining.compute_theme_key(pl.lit(theme))) if theme else records
    )
    base_url = context.modify_url(theme=None, page=None, download=None)
    return context.build_response(
        "evidence.html",
        selection=selection,
        run=run,
        through=through,
        rule=next(iter(rules), None),
        total=len(records),
        themes=build_theme_section(context, records, base_url),
        theme=theme,
        records=list_records(context, listed, selection.language),
    )


def build_theme_section(
    context: RequestContext, records: pl.DataFrame, evidence_url: str
) -> dict[str, object]:
    """Return the chart and the table of the themes of `records`, whose page is `evidence_url`."""
    counts = mining.count_themes(records)
    context.register_table("themes", lambda: counts)

    def build_theme_url(theme: str) -> str:
        return f"{evidence_url}&{urlencode({'theme': theme})}#hadith"

    def draw_chart(has_links: bool) -> str:
        bars = counts.head(MAX_CHART_THEMES).rows()
        hrefs = [build_theme_url(theme) for theme, _ in bars] if has_links else None
        title, axis = context.gettext("Themes"), context.gettext("Hadith")
        return figures.draw_theme_chart(bars, title, axis, hrefs)

    return {
        "chart": context.register_figure("themes", draw_chart),
        "counts": [(theme, count, build_theme_url(theme)) for theme, count in counts.iter_rows()],
        "unknown_count": records["theme"].null_count(),
        "unknown_url": build_theme_url(NO_THEME),
    }


def _resolve_name(index: RuleIndex, key: str) -> NameEntry:
    if (name := index.get_name(key)) is None:
        raise HTTPError(
            HTTPStatus.NOT_FOUND,
            "No narrator “%(value)s” was found in these books.",
            value=key[:MAX_ECHO_LENGTH],
        )
    return name
