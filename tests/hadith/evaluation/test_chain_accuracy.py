import polars as pl
import pytest

from silsilah.hadith.evaluation.chains import evaluate_chains, match_reference


def build_links(*hadith):
    """Links from the (length, suspended) of each chain of each hadith."""
    rows = [
        ("book", number, chain, suspended)
        for number, routes in enumerate(hadith)
        for chain, (length, suspended) in enumerate(routes)
        for _ in range(length)
    ]
    return pl.DataFrame(rows, ["book", "number", "chain", "is_suspended"], orient="row")


def test_a_match_counts_suspended_routes_on_both_sides_or_on_neither():
    heard, cited = (5, False), (3, True)
    reference = build_links(
        [heard, cited], [heard, cited], [heard, cited], [heard], [cited], [heard]
    )
    actual = build_links([heard], [(3, False), heard], [heard, heard], [(4, False)], [(2, True)])
    texts = pl.DataFrame({"book": "book", "number": range(7)})
    assert (
        match_reference(texts, actual, reference)["matched"].to_list() == [True, True] + [False] * 4
    )


@pytest.mark.usefixtures("shared")
def test_the_hardest_book_keeps_its_accuracy():
    result = evaluate_chains(["muslim"])
    assert result["language"].to_list() == ["arabic", "bahasa"]
    assert result["matched"].min() > 0.885
