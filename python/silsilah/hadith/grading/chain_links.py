"""The identified chains of texts and of records, in the one schema that grading reads."""

import numpy as np
import polars as pl

from silsilah.hadith.isnad import load_parsed_book, parse_texts
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.narrators import identify, load_identified_links
from silsilah.hadith.schema import HADITH_ID, Route
from silsilah.hadith.sources import CONTEXT_SIZE, count_texts, load_book
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.atomic import FilePath
from silsilah.storage.codecs import FRAME

CHAIN_KEY = ("row", "chain")
LINK_SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        **dict.fromkeys(["chain", "position", "narrator"], pl.Int32()),
        "probability": pl.Float32(),
        **dict.fromkeys(["name", "route", "kind", "term", "relation"], pl.String()),
        **dict.fromkeys(["is_raised", "is_doubtful"], pl.Boolean()),
    }
)
"""Links are sorted by row, chain and position. `is_raised` marks a report from the Prophet."""

_HEARD_ROUTES = [Route.MAIN, Route.INHERITED, Route.DOUBTFUL]
_CONTEXT_SIZES = (0, 4, CONTEXT_SIZE)
"""How many preceding records are parsed with a record that depends on them, in successive tries."""
_MAX_RECORDS_ON_DEMAND = 10_000
"""For more records than this, or most of a book, whole collections are identified and cached."""


def identify_chains(
    links: pl.DataFrame,
    outlines: pl.DataFrame,
    corrections: FilePath | None = None,
    without: str | None = None,
) -> pl.DataFrame:
    """Return the links of the chains that carry each text's report, as `LINK_SCHEMA`."""
    return _select_report_chains(identify(links, corrections, without=without), outlines)


@define_artifact(
    "graded-chains",
    upstream=[load_identified_links, load_parsed_book],
    codec=FRAME,
    keep_in_memory=False,
)
def load_book_chains(book: str) -> pl.DataFrame:
    """Return `identify_chains` of a whole collection, with the `number` of each row."""
    parsed = load_parsed_book(book, ARABIC.name)
    links = _select_report_chains(load_identified_links(book, ARABIC.name), parsed.outlines)
    return links.with_columns(parsed.texts["number"].gather(links["row"]))


@define_artifact("graded-texts", upstream=[load_book], codec=FRAME)
def _load_texts(book: str) -> pl.DataFrame:
    """Store a collection's texts, since decoding its source takes longer than grading a hadith."""
    return load_book(book, ARABIC.name).select(*HADITH_ID, "language", "text")


def load_record_chains(records: pl.DataFrame) -> pl.DataFrame:
    """Return the links of `records` (row, book, number), each read as in its collection."""
    parts, books = [pl.DataFrame(schema=LINK_SCHEMA)], []
    for (book,), requested in records.partition_by("book", as_dict=True).items():
        if (
            len(records) > _MAX_RECORDS_ON_DEMAND
            or len(requested) > count_texts(book, ARABIC.name) / 2
        ):
            links = load_book_chains(book).drop("row")
            parts.append(links.join(requested, on="number").select(LINK_SCHEMA.names()))
        else:
            texts = _load_texts(book)
            rows = requested.select("number", record_row="row")
            books.append(texts.join(rows, on="number", how="left", maintain_order="left"))
    if books:
        parts += _identify_records(pl.concat(books, rechunk=False))
    return pl.concat(parts).sort(*CHAIN_KEY, "position")


def _identify_records(texts: pl.DataFrame) -> list[pl.DataFrame]:
    """Identify the texts that have a `record_row`, with those that they inherit a chain from."""
    texts = texts.with_row_index("index")
    pending, parts = texts.drop_nulls("record_row")["index"], []
    for context_size in _CONTEXT_SIZES:
        indices = np.unique(np.subtract.outer(pending.to_numpy(), np.arange(context_size + 1)))
        window = texts[indices[indices >= 0]]
        parsed = parse_texts(window.drop("index", "record_row"))
        # A record is complete once the window holds an independent record before it.
        is_start = pl.col("index").diff().ne_missing(1)
        is_complete = (~pl.col("is_dependent")).cum_max().over(is_start.cum_sum())
        is_done = pl.col("index").is_in(pending.implode()) & (
            is_complete | (context_size == _CONTEXT_SIZES[-1])
        )
        done = parsed.outlines.select("row", "is_dependent").hstack(window).filter(is_done)
        done = done.select("row", "index", "record_row")
        links = identify_chains(parsed.links.join(done, on="row", how="semi"), parsed.outlines)
        parts.append(
            links.join(done, on="row").with_columns(row="record_row").select(LINK_SCHEMA.names())
        )
        pending = pending.filter(~pending.is_in(done["index"].implode()))
        if pending.is_empty():
            break
    return parts


def _select_report_chains(links: pl.DataFrame, outlines: pl.DataFrame) -> pl.DataFrame:
    """Drop the chains in the compiler's comments, whose presence alone would leak his verdict."""
    is_first_chain = pl.col("chain") == 1
    first_chain_end = pl.col("end").filter(is_first_chain).max().over("row")
    is_before_matn = pl.col("start").min().over(CHAIN_KEY) < first_chain_end
    is_heard = pl.col("route").cast(pl.String).is_in(_HEARD_ROUTES)
    flags = outlines.select(
        "row", "doubtful_chains", is_raised=pl.col("stops_at").eq_missing("prophet")
    )
    return (
        links.filter(is_first_chain | (is_heard & is_before_matn))
        .join(flags, on="row", maintain_order="left")
        .with_columns(
            is_doubtful=pl.col("doubtful_chains").list.contains(pl.col("chain")).fill_null(False)
        )
        .select(pl.col(name).cast(dtype) for name, dtype in LINK_SCHEMA.items())
    )
