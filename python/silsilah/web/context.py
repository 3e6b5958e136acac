"""One request: its fields, its reader's language, and the page or file that answers it."""

import math
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import NamedTuple
from urllib.parse import quote, urlencode

import polars as pl
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from silsilah import svg, tables
from silsilah.hadith import catalog
from silsilah.hadith.languages import get_language
from silsilah.i18n import LOCALES, SOURCE_LOCALE, Translator
from silsilah.web.errors import MAX_ECHO_LENGTH, HTTPError
from silsilah.web.limits import MAX_FIELD_LENGTH
from silsilah.web.state import AppState
from silsilah.web.templating import get_environment

_MEDIA_TYPES = {
    "bib": "application/x-bibtex",
    "csv": "text/csv",
    "gexf": "application/xml",
    "graphml": "application/xml",
    "pdf": "application/pdf",
    "svg": "image/svg+xml",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


class Page(NamedTuple):
    """One page of a long table. Pages are numbered from 1."""

    rows: pl.DataFrame
    number: int
    last: int


class RequestContext:
    """A request as a view sees it. Everything that shapes a page is in its URL."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.state: AppState = request.app.state.app_state
        self.path = request.scope["path"]
        self.query = request.query_params
        self.form: dict[str, str] = {}
        self._url_locale = self.query.get("ui") if self.query.get("ui") in LOCALES else None
        browser_locale = request.headers.get("accept-language", "").lower()[:2]
        self.locale = self._url_locale or (
            browser_locale if browser_locale in LOCALES else SOURCE_LOCALE
        )
        self.language = get_language(self.locale).name
        self.translator = Translator(self.locale)
        self.gettext = self.translator.gettext
        self._downloads: dict[str, Callable[[], bytes]] = {}

    def get_field(self, name: str, max_length: int = MAX_FIELD_LENGTH) -> str:
        value = " ".join(self.query.get(name, "").split())
        if len(value) > max_length:
            raise HTTPError(
                HTTPStatus.BAD_REQUEST,
                "That is longer than %(limit)s characters. Shorten it.",
                limit=max_length,
            )
        return value

    def get_choice(self, name: str, choices: tuple[str, ...]) -> str:
        """Return the field `name`, which must be one of `choices` and defaults to the first."""
        value = self.get_field(name) or choices[0]
        if value not in choices:
            raise HTTPError(
                HTTPStatus.BAD_REQUEST,
                "“%(value)s” in the address is not one of: %(choices)s.",
                value=value,
                choices=", ".join(choices),
            )
        return value

    def paginate_rows(self, rows: pl.DataFrame, page_size: int) -> Page:
        last = max(1, math.ceil(len(rows) / page_size))
        requested = self.get_field("page")
        number = min(max(int(requested), 1), last) if requested.isdecimal() else 1
        return Page(rows.slice((number - 1) * page_size, page_size), number, last)

    def build_url(self, path: str, /, **fields: object) -> str:
        """Return a URL on this server, in the reader's language. A list repeats its field."""
        fields = {"ui": self._url_locale} | fields
        values = {name: value for name, value in fields.items() if value is not None}
        query = urlencode(values, doseq=True, safe=":")
        return f"{path}?{query}" if query else path

    def modify_url(self, /, **fields: object) -> str:
        """Return this page's URL with some fields replaced, or removed by None."""
        current = {name: self.query.getlist(name) for name in self.query}
        # An unknown path such as //host must not become a link to that host.
        return self.build_url("/" + quote(self.path.lstrip("/"), safe="/:"), **current | fields)

    def build_record_url(self, book: str, number: int, citation: str) -> str | None:
        """Return the URL of a record's page, or None if `book` is not a collection.

        That is its citation, unless an earlier record has the same one.
        """
        if book not in catalog.get_catalog():
            return None
        if number in self.state.get_repeated_citations(book):
            return self.build_url(f"/hadith/{book}/{number}")
        return self.build_url("/" + quote(citation, safe=":"))

    def format_citation(self, citation: str) -> str:
        return catalog.format_citation(citation, self.language)

    def register_download(self, file_name: str, serialize: Callable[[], bytes]) -> None:
        """Let `download=file_name` fetch the result of `serialize` instead of the page."""
        self._downloads[file_name] = serialize

    def register_table(self, name: str, build: Callable[[], pl.DataFrame]) -> None:
        """Offer a table as `name.csv` and `name.xlsx`."""
        # Excel reads CSV as UTF-8 only after a byte order mark.
        self.register_download(
            f"{name}.csv", lambda: b"".join(["\ufeff".encode(), *tables.iter_csv_chunks(build())])
        )
        self.register_download(
            f"{name}.xlsx", lambda: tables.serialize_workbook(tables.flatten_table(build()), name)
        )

    def register_figure(self, name: str, draw: Callable[[bool], str]) -> str:
        """Return `draw(True)`, with links. `name.svg` and `name.pdf` are drawn without them."""
        self.register_download(f"{name}.svg", lambda: svg.render_figure(draw(False), "svg"))
        self.register_download(f"{name}.pdf", lambda: svg.render_figure(draw(False), "pdf"))
        return draw(True)

    def build_response(self, template: str, /, **variables: object) -> Response:
        """Return the page, or the file of it that the field `download` names."""
        file_name = self.form.get("download") or self.get_field("download")
        if not file_name:
            return self.render_page(template, variables)
        if file_name not in self._downloads:
            raise HTTPError(
                HTTPStatus.NOT_FOUND,
                "This page has no file called “%(value)s”.",
                value=file_name[:MAX_ECHO_LENGTH],
            )
        with self.state.limiter.acquire():
            content = self._downloads[file_name]()
        return Response(
            content,
            headers={"Content-Disposition": f'attachment; filename="silsilah-{file_name}"'},
            media_type=_MEDIA_TYPES[file_name.rpartition(".")[2]],
        )

    def render_page(
        self, template: str, variables: Mapping[str, object], status: int = HTTPStatus.OK
    ) -> Response:
        with self.state.workspace.activate():
            page = get_environment(self.translator).get_template(template)
            content = page.render(variables, context=self, CATALOG=catalog.get_catalog())
        return HTMLResponse(content, status)
