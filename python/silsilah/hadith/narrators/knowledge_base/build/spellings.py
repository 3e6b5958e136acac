"""Learns the Latin spelling of each name word from the vowelled isnads of the core books."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import polars as pl

from silsilah.hadith.narrators.names.latin import split_latin_words
from silsilah.hadith.narrators.names.parts import GOD, split_arabic_name
from silsilah.hadith.text import ArabicLevel, Romanization, normalize_arabic, romanize_word

_ISNAD_CHARACTERS = 600
_LINKING_WORDS = ["بن", "ابن", "بنت", "ابو", "ابي", "ابا", "ام", "عبد"]
_LETTER = re.compile("([\u0621-\u064a])([\u064b-\u0652\u0670]*)")
_CONSONANT = re.compile("(?<!^)[^اويةى]|^[^امأإ]")
_FATHA = "\u064e"
_MIN_VARIANT_COUNT = 3
# Words with silent letters, and a compiler's name that no vowelled isnad has.
_IRREGULAR_WORDS = {
    "عمرو": "amr",
    GOD: "allah",
    "الياس": "ilyas",
    "ماجه": "majah",
    "دارقطني": "daraqutni",
}

type Spelling = tuple[str, str]
"""A word in each `Romanization`."""


def count_vocalizations(texts: pl.Series) -> dict[str, Counter[str]]:
    """Count the vowelled forms of each normalized word that stands within a name in `texts`."""
    tokens = texts.str.head(_ISNAD_CHARACTERS).str.extract_all("[\u0621-\u0652\u0670]+").explode()
    distinct = tokens.drop_nulls().unique().to_frame("token")
    distinct = distinct.with_columns(bare=normalize_arabic(pl.col("token"), ArabicLevel.STANDARD))
    bare = pl.col("bare")
    is_linking = bare.is_in(_LINKING_WORDS)
    counts = (
        tokens.to_frame("token")
        .join(distinct, on="token", maintain_order="left")
        .filter(
            is_linking.shift(1) | is_linking.shift(-1) | bare.str.contains("^ال.{3,}ية?$"),
            pl.col("token").str.contains("[\u064e-\u0650]"),
        )["token"]
        .value_counts()
        .sort("token")
    )
    vocalizations: dict[str, Counter[str]] = defaultdict(Counter)
    for token, count in counts.iter_rows():
        if len(words := split_arabic_name(token)) == 1:
            letters = _LETTER.findall(token)
            has_article = _has_article("".join(letter for letter, _ in letters), words[0])
            vocalizations[words[0]]["".join(map("".join, letters[2 * has_article :]))] += count
    return vocalizations


def count_spellings(vowelled_counts: Counter[str]) -> Counter[Spelling]:
    """Merge the vowelled forms of one word that differ only in their case ending."""
    spellings: Counter[Spelling] = Counter()
    for vowelled, count in vowelled_counts.items():
        spellings[_romanize_both(vowelled)] += count
    return spellings


def build_word_table(
    word_counts: Mapping[str, int],
    written_names: Iterable[str],
    vocalizations: dict[str, Counter[str]],
) -> pl.DataFrame:
    """Return word, count, english and indonesian.

    A word with no vowelled occurrence takes the commonest vowels among words of its shape.
    """
    patterns: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for counts in vocalizations.values():
        letters, marks = zip(*_LETTER.findall(counts.most_common(1)[0][0]), strict=True)
        patterns[_compute_shape("".join(letters))][(*marks[:-1], "")] += 1
    written_forms: dict[str, Counter[str]] = defaultdict(Counter)
    for token in (token for name in written_names for token in name.split()):
        if len(words := split_arabic_name(token)) == 1 and token.isalpha():
            written_forms[words[0]][token[2 * _has_article(token, words[0]) :]] += 1
    rows = []
    for word in sorted({*word_counts, *written_forms}):
        if word in _IRREGULAR_WORDS:
            spelling = (_IRREGULAR_WORDS[word],) * 2
        elif word in vocalizations:
            spelling = count_spellings(vocalizations[word]).most_common(1)[0][0]
        else:
            written = written_forms[word].most_common(1)[0][0] if word in written_forms else word
            spelling = _romanize_both(_guess_vowels(written, patterns))
        rows.append((word, word_counts.get(word, 1), *spelling))
    schema = {"word": pl.String, "count": pl.Int32, "english": pl.String, "indonesian": pl.String}
    return pl.DataFrame(rows, schema, orient="row")


def find_respellings(people: pl.DataFrame, vocalizations: dict[str, Counter[str]]) -> pl.DataFrame:
    """Return id, usual and english where Lidwa has a rarer vocalization, as Abida for Ubayda."""
    rows = []
    for person, arabic, latin in (
        people.select("id", "full_arabic", "full_name").drop_nulls().iter_rows()
    ):
        latin_words = {word.replace("'", "") for word in split_latin_words(latin)}
        for word in dict.fromkeys(split_arabic_name(arabic)):
            (usual, _), *variants = count_spellings(
                vocalizations.get(word, Counter())
            ).most_common() or [(("", ""), 0)]
            attested = [
                s
                for s, count in variants
                if count >= _MIN_VARIANT_COUNT and s[1].replace("'", "") in latin_words
            ]
            if (
                attested
                and usual[1].replace("'", "") not in latin_words
                and word not in _IRREGULAR_WORDS
            ):
                rows.append((person, usual[0].capitalize(), attested[0][0].capitalize()))
    return pl.DataFrame(rows, ["id", "usual", "english"], orient="row")


def _has_article(token: str, normalized: str) -> bool:
    return token.startswith("ال") and len(normalized) < len(token.replace("ء", "")) - 1


def _romanize_both(vowelled: str) -> Spelling:
    return romanize_word(vowelled, Romanization.ENGLISH), romanize_word(
        vowelled, Romanization.INDONESIAN
    )


def _compute_shape(word: str) -> str:
    return _CONSONANT.sub("C", word)


def _guess_vowels(word: str, patterns: dict[str, Counter[tuple[str, ...]]]) -> str:
    if counts := patterns.get(_compute_shape(word)):
        marks = counts.most_common(1)[0][0]
    else:
        # A fatha on every other consonant, and no vowel before a long one.
        marks = tuple(
            _FATHA
            * (
                letter not in "اوي"
                and word[index + 1 : index + 2] not in ("و", "ي")
                and (index % 2 == 0 or word[index - 1] in "اوي")
            )
            or _FATHA * (letter in "وي" and index == 0)
            for index, letter in enumerate(word)
        )
    return "".join(letter + mark for letter, mark in zip(word, marks, strict=True))
