"""Locating a short quote in the index, with words missing, added or changed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from silsilah.hadith.search.analysis import AnalyzedTexts, Role
from silsilah.hadith.search.index import CorpusIndex
from silsilah.hadith.search.lexicon import (
    Hashes,
    Indexes,
    Mask,
    WordKind,
    search_sorted,
    select_kinds,
)
from silsilah.hadith.search.tokens import Vocabulary, expand_spans

MAX_QUOTE_WORDS = 40
_MAX_AMBIGUOUS_WORDS = 3
_OPENING_WORDS = 28
_MAX_WEIGHT = 12.0
_MAX_FUNCTION_WEIGHT = 5.0
_MIN_CORPUS_WORDS = 1_000_000
"""Weights in a smaller corpus are computed as if it had this many words."""
_FRAME_FACTOR = 0.15
"""The weight left to "The Prophet said" or a chain before the quoted words."""
_STEM_FACTOR = 0.85
"""The weight of a word that matches in its stem only."""
_REORDERED_FACTOR = 0.8
_OUTSIDE_REPORT_FACTOR = 0.98
_GAP_PENALTY = 0.6
"""The weight lost for each word of the record that the quote skips."""
_WINDOW_CELLS = 400_000
_MAX_ANCHORS = 250_000
_ALIGNED_CELLS = 400_000
FRAME_KINDS = (WordKind.SPEECH, WordKind.POSSIBLE_LINK, WordKind.PROPHET, WordKind.FROM)


@dataclass(frozen=True)
class Quote:
    """The words of a quote. `is_frame` marks those that only introduce it."""

    terms: Hashes
    stems: Hashes
    kinds: NDArray[np.uint8]
    is_frame: Mask

    def drop_frame(self) -> Quote:
        kept = ~self.is_frame
        return Quote(self.terms[kept], self.stems[kept], self.kinds[kept], self.is_frame[kept])


@dataclass(frozen=True)
class QuoteMatches:
    """The best passage of each matching record, best first."""

    records: Indexes
    scores: NDArray[np.float32]
    """The share of the quote's weight that the passage has, less a penalty for gaps."""
    content_counts: Indexes
    """The number of the quote's content words in the passage."""


def mark_frame(kinds: NDArray[np.uint8], roles: NDArray[np.uint8]) -> Mask:
    """Mark the words outside the report, and the "The Prophet said" that opens it."""
    is_frame = roles != Role.REPORT
    is_opening = is_frame | select_kinds(kinds, *FRAME_KINDS)
    # The second word of "the Messenger of God".
    is_opening[1:] |= (kinds[:-1] == WordKind.PROPHET) & (kinds[1:] == WordKind.FUNCTION)
    is_frame |= np.logical_and.accumulate(is_opening)
    return is_frame


def extract_quote(texts: AnalyzedTexts, row: int) -> Quote | None:
    """Return the words by which to locate text `row`, or None if its report is too long."""
    tokens = texts.tokens
    span = slice(*tokens.offsets[row : row + 2])
    word_ids, roles = tokens.word_ids[span], texts.roles[span]
    is_frame = mark_frame(tokens.vocabulary.kinds[word_ids], roles)
    if is_frame.all():
        is_frame = ~is_frame
    if len(word_ids) > MAX_QUOTE_WORDS // 3:
        word_ids, is_frame = word_ids[~is_frame], is_frame[~is_frame]
    if not 0 < len(word_ids) <= MAX_QUOTE_WORDS:
        return None
    return _make_quote(tokens.vocabulary, word_ids, is_frame)


def extract_opening(texts: AnalyzedTexts, row: int) -> Quote:
    """Return the first words of text `row`, which are mostly its chain."""
    start, end = texts.tokens.offsets[row : row + 2]
    word_ids = texts.tokens.word_ids[start:end][:_OPENING_WORDS]
    return _make_quote(texts.tokens.vocabulary, word_ids, np.zeros(len(word_ids), np.bool_))


def _make_quote(vocabulary: Vocabulary, word_ids: Indexes, is_frame: Mask) -> Quote:
    return Quote(
        vocabulary.terms[word_ids], vocabulary.stems[word_ids], vocabulary.kinds[word_ids], is_frame
    )


def locate_quote(index: CorpusIndex, quote: Quote, is_selected: Mask) -> QuoteMatches:
    """Rank the records marked in `is_selected` by their best local alignment with `quote`.

    Windows around the occurrences of the quote's rarest stems are ranked by the words that they
    hold, and the best of them are aligned.
    """
    tokens, vocabulary = index.texts.tokens, index.texts.tokens.vocabulary
    stem_ids = search_sorted(index.stems, quote.stems)
    starts = index.stem_offsets[stem_ids]
    counts = np.where(stem_ids >= 0, index.stem_offsets[stem_ids + 1] - starts, 0)
    weights = np.log(max(len(tokens.word_ids), _MIN_CORPUS_WORDS) / np.maximum(counts, 1))
    limits = np.where(quote.kinds == WordKind.CONTENT, _MAX_WEIGHT, _MAX_FUNCTION_WEIGHT)
    weights = np.minimum(weights, limits) * np.where(quote.is_frame, _FRAME_FACTOR, 1)
    weights = weights.astype(np.float32)

    slack = 4 + len(weights) // 3
    width = len(weights) + 2 * slack
    order = np.argsort(counts, kind="stable")
    order = order[counts[order] > 0]
    is_affordable = np.cumsum(counts[order]) * width <= _WINDOW_CELLS
    order = order[: max(1, is_affordable.sum())]
    anchor_counts = np.minimum(counts[order], _MAX_ANCHORS)
    anchors = index.positions[expand_spans(starts[order], starts[order] + anchor_counts)]
    records = tokens.locate_texts(anchors)
    window_starts = anchors - np.repeat(order, anchor_counts) - slack
    kept = np.flatnonzero(is_selected[records])
    # Anchors of one passage give the same window.
    kept = kept[np.unique(window_starts[kept], return_index=True)[1]]

    columns = np.arange(width)[:, None]
    max_windows = _ALIGNED_CELLS // (width * len(weights))
    if len(kept) > max_windows:
        word_weights = np.zeros(len(vocabulary.stems), np.float32)
        for stem, term, weight in zip(quote.stems, quote.terms, weights, strict=True):
            words = np.flatnonzero(vocabulary.stems == stem)
            gains = np.where(vocabulary.terms[words] == term, weight, weight * _STEM_FACTOR)
            word_weights[words] = np.maximum(word_weights[words], gains)
        # Words count most near their expected column, so that repeats elsewhere do not win.
        totals = np.zeros(len(kept), np.float32)
        for column in range(slack - 2, width - slack + 2):
            totals += word_weights[tokens.word_ids.take(window_starts[kept] + column, mode="clip")]
        kept = np.sort(kept[np.argpartition(-totals, max_windows)[:max_windows]])
    anchors, records = anchors[kept], records[kept]
    positions = window_starts[kept] + columns
    word_ids = tokens.word_ids.take(positions, mode="clip")
    is_inside = (positions >= tokens.offsets[records]) & (positions < tokens.offsets[records + 1])
    stems = np.where(is_inside, vocabulary.stems[word_ids], 0)
    scores, content_counts = _align_windows(quote, weights, stems, vocabulary.terms[word_ids])
    scores[index.texts.roles[anchors] != Role.REPORT] *= _OUTSIDE_REPORT_FACTOR

    # Two or three words are the saying where they open a speech, and a coincidence elsewhere.
    before = slack - 1 + int(np.argmin(quote.is_frame))
    opens_speech = select_kinds(vocabulary.kinds[word_ids[before]], *FRAME_KINDS)
    opens_speech |= vocabulary.kinds[word_ids[before - 1]] == WordKind.PROPHET
    opens_speech &= (~quote.is_frame).sum() <= _MAX_AMBIGUOUS_WORDS
    order = np.lexsort((records, ~opens_speech, -scores.round(4)))
    order = order[np.sort(np.unique(records[order], return_index=True)[1])]
    return QuoteMatches(records[order], scores[order], content_counts[order])


def _align_windows(
    quote: Quote, weights: NDArray[np.float32], stems: Hashes, terms: Hashes
) -> tuple[NDArray[np.float32], Indexes]:
    """Return the score and the matched content words of each column of `stems` and `terms`."""
    width, window_count = stems.shape
    # best[j] is the best alignment of the words so far that consumes the window up to word j.
    best = np.zeros((width + 1, window_count), np.float32)
    scores, unordered = np.zeros((2, window_count), np.float32)
    content_counts = np.zeros(window_count, np.intp)
    penalty = np.float32(_GAP_PENALTY)
    for index, weight in enumerate(weights):
        is_match = stems == quote.stems[index]
        gains = is_match * np.float32(weight * _STEM_FACTOR)
        gains += (is_match & (terms == quote.terms[index])) * np.float32(
            weight * (1 - _STEM_FACTOR)
        )
        np.maximum(best[1:], best[:-1] + gains - ~is_match * penalty, out=best[1:])
        for column in range(1, width + 1):
            np.maximum(best[column], best[column - 1] - penalty, out=best[column])
        unordered += gains.max(axis=0)
        if quote.kinds[index] == WordKind.CONTENT and not quote.is_frame[index]:
            content_counts += is_match.any(axis=0)
    np.maximum(best.max(axis=0), _REORDERED_FACTOR * unordered, out=scores)
    return scores / weights.sum(), content_counts
