"""Parses a name into the given name, the lineage, the kunya and the epithets.

Words are compared in one plain Arabic spelling, whichever script they came in. A compound such as
"Abd Allah" or "Abu Bakr" is one word, joined by a space.
"""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import polars as pl

from silsilah.hadith.text import ArabicLevel, normalize_arabic_string


class NameRole(IntEnum):
    """The function of a word within a name."""

    GIVEN = 0
    FATHER = 1
    GRANDFATHER = 2
    ANCESTOR = 3
    IBN = 4  # "Ibn X" with no given name before it: X may be any forebear.
    KUNYA = 5
    EPITHET = 6
    OTHER = 7  # Someone else's name within this one, such as a patron's.
    ALIAS = 8  # A given name that only some report.


class NamePart(NamedTuple):
    """A normalized word, or a compound of words, with its `NameRole`."""

    role: int
    word: str


SON, FATHER_OF, MOTHER_OF, SERVANT, GOD = "بن", "ابو", "ام", "عبد", "الله"
CLIENT, OR, NAMED = "مولي", "او", "اسمه"

PARTS = pl.List(pl.Struct({"role": pl.Int8, "word": pl.String}))
"""The dtype of a column of parsed names."""

_WORD = re.compile("[\u0621-\u064a]+")
_SPELLINGS = {
    **dict.fromkeys(["ابن", "بنت", "ابنه", "وابن"], SON),
    **dict.fromkeys(["ابا", "ابي"], FATHER_OF),
    **dict.fromkeys(["ويقال", "وقيل", "يقال", "قيل"], OR),
    **dict.fromkeys(["واسمه", "اسمها", "واسمها"], NAMED),
    **dict.fromkeys(["مولاه", "مولا", "صاحب", "كاتب", "حليف", "خادم", "ختن", "عن"], CLIENT),
    **dict.fromkeys(["اخو", "اخي", "اخت", "والد", "والده", "زوج", "امراه", "جد", "عم"], CLIENT),
    "اسمعيل": "اسماعيل",
    "اسحق": "اسحاق",
    "هرون": "هارون",
    "داوود": "داود",
    "طاووس": "طاوس",
    "ذي": "ذو",
}
_WITHOUT_ARTICLE = {GOD, "الياس"}


def split_arabic_name(name: str) -> list[str]:
    """Return the normalized words of the Arabic `name`, without the article."""
    return [word for token in name.split() for word in _split_token(token)]


@lru_cache(maxsize=1 << 16)
def _split_token(token: str) -> tuple[str, ...]:
    words = _WORD.findall(normalize_arabic_string(token, ArabicLevel.LOOSE))
    return tuple(normalized for word in words for normalized in _normalize_word(word))


def _normalize_word(word: str) -> tuple[str, ...]:
    for first in (SERVANT, "عبيد"):
        if word.startswith(first + "ال"):
            return first, *_normalize_word(word.removeprefix(first))
    if word.startswith("ال") and len(word) > 3 and word not in _WITHOUT_ARTICLE:
        word = word[2:]
    return (_SPELLINGS.get(word, word),) if word else ()


def is_kunya(word: str) -> bool:
    """Return whether the normalized compound `word` starts with Abu or Umm."""
    return word.startswith((FATHER_OF + " ", MOTHER_OF + " "))


def parse_name(words: Iterable[str]) -> list[NamePart]:
    """Assign each of the normalized `words` of a name its role."""
    parts: list[NamePart] = []
    depth = 0
    marker = last = None
    is_other = False
    for word in _join_compounds(list(words)):
        if word in (SON, OR, NAMED, CLIENT):
            if word == SON and marker == OR and last in (NameRole.FATHER, NameRole.GRANDFATHER):
                depth -= 1
            is_other = word == CLIENT or (is_other and word != NAMED)
            marker = word
            continue
        if marker == SON:
            if is_other:
                role = NameRole.OTHER
            elif last is None or (last == NameRole.KUNYA and depth > 0):
                role = NameRole.IBN
            else:
                depth += 1
                role = NameRole(min(depth, NameRole.ANCESTOR))
        elif marker == CLIENT:
            role = NameRole.OTHER
        elif is_kunya(word):
            role, is_other = NameRole.KUNYA, False
        elif (
            last is None
            or marker == NAMED
            or (marker == OR and last in (NameRole.GIVEN, NameRole.ALIAS))
        ):
            is_first = all(part.role != NameRole.GIVEN for part in parts)
            role, depth = NameRole.GIVEN if is_first else NameRole.ALIAS, 0
        elif marker == OR and last != NameRole.KUNYA:
            role = last
        else:
            role = NameRole.EPITHET
        parts.append(NamePart(role, word))
        marker, last = None, role
    return parts


def build_parts_column(names: Iterable[Iterable[NamePart]]) -> pl.Series:
    """Return the parsed `names` as a series of dtype `PARTS`, with repeated parts removed."""
    distinct = [dict.fromkeys(parts) for parts in names]
    flat = pl.DataFrame(
        {
            "index": [index for index, parts in enumerate(distinct) for _ in parts],
            "role": [int(part.role) for parts in distinct for part in parts],
            "word": [part.word for parts in distinct for part in parts],
        },
        {"index": pl.Int64, "role": pl.Int8, "word": pl.String},
    )
    grouped = flat.group_by("index").agg(parts=pl.struct("role", "word"))
    indices = pl.select(index=pl.int_range(len(distinct)))
    return indices.join(grouped, on="index", how="left", maintain_order="left")["parts"].fill_null(
        []
    )


def parse_byname(words: Iterable[str]) -> list[NamePart]:
    """Parse a kunya, nisba or laqab that a source lists apart from the lineage."""
    roles: dict[int, int] = {NameRole.GIVEN: NameRole.EPITHET, NameRole.FATHER: NameRole.IBN}
    return [NamePart(roles.get(role, role), word) for role, word in parse_name(words)]


def _join_compounds(words: list[str]) -> Iterator[str]:
    index = 0
    while index < len(words):
        end = index + 1
        if words[index] in (FATHER_OF, MOTHER_OF, "ذو") and _is_name_word(words, end):
            end += 1
        if _is_name_word(words, end) and (words[end - 1] == SERVANT or words[end] == GOD):
            end += 1
        # Alone, the letters of "Abi" spell the name Ubayy.
        yield "ابي" if words[index:end] == [FATHER_OF] else " ".join(words[index:end])
        index = end


def _is_name_word(words: list[str], index: int) -> bool:
    return index < len(words) and words[index] not in (SON, OR, NAMED, CLIENT)


def merge_parts(*columns: str | pl.Expr) -> pl.Expr:
    """Concatenate nullable `columns` of dtype `PARTS`, without repeated parts."""
    lists = [(pl.col(name) if isinstance(name, str) else name).fill_null([]) for name in columns]
    return pl.concat_list(lists).list.unique(maintain_order=True)
