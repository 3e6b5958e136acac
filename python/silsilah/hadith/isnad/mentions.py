"""Stage 2: tokens to mentions of people, and the connectors between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np
import polars as pl

from silsilah.hadith.isnad.arrays import (
    Indices,
    compute_ranks,
    expand_items,
    factorize_hashes,
    factorize_strings,
    find_next,
)
from silsilah.hadith.isnad.connectors import build_connector_table
from silsilah.hadith.isnad.lexer import Tokens
from silsilah.hadith.languages import Grammar, Mask, Name, Token, compile_pattern

_SEPARATOR = "\t"
_CONNECTOR_KINDS = np.minimum(np.arange(256), Token.WORD).astype(np.uint8)


class Marking:
    """Whether an editor has marked a mention as a narrator."""

    NONE = 0  # the text has no brackets
    BRACKETED = 1
    UNBRACKETED = 2  # other mentions of the text are bracketed


@dataclass(frozen=True)
class Mentions:
    """Mentions in reading order. The last of each text is a sentinel for its closing connector."""

    tokens: Tokens
    boundaries: Indices
    """Text i has the mentions from `boundaries[i]` up to `boundaries[i + 1]`."""
    text_indices: Indices
    token_starts: Indices
    token_stops: Indices
    markings: Indices
    name_ids: Indices
    names: list[Name]
    """The distinct names."""
    written_spans: Indices
    """For each distinct name, the start and stop of its written form, in tokens of the mention."""
    connector_ids: Indices
    """The connector before each mention."""
    connector_table: pl.DataFrame
    """The distinct connectors."""

    def test_connectors(self, condition: pl.Expr) -> Mask:
        """Evaluate `condition` for the connector before each mention."""
        mask: Mask = self.connector_table.select(condition).to_series().to_numpy()
        return mask.take(self.connector_ids)

    def test_names(self, condition: Callable[[Name], object]) -> Mask:
        """Evaluate `condition` for the name of each mention."""
        return np.fromiter(map(condition, self.names), np.bool_, len(self.names)).take(
            self.name_ids
        )


def find_mentions(tokens: Tokens, grammar: Grammar) -> Mentions:
    """Find the mentions in `tokens`. Only distinct names and connectors are examined singly."""
    kinds = tokens.kinds
    pattern = compile_pattern(f"{grammar.mention_pattern} | END")
    sequence = pl.Series([kinds[1:].tobytes().decode()])
    delimited = sequence.str.replace_all(pattern, f"{_SEPARATOR}$0{_SEPARATOR}").cast(pl.Binary)
    separators = np.flatnonzero(np.frombuffer(delimited.item(), np.uint8) == ord(_SEPARATOR))
    edges = (separators - np.arange(-1, len(separators) - 1)).astype(np.int32)
    starts, stops = edges[::2].copy(), edges[1::2].copy()
    is_sentinel = kinds[starts] == Token.END.value
    text_indices = np.cumsum(is_sentinel, dtype=np.int32) - is_sentinel

    lengths = stops - starts
    ranks = compute_ranks(lengths)
    token_indices = np.repeat(starts, lengths) + ranks
    names, name_ids, written_spans = _read_names(tokens, grammar, token_indices, ranks, lengths)
    markings = _find_markings(tokens, starts, stops, text_indices)

    cues = _CONNECTOR_KINDS.take(kinds)
    cues[token_indices] = cues[0] = Token.FILLER
    cues[starts] = ord(_SEPARATOR)
    cue_sequence = pl.Series([cues.tobytes().replace(bytes([Token.FILLER]), b"").decode()])
    connectors = cue_sequence.str.split(_SEPARATOR).explode().head(len(starts)).fill_null("")
    distinct, connector_ids = factorize_strings(connectors)
    is_bracketed = markings == Marking.BRACKETED
    is_empty = (distinct == "").to_numpy().take(connector_ids)
    connector_ids[is_bracketed & np.roll(is_bracketed, 1) & is_empty] = len(distinct)
    return Mentions(
        tokens,
        np.append(0, np.flatnonzero(is_sentinel) + 1).astype(np.int32),
        text_indices,
        starts,
        stops,
        markings,
        name_ids,
        names,
        written_spans,
        connector_ids,
        build_connector_table(distinct.append(pl.Series([chr(Token.LIST_SEPARATOR)]))),
    )


def _find_markings(
    tokens: Tokens, starts: Indices, stops: Indices, text_indices: Indices
) -> Indices:
    is_bracketed = find_next(tokens.kinds == Token.OPEN_BRACKET.value, starts) < stops
    is_edited = (np.bincount(text_indices, is_bracketed) > 0).take(text_indices)
    others = np.where(is_edited, Marking.UNBRACKETED, Marking.NONE)
    return np.where(is_bracketed, Marking.BRACKETED, others).astype(np.int32)


def _read_names(
    tokens: Tokens, grammar: Grammar, token_indices: Indices, ranks: Indices, lengths: Indices
) -> tuple[list[Name], Indices, Indices]:
    """Return the distinct names, the id of each mention's name, and each name's written span."""
    word_ids, kinds = tokens.get_word_ids(token_indices), tokens.kinds.take(token_indices)
    keys = ranks.astype(np.int64) << 40 | word_ids.astype(np.int64) << 8 | kinds
    offsets = np.cumsum(lengths, dtype=np.int32) - lengths
    examples, name_ids = factorize_hashes(
        np.add.reduceat(pl.Series(keys).hash().to_numpy(), offsets)
    )
    lengths = lengths[examples]
    selected = np.repeat(offsets[examples], lengths) + compute_ranks(lengths)
    # Equal words share one string object, which is then hashed once.
    distinct_ids, inverse = np.unique(word_ids[selected], return_inverse=True)
    words = tuple(expand_items(tokens.words.vocabulary.gather(distinct_ids).to_list(), inverse))
    example_kinds = kinds[selected].tobytes()
    readings = [
        _read_name(grammar, words[start:stop], example_kinds[start:stop])
        for start, stop in pairwise([0, *np.cumsum(lengths).tolist()])
    ]
    names, span_starts, span_stops = zip(*readings, strict=True)
    return list(names), name_ids, np.array([span_starts, span_stops], np.int32).T


@lru_cache(1 << 16)
def _read_name(grammar: Grammar, words: tuple[str, ...], kinds: bytes) -> tuple[Name, int, int]:
    if kinds[0] == Token.END:
        return Name(grammar.conventions, (), is_certain=False, is_plausible=False), 0, 0
    return grammar.read_name(words, kinds)
