"""Parallels with their texts and chains: what each says, and the Companion that it goes back to."""

from collections.abc import Callable
from copy import copy

import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith import narrators
from silsilah.hadith.catalog import ALL_BOOKS, Books, get_catalog
from silsilah.hadith.corroboration.queries import Texts, convert_texts
from silsilah.hadith.corroboration.records import find_records
from silsilah.hadith.isnad import chains, load_parsed_book
from silsilah.hadith.languages import ARABIC, ENGLISH
from silsilah.hadith.schema import HADITH_ID, Rank, Route
from silsilah.hadith.sources import load_book
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

MUTABAA, SHAHID = "mutaba'a", "shahid"
_MIN_INDIRECT_SCORE = 0.08
"""Low, since a list of parallels is read, and a missed narration is not seen at all."""
_REPORT_SCHEMA = pl.Schema({"theme": pl.String(), "stops_at": pl.String(), "matn": pl.String()})
_ORIGIN_SCHEMA = pl.Schema(
    {
        "companion_id": pl.Int64(),
        "companion": pl.String(),
        "origins": pl.List(pl.Int64),
        "is_certain": pl.Boolean(),
    }
)


def find_parallels(texts: Texts, *, books: Books = None) -> pl.DataFrame:
    """`parallels` with the text's own record, and only the columns that need no chains or texts.

    They are `row`, `book`, `number`, `citation`, `similarity`, `itself`, `like` and `evidence`.
    """
    frame = convert_texts(texts).select("row", "book", "number", "language", "text")
    is_later = pl.lit(False)
    if books is None:
        later_books = [book for book, entry in get_catalog().items() if not entry.is_core]
        is_later = pl.col("book").cast(pl.String).is_in(later_books).fill_null(False)
    parts: list[pl.DataFrame] = []
    for part, scope in (frame.filter(~is_later), books), (frame.filter(is_later), ALL_BOOKS):
        if len(part) or not parts:
            matches = find_records(
                part.drop("row"), books=scope, min_indirect_score=_MIN_INDIRECT_SCORE
            )
            parts.append(matches.with_columns(row=part["row"].gather(matches["row"])))
    return (
        pl.concat(parts)
        .sort("row", maintain_order=True)
        .select("row", "book", "number", "citation", "similarity", "itself", "like", "evidence")
    )


def parallels(
    texts: Texts, *, itself: bool = False, identify: bool = True, books: Books = None
) -> pl.DataFrame:
    """The other narrations of each text, by its wording and its route, most similar first.

    They come from `books`. None is the nine books, or every collection for a text whose `book` is
    one of the others. The columns are `row` (of `texts`), `book`, `number`, `citation`, `theme`,
    `similarity`, `itself`, `like`, `evidence`, `stops_at`, `companion`, `relation` and `matn`. The
    record that a text is itself is left out unless `itself` is true.

    `relation` is "mutaba'a" for the same Companion, "shahid" for another, and null where either is
    not known. With `identify=False` none is known, and Arabic texts need no download.
    """
    matches = find_parallels(texts, books=books)
    if identify:
        matches = _add_relations(texts, matches)
    else:
        unknown = pl.lit(None, pl.String)
        matches = matches.with_columns(companion=unknown, relation=unknown)
    if not itself:
        matches = matches.filter(~pl.col("itself"))
    return add_reports(matches).select(
        *("row", "book", "number", "citation", "theme", "similarity", "itself", "like"),
        *("evidence", "stops_at", "companion", "relation", "matn"),
    )


def joined_chains(text: Texts, *, identify: bool = True, books: Books = None) -> pl.DataFrame:
    """The links of one hadith (`row` 0) and of its parallels, each chain ending in its book.

    Parallels from the same Companion come first, then the most similar, so that a limit on `row`
    keeps a drawing readable.
    """
    if (text_count := len(convert_texts(text))) != 1:
        raise ParameterError(
            f"Chains are joined for one hadith, not {text_count:,}. Choose one row.",
            parameter="text",
        )
    matches = parallels(text, itself=True, identify=identify, books=books)
    own_records = matches.filter("itself").head(1)
    others = matches.filter(~pl.col("itself")).sort(
        pl.col("relation").ne_missing(MUTABAA), maintain_order=True
    )
    records = (
        pl.concat([own_records, others])
        .select(HADITH_ID)
        .with_row_index("row", 1 - len(own_records))
    )
    parts = []
    if not len(own_records):
        parts.append(parse_links(text, identify).with_columns(pl.col("book").cast(pl.String)))
    if len(records):
        links = load_record_links(records, identify=identify)
        parts += [links, _make_book_links(links)]
    return pl.concat(parts, how="diagonal_relaxed").sort("row", "chain", "position")


def load_record_links(records: pl.DataFrame, *, identify: bool = True) -> pl.DataFrame:
    """Return the links of `records`, which has `row`, `book` and `number`, under that `row`."""
    parts = []
    for (book,), part in records.partition_by("book", as_dict=True).items():
        if identify:
            links = narrators.load_identified_links(book, ARABIC.name)
        else:
            links = load_parsed_book(book, ARABIC.name).links
        rows = part.select("number", record_row="row")
        joined = links.join(rows, on="number", maintain_order="left")
        parts.append(joined.with_columns(row="record_row").drop("record_row"))
    return pl.concat(parts, how="vertical_relaxed").sort("row", maintain_order=True)


def add_reports(records: pl.DataFrame) -> pl.DataFrame:
    """Add the `theme`, `stops_at` and `matn` of each `book` and `number`."""
    return _join_books(records, _load_reports, _REPORT_SCHEMA)


def add_origins(records: pl.DataFrame) -> pl.DataFrame:
    """Add the columns of `_find_origins` for each `book` and `number`."""
    return _join_books(records, _load_origins, _ORIGIN_SCHEMA)


def _join_books(
    records: pl.DataFrame, load: Callable[[str], pl.DataFrame], schema: pl.Schema
) -> pl.DataFrame:
    parts = [pl.DataFrame(schema={"book": pl.String, "number": pl.Int64, **schema})]
    for book, numbers in records.group_by("book").agg(pl.col("number").unique()).iter_rows():
        selected = load(book).filter(pl.col("number").is_in(numbers))
        parts.append(selected.with_columns(book=pl.lit(book)))
    details = pl.concat(parts, how="diagonal_relaxed")
    return records.join(details, on=HADITH_ID, how="left", maintain_order="left")


@define_artifact(
    "record-reports", upstream=[load_book, load_parsed_book], codec=FRAME, keep_in_memory=False
)
def _load_reports(book: str) -> pl.DataFrame:
    # The copy keeps the shared result from retaining the book's texts.
    parsed = copy(load_parsed_book(book, ARABIC.name))
    return parsed.texts.select("number", "theme").hstack(
        parsed.splits.select(pl.col("stops_at").cast(pl.String), "matn")
    )


@define_artifact(
    "record-origins",
    upstream=[narrators.load_identified_links, narrators.load_register],
    codec=FRAME,
)
def _load_origins(book: str) -> pl.DataFrame:
    return _find_origins(narrators.load_identified_links(book, ARABIC.name), "number")


def _find_origins(links: pl.DataFrame, key: str) -> pl.DataFrame:
    """Return for each `key` its first Companion, its `origins` (Companions and earliest narrators)
    and whether it `is_certain` that each of its chains goes back to a known Companion."""
    companions = (
        narrators.register()
        .filter(rank=Rank.COMPANION)
        .select(narrator=pl.col("id").cast(pl.Int64), person="name")
    )
    is_companion, is_earliest = pl.col("person").is_not_null(), pl.col("position") == 1
    is_main = pl.col("route").cast(pl.String).is_in([Route.MAIN, Route.INHERITED])
    narrator = pl.col("narrator")
    return (
        links.select(key, "position", "route", narrator.cast(pl.Int64))
        .join(companions, "narrator", "left", maintain_order="left")
        .group_by(key)
        .agg(
            companion_id=narrator.filter(is_companion).first(),
            companion=pl.col("person").drop_nulls().first(),
            origins=narrator.filter(is_companion | is_earliest).drop_nulls().unique(),
            is_certain=is_companion.filter(is_earliest & is_main).all() & is_companion.any(),
        )
    )


def _add_relations(texts: Texts, matches: pl.DataFrame) -> pl.DataFrame:
    """Add each record's `companion`, and its `relation` to the text."""
    matches = add_origins(matches)
    own_records = (
        matches.filter("itself").unique("row", keep="first").select("row", "origins", "is_certain")
    )
    # The whole frame is parsed, since a chain can be completed from the row before.
    if not matches.join(own_records, on="row", how="anti").is_empty():
        parsed = _find_origins(parse_links(texts, identify=True), "row")
        own_records = pl.concat(
            [
                own_records,
                parsed.join(own_records, on="row", how="anti").select(own_records.columns),
            ]
        )
    shares_origin = pl.col("origins").list.set_intersection("origins_of_text").list.len() > 0
    return matches.join(
        own_records, on="row", how="left", suffix="_of_text", maintain_order="left"
    ).with_columns(
        relation=pl.when("itself")
        .then(None)
        .when(shares_origin)
        .then(pl.lit(MUTABAA))
        .when(pl.col("is_certain") & pl.col("is_certain_of_text"))
        .then(pl.lit(SHAHID))
    )


def parse_links(texts: Texts, identify: bool) -> pl.DataFrame:
    """Return the links of texts that are no records."""
    links = chains(
        texts if isinstance(texts, pl.DataFrame) else convert_texts(texts).select("text")
    )
    return narrators.identify(links) if identify else links


def _make_book_links(links: pl.DataFrame) -> pl.DataFrame:
    last = links.filter(pl.col("position") == pl.col("position").max().over("row", "chain"))
    titles = {book: entry.get_title(ENGLISH.name) for book, entry in get_catalog().items()}
    copied = ("row", "book", "number", "citation", "theme", "language", "chain", "route")
    return last.select(
        pl.selectors.by_name(copied, require_all=False),
        pl.col("position") + 1,
        name=pl.col("book").replace_strict(titles),
    )
