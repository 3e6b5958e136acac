import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

READY_TIMEOUT_SECONDS = 900


class ExplorerClient(httpx.Client):
    """A client of a running `silsilah serve`."""

    def __init__(self, address, log):
        super().__init__(base_url=address, trust_env=False, timeout=120)
        self.address = address
        self.log = log

    def fetch_when_ready(self, path, text=None, **params):
        """Return the response once no part of it is pending."""
        deadline = time.monotonic() + READY_TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            if text is None:
                response = self.get(path, params=params or None)
            else:
                response = self.post(path, data={"text": text, **params})
            if b'role="status"' not in response.content:
                return response
            time.sleep(0.25)
        pytest.fail(f"{path} was never ready: {self.log.read_text()}")


@contextmanager
def run_server(log_directory, data_directory):
    log = log_directory / "log"
    environment = os.environ | {"SILSILAH_DATA": str(data_directory)}
    command = [sys.executable, "-m", "silsilah", "serve", "--port=0", "--allow-host=library.test"]
    with (
        log.open("w") as stderr,
        subprocess.Popen(command, env=environment, stderr=stderr) as server,
    ):
        try:
            while not (address := re.search(r"(http://\S+)/ ", log.read_text())):
                assert server.poll() is None, log.read_text()
                time.sleep(0.05)
            with ExplorerClient(address[1], log) as client:
                yield client
        finally:
            server.kill()
    assert "Traceback" not in log.read_text()
    assert "Could not prepare" not in log.read_text()


@pytest.fixture(scope="session")
def start_server():
    """The context manager that runs a server on a data directory, and yields its client."""
    return run_server


@pytest.fixture(scope="session")
def offline_site(tmp_path_factory):
    """A server with nothing downloaded."""
    with run_server(
        tmp_path_factory.mktemp("offline_site"), tmp_path_factory.mktemp("empty")
    ) as client:
        yield client


@pytest.fixture(scope="session")
def full_site(tmp_path_factory, shared):
    """A server with every download."""
    with run_server(tmp_path_factory.mktemp("full_site"), shared / "data") as client:
        yield client


@pytest.fixture(params=["offline_site", "full_site"])
def site(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def chromium():
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs the chromium and chromium-driver packages")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = binary
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    for argument in [
        "--headless",
        "--no-sandbox",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--window-size=1280,900",
    ]:
        options.add_argument(argument)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.implicitly_wait(30)
        yield browser


@pytest.fixture
def browser(chromium):
    """Chromium; a script error or a breach of the content security policy fails the test."""
    yield chromium
    logged = chromium.get_log("browser")
    assert [entry["message"] for entry in logged if entry["source"] != "network"] == []


@pytest.fixture(scope="session")
def pasted_text():
    """A made-up report on two chains that part at Malik."""
    return (
        "حدثنا عبد الله بن يوسف وقتيبة بن سعيد قالا أخبرنا مالك عن نافع عن ابن عمر "
        "أن رسول الله صلى الله عليه وسلم قال هذا نص للتجربة وليس بحديث"
    )
