"""Tracing a quote, a misquotation or a whole text to the records that have it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.catalog import ALL_BOOKS, CATALOG_PATH, Books, get_catalog
from silsilah.hadith.corroboration.attestation import compare_with_record
from silsilah.hadith.corroboration.differences import Passage
from silsilah.hadith.corroboration.queries import (
    Queries,
    Texts,
    analyze_queries,
    convert_texts,
    find_own_records,
    match_quote,
    select_books,
)
from silsilah.hadith.corroboration.ranking import score_directly
from silsilah.hadith.corroboration.witnesses import add_origins, add_reports
from silsilah.hadith.languages import ARABIC, ENGLISH
from silsilah.hadith.search import (
    FORGED_BOOK,
    Mask,
    extract_quote,
    load_index,
    restore_arabic,
)
from silsilah.hadith.sources import has_data_file, load_recorded_grades
from silsilah.progress import progress
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.store import get_store

RECORD, WORDING, VARIANT = "record", "wording", "variant"
_FORGED_VERDICT = "Ibn al-Jawzi: listed among the forged reports"
_MIN_COVERAGE = 0.5
"""The share of a long text's content words that a record must have to be its source."""
_LONG_QUOTE_WORDS = 16
_MAX_VARIANT_SCORE = 0.999
_SCHEMA = {
    "row": pl.UInt32,
    "book": pl.String,
    "number": pl.Int64,
    "citation": pl.String,
    "match": pl.String,
    "score": pl.Float64,
    "differences": pl.String,
    "change": pl.String,
    "wording": pl.String,
    "language": pl.String,
    "in_remark": pl.Boolean,
}


@dataclass(frozen=True)
class _Source:
    """A row of `_SCHEMA`."""

    row: int
    book: str
    number: int
    citation: str
    match: str
    score: float
    differences: str
    change: str | None
    wording: str
    language: str
    in_remark: bool


def find_sources(texts: Texts, limit: int = 10, *, books: Books = ALL_BOOKS) -> pl.DataFrame:
    """The records that have each text, best first and at most `limit` for each.

    A text is a whole hadith, a matn or a few words, in Arabic, Indonesian or English, or an Arabic
    phrase in Latin letters. One that is found nowhere has no rows. The columns are `row`, `book`,
    `number`, `citation`, `match` (`record`, `wording` or `variant`), `score`, `differences`,
    `recorded`, `change`, `wording`, `language`, `in_remark` and `is_forged`. `recorded` is null
    where a `change` alters the meaning, since the grades were not given to that wording.
    """
    if isinstance(limit, bool) or not isinstance(limit, int | np.integer) or limit < 1:
        raise ParameterError(
            f"`limit` must be an integer of at least 1, not {limit!r}.",
            parameter="limit",
            value=limit,
        )
    frame = convert_texts(texts)
    languages = {language for entry in get_catalog().values() for language in entry.languages}
    sources: dict[int, list[_Source]] = {row: [] for row in frame["row"]}
    with progress("Tracing", total=len(frame)) as advance:
        for queries in analyze_queries(frame.filter(pl.col("language").is_in(languages)), books):
            sources |= _trace_queries(queries, limit, books)
            advance(len(queries.frame))
        is_guess = not (isinstance(texts, pl.DataFrame) and "language" in texts.columns)
        if is_guess:
            _retry_latin_script(frame, sources, languages, limit, books)
    rows = [tuple(vars(source).values()) for row in sorted(sources) for source in sources[row]]
    matches = pl.DataFrame(rows, _SCHEMA, orient="row")
    is_forged = pl.col("book") == FORGED_BOOK
    recorded = pl.when(is_forged).then(pl.lit(_FORGED_VERDICT)).otherwise(_find_grades(matches))
    return matches.select(
        *("row", "book", "number", "citation", "match", "score", "differences"),
        pl.when(pl.col("change").is_null() & ~pl.col("in_remark")).then(recorded).alias("recorded"),
        *("change", "wording", "language", "in_remark"),
        is_forged=is_forged,
    )


def summarize_sources(sources: pl.DataFrame, text_count: int) -> pl.DataFrame:
    """Return a `row` for each of `text_count` texts, with a `status` and its deciding source.

    The status is `found` (the wording is in a collection), `variant` (it is, with differences that
    keep the meaning), `forged` (only a forged report is that close), `remark` (only a compiler's
    remark has it), `altered` (every record differs in meaning) or `not_found`.
    """
    is_faithful, is_exact = pl.col("change").is_null(), pl.col("match") != VARIANT
    is_genuine = ~pl.col("is_forged") & ~pl.col("in_remark")
    is_closest = pl.col("score") >= pl.max("score").over("row")
    rules = [
        ("found", is_genuine & is_faithful & is_exact),
        ("forged", pl.col("is_forged") & is_faithful & is_exact),
        ("variant", is_genuine & is_faithful),
        ("forged", pl.col("is_forged") & is_faithful),
        ("remark", is_faithful),
        ("altered", is_genuine & is_closest),
        ("forged", pl.col("is_forged") & is_closest),
        ("altered", pl.lit(True)),
    ]
    rank = pl.coalesce(pl.when(rule).then(order) for order, (_, rule) in enumerate(rules))
    statuses = {order: status for order, (status, _) in enumerate(rules)}
    best = (
        sources.with_columns(status=rank)
        .sort("status", pl.col("recorded").is_null(), maintain_order=True)
        .unique("row", keep="first")
        .with_columns(pl.col("status").replace_strict(statuses, return_dtype=pl.String))
    )
    rows = pl.select(row=pl.int_range(text_count, dtype=pl.UInt32))
    return rows.join(best, on="row", how="left", maintain_order="left").select(
        "row", pl.col("status").fill_null("not_found"), pl.exclude("row", "status")
    )


def _trace_queries(queries: Queries, limit: int, books: Books) -> dict[int, list[_Source]]:
    is_selected = select_books(queries.index, books, include_forged=True)
    own_records = dict(find_own_records(queries).group_by("query").agg("record").iter_rows())
    return {
        row: _trace_query(queries, query, sorted(own_records.get(query, [])), is_selected, limit)
        for query, row in enumerate(queries.frame["row"])
    }


def _find_candidates(
    queries: Queries, query: int, is_selected: Mask, limit: int
) -> dict[int, float | None]:
    """Return the best records with their scores, or None where only an alignment can tell."""
    index, texts = queries.index, queries.texts
    quote = extract_quote(texts, query)
    candidates: dict[int, float | None] = {}
    if quote is None or len(quote.stems) > _LONG_QUOTE_WORDS:
        pairs = score_directly(index, texts, np.array([query]))
        pairs = pairs.filter(is_selected[pairs["record"].to_numpy()])
        best = pairs.sort("coverage", "similarity", "record", descending=[True, True, False])
        candidates = dict.fromkeys(best["record"].head(limit))
    if quote is not None and not texts.is_pointer[query]:
        located = dict(match_quote(index, quote, is_selected).head(limit).iter_rows())
        candidates = located | {record: None for record in candidates if record not in located}
    return candidates


def _trace_query(
    queries: Queries, query: int, own_records: list[int], is_selected: Mask, limit: int
) -> list[_Source]:
    index, texts = queries.index, queries.texts
    text = Passage(texts, query, report_only=True)
    own_records = [record for record in own_records if is_selected[record]]
    candidates = _find_candidates(queries, query, is_selected, limit) | dict.fromkeys(
        own_records, 1.0
    )
    ranked = []
    for record, score in candidates.items():
        comparison = compare_with_record(index, text, record)
        if score is None and comparison.coverage < _MIN_COVERAGE:
            continue
        score = comparison.coverage if score is None else score
        # A fragment with no chain is a wording, even if some record consists of it.
        if record in own_records and (texts.link_counts[query] or len(text) > _LONG_QUOTE_WORDS):
            match = RECORD
        elif comparison.differences:
            match, score = VARIANT, min(score, _MAX_VARIANT_SCORE)
        else:
            match, score = WORDING, 1.0
        source = _Source(
            queries.frame["row"][query],
            index.records["book"][record],
            index.records["number"][record],
            index.citations[record],
            match,
            round(score, 3),
            comparison.format_differences(),
            comparison.change,
            comparison.format_wording(),
            index.language,
            comparison.is_in_remark and match != RECORD,
        )
        order = (RECORD, WORDING, VARIANT).index(match)
        ranked.append(((order, -source.score, source.change is not None), source))
    return [source for _, source in sorted(ranked, key=lambda entry: entry[0])[:limit]]


def _retry_latin_script(
    frame: pl.DataFrame,
    sources: dict[int, list[_Source]],
    languages: set[str],
    limit: int,
    books: Books,
) -> None:
    """Retry unmatched Latin-script texts, since a few words do not tell their language."""

    def select_unmatched() -> pl.DataFrame:
        is_open = [all(source.match == VARIANT for source in sources[row]) for row in frame["row"]]
        return frame.filter(pl.Series(is_open, dtype=pl.Boolean), pl.col("language") != ARABIC.name)

    def keep_better(part: pl.DataFrame) -> None:
        for queries in analyze_queries(part, books):
            for row, retried in _trace_queries(queries, limit, books).items():
                if retried and (not sources[row] or retried[0].score > sources[row][0].score):
                    sources[row] = retried

    if not any(frame["language"] != ARABIC.name):
        return
    for language in sorted(languages - {ARABIC.name}):
        is_short = pl.col("text").str.count_matches(r"\S+") <= _LONG_QUOTE_WORDS // 2
        part = select_unmatched().filter(is_short, pl.col("language") != language)
        keep_better(part.with_columns(language=pl.lit(language)))
    part = select_unmatched()
    if len(part):
        index = load_index(ARABIC.name, books)
        restored = pl.Series(
            [restore_arabic(index, text or "") for text in part["text"]], dtype=pl.String
        )
        keep_better(
            part.with_columns(text=restored, language=pl.lit(ARABIC.name)).drop_nulls("text")
        )


@define_artifact("grade-summaries", upstream=[load_recorded_grades, CATALOG_PATH])
def load_grade_summaries() -> dict[tuple[str, int], str]:
    """Return the recorded grades of each record as one line."""
    verdicts = pl.format("{}: {}", "scholar", "wording").unique(maintain_order=True).str.join("; ")
    caveat = pl.when(pl.all("is_verbatim")).then(pl.lit("")).otherwise(pl.lit(" (in summary)"))
    grades = load_recorded_grades().group_by("book", "number").agg(recorded=verdicts + caveat)
    return {(book, number): recorded for book, number, recorded in grades.iter_rows()}


def _can_load_grades() -> bool:
    """Whether the files of grades are present or may be downloaded."""
    files = [entry.grades.file for entry in get_catalog().values() if entry.grades]
    return not get_store().is_read_only or all(map(has_data_file, files))


def _find_grades(matches: pl.DataFrame) -> pl.Series:
    catalog, has_grades = get_catalog(), _can_load_grades()
    grades: list[str | None] = []
    for book, number in matches.select("book", "number").iter_rows():
        collection = catalog.get(book)
        if collection is None:
            grades.append(None)
        elif collection.is_sahih and number > collection.preface_size:
            grades.append(f"included in {collection.get_title(ENGLISH.name)}")
        elif collection.grades and has_grades:
            grades.append(load_grade_summaries().get((book, number)))
        else:
            grades.append(None)
    return pl.Series(grades, dtype=pl.String)


def warm_indexes(books: Books = ALL_BOOKS, *, identify: bool = False) -> None:
    """Load what tracing an Arabic text in `books` needs; with `identify`, its Companions too."""
    index = load_index(ARABIC.name, books)
    score_directly(index, index.texts, np.arange(1))
    first_records = index.records.filter(~index.is_forged).unique("book", keep="first")
    _find_grades(first_records)
    add_reports(add_origins(first_records) if identify else first_records)
