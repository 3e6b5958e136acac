"""Converts a name in Latin letters, Indonesian or English, to normalized Arabic words."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from silsilah.hadith.narrators.names.parts import (
    CLIENT,
    FATHER_OF,
    GOD,
    MOTHER_OF,
    OR,
    SERVANT,
    SON,
)
from silsilah.hadith.text import MAX_READING_COST, Transliterator

_ARTICLE = r"(?:l|sy|sh|ts|th|dz|dh|dl|zh|[rsztdn])"
_LINKING_WORDS = {
    r"a" + _ARTICLE + r"|el|ul|dari|dan|yang|juga": [],
    r"bin|b|ben|ibn[uia]?l?|ibnatu|bint[iu]?|putr[ai]|anak|bi[a-z]?n[a-z]?|b[a-z]in|vbin|bi|ion": [
        SON
    ],
    r"ab[uia]|ab[ui]l|abu" + _ARTICLE + "|abou": [FATHER_OF],
    r"umm?[ui]l?|umm": [MOTHER_OF],
    r"ma[uw]lah?|budak|sahaya|ayah(?:nya)?|saudara|paman|kakek|nenek|ibu|istri|isteri": [CLIENT],
    r"atau|disebut": [OR],
    r"allah|llah": [GOD],
    r"abd[uia]?|abdal|abd[ui]" + _ARTICLE: [SERVANT],
    r"abd[uia]l+[ao]+h": [SERVANT, GOD],
    r"ubai?y?d[uia]l+[ao]+h": ["عبيد", GOD],
    r"amr[uo]?": ["عمرو"],
    r"[uo]mar": ["عمر"],
}
_LINKING_WORD = re.compile("|".join(f"({pattern})" for pattern in _LINKING_WORDS))
_LINKING_TRANSLATIONS = list(_LINKING_WORDS.values())
# Words that are often run together with the next: Abdurrahman, Azzuhri, Alharits, Abubakar.
_FUSED_PREFIXES = [
    (re.compile(rf"'?abd[uiae]{_ARTICLE}?(.{{3,}})"), [SERVANT]),
    (re.compile(r"'?abd[uiae](.{3,})"), [SERVANT]),
    (re.compile(rf"a{_ARTICLE}(.{{3,}})"), []),
    (re.compile(r"ab[ui]l?(.{3,})"), [FATHER_OF]),
    (re.compile(r"(?:bin|ibn)(.{3,})"), [SON]),
    (re.compile(r"ibn[ui]l?(.{3,})"), [SON]),
]
# Added to the cost of reading a word as a prefix and a name. "abd" is nearly always a prefix.
_FUSED_SERVANT_COST, _FUSED_PREFIX_COST = -3, 2


def split_latin_words(name: str) -> list[str]:
    """Return the lower-case words of `name`, without accents and with one kind of apostrophe."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub("[`‘’ʿʾ´]", "'", name))
    letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return re.findall(r"'?[a-z][a-z']*", letters)


class NameTransliterator:
    """Reads Latin names as the Arabic words of `word_counts`.

    Latin letters do not show vowel length, so "Hakim" may be either of two names. `known_words`
    maps such words to their usual reading.
    """

    def __init__(self, word_counts: Mapping[str, int], known_words: Mapping[str, str]) -> None:
        self.word_counts = word_counts
        self.known_words = known_words
        self._transliterator = Transliterator(word_counts)
        self.convert_word = lru_cache(maxsize=1 << 15)(self._convert_word)

    def split_name(self, name: str) -> list[str]:
        """Return the words that `split_arabic_name` gives. An unknown word stays in Latin."""
        return [word for latin in split_latin_words(name) for word in self.convert_word(latin)]

    def find_readings(self, latin: str) -> dict[str, float]:
        """Return each word that `latin` may stand for, with its cost. A linking word has none."""
        is_linking_word = translate_linking_word(latin) is not None
        return {} if is_linking_word else self._transliterator.find_readings(latin)

    def _convert_word(self, latin: str) -> list[str]:
        if (translation := translate_linking_word(latin)) is not None:
            return translation
        if latin in self.known_words:
            return self.known_words[latin].split()
        readings: list[tuple[float, str, list[str]]] = [(*self._find_best_reading(latin), [])]
        for pattern, prefix in _FUSED_PREFIXES:
            if match := pattern.fullmatch(latin):
                cost, word = self._find_best_reading(match[1])
                cost += _FUSED_SERVANT_COST if prefix == [SERVANT] else _FUSED_PREFIX_COST
                readings.append((cost, word, prefix))
        _, word, prefix = min(readings)
        return [*prefix, word]

    def _find_best_reading(self, latin: str) -> tuple[float, str]:
        if len(translation := translate_linking_word(latin) or []) == 1:
            return 0.0, translation[0]
        readings = self.find_readings(latin)
        if (word := self.known_words.get(latin)) in readings:
            return readings[word], word
        costs = ((cost, word) for word, cost in readings.items())
        return min(costs, default=(MAX_READING_COST, latin))


def translate_linking_word(latin: str) -> list[str] | None:
    """Return the Arabic of a word such as "bin" that is not read by its sounds, or None."""
    # With their apostrophe, Ad and Ash are names and not the article.
    match = None if latin in ("'ad", "'ash") else _LINKING_WORD.fullmatch(latin.removeprefix("'"))
    return _LINKING_TRANSLATIONS[(match.lastindex or 1) - 1] if match else None
