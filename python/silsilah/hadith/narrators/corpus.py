"""The identified links of whole collections."""

from itertools import accumulate

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.hadith.catalog import Books, resolve_books, resolve_language
from silsilah.hadith.isnad import load_parsed_book
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.narrators.identification import link_chains
from silsilah.hadith.narrators.linker.loading import LINKER_UPSTREAM, load_linker
from silsilah.hadith.sources import count_texts
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME
from silsilah.storage.prefetch import prefetch_artifact

_MAX_CONCURRENT_BOOKS = 2  # Each holds the tokens of a whole book while it is parsed.


@define_artifact(
    "linked-narrators",
    upstream=[load_parsed_book, *LINKER_UPSTREAM],
    codec=FRAME,
    keep_in_memory=False,
)
def _load_answers(book: str, language: str) -> pl.DataFrame:
    return link_chains(load_linker(), load_parsed_book(book, language).links)


@define_artifact("identified-links", version=3, upstream=[_load_answers], keep_in_memory=False)
def load_identified_links(book: str, language: str) -> pl.DataFrame:
    """Return `identify(chains(load(book, language)))`, in which `row` indexes that book's texts."""
    return load_parsed_book(book, language).links.hstack(_load_answers(book, language))


def book_links(
    books: Books = None, language: str = ARABIC.name, identified: bool = False
) -> pl.DataFrame:
    """Return `chains(load(books, language))` from the cache, with `identify` if `identified`."""
    language = resolve_language(language)
    ids = resolve_books(books, language)

    def load_links(book: str) -> pl.DataFrame:
        if identified:
            return load_identified_links(book, language)
        return load_parsed_book(book, language).links

    with prefetch_artifact(load_parsed_book, [(book, language) for book in ids]):
        frames = map_in_threads(load_links, ids, _MAX_CONCURRENT_BOOKS)
    offsets = accumulate((count_texts(book, language) for book in ids[:-1]), initial=0)
    return pl.concat(
        [
            links.with_columns(pl.col("row") + offset)
            for links, offset in zip(frames, offsets, strict=True)
        ],
        how="vertical_relaxed",
    )
