"""Writing a benchmark's table into the manual, so that no figure is copied by hand."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def format_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Return a Markdown table whose first column is text and whose others are numbers."""
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def replace_section(page: str, name: str, content: str) -> None:
    """Put `content` between `<!-- name -->` and `<!-- /name -->` in a page of docs/."""
    path = DOCS / page
    pattern = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- /{name} -->)", re.DOTALL)
    text, count = pattern.subn(lambda _: f"{content}\n", path.read_text(encoding="utf-8"))
    if count != 1:
        raise ValueError(f"{path} has {count} sections called {name}; expected 1")
    path.write_text(text, encoding="utf-8")
