"""The normalizer: removes what differs between editions, keyboards and typists."""

import unicodedata
from enum import StrEnum

import polars as pl

_MARK_RANGES = (
    *((0x0610, 0x061A), (0x0640, 0x0640), (0x064B, 0x065F), (0x0670, 0x0670), (0x06D6, 0x06ED)),
    *((0x08D3, 0x08FF), (0x00AD, 0x00AD), (0x061C, 0x061C), (0x200B, 0x200F), (0x202A, 0x202E)),
    *((0x2060, 0x2060), (0x2066, 0x2069), (0xFEFF, 0xFEFF)),
)
_MARKS = "".join(chr(code) for first, last in _MARK_RANGES for code in range(first, last + 1))
ARABIC_MARKS = f"[{_MARKS}]"
"""A regex class of vowel marks, Quranic signs, the tatweel and invisible formatting characters."""
APOSTROPHES = "'`‘’ʻʼʾʿ´"


class ArabicLevel(StrEnum):
    """How much spelling variation to remove. Each level includes the levels before it."""

    UNVOWELLED = "unvowelled"
    """Drop `ARABIC_MARKS`, expand ligatures, and map Urdu and Persian letters to Arabic ones."""
    STANDARD = "standard"
    """Also merge أ إ آ into ا, and ى into ي."""
    LOOSE = "loose"
    """Also merge ة into ه, ؤ into و and ئ into ي, and drop ء."""


def _map_letters(variants_by_letter: dict[str, str]) -> dict[str, str]:
    return {variant: letter for letter, group in variants_by_letter.items() for variant in group}


def _extend_mapping(base: dict[str, str], variants_by_letter: dict[str, str]) -> dict[str, str]:
    added = _map_letters(variants_by_letter)
    return {variant: added.get(letter, letter) for variant, letter in base.items()} | added


_UNVOWELLED = _map_letters(
    {
        "ا": "ٱ",
        "أ": "ٲ",
        "إ": "ٳ",
        "ك": "کڪ",
        "ن": "ں",
        "ه": "ھہەۀۂ",
        "ة": "ۃ",
        "ي": "یےې",
        "ئ": "ۓ",
    }
)
_STANDARD = _extend_mapping(_UNVOWELLED, {"ا": "أإآ", "ي": "ى"})
_LOOSE = _extend_mapping(_STANDARD, {"ه": "ة", "و": "ؤ", "ي": "ئ", "": "ء"})
_REPLACEMENTS = {
    level: letters | dict.fromkeys(_MARKS, "")
    for level, letters in zip(ArabicLevel, (_UNVOWELLED, _STANDARD, _LOOSE), strict=True)
}
_TRANSLATION_TABLES = {level: str.maketrans(pairs) for level, pairs in _REPLACEMENTS.items()}


def normalize_arabic(text: pl.Expr, level: ArabicLevel | str = ArabicLevel.STANDARD) -> pl.Expr:
    """Normalize the Arabic letters of `text` to `level`. Punctuation and spaces are kept."""
    return text.str.normalize("NFKC").str.replace_many(_REPLACEMENTS[ArabicLevel(level)])


def normalize_arabic_words(word: pl.Expr) -> pl.Expr:
    """As `normalize_arabic`, and faster on a column of single words.

    NFKC is skipped for a word of basic letters and vowel marks, where it only reorders the marks.
    """
    composed = pl.when(word.str.contains("[^\u0621-\u0652]")).then(word).str.normalize("NFKC")
    return pl.coalesce(composed, word).str.replace_many(_REPLACEMENTS[ArabicLevel.STANDARD])


def normalize_arabic_string(text: str, level: ArabicLevel | str = ArabicLevel.STANDARD) -> str:
    """Apply `normalize_arabic` to one string."""
    return unicodedata.normalize("NFKC", text).translate(_TRANSLATION_TABLES[ArabicLevel(level)])


def normalize_latin(text: pl.Expr) -> pl.Expr:
    """Convert `text` to lower case, and drop accents and apostrophes."""
    decomposed = text.str.replace_all(f"[{APOSTROPHES}]", "").str.normalize("NFKD")
    return decomposed.str.replace_all(r"\p{Mn}", "").str.to_lowercase()
