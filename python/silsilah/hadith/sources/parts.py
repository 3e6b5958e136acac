"""Texts as a user names them: `bukhari`, `all`, `bukhari:12`, `bukhari:12-20` or a file."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.catalog import (
    ALL_BOOKS,
    Citation,
    Selector,
    get_catalog,
    match_book,
    parse_citation,
    resolve_books,
)
from silsilah.hadith.languages import ARABIC, detect_language
from silsilah.hadith.schema import Numbering
from silsilah.hadith.sources.books import count_texts, download_books, load_book
from silsilah.hadith.sources.citations import select_cited_texts

CONTEXT_SIZE = 200
"""How many hadith before a selected one are parsed with it, because it may inherit their chain.

The longest run that rests on one chain is the scroll of Hammam ibn Munabbih in Ahmad, at under 140.
"""


class TextPart(NamedTuple):
    """Texts that are parsed together: all of `whole_book` in `language`, or else `frame`."""

    whole_book: str | None = None
    language: str = ARABIC.name
    frame: pl.DataFrame | None = None

    def load_texts(self) -> pl.DataFrame:
        """Return the texts. `is_selected` is false for those that are only context."""
        if self.frame is not None:
            return self.frame
        return load_book(str(self.whole_book), self.language).with_columns(is_selected=True)

    def count_selected(self) -> int:
        """Return the number of selected texts, if possible without loading them."""
        if self.frame is not None:
            return int(self.frame["is_selected"].sum())
        return count_texts(str(self.whole_book), self.language)


def select_parts(
    sources: Iterable[str] = (),
    language: str | None = None,
    numbering: str = Numbering.STANDARD,
    **file_options: Any,
) -> list[TextPart]:
    """Return a part for each book and file in `sources`. No sources means the nine books.

    A hadith that is named twice is selected once. Without a `language`, books are Arabic and the
    language of a file is detected.
    """
    book_language = language or ARABIC.name
    selections: dict[str | Path, list[Selector]] = {}
    for source in list(sources) or resolve_books(None, book_language):
        for target, selectors in _parse_source(source, book_language, numbering):
            # An empty list stands for the whole book, which no other citation can narrow.
            is_whole = not selectors or selections.get(target) == []
            selections[target] = [] if is_whole else selections.get(target, []) + selectors
    if books := [target for target in selections if isinstance(target, str)]:
        download_books(resolve_books(books, book_language), book_language)
    parts = []
    for target, selectors in selections.items():
        if isinstance(target, Path):
            from silsilah.hadith.sources.user_files.reader import read

            texts = read(target, **file_options | ({"language": language} if language else {}))
            parts.append(TextPart(frame=texts.with_columns(is_selected=True)))
        elif selectors:
            texts = select_cited_texts(Citation(target, selectors), book_language)
            parts.append(TextPart(frame=_trim_context(texts)))
        else:
            parts.append(TextPart(target, book_language))
    return parts


def concat_parts(parts: Iterable[TextPart]) -> pl.DataFrame:
    """Return the texts of `parts`. Work on all rows, then keep those with `is_selected`."""
    return pl.concat([part.load_texts() for part in parts], how="diagonal_relaxed")


def make_pasted_part(texts: list[str], language: str | None = None) -> TextPart:
    """Return the part for texts that belong to no book."""
    # A terminal in another encoding hands over bytes that are not text.
    frame = pl.DataFrame({"text": [text.encode(errors="replace").decode() for text in texts]})
    return TextPart(
        frame=frame.select(
            book=pl.lit(None, pl.String),
            number=pl.lit(None, pl.Int64),
            theme=pl.lit(None, pl.String),
            language=pl.lit(language) if language else detect_language(pl.col("text")),
            text="text",
            citation=pl.lit(None, pl.String),
            is_selected=True,
        )
    )


def _parse_source(
    source: str, language: str, numbering: str
) -> list[tuple[str | Path, list[Selector]]]:
    if source.lower() == ALL_BOOKS:
        return [(book, []) for book in resolve_books(ALL_BOOKS, language)]
    if not re.search(r"[/\\:]", source) and (book := match_book(source)):
        return [(book, [])]
    path = Path(os.path.normpath(os.path.expanduser(source)))
    is_file = source == "-" or os.path.exists(path)
    has_extension = re.fullmatch(r"\.[a-zA-Z][\w-]*", path.suffix) and ":" not in path.name
    if not is_file and not has_extension:
        if citation := parse_citation(source, numbering):
            return [(citation.book, citation.selectors)]
        raise ParameterError(
            f"{quote_value(source)} is neither a book nor a file. The books are "
            f"{', '.join(get_catalog())}; one hadith is written as bukhari:12.",
            value=source,
        )
    return [(path, [])]


def _trim_context(texts: pl.DataFrame) -> pl.DataFrame:
    index = pl.int_range(pl.len())
    next_selected = pl.when("is_selected").then(index).backward_fill()
    return texts.filter(next_selected - index <= CONTEXT_SIZE)
