"""The frame of links: one row for each narrator of each chain."""

import numpy as np
import polars as pl

from silsilah.hadith.catalog import get_catalog, match_book
from silsilah.hadith.isnad.arrays import Indices, compute_ranks
from silsilah.hadith.isnad.assembly import ROUTES, Assembly
from silsilah.hadith.isnad.connectors import extract_terms
from silsilah.hadith.isnad.mentions import Mentions
from silsilah.hadith.languages import NameKind
from silsilah.hadith.schema import Route

_TEXT_COLUMNS = ("row", "book", "number", "theme", "language")
_LINK_SCHEMA = pl.Schema(
    {
        "chain": pl.Int32,
        "route": pl.String,
        "position": pl.Int32,
        **dict.fromkeys(("name", "kind", "written", "term"), pl.String),
        **dict.fromkeys(("start", "end"), pl.Int32),
        "relation": pl.String,
    }
)
_COLUMNS = (*_TEXT_COLUMNS, *_LINK_SCHEMA, "citation")
DETAIL_COLUMNS = ("written", "term", "end", "relation")
"""The columns that mining does not read."""


def build_empty_links(texts: pl.DataFrame) -> pl.DataFrame:
    """Return no links, with the column types that the links of prepared `texts` would have."""
    return texts.clear().hstack(_LINK_SCHEMA.to_frame()).select(_COLUMNS)


def build_links(texts: pl.DataFrame, mentions: Mentions, assembly: Assembly) -> pl.DataFrame:
    """Return the links of a batch of `texts`."""
    links = build_brief_links(texts, mentions, assembly)
    indices = assembly.mention_indices
    name_ids, text_indices = mentions.name_ids[indices], mentions.text_indices[indices]
    token_stops = mentions.token_starts[indices] + mentions.written_spans[name_ids, 1]
    start = pl.col("start")
    end = pl.when(start.is_not_null()).then(
        pl.Series(mentions.tokens.get_ends(token_stops, text_indices))
    )
    is_cited = np.zeros(len(links), np.bool_)
    is_suspended = assembly.route_ids == ROUTES.index(Route.SUSPENDED)
    is_cited[(np.cumsum(assembly.lengths) - 1)[is_suspended]] = True
    relations = pl.Series([name.relation for name in mentions.names], dtype=pl.String)
    return links.with_columns(
        written=pl.lit(texts["text"].gather(text_indices)).str.slice(start, end - start),
        term=pl.when(pl.Series(is_cited))
        .then(pl.lit("cited"))
        .otherwise(_find_terms(mentions, indices)),
        end=end,
        relation=relations.gather(name_ids),
    ).select(_COLUMNS)


def build_brief_links(texts: pl.DataFrame, mentions: Mentions, assembly: Assembly) -> pl.DataFrame:
    """Return the links of a batch of `texts` without the `DETAIL_COLUMNS`."""
    lengths, indices = assembly.lengths, assembly.mention_indices
    text_indices = np.repeat(assembly.text_indices, lengths)
    chain_counts = np.bincount(assembly.text_indices).astype(np.int32)
    names, resolved = mentions.names, assembly.resolved_names
    spelling_ids = mentions.name_ids.copy()
    spelling_ids[list(resolved)] = np.arange(len(names), len(names) + len(resolved))
    spellings = pl.Series([name.text for name in (*names, *resolved.values())], dtype=pl.String)
    name_ids = mentions.name_ids[indices]
    token_starts = mentions.token_starts[indices] + mentions.written_spans[name_ids, 0]
    # A link that is inherited from another hadith has no offsets in this one.
    is_written = pl.Series(mentions.text_indices[indices] == text_indices)
    starts = pl.Series(mentions.tokens.get_starts(token_starts, text_indices))
    route_ids = np.repeat(assembly.route_ids, lengths)
    return (
        texts.select(*_TEXT_COLUMNS, "citation")[text_indices]
        .with_columns(
            chain=pl.Series(np.repeat(compute_ranks(chain_counts) + 1, lengths)),
            route=pl.Series([route.value for route in ROUTES]).gather(route_ids),
            position=pl.Series(compute_ranks(lengths) + 1),
            name=spellings.gather(spelling_ids[indices]),
            kind=pl.Series([str(name.kind) for name in names], dtype=pl.String).gather(name_ids),
            start=pl.when(is_written).then(starts),
        )
        .select(name for name in _COLUMNS if name not in DETAIL_COLUMNS)
    )


def _find_terms(mentions: Mentions, indices: Indices) -> pl.Series:
    """Return the term of transmission of each mention at `indices`."""
    is_used = np.zeros(len(mentions.name_ids), np.bool_)
    is_used[indices] = True
    used_indices = np.flatnonzero(is_used)
    terms, late_terms = extract_terms(mentions.connector_table)
    term = pl.coalesce(
        late_terms.gather(mentions.connector_ids[used_indices + 1]),
        terms.gather(mentions.connector_ids[used_indices]),
    )
    used_terms = pl.select(term.forward_fill().fill_null("said")).to_series()
    return used_terms.gather((np.cumsum(is_used, dtype=np.int32) - 1)[indices])


def append_compilers(links: pl.DataFrame) -> pl.DataFrame:
    """End each chain of a catalogued collection with its compiler, unless it is an addition."""
    book = pl.col("book").cast(pl.String)
    compiler_names = {
        f"{name} {language}": compiler
        for name in links.select(book.unique().drop_nulls())["book"]
        if (book_id := match_book(name))
        for language, compiler in get_catalog()[book_id].compiler_names.items()
    }
    key = pl.concat_str(book, "language", separator=" ")
    compilers = (
        links.filter(
            pl.col("position").shift(-1, fill_value=1) == 1, pl.col("route") != Route.ADDITION
        )
        .select(
            *_TEXT_COLUMNS,
            "citation",
            "chain",
            "route",
            pl.col("position") + 1,
            name=key.replace_strict(compiler_names, default=None, return_dtype=pl.String),
            kind=pl.lit(NameKind.NAMED.value),
        )
        .drop_nulls("name")
    )
    return pl.concat([links, compilers], how="diagonal").sort("row", "chain", "position")
