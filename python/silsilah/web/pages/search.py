"""Search by words, and opening a record by its book and number."""

from http import HTTPStatus

from starlette.responses import RedirectResponse, Response

from silsilah.errors import SilsilahError
from silsilah.hadith import catalog, search, sources
from silsilah.hadith.schema import Numbering
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError, convert_error
from silsilah.web.pages.record_list import list_records
from silsilah.web.selection import parse_books, resolve_book

# Vowel marks nearly double the length of Arabic words.
_MAX_QUERY_LENGTH = 600


def search_words(context: RequestContext) -> Response:
    books = parse_books(context)
    try:
        query = context.get_field("q", _MAX_QUERY_LENGTH)
        if not query:
            return context.render_page("search.html", {"books": books})
        if response := redirect_to_citation(context, query):
            return response
        language = search.detect_language(query)
        context.state.prepare_search(language)
        matches = search.search_texts(query, books=books or context.state.searchable_books)
        language = next(iter(matches["language"]), language)
        records = list_records(context, matches, language, query)
        return context.build_response("search.html", books=books, records=records)
    except (HTTPError, SilsilahError) as exception:
        error = convert_error(exception)
        return context.render_page("search.html", {"books": books, "error": error}, error.status)


def open_record(context: RequestContext) -> Response:
    book, number = resolve_book(context.get_field("book")), context.get_field("number")
    numbering = context.get_choice("numbering", tuple(Numbering))
    return _redirect_to_record(context, f"{book}:{number}", numbering)


def redirect_to_citation(context: RequestContext, query: str) -> Response | None:
    """Return a redirect to the record that `query` cites, or None if it is not a citation."""
    if catalog.parse_citation(query) is None:
        return None
    return _redirect_to_record(context, query, context.get_choice("numbering", tuple(Numbering)))


def _redirect_to_record(context: RequestContext, citation: str, numbering: str) -> Response:
    record = sources.resolve_citation(citation, numbering).row(0, named=True)
    parsed = catalog.parse_citation(citation, numbering)
    selector = parsed.selectors[0] if parsed else None
    # A printed number keeps its own URL, which also covers its lettered parts.
    if selector and selector.numbering is Numbering.STANDARD:
        url = context.build_url(f"/{record['book']}:{selector.text.replace(' ', '')}")
    else:
        url = context.build_record_url(record["book"], record["number"], record["citation"]) or "/"
    return RedirectResponse(url, HTTPStatus.SEE_OTHER)
