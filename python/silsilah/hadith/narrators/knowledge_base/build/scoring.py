"""Candidate generation and one-to-one assignment, shared by every join between two sources."""

from collections import defaultdict

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.narrators.names.index import NameIndex
from silsilah.hadith.narrators.names.parts import NamePart, NameRole
from silsilah.hadith.text import compute_phonetic_key

# The penalty for a part that the other name lacks, by role. Epithets are often omitted.
_MISSING_PART_PENALTIES = np.array([9, 6, 1.5, 0.7, 2, 1, 0.5, 0.3, 1], np.float32)
_OTHER_PEOPLES_ROLES = (NameRole.FATHER, NameRole.GRANDFATHER, NameRole.ANCESTOR, NameRole.OTHER)
_LINEAGE_ROLES = (NameRole.FATHER, NameRole.GRANDFATHER, NameRole.ANCESTOR)
_DIFFERENT_OPENING_PENALTY = 6


def list_parts(column: pl.Series) -> list[list[NamePart]]:
    """Convert a column of dtype `PARTS` to lists."""
    return [[NamePart(**part) for part in parts or []] for parts in column.to_list()]


def score_name(index: NameIndex, parts: list[NamePart]) -> NDArray[np.float32]:
    """Return, for each person of `index`, the approximate log odds of having this full name."""
    scores = np.zeros(index.size, np.float32)
    for position, part in enumerate(parts):
        is_opening_kunya = position == 0 and part.role == NameRole.KUNYA
        penalty = _MISSING_PART_PENALTIES[NameRole.GIVEN if is_opening_kunya else part.role]
        people, part_scores, rarity = index.get_postings(part)
        scores -= penalty
        scores[people] += (rarity + penalty) * part_scores
    return scores


def generate_candidates(queries: pl.Series, targets: pl.Series, count: int) -> pl.DataFrame:
    """Return the `count` best `targets` for each of `queries`: query, target, name_score."""
    index = NameIndex(targets)
    openings = [
        [compute_phonetic_key(word) for _, word in name[:1]] for name in list_parts(targets)
    ]
    count = min(count, len(targets))
    rows = []
    for query, name in enumerate(list_parts(queries)):
        parts = list({part.word: part for part in reversed(name)}.values())[::-1]
        parts.sort(key=name.index)
        scores = score_name(index, parts)
        keys = {compute_phonetic_key(w) for role, w in parts if role not in _OTHER_PEOPLES_ROLES}
        for target in np.argpartition(-scores, count - 1)[:count].tolist():
            penalty = _DIFFERENT_OPENING_PENALTY * keys.isdisjoint(openings[target])
            rows.append((query, target, float(scores[target]) - penalty))
    schema = {"query": pl.Int64, "target": pl.Int64, "name_score": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def has_conflict(left: list[NamePart], right: list[NamePart], role: NameRole) -> bool:
    """Return whether both names have a word in `role`, and neither has the other's anywhere."""

    def is_absent(name: list[NamePart], other: list[NamePart]) -> bool:
        keys = {compute_phonetic_key(part.word) for part in name if part.role == role}
        return bool(keys) and keys.isdisjoint(compute_phonetic_key(part.word) for part in other)

    return is_absent(left, right) and is_absent(right, left)


def has_diverging_lineage(left: list[NamePart], right: list[NamePart]) -> bool:
    """Return whether each name has a forebear whom the other lacks, within the shorter lineage.

    A name may skip generations, so one missing forebear on one side is no conflict.
    """
    lineages = [
        [compute_phonetic_key(word) for role, word in name if role in _LINEAGE_ROLES]
        for name in (left, right)
    ]
    depth = min(map(len, lineages))
    return all(
        not set(lineage[:depth]) <= {compute_phonetic_key(part.word) for part in other}
        for lineage, other in zip(lineages, (right, left), strict=True)
    )


def assign_pairs(
    pairs: pl.DataFrame, min_score: float, min_margin: float, *, is_symmetric: bool = True
) -> dict[int, int]:
    """Map queries to distinct targets, greedily by the column `score`.

    A pair needs `min_score`, and `min_margin` over the query's other free targets. If
    `is_symmetric`, it also needs that margin over the target's other free queries.
    """
    rows = (
        pairs.filter(pl.col("score") > min_score - min_margin)
        .sort("score", "query", "target", descending=True)
        .select("query", "target", "score")
        .rows()
    )
    by_query, by_target = defaultdict(list), defaultdict(list)
    for query, target, score in rows:
        by_query[query].append((target, score))
        by_target[target].append((query, score))
    assigned: dict[int, int] = {}
    taken: set[int] = set()
    for query, target, score in rows:
        if score <= min_score or query in assigned or target in taken:
            continue
        rivals = [s for other, s in by_query[query] if other != target and other not in taken]
        if is_symmetric:
            rivals += [
                s for other, s in by_target[target] if other != query and other not in assigned
            ]
        if score - max(rivals, default=0) > min_margin:
            assigned[query] = target
            taken.add(target)
    return assigned


def gather_rows(table: pl.DataFrame, assigned: dict[int, int], query_count: int) -> pl.DataFrame:
    """Return the assigned row of `table` for each query, or a row of nulls."""
    return table[pl.Series([assigned.get(query) for query in range(query_count)], dtype=pl.UInt32)]
