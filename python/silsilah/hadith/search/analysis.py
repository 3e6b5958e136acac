"""What is indexed of a text: the role of each word, and keys for its earliest narrators.

The index covers 185,000 hadith and a quote may hold any part of one, so the chains are only located
here, with array operations. Reading them into routes is the job of `isnad`.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from silsilah.hadith.search.lexicon import (
    Hashes,
    Indexes,
    Lexicon,
    Mask,
    WordKind,
    search_sorted,
    select_kinds,
)
from silsilah.hadith.search.tokens import Tokens, compute_offsets, expand_spans, mark_spans

NARRATOR_COUNT = 3
"""The number of a chain's earliest narrators that are kept as evidence."""
HASH_MULTIPLIER = np.uint32(0x9E3779B1)
_MIN_NAME_SHARE = 0.3
"""A word is a name if this share of its occurrences is beside a link or a name prefix."""
_MAX_NAME_WORDS = 14
_MAX_WORDS_BEFORE_TOLD = 8
"""Words that may separate a name from "told us": a second teacher, a place or a date."""
_MAX_WORDS_BEFORE_FROM = 3
_MAX_WORDS_BEFORE_ISNAD = 12
_MAX_POINTER_WORDS = 2
_BATCH_WORDS = 1_000_000


class Role(IntEnum):
    """The part of a text that a word belongs to."""

    REPORT = 0
    CHAIN = 1
    REMARK = 2


@dataclass(frozen=True)
class AnalyzedTexts:
    """Tokens with a `Role` each. The other arrays have a row for each text."""

    tokens: Tokens
    roles: NDArray[np.uint8]
    isnad_lengths: Indexes
    """The number of words up to the end of the opening chain."""
    link_counts: Indexes
    narrators: Hashes
    """Keys of the opening chain's names from the earliest, and 0 where there is none."""
    is_pointer: Mask
    """The report is only "the like of it", or opens with that."""
    fingerprints: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.tokens)

    def select_content(self, texts: Indexes) -> tuple[Indexes, Indexes]:
        """Return the content words of these texts' reports: an index into `texts`, and word id."""
        starts = self.tokens.offsets[texts] + self.isnad_lengths[texts]
        ends = self.tokens.offsets[texts + 1]
        positions = expand_spans(starts, ends)
        word_ids = self.tokens.word_ids[positions]
        is_content = self.tokens.vocabulary.kinds[word_ids] == WordKind.CONTENT
        is_content &= self.roles[positions] == Role.REPORT
        owners = np.repeat(np.arange(len(texts), dtype=np.int32), ends - starts)
        return owners[is_content], word_ids[is_content]


def learn_names(tokens: Tokens) -> Hashes:
    """Return the sorted hashes of the terms that mostly occur as parts of names."""
    vocabulary = tokens.vocabulary
    kinds = vocabulary.kinds[tokens.word_ids]
    in_name = np.roll(select_kinds(kinds, WordKind.TOLD, WordKind.FROM, WordKind.NAME_PREFIX), 1)
    terms, term_ids = np.unique(vocabulary.terms, return_inverse=True)

    def count_terms(word_ids: Indexes) -> NDArray[np.floating]:
        counts = np.zeros(len(term_ids))
        for start in range(0, len(word_ids), _BATCH_WORDS):
            counts += np.bincount(word_ids[start : start + _BATCH_WORDS], minlength=len(term_ids))
        return np.bincount(term_ids, counts, len(terms))

    name_counts = count_terms(tokens.word_ids[in_name])
    return terms[name_counts >= np.maximum(_MIN_NAME_SHARE * count_terms(tokens.word_ids), 1)]


def analyze_tokens(tokens: Tokens, lexicon: Lexicon, names: Hashes) -> AnalyzedTexts:
    """Analyze `tokens`, given the result of `learn_names` for a corpus in their language."""
    vocabulary = tokens.vocabulary
    tokens = tokens.drop_openings(lexicon.transmitters)
    is_name = (search_sorted(names, vocabulary.terms) >= 0) | (
        vocabulary.frame["continues_name"].to_numpy()
    )
    is_name &= vocabulary.kinds == WordKind.CONTENT
    is_name |= select_kinds(vocabulary.kinds, WordKind.NAME_PREFIX, WordKind.RELATIVE)

    # Batches bound the temporary arrays, which hold several integers for each word.
    cuts = np.flatnonzero(np.diff(tokens.offsets[:-1] // _BATCH_WORDS)) + 1
    parts = []
    for first, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True):
        offsets = tokens.offsets[first : end + 1]
        batch = Tokens(vocabulary, tokens.word_ids[offsets[0] : offsets[-1]], offsets - offsets[0])
        parts.append(_analyze_batch(batch, lexicon, is_name))
    return AnalyzedTexts(tokens, *(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _analyze_batch(
    tokens: Tokens, lexicon: Lexicon, is_name: Mask
) -> tuple[NDArray[np.generic], ...]:
    """Return the fields of `AnalyzedTexts` that follow `tokens`."""
    word_ids, offsets = tokens.word_ids, tokens.offsets
    kinds = tokens.vocabulary.kinds[word_ids]
    mentions = _find_mentions(tokens, kinds, is_name[word_ids])
    firsts, lasts, is_opening = _group_chains(mentions, tokens, kinds, is_name[word_ids])
    in_chain = mark_spans(mentions.links[firsts], mentions.ends[lasts], len(kinds))
    roles = in_chain.astype(np.uint8)

    firsts, lasts = firsts[is_opening], lasts[is_opening]
    texts = mentions.texts[firsts]
    isnad_lengths, link_counts = np.zeros((2, len(tokens)), np.int32)
    isnad_lengths[texts] = mentions.ends[lasts] - offsets[texts]
    link_counts[texts] = lasts - firsts + 1
    report_starts = offsets[:-1] + isnad_lengths
    roles[expand_spans(offsets[:-1], report_starts)] = Role.CHAIN
    keys = _compute_name_keys(mentions, tokens, kinds, lexicon)
    narrators = np.zeros((len(tokens), NARRATOR_COUNT), np.uint32)
    for level in range(NARRATOR_COUNT):
        exists = lasts - level >= firsts
        narrators[texts[exists], level] = keys[lasts[exists] - level]

    starts, _ = tokens.find_phrases(lexicon.remarks)
    starts = starts[starts > report_starts[tokens.locate_texts(starts)]]
    texts, first_indexes = np.unique(tokens.locate_texts(starts), return_index=True)
    roles[expand_spans(starts[first_indexes], offsets[texts + 1])] = Role.REMARK

    is_content = (kinds == WordKind.CONTENT) & (roles == Role.REPORT)
    is_pointer = _mark_pointers(tokens, lexicon, roles, is_content) & (link_counts > 0)
    return roles, isnad_lengths, link_counts, narrators, is_pointer, _compute_fingerprints(tokens)


def _mark_pointers(
    tokens: Tokens, lexicon: Lexicon, roles: NDArray[np.uint8], is_content: Mask
) -> Mask:
    """Mark the texts that say "the like of it" at once, or little but "with this chain"."""
    content_before = compute_offsets(is_content)
    is_brief = np.diff(content_before[tokens.offsets]) <= _MAX_POINTER_WORDS
    is_pointer = np.zeros(len(tokens), np.bool_)
    starts, _ = tokens.find_phrases(lexicon.pointers)
    texts = tokens.locate_texts(starts)
    is_early = content_before[starts] - content_before[tokens.offsets[texts]] <= 1
    is_pointer[texts[is_early & (roles[starts] == Role.REPORT)]] = True
    starts, _ = tokens.find_phrases(lexicon.chain_pointers)
    texts = tokens.locate_texts(starts)
    is_pointer[texts[is_brief[texts] & (roles[starts] == Role.REPORT)]] = True
    return is_pointer


@dataclass(frozen=True)
class _Mentions:
    """The position of each link, the span of the name after it, and the index of its text."""

    links: Indexes
    starts: Indexes
    ends: Indexes
    texts: Indexes


def _find_next(mask: Mask, positions: Indexes) -> Indexes:
    """Return the first true index of `mask` at or after each of `positions`, or its length."""
    indexes = np.append(np.flatnonzero(mask), len(mask))
    following: Indexes = indexes.take(np.searchsorted(indexes, positions), mode="clip")
    return following


def _find_mentions(tokens: Tokens, kinds: NDArray[np.uint8], is_name: Mask) -> _Mentions:
    is_link = select_kinds(kinds, WordKind.TOLD, WordKind.FROM, WordKind.POSSIBLE_LINK)
    links = np.flatnonzero(is_link)
    texts = tokens.locate_texts(links)
    limits = tokens.offsets[texts + 1]
    is_certain = kinds[links] != WordKind.POSSIBLE_LINK
    starts = np.where(is_certain, _find_next(kinds != WordKind.SPEECH, links + 1), links + 1)
    is_excluded = is_link | (kinds == WordKind.PROPHET)
    is_valid = (starts < limits) & ~is_excluded.take(starts, mode="clip")
    is_valid &= is_certain | is_name.take(starts, mode="clip")
    links, starts, texts, limits = (array[is_valid] for array in (links, starts, texts, limits))

    is_prefix = kinds == WordKind.NAME_PREFIX
    can_be_name = ~is_excluded & (kinds != WordKind.SPEECH)
    continues = is_name | (can_be_name & (np.roll(is_prefix, 1) | np.roll(is_prefix, -1)))
    ends = np.minimum(_find_next(~continues, starts + 1), limits)
    return _Mentions(links, starts, np.minimum(ends, starts + _MAX_NAME_WORDS), texts)


def _group_chains(
    mentions: _Mentions, tokens: Tokens, kinds: NDArray[np.uint8], is_name: Mask
) -> tuple[Indexes, Indexes, Mask]:
    """Return the first and last mention of each chain, and whether the chain opens its text."""
    links, texts = mentions.links, mentions.texts
    link_kinds = kinds[links]
    is_told = link_kinds == WordKind.TOLD
    is_filler = select_kinds(kinds, WordKind.SPEECH, WordKind.POSSIBLE_LINK, WordKind.TOLD)
    words_before = compute_offsets(~is_filler & ~is_name)
    prophets_before = compute_offsets(kinds == WordKind.PROPHET)
    previous_ends = np.roll(mentions.ends, 1)
    gaps = words_before[links] - words_before[previous_ends]
    max_gaps = np.where(is_told, _MAX_WORDS_BEFORE_TOLD, _MAX_WORDS_BEFORE_FROM)
    max_gaps[link_kinds == WordKind.POSSIBLE_LINK] = 0
    is_first_in_text = np.diff(texts, prepend=-1) != 0
    continues = (gaps <= max_gaps) & ~is_first_in_text
    continues &= prophets_before[links] == prophets_before[previous_ends]
    # In "said: ... from" and "asked X about", the preposition belongs to the report.
    speech_before = compute_offsets(kinds == WordKind.POSSIBLE_LINK)
    follows_speech = speech_before[links] > speech_before[previous_ends]
    continues &= is_told | (gaps <= 0) | ~follows_speech

    firsts = np.flatnonzero(~continues)
    lasts = np.append(firsts[1:], len(links))[: len(firsts)] - 1
    told_before = compute_offsets(is_told)
    certain_before = compute_offsets(link_kinds != WordKind.POSSIBLE_LINK)
    told_counts = told_before[lasts + 1] - told_before[firsts]
    certain_counts = certain_before[lasts + 1] - certain_before[firsts]
    preamble = words_before[links[firsts]] - words_before[tokens.offsets[texts[firsts]]]
    is_full = certain_counts + np.minimum(told_counts, 1) >= 3
    is_chain = is_full | ((preamble == 0) & (certain_counts > 0))
    firsts, lasts, preamble = firsts[is_chain], lasts[is_chain], preamble[is_chain]
    is_opening = (np.diff(texts[firsts], prepend=-1) != 0) & (preamble <= _MAX_WORDS_BEFORE_ISNAD)
    # A later chain begins at "told us", and not at the "from" of "he forbade from".
    first_told = _find_next(is_told, firsts)
    return np.where(~is_opening & (first_told <= lasts), first_told, firsts), lasts, is_opening


def _compute_name_keys(
    mentions: _Mentions, tokens: Tokens, kinds: NDArray[np.uint8], lexicon: Lexicon
) -> Hashes:
    """Hash the first part of each name, on which its short and its full forms agree."""
    stems = tokens.vocabulary.stems[tokens.word_ids]
    starts, ends = mentions.starts, mentions.ends
    is_prefix = kinds == WordKind.NAME_PREFIX
    # "Abd Allah ibn Umar" is also "Ibn Umar".
    patronymics = starts + 1 + is_prefix[starts]
    is_shortened = np.isin(stems[starts], lexicon.shared_names) & (patronymics < ends)
    is_shortened &= np.isin(stems.take(patronymics, mode="clip"), lexicon.patronymics)
    starts = np.where(is_shortened, patronymics, starts)
    lengths = np.minimum(_find_next(~is_prefix, starts) + 1, ends) - starts
    keys = np.zeros(len(starts), np.uint32)
    for index in range(3):
        extended = keys * HASH_MULTIPLIER + stems.take(starts + index, mode="clip")
        keys = np.where(index < lengths, extended, keys)
    # "His father" is a different person after each name.
    is_relative = (lengths == 1) & (is_prefix[starts] | (kinds[starts] == WordKind.RELATIVE))
    for _ in range(2):
        keys = np.where(is_relative, np.roll(keys, 1) * HASH_MULTIPLIER + np.uint32(1), keys)
    return keys


def _compute_fingerprints(tokens: Tokens) -> NDArray[np.uint64]:
    """Hash the sequence of each text's terms. An empty text has the hash 0."""
    indexes = np.arange(len(tokens.word_ids))
    indexes -= np.repeat(tokens.offsets[:-1], np.diff(tokens.offsets))
    values = tokens.vocabulary.terms[tokens.word_ids].astype(np.uint64) << np.uint64(24)
    values += indexes.astype(np.uint64)
    values *= np.uint64(0x9E3779B97F4A7C15)
    values ^= values >> np.uint64(29)
    sums = np.append(np.uint64(0), np.cumsum(values))
    fingerprints: NDArray[np.uint64] = np.diff(sums[tokens.offsets])
    return fingerprints
