import pytest
from polars.testing import assert_frame_equal

from silsilah import hadith
from silsilah.hadith.isnad import load_parsed_book
from silsilah.hadith.mining import encode_chains, load_encoded_chains
from silsilah.hadith.sources import select_parts
from silsilah.storage.store import Store


@pytest.mark.parametrize("has_stored_parse", [False, True])
def test_books_encoded_separately_equal_their_links_encoded_together(tmp_path, has_stored_parse):
    books = ["malik", "darimi"]
    expected = encode_chains(hadith.chains(hadith.load(books)))
    with Store(None, tmp_path).activate():
        if has_stored_parse:
            load_parsed_book("malik", "arabic")
        actual = load_encoded_chains(select_parts(books))
    for actual_frame, expected_frame in zip(actual, expected, strict=True):
        assert_frame_equal(actual_frame, expected_frame)
