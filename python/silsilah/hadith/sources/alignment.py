"""Aligning the records of two editions of one book by their wording, many to many."""

from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl

from silsilah.hadith.text import ArabicLevel, normalize_arabic

# Editions abbreviate or omit terms of transmission and eulogies.
_IGNORED_WORDS = (
    "و ح حدثنا وحدثنا حدثني وحدثني ثنا نا انا اخبرنا واخبرنا اخبرني انبانا قال قالا قالت قالوا عن "
    "بن ابن صلي الله عليه وسلم رضي عنه عنها عنهما تعالي عز وجل"
)
_MAX_SHINGLE_RECORDS = 40
"""A word trigram that occurs in more records than this proposes no candidates."""
_MIN_CANDIDATE_COVERAGE = 0.2
_MIN_ANCHOR_SIMILARITY = 0.6
_ANCHOR_WINDOW = 9
_NEAR_DISTANCE = 12
"""Records this close to the position that their neighbours predict need less evidence."""
_MIN_NEAR_SIMILARITY = 0.3
_MIN_FAR_SIMILARITY = 0.7
_MIN_PART_COVERAGE = 0.55
_MIN_PART_BIGRAMS = 3

type _Bigrams = Counter[tuple[str, str]]


def align_texts(left: pl.Series, right: pl.Series) -> pl.DataFrame:
    """Return the pairs of indices, `left` and `right`, of Arabic texts that hold the same hadith.

    Pairs are accepted in order of similarity, reduced by their distance from the order of the
    book. Each word bigram can be claimed once. A record that joins several records of the other
    edition therefore matches all of them, while a repetition of a hadith matches only its own.
    """
    left_words, right_words = _split_words(left), _split_words(right)
    candidates = _find_candidates(left_words, right_words)
    expected = _predict_positions(candidates, len(left))
    left_bigrams, right_bigrams = (
        [Counter(pairwise(words)) for words in side.to_list()] for side in (left_words, right_words)
    )
    pairs = set(candidates.select("left", "right").iter_rows())
    pairs.update(
        (index, position + offset)
        for index, position in enumerate(expected)
        for offset in (-1, 0, 1)
        if 0 <= position + offset < len(right)
    )
    ranked = []
    for first, second in pairs:
        distance = abs(second - expected[first])
        similarity = _compute_similarity(left_bigrams[first], right_bigrams[second])
        if distance <= _NEAR_DISTANCE or similarity >= _MIN_FAR_SIMILARITY:
            penalty = 0.1 * distance / (distance + _NEAR_DISTANCE)
            ranked.append((penalty - similarity, first, second))
    matches = _claim_bigrams(sorted(ranked), left_bigrams, right_bigrams)
    return pl.DataFrame(sorted(matches), {"left": pl.Int64, "right": pl.Int64}, orient="row")


def _claim_bigrams(
    ranked: list[tuple[float, int, int]], left: list[_Bigrams], right: list[_Bigrams]
) -> list[tuple[int, int]]:
    left_free, right_free = dict[int, _Bigrams](), dict[int, _Bigrams]()
    matches = []
    for _, first, second in ranked:
        if first in left_free and second in right_free:
            continue
        one, other = left_free.get(first, left[first]), right_free.get(second, right[second])
        shared = one & other
        # A record that has no match yet may be a part of the other.
        part_size = min(
            bigrams.total()
            for bigrams, is_matched in ((one, first in left_free), (other, second in right_free))
            if not is_matched
        )
        is_part = shared.total() >= max(_MIN_PART_COVERAGE * part_size, _MIN_PART_BIGRAMS)
        is_new = first not in left_free and second not in right_free
        if is_part or (is_new and _compute_similarity(one, other) >= _MIN_NEAR_SIMILARITY):
            left_free[first], right_free[second] = one - shared, other - shared
            matches.append((first, second))
    return matches


def _compute_similarity(one: _Bigrams, other: _Bigrams) -> float:
    """Return the Dice coefficient of the distinct bigrams."""
    return 2 * len(one.keys() & other.keys()) / max(len(one) + len(other), 1)


def _split_words(texts: pl.Series) -> pl.Series:
    normalized = normalize_arabic(pl.first(), ArabicLevel.LOOSE).str.replace_all("عبد ?ال", "عبدال")
    is_content = ~pl.element().is_in(_IGNORED_WORDS.split())
    words = normalized.str.extract_all("[ء-ي]+").list.filter(is_content)
    return texts.to_frame().select(words).to_series()


def _find_candidates(left_words: pl.Series, right_words: pl.Series) -> pl.DataFrame:
    """Return the pairs that share many rare trigrams: left, right, similarity."""

    def index_shingles(words: pl.Series, side: str) -> pl.DataFrame:
        word = pl.col("word")
        return (
            words.alias("word")
            .to_frame()
            .with_row_index(side)
            .explode("word")
            .with_columns(shingle=pl.concat_str(word, word.shift(-1), word.shift(-2)).hash())
            .filter(pl.col(side) == pl.col(side).shift(-2))
            .select(side, "shingle")
            .unique()
            .filter(pl.len().over("shingle") <= _MAX_SHINGLE_RECORDS)
            .with_columns(pl.len().over(side).alias(f"{side}_size"))
        )

    sizes = ["left_size", "right_size"]
    return (
        index_shingles(left_words, "left")
        .join(index_shingles(right_words, "right"), on="shingle")
        .group_by("left", "right", *sizes)
        .len("shared")
        .filter(pl.col("shared") >= _MIN_CANDIDATE_COVERAGE * pl.min_horizontal(sizes))
        .select(
            pl.col("left", "right").cast(pl.Int64),
            similarity=2 * pl.col("shared") / pl.sum_horizontal(sizes),
        )
    )


def _predict_positions(candidates: pl.DataFrame, left_count: int) -> list[int]:
    """Return the right index at which each left record is expected, from its neighbours."""
    similarity = pl.col("similarity")
    offset = pl.col("right") - pl.col("left")
    anchors = (
        candidates.filter(
            similarity >= _MIN_ANCHOR_SIMILARITY,
            similarity == similarity.max().over("left"),
            similarity == similarity.max().over("right"),
        )
        .filter(pl.col("left").is_unique())
        .sort("left")
        .select("left", offset=offset.rolling_median(_ANCHOR_WINDOW, min_samples=1, center=True))
    )
    indices = np.arange(left_count)
    offsets = np.interp(indices, anchors["left"], anchors["offset"]) if len(anchors) else 0
    return [int(position) for position in np.rint(indices + offsets)]
