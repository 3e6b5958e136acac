"""Downloading a file whose size and SHA-256 are known."""

import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from silsilah.errors import DownloadError, StorageError
from silsilah.storage.atomic import atomic_path

TIMEOUT_SECONDS = 30
MAX_RETRIES = 4
MAX_RETRY_DELAY_SECONDS = 60
BACKOFF_SECONDS = 0.5
_RETRY_STATUSES = (429, 500, 502, 503, 504)
_CHUNK_BYTES = 1 << 16


class RemoteFile(NamedTuple):
    """A file's address, with the size in bytes and the SHA-256 that its content must have."""

    url: str
    size: int
    sha256: str


def verify_file(path: Path, remote: RemoteFile) -> bool:
    """Return whether `path` is readable and has the SHA-256 of `remote`."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == remote.sha256
    except OSError:
        return False


def download_file(
    remote: RemoteFile, path: Path, report_progress: Callable[[int], object] = int
) -> None:
    """Save `remote` as `path`, completely or not at all. `report_progress` receives byte counts."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(
            f"cannot create {path.parent}: {error.strerror or error}. "
            "Set SILSILAH_CACHE to a writable directory.",
            value=path,
        ) from error
    with atomic_path(path) as temporary:
        with temporary.open("wb") as file:
            for chunk in _stream_content(remote.url, path):
                report_progress(file.write(chunk))
                if file.tell() > remote.size:
                    break
        if not verify_file(temporary, remote):
            raise DownloadError(
                f"the download of {path.name} has an unexpected SHA-256 and was discarded. Run "
                f"again, on another network if this repeats, or save {remote.url} as {path}.",
                value=remote.url,
            )


def _stream_content(url: str, path: Path) -> Iterator[bytes]:
    import requests
    from requests.adapters import HTTPAdapter
    from urllib3.util import Retry

    retry = Retry(
        total=MAX_RETRIES,
        connect=1,
        read=1,
        other=0,
        status_forcelist=_RETRY_STATUSES,
        backoff_factor=BACKOFF_SECONDS,
        retry_after_max=MAX_RETRY_DELAY_SECONDS,
        raise_on_status=False,
    )
    try:
        with requests.Session() as session:
            session.mount(url, HTTPAdapter(max_retries=retry))
            with session.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
                response.raise_for_status()
                yield from response.iter_content(_CHUNK_BYTES)
    except requests.RequestException as error:
        raise DownloadError(
            f"cannot download {path.name}: {_describe_failure(error)}, or save {url} as {path}.",
            value=url,
        ) from error


def _describe_failure(error: Exception) -> str:
    import requests

    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = f"the server answered {error.response.status_code} {error.response.reason}"
        if error.response.status_code in _RETRY_STATUSES:
            return f"{status} after {MAX_RETRIES} retries. Run again later"
        return f"{status}. Upgrade silsilah"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate could not be verified. Check the proxy settings"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the connection was closed early. Run again"
    return "the server did not answer. Check the connection and run again"
