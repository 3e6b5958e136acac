"""How often the parser's chains match the reference chains."""

from collections.abc import Sequence

import polars as pl

from silsilah.hadith.catalog import Books
from silsilah.hadith.isnad import load_parsed_book
from silsilah.hadith.languages import LANGUAGES, get_language
from silsilah.hadith.schema import HADITH_ID, Route
from silsilah.hadith.sources import load_reference_chains, resolve_reference_books

_SUSPENDED_SCHEME = "Mu'allaq"


def evaluate_chains(books: Books = None, languages: Sequence[str] | None = None) -> pl.DataFrame:
    """Return, for each language and book, the hadith with reference chains and the share matched.

    A hadith matches if it has as many chains as the reference, of the same lengths, either with
    the suspended routes on both sides or with them on neither.
    """
    book_ids = resolve_reference_books(books)
    reference = load_reference_chains(book_ids).with_columns(
        is_suspended=pl.col("Skema").str.contains(_SUSPENDED_SCHEME).fill_null(False)
    )
    names = languages or [name for name, entry in LANGUAGES.items() if entry.grammar_package]
    results = []
    for language in (get_language(name).name for name in names):
        for book in book_ids:
            parsed = load_parsed_book(book, language)
            links = parsed.links.with_columns(is_suspended=pl.col("route") == Route.SUSPENDED)
            matched = match_reference(parsed.texts, links, reference)["matched"]
            results.append((book, language, len(matched), matched.mean()))
    schema = {"book": pl.String, "language": pl.String, "hadith": pl.UInt32, "matched": pl.Float64}
    return pl.DataFrame(results, schema, orient="row")


def match_reference(
    texts: pl.DataFrame, links: pl.DataFrame, reference: pl.DataFrame
) -> pl.DataFrame:
    """Return book, number and matched for each of `texts` that has reference chains."""
    heard, expected_heard = pl.col("heard"), pl.col("heard_expected")
    # Having no route left on either side is not an agreement.
    matches_heard = (heard == expected_heard) & (heard.list.len() > 0)
    matches_all = pl.col("all") == pl.col("all_expected")
    return (
        texts.select(HADITH_ID)
        .join(_list_lengths(links), on=HADITH_ID, how="left", maintain_order="left")
        .join(_list_lengths(reference), on=HADITH_ID, suffix="_expected", maintain_order="left")
        .select(*HADITH_ID, matched=(matches_all | matches_heard).fill_null(False))
    )


def _list_lengths(links: pl.DataFrame) -> pl.DataFrame:
    length = pl.col("length")
    return (
        links.group_by(*HADITH_ID, "chain")
        .agg(length=pl.len(), is_suspended=pl.first("is_suspended"))
        .group_by(HADITH_ID)
        .agg(all=length.sort(), heard=length.filter(~pl.col("is_suspended")).sort())
    )
