"""Texts as one array of word ids, so that each distinct word is examined only once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.search.lexicon import Hashes, Indexes, Lexicon, Mask, PhraseSet
from silsilah.hadith.text import ArabicLevel, normalize_arabic

_MAX_CUT_WORDS = 2


@dataclass(frozen=True)
class Vocabulary:
    """The distinct words of some texts. `frame` is the result of `Lexicon.describe_words`."""

    frame: pl.DataFrame

    @cached_property
    def terms(self) -> Hashes:
        return self.frame["term_hash"].to_numpy()

    @cached_property
    def stems(self) -> Hashes:
        return self.frame["stem_hash"].to_numpy()

    @cached_property
    def roots(self) -> Hashes:
        return self.frame["root_hash"].to_numpy()

    @cached_property
    def kinds(self) -> NDArray[np.uint8]:
        return self.frame["kind"].to_numpy()


@dataclass(frozen=True)
class Tokens:
    """The words of text `i` are `word_ids[offsets[i]:offsets[i + 1]]`, without blessings."""

    vocabulary: Vocabulary
    word_ids: Indexes
    offsets: Indexes

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def locate_texts(self, positions: Indexes) -> Indexes:
        """Return the index of the text that holds each of `positions`."""
        return np.searchsorted(self.offsets, positions, "right") - 1

    def find_phrases(self, phrases: PhraseSet) -> tuple[Indexes, Indexes]:
        """Return the start and the end of each occurrence of `phrases`."""
        return phrases.find_spans(self.vocabulary.terms, self.word_ids, self.offsets)

    def drop_openings(self, phrases: PhraseSet) -> Tokens:
        """Return the tokens without any of `phrases` that opens a text."""
        starts, ends = self.find_phrases(phrases)
        is_opening = starts == self.offsets[self.locate_texts(starts)]
        return self.drop_spans(starts[is_opening], ends[is_opening])

    def drop_spans(self, starts: Indexes, ends: Indexes) -> Tokens:
        """Return the tokens outside these spans, which may overlap."""
        if not len(starts):
            return self
        dropped = np.unique(expand_spans(starts, ends))
        offsets = self.offsets - np.searchsorted(dropped, self.offsets)
        return replace(self, word_ids=np.delete(self.word_ids, dropped), offsets=offsets)


@dataclass(frozen=True)
class SplitWords:
    """Texts split into words, before the vocabularies of several batches are merged."""

    words: pl.Series
    word_ids: Indexes
    word_counts: Indexes


def expand_spans(starts: Indexes, ends: Indexes) -> Indexes:
    """Concatenate `range(start, end)` for each span."""
    lengths = ends - starts
    positions = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    positions += np.arange(len(positions))
    return positions


def mark_spans(starts: Indexes, ends: Indexes, size: int) -> Mask:
    """Return a mask of `size` that is true inside the spans."""
    mask = np.zeros(size, np.bool_)
    mask[expand_spans(starts, ends)] = True
    return mask


def compute_offsets(counts: Indexes | Mask) -> Indexes:
    """Return 0 and the cumulative sums of `counts`."""
    offsets = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=offsets[1:])
    return offsets


def split_words(texts: pl.Series, lexicon: Lexicon) -> SplitWords:
    """Split `texts` into unvowelled words. Only distinct space-separated chunks meet a regex."""
    texts = texts.fill_null("")
    if prefixes := lexicon.detached_prefixes:
        texts = texts.str.replace_many({f" {prefix} ": f" {prefix}" for prefix in prefixes})
    chunk_lists = texts.str.split(" ")
    chunks, chunk_ids = _encode_strings(chunk_lists.explode().fill_null(""))
    unvowelled = normalize_arabic(pl.col("chunk"), ArabicLevel.UNVOWELLED)
    word_lists = (
        chunks.to_frame("chunk").select(unvowelled.str.extract_all(lexicon.word_pattern))
    ).to_series()
    words, chunk_words = _encode_strings(word_lists.explode().drop_nulls())
    bounds = compute_offsets(word_lists.list.len().to_numpy().astype(np.int32))
    starts, ends = bounds[chunk_ids], bounds[chunk_ids + 1]
    text_bounds = compute_offsets(chunk_lists.list.len().to_numpy().astype(np.int32))
    word_counts = np.diff(compute_offsets(ends - starts)[text_bounds])
    return SplitWords(words, chunk_words[expand_spans(starts, ends)], word_counts)


def merge_words(batches: Sequence[SplitWords], lexicon: Lexicon) -> Tokens:
    """Join `batches` under one vocabulary, and drop the blessings."""
    words, merged_ids = _encode_strings(pl.concat(batch.words for batch in batches))
    bounds = compute_offsets(np.array([len(batch.words) for batch in batches]))
    word_ids = np.concatenate(
        [merged_ids[start:][batch.word_ids] for start, batch in zip(bounds, batches, strict=False)]
    )
    offsets = compute_offsets(np.concatenate([batch.word_counts for batch in batches]))
    tokens = Tokens(Vocabulary(lexicon.describe_words(words)), word_ids, offsets)
    return tokens.drop_spans(*tokens.find_phrases(lexicon.blessings))


def trim_blessings(tokens: Tokens, lexicon: Lexicon) -> Tokens:
    """Drop what remains of a blessing that the start or the end of a quote cuts through."""
    tokens = tokens.drop_openings(lexicon.blessing_ends)
    for _ in range(_MAX_CUT_WORDS):
        _, ends = tokens.find_phrases(lexicon.blessing_starts)
        ends = ends[np.isin(ends, tokens.offsets)]
        tokens = tokens.drop_spans(ends - 1, ends)
    return tokens


def _encode_strings(strings: pl.Series) -> tuple[pl.Series, Indexes]:
    """Return the distinct strings in order of appearance, and each string's index among them."""
    first = (
        strings.hash().to_frame("hash").with_row_index().select(pl.first("index").over("hash"))
    ).to_series()
    first_indexes = first.to_numpy()
    is_first = first_indexes == np.arange(len(strings), dtype=np.uint32)
    # Rebuilding the strings releases the buffers of the texts that they were views of.
    return strings.filter(is_first) + "", compute_offsets(is_first)[first_indexes]
