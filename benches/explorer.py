"""Times the explorer, on a server that it starts on loopback.

python -m benches.explorer [--baseline OTHER_VENV/bin/python] [--publish]

Filling the cache is not timed. The baseline is timed on pasted hadith only.
"""

import argparse
import math
import os
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http import HTTPStatus
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.parse import quote, urlencode
from urllib.request import ProxyHandler, build_opener

import psutil

from benches.manual import format_table, replace_section
from silsilah import hadith

CLIENT_COUNT = 20
LARGE_SAMPLE_SIZE = 60
SMALL_SAMPLE_SIZE = 15
QUOTE_WORDS = 7
READY_TIMEOUT_SECONDS = 600
# Together these wait for everything that the server loads in the background.
WARM_UP_PATHS = [
    "/?q=Abu+Hurairah",
    "/hadith/tirmidzi/1",
    "/search?q=niat",
    "/search?q=the+intention",
]

_opener = build_opener(ProxyHandler({}))


class Request(NamedTuple):
    """A GET request, or a POST request if it has a `text`."""

    path: str
    text: str | None = None


@contextmanager
def run_server(python: str) -> Iterator[tuple[str, psutil.Process]]:
    """Yield the address and the process of a server that has finished loading."""
    environment = dict(os.environ)
    if python != sys.executable:
        environment.pop("PYTHONPATH", None)
    command = [python, "-m", "silsilah", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            announcement = process.stderr.readline() if process.stderr else ""
            address = re.search(r"http://127\.0\.0\.1:\d+", announcement)
            if address is None:
                sys.exit(announcement)
            for path in WARM_UP_PATHS:
                wait_until_ready(address[0], Request(path))
            server = psutil.Process(process.pid)
            while server.cpu_percent(interval=1) > 10:
                pass
            yield address[0], server
        finally:
            process.terminate()


def send_request(address: str, request: Request) -> tuple[int, float]:
    """Return the status, which is 202 if a part of the page is pending, and the seconds taken."""
    body = None if request.text is None else urlencode({"text": request.text}).encode()
    start = time.perf_counter()
    try:
        with _opener.open(address + request.path, body, timeout=60) as response:
            is_pending = b'role="status"' in response.read()
            status = HTTPStatus.ACCEPTED if is_pending else response.status
    except HTTPError as error:
        status = error.code
    return status, time.perf_counter() - start


def wait_until_ready(address: str, request: Request) -> None:
    deadline = time.monotonic() + READY_TIMEOUT_SECONDS
    while send_request(address, request)[0] == HTTPStatus.ACCEPTED:
        if time.monotonic() > deadline:
            sys.exit(f"{request.path} was not ready in {READY_TIMEOUT_SECONDS} s")
        time.sleep(0.2)


def measure_requests(
    label: str, address: str, requests: Sequence[Request], client_count: int = 1
) -> list[object]:
    with ThreadPoolExecutor(client_count) as clients:
        results = list(clients.map(lambda request: send_request(address, request), requests))
    times = sorted(seconds * 1000 for _, seconds in results)
    median, high = (times[math.ceil(share * len(times)) - 1] for share in (0.5, 0.95))
    error_count = sum(status != HTTPStatus.OK for status, _ in results)
    row: list[object] = [label, len(times), f"{median:,.0f}", f"{high:,.0f}", error_count]
    print(*row, sep="\t", flush=True)
    return row


def build_workloads() -> dict[str, list[Request]]:
    generator = random.Random(1)
    # Names are drawn as often as they occur, so the busiest narrators are requested most.
    names = hadith.book_links().filter(kind="named")["name"].sample(LARGE_SAMPLE_SIZE, seed=1)
    records = hadith.split(hadith.load().sample(LARGE_SAMPLE_SIZE, seed=1))
    quotes = []
    for words in (matn.split() for matn in records["matn"] if matn.strip()):
        start = generator.randrange(max(1, len(words) - QUOTE_WORDS))
        quotes.append(" ".join(words[start : start + QUOTE_WORDS]))
    few = records.head(SMALL_SAMPLE_SIZE)

    def build_requests(path: str, queries: Sequence[str]) -> list[Request]:
        return [Request(f"{path}?{urlencode({'q': query})}") for query in queries]

    return {
        "a quote of seven words": build_requests("/find", quotes),
        "a search for three words": build_requests(
            "/search", [" ".join(each.split()[:3]) for each in quotes[:SMALL_SAMPLE_SIZE]]
        ),
        "a hadith's page": [Request("/" + quote(each, safe=":")) for each in few["citation"]],
        "a pasted hadith": [Request("/paste", text) for text in few["text"]],
        "a tradition, with its figure": build_requests("/tradition", few["citation"].to_list()),
        "a narrator's rules": build_requests("/", names.to_list()),
        "suggestions": build_requests("/suggest", [name[:6] for name in names[:SMALL_SAMPLE_SIZE]]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", metavar="PYTHON", help="an interpreter with another version")
    parser.add_argument("--publish", action="store_true", help="write docs/performance.md")
    args = parser.parse_args()
    workloads = build_workloads()
    with run_server(sys.executable) as (address, server):
        rows = [measure_requests(label, address, each) for label, each in workloads.items()]
        mixed = workloads["a quote of seven words"] + workloads["a hadith's page"]
        label = f"quotes and hadith pages, {CLIENT_COUNT} clients at once"
        rows.append(measure_requests(label, address, mixed, CLIENT_COUNT))
        memory = f"The server then held {server.memory_info().rss / 1e6:,.0f} MB."
        print(memory)
    if args.baseline:
        with run_server(args.baseline) as (address, _):
            label = "a pasted hadith, baseline"
            rows.append(measure_requests(label, address, workloads["a pasted hadith"]))
    if args.publish:
        table = format_table(["request", "requests", "median ms", "95% ms", "errors"], rows)
        replace_section("performance.md", "explorer", f"{table}\n\n{memory}")


if __name__ == "__main__":
    main()
