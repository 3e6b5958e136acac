"""Deciding whether a text is one of the collections' records, in any edition.

It is if it has the record's chain, name for name, and most of its report. The same report through
any other chain is a parallel, so one changed narrator makes a text another hadith.
"""

from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby
from operator import itemgetter

import numpy as np
from rapidfuzz.distance import Indel, LCSseq, Levenshtein

from silsilah.hadith.corroboration.differences import Passage, are_spellings
from silsilah.hadith.search import AnalyzedTexts, CorpusIndex, Hashes, Lexicon, Role, WordKind

_MIN_SHARED_REPORT = 0.6
"""The share of the shorter report that the other must have. Editions cut records differently."""
_MIN_CHAINLESS_SIMILARITY = 0.9
_MIN_INNER_LINKS = 3
_STORY_WORDS = 14
_LOOKAHEAD_WORDS = 8
_MAX_PLACEMENTS = 12
_LETTERS_PER_NAME_MISPRINT = 4
_LINK = -1
_LINK_KINDS = (WordKind.TOLD, WordKind.FROM, WordKind.POSSIBLE_LINK)


def recognize_text(
    index: CorpusIndex, texts: AnalyzedTexts, row: int, candidates: Iterable[int]
) -> list[int]:
    """Return the closest of the `candidates` that text `row` is. Several may be equally close."""
    text, link_count = Passage(texts, row), texts.link_counts[row]
    placements = []
    for record in candidates:
        passage = Passage(index.texts, record)
        for start in _list_chain_starts(passage) if link_count >= _MIN_INNER_LINKS else [0]:
            part = passage.term_hashes[start : start + len(text)]
            placements.append((Indel.distance(text.term_hashes, part), record, start, passage))
    placements.sort(key=lambda placement: placement[:3])

    def is_same_hadith(record: int, start: int, passage: Passage) -> bool:
        if not link_count:
            similarity = Indel.normalized_similarity(text.stems, passage.stems)
            is_close = similarity >= _MIN_CHAINLESS_SIMILARITY
            is_close &= not index.texts.link_counts[record]
            return is_close and _has_same_chain(text, 0, passage, start, index)
        return _has_same_report(text, passage, start, bool(texts.is_pointer[row])) and (
            _has_same_chain(text, int(texts.isnad_lengths[row]), passage, start, index)
        )

    for _, equally_close in groupby(placements[:_MAX_PLACEMENTS], key=itemgetter(0)):
        if recognized := {each[1] for each in equally_close if is_same_hadith(*each[1:])}:
            return sorted(recognized)
    return []


def _has_same_report(text: Passage, record: Passage, start: int, is_pointer: bool) -> bool:
    ours = text.select_content(range(len(text)))
    theirs = record.select_content(range(start, len(record)))
    if not ours:
        # With no report of its own, the text must be in the record to its last word.
        part = record.stems[start : start + len(text) + _LOOKAHEAD_WORDS]
        tail = text.stems[text.find_first_report().start :][:_LOOKAHEAD_WORDS]
        return not theirs or (is_pointer and LCSseq.similarity(tail, part) >= len(tail) - 1)
    shared = LCSseq.similarity(ours, record.stems[start:]) / len(ours)
    if theirs:
        shared = max(shared, LCSseq.similarity(theirs, text.stems) / len(theirs))
    return shared >= _MIN_SHARED_REPORT


def _list_chain_starts(record: Passage) -> list[int]:
    """Return 0 and the start of each later chain, which another edition may number separately."""
    kinds, roles = record.kinds, record.roles
    isnad_length = record.find_first_report().start
    return [0] + [
        index
        for index in range(1, len(record))
        if kinds[index] in _LINK_KINDS
        and (
            # Inside the opening isnad, only the switch mark begins a chain.
            len(record.terms[index - 1]) == 1
            if index <= isnad_length
            else roles[index - 1] != Role.CHAIN or kinds[index] == WordKind.TOLD
        )
    ]


class _Opening:
    """A chain from `start` to `end` and the words after it, with one `_LINK` between two names.

    A narrator may also stand in the story that follows ("we sat with X, who said"), so names count
    until the Prophet is mentioned.
    """

    def __init__(self, passage: Passage, start: int, end: int, length: int, names: Hashes) -> None:
        self._passage, self._end = passage, end
        kinds = passage.kinds
        limit = min(end + _STORY_WORDS, len(passage))
        self._story_end = next(
            (i for i in range(end, limit) if kinds[i] == WordKind.PROPHET), limit
        )
        self._names = names
        self.indexes: list[int] = []
        self.keys: list[int] = []
        first = next((i for i in range(start, end) if kinds[i] in _LINK_KINDS), start)
        for index in range(first, min(start + length, len(passage))):
            key = _LINK if kinds[index] in _LINK_KINDS else passage.stems[index]
            if kinds[index] != WordKind.SPEECH and (key != _LINK or self.keys[-1:] != [_LINK]):
                self.indexes.append(index)
                self.keys.append(key)

    def select_words(self, span: slice) -> list[str]:
        pairs = zip(self.indexes[span], self.keys[span], strict=True)
        return [self._passage.terms[index] for index, key in pairs if key != _LINK]

    def has_narrator(self, span: slice) -> bool:
        """Whether `span` has a word of the chain, or a name or "from" in the story after it."""
        return any(
            key != _LINK if index < self._end else index < self._story_end and self._is_name(index)
            for index, key in zip(self.indexes[span], self.keys[span], strict=True)
        )

    def extends_name(self, span: slice) -> bool:
        """Whether `span` only makes a neighboring name fuller."""
        if _LINK in self.keys[span] or not span.start:
            return False
        if self.keys[span.start - 1] != _LINK:
            before = self.indexes[span.start - 1]
            is_patronymic = self._passage.kinds[self.indexes[span.start]] == WordKind.NAME_PREFIX
            return before < self._end or self._is_name(before) or is_patronymic
        # "My father" after another name is part of that name, and no longer the same person.
        following = [*self.keys[span.stop : span.stop + 2], _LINK, _LINK]
        if following[0] == _LINK:
            return False
        kind = self._passage.kinds[self.indexes[span.stop]]
        return kind == WordKind.CONTENT or (kind == WordKind.NAME_PREFIX and following[1] != _LINK)

    def is_inside(self, span: slice) -> bool:
        """Whether the chain goes on after the start of `span`."""
        return any(index < self._end for index in self.indexes[span.start : span.start + 1])

    def _is_name(self, index: int) -> bool:
        kind, term = self._passage.kinds[index], self._passage.term_hashes[index]
        if kind == WordKind.CONTENT:
            return bool(
                self._names.take(np.searchsorted(self._names, np.uint32(term)), mode="clip") == term
            )
        return kind in (WordKind.NAME_PREFIX, WordKind.FROM)


def _is_misprint(ours: list[str], theirs: list[str], lexicon: Lexicon) -> bool:
    """Whether two runs of words differ as editions do: by a dot, a letter or a lost space."""
    first, second = "".join(ours), "".join(theirs)
    if len(ours) == len(theirs) == 1:
        allowed = min(len(first), len(second)) // _LETTERS_PER_NAME_MISPRINT
        if Levenshtein.distance(first, second) <= allowed:
            return True
    return are_spellings(first, second, lexicon)


def _has_same_chain(
    text: Passage, isnad_length: int, record: Passage, start: int, index: CorpusIndex
) -> bool:
    end = next((i for i in range(start, len(record)) if record.roles[i] != Role.CHAIN), len(record))
    if start:
        # Where one later chain runs into the next, the record does not show where it ends.
        end = min(end, start + isnad_length)
    length = max(isnad_length, end - start) + _STORY_WORDS + _LOOKAHEAD_WORDS
    ours = _Opening(text, 0, isnad_length, length, index.names)
    theirs = _Opening(record, start, end, length, index.names)
    for tag, *bounds in SequenceMatcher(None, ours.keys, theirs.keys, False).get_opcodes():
        our_span, their_span = slice(*bounds[:2]), slice(*bounds[2:])
        # Beyond the text's last word, the record has only what another edition numbers apart.
        is_beyond = our_span.start == len(ours.keys) and not theirs.is_inside(their_span)
        if tag == "equal" or is_beyond:
            continue
        is_inside = ours.is_inside(our_span) or theirs.is_inside(their_span)
        if not (is_inside or ours.has_narrator(our_span) or theirs.has_narrator(their_span)):
            continue
        our_words, their_words = ours.select_words(our_span), theirs.select_words(their_span)
        if not (our_words or their_words) or _is_misprint(our_words, their_words, index.lexicon):
            continue
        is_fuller = (tag == "delete" and ours.extends_name(our_span)) or (
            tag == "insert" and theirs.extends_name(their_span)
        )
        if not is_fuller:
            return False
    return True
