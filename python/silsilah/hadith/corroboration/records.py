"""Finding the record that a text is, and the records that are its parallels."""

from functools import partial

import numpy as np
import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.hadith import search
from silsilah.hadith.catalog import ALL_BOOKS, Books
from silsilah.hadith.corroboration.queries import (
    Queries,
    Texts,
    analyze_queries,
    convert_texts,
    find_own_records,
    match_quote,
    select_books,
)
from silsilah.hadith.corroboration.ranking import (
    IS_WORDING,
    PARAMETERS_PATH,
    NeighborGraph,
    score_directly,
    score_indirectly,
)
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.search import (
    AnalyzedTexts,
    CorpusIndex,
    Indexes,
    Mask,
    WordKind,
    extract_quote,
    find_antecedents,
    load_index,
)
from silsilah.progress import progress

INDEX_ARTIFACTS = (*search.INDEX_ARTIFACTS, PARAMETERS_PATH)
"""What an artifact that calls `find_records` lists as its upstream."""
MIN_DIRECT_SCORE = 0.3
_MAX_SHORT_QUOTE_WORDS = 12
"""A report with more content words has enough phrases to be found by them."""
_MAX_SAYING_WORDS = 5
_MIN_SHORT_QUOTE_SCORE = 0.78
_MIN_LEAD_SIMILARITY = 0.5
_MIN_FULL_CHAIN_LINKS = 3
_BATCH_QUERIES = 2000
_EVIDENCE = pl.Enum(["wording", "route", "indirect"])
_MATCH_SCHEMA = pl.Schema(
    {
        "query": pl.Int32(),
        "record": pl.Int32(),
        "similarity": pl.Float32(),
        "coverage": pl.Float32(),
        "same_companion": pl.Boolean(),
        "evidence": _EVIDENCE,
    }
)


def find_records(
    texts: Texts,
    *,
    books: Books = ALL_BOOKS,
    include_forged: bool = False,
    min_indirect_score: float | None = None,
    limit: int | None = None,
) -> pl.DataFrame:
    """Return each text's own records and then its parallels, up to `limit` for each, best first.

    The columns are `row`, `book`, `number`, `citation`, `itself`, `verbatim`, `similarity`,
    `coverage` (about the share of the text's report that the record has), `evidence`, `like`,
    `same_companion` (by the names as written), `is_forged` and `record`, the id in
    `load_index(books=books)`. With `min_indirect_score`, the parallels of a text's best parallels
    are listed if they reach it.
    """
    frame = convert_texts(texts)
    index = load_index(ARABIC.name, books)
    graph = None if min_indirect_score is None else NeighborGraph(index, min_indirect_score)
    parts = [_match_queries(queries, index, graph) for queries in analyze_queries(frame, books)]
    schema = pl.Schema(
        {**_MATCH_SCHEMA, "itself": pl.Boolean(), "verbatim": pl.Boolean(), "row": pl.UInt32()}
    )
    matches = pl.concat([pl.DataFrame(schema=schema), *parts], how="diagonal_relaxed")
    is_selected = select_books(index, books, include_forged=include_forged)
    matches = (
        matches.filter(is_selected[matches["record"].to_numpy()])
        .with_columns(
            pl.col("similarity", "coverage").cast(pl.Float64).round(3),
            pl.col("itself", "verbatim").fill_null(False),
        )
        .sort(
            "row",
            "itself",
            "similarity",
            "record",
            "evidence",
            descending=[False, True, True, False, False],
        )
        .filter(
            (
                pl.col("row").cast(pl.Int64) * len(index.records) + pl.col("record")
            ).is_first_distinct()
        )
    )
    if limit is not None:
        matches = matches.filter(pl.int_range(pl.len()).over("row") < limit)
    records = matches["record"].to_numpy()
    antecedents = index.antecedents[records]
    return matches.hstack(index.cite_records(records)).select(
        *("row", "book", "number", "citation", "itself", "verbatim", "similarity", "coverage"),
        pl.col("evidence").cast(pl.String),
        like=pl.when(pl.Series(antecedents != records)).then(
            index.records["number"].gather(antecedents)
        ),
        same_companion="same_companion",
        is_forged=index.is_forged[records],
        record="record",
    )


def _match_queries(
    queries: Queries, index: CorpusIndex, graph: NeighborGraph | None
) -> pl.DataFrame:
    """Match the texts of one language with the Arabic `index`."""
    own_records = find_own_records(queries)
    is_unknown = np.ones(len(queries.frame), np.bool_)
    is_unknown[own_records["query"].to_numpy()] = False
    rows = np.flatnonzero(is_unknown)
    is_arabic = queries.index is index
    # A saying of a few words has so few phrases that two chance ones would make a parallel.
    content_counts = np.bincount(queries.texts.select_content(rows)[0], minlength=len(rows))
    is_saying = (content_counts <= _MAX_SAYING_WORDS) & (queries.texts.link_counts[rows] == 0)
    matches = pl.concat(
        [
            _rank_records(
                queries.index, queries.texts, rows[~is_saying], graph if is_arabic else None
            ),
            *map(partial(_locate_short_report, queries), rows.tolist(), is_saying, strict=True),
        ]
    )
    leads = own_records.select("query", "record", weight=pl.lit(1, pl.Float32))
    if not is_arabic:
        leads = pl.concat([leads, _select_leads(queries.texts, matches)])
        own_records, matches, leads = (
            _translate_records(frame, queries.index, index)
            for frame in (own_records, matches, leads)
        )
    # A recognized text is compared as its record, so that every edition has the same parallels.
    onward = _follow_leads(index, leads.unique("query", keep="first", maintain_order=True), graph)
    matches = _add_pointers(pl.concat([matches, onward]), index)
    own_records = own_records.with_columns(
        similarity=pl.lit(1, pl.Float32),
        coverage=pl.lit(1, pl.Float32),
        same_companion=True,
        evidence=pl.lit("wording", _EVIDENCE),
        itself=True,
    )
    matches = pl.concat([matches, own_records], how="diagonal")
    if (queries.texts.is_pointer & is_unknown).any():
        borrowed = _borrow_matches(queries, queries.texts.is_pointer & is_unknown, matches)
        matches = pl.concat([matches, borrowed], how="diagonal")
    return matches.with_columns(row=queries.frame["row"].gather(matches["query"]))


def _rank_records(
    index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes, graph: NeighborGraph | None
) -> pl.DataFrame:
    """Return the parallels of `rows`, with the columns of `_MATCH_SCHEMA`."""
    by_route = pl.col("direct_score") >= MIN_DIRECT_SCORE
    evidence = (
        pl.when(IS_WORDING | (by_route & ~pl.col("same_companion")))
        .then(pl.lit("wording", _EVIDENCE))
        .when(by_route)
        .then(pl.lit("route", _EVIDENCE))
        .otherwise(pl.lit("indirect", _EVIDENCE))
    )

    def rank_batch(start: int) -> pl.DataFrame:
        batch = rows[start : start + _BATCH_QUERIES]
        pairs = score_directly(index, texts, batch)
        if graph is None:
            pairs = pairs.with_columns(direct_score="score").filter(IS_WORDING | by_route)
        else:
            pairs = score_indirectly(graph, texts, pairs)
            pairs = pairs.filter(
                IS_WORDING | pl.col("is_agreed") | (pl.col("score") >= graph.min_score)
            )
        advance(len(batch))
        return pairs.with_columns(evidence=evidence).select(*_MATCH_SCHEMA).cast(_MATCH_SCHEMA)

    with progress("Finding parallels", total=len(rows)) as advance:
        # The graph grows as batches use it, so they cannot share it between threads.
        batches = map_in_threads(rank_batch, range(0, len(rows), _BATCH_QUERIES), 1 if graph else 2)
    return pl.concat([pl.DataFrame(schema=_MATCH_SCHEMA), *batches])


def _locate_short_report(queries: Queries, row: int, is_saying: bool) -> pl.DataFrame:
    """Find the records that contain a report too short to have much weight in phrases."""
    index, quote = queries.index, extract_quote(queries.texts, row)
    kinds = quote.kinds[~quote.is_frame] if quote else np.zeros(0)
    content_count = (kinds == WordKind.CONTENT).sum()
    is_short = len(kinds) >= 2 and 0 < content_count <= _MAX_SHORT_QUOTE_WORDS
    if quote is None or not is_short or queries.texts.is_pointer[row]:
        return pl.DataFrame(schema=_MATCH_SCHEMA)
    matches = match_quote(index, quote.drop_frame(), np.ones(len(index.records), np.bool_))
    if not (is_saying or index.lexicon.is_translation):
        matches = matches.filter(pl.col("score") >= _MIN_SHORT_QUOTE_SCORE)
    companion = queries.texts.narrators[row, 0]
    companions = index.texts.narrators[matches["record"].to_numpy(), 0]
    return matches.with_columns(
        query=pl.lit(row, pl.Int32),
        similarity="score",
        coverage="score",
        same_companion=(companions == companion) & (companion != 0),
        evidence=pl.lit("wording", _EVIDENCE),
    ).select(*_MATCH_SCHEMA)


def _select_leads(texts: AnalyzedTexts, matches: pl.DataFrame) -> pl.DataFrame:
    """Return the translated record whose Arabic wording may stand for each quotation.

    Only the Arabic books are complete. A text with a full chain may be a record that the
    translation skips, and has no lead, since it would find itself there unrecognized.
    """
    is_quotation = texts.link_counts[matches["query"].to_numpy()] < _MIN_FULL_CHAIN_LINKS
    return (
        matches.filter(is_quotation, pl.col("similarity") >= _MIN_LEAD_SIMILARITY)
        .sort("similarity", "record", descending=[True, False])
        .select("query", "record", weight="similarity")
    )


def _translate_records(
    frame: pl.DataFrame, source: CorpusIndex, target: CorpusIndex
) -> pl.DataFrame:
    """Replace each `record` of `source` by its id in `target`, dropping those that it lacks."""
    records = target.find_record_ids(source.records[frame["record"]])
    return frame.with_columns(record=records).drop_nulls("record")


def _follow_leads(
    index: CorpusIndex, leads: pl.DataFrame, graph: NeighborGraph | None
) -> pl.DataFrame:
    """Give each query the parallels of its lead, and of the record that the lead refers to."""
    antecedents = leads.with_columns(
        record=index.antecedents[leads["record"].to_numpy()].astype(np.int32)
    )
    leads = pl.concat([leads, antecedents]).unique().rename({"query": "row", "record": "query"})
    matches = _rank_records(index, index.texts, np.unique(leads["query"].to_numpy()), graph)
    return (
        matches.join(leads, on="query")
        .with_columns(pl.col("similarity", "coverage") * pl.col("weight"), query="row")
        .select(*_MATCH_SCHEMA)
    )


def _add_pointers(matches: pl.DataFrame, index: CorpusIndex) -> pl.DataFrame:
    """Add the records that only say "the like of" a matched record."""
    pointers = np.flatnonzero(index.antecedents != np.arange(len(index.records)))
    antecedents = index.antecedents[pointers]
    companions = index.texts.narrators[:, 0]
    references = pl.DataFrame(
        {
            "record": antecedents.astype(np.int32),
            "pointer": pointers.astype(np.int32),
            "keeps_companion": companions[pointers] == companions[antecedents],
        }
    )
    added = matches.join(references, on="record").with_columns(
        record="pointer", same_companion=pl.col("same_companion") & pl.col("keeps_companion")
    )
    return pl.concat([matches, added.select(matches.columns)])


def _borrow_matches(queries: Queries, is_pointer: Mask, matches: pl.DataFrame) -> pl.DataFrame:
    """Give a user's text that only says "the like of it" the matches of the text before it."""
    ordered = queries.frame.select(
        pl.col("book").cast(pl.String),
        pl.col("number").cast(pl.Int64, strict=False),
        query=pl.int_range(pl.len(), dtype=pl.Int32),
    ).sort("book", "number")
    ids = ordered["query"].to_numpy()
    sources = ids[find_antecedents(ordered, is_pointer[ids])]
    references = pl.DataFrame({"query": sources, "pointer": ids}).filter(sources != ids)
    borrowed = matches.join(references, on="query")
    return borrowed.with_columns(query="pointer", same_companion=False).select(*_MATCH_SCHEMA)
