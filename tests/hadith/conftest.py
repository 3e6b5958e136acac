import sys

import polars as pl
import pytest

from silsilah.cli import main


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SILSILAH_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def make_links():
    """Links from a list of hadith, each a list of chains of names; `?` is an unnamed narrator."""

    def make(records, themes=None):
        rows = [
            {
                "row": row,
                "book": "b",
                "number": row + 1,
                "theme": themes[row] if themes else None,
                "chain": chain,
                "route": "main",
                "position": position,
                "name": "a man" if name == "?" else name,
                "kind": "unnamed" if name == "?" else "named",
            }
            for row, chains in enumerate(records)
            for chain, names in enumerate(chains, start=1)
            for position, name in enumerate(names, start=1)
        ]
        return pl.DataFrame(rows, schema_overrides={"theme": pl.String})

    return make


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command line, and return its status, stdout and stderr."""

    def run(*words, terminal=False):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        monkeypatch.setenv("COLUMNS", "80")
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
