"""The collections, read from the built-in `collections.toml` and from a user's own."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from silsilah.errors import InputError, quote_value
from silsilah.hadith.languages import ENGLISH, LANGUAGES
from silsilah.storage.store import get_store

CATALOG_PATH = Path(__file__).with_name("collections.toml")


class SourceFile(NamedTuple):
    """A file of a collection, and the name of the format that it is in."""

    format: str
    file: str


@dataclass(frozen=True, eq=False)
class Collection:
    """A hadith collection. Mappings are keyed by language, and years are Hijri."""

    id: str
    texts: Mapping[str, SourceFile]
    titles: Mapping[str, str] = field(default_factory=dict)
    compiler_names: Mapping[str, str] = field(default_factory=dict)
    birth_year: int | None = None
    death_year: int | None = None
    register_id: int | None = None
    """The compiler's id in the register of narrators."""
    spellings: str = ""
    """Words, beyond those of `id` and `titles`, by which people name the collection."""
    is_core: bool = False
    """Whether it is loaded when no book is named, as the nine books are."""
    is_sahih: bool = False
    """Whether scholars accept its connected hadith without grading each."""
    states_verdicts: bool = False
    """Whether the compiler grades each hadith in its text."""
    has_concordance: bool = False
    """Whether `number` is Lidwa's, which the built-in concordance maps to printed numbers."""
    size: int | None = None
    """The number of records of the Arabic text, if it is known without reading them."""
    preface_size: int = 0
    """The records numbered up to this are a preface, which `is_sahih` does not cover."""
    edition: SourceFile | None = None
    """The Arabic text in printed numbering, if `texts` has another numbering."""
    grades: SourceFile | None = None
    reference_archive: str | None = None
    """The al-Mishbah archive that holds its reference chains."""
    reference_corrections: Mapping[str, int] = field(default_factory=dict)
    """Each register id that its reference chains use by mistake, mapped to the correct id."""
    taqrib_marks: str = ""
    """The abbreviations with which the Taqrib marks a narrator of this collection."""

    @property
    def languages(self) -> tuple[str, ...]:
        """The languages in which its text can be loaded."""
        return tuple(self.texts)

    @property
    def file_names(self) -> set[str]:
        """The names of its files in the data directory."""
        names = {
            source.file for source in (*self.texts.values(), self.edition, self.grades) if source
        }
        return (
            names | {f"al-mishbah/{self.reference_archive}.zip"}
            if self.reference_archive
            else names
        )

    @property
    def title(self) -> str:
        """The English title."""
        return self.get_title(ENGLISH.name)

    def get_title(self, language: str) -> str:
        """Return the title in `language`, or else in any language, or else `id`."""
        return self.titles.get(language) or next(iter(self.titles.values()), self.id)


_VALUE_TYPES: dict[str, type] = {
    **dict.fromkeys(["texts", "titles", "compiler_names", "edition", "grades"], dict),
    **dict.fromkeys(["birth_year", "death_year", "register_id", "size", "preface_size"], int),
    **dict.fromkeys(["is_core", "is_sahih", "states_verdicts", "has_concordance"], bool),
    **dict.fromkeys(["spellings", "reference_archive", "taqrib_marks"], str),
    "reference_corrections": dict,
}


def get_local_directory() -> Path:
    """Return the directory of the user's own collections and unpinned files."""
    return get_store().data_directory / "local"


def get_catalog() -> Mapping[str, Collection]:
    """Return the collections of the active workspace by id, the nine books first."""
    return get_store().memoize("catalog", _read_catalog)


@cache
def get_builtin_catalog() -> Mapping[str, Collection]:
    """Return the collections that ship with the package, whatever the active workspace has."""
    return _read_collections(CATALOG_PATH)[0]


def _read_catalog() -> dict[str, Collection]:
    local_path = get_local_directory() / CATALOG_PATH.name
    local, include_builtin = _read_collections(local_path) if local_path.is_file() else ({}, True)
    return {**get_builtin_catalog(), **local} if include_builtin else local


def _read_collections(path: Path) -> tuple[dict[str, Collection], bool]:
    """Return the collections that `path` defines, and its `include_builtin` setting."""
    try:
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        tables = document.pop("collections", {})
        include_builtin = document.pop("include_builtin", True)
        if document or not isinstance(tables, dict) or not isinstance(include_builtin, bool):
            raise ValueError("expected only include_builtin and [collections.ID] tables")
        return {
            key: _parse_collection(key, value) for key, value in tables.items()
        }, include_builtin
    except (OSError, ValueError) as error:
        raise InputError(f"{error}.", location=str(path)) from error


def _parse_collection(book: str, table: Any) -> Collection:
    if not re.fullmatch(r"[a-z][a-z0-9-]*", book) or book == "all":
        raise ValueError(f"the id {quote_value(book)} must be lower-case letters, digits and -")
    if not isinstance(table, dict) or not table.get("texts"):
        raise ValueError(f"collections.{book} needs a text, such as texts.arabic")
    for key, value in table.items():
        if key not in _VALUE_TYPES:
            raise ValueError(
                f"collections.{book} has the unknown key {quote_value(key)}; "
                f"expected one of {', '.join(_VALUE_TYPES)}"
            )
        if type(value) is not _VALUE_TYPES[key]:
            raise ValueError(f"collections.{book}.{key} must be a {_VALUE_TYPES[key].__name__}")
    for key in ("texts", "titles", "compiler_names"):
        if unknown := table.get(key, {}).keys() - LANGUAGES.keys():
            raise ValueError(
                f"collections.{book}.{key} has the unknown language {quote_value(min(unknown))}; "
                f"expected one of {', '.join(LANGUAGES)}"
            )
    texts = {
        key: _parse_source(f"{book}.texts.{key}", file) for key, file in table["texts"].items()
    }
    files = {
        key: _parse_source(f"{book}.{key}", table[key])
        for key in table.keys() & {"edition", "grades"}
    }
    fields: dict[str, Any] = table | files | {"texts": texts}
    return Collection(id=book, **fields)


def _parse_source(key: str, table: object) -> SourceFile:
    match table:
        case {"format": str(format_name), "file": str(file), **others} if not others:
            return SourceFile(format_name, file)
    raise ValueError(f'collections.{key} must be {{ format = "...", file = "..." }}')
