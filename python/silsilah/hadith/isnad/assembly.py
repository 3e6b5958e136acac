"""Running the parser and the route builder over a batch of texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

import numpy as np
import polars as pl

from silsilah.errors import LimitError
from silsilah.hadith.isnad.arrays import Indices, compute_ranks, expand_items, find_next
from silsilah.hadith.isnad.connectors import Connector, Lead, Sequel, build_connectors
from silsilah.hadith.isnad.heads import attach_heads
from silsilah.hadith.isnad.mentions import Mentions
from silsilah.hadith.isnad.parser import ParserState, find_repetition, parse_segments
from silsilah.hadith.isnad.plain import find_plain_runs
from silsilah.hadith.isnad.relatives import NameResolver
from silsilah.hadith.isnad.routes import Chain, RouteBuilder, TooManyRoutesError
from silsilah.hadith.isnad.segments import (
    MAX_LINKS,
    MAX_ROUTES,
    SEARCH_LIMIT,
    SHORTEST_CHAIN,
    SUSPECT_LENGTH,
    ChainSegment,
    Head,
    Levels,
)
from silsilah.hadith.isnad.speakers import Speakers
from silsilah.hadith.isnad.texts import format_label
from silsilah.hadith.languages import Mask, Name, compile_matcher
from silsilah.hadith.schema import Route

ROUTES = tuple(Route)
_ROUTE_IDS = {route.value: route_id for route_id, route in enumerate(ROUTES)}
_CONTINUATION = compile_matcher(
    "[AND SAME_ISNAD] | SAID [AND SAID THEN_SAID] | WORD SAID | HEARD PROPHET"
)
"""How a text without a chain opens if it continues the one before: "and he said"."""
_MAX_WORDS_BEFORE_HEARD = 3
"""After more ordinary words, the person who is heard stands inside the story."""


@dataclass(frozen=True)
class Assembly:
    """The chains of a batch in order of their texts, and where each text's opening isnad ends."""

    text_indices: Indices
    route_ids: Indices
    """Indices into `ROUTES`."""
    lengths: Indices
    is_doubtful: Mask
    mention_indices: Indices
    """The links of all chains, each from its earliest narrator."""
    resolved_names: dict[int, Name]
    """By mention, the names that depend on the chain around them."""
    lacks_head: Mask
    """For each text, whether it may take the compiler's end of its chain from the one before."""
    isnad_stops: Indices
    """For each text, the mention after its opening isnad, or its first mention if it has none."""
    report_stops: Indices
    """For each text, the first mention of its next chain, or else its sentinel."""


class _Assembler:
    """Builds the chains of the texts that are not plain, one text after another."""

    def __init__(self, texts: pl.DataFrame, mentions: Mentions, speakers: Speakers) -> None:
        self.texts, self.speakers = texts, speakers
        self.runs = runs = find_plain_runs(mentions, speakers)
        self.names = expand_items(mentions.names, mentions.name_ids)
        self.is_plain = runs.chain_stops > runs.chain_starts
        self._reject_run_ons()
        self.connectors = _expand_connectors(mentions, ~self.is_plain)
        self.state = ParserState(self.names, self.connectors, mentions.markings.tolist(), speakers)
        self.needs_context = ~mentions.test_names(attrgetter("is_named"))
        self.needs_context |= mentions.test_names(attrgetter("has_shared_father"))
        self.resolver = NameResolver(
            self.names, self.needs_context.tobytes(), partial(format_label, texts)
        )
        self.builder = RouteBuilder(self.names, self.connectors)
        self.boundaries: list[int] = mentions.boundaries.tolist()
        self.follows_previous: list[bool] = texts["follows_previous"].to_list()
        self.plain_starts: list[int] = runs.chain_starts.tolist()
        self.plain_stops: list[int] = np.where(self.is_plain, runs.chain_stops, 0).tolist()
        self.isnad_stops: list[int] = runs.chain_stops.tolist()
        self.report_stops: list[int] = (mentions.boundaries[1:] - 1).tolist()
        self.lacks_head = np.zeros(len(texts), np.bool_)
        # The chains and the opening levels of the latest text.
        self.chains: list[Chain] = []
        self.levels: Levels = []

    def _reject_run_ons(self) -> None:
        starts, stops = self.runs.chain_starts, self.runs.chain_stops
        lengths = stops - starts
        self.is_plain &= lengths <= 2 * SEARCH_LIMIT
        suspects = np.flatnonzero(self.is_plain & (lengths >= SUSPECT_LENGTH))
        self.is_plain[suspects] = [
            find_repetition(self.names[start:stop]) is None
            for start, stop in zip(starts[suspects].tolist(), stops[suspects].tolist(), strict=True)
        ]

    def resolve_plain_names(self) -> None:
        """Resolve the relatives and the unnamed in the plain chains."""
        starts, stops = self.runs.chain_starts, self.runs.chain_stops
        has_pending = self.is_plain & (find_next(self.needs_context, starts) < stops)
        for text_index in np.flatnonzero(has_pending).tolist():
            self.resolver.resolve_names([self._get_plain_levels(text_index)], text_index)

    def _get_plain_levels(self, text_index: int) -> Levels:
        indices = range(self.plain_starts[text_index], self.plain_stops[text_index])
        return [[index] for index in indices]

    def _recall_previous(self, text_index: int) -> None:
        """Make `chains` and `levels` those that the text may inherit."""
        if not self.follows_previous[text_index]:
            self.chains, self.levels = [], []
        elif self.plain_stops[text_index - 1]:
            self.levels = self._get_plain_levels(text_index - 1)
            self.chains = [(tuple([level[0] for level in self.levels]), Route.MAIN)]

    def build_chains(self, text_index: int, needs_context: bool) -> list[Chain]:
        """Parse one text and return its chains."""
        names, connectors, speakers = self.names, self.connectors, self.speakers
        start, sentinel = self.boundaries[text_index], self.report_stops[text_index]
        segments = parse_segments(self.state, self.runs, text_index, start, sentinel)
        if speakers.opening_compiler or speakers.compiler_relation:
            segments = [segment for segment in segments if speakers.drop_opening(segment, names)]
        has_head = bool(segments) and _starts_at_teacher(segments[0])
        is_self_contained = (
            len(segments) == 1
            and has_head
            and not connectors[segments[0].levels[-1][-1] + 1].is_back_reference
        )
        if not is_self_contained:
            self._recall_previous(text_index)
            if not segments:
                return self._inherit_chains(text_index)
            self.lacks_head[text_index] = not has_head
            attach_heads(segments, self.levels, names)
            segments = [segment for segment in segments if segment.levels]
        if needs_context:
            self.resolver.resolve_names([segment.levels for segment in segments], text_index)
        try:
            if is_self_contained:
                self.chains = self.builder.build_complete_chains(segments[0])
            else:
                self.chains = self.builder.build_chains(segments, self.chains)
        except TooManyRoutesError:
            raise _build_limit_error(format_label(self.texts, text_index)) from None

        opening = segments[0]
        if opening.is_interrupted:
            opening = next((later for later in segments if not later.is_interrupted), segments[-1])
        self.levels = opening.levels
        isnad_stop = self.isnad_stops[text_index] = max(
            start, _find_isnad_stop(opening, connectors)
        )
        for segment in segments[1:]:
            if segment.levels[0][0] >= isnad_stop:
                self.report_stops[text_index] = segment.levels[0][0]
                break
        return self.chains

    def _inherit_chains(self, text_index: int) -> list[Chain]:
        """Give a text without a chain those of the text before it, if it continues that one."""
        start = self.isnad_stops[text_index] = self.boundaries[text_index]
        if _CONTINUATION.match(self.connectors[start].tokens):
            self.lacks_head[text_index] = True
            heard = [path for path, route in self.chains if route is not Route.SUSPENDED]
            self.chains = [(path, Route.INHERITED) for path in heard]
        else:
            self.chains, self.levels = [], []
        return self.chains


def assemble_chains(texts: pl.DataFrame, mentions: Mentions, speakers: Speakers) -> Assembly:
    """Build the chains of prepared `texts`, which are sorted by book and number."""
    assembler = _Assembler(texts, mentions, speakers)
    assembler.resolve_plain_names()
    boundaries, runs = mentions.boundaries, assembler.runs
    needs_context = find_next(assembler.needs_context, boundaries[:-1]) < boundaries[1:]
    pending = np.flatnonzero(~assembler.is_plain)
    text_indices: list[int] = []
    route_ids: list[int] = []
    lengths: list[int] = []
    mention_indices: list[int] = []
    for text_index, has_relative in zip(
        pending.tolist(), needs_context[pending].tolist(), strict=True
    ):
        for path, route in assembler.build_chains(text_index, has_relative):
            text_indices.append(text_index)
            route_ids.append(_ROUTE_IDS[route])
            lengths.append(len(path))
            mention_indices += path

    # Merge the plain chains in, and reverse each chain.
    plain_texts = np.flatnonzero(assembler.is_plain)
    plain_lengths = (runs.chain_stops - runs.chain_starts)[plain_texts]
    plain_links = np.repeat(runs.chain_starts[plain_texts], plain_lengths)
    plain_links += compute_ranks(plain_lengths)
    all_texts = _concatenate(text_indices, plain_texts)
    all_lengths = _concatenate(lengths, plain_lengths)
    order = np.argsort(all_texts, kind="stable")
    last_links = (np.cumsum(all_lengths) - 1)[order]
    all_lengths = all_lengths[order]
    links = _concatenate(mention_indices, plain_links)[
        np.repeat(last_links, all_lengths) - compute_ranks(all_lengths)
    ]
    guesses = assembler.builder.guessed_links, assembler.state.doubtful_mentions
    return Assembly(
        all_texts[order],
        _concatenate(route_ids, np.full(len(plain_texts), _ROUTE_IDS[Route.MAIN]))[order],
        all_lengths,
        _find_doubtful_chains(links, all_lengths, *guesses),
        links,
        assembler.resolver.resolved,
        assembler.lacks_head,
        np.array(assembler.isnad_stops, np.int32),
        np.array(assembler.report_stops, np.int32),
    )


def _expand_connectors(mentions: Mentions, is_needed: Mask) -> list[Connector]:
    """Return the connector before each mention. It is valid only in the texts that `is_needed`."""
    is_used = np.zeros(len(mentions.connector_table), np.bool_)
    is_used[mentions.connector_ids[is_needed.take(mentions.text_indices)]] = is_used[0] = True
    connectors = build_connectors(mentions.connector_table.filter(is_used))
    return expand_items(
        connectors, (np.cumsum(is_used, dtype=np.int32) - 1).take(mentions.connector_ids)
    )


def _concatenate(first: Sequence[int], second: np.ndarray) -> Indices:
    return np.concatenate([np.array(first, np.int32), second.astype(np.int32)])


def _build_limit_error(label: str) -> LimitError:
    return LimitError(
        f"an isnad branches into more than {MAX_ROUTES:,} routes or {MAX_LINKS:,} links, which is "
        "past the limit. Check that this text is a single hadith, or leave it out.",
        location=label,
    )


def _starts_at_teacher(segment: ChainSegment) -> bool:
    is_whole = segment.head == Head.ADDED and len(segment.levels) >= SHORTEST_CHAIN
    return is_whole or segment.head == Head.TEACHER


def _find_isnad_stop(segment: ChainSegment, connectors: list[Connector]) -> int:
    """Return the mention after the isnad. A narrator met inside the story belongs to the story."""
    for level in segment.levels[:0:-1]:
        before = connectors[level[0]]
        lead = before.lead
        if lead == Lead.FROM or lead == Lead.TOLD:
            return level[-1] + 1
        speaks = lead in (Lead.SAID, Lead.THAT) and connectors[level[-1] + 1].sequel != Sequel.NONE
        is_heard = lead == Lead.HEARD and before.word_count <= _MAX_WORDS_BEFORE_HEARD
        if is_heard or (speaks and not before.word_count):
            return level[-1] + 1
    return segment.levels[0][-1] + 1


def _find_doubtful_chains(
    links: Indices,
    lengths: Indices,
    guessed_links: set[tuple[int, int]],
    guessed_mentions: set[int],
) -> Mask:
    """Return which chains contain a guessed (student, teacher) pair or a guessed mention."""
    is_guessed = np.isin(links, list(guessed_mentions))
    candidates = np.flatnonzero(np.isin(links[:-1], [teacher for _, teacher in guessed_links]))
    pairs = zip(links[candidates + 1].tolist(), links[candidates].tolist(), strict=True)
    is_guessed[candidates[[pair in guessed_links for pair in pairs]]] = True
    is_doubtful = np.zeros(len(lengths), np.bool_)
    is_doubtful[np.searchsorted(np.cumsum(lengths), np.flatnonzero(is_guessed), side="right")] = (
        True
    )
    return is_doubtful
