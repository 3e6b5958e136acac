"""The front page's one box, and checking a list of quotes."""

from contextlib import suppress
from http import HTTPStatus
from typing import Any

import polars as pl
from starlette.responses import Response

from silsilah.errors import SilsilahError
from silsilah.hadith import corroboration, isnad, narrators, reports, search
from silsilah.web.background import NotReadyError
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError, convert_error
from silsilah.web.limits import MAX_PASTE_LENGTH, MAX_QUOTE_LENGTH, create_paste_error
from silsilah.web.pages.search import redirect_to_citation
from silsilah.web.sections import build_section
from silsilah.web.selection import Selection

MAX_SOURCES = 20
MAX_QUOTES = 500
_MAX_NAME_WORDS = 8
_MAX_AMBIGUOUS_WORDS = 4
_TRACED = ("found", "variant")
_MAX_PEOPLE = 5
_MIN_CHAIN_LINKS = 2


def find_anything(context: RequestContext) -> Response:
    """Open a citation, or list the narrators and the sources that the query may mean."""
    try:
        query = context.get_field("q", MAX_QUOTE_LENGTH)
        if not query:
            return context.render_page("home.html", {})
        if response := redirect_to_citation(context, query):
            return response
    except (HTTPError, SilsilahError) as exception:
        error = convert_error(exception)
        return context.render_page("home.html", {"error": error}, error.status)
    is_short = len(query.split()) <= _MAX_NAME_WORDS and len(query) <= narrators.MAX_NAME_LENGTH
    sources = build_section(lambda: _trace_quote(context, query))
    # Several words that a hadith has in this order are a quote, and are not looked up as a name.
    is_traced = sources.content is not None and sources.content["summary"]["status"] in _TRACED
    is_quote = is_traced and len(query.split()) > _MAX_AMBIGUOUS_WORDS
    people = _find_people(context, query) if is_short and not is_quote else []
    if sources.pending_task and not people:
        raise NotReadyError(sources.pending_task)
    has_chain = (
        not is_short and len(isnad.chains(pl.DataFrame({"text": [query]}))) >= _MIN_CHAIN_LINKS
    )
    return context.build_response(
        "find.html", query=query, people=people, sources=sources, has_chain=has_chain
    )


def check_quotes(context: RequestContext) -> Response:
    """Trace each line of a pasted column."""
    text = context.form.get("text", "")
    form: dict[str, object] = {"text": text, "limit": MAX_QUOTES}
    if context.request.method != "POST":
        return context.render_page("check.html", form)
    try:
        quotes = _split_quotes(text)
        for language in set(map(search.detect_language, quotes)):
            context.state.prepare_search(language)
        with context.state.limiter.acquire():
            sources = corroboration.find_sources(quotes, books=context.state.searchable_books)
        summary = corroboration.summarize_sources(sources, len(quotes))
        summary = summary.select(pl.Series("quote", quotes), pl.exclude("row"))
        context.register_table("quotes", lambda: summary)
        return context.build_response("check.html", **form, results=summary.to_dicts())
    except NotReadyError as exception:
        variables = form | {"pending_task": str(exception)}
        return context.render_page("check.html", variables, HTTPStatus.ACCEPTED)
    except (HTTPError, SilsilahError) as exception:
        error = convert_error(exception)
        return context.render_page("check.html", form | {"error": error}, error.status)


def _split_quotes(text: str) -> list[str]:
    if len(text) > MAX_PASTE_LENGTH:
        raise create_paste_error()
    quotes = [line.strip() for line in text.splitlines() if line.strip()]
    if not 0 < len(quotes) <= MAX_QUOTES:
        raise HTTPError(
            HTTPStatus.BAD_REQUEST,
            "Paste from 1 to %(limit)s quotes, one to a line.",
            limit=MAX_QUOTES,
        )
    return quotes


def _trace_quote(context: RequestContext, query: str) -> dict[str, Any]:
    context.state.prepare_search(search.detect_language(query))
    sources = corroboration.find_sources([query], MAX_SOURCES, books=context.state.searchable_books)
    context.register_table("sources", lambda: sources.drop("row"))
    return {
        "summary": corroboration.summarize_sources(sources, 1).row(0, named=True),
        "rows": sources.to_dicts(),
    }


def _find_people(context: RequestContext, query: str) -> list[dict[str, Any]]:
    """Return the name, description and URL of each narrator whom `query` matches closely."""
    if not context.state.has_register:
        selection = Selection(context, is_identified=False)
        with suppress(NotReadyError):
            names = selection.get_rule_index().search_names(query, _MAX_PEOPLE).names
            return [
                {
                    "name": name.label,
                    "description": "",
                    "url": selection.build_url("/", narrator=name.key),
                }
                for name in names
            ]
        return []
    context.state.prepare_register()
    matches = narrators.find_narrators(query, _MAX_PEOPLE)
    ids = matches.filter(pl.col("score") >= narrators.MIN_MATCH_SCORE)["id"]
    people = reports.get_people(ids, context.locale)
    return [
        {
            "name": people[key]["display_name"],
            "description": reports.describe_person(people[key], context.translator),
            "url": context.build_url(f"/narrator/{key}"),
        }
        for key in ids
    ]
