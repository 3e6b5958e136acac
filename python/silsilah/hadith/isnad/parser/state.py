"""What the parser knows while it reads one text, and the actions that rules can take."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from silsilah.hadith.isnad.connectors import Connector, Lead, Signal
from silsilah.hadith.isnad.mentions import Marking
from silsilah.hadith.isnad.segments import (
    SEARCH_LIMIT,
    SHORTEST_CHAIN,
    ChainSegment,
    Head,
    Junction,
    Levels,
)
from silsilah.hadith.isnad.speakers import Speakers
from silsilah.hadith.languages import Name, NameKind, Similarity
from silsilah.hadith.schema import Route

RECENT_SEGMENTS = 8
"""How many segments back a narrator who is named again is looked for."""
MAX_ASIDE_WORDS = 8
"""More ordinary words than this between two links mean that the report has begun."""


class Outcome(Enum):
    """What a rule decides about a mention."""

    CONSUMED = auto()  # it is a link, or names a link again
    SKIPPED = auto()  # it is no narrator of the chain


@dataclass(slots=True)
class Mention:
    """A mention with the connectors on either side."""

    index: int
    name: Name
    before: Connector
    after: Connector
    lead: int
    marking: int

    @property
    def is_bracketed(self) -> bool:
        """Whether an editor has marked it as a narrator."""
        return self.marking == Marking.BRACKETED


class Location(NamedTuple):
    """Where a mention stands in the segments."""

    segment: ChainSegment
    depth: int
    mention_index: int


class ParserState:
    """The mentions of a batch of texts, and the segments found so far in one of them."""

    def __init__(
        self,
        names: list[Name],
        connectors: list[Connector],
        markings: list[int],
        speakers: Speakers,
    ) -> None:
        self.names = names
        self.connectors = connectors
        self.markings = markings
        self.speakers = speakers
        # Links whose position in their chain is a guess.
        self.doubtful_mentions: set[int] = set()
        self.reset(0)

    def reset(self, first_index: int) -> None:
        """Start the text whose first mention has `first_index`."""
        self.segment = ChainSegment([])
        self.segments = [self.segment]
        # The latest consumed mention, and the signals and ordinary words since then.
        self.last_index = first_index - 1
        self.signals = 0
        self.word_count = 0
        # The narrator whom the current mention names again, and the same for the previous mention.
        self.recalled: Location | None = None
        self.speaker: Location | None = None
        # The latest link that was found inside a report.
        self.story_source_index = -1
        # The latest mention of a chain that is quoted inside a question or a comparison.
        self.quoted_index = -1
        self.is_in_report = False
        self.is_in_comment = False
        # The route of the next chain, which depends on who speaks in the comment.
        self.next_route = Route.MAIN

    @property
    def tail(self) -> Name:
        """The earliest narrator of the current segment."""
        return self.names[self.segment.levels[-1][-1]]

    def start_segment(
        self, levels: Levels, route: Route, head: Head = Head.TEACHER, interrupts: bool = False
    ) -> Outcome:
        """Start a segment. With `interrupts`, the current one breaks off unfinished."""
        self.segment.is_interrupted = interrupts
        self.segment = ChainSegment([level[:] for level in levels], route, head)
        self.segments.append(self.segment)
        self.story_source_index = -1
        return Outcome.CONSUMED

    def append_link(self, index: int) -> Outcome:
        """Make a mention the next link, unless an aside only repeats the last one."""
        segment, units = self.segment, self.names[index].units
        level = segment.levels[-1]
        if not self.connectors[index].is_plain and units and units == self.names[level[-1]].units:
            return Outcome.CONSUMED
        if self.signals & (Signal.ALL_OF_THEM | Signal.BOTH_OF_THEM):
            is_internal = len(level) > (2 if self.signals & Signal.ALL_OF_THEM else 1)
            segment.junctions = (*segment.junctions[-SEARCH_LIMIT:], Junction(index, is_internal))
        if self.last_index < index - 1 and self._is_dropped_narrator(index - 1):
            self.doubtful_mentions.add(index)
        segment.levels.append([index])
        return Outcome.CONSUMED

    def _is_dropped_narrator(self, index: int) -> bool:
        """Return whether a skipped mention stands directly before a term of transmission."""
        name, after = self.names[index], self.connectors[index + 1]
        is_narrator = name.is_certain and name.is_named and after.is_plain
        is_narrator = is_narrator and self.markings[index] != Marking.UNBRACKETED
        return (
            is_narrator and self.segment.levels[-1][-1] != index and not self.find_narrator(index)
        )

    def find_narrator(self, index: int, segment_count: int = RECENT_SEGMENTS) -> Location | None:
        """Return where the person of a mention already stands, in the last segments."""
        names = self.names
        name = names[index]
        keys = name.keys
        # "My father said" is the father who is already in the chain.
        is_relative = name.kind is NameKind.RELATIVE and self.connectors[index].lead == Lead.SAID
        best, location = Similarity.POSSIBLE, None
        for segment in self.segments[: -segment_count - 1 : -1]:
            for depth, level in enumerate(segment.levels[:SEARCH_LIMIT]):
                for other_index in level[:SEARCH_LIMIT] if len(level) > SEARCH_LIMIT else level:
                    other = names[other_index]
                    if is_relative and name.relation == other.relation:
                        similarity = Similarity.SHORT_FORM
                    elif keys.isdisjoint(other.keys):
                        continue
                    else:
                        similarity = name.compare(other)
                    if similarity > best:
                        best, location = similarity, Location(segment, depth, other_index)
            if location:
                break
        return location

    def recall_narrator(self, index: int, segment_count: int = RECENT_SEGMENTS) -> Outcome | None:
        """Consume a mention that names again someone in the chain, who becomes the speaker."""
        self.recalled = self.find_narrator(index, segment_count)
        return Outcome.CONSUMED if self.recalled else None

    def restate_link(self, index: int) -> Outcome | None:
        """Consume a mention that is another name of a narrator of the last level."""
        name = self.names[index]
        for slot, other_index in enumerate(self.segment.levels[-1][:SEARCH_LIMIT]):
            if name.matches(self.names[other_index]):
                return self.keep_fuller_name(slot, index)
        return None

    def keep_fuller_name(self, slot: int, index: int) -> Outcome:
        """Of two mentions of the narrator in `slot` of the last level, keep the longer."""
        segment = self.segment
        level = segment.levels[-1]
        replaced = level[slot]
        if len(self.names[index].units) >= len(self.names[replaced].units):
            level[slot] = index
            segment.junctions = tuple(
                Junction(index, junction.is_internal) if junction[0] == replaced else junction
                for junction in segment.junctions
            )
        return Outcome.CONSUMED

    def has_reached_companion(self, segment: ChainSegment, certainly: bool = False) -> bool:
        """Return whether the earliest narrator of `segment` may be, or is, a Companion."""
        levels = segment.levels
        tail = self.names[levels[-1][-1]]
        if not (tail.is_companion if certainly else tail.may_be_companion):
            return False
        # The compiler's own teacher may bear a Companion's name, and so may the next narrator.
        starts_at_teacher = segment.head <= Head.ADDED and (
            self.connectors[levels[0][0]].lead == Lead.TOLD
        )
        return len(levels) >= SHORTEST_CHAIN or not starts_at_teacher

    def leads_to_narrator(self, mention: Mention) -> bool:
        """Return whether the term after `mention` leads to a narrator, and not to a topic."""
        if not mention.after.passes_on:
            return False
        following = self.names[mention.index + 1]
        return following.is_certain or (
            following.is_plausible and self.connectors[mention.index + 2].is_plain
        )
