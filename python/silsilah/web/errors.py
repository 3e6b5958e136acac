"""Requests that are not served, with messages that are translated when the page is rendered."""

from http import HTTPStatus

from silsilah.errors import DownloadError, SilsilahError
from silsilah.i18n import Translator, mark_translatable

MAX_ECHO_LENGTH = 200


class HTTPError(Exception):
    """A response `status`, and an English `message` with the `values` of its placeholders."""

    needs_download = False

    def __init__(self, status: int, message: str, **values: object) -> None:
        super().__init__(message % values)
        self.status = status
        self.message = message
        self.values = values

    def format_message(self, translator: Translator) -> str:
        values = {
            name: translator.format_number(value) if isinstance(value, int) else value
            for name, value in self.values.items()
        }
        return translator.gettext(self.message, **values)


class MissingDataError(HTTPError):
    """The request needs a file that has not been downloaded."""

    needs_download = True

    def __init__(self) -> None:
        message = mark_translatable("This needs data files that have not been downloaded.")
        super().__init__(HTTPStatus.NOT_FOUND, message)


def convert_error(error: HTTPError | SilsilahError) -> HTTPError:
    """Wrap an error of the library, whose own message is in English."""
    if isinstance(error, HTTPError):
        return error
    if isinstance(error, DownloadError):
        return MissingDataError()
    return HTTPError(HTTPStatus.BAD_REQUEST, "This could not be done: %(cause)s", cause=str(error))
