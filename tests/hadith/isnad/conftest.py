from functools import cache

import polars as pl
import pytest

from silsilah import hadith

CONTEXT_SIZE = 30


@pytest.fixture(scope="session")
def format_routes():
    """Format each chain of some links as "route: A < B", where A received it from B."""
    return lambda links: [
        f"{chain['route'][0]}: {' < '.join(chain['name'].reverse())}"
        for chain in links.partition_by("row", "chain")
    ]


@pytest.fixture(scope="session")
def load_with_context():
    """Load a hadith by "book:Lidwa number", as the last of the texts that it may inherit from."""
    load_book = cache(hadith.load)

    def load_texts(reference, language="arabic"):
        book, number = reference.split(":")
        is_selected = pl.col("number").is_between(int(number) - CONTEXT_SIZE, int(number))
        return load_book(book, language).filter(is_selected)

    return load_texts


@pytest.fixture(scope="session")
def parse_reference(load_with_context):
    def parse_links(reference, language="arabic"):
        texts = load_with_context(reference, language)
        return hadith.chains(texts).filter(row=len(texts) - 1)

    return parse_links


@pytest.fixture(scope="session")
def parse_routes(format_routes):
    """Parse one pasted text, and format its chains."""
    return lambda text, **columns: format_routes(
        hadith.chains(pl.DataFrame({"text": [text]} | columns))
    )
