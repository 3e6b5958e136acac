"""Keeps the results in a JSON file, and fills in the page and its charts from them."""

import json
import os
import platform
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cpuinfo
import polars as pl

import silsilah as sl
from benches import charts
from benches.peers import Peer
from benches.rows import MAIN_JOB, ROWS
from benches.tables import TABLES
from silsilah import _core

DOCS = Path(__file__).resolve().parents[1] / "docs"


class Report:
    """The results in `directory`. A row that is measured again replaces its earlier figures."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.file = directory / "benchmarks.json"
        self.results: dict[str, Any] = (
            json.loads(self.file.read_text()) if self.file.exists() else {}
        )
        (directory / "images").mkdir(parents=True, exist_ok=True)

    def describe_machine(self, peers: Sequence[Peer]) -> None:
        versions = {"silsilah": sl.__version__, "Polars": pl.__version__}
        earlier = self.results.get("machine", {}).get("versions", {})
        self.results["machine"] = {
            "processor": cpuinfo.get_cpu_info().get("brand_raw", platform.machine()),
            "vectors": _core.list_vector_levels()[-1],
            "cores": os.cpu_count(),
            "system": f"{platform.system()}, Python {platform.python_version()}",
            "versions": earlier | versions | {peer.package: peer.get_version() for peer in peers},
        }

    def add(self, section: str, name: str, result: dict[str, Any] | None) -> None:
        """A row without a result loses its earlier one."""
        rows = {**self.results.get(section, {}), name: result}
        self.results[section] = {
            row.name: rows[row.name] for row in ROWS[section] if rows.get(row.name)
        }
        self.file.write_text(json.dumps(self.results, indent=1) + "\n")

    def render(self) -> Path:
        def fill(marks: re.Match[str]) -> str:
            results = self.results.get(marks[1])
            table = TABLES[marks[1]](results) if results else "Not measured."
            return f"<!-- {marks[1]} -->\n{table}\n<!-- /{marks[1]} -->"

        page = self.directory / "benchmarks.md"
        text = (DOCS / page.name).read_text(encoding="utf-8")
        page.write_text(re.sub(r"(?s)<!-- (\w+) -->.*?<!-- /\1 -->", fill, text), encoding="utf-8")

        books = self.results.get("books", {})
        main_job = {name: result for name, result in books.items() if name == MAIN_JOB.name}
        if compared := main_job | self.results.get("files", {}):
            charts.draw_comparison(compared, self.directory / "images" / "benchmarks.svg")
        if books:
            charts.draw_sweep(books, self.directory / "images" / "sweep.svg")
        return page
