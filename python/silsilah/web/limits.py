"""Limits on the size of a request and on the number of expensive requests at once."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from http import HTTPStatus
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request

from silsilah.web.errors import HTTPError

MAX_FIELD_LENGTH = 200
MAX_QUOTE_LENGTH = 5_000
MAX_PASTE_LENGTH = 50_000
# Form encoding takes three bytes for each byte of UTF-8, and a character has up to four.
_MAX_BODY_BYTES = 12 * MAX_PASTE_LENGTH + 1000


async def read_form(request: Request) -> dict[str, str]:
    """Return the fields of a posted form. Reading stops once the body exceeds the limit."""
    body = bytearray()
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > _MAX_BODY_BYTES:
                raise create_paste_error()
    except ClientDisconnect:
        raise HTTPError(HTTPStatus.BAD_REQUEST, "The form arrived incomplete.") from None
    return dict(parse_qsl(body.decode(errors="replace")))


def create_paste_error() -> HTTPError:
    return HTTPError(
        HTTPStatus.CONTENT_TOO_LARGE,
        "The text is longer than %(limit)s characters. Paste less at a time.",
        limit=MAX_PASTE_LENGTH,
    )


class ConcurrencyLimiter:
    """Lets `max_active` requests do expensive work at once, and `max_queued` wait.

    The queue is shorter than the server's thread pool, so cheap pages always get a thread.
    """

    def __init__(self, max_active: int = 2, max_queued: int = 28) -> None:
        self._active = threading.Semaphore(max_active)
        self._admitted = threading.Semaphore(max_active + max_queued)

    @contextmanager
    def acquire(self, lock: AbstractContextManager[object] | None = None) -> Iterator[None]:
        """Wait for `lock`, if given, and then for a slot. Raise an error if the queue is full."""
        if not self._admitted.acquire(blocking=False):
            raise HTTPError(
                HTTPStatus.SERVICE_UNAVAILABLE,
                "The server is busy with other queries. Try again in a moment.",
            )
        try:
            with lock or nullcontext(), self._active:
                yield
        finally:
            self._admitted.release()
