"""The result of parsing, which `chains`, `split`, grading and the explorer share.

The stages are imported on first use, so that reading a cached parse does not load them.
"""

import io
import json
from dataclasses import dataclass, replace
from functools import cached_property

import polars as pl

from silsilah.hadith.catalog import CATALOG_PATH
from silsilah.hadith.sources import load_book
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME, Codec

SPEAKERS_PATH = CATALOG_PATH.with_name("speakers.toml")


@dataclass(frozen=True)
class ParsedTexts:
    """The links and the splits of some texts. In both, `row` indexes `texts`."""

    links: pl.DataFrame
    """As `chains` returns them."""
    outlines: pl.DataFrame
    """The columns of `splits` that need no text, so that reading them loads no collection."""
    source: pl.DataFrame | tuple[str, str]
    """The texts, or the book and the language from which they are loaded."""

    @cached_property
    def texts(self) -> pl.DataFrame:
        """The texts that were parsed."""
        return self.source if isinstance(self.source, pl.DataFrame) else load_book(*self.source)

    @cached_property
    def splits(self) -> pl.DataFrame:
        """A row for each text. docs/chains.md describes the columns."""
        from silsilah.hadith.isnad.outlines import split_texts

        return split_texts(self.texts["text"], self.outlines)


def parse_texts(texts: pl.DataFrame) -> ParsedTexts:
    """Parse each of `texts` once. The frame needs only a `text` column."""
    from silsilah.hadith.isnad.pipeline import run_pipeline

    return ParsedTexts(*run_pipeline(texts), texts)


def _encode_parsed_book(parsed: ParsedTexts) -> bytes:
    links = FRAME.encode(parsed.links)
    header = json.dumps([parsed.source, len(links)]).encode()
    return b"".join([header, b"\n", links, FRAME.encode(parsed.outlines)])


def _decode_parsed_book(payload: bytes) -> ParsedTexts:
    stream = io.BytesIO(payload)
    (book, language), links_size = json.loads(stream.readline())
    links = FRAME.decode(stream.read(links_size))
    return ParsedTexts(links, FRAME.decode(stream.read()), (book, language))


@define_artifact(
    "parsed-book",
    version=7,
    upstream=[load_book, CATALOG_PATH, SPEAKERS_PATH],
    codec=Codec(_encode_parsed_book, _decode_parsed_book),
)
def load_parsed_book(book: str, language: str) -> ParsedTexts:
    """Return the parse of a whole collection, by its id and the name of a language."""
    return replace(parse_texts(load_book(book, language)), source=(book, language))


def load_brief_links(book: str, language: str) -> pl.DataFrame:
    """Return a collection's links with at least the columns that mining reads.

    A stored parse is used. Without one, only those columns are computed, and nothing is stored.
    """
    if load_parsed_book.is_stored(book, language):
        return load_parsed_book(book, language).links
    from silsilah.hadith.isnad.pipeline import parse_brief_links

    return parse_brief_links(load_book(book, language))


def chains(texts: pl.DataFrame, compiler: bool = False) -> pl.DataFrame:
    """Return the chains of narrators of each text, with one row for each link.

    `texts` needs only a `text` column. `row` indexes it, `chain` numbers a text's routes from 1,
    and `position` 1 is the earliest narrator. With `compiler=True`, the compiler of a catalogued
    collection ends each chain. A text with no chain has no rows: `without_chain` lists those.
    """
    from silsilah.hadith.isnad.links import append_compilers

    links = parse_texts(texts).links
    return append_compilers(links) if compiler else links


def split(texts: pl.DataFrame) -> pl.DataFrame:
    """Add `isnad`, `matn` and `stops_at` to `texts`.

    `isnad` is the opening chain with its branches, and `matn` is all that follows it, so nothing
    is lost. `stops_at` is "prophet", "companion" or "later", and null for a text with no chain.
    """
    splits = parse_texts(texts).splits
    return texts.with_columns(splits.select("isnad", "matn", "stops_at"))


def without_chain(texts: pl.DataFrame, links: pl.DataFrame | None = None) -> pl.DataFrame:
    """Return the texts that have no chain, with their `row`. Pass `links` if you have them."""
    parsed_rows = (chains(texts) if links is None else links)["row"].unique()
    rows = texts.drop("row", strict=False).with_row_index("row")
    return rows.filter(~pl.col("row").is_in(parsed_rows.implode()))
