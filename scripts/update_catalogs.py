"""Extract the translatable messages, and update each .po file to hold exactly those."""

from collections.abc import Iterator
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

import silsilah
from silsilah.hadith import narrators, sources

PACKAGE = Path(silsilah.__file__).parent
KEYWORDS = {"_": None, "gettext": None, "mark_translatable": None, "HTTPError": (2,)}
DOMAIN_SOURCES = {
    "explorer": ["web/**/*.py", "web/**/*.html", "hadith/reports/narrator.py"],
    "figures": ["hadith/reports/people.py", "hadith/reports/tradition_figure.py"],
    "reasons": ["hadith/grading/**/*.py"],
}


def extract_messages(domain: str) -> Iterator[str]:
    """Yield the messages of the files of `domain`, and those that the explorer reads from data."""
    for pattern in DOMAIN_SOURCES[domain]:
        for path in sorted(PACKAGE.glob(pattern)):
            method = "jinja2.ext:babel_extract" if path.suffix == ".html" else "python"
            for _, message, *_ in extract_from_file(method, path, KEYWORDS):
                if isinstance(message, str):
                    yield message
    if domain == "explorer":
        yield from narrators.RANK_WORDS.values()
        yield from narrators.GENERATIONS.values()
        for source in sources.get_manifest().sources:
            yield from (source.contents, source.terms)


def list_catalogs() -> list[Path]:
    """Return the .po files whose messages come from the source. Place names come from data."""
    paths = sorted(PACKAGE.glob("i18n/locales/*/*.po"))
    return [path for path in paths if path.stem in DOMAIN_SOURCES]


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, path.parent.name)


def update_catalog(path: Path) -> None:
    old = read_catalog(path)
    new = Catalog(path.parent.name, header_comment="", fuzzy=False, charset="utf-8")
    for message in extract_messages(path.stem):
        new.add(message, old[message].string if message in old else "")
    with path.open("wb") as file:
        header = f'msgid ""\nmsgstr ""\n"Language: {path.parent.name}\\n"\n'
        file.write(f'{header}"Content-Type: text/plain; charset=utf-8\\n"\n\n'.encode())
        write_po(file, new, width=100, no_location=True, omit_header=True)


if __name__ == "__main__":
    for catalog_path in list_catalogs():
        update_catalog(catalog_path)
