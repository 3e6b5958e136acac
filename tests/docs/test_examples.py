import re
import shlex
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import silsilah as sl
from silsilah import hadith
from silsilah.cli import main

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# A line with [brackets] is a synopsis, which nobody types.
COMMAND = re.compile(r"^silsilah [^\[\n]*$", re.MULTILINE)
# These never end or take minutes, and have tests of their own. Here their options are checked.
ONLY_PARSED = ["serve", "hadith.evaluate", "hadith.experiment"]


def extract_examples(page):
    """The page's Python blocks, as code, and its command lines, as text, in order."""
    text = page.read_text(encoding="utf-8")
    for block in BLOCK.finditer(text):
        if block[1] == "python":
            # Leading blank lines make a traceback point at the line of the page.
            yield compile("\n" * text.count("\n", 0, block.start(2)) + block[2], page, "exec")
        else:
            yield from COMMAND.findall(block[2])


PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if any(extract_examples(page))
]


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """A working directory with the files that the pages suppose their reader to have."""
    monkeypatch.chdir(tmp_path)
    days = [date(2024, 3, day) for day in (1, 2, 9, 1, 5, 6)]
    pl.DataFrame(
        {"sequence": ["ann"] * 3 + ["bob"] * 3, "time": days, "item": ["home", "cart", "pay"] * 2}
    ).write_csv("visits.csv")
    for name in ("clicks.spmf", "sales.basket"):
        sl.Sequences([[1, 2, 3], [1, [2, 4], 3]] * 20).write(name)
    hadith.load("malik").head(3).select("text").write_excel("my-hadith.xlsx")
    pl.DataFrame(
        {"reliability": ["True", "Daeef"] * 5, "class": ["sahih", "daif"] * 5}
    ).write_excel("my-table.xlsx")


@pytest.mark.usefixtures("working_directory")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_in_order(page, request, monkeypatch, capsys):
    for command in ONLY_PARSED:
        monkeypatch.setattr(f"silsilah.cli.{command}.run", lambda args: None)
    if "<!-- needs: data -->" in page.read_text(encoding="utf-8"):
        request.getfixturevalue("shared")
    namespace = {"__name__": "example"}
    failures = {}
    for example in extract_examples(page):
        if not isinstance(example, str):
            exec(example, namespace)
        elif main(shlex.split(example, comments=True)[1:]) != 0:
            failures[example] = capsys.readouterr().err
    if failures and all("SILSILAH_DATA" in message for message in failures.values()):
        request.getfixturevalue("shared")
    assert not failures
