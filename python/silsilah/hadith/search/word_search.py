"""Finding the hadith that hold all the words of a query, whatever the vowels or letter case."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith import languages
from silsilah.hadith.catalog import Books, resolve_books
from silsilah.hadith.search.index import CorpusIndex, load_index
from silsilah.hadith.search.lexicon import Hashes, Indexes, Mask, load_lexicon, search_sorted
from silsilah.hadith.search.tokens import merge_words, split_words

MAX_WORDS = 30
_QUOTED = re.compile(r'["“”«»]([^"“”«»]*)["“”«»]')
_LANGUAGE_SAMPLE_SIZE = 50
_TYPICAL_TEXT_WORDS = 60
"""A record of this length has half the score that shortness can add."""


class Piece(NamedTuple):
    """A word of an excerpt, and whether it matches the query."""

    text: str
    is_match: bool


class WordSearch:
    """Searches the `text` column of any frame, which is normalized once for all queries."""

    def __init__(self, texts: pl.DataFrame) -> None:
        self._texts = texts
        sample = texts.head(_LANGUAGE_SAMPLE_SIZE).select(languages.detect_language(pl.col("text")))
        language = next(iter(sample.to_series().mode().sort()), languages.ARABIC.name)
        self._normalized = texts.select(_normalize_words(pl.col("text"), language))

    def find(self, query: str) -> pl.DataFrame:
        """The texts holding every word, and every "quoted phrase", of `query`.

        A word may lie inside a longer one, since the languages attach prefixes. Texts with the
        words together and in order come first; otherwise the order is kept.
        """
        terms = _parse_terms(query)
        matches = self._normalized.with_row_index()
        for term in sorted(terms, key=len, reverse=True):
            matches = matches.filter(pl.col("text").str.contains(term, literal=True))
        phrase = " ".join(terms)
        is_apart = [
            ~pl.col("text").str.contains(form, literal=True) for form in (f" {phrase} ", phrase)
        ]
        return self._texts[matches.sort(is_apart, maintain_order=True)["index"]]


def detect_language(query: str) -> str:
    """Return the name of the language of `query`, by its script and its function words."""
    return str(pl.select(languages.detect_language(pl.lit(query, pl.String))).item())


def search_texts(query: str, *, books: Books = None, language: str | None = None) -> pl.DataFrame:
    """The records of `books` that hold every word, and every "quoted phrase", of `query`.

    A word matches any word with its stem. The columns are `book`, `number`, `citation`, `language`
    and `score`, best first: the words together and in order, the words as typed, short records.
    Without a `language`, a query in Latin letters searches each translation until one matches.
    """
    _parse_terms(query)
    names = [detect_language(query) if language is None else language]
    if language is None and names != [languages.ARABIC.name]:
        names += [
            name for name in languages.LANGUAGES if name not in (*names, languages.ARABIC.name)
        ]
    selected = resolve_books(books)
    for name in names:
        index = load_index(name, books)
        records, scores = _rank_records(index, query)
        is_selected = index.select_records(selected)[records]
        if is_selected.any():
            break
    matches = index.cite_records(records).with_columns(
        language=pl.lit(index.language), score=scores.round(3)
    )
    ranked = matches.filter(is_selected).sort("score", descending=True, maintain_order=True)
    return ranked.select("book", "number", "citation", "language", "score")


def make_excerpt(text: str, query: str, length: int = 36) -> list[Piece]:
    """Return about `length` words of `text` around the best match of `query`, marking its words."""
    language = detect_language(text)
    words, terms = text.split(), " ".join(_parse_terms(query)).split()
    normalized = [word.strip() for word in _normalize_parts(words, language)]
    stems = load_lexicon(language).describe_words(pl.Series([*terms, *normalized]))["stem_hash"]
    term_stems = list(zip(terms, stems, strict=False))
    hits = [
        {
            term
            for term, term_stem in term_stems
            if term_stem == stem or (len(term) > 2 and term in word)
        }
        for word, stem in zip(normalized, stems[len(terms) :], strict=True)
    ]
    best = max(
        range(len(words)),
        key=lambda index: len(set().union(*hits[index : index + len(terms)])),
        default=0,
    )
    start = max(0, min(best - length // 3, len(words) - length))
    end = start + length
    pieces = [
        Piece(word, bool(hit)) for word, hit in zip(words[start:end], hits[start:], strict=False)
    ]
    ellipsis = [Piece("…", False)]
    return ellipsis * (start > 0) + pieces + ellipsis * (end < len(words))


def _rank_records(index: CorpusIndex, query: str) -> tuple[Indexes, np.ndarray]:
    """Return the records that match `query`, in order of id, and their scores from 0 to 1."""
    parts = _QUOTED.split(query)
    query_tokens = merge_words([split_words(pl.Series(parts), index.lexicon)], index.lexicon)
    stems = query_tokens.vocabulary.stems[query_tokens.word_ids]
    terms = query_tokens.vocabulary.terms[query_tokens.word_ids]
    stem_ids = search_sorted(index.stems, stems)
    if not len(stems) or (stem_ids < 0).any():
        return np.zeros(0, np.intp), np.zeros(0)
    tokens, vocabulary = index.texts.tokens, index.texts.tokens.vocabulary
    postings = [
        index.positions[index.stem_offsets[i] : index.stem_offsets[i + 1]] for i in stem_ids
    ]

    def mark_records(positions: Indexes) -> Mask:
        is_present = np.zeros(len(tokens), np.bool_)
        is_present[tokens.locate_texts(positions)] = True
        return is_present

    def mark_phrase(start: int, end: int, keys: Hashes, keys_by_word: Hashes) -> Mask:
        rarest = min(range(start, end), key=lambda word: len(postings[word]))
        starts = postings[rarest] - (rarest - start)
        for offset, key in enumerate(keys[start:end]):
            starts = starts[keys_by_word[tokens.word_ids.take(starts + offset, mode="clip")] == key]
        is_inside = tokens.locate_texts(starts) == tokens.locate_texts(starts + end - start - 1)
        return mark_records(starts[is_inside])

    is_match = np.logical_and.reduce([mark_records(positions) for positions in postings])
    # Splitting on quoted phrases leaves them at the odd indexes.
    for start, end in zip(query_tokens.offsets[1::2], query_tokens.offsets[2::2], strict=False):
        if end > start:
            is_match &= mark_phrase(start, end, stems, vocabulary.stems)
    exactness = np.mean(
        [
            mark_records(positions[vocabulary.terms[tokens.word_ids[positions]] == term])[is_match]
            for positions, term in zip(postings, terms, strict=True)
        ],
        axis=0,
    )
    shortness = _TYPICAL_TEXT_WORDS / (_TYPICAL_TEXT_WORDS + np.diff(tokens.offsets)[is_match])
    is_together = mark_phrase(0, len(stems), stems, vocabulary.stems)[is_match]
    is_typed = mark_phrase(0, len(stems), terms, vocabulary.terms)[is_match]
    scores = 0.2 * is_typed + 0.35 * is_together + 0.35 * exactness + 0.1 * shortness
    return np.flatnonzero(is_match), scores


def _parse_terms(query: str) -> list[str]:
    parts = _normalize_parts(_QUOTED.split(query), detect_language(query))
    terms = [
        term
        for index, part in enumerate(parts)
        for term in ([part.strip()] if index % 2 else part.split())
        if term
    ]
    if not terms:
        raise ParameterError(
            "the search has no word in it. Type a word or two of the hadith.", parameter="query"
        )
    if (word_count := len(" ".join(terms).split())) > MAX_WORDS:
        raise ParameterError(
            f"the search has {word_count} words. Use at most {MAX_WORDS}.", parameter="query"
        )
    return terms


def _normalize_parts(parts: list[str], language: str) -> list[str]:
    frame = pl.DataFrame({"text": parts}, {"text": pl.String})
    return frame.select(_normalize_words(pl.col("text"), language)).to_series().to_list()


def _normalize_words(text: pl.Expr, language: str) -> pl.Expr:
    """Return the normalized words of `text`, with one space before and after each."""
    normalized = languages.get_language(language).normalize(text)
    spaced = pl.concat_str(pl.lit(" "), normalized, pl.lit(" ")).alias("text")
    return spaced.str.replace_all(r"[^\p{L}\p{N}]{2,}|[^\p{L}\p{N} ]", " ")
