"""The compiler and the transmitters of a book, who speak in it without being links."""

import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.isnad.results import SPEAKERS_PATH
from silsilah.hadith.isnad.segments import ChainSegment, Head
from silsilah.hadith.languages import Name
from silsilah.hadith.schema import Route

OPENING_DEPTH = 3
"""The levels at the head of a chain in which the compiler may stand: after two transmitters."""


@dataclass(frozen=True, eq=False)
class Speakers:
    """One table of `speakers.toml`, which describes the fields."""

    routes_by_name: dict[str, Route]
    opening_compiler: frozenset[str]
    opening_transmitters: frozenset[str] | None
    compiler_relation: str | None
    has_transmitted_chains: bool

    @cached_property
    def name_prefixes(self) -> frozenset[str]:
        """The leading words of each name, one of which is its first unit."""
        word_lists = [name.split() for name in self.routes_by_name]
        return frozenset(
            " ".join(words[: index + 1]) for words in word_lists for index in range(len(words))
        )

    def get_route(self, name: Name) -> Route | None:
        """Return the route of a chain that `name` relates, or None if he is no speaker."""
        units = name.units
        if not units:
            is_compiler = name.relation is not None and name.relation == self.compiler_relation
            return Route.MAIN if is_compiler else None
        if units[0] not in self.name_prefixes:
            return None
        # The comment may itself begin with a name: "Abu Isa said: Abu Hazim is ...".
        has_run_on = len(units) > 1 and name.conventions.is_kunya(units[1])
        return self.routes_by_name.get(units[0] if has_run_on else name.text)

    def drop_opening(self, segment: ChainSegment, names: list[Name]) -> bool:
        """Remove the compiler, and those who had the book from him, from the head of `segment`.

        Return whether any narrator remains.
        """
        levels = segment.levels
        count = 0
        if self.compiler_relation:
            first = names[levels[0][0]]
            count = int(len(levels) > 1 and self.routes_by_name.get(first.text) is Route.ADDITION)
            is_certain = segment.head == Head.SPEAKER or first.text in (
                self.opening_transmitters or ()
            )
            name = names[levels[count][0]]
            if name.relation == self.compiler_relation or self.get_route(name) is Route.MAIN:
                count += 1
                segment.route = Route.MAIN if segment.route is Route.ADDITION else segment.route
            elif count and is_certain:
                segment.route = Route.ADDITION
            else:
                count = 0
        elif self.opening_compiler:
            for depth, level in enumerate(levels[:OPENING_DEPTH]):
                text = names[level[0]].text
                if text in self.opening_compiler:
                    count = depth + 1
                    break
                if self.opening_transmitters is not None and text not in self.opening_transmitters:
                    break
        if count:
            segment.levels = levels[count:]
            segment.head = Head.TEACHER
        return count < len(levels)


def _parse_speakers(table: dict[str, Any]) -> Speakers:
    transmitters = table.get("opening_transmitters")
    return Speakers(
        dict.fromkeys(table.get("compiler", ()), Route.MAIN)
        | dict.fromkeys(table.get("transmitters", ()), Route.ADDITION),
        frozenset(table.get("opening_compiler", ())),
        None if transmitters is None else frozenset(transmitters),
        table.get("compiler_relation"),
        table.get("has_transmitted_chains", False),
    )


@cache
def _read_speakers() -> tuple[Speakers, dict[str, Speakers]]:
    document = tomllib.loads(SPEAKERS_PATH.read_text(encoding="utf-8"))
    by_book = {book: _parse_speakers(table) for book, table in document["books"].items()}
    return _parse_speakers(document["default"]), by_book


def get_speakers(book: str | None) -> Speakers:
    """Return the speakers of the collection with the id `book`, or those of an unknown book."""
    default, by_book = _read_speakers()
    return by_book.get(book or "", default)


def is_compiler_name(text: str) -> bool:
    """Return whether `text` is a usual name of the compiler of a core collection."""
    return any(
        text == name or (collection.is_sahih and text == name.split()[0])
        for collection in get_catalog().values()
        if collection.is_core
        for name in collection.compiler_names.values()
    )
