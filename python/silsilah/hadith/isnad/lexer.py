"""Stage 1: texts to one array of tokens. Each distinct word is examined only once."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.isnad.arrays import Indices, factorize_strings
from silsilah.hadith.languages import Grammar, Token, TokenArray
from silsilah.hadith.text import mask_markup


@dataclass(frozen=True)
class Words:
    """The words of several texts in one sequence. An empty word stands before and after each text.

    A chunk is a run of characters between spaces, and an entry is one word of a distinct chunk.
    """

    vocabulary: pl.Series
    entry_word_ids: Indices
    entry_starts: Indices
    entry_ends: Indices
    entry_indices: Indices
    """For each word of the sequence."""
    chunk_starts: Indices
    """For each word of the sequence, the offset of its chunk in the concatenated texts."""

    def get_starts(self, indices: Indices) -> Indices:
        """Return the offsets at which the words at `indices` start."""
        return self.chunk_starts[indices] + self.entry_starts[self.entry_indices[indices]]

    def get_ends(self, indices: Indices) -> Indices:
        """Return the offsets at which the words at `indices` end."""
        return self.chunk_starts[indices] + self.entry_ends[self.entry_indices[indices]]


@dataclass(frozen=True)
class Tokens:
    """The words and phrases of several texts. `Token.END` stands before and after each text."""

    kinds: TokenArray
    words: Words
    word_indices: Indices
    """The first word of each token."""
    end_indices: Indices
    """The indices of `Token.END`."""

    def get_word_ids(self, indices: Indices) -> Indices:
        """Return the index in the vocabulary of the first word of each token at `indices`."""
        return self.words.entry_word_ids[self.words.entry_indices[self.word_indices[indices]]]

    def get_starts(self, indices: Indices, text_indices: Indices) -> Indices:
        """Return the character offset of each token at `indices` within its text."""
        return self.words.get_starts(self.word_indices[indices]) - self._get_origins()[text_indices]

    def get_ends(self, stops: Indices, text_indices: Indices) -> Indices:
        """Return the character offset within its text of the end of each token before `stops`."""
        return self.words.get_ends(self.word_indices[stops] - 1) - self._get_origins()[text_indices]

    def _get_origins(self) -> Indices:
        return self.words.chunk_starts[self.word_indices[self.end_indices]] + 1


def lex_texts(texts: pl.Series, grammar: Grammar) -> Tokens:
    """Lex each text as far as a chain can reach."""
    words = _scan_words(_truncate_texts(mask_markup(texts.fill_null("")), grammar), grammar)
    kinds = _classify_words(words, grammar)
    word_indices = np.flatnonzero(kinds != Token.CONTINUATION.value).astype(np.int32)
    kinds = kinds[word_indices]
    end_indices = np.flatnonzero(kinds == Token.END.value).astype(np.int32)
    for rule in grammar.context_rules:
        rule(kinds)
    return Tokens(kinds, words, word_indices, end_indices)


def _truncate_texts(texts: pl.Series, grammar: Grammar) -> pl.Series:
    if grammar.reach_pattern is None:
        return texts
    return texts.str.extract(grammar.reach_pattern, 0)


def _scan_words(texts: pl.Series, grammar: Grammar) -> Words:
    chunk_lists = texts.str.split(" ")
    chunks, chunk_ids = factorize_strings(chunk_lists.explode().fill_null(""))
    # A separator chunk, with the id after the last, stands before each text and after the last.
    boundaries = np.cumulative_sum(
        chunk_lists.list.len().to_numpy(), dtype=np.intp, include_initial=True
    )
    chunk_ids = np.insert(chunk_ids[: boundaries[-1]], boundaries, len(chunks))
    entries = _split_chunks(chunks, grammar)
    vocabulary, entry_word_ids = factorize_strings(entries["word"])

    widths = (chunks.str.len_chars().extend_constant(0, 1) + 1).cast(pl.Int32).to_numpy()
    widths = widths.take(chunk_ids)
    chunk_starts = np.cumsum(widths, dtype=np.int32)
    chunk_starts -= widths
    entry_counts = np.bincount(entries["chunk"].to_numpy()).astype(np.int32)
    word_counts = entry_counts.take(chunk_ids)
    shifts = np.cumsum(entry_counts, dtype=np.int32).take(chunk_ids)
    shifts -= np.cumsum(word_counts, dtype=np.int32)
    chunk_indices = np.repeat(np.arange(len(chunk_ids), dtype=np.int32), word_counts)
    entry_indices = shifts.take(chunk_indices)
    entry_indices += np.arange(len(entry_indices), dtype=np.int32)
    return Words(
        vocabulary,
        entry_word_ids,
        entries["start"].to_numpy(),
        entries["end"].to_numpy(),
        entry_indices,
        chunk_starts.take(chunk_indices),
    )


def _split_chunks(chunks: pl.Series, grammar: Grammar) -> pl.DataFrame:
    """Return the normalized words of the distinct `chunks`, as chunk, start, end, word."""
    letters, signs = grammar.letters, grammar.signs
    word, chunk = pl.col("word"), pl.col("chunk")
    width = word.str.len_chars().cast(pl.Int32)
    offset = width.cum_sum() - width
    frame = pl.DataFrame({"word": chunks}).with_columns(
        chunk=pl.int_range(pl.len(), dtype=pl.Int32), is_one_word=word.str.contains(f"^{letters}+$")
    )
    whole = frame.filter("is_one_word").select(
        chunk, start=pl.lit(0, pl.Int32), end=width, word=word
    )
    pieces = (
        frame.filter(~pl.col("is_one_word"))
        .with_columns(word.str.extract_all(f"{letters}+|{signs}|[^{letters}{signs}]+"))
        .explode("word")
        .drop_nulls()
        .with_columns(start=offset - pl.when(chunk.is_first_distinct()).then(offset).forward_fill())
        .filter(word.str.contains(f"^[{letters}{signs}]"))
        .select(chunk, "start", end=pl.col("start") + width, word=word)
    )
    entries = grammar.normalize_words(pl.concat([whole, pieces])).filter(word != "")
    separator = pl.DataFrame([(len(chunks), 0, 0, "")], entries.schema, orient="row")
    return pl.concat([entries, separator]).sort(chunk.cast(pl.Int64) * 2**32 + pl.col("start"))


class _LexiconTables(NamedTuple):
    """A lexicon's single words, and a trie of its phrases."""

    words: pl.Series
    kinds: pl.Series
    phrase_words: pl.Series
    phrase_word_codes: pl.Series
    transitions: NDArray[np.int16]
    """The next state, by state and word code. State 0 is both the root and failure."""
    accepted_kinds: TokenArray
    """By state; 0 where no phrase ends."""


@cache
def _build_tables(grammar: Grammar) -> _LexiconTables:
    kinds = {entry[0]: int(kind) for entry, kind in grammar.lexicon.items() if len(entry) == 1}
    kinds[""] = int(Token.END)
    phrases = [entry for entry in grammar.lexicon if len(entry) > 1]
    phrase_words = sorted({word for phrase in phrases for word in phrase})
    codes = {word: code for code, word in enumerate(phrase_words, 1)}
    states: dict[tuple[str, ...], int] = {(): 0}
    for phrase in phrases:
        for length in range(1, len(phrase) + 1):
            states.setdefault(phrase[:length], len(states))
    transitions = np.zeros((len(states), len(codes) + 1), np.int16)
    accepted_kinds = np.zeros(len(states), np.uint8)
    for prefix, state in states.items():
        if prefix:
            transitions[states[prefix[:-1]], codes[prefix[-1]]] = state
    for phrase in phrases:
        accepted_kinds[states[phrase]] = grammar.lexicon[phrase]
    return _LexiconTables(
        pl.Series(list(kinds)),
        pl.Series(list(kinds.values()), dtype=pl.UInt8),
        pl.Series(phrase_words),
        pl.Series(list(codes.values()), dtype=pl.Int16),
        transitions,
        accepted_kinds,
    )


def _classify_words(words: Words, grammar: Grammar) -> TokenArray:
    """Return the kind of every word: by the lexicon's longest phrase, and else by its form."""
    tables, word = _build_tables(grammar), pl.col("word")
    vocabulary = words.vocabulary.to_frame("word").select(
        kind=word.replace_strict(
            tables.words, tables.kinds, default=grammar.classify_word(word), return_dtype=pl.UInt8
        ),
        code=word.replace_strict(
            tables.phrase_words, tables.phrase_word_codes, default=0, return_dtype=pl.Int16
        ),
    )
    kinds: TokenArray = (
        vocabulary["kind"].to_numpy()[words.entry_word_ids].take(words.entry_indices)
    )
    codes = vocabulary["code"].to_numpy()[words.entry_word_ids].take(words.entry_indices)

    starts = np.flatnonzero((tables.transitions[0].take(codes[:-1]) > 0) & (codes[1:] > 0))
    states = tables.transitions[0].take(codes[starts])
    lengths = np.zeros(len(codes), np.int8)
    length = 1
    while len(starts):
        states = tables.transitions[states, codes[starts + length]]
        length += 1
        is_alive = states > 0
        starts, states = starts[is_alive], states[is_alive]
        accepted = tables.accepted_kinds.take(states)
        phrase_starts = starts[accepted > 0]
        kinds[phrase_starts] = accepted[accepted > 0]
        lengths[phrase_starts] = length
    starts = np.flatnonzero(lengths)
    # A phrase that starts inside another is discarded.
    stops = np.maximum.accumulate(starts + lengths[starts])
    starts = starts[np.append(True, starts[1:] >= stops[:-1])[: len(starts)]]
    for offset in range(1, length):
        starts = starts[lengths[starts] > offset]
        kinds[starts + offset] = Token.CONTINUATION
    return kinds
