"""The explorer's routes, and how each kind of failure becomes a page."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from http import HTTPStatus
from importlib.resources import files

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from silsilah.errors import SilsilahError
from silsilah.hadith import Workspace
from silsilah.web.background import NotReadyError
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError, convert_error
from silsilah.web.limits import read_form
from silsilah.web.pages import (
    about,
    compare,
    evidence,
    explore,
    hadith,
    narrator,
    quotes,
    search,
    tradition,
)
from silsilah.web.security import LOOPBACK_NAMES, SecurityHeaders
from silsilah.web.state import AppState

_RELOAD_SECONDS = 2
# The types are explicit because some systems map .js to text/plain, which `nosniff` would block.
_STATIC_FILES = {
    "explorer.js": "text/javascript",
    "icon.svg": "image/svg+xml",
    "style.css": "text/css",
}

type View = Callable[[RequestContext], Response]


def create_app(hosts: Sequence[str] = (), workspace: Workspace | None = None) -> Starlette:
    """Return the explorer as an ASGI application. It answers to loopback names and to `hosts`."""
    app = Starlette(
        routes=[
            _create_route("/", explore.show_front_page),
            _create_route("/suggest", explore.suggest_names),
            _create_route("/evidence", evidence.show_evidence),
            _create_route("/find", quotes.find_anything),
            _create_route("/check", quotes.check_quotes, "POST"),
            _create_route("/tradition", tradition.show_tradition),
            _create_route("/compare", compare.compare_wordings),
            _create_route("/hadith/{book}/{number}", hadith.show_numbered_record),
            _create_route("/paste", hadith.show_pasted_text, "POST"),
            _create_route("/narrator/{id}", narrator.show_narrator),
            _create_route("/search", search.search_words),
            _create_route("/go", search.open_record),
            _create_route("/about", about.show_about),
            _create_route("/{book}:{label}", hadith.show_cited_record),
            *(_create_static_route(*file) for file in _STATIC_FILES.items()),
        ],
        middleware=[
            Middleware(SecurityHeaders),
            Middleware(
                TrustedHostMiddleware, allowed_hosts=[*LOOPBACK_NAMES, *hosts], www_redirect=False
            ),
        ],
        exception_handlers={
            HTTPError: _render_error,
            SilsilahError: _render_error,
            HTTPStatus.NOT_FOUND: _render_error,
            NotReadyError: _render_waiting_page,
        },
        lifespan=_warm_up,
    )
    app.state.app_state = AppState(workspace or Workspace())
    return app


@asynccontextmanager
async def _warm_up(app: Starlette) -> AsyncIterator[None]:
    app.state.app_state.start_warm_up()
    yield


def _create_route(path: str, view: View, *other_methods: str) -> Route:
    def call_view(context: RequestContext) -> Response:
        with context.state.workspace.activate():
            return view(context)

    async def handle_request(request: Request) -> Response:
        context = RequestContext(request)
        if request.method == "POST":
            context.form = await read_form(request)
        return await run_in_threadpool(call_view, context)

    return Route(path, handle_request, methods=["GET", *other_methods])


def _create_static_route(name: str, media_type: str) -> Route:
    path = str(files(__package__) / "static" / name)
    return Route(f"/static/{name}", lambda _: FileResponse(path, media_type=media_type))


def _render_error(request: Request, exception: Exception) -> Response:
    if isinstance(exception, HTTPError | SilsilahError):
        error = convert_error(exception)
    else:
        error = HTTPError(HTTPStatus.NOT_FOUND, "There is no page at this address.")
    return RequestContext(request).render_page("error.html", {"error": error}, error.status)


def _render_waiting_page(request: Request, exception: Exception) -> Response:
    variables = {"pending_task": str(exception)}
    response = RequestContext(request).render_page("waiting.html", variables, HTTPStatus.ACCEPTED)
    response.headers["Refresh"] = str(_RELOAD_SECONDS)
    return response
