"""A chain segment: a run of narrators as a text writes it, perhaps without its head or tail."""

from enum import IntEnum, auto
from typing import NamedTuple

from silsilah.hadith.schema import Route

type Levels = list[list[int]]
"""Mention indices from the compiler's end. Each narrator received from all of the next level."""

SEARCH_LIMIT = 16
"""No isnad has more levels, or more narrators in a level. Searches stop here to stay linear."""
SHORTEST_CHAIN = 3
"""Levels. A compiler reaches a Companion through at least two narrators."""
SUSPECT_LENGTH = 7
"""Levels. Real chains this long are rare enough in the nine books to be checked for a run-on."""
MAX_ROUTES = 1000
"""Of one isnad."""
MAX_LINKS = 1_000_000
"""Of one text."""


class Head(IntEnum):
    """What the words before a segment say about its first narrator."""

    TEACHER = auto()  # "A told us": the compiler's teacher
    SPEAKER = auto()  # "A said": perhaps a narrator of the chain before
    ADDED = auto()  # "and A told me": the teacher of the compiler or of a narrator
    QUOTED = auto()  # "he said: and A told me"
    MIDDLE = auto()  # "and from A": not the compiler's teacher


class Junction(NamedTuple):
    """The mention in "all of them from A"."""

    mention_index: int
    is_internal: bool
    """Whether the segment's own previous level has enough narrators to be "them"."""


class ChainSegment:
    """Levels of narrators, and how they attach to the segments around them."""

    __slots__ = (
        "alternatives",
        "head",
        "is_interrupted",
        "junctions",
        "levels",
        "omitted",
        "route",
    )

    def __init__(
        self, levels: Levels, route: Route = Route.MAIN, head: Head = Head.TEACHER
    ) -> None:
        self.levels = levels
        self.route = route
        self.head = head
        # It breaks off, and a later segment completes it.
        self.is_interrupted = False
        self.junctions: tuple[Junction, ...] = ()
        # The mentions on either side of an "or".
        self.alternatives: tuple[int, ...] = ()
        # The mentions in "and he did not mention A".
        self.omitted: tuple[int, ...] = ()
