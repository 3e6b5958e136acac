"""A record's citation as a footnote and as a BibTeX entry."""

import re
from typing import Any

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.languages import ENGLISH

_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_"}
    | {
        "{": r"\textbraceleft{}",
        "}": r"\textbraceright{}",
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
    }
)


def format_footnote(record: dict[str, Any], language: str = ENGLISH.name) -> str:
    """Return the compiler, title, section, chapter and number of a row of `add_chapters`."""
    collection = get_catalog()[record["book"]]
    parts = [
        collection.compiler_names.get(language),
        collection.get_title(language),
        record.get("section"),
        record.get("chapter"),
        f"no. {_get_label(record)}",
    ]
    return ", ".join(filter(None, parts)) + "."


def format_bibtex(record: dict[str, Any]) -> str:
    """Return a BibTeX entry for a row of `add_chapters`."""
    collection = get_catalog()[record["book"]]
    fields = {
        "author": collection.compiler_names.get(ENGLISH.name),
        "title": collection.title,
        "howpublished": ", ".join(filter(None, [record.get("section"), record.get("chapter")])),
        "note": f"Hadith no. {_get_label(record)}",
    }
    # Double braces keep an Arabic name from being split into first and last, and a title's case.
    lines = [
        f"  {name} = {{{{{value.translate(_LATEX_ESCAPES)}}}}},"
        for name, value in fields.items()
        if value
    ]
    key = re.sub(r"[^\w:-]", "-", record["citation"], flags=re.ASCII)
    return "\n".join([f"@misc{{{key},", *lines, "}", ""])


def _get_label(record: dict[str, Any]) -> str:
    return str(record["citation"]).partition(":")[2]
