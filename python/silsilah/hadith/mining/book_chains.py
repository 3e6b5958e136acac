"""The encoded chains of whole books, cached so that mining them again reads no links."""

from collections.abc import Sequence

from silsilah.hadith.isnad import load_brief_links, load_parsed_book
from silsilah.hadith.mining.encoding import (
    CHAINS_CODEC,
    EncodedChains,
    concat_chains,
    encode_chains,
)
from silsilah.hadith.mining.selected_links import (
    compute_row_offsets,
    load_selected_links,
    map_parts,
)
from silsilah.hadith.sources import TextPart, load_book
from silsilah.storage.artifacts import define_artifact


def load_encoded_chains(parts: Sequence[TextPart]) -> EncodedChains:
    """Return the chains of `parts`, with names as written."""
    books = tuple((part.whole_book, part.language) for part in parts if part.whole_book)
    if len(books) == len(parts):
        return _load_book_chains(books)
    return encode_chains(load_selected_links(parts))


@define_artifact(
    "encoded-book",
    upstream=[load_book, load_parsed_book],
    codec=CHAINS_CODEC,
    keep_in_memory=False,
)
def _load_encoded_book(book: str, language: str) -> EncodedChains:
    return encode_chains(load_brief_links(book, language))


@define_artifact(
    "encoded-chains",
    version=3,
    upstream=[load_book, _load_encoded_book],
    codec=CHAINS_CODEC,
    keep_in_memory=False,
)
def _load_book_chains(books: tuple[tuple[str, str], ...]) -> EncodedChains:
    parts = [TextPart(*book) for book in books]
    encoded = map_parts(
        lambda index: _load_encoded_book(*books[index]), parts, _load_encoded_book, "Reading chains"
    )
    return concat_chains(encoded, compute_row_offsets(parts))
