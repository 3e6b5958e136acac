import shutil
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from silsilah.cli import main
from silsilah.errors import DownloadError
from silsilah.hadith import Workspace
from silsilah.web import background
from silsilah.web.background import BackgroundTask, NotReadyError
from silsilah.web.errors import HTTPError
from silsilah.web.limits import MAX_PASTE_LENGTH, ConcurrencyLimiter
from silsilah.web.state import AppState


def test_the_server_listens_on_loopback(offline_site):
    assert urlsplit(offline_site.address).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("library.test", 200),
        ("elsewhere.test", 400),
        ("localhost.elsewhere.test", 400),
    ],
)
def test_the_host_header_is_checked(offline_site, host, status):
    assert offline_site.get("/", headers={"host": host}).status_code == status


@pytest.mark.parametrize("path", ["/", "/nowhere", "/static/icon.svg"])
def test_every_answer_forbids_foreign_and_inline_content(offline_site, path):
    policy = offline_site.get(path).headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


ERRORS = {  # path: (status, part of the message)
    "/?support=1e-9": (400, "Raise the minimum support"),
    "/?support=0": (400, "above 0"),
    "/?support=2": (400, "is not a share"),
    "/?confidence=nan": (400, "is not a share"),
    "/?q=" + "a" * 201: (400, "longer than 200"),
    "/?sort=<b>": (400, "&lt;b&gt;"),
    "/?book=<b>": (404, "&lt;b&gt;"),
    "/?book=malik&download=<b>": (404, "&lt;b&gt;"),
    "/evidence": (400, "must name"),
    "/evidence?run=<b>": (404, "&lt;b&gt;"),
    "/hadith/malik/1595": (404, "1 to 1,594"),
    "/hadith/malik/²": (404, "1 to 1,594"),
    "/hadith/<b>/1": (404, "&lt;b&gt;"),
    "/go?book=malik&number=one": (400, "is not a hadith number"),
    "/search?q=،": (400, "word"),
    "/malik:99999": (404, "has no hadith"),
    "/malik:<b>": (404, "&lt;b&gt;"),
    "/<b>:1": (404, "&lt;b&gt;"),
    "/find?q=malik+99999": (400, "has no hadith 99999"),
    "/find?q=" + "a" * 5001: (400, "longer than 5,000"),
    "/compare?hadith=malik:1": (400, "Choose from 2"),
    "/compare?hadith=<b>&hadith=malik:1": (400, "&lt;b&gt;"),
    "/nowhere?path=1&self=2": (404, "no page"),
    "/nowhere?ui=id": (404, "Tidak ada halaman"),
}


@pytest.mark.parametrize("path", ERRORS, ids=lambda path: ascii(path[:30]))
def test_a_bad_request_gets_its_reason(offline_site, path):
    response = offline_site.fetch_when_ready(path)
    assert response.status_code == ERRORS[path][0]
    assert ERRORS[path][1] in response.text
    assert "<b>" not in response.text


@pytest.mark.parametrize("length", [MAX_PASTE_LENGTH + 1, 2_000_000])
def test_an_oversized_paste_is_refused(offline_site, length):
    response = offline_site.fetch_when_ready("/paste", "x" * length)
    assert response.status_code == 413
    assert "longer than 50,000 characters" in response.text


def test_a_paste_with_endless_branches_is_answered(offline_site):
    response = offline_site.fetch_when_ready(
        "/paste", "حدثنا زيد وعمرو قالا " * 30 + "عن أنس قال نعم"
    )
    assert response.status_code == 400
    assert "routes" in response.text


def test_twenty_clients_at_once_get_the_same_answer(offline_site):
    offline_site.fetch_when_ready("/?book=malik")
    with ThreadPoolExecutor(20) as clients:
        responses = list(clients.map(offline_site.get, ["/?q=Nafi&book=nasai"] * 20))
    assert {response.status_code for response in responses} == {200}
    assert len({response.text for response in responses}) == 1


def test_a_full_queue_refuses_at_once_and_recovers():
    limiter = ConcurrencyLimiter(max_active=1, max_queued=0)
    with limiter.acquire(), pytest.raises(HTTPError, match="busy"), limiter.acquire():
        pass
    with limiter.acquire():
        pass


def test_a_slow_value_blocks_no_page_and_is_computed_once(monkeypatch):
    monkeypatch.setattr(background, "WAIT_TIMEOUT_SECONDS", 0)
    release, calls = threading.Event(), []
    task = BackgroundTask("Reading", lambda: calls.append(release.wait()) or 7)
    for _ in range(2):
        with pytest.raises(NotReadyError, match="Reading"):
            task.get_result()
    release.set()
    assert (task.wait_for_result(), task.get_result(), calls) == (7, 7, [True])


def test_a_failure_is_reported_and_then_tried_again():
    divisors = [1, 0]
    task = BackgroundTask("Dividing", lambda: 6 // divisors.pop())
    with pytest.raises(ZeroDivisionError):
        task.wait_for_result()
    assert task.wait_for_result() == 6


def test_a_damaged_file_counts_as_absent_until_it_is_restored(shared, tmp_path):
    books = shutil.copytree(
        shared / "data/hadith-api", tmp_path / "hadith-api", copy_function=shutil.copyfile
    )
    content, state = (books / "malik.json").read_bytes(), AppState(Workspace(tmp_path))
    (books / "malik.json").write_bytes(content[:-1])
    assert not state.has_feature("indonesian")
    (books / "malik.json").write_bytes(content)
    assert state.has_feature("indonesian")


def test_the_server_never_downloads(monkeypatch, tmp_path):
    monkeypatch.delenv("SILSILAH_DATA")
    monkeypatch.setattr("silsilah.hadith.sources.manifest.download_file", pytest.fail)
    workspace = Workspace(cache_directory=tmp_path)
    assert not workspace.store.is_read_only
    with pytest.raises(DownloadError):
        AppState(workspace).workspace.load("malik", "bahasa")


def test_the_script_has_a_type_that_nosniff_accepts(offline_site):
    content_type = offline_site.get("/static/explorer.js").headers["content-type"]
    assert content_type.startswith("text/javascript")


def test_an_aborted_form_does_not_disturb_the_server(offline_site):
    address = urlsplit(offline_site.address)
    with socket.create_connection((address.hostname, address.port)) as connection:
        connection.sendall(
            b"POST /paste HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\ntext="
        )
    assert offline_site.get("/about").status_code == 200
    assert "Traceback" not in offline_site.log.read_text()


def test_a_port_in_use_is_a_clear_error(capsys):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert main(["serve", "--port", str(listener.getsockname()[1])]) == 2
    assert "Choose another with --port" in capsys.readouterr().err
