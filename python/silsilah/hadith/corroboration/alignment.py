"""Isnad-cum-matn analysis: wordings aligned word by word, and variants tied to narrators."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from silsilah.errors import InputError, LimitError
from silsilah.hadith.corroboration.differences import Passage
from silsilah.hadith.corroboration.queries import Texts, convert_texts
from silsilah.hadith.corroboration.tradition import MAX_NARRATIONS
from silsilah.hadith.languages import ARABIC, detect_language
from silsilah.hadith.mining import prepare_links
from silsilah.hadith.search import WordKind, load_index, load_lexicon

MAX_ALIGNMENT_CELLS = 20_000_000
"""The limit on texts times positions, and on the table that aligns one text."""
_FUNCTION_WORD_SCORE = 400
_CONTENT_WORD_SCORE = 1000
_RUN_COST = 700
"""The cost of starting a run of pairs, which keeps a stray "in" or "and" from being aligned."""
_SUBSTITUTION_SCORE = 1
"""Different words share a position only where that costs no match."""
_SIGNIFICANT_KINDS = (WordKind.CONTENT, WordKind.NEGATION, WordKind.EXCEPTION)
_VARIANT_SCHEMA = pl.Schema(
    {
        "position": pl.UInt32(),
        "end_position": pl.UInt32(),
        "kind": pl.String(),
        "words": pl.String(),
        "rows": pl.List(pl.UInt32),
        "narrator": pl.Int64(),
        "name": pl.String(),
    }
)

type Column = dict[int, int]
"""For each text that has a word at a position, the index of that word."""


def compare_matn(texts: Texts) -> pl.DataFrame:
    """Align the reports of `texts`: `position` (from 1), `row` and `word`, null where it lacks one.

    `texts` has a `text` or a `matn` column, in one language. Chains, blessings, vowels and
    compilers' remarks are left out, and a text that only says "the like of it" has no word.
    """
    if isinstance(texts, pl.DataFrame) and "text" not in texts.columns and "matn" in texts.columns:
        texts = texts.select(text="matn")
    frame = convert_texts(texts)
    languages = frame.filter(pl.col("text").str.contains(r"\w"))["language"].unique().sort()
    if len(languages) > 1:
        raise InputError(
            f"`texts` mixes {' and '.join(languages)}. Align texts of one language.",
            parameter="texts",
        )
    _check_size(len(frame), MAX_NARRATIONS, "texts")
    analyzed = load_index(next(iter(languages), ARABIC.name)).analyze(frame["text"])
    passages = [Passage(analyzed, row) for row in range(len(frame))]
    spans = [passage.find_first_report() for passage in passages]
    spans = [
        span if passage.select_content(span) else range(0)
        for passage, span in zip(passages, spans, strict=True)
    ]
    columns = _align_passages(passages, spans)
    _check_size(len(columns) * len(frame), MAX_ALIGNMENT_CELLS, "aligned cells")
    words = [
        passage.words[column[row]] if row in column else None
        for column in columns
        for row, passage in enumerate(passages)
    ]
    cell = pl.int_range(len(words), dtype=pl.UInt32)
    return pl.select(
        position=cell // max(len(frame), 1) + 1,
        row=cell % max(len(frame), 1),
        word=pl.Series(words, dtype=pl.String),
    )


def _check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise LimitError(
            f"the comparison has {size:,} {unit}; the limit is {limit:,}. Compare fewer texts.",
            parameter="texts",
        )


def _align_passages(passages: list[Passage], spans: list[range]) -> list[Column]:
    """Add the texts to a profile one by one, from the most typical."""
    stems = [p.stems[span.start : span.stop] for p, span in zip(passages, spans, strict=True)]
    typicality = cdist(stems, stems, scorer=Indel.normalized_similarity).sum(axis=-1)
    columns: list[Column] = []
    profile: list[Counter[int]] = []
    for added_count, row in enumerate(np.argsort(-typicality, kind="stable").tolist()):
        span = spans[row]
        _check_size(len(span) * len(columns), MAX_ALIGNMENT_CELLS, "cells for one text")
        kinds = passages[row].kinds[span.start : span.stop]
        pairs = list(_align_with_profile(stems[row], kinds, profile, added_count))[::-1]
        columns = [{} if column is None else columns[column] for _, column in pairs]
        profile = [Counter() if column is None else profile[column] for _, column in pairs]
        for position, (word, _) in enumerate(pairs):
            if word is not None:
                columns[position][row] = span[word]
                profile[position][stems[row][word]] += 1
    return columns


def _align_with_profile(
    stems: list[int], kinds: list[int], profile: list[Counter[int]], text_count: int
) -> Iterator[tuple[int | None, int | None]]:
    """Yield the best alignment from its end, as pairs of a word and a column, None for a gap."""
    indexes = defaultdict(list)
    for index, stem in enumerate(stems):
        indexes[stem].append(index)
    gains = np.full((len(stems), len(profile)), _SUBSTITUTION_SCORE, np.int32)
    for column, counts in enumerate(profile):
        for stem in counts.keys() & indexes.keys():
            is_content = kinds[indexes[stem][0]] == WordKind.CONTENT
            score = _CONTENT_WORD_SCORE if is_content else _FUNCTION_WORD_SCORE
            gains[indexes[stem], column] = score * (1 + 2 * counts[stem] / text_count)
    # `paired` is the best score that ends by pairing that word and column, and `best` any score.
    best = np.zeros((len(stems) + 1, len(profile) + 1), np.int32)
    paired = np.full_like(best, -_RUN_COST)
    for index in range(len(stems)):
        before = np.maximum(paired[index, :-1], best[index, :-1] - _RUN_COST)
        paired[index + 1, 1:] = before + gains[index]
        best[index + 1] = np.maximum.accumulate(np.maximum(best[index], paired[index + 1]))
    word, column, is_in_run = len(stems), len(profile), False
    while word or column:
        # Gaps are taken first, so that words stay as early as they can, beside their neighbors.
        if not is_in_run and column and best[word, column] == best[word, column - 1]:
            column -= 1
            yield None, column
        elif not is_in_run and best[word, column] == best[word - 1, column]:
            word -= 1
            yield word, None
        else:
            word, column = word - 1, column - 1
            is_in_run = bool(paired[word, column] > best[word, column] - _RUN_COST)
            yield word, column


@dataclass
class _Variant:
    """Consecutive positions at which the same `rows` depart from the commonest reading."""

    position: int
    end_position: int
    kinds: set[str]
    words: list[str]
    base_words: list[str]
    rows: frozenset[int]
    is_significant: bool


def find_variants(alignment: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """List where some texts of `alignment` depart from the commonest reading, and through whom.

    `links` has the same `row`s. The columns are `position`, `end_position`, `kind` (`addition`,
    `omission` or `substitution`), `words`, `rows`, `narrator` and `name`. The narrator is the
    earliest through whom come these rows and no row that lacks the variant. A variant has a row for
    each such branch, and one with a null `name` for the texts that no narrator explains.
    """
    worded = alignment.filter(pl.col("word").count().over("row") > 0)
    compared = set(worded["row"])
    prepared = prepare_links(links)
    # A later chain in a record brings its own wording, which is not the one aligned.
    origin = pl.col("start").first().over("chain_id")
    prepared = prepared.filter(origin.eq_missing(pl.col("start").first().over("text_id")))
    people = (
        prepared.filter(pl.col("row").is_in(list(compared)))
        .group_by("item")
        .agg(pl.first("narrator", "label"), pl.col("row").unique(), depth=pl.min("position"))
        .sort("depth", "item")
    )
    carriers = [(key, label, frozenset(rows)) for _, key, label, rows, _ in people.iter_rows()]
    results = []
    for variant in _list_variants(worded):
        kind = variant.kinds.pop() if len(variant.kinds) == 1 else "substitution"
        words = " ".join(variant.base_words if kind == "omission" else variant.words)
        description = variant.position, variant.end_position, kind, words
        remaining = variant.rows
        branches = [carrier for carrier in carriers if carrier[2] <= variant.rows]
        for key, label, rows in sorted(branches, key=lambda carrier: -len(carrier[2])):
            if rows <= remaining and (len(rows) > 1 or len(variant.rows) == 1):
                results.append((*description, sorted(rows), key, label))
                remaining -= rows
        if remaining:
            results.append((*description, sorted(remaining), None, None))
    return pl.DataFrame(results, _VARIANT_SCHEMA, orient="row")


def _list_variants(alignment: pl.DataFrame) -> list[_Variant]:
    words = alignment["word"].drop_nulls().unique().sort()
    if words.is_empty():
        return []
    language = pl.select(detect_language(pl.lit(" ".join(words)))).item()
    vocabulary = load_lexicon(language).describe_words(words)
    readings = (
        alignment.join(vocabulary, on="word", how="left", maintain_order="left")
        .group_by("position", "stem_hash", maintain_order=True)
        .agg(
            "row",
            pl.first("word"),
            significant=pl.first("kind").is_in([*map(int, _SIGNIFICANT_KINDS)]).fill_null(False),
        )
        .sort(
            "position",
            pl.col("row").list.len(),
            pl.col("word").is_null(),
            descending=[False, True, True],
            maintain_order=True,
        )
    )
    variants: list[_Variant] = []
    latest: dict[frozenset[int], _Variant] = {}
    for part in readings.partition_by("position"):
        (position, _, base_rows, base_word, is_base_significant), *others = part.rows()
        # A position that is empty for a variant's rows and for the base does not interrupt it.
        continued = {
            rows: v for rows, v in latest.items() if base_word is None and rows <= set(base_rows)
        }
        for _, _, row_list, word, is_significant in others:
            rows = frozenset(row_list)
            variant = latest.get(rows)
            if variant is None:
                variant = _Variant(position, position, set(), [], [], rows, False)
                variants.append(variant)
            variant.end_position = position
            variant.kinds.add(
                "addition" if base_word is None else "substitution" if word else "omission"
            )
            variant.words += [word] * (word is not None)
            variant.base_words += [base_word] * (base_word is not None)
            variant.is_significant |= is_significant or is_base_significant
            continued[rows] = variant
        latest = continued
    return [variant for variant in variants if variant.is_significant]
