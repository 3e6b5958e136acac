"""What a language supplies for its chains to be parsed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from silsilah.hadith.languages.names import Name, NameConventions
from silsilah.hadith.languages.tokens import Token, TokenArray

type Lexicon = dict[tuple[str, ...], Token]
type NameReading = tuple[Name, int, int]
"""A name, and the start and stop of the tokens of its mention that are reported as `written`."""


@dataclass(frozen=True, eq=False)
class Grammar:
    """The vocabulary and the name syntax of one language. The parser itself has no language."""

    letters: str
    """A regex class of the characters of a word."""
    signs: str
    """A regex class of the characters that are words by themselves."""
    reach_pattern: str | None
    """Matches the part of a text that can hold a chain. None if every text is lexed whole."""
    normalize_words: Callable[[pl.DataFrame], pl.DataFrame]
    """Normalizes the `word` of rows of chunk, start, end, word. It may split a row in two."""
    lexicon: Lexicon
    """The kind of each listed word and phrase."""
    classify_word: Callable[[pl.Expr], pl.Expr]
    """The kind of a word that the lexicon does not list."""
    context_rules: Sequence[Callable[[TokenArray], None]]
    """Reclassify tokens by their neighbours, in place and in order."""
    mention_pattern: str
    """A pattern over kinds that matches one person."""
    closing_pattern: str
    """A pattern over kinds for the tokens that belong to an isnad after its last mention."""
    read_name: Callable[[Sequence[str], bytes], NameReading]
    """Builds the name from the words and kinds of a mention."""
    conventions: NameConventions


def build_lexicon(words_by_kind: Mapping[Token, str]) -> Lexicon:
    """Build a lexicon from space-separated entries, in which "-" joins the words of a phrase."""
    return {
        tuple(entry.split("-")): kind
        for kind, entries in words_by_kind.items()
        for entry in entries.split()
    }
