"""Resolving the ways in which people spell the names of books and languages."""

import re
import unicodedata
from collections.abc import Iterable

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.catalog.collections import get_catalog
from silsilah.hadith.languages import get_language
from silsilah.storage.store import get_store

type Books = str | Iterable[str] | None
"""One name, several, `"all"`, or None for the nine books."""

ALL_BOOKS = "all"
_GENERIC_WORDS = (
    "sahih shahih sohih shohih saheeh sunan jami musnad musannaf mushannaf mujam imam of the "
    "al el at an ad as ash asy ath abu abi ibn ibnu bin صحيح سنن جامع مسند مصنف معجم إمام "
    "أبو أبي ابن بن"
)
_JOINED_PREFIXES = ("abu", "ibn", "ibnu", "ibnabi", "al")


def _split_words(name: str) -> list[str]:
    """Return lower-case words without diacritics, apostrophes, doubled letters or the article."""
    letters = "".join(
        character
        for character in unicodedata.normalize("NFKD", name.casefold())
        if not unicodedata.combining(character) and character not in "'’‘`ʿʾ"
    )
    letters = re.sub(r"\b(?:ال|لل)", "", letters.replace("ى", "ي"))
    return re.findall(r"[^\W_]+", re.sub(r"(\D)\1+", r"\1", letters))


_IGNORED_WORDS = frozenset(_split_words(_GENERIC_WORDS))


def _index_words() -> dict[str, set[str]]:
    """Return the ids of the collections that each word can name."""
    index: dict[str, set[str]] = {}
    for book, collection in get_catalog().items():
        names = " ".join([book, *collection.titles.values(), collection.spellings])
        for word in set(_split_words(names)) - _IGNORED_WORDS:
            for prefix in ("", *_JOINED_PREFIXES):
                index.setdefault(prefix + word, set()).add(book)
    return index


def match_book(name: str) -> str | None:
    """Return the id of the one collection that `name` spells, as in `Sunan Abi Dawud`, or None."""
    catalog = get_catalog()
    if name in catalog:
        return name
    index = get_store().memoize("catalog words", _index_words)
    matches = [index.get(word, set()) for word in _split_words(name) if word not in _IGNORED_WORDS]
    candidates = set.intersection(*matches) if matches else set()
    if len(candidates) > 1:  # A compiler's name alone means his book among the nine.
        candidates = {book for book in candidates if catalog[book].is_core}
    return candidates.pop() if len(candidates) == 1 else None


def get_core_books() -> list[str]:
    """Return the ids of the nine books."""
    return [book for book, collection in get_catalog().items() if collection.is_core]


def resolve_books(books: Books = None, language: str | None = None) -> list[str]:
    """Return the ids of `books`, in order and without repeats.

    With a `language`, None and `"all"` mean only the collections that have a text in it.
    """
    catalog = get_catalog()
    available = [key for key in catalog if language is None or language in catalog[key].texts]
    if books is None:
        ids = [book for book in available if catalog[book].is_core] or available
    else:
        ids = []
        for name in [books] if isinstance(books, str) or not isinstance(books, Iterable) else books:
            is_all = str(name).lower() == ALL_BOOKS
            ids += available if is_all else [_resolve_book(str(name), available, language)]
    if not ids:
        raise ParameterError(
            "no book is selected. Name a book, or pass None for the nine books.", parameter="books"
        )
    return list(dict.fromkeys(ids))


def _resolve_book(name: str, available: list[str], language: str | None) -> str:
    book = match_book(name)
    if book is None:
        message = f"{quote_value(name)} is not a known book. Use {', '.join(get_catalog())} or all."
        raise ParameterError(message, parameter="books", value=name)
    if book not in available:
        raise ParameterError(
            f"{book} has no text in {language}. It has {', '.join(get_catalog()[book].texts)}.",
            parameter="language",
            value=language,
        )
    return book


def resolve_language(language: str) -> str:
    """Return the value of the `language` column for any usual name of a language."""
    return get_language(language).name
