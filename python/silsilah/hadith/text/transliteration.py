"""The transliterator: Arabic words to Latin letters, and Latin words back to Arabic."""

import math
import re
from collections.abc import Iterator, Mapping
from enum import IntEnum
from functools import cached_property


class Romanization(IntEnum):
    """A convention for writing Arabic in Latin letters. The value indexes `LATIN_LETTERS`."""

    ENGLISH = 0
    INDONESIAN = 1


LATIN_LETTERS: dict[str, tuple[str, str]] = {
    **{
        arabic: (latin, latin)
        for arabic, latin in zip("بتجحدرزسفقكلمنهوي", "btjhdrzsfqklmnhwy", strict=True)
    },
    **dict.fromkeys("عءأإؤئ", ("'", "'")),
    **{"ث": ("th", "ts"), "خ": ("kh", "kh"), "ذ": ("dh", "dz"), "ش": ("sh", "sy")},
    **{"ص": ("s", "sh"), "ض": ("d", "dl"), "ط": ("t", "th"), "ظ": ("z", "zh"), "غ": ("gh", "gh")},
}
"""Each consonant in each `Romanization`."""

# The cost of reading Latin letters as an Arabic letter, or as none (""). A letter's Indonesian
# spelling costs 0, since Indonesian is the convention of the chains; these are the other readings.
_OTHER_READINGS: dict[str, dict[str, float]] = {
    **{"a": {"": 0, "ا": 0.2, "ع": 2.5, "ي": 3}, "aa": {"ا": 0, "": 1.5}},
    **{"i": {"": 0.2, "ي": 0, "ع": 3}, "ii": {"ي": 0, "": 1.5}, "ee": {"ي": 0}, "iy": {"ي": 0}},
    **{"u": {"": 0, "و": 0.1, "ع": 3}, "uu": {"و": 0, "": 1.5}, "oo": {"و": 0}, "ou": {"و": 0}},
    **{"o": {"": 0, "ا": 0.5, "و": 0.5}, "e": {"": 0, "ي": 0.5, "ا": 1}, "ei": {"ي": 0}},
    **{"ai": {"ي": 0, "اي": 0.5}, "au": {"و": 0, "او": 0.5}, "'": {"": 1.2, "ا": 1.5}},
    **{"p": {"ب": 1, "ف": 1}, "v": {"ف": 1}, "c": {"ك": 1}, "g": {"غ": 0.5, "ج": 1}},
    **{"t": {"ط": 2, "ث": 3}, "ts": {"س": 3, "ت": 3}, "th": {"ث": 0.7, "ت": 2.5}},
    **{"dj": {"ج": 0}, "h": {"خ": 3}, "kh": {"ح": 3}, "ch": {"خ": 0, "ح": 1}},
    **{"d": {"ض": 2, "ذ": 2.5}, "dz": {"ظ": 1.5, "ز": 2.5, "ض": 2.5, "د": 3}},
    **{"dh": {"ض": 0, "ذ": 0.7, "ظ": 1, "د": 2.5}, "dl": {"ظ": 2}},
    **{"z": {"ذ": 2, "ظ": 2}, "zh": {"ز": 2.5, "ض": 2.5, "ذ": 2.5}},
    **{"s": {"ص": 1.7, "ش": 2.5, "ث": 2.5}, "sy": {"س": 3, "ص": 3.5}, "sh": {"ش": 0.7, "س": 2.5}},
    **{"q": {"ك": 3}, "k": {"ق": 2, "خ": 3}},
}
_CONSONANT_SPELLINGS = {
    arabic: spellings[Romanization.INDONESIAN]
    for arabic, spellings in LATIN_LETTERS.items()
    if arabic not in "ءأإؤئ"  # ArabicLevel.LOOSE has no hamza.
}
_READINGS = {
    latin: [
        *((arabic, 0.0) for arabic, spelling in _CONSONANT_SPELLINGS.items() if spelling == latin),
        *_OTHER_READINGS.get(latin, {}).items(),
    ]
    for latin in {*_OTHER_READINGS, *_CONSONANT_SPELLINGS.values()}
}
_INITIAL_VOWEL_READINGS = [("ا", 0.0), ("ع", 0.4)]
_FINAL_A_READINGS = [("ا", 0.0), ("ي", 0.0), ("ه", 0.8), ("", 1.0)]
_VOWELS = frozenset("aeiou")
_HIATUS_COST = 2.0
_SKIPPED_LETTER_COST = 5.0
_FREQUENCY_WEIGHT = 0.2
_MAX_WORD_LENGTH = 24
MAX_READING_COST = 7.5
"""A reading that costs this much or more is discarded."""

_SHORT_VOWELS = {"\u064e": "a", "\u064f": "u", "\u0650": "i"}
_SHADDA = "\u0651"
_LETTER_WITH_MARKS = re.compile("([\u0621-\u064a])([\u064b-\u0652\u0670]*)")


class Transliterator:
    """Reads Latin words as the Arabic words of `word_counts`, which are at `ArabicLevel.LOOSE`."""

    def __init__(self, word_counts: Mapping[str, int]) -> None:
        self._word_counts = word_counts

    @cached_property
    def _prefixes(self) -> set[str]:
        return {word[:end] for word in self._word_counts for end in range(len(word) + 1)}

    def find_readings(self, latin: str) -> dict[str, float]:
        """Return each word that the lower-case `latin` may stand for, with its cost.

        Costs keep Umar and Amr, or Hasan and Husain, apart. A frequent word costs less.
        """
        if len(latin) > _MAX_WORD_LENGTH:
            return {}
        costs_by_offset: list[dict[str, float]] = [{"": 0.0}] + [{} for _ in latin]
        for start in range(len(latin)):
            for end, letters, step_cost in _list_steps(latin, start):
                costs = costs_by_offset[end]
                for prefix, prefix_cost in costs_by_offset[start].items():
                    word, cost = prefix + letters, prefix_cost + step_cost
                    if cost < costs.get(word, MAX_READING_COST) and word in self._prefixes:
                        costs[word] = cost
        return {
            word: cost - _FREQUENCY_WEIGHT * math.log(self._word_counts[word])
            for word, cost in costs_by_offset[-1].items()
            if word in self._word_counts
        }


def _list_steps(latin: str, start: int) -> Iterator[tuple[int, str, float]]:
    """Yield the end offset, Arabic letters and cost of each reading of `latin` from `start`."""
    for end in range(start + 1, min(start + 2, len(latin)) + 1):
        sound = latin[start:end]
        readings = _READINGS.get(sound, [])
        if end == len(latin) and sound in ("a", "aa"):
            readings = _FINAL_A_READINGS
        elif start == 0 and sound[0] in _VOWELS:
            readings = [(a + b, x + y) for a, x in _INITIAL_VOWEL_READINGS for b, y in readings]
        elif sound in _VOWELS and latin[start - 1] in _VOWELS:
            readings = [(text, cost + _HIATUS_COST * (not text)) for text, cost in readings]
        elif readings and sound[0] not in "aeiou'" and latin.endswith(sound, 0, start):
            readings = [*readings, ("", 0.0)]  # A doubled consonant is written once in Arabic.
        elif sound == "'" and latin.startswith("i", end):
            readings = [*readings, ("ي", 0.3)]
        yield from ((end, letters, cost) for letters, cost in readings)
    if start > 0:
        yield start + 1, "", _SKIPPED_LETTER_COST


def romanize_word(word: str, convention: Romanization) -> str:
    """Return the vowelled Arabic `word` in lower-case Latin letters, without its case ending.

    Vowel length and the dots under emphatic letters are not shown, as in Ma'mar or Shu'ba.
    """
    letters = _LETTER_WITH_MARKS.findall(word)
    latin = ""
    for index, (letter, marks) in enumerate(letters):
        is_last = index == len(letters) - 1
        vowel = next((_SHORT_VOWELS[mark] for mark in marks if mark in _SHORT_VOWELS), "")
        vowel = "" if is_last else vowel
        is_doubled = _SHADDA in marks and index > 0
        if letter == "آ":
            latin += "'a"
        elif letter == "ا" and index == 0:
            latin += vowel or "i"
        elif letter in "اىة":
            latin += "" if latin.endswith("a") else "a"
            latin += "h" if letter == "ة" and convention is Romanization.INDONESIAN else ""
        elif letter in "وي" and index > 0 and (is_last or not (vowel or is_doubled)):
            latin += _romanize_glide(letter, latin, convention)
        else:
            consonant = LATIN_LETTERS.get(letter, ("", ""))[convention]
            latin += consonant * (1 + is_doubled) + (vowel or "i" * (letter == "إ"))
    return latin.removeprefix("'")


def _romanize_glide(letter: str, preceding: str, convention: Romanization) -> str:
    """Return the unvowelled و or ي after `preceding`: half of a diphthong, or a long vowel."""
    vowel = "u" if letter == "و" else "i"
    if preceding.endswith("a") and convention is Romanization.ENGLISH:
        return LATIN_LETTERS[letter][convention]
    return "" if preceding.endswith(vowel) else vowel
