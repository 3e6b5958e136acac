import hashlib
import json
import os
import stat
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from urllib3.util import retry

from silsilah import SilsilahError
from silsilah.hadith import sources
from silsilah.hadith.sources import manifest
from silsilah.storage import downloads
from silsilah.storage.store import Store

NAME = "hadith-api/malik.json"
BODY = json.dumps([{"number": 2, "arab": "عن نافع", "id": "dari [Nafi'] " * 20_000}]).encode()
SUCCESS = (200, BODY, {"Content-Length": len(BODY)})


class Handler(BaseHTTPRequestHandler):
    """Sends the server's `responses` in turn, and repeats the last."""

    def do_GET(self):
        self.server.paths.append(self.path)
        responses = self.server.responses
        status, body, headers = responses.pop(0) if len(responses) > 1 else responses[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cache_directory(tmp_path):
    return tmp_path / "cache [2027]"


@pytest.fixture
def server(monkeypatch, cache_directory):
    original = manifest.get_manifest()
    file = original.files[NAME]._replace(size=len(BODY), sha256=hashlib.sha256(BODY).hexdigest())
    for module in (manifest, sources):
        monkeypatch.setattr(module, "get_manifest", lambda: original._replace(files={NAME: file}))
    with HTTPServer(("127.0.0.1", 0), Handler) as server, Store(None, cache_directory).activate():
        server.paths, server.responses, server.delays = [], [SUCCESS], []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(manifest, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(retry.time, "sleep", server.delays.append)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield server
        server.shutdown()


def list_files(directory):
    return [path for path in directory.rglob("*") if path.is_file()]


def test_a_book_is_downloaded_once_from_its_commit(server, capfd):
    assert not sources.is_book_available("malik", "bahasa")
    for _ in range(2):
        assert sources.load("malik", "bahasa")["number"].to_list() == [2]
    commit = manifest.get_manifest().files[NAME].source.commit
    assert server.paths == [f"/gadingnst/hadith-api/{commit}/books/malik.json"]
    assert sources.is_book_available("malik", "bahasa")
    assert capfd.readouterr() == ("", "")


FAILURES = {
    "not found": ((404, b"", {}), "answered 404"),
    "truncated": ((200, BODY[:100_000], SUCCESS[2]), "closed early"),
    "truncated with no length": ((200, BODY[:100_000], {}), "unexpected SHA-256"),
    "altered": ((200, BODY.replace(b"N", b"M", 1), {}), "unexpected SHA-256"),
    "too long": ((200, BODY + b" ", {}), "unexpected SHA-256"),
}


@pytest.mark.parametrize(("response", "cause"), FAILURES.values(), ids=FAILURES.keys())
def test_a_failed_download_leaves_no_file(server, cache_directory, response, cause):
    server.responses = [response]
    with pytest.raises(SilsilahError, match=f"{cause}.*save http.*malik.json"):
        sources.get_data_file(NAME)
    assert list_files(cache_directory) == []
    server.responses = [SUCCESS]
    assert sources.get_data_file(NAME).read_bytes() == BODY


def test_retries_honour_retry_after_up_to_a_limit(server):
    server.responses = [(429, b"", {"Retry-After": 7}), (503, b"", {"Retry-After": 9999}), SUCCESS]
    assert sources.get_data_file(NAME).read_bytes() == BODY
    assert server.delays == [7, downloads.MAX_RETRY_DELAY_SECONDS]


def test_retries_are_bounded(server):
    server.responses = [(503, b"", {})]
    with pytest.raises(SilsilahError, match=r"503.*again later"):
        sources.get_data_file(NAME)
    assert len(server.paths) == downloads.MAX_RETRIES + 1


def test_an_unresponsive_server_times_out(server, monkeypatch, cache_directory):
    server.shutdown()  # The port stays open, and nothing answers.
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(SilsilahError, match="did not answer"):
        sources.get_data_file(NAME)
    assert list_files(cache_directory) == []


def test_an_interrupted_download_leaves_no_file(server, cache_directory):
    def raise_interrupt(_):
        raise KeyboardInterrupt

    remote = manifest.get_manifest().files[NAME].remote
    with pytest.raises(KeyboardInterrupt):
        downloads.download_file(remote, cache_directory / NAME, raise_interrupt)
    assert list_files(cache_directory) == []


@pytest.mark.skipif(os.name != "posix", reason="needs a umask")
def test_the_umask_decides_the_mode(server):
    previous = os.umask(0o027)
    try:
        assert stat.S_IMODE(sources.get_data_file(NAME).stat().st_mode) == 0o640
    finally:
        os.umask(previous)


def test_a_corrupt_copy_is_reported_and_replaced(server, command):
    assert command("data", "--download", "english")[0] == 0
    assert sources.list_data_files()["state"].to_list() == ["missing"]
    assert command("data", "--download")[0] == 0
    sources.get_data_file(NAME).write_bytes(b"[]")
    assert not sources.is_feature_available("indonesian")
    status, output, _ = command("data", terminal=True)
    assert status == 0
    assert "indonesian: 0 of 1 files here, 0.0 of 0.3 MB, 1 damaged" in output
    assert "CC BY-NC-SA 4.0" in output
    assert sources.get_data_file(NAME).read_bytes() == BODY


def test_an_unwritable_cache_is_named(server, cache_directory):
    cache_directory.write_text("a file where the directory should be")
    with pytest.raises(SilsilahError, match="SILSILAH_CACHE"):
        sources.get_data_file(NAME)


def test_a_named_data_directory_is_verified_and_never_written(server, tmp_path):
    with Store(tmp_path, tmp_path).activate():
        with pytest.raises(SilsilahError, match=r"is missing.*SILSILAH_DATA"):
            sources.get_data_file(NAME)
        assert list(tmp_path.iterdir()) == []
        (tmp_path / NAME).parent.mkdir()
        (tmp_path / NAME).write_bytes(b"[]")
        with pytest.raises(SilsilahError, match="not the expected file"):
            sources.get_data_file(NAME)
        (tmp_path / NAME).write_bytes(BODY)
        assert sources.get_data_file(NAME) == tmp_path / NAME
    assert server.paths == []


def test_addresses_follow_each_repository_layout():
    files = manifest.get_manifest().files
    work = "0852IbnHajarCasqalani.TaqribTahdhib"
    name = f"{work}.JK000121-ara1.completed"
    assert files[f"openiti/{name}"].remote.url.endswith(f"/0852IbnHajarCasqalani/{work}/{name}")
    assert files["ar-sanad/narrators.csv"].remote.url.endswith("/Narrators%20data.csv")


def test_the_manifest_matches_the_published_files(shared):
    assert set(sources.list_data_files()["state"]) == {"present"}
