"""Reads Ibn Hajar's five tiers of narrators who conceal links (mudallisun)."""

import re
from collections.abc import Iterator

import numpy as np
import polars as pl

from silsilah.hadith.narrators.knowledge_base.build.scoring import score_name
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, get_source_path
from silsilah.hadith.narrators.knowledge_base.headings import split_heading
from silsilah.hadith.narrators.knowledge_base.taqrib import BOOK_MARK
from silsilah.hadith.narrators.names.index import NameIndex
from silsilah.hadith.narrators.names.parts import NamePart, NameRole, parse_name, split_arabic_name
from silsilah.hadith.sources import read_openiti

_MARKS = re.compile(rf"(?:(?:{BOOK_MARK}|\w|مقرونا|الله تعالى) )*")
_DESCRIPTION = re.compile(
    r" (?:تابعي|مشهور|المشهور|محدث|صاحب|أكثر|عن|يروى|وصفه|الراوي|أشار|اتهمه|ذكر)\b.*"
)
_MAX_NAME_WORDS = 12
_REGIONS = ("شامي", "كوفي", "بصري", "مدني", "مكي")
_MIN_MARGIN = 8.0
_MIN_MARGIN_OF_EXACT_NAME = 1.0


def match_mudallis_tiers(people: pl.DataFrame) -> pl.Series:
    """Return each person's tier, from 1 (rarely) to 5 (and weak besides), or null."""
    index = NameIndex(people["parts"])
    conceals = people["taqrib_text"].str.contains("دلس|تدليس").fill_null(False).to_numpy()
    marks_by_person = [set(marks or []) for marks in people["taqrib_marks"].to_list()]
    tiers: list[int | None] = [None] * len(people)
    best_scores = np.zeros(len(people))
    for tier, marks, parts in _read_entries():
        part_scores = index.match_parts(parts).score
        clan = _find_clan(parts)
        is_lineage = np.array([part.role <= NameRole.GRANDFATHER for part in parts])
        score = (
            score_name(index, parts) + 4 * conceals + 8 * (part_scores[is_lineage] == 1).sum(axis=0)
        )
        if clan is not None:
            score += 3 * part_scores[clan]
        rivals = np.argsort(-score)[:20]
        same_books = np.zeros(len(people))
        for rival in rivals:
            rival_marks = marks_by_person[rival]
            same_books[rival] = len(marks & rival_marks) / max(len(marks | rival_marks), 1)
        score += 7 * same_books
        second, best = rivals[np.argsort(score[rivals])[-2:]]
        # Many entries are absent from the register, and have namesakes there of another clan.
        is_confirmed = same_books[best] > 0.5 or conceals[best]
        is_namesake = clan is not None and part_scores[clan, best] < 0.5 and not is_confirmed
        margin = score[best] - score[second]
        is_exact = (part_scores[:2, best] > 0.9).all() and (
            is_confirmed or part_scores[is_lineage, best].all()
        )
        is_clear = margin > (_MIN_MARGIN_OF_EXACT_NAME if is_exact else _MIN_MARGIN)
        if is_clear and not is_namesake and score[best] > best_scores[best]:
            tiers[best], best_scores[best] = tier, score[best]
    return pl.Series("mudallis", tiers, pl.Int8)


def _find_clan(parts: list[NamePart]) -> int | None:
    """Return the index of the first nisba, unless it only names a region."""
    for index, (role, word) in enumerate(parts):
        if role == NameRole.EPITHET:
            return index if word.endswith("ي") and word not in _REGIONS else None
    return None


def _read_entries() -> Iterator[tuple[int, set[str], list[NamePart]]]:
    """Yield the tier, the book marks and the parsed name of each entry."""
    paragraphs = read_openiti(get_source_path(Source.MUDALLISUN))
    is_tier_heading = (pl.col("tag") == "|") & pl.col("text").str.starts_with("المرتبة")
    entries = (
        paragraphs.with_columns(tier=is_tier_heading.cum_sum())
        .group_by("section", maintain_order=True)
        .agg(pl.first("tier", "tag"), pl.col("text").str.join(" "))
        .filter(pl.col("tier") > 0, tag="$")
        .select("tier", pl.col("text").str.extract(r"^\(\d+\) *(.*)"))
        .drop_nulls()
    )
    for tier, entry in entries.iter_rows():
        opening = " ".join(entry.split()[:_MAX_NAME_WORDS])
        name = _MARKS.sub("", opening, count=1)
        words, _ = split_heading(_DESCRIPTION.sub("", name))
        parts = parse_name(split_arabic_name(" ".join(words)))
        marks = set(opening.removesuffix(name).split())
        yield tier, marks, [part for part in parts if part.role != NameRole.OTHER]
