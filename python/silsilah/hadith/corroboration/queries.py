"""The texts that a caller asks about, analyzed once and matched with their own records."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.errors import LimitError
from silsilah.hadith.catalog import Books, resolve_books
from silsilah.hadith.corroboration.ranking import score_directly
from silsilah.hadith.corroboration.recognition import recognize_text
from silsilah.hadith.isnad import prepare_texts
from silsilah.hadith.search import (
    AnalyzedTexts,
    CorpusIndex,
    Mask,
    Quote,
    QuoteMatches,
    WordKind,
    extract_opening,
    load_index,
    locate_quote,
)

type Texts = pl.DataFrame | str | Iterable[str]

MAX_TEXT_CHARACTERS = 100_000
"""Four times the longest hadith. Aligning two texts takes time quadratic in their length."""
OWN_SCHEMA = {"query": pl.Int32, "record": pl.Int32, "verbatim": pl.Boolean}
_WORDING_CANDIDATES = 12
_OPENING_CANDIDATES = 30
_MIN_QUOTE_SCORE = 0.78
_MIN_VARIANT_SCORE = 0.62
_MIN_TRANSLATION_SCORE = 0.55
_MIN_VARIANT_WORDS = 3
"""Content words that a variant needs. Two in common with an invented saying are a coincidence."""


@dataclass(frozen=True)
class Queries:
    """The texts of one language. A `query` is a row of `frame` and of `texts`."""

    frame: pl.DataFrame
    """The rows of `prepare_texts`."""
    index: CorpusIndex
    texts: AnalyzedTexts


def convert_texts(texts: Texts) -> pl.DataFrame:
    """Return `prepare_texts` of a frame, a string or several strings."""
    if isinstance(texts, str | list | tuple | pl.Series):
        values = [texts] if isinstance(texts, str) else texts
        texts = pl.DataFrame({"text": pl.Series(values, strict=False)})
    frame = prepare_texts(texts)  # type: ignore[arg-type]
    is_too_long = frame["text"].str.len_chars() > MAX_TEXT_CHARACTERS
    if is_too_long.any():
        raise LimitError(
            f"row {is_too_long.arg_max()} of `texts` has over {MAX_TEXT_CHARACTERS:,} characters. "
            "Give one hadith in each row.",
            parameter="texts",
        )
    return frame


def analyze_queries(frame: pl.DataFrame, books: Books) -> Iterator[Queries]:
    """Split the result of `convert_texts` by language, and analyze each part."""
    for (language,), part in frame.partition_by("language", as_dict=True).items():
        index = load_index(language, books)
        yield Queries(part, index, index.analyze(part["text"]))


def select_books(index: CorpusIndex, books: Books, *, include_forged: bool) -> Mask:
    """Mark the records of `books`, and any forged reports that `index` has."""
    return index.select_records(resolve_books(books)) | (index.is_forged & include_forged)


def find_own_records(queries: Queries) -> pl.DataFrame:
    """Return `query`, `record` and `verbatim` for each text that is a record of the index."""
    index, texts = queries.index, queries.texts
    query_ids, records = index.find_verbatim(texts.fingerprints)
    pairs = [
        (int(query), int(record), True) for query, record in zip(query_ids, records, strict=True)
    ]
    word_counts = np.diff(texts.tokens.offsets)
    may_be_record = (texts.link_counts > 0) | (word_counts > _WORDING_CANDIDATES)
    may_be_record[query_ids] = False
    remaining = np.flatnonzero(may_be_record)
    if len(remaining):
        best = (
            score_directly(index, texts, remaining)
            .sort(pl.col("similarity") + pl.col("score"), "record", descending=[True, False])
            .group_by("query")
            .agg(pl.col("record").head(_WORDING_CANDIDATES))
        )
        candidates = dict(best.iter_rows())
        every_record = np.ones(len(index.records), np.bool_)
        for query in remaining.tolist():
            own_records = candidates.get(query, [])
            # Neither "the like of it" nor a much narrated report is singled out by its wording.
            recognized = (
                [] if texts.is_pointer[query] else recognize_text(index, texts, query, own_records)
            )
            if not recognized and texts.link_counts[query]:
                matches = locate_quote(index, extract_opening(texts, query), every_record)
                others = matches.records[:_OPENING_CANDIDATES].tolist()
                recognized = recognize_text(index, texts, query, {*own_records, *others})
            pairs += [(query, record, False) for record in recognized]
    return pl.DataFrame(pairs, OWN_SCHEMA, orient="row")


def match_quote(index: CorpusIndex, quote: Quote, is_selected: Mask) -> pl.DataFrame:
    """Return the `record` and `score` of the passages that are `quote` or a variant of it."""
    matches: QuoteMatches = locate_quote(index, quote, is_selected)
    content_count = int(((quote.kinds == WordKind.CONTENT) & ~quote.is_frame).sum())
    min_score = _MIN_TRANSLATION_SCORE if index.lexicon.is_translation else _MIN_VARIANT_SCORE
    has_enough = matches.content_counts >= min(_MIN_VARIANT_WORDS, max(content_count, 2))
    is_match = (matches.scores >= _MIN_QUOTE_SCORE) | (has_enough & (matches.scores >= min_score))
    return pl.DataFrame(
        {
            "record": matches.records[is_match].astype(np.int32),
            "score": matches.scores[is_match].clip(max=1),
        }
    )
