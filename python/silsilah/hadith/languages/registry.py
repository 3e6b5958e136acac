"""The supported languages: look-up by name, and detection from a text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import polars as pl

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.text import ArabicLevel, clean_paste, normalize_arabic, normalize_latin

if TYPE_CHECKING:
    from silsilah.hadith.languages.grammar import Grammar


@dataclass(frozen=True, eq=False)
class Language:
    """A language in which hadith texts are written."""

    name: str
    """The value of the `language` column."""
    aliases: tuple[str, ...]
    code: str
    """The ISO 639-1 code."""
    is_right_to_left: bool
    normalize: Callable[[pl.Expr], pl.Expr]
    """Normalizes a text for searching and comparing."""
    grammar_package: str | None
    """The package whose `GRAMMAR` parses chains. None for a language that is only for reading."""

    def load_grammar(self) -> Grammar | None:
        """Import the grammar on first use, since most commands parse one language or none."""
        if self.grammar_package is None:
            return None
        grammar: Grammar = import_module(f"{__package__}.{self.grammar_package}").GRAMMAR
        return grammar


_normalize_loosely = partial(normalize_arabic, level=ArabicLevel.LOOSE)
ARABIC = Language("arabic", ("arab",), "ar", True, _normalize_loosely, "arabic")
INDONESIAN = Language(
    "bahasa",
    ("indonesian", "indonesia", "bahasa indonesia"),
    "id",
    False,
    normalize_latin,
    "indonesian",
)
ENGLISH = Language("english", ("inggris",), "en", False, normalize_latin, None)
LANGUAGES = {language.name: language for language in (ARABIC, INDONESIAN, ENGLISH)}

_LANGUAGES_BY_ALIAS = {
    alias: language
    for language in LANGUAGES.values()
    for alias in (language.name, language.code, *language.aliases)
}
_ENGLISH_WORDS = (
    r"(?i)\b(?:the|and|of|to|that|is|are|was|not|who|he|you|his|for|with|said|narrated|reported"
    r"|from|by|in|be|will|whoever|none|messenger|prophet)\b"
)
_INDONESIAN_WORDS = (
    r"(?i)\b(?:dari|yang|dan|telah|kepada|kami|berkata|bersabda|tidak|itu|ia|dengan|di|bahwa"
    r"|adalah|beliau|nabi|untuk)\b"
)
_ARABIC_LETTER = "[\u0621-\u064a\u0671-\u06d3\ufe70-\ufefc]"
# A term of transmission as a whole word, with or without vowel marks.
_ARABIC_TERM = (
    r"(?:^|[^\p{Arabic}\pM])(?:و\pM*)?(?:ح\pM*د\pM*ث|[أا]\pM*خ\pM*ب\pM*ر|ث\pM*نَ?ا|ع\pM*ن\pM*\s)"
)
_SAMPLE_LENGTH = 2000
"""Characters whose script is counted. Tags can fill several hundred before the first word."""


def get_language(name: object) -> Language:
    """Return the language with this name, alias or code, in any letter case."""
    language = _LANGUAGES_BY_ALIAS.get(str(name).strip().lower())
    if language is None:
        choices = ", ".join(f'"{known}"' for known in LANGUAGES)
        raise ParameterError(
            f"Unknown language {quote_value(name)}. Use one of {choices}.",
            parameter="language",
            value=name,
        )
    return language


def detect_language(text: pl.Expr) -> pl.Expr:
    """Detect the name of each text's language, ignoring markup.

    A text that contains an Arabic isnad is Arabic, even if a longer translation stands beside it.
    Other texts go by their script, and Latin script by its function words.
    """
    sample = clean_paste(text.str.head(_SAMPLE_LENGTH))
    is_latin = sample.str.count_matches("[A-Za-z]") > sample.str.count_matches(_ARABIC_LETTER)
    is_english = sample.str.count_matches(_ENGLISH_WORDS) > sample.str.count_matches(
        _INDONESIAN_WORDS
    )
    has_isnad = text.str.contains(_ARABIC_TERM)
    return (
        pl.when(has_isnad | ~is_latin.fill_null(False))
        .then(pl.lit(ARABIC.name))
        .when(is_english)
        .then(pl.lit(ENGLISH.name))
        .otherwise(pl.lit(INDONESIAN.name))
    )
