"""A tradition: its narrations by wording, its common links and the figure of its routes."""

from http import HTTPStatus

import polars as pl
from starlette.responses import Response

from silsilah.hadith import catalog, corroboration, figures, reports, sources
from silsilah.hadith.languages import LANGUAGES
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError
from silsilah.web.limits import MAX_FIELD_LENGTH, MAX_QUOTE_LENGTH
from silsilah.web.pages.record_list import truncate_matn

MAX_EDITS = 200
_EXCERPT_WORDS = 28


def show_tradition(context: RequestContext) -> Response:
    query = context.get_field("q", MAX_QUOTE_LENGTH)
    if not query:
        return context.render_page("home.html", {})
    additions, removals = (get_citations(context, field, MAX_EDITS) for field in ("add", "remove"))
    context.state.prepare_register()
    context.state.prepare_parallels()
    with context.state.limiter.acquire():
        whole_study = reports.study_tradition(
            sources.resolve_citation(query) if catalog.parse_citation(query) else query,
            books=context.state.searchable_books,
            include=additions,
            exclude=removals,
        )
        companion_counts = whole_study.narrations["companion_id"].drop_nulls().value_counts()
        companions = dict(
            companion_counts.sort(-pl.col("count").cast(pl.Int64), "companion_id").rows()
        )
        companion = context.get_choice("companion", ("", *map(str, companions)))
        study = whole_study.select_companion(int(companion)) if companion else whole_study
        variables = _describe_study(context, study) if len(study.narrations) else {}
    return context.build_response(
        "tradition.html",
        query=query,
        additions=additions,
        removals=removals,
        companions=companions,
        people=reports.get_people(
            [*companions, *study.common_links["companion_id"], *study.common_links["narrator"]],
            context.locale,
        ),
        narration_count=len(study.narrations),
        **variables,
    )


def get_citations(context: RequestContext, field: str, max_count: int) -> list[str]:
    """Return the distinct values of a repeated field."""
    citations = list(dict.fromkeys(filter(None, map(str.strip, context.query.getlist(field)))))
    if len(citations) > max_count or any(len(each) > MAX_FIELD_LENGTH for each in citations):
        raise HTTPError(HTTPStatus.BAD_REQUEST, "Choose at most %(limit)s hadith.", limit=max_count)
    return citations


def _describe_study(context: RequestContext, study: reports.TraditionStudy) -> dict[str, object]:
    narrations = study.narrations
    script = context.get_choice("script", tuple(dict.fromkeys([context.language, *LANGUAGES])))
    context.register_table("narrations", lambda: narrations.drop("row"))
    context.register_table("common-links", lambda: study.common_links)

    def draw_figure(has_links: bool) -> str:
        if not has_links:
            return reports.draw_tradition(study, script)
        return reports.draw_tradition(
            study,
            script,
            get_narrator_url=lambda narrator: context.build_url(f"/narrator/{narrator}"),
            get_record_url=context.build_record_url,
        )

    clusters = {
        figures.format_cluster_label(cluster): [
            (row, truncate_matn(row["matn"] or "", _EXCERPT_WORDS)) for row in rows.to_dicts()
        ]
        for (cluster,), rows in narrations.partition_by("cluster", as_dict=True).items()
    }
    return {
        "book_count": narrations["book"].n_unique(),
        "route_count": study.links.select("row", "chain").n_unique() if len(study.links) else 0,
        "clusters": clusters,
        "common_links": study.common_links.with_columns(
            is_partial=pl.col("role") == corroboration.PARTIAL_COMMON_LINK
        ).to_dicts(),
        "script": script,
        "figure": context.register_figure("tradition", draw_figure) if len(study.links) else None,
    }
