"""The grammar of isnads in Indonesian translations, whose editors bracket the narrators."""

import numpy as np
import polars as pl

from silsilah.hadith.languages.grammar import Grammar
from silsilah.hadith.languages.indonesian.conventions import CONVENTIONS
from silsilah.hadith.languages.indonesian.lexicon import LEXICON, TYPOS
from silsilah.hadith.languages.indonesian.names import read_name
from silsilah.hadith.languages.tokens import Selection, Token, TokenArray
from silsilah.hadith.text import APOSTROPHES, normalize_latin

_LISTED_WORDS = pl.Series(sorted({word for phrase in LEXICON for word in phrase})).implode()

_BARE_NAME = "([BIN ARTICLE]* GIVEN_NAME ([BIN ARTICLE]* GIVEN_NAME | BIN [WORD ARTICLE])*)"
_INSIDE_BRACKETS = "[^OPEN_BRACKET CLOSE_BRACKET END]"
_BRACKETED_NAME = f"""(
    OPEN_BRACKET {_INSIDE_BRACKETS}{{0,3}} [GIVEN_NAME RELATIVE UNNAMED BIN WORD]
    {_INSIDE_BRACKETS}{{0,20}} CLOSE_BRACKET
)"""
_ANY_NAME = f"({_BRACKETED_NAME} | {_BARE_NAME})"
_MENTION = f"""
    (
        (OPEN_BRACKET RELATIVE CLOSE_BRACKET | RELATIVE) FILLER* {_BRACKETED_NAME}
        | {_BRACKETED_NAME} | RELATIVE? {_BARE_NAME} | RELATIVE
    )
    (FILLER* THAT_IS FILLER* {_ANY_NAME})? (FILLER* [ASSOCIATE TWO_SONS] {_ANY_NAME})?
    | UNNAMED+
"""
_CLOSING = """
    CLOSE_BRACKET? ([CLOSE_BRACKET FILLER]* (?![FILLER ASKED HEARD]))? [POSTPOSED RELATES]?
    (FILLER* FROM PROPHET FILLER*)? (FILLER* [SAID BOTH_SAID])?
"""


def _normalize_words(words: pl.DataFrame) -> pl.DataFrame:
    """Normalize the words and correct typos, but keep the capital of any that could be a name."""
    word, normal = pl.col("word"), pl.col("normal")
    is_listed = normal.is_in(_LISTED_WORDS)
    corrections = (
        pl.when(normal.str.contains(typo)).then(pl.lit(correct)) for typo, correct in TYPOS.items()
    )
    is_capitalized = word.str.contains(r"^\P{L}*\p{Lu}") & ~is_listed
    return (
        words.with_columns(normal=normalize_latin(word))
        .with_columns(normal=pl.coalesce(pl.when(is_listed).then(normal), *corrections, normal))
        .with_columns(
            word=pl.when(is_capitalized).then(normal.str.to_titlecase()).otherwise(normal)
        )
        .drop("normal")
    )


def _classify_word(word: pl.Expr) -> pl.Expr:
    honorific = "(?i)^(?:r[ao]d[hl]?i.*(?:ll?ahu?|anh[uam]+)|alaihiw.*|wasal+am)$"
    return (
        pl.when(word.str.contains("(?i)^sh?[ao]?l+a+l+(?:a+h|u)"))
        .then(Token.BLESSING.value)
        .when(word.str.contains(honorific))
        .then(Token.FILLER.value)
        .when(word.str.contains("^[A-Z]"))
        .then(Token.GIVEN_NAME.value)
        .otherwise(Token.WORD.value)
    )


def _mark_prophet_by_blessing(tokens: TokenArray) -> None:
    """A capitalized word is the Prophet's name if it has his blessing or follows his title."""
    names = Selection(tokens, "GIVEN_NAME")
    names.assign(Token.PROPHET, where=names.precedes("BLESSING"))
    names = Selection(tokens, "GIVEN_NAME")
    names.assign(Token.FILLER, where=names.follows("PROPHET"))
    tokens[tokens == Token.BLESSING] = Token.FILLER


def _restore_switch(tokens: TokenArray) -> None:
    """A sentence that opens with "told us" opens a chain: the translator dropped the switch."""
    indices = np.flatnonzero(tokens != Token.FILLER)
    content = tokens[indices]
    stops = Selection(content, "FULL_STOP CITED RELATES")
    opens_chain = stops.precedes("TOLD") | (stops.precedes("AND") & stops.has(2, "TOLD"))
    stops.assign(Token.SWITCH, where=opens_chain & ~stops.follows("SAID BOTH_SAID TOLD"))
    tokens[indices] = content


def _merge_reading_formula(tokens: TokenArray) -> None:
    """ "It was read to him and I heard" is one term."""
    indices = np.flatnonzero(tokens != Token.FILLER)
    conjunctions = Selection(tokens[indices], "AND")
    is_formula = conjunctions.precedes("HEARD") & conjunctions.has_within(
        range(-1, -4, -1), "READ_TO"
    )
    starts = conjunctions.indices[is_formula]
    tokens[indices[starts]] = tokens[indices[starts + 1]] = Token.FILLER


def _ignore_full_stops(tokens: TokenArray) -> None:
    tokens[tokens == Token.FULL_STOP] = Token.FILLER


GRAMMAR = Grammar(
    letters=rf"[\p{{Latin}}{APOSTROPHES}]",
    signs=r"[\[\].,;:]",
    reach_pattern=None,
    normalize_words=_normalize_words,
    lexicon=LEXICON,
    classify_word=_classify_word,
    context_rules=(
        _mark_prophet_by_blessing,
        _restore_switch,
        _merge_reading_formula,
        _ignore_full_stops,
    ),
    mention_pattern=_MENTION,
    closing_pattern=_CLOSING,
    read_name=read_name,
    conventions=CONVENTIONS,
)
