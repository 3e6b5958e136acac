"""Expands a typed name into the normalized Arabic names that it may stand for."""

import re
from copy import copy
from heapq import nlargest
from typing import Self

import polars as pl
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from silsilah.hadith.narrators.names.latin import (
    NameTransliterator,
    split_latin_words,
    translate_linking_word,
)
from silsilah.hadith.narrators.names.parts import parse_name, split_arabic_name

_TITLES = re.compile(
    r"^\s*(?:al.)?(?:imam|sayyid\w*|siti|s[hy]\w+kh|hazrat|الإمام|الامام|سيدنا|السيدة)\s+(?=\S)"
    r"|\s(?:\(?r\.?a\.?\)?$|ra[dlhz]+iy?\w*\s*(?:all?ahu|'?anh).*)"
    r"|\s(?:رض[يى]|رحمه) الله.*",
    re.IGNORECASE,
)
# Spellings of one vowel, as in Aisha, Ayesha and Aishah.
_VOWEL_SPELLINGS = str.maketrans("yewo", "iiuu", "'")
_SILENT_LETTER = re.compile(r"(.)(?=\1)|(?<=a)h$")

# The weight of a word's reading, by how it was found.
_SIMILAR_WEIGHT = 0.95
_COMPLETION_WEIGHT = 0.8
_GUESS_WEIGHT = 0.75
_TYPO_WEIGHT = 0.75
_MAX_TYPO_READINGS = 8
_MIN_SIMILARITY = 80
_MAX_SIMILAR_COST = 3.0
_MIN_COMPLETED_LENGTH = 2
_MAX_READINGS_PER_WORD = 12
_MAX_READINGS = 48

type Readings = dict[str, float]
"""Normalized words joined by spaces, each with a weight from 0 to 1."""


def remove_titles(name: str) -> str:
    """Remove honorifics such as "Imam" and "radiyallahu anhu" from `name`."""
    return _TITLES.sub(" ", name)


class QueryExpander:
    """Reads names in Arabic, English or Indonesian against a table of `words`.

    `words` has the columns word, count, english and indonesian.
    """

    def __init__(self, words: pl.DataFrame, transliterator: NameTransliterator) -> None:
        self._transliterator = transliterator
        known = transliterator.known_words
        latin = pl.DataFrame(
            {"word": known.values(), "spelling": known.keys()},
            {"word": pl.String, "spelling": pl.String},
        )
        spellings = [
            words.select("word", spelling=name) for name in ("word", "english", "indonesian")
        ]
        table = pl.concat([*spellings, latin]).drop_nulls().unique()
        table = table.join(words.select("word", "count"), on="word").sort(
            "count", "word", "spelling", descending=True
        )
        self._english_words: dict[str, str] = dict(words.select("word", "english").iter_rows())
        self._words_by_key: dict[str, list[str]] = {}
        self._keys_by_word: dict[str, list[str]] = {}
        for word, spelling in table.select("word", "spelling").iter_rows():
            key = _compute_spelling_key(spelling)
            self._words_by_key.setdefault(key, []).append(word)
            self._keys_by_word.setdefault(word, []).append(key)

    def with_transliterator(self, transliterator: NameTransliterator) -> Self:
        """Return a copy that reads Latin words with `transliterator`."""
        expander = copy(self)
        expander._transliterator = transliterator
        return expander

    def is_usual_spelling(self, latin: str, word: str) -> bool:
        """Return whether `latin` has the vowels that the Arabic `word` usually has."""
        return is_similar_spelling(latin, self._english_words.get(word, latin))

    def split_name(self, name: str) -> list[str]:
        """Return the likeliest normalized words of `name`, in either script."""
        return split_arabic_name(name) or self._transliterator.split_name(name)

    def expand_query(self, name: str) -> Readings:
        """Return the best readings of `name`. The last word may be unfinished."""
        name = remove_titles(name)
        tokens = split_arabic_name(name) or split_latin_words(name)
        # One word with a wrong letter is usually another name, and not a typing error.
        allows_typos = len(parse_name(self.split_name(name))) > 1
        readings: Readings = {"": 1.0}
        for index, token in enumerate(tokens):
            has_article = index > 0 and translate_linking_word(tokens[index - 1]) == []
            options = self._expand_token(
                token,
                is_last=index == len(tokens) - 1,
                has_article=has_article,
                allows_typos=allows_typos,
            )
            extended = {
                f"{prefix} {words}".strip(): prefix_weight * weight
                for prefix, prefix_weight in readings.items()
                for words, weight in options.items()
            }
            readings = dict(nlargest(_MAX_READINGS, extended.items(), key=lambda item: item[1]))
        return {form: weight for form, weight in readings.items() if parse_name(form.split())}

    def _expand_token(
        self, token: str, *, is_last: bool, has_article: bool, allows_typos: bool
    ) -> Readings:
        if token.isascii() and (translation := translate_linking_word(token)) is not None:
            return {" ".join(translation): 1.0}
        key = _compute_spelling_key(token)
        readings = (
            self._read_latin_token(token, key, has_article) if token.isascii() else {token: 1.0}
        )
        if is_last and len(key) >= _MIN_COMPLETED_LENGTH:
            completions = (
                word
                for other, words in self._words_by_key.items()
                if other.startswith(key)
                for word in words
            )
            for word, _ in zip(completions, range(_MAX_READINGS_PER_WORD), strict=False):
                readings.setdefault(word, _COMPLETION_WEIGHT)
        if allows_typos:
            for other, _, _ in process.extract(
                key,
                self._words_by_key.keys(),
                scorer=OSA.distance,
                score_cutoff=1,
                limit=_MAX_TYPO_READINGS,
            ):
                readings.setdefault(self._words_by_key[other][0], _TYPO_WEIGHT)
        return readings

    def _read_latin_token(self, token: str, key: str, has_article: bool) -> Readings:
        """Weigh each transliteration by how like `token` the word's own Latin spellings are."""
        readings = dict.fromkeys(self._words_by_key.get(key, []), _SIMILAR_WEIGHT)
        default = self._transliterator.convert_word(token)
        costs = self._transliterator.find_readings(token)
        for word, cost in costs.items():
            if cost <= _MAX_SIMILAR_COST:
                keys = [other for other in self._keys_by_word.get(word, []) if other.isascii()]
                is_similar = not keys or any(is_similar_spelling(key, other) for other in keys)
                readings.setdefault(word, _SIMILAR_WEIGHT**2 if is_similar else _GUESS_WEIGHT)
        form = " ".join(default)
        is_fused = len(default) > 1 or form == token or (form not in costs and not has_article)
        if is_fused or readings.get(form, 0) > _GUESS_WEIGHT:
            readings[form] = 1.0
        # Of two words with one Latin spelling, either may be meant.
        return {
            word: 1.0 if word in self._words_by_key.get(key, [])[:1] else weight
            for word, weight in readings.items()
        }


def is_similar_spelling(left: str, right: str) -> bool:
    """Return whether two lower-case Latin words can be one name, as Hurayra and Hurairah are."""
    left, right = _compute_spelling_key(left), _compute_spelling_key(right)
    return left[-1:] == right[-1:] and fuzz.ratio(left, right) >= _MIN_SIMILARITY


def _compute_spelling_key(spelling: str) -> str:
    return (
        _SILENT_LETTER.sub("", spelling.translate(_VOWEL_SPELLINGS))
        if spelling.isascii()
        else spelling
    )
