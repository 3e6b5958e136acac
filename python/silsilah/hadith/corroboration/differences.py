"""The words in which a text differs from a record, and whether they change its meaning."""

from dataclasses import dataclass
from difflib import Match, SequenceMatcher
from enum import StrEnum
from functools import cached_property

from rapidfuzz.distance import Indel, Levenshtein

from silsilah.hadith.search import AnalyzedTexts, Lexicon, Role, WordKind, mark_frame

_MAX_NEGATION_SPAN = 3
"""In a longer span a negation belongs to a whole clause, which is added or omitted."""
_MAX_STRAY_GAP = 5
"""One matching word further than this from the other matches is a coincidence."""
_MIN_TRANSLATED_CLAUSE = 3
"""A translation that has fewer extra content words may only be another rendering."""
_LETTERS_PER_MISPRINT = 6
_MAX_OMITTED_WORDS_SHOWN = 8


class Change(StrEnum):
    """How a difference changes the meaning, from the gravest."""

    NEGATION = "negation"
    SUBSTITUTION = "substitution"
    ADDITION = "addition"
    OMISSION = "omission"


class Passage:
    """The words of one analyzed text, as lists."""

    def __init__(self, texts: AnalyzedTexts, row: int, *, report_only: bool = False) -> None:
        span = slice(*texts.tokens.offsets[row : row + 2])
        self._vocabulary = texts.tokens.vocabulary
        word_ids, roles = texts.tokens.word_ids[span], texts.roles[span]
        if report_only:
            is_frame = mark_frame(self._vocabulary.kinds[word_ids], roles)
            if not is_frame.all():
                word_ids, roles = word_ids[~is_frame], roles[~is_frame]
        self._word_ids = word_ids
        self.roles: list[int] = roles.tolist()
        self.stems: list[int] = self._vocabulary.stems[word_ids].tolist()
        self.kinds: list[int] = self._vocabulary.kinds[word_ids].tolist()

    def __len__(self) -> int:
        return len(self.stems)

    @cached_property
    def term_hashes(self) -> list[int]:
        hashes: list[int] = self._vocabulary.terms[self._word_ids].tolist()
        return hashes

    @cached_property
    def words(self) -> list[str]:
        return self._vocabulary.frame["word"].gather(self._word_ids).to_list()

    @cached_property
    def terms(self) -> list[str]:
        return self._vocabulary.frame["term"].gather(self._word_ids).to_list()

    def find_first_report(self) -> range:
        """Return the words between the opening chain and any later chain or remark."""
        is_report = [role == Role.REPORT for role in self.roles]
        start = [*is_report, True].index(True)
        return range(start, [*is_report, False, False].index(False, start))

    def select_content(self, indexes: range) -> list[int]:
        """Return the stems of the report's content words among `indexes`."""
        return [self.stems[index] for index in self._filter_content(indexes)]

    def select_roots(self, indexes: range) -> list[int]:
        """Return the roots of the same words."""
        roots: list[int] = self._vocabulary.roots[
            self._word_ids[self._filter_content(indexes)]
        ].tolist()
        return roots

    def _filter_content(self, indexes: range) -> list[int]:
        return [
            index
            for index in indexes
            if self.kinds[index] == WordKind.CONTENT and self.roles[index] == Role.REPORT
        ]


@dataclass(frozen=True)
class Difference:
    """The text has the words at `added` where the record has those at `removed`."""

    added: range
    removed: range
    change: Change | None


@dataclass(frozen=True)
class Comparison:
    """A text's report aligned with the part of a record that it quotes."""

    text: Passage
    record: Passage
    span: range
    """The part of `record` from the first to the last matching word."""
    differences: list[Difference]
    coverage: float
    """The share of the text's content words that are aligned."""

    @property
    def change(self) -> Change | None:
        return select_gravest(self.differences)

    @property
    def is_in_remark(self) -> bool:
        """Whether the text matches a compiler's remark, and so is not the record's report."""
        roles = self.record.roles[self.span.start : self.span.stop]
        return 2 * roles.count(Role.REMARK) > len(roles)

    def format_wording(self) -> str:
        return " ".join(self.record.words[self.span.start : self.span.stop])

    def format_differences(self) -> str:
        """Write `+added`, `-removed` and `record's words > text's words`, joined by semicolons."""
        parts = []
        for difference in self.differences:
            added = " ".join(self.text.words[index] for index in difference.added)
            words = [self.record.words[index] for index in difference.removed]
            if len(words) > _MAX_OMITTED_WORDS_SHOWN:
                half = _MAX_OMITTED_WORDS_SHOWN // 2
                words = [*words[:half], "…", *words[-half:]]
            removed = " ".join(words)
            parts.append(
                f"{removed} > {added}"
                if added and removed
                else f"+{added}"
                if added
                else f"-{removed}"
            )
        return "; ".join(parts)


def select_gravest(differences: list[Difference]) -> Change | None:
    """Return the gravest change among `differences`."""
    changes = {difference.change for difference in differences}
    return next((change for change in Change if change in changes), None)


def compare_passages(text: Passage, record: Passage, lexicon: Lexicon) -> Comparison:
    """Align `text` with `record`, which may hold more before and after it."""
    blocks = _find_blocks(text, record)
    if not blocks:
        everything = Difference(range(len(text)), range(0), Change.ADDITION)
        return Comparison(text, record, range(0), [everything] * bool(len(text)), 0.0)
    first, last = blocks[0], blocks[-1]
    span = range(first.b, last.b + last.size)
    start = _extend_start(text, record, first)
    end = _extend_end(text, record, last, lexicon)
    differences = []
    text_index, record_index = 0, start
    for block in [*blocks, Match(len(text), end, 0)]:
        added, removed = range(text_index, block.a), range(record_index, block.b)
        if not _is_spelling(text, added, record, removed, lexicon):
            change = _classify_change(text, added, record, removed, lexicon)
            differences.append(Difference(added, removed, change))
        text_index, record_index = block.a + block.size, block.b + block.size
        for ours, theirs in zip(
            range(block.a, text_index), range(block.b, record_index), strict=True
        ):
            term, record_term = text.terms[ours], record.terms[theirs]
            # A quote that begins inside a sentence drops the conjunction of its first word.
            is_cut = ours == 0 and record_term in [each + term for each in lexicon.conjunctions]
            if term != record_term and not is_cut:
                pair = range(ours, ours + 1), range(theirs, theirs + 1)
                if not _is_spelling(text, pair[0], record, pair[1], lexicon):
                    differences.append(Difference(*pair, None))
    content_count = len(text.select_content(range(len(text))))
    aligned = sum(len(text.select_content(range(b.a, b.a + b.size))) for b in blocks)
    coverage = aligned / content_count if content_count else 1.0
    return Comparison(text, record, span, differences, coverage)


def _find_blocks(text: Passage, record: Passage) -> list[Match]:
    """Find the matching runs, longest first, which keeps a quote within one part of `record`."""
    blocks = SequenceMatcher(None, text.stems, record.stems, False).get_matching_blocks()[:-1]
    if not blocks:
        return []
    # Taking the longest run first can cost matches, which an optimal alignment there recovers.
    start = max(blocks[0].b - blocks[0].a - _MAX_STRAY_GAP, 0)
    end = blocks[-1].b + len(text) - blocks[-1].a + _MAX_STRAY_GAP
    optimal = Indel.editops(text.stems, record.stems[start:end]).as_matching_blocks()[:-1]
    if len(optimal) <= len(blocks) + 1 and sum(b.size for b in optimal) > sum(
        b.size for b in blocks
    ):
        blocks = [Match(block.a, block.b + start, block.size) for block in optimal]

    def is_stray(block: Match, before: Match, after: Match) -> bool:
        extra_gap = (after.b - before.b) - (after.a - before.a)
        content_count = len(text.select_content(range(block.a, block.a + block.size)))
        return extra_gap > _MAX_STRAY_GAP and content_count <= 1 and block.size <= 2

    while (
        len(blocks) > 1
        and blocks[-1].size <= blocks[-2].size
        and is_stray(blocks[-1], *blocks[-2:])
    ):
        blocks.pop()
    while len(blocks) > 1 and is_stray(blocks[0], *blocks[:2]):
        blocks.pop(0)
    return blocks


def _extend_start(text: Passage, record: Passage, first: Match) -> int:
    """Return the index in `record` that faces the text's first word, or a negation before it."""
    start = first.b
    while first.b - start < first.a and start and record.roles[start - 1] == Role.REPORT:
        if record.kinds[start - 1] in (WordKind.POSSIBLE_LINK, WordKind.SPEECH):
            break
        start -= 1
    is_negated = (
        start > 0 and record.kinds[start - 1] in _NEGATIONS[: 1 + _opens_speech(record, start - 1)]
    )
    # In "said: No. Then ...", and before a conjunction, the negation governs nothing of the text.
    return start - (is_negated and text.kinds[0] == WordKind.CONTENT)


def _opens_speech(record: Passage, index: int) -> bool:
    """Whether the word at `index` directly follows "said", where "ma" is mostly a negation."""
    before = (WordKind.POSSIBLE_LINK, WordKind.SPEECH)
    return index == 0 or record.kinds[index - 1] in before


def _extend_end(text: Passage, record: Passage, last: Match, lexicon: Lexicon) -> int:
    """Return the index in `record` that faces the text's end, or past an exception after it."""
    start = end = last.b + last.size
    remaining = len(text) - last.a - last.size
    while end - start < remaining and end < len(record) and record.roles[end] == Role.REPORT:
        # A conjunction opens the record's next clause, which the text does not replace.
        if (
            record.terms[end].startswith(lexicon.conjunctions)
            and record.terms[end] != text.terms[-1]
        ):
            break
        end += 1
    is_restricted = end < len(record) and record.kinds[end] == WordKind.EXCEPTION
    if is_restricted and not remaining and record.roles[end] == Role.REPORT:
        following = record.kinds[end + 1 : end + 3]
        # "Except that he said" opens a compiler's note on the wording.
        if WordKind.SPEECH not in following[:1]:
            return end + 1 + record.roles[end + 1 : end + 3].count(Role.REPORT)
    return end


_NEGATIONS = (WordKind.NEGATION, WordKind.POSSIBLE_NEGATION)


def _is_spelling(
    text: Passage, added: range, record: Passage, removed: range, lexicon: Lexicon
) -> bool:
    """Whether the two spans are the same letters, or only a chain or remark of the record."""
    if not added:
        return all(record.roles[index] != Role.REPORT for index in removed)
    ours = "".join(text.terms[index] for index in added)
    theirs = "".join(record.terms[index] for index in removed)
    if ours == theirs:
        return True
    if len(added) != 1 or len(removed) != 1 or text.kinds[added[0]] != record.kinds[removed[0]]:
        return False
    # One long vowel inside a word, as in the two spellings of "Rahman", or the article's "Ibn".
    vowel = lexicon.weak_letters[0]
    if text.kinds[added[0]] != WordKind.CONTENT:
        return ours.lstrip(vowel) == theirs.lstrip(vowel)
    return len(ours) > 4 and ours[0] + ours[1:].replace(vowel, "") == theirs[:1] + theirs[
        1:
    ].replace(vowel, "")


def _classify_change(
    text: Passage, added: range, record: Passage, removed: range, lexicon: Lexicon
) -> Change | None:
    our_kinds = [text.kinds[index] for index in added]
    their_kinds = [record.kinds[index] for index in removed if record.roles[index] == Role.REPORT]
    ours, theirs = text.select_content(added), record.select_content(removed)
    is_short = max(len(our_kinds), len(their_kinds)) <= _MAX_NEGATION_SPAN
    if _is_negated(our_kinds, is_short) != _is_negated(their_kinds, is_short):
        return Change.NEGATION
    has_exception = WordKind.EXCEPTION in our_kinds
    if has_exception and WordKind.EXCEPTION not in their_kinds:
        return Change.ADDITION
    if not ours:
        # In a few words, a connective in place of a content word makes another statement.
        is_brief = len(text.select_content(range(len(text)))) <= _MAX_NEGATION_SPAN
        if added and theirs and is_brief and not lexicon.is_translation:
            return Change.SUBSTITUTION
        opens_exception = their_kinds[:1] == [WordKind.EXCEPTION] or their_kinds[:2] == [
            WordKind.POSSIBLE_NEGATION,
            WordKind.NEGATION,
        ]
        return Change.OMISSION if opens_exception and not has_exception else None
    decisive = lexicon.decisive_stems
    if theirs and decisive.intersection(ours) - set(theirs):
        return Change.SUBSTITUTION
    if _is_misprint(text, added, record, removed, lexicon):
        return None
    if lexicon.is_translation and len(ours) < len(theirs) + _MIN_TRANSLATED_CLAUSE:
        return None
    is_repeat = (
        not theirs and len(ours) == 1 and {text.terms[i] for i in added} <= set(record.terms)
    )
    if is_repeat or set(ours) <= set(theirs):
        return None
    return Change.SUBSTITUTION if theirs and len(ours) <= len(theirs) + 1 else Change.ADDITION


def _is_negated(kinds: list[int], is_short: bool) -> bool:
    """Whether a span negates the words after it: it is short, or it ends in a negation."""
    if kinds == [WordKind.POSSIBLE_NEGATION]:
        return True
    if is_short:
        return kinds.count(WordKind.NEGATION) % 2 == 1
    return kinds[-1:] == [WordKind.NEGATION]


def _is_misprint(
    text: Passage, added: range, record: Passage, removed: range, lexicon: Lexicon
) -> bool:
    return are_spellings(
        "".join(text.terms[index] for index in added),
        "".join(record.terms[index] for index in removed),
        lexicon,
    )


def are_spellings(first: str, second: str, lexicon: Lexicon) -> bool:
    """Whether two strings differ only in weak letters, or in one letter of every six."""
    if not first or not second:
        return False
    removal = dict.fromkeys(map(ord, lexicon.weak_letters))
    distance = Levenshtein.distance(first, second)
    if first.translate(removal) == second.translate(removal) and distance <= 2:
        return True
    return distance <= min(len(first), len(second)) // _LETTERS_PER_MISPRINT
