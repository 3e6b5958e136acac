"""How well narrators are identified, from raw text, in a book that the model never saw."""

from collections.abc import Iterable

import polars as pl

from silsilah.hadith.catalog import ALL_BOOKS, Books, get_catalog, resolve_books, resolve_language
from silsilah.hadith.isnad import chains, load_parsed_book
from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.narrators import identify, load_people
from silsilah.hadith.schema import HADITH_ID, Route
from silsilah.hadith.sources import (
    UNNAMED,
    load,
    load_reference_chains,
    load_reference_texts,
    resolve_reference_books,
)
from silsilah.progress import progress

CONFIDENT_PROBABILITY = 0.9


def evaluate_narrators(books: Books = None, languages: Iterable[str] | None = None) -> pl.DataFrame:
    """Return scores for each book and language. Each book is left out of training in turn.

    A book with reference chains gets `score_links`, and any other gets `score_coverage`. The
    columns that start with `pasted_` are for the same texts without the name of their book.
    """
    reference_books = resolve_reference_books()
    ids = reference_books if books is None else resolve_books(books)
    names = [resolve_language(name) for name in languages or (ARABIC.name, INDONESIAN.name)]
    compared = [book for book in ids if book in reference_books]
    rows = [row for language in names for row in _compare_books(compared, language)]
    rows += [_measure_coverage(book) for book in ids if book not in compared]
    return pl.DataFrame(rows, infer_schema_length=None)


def _compare_books(books: list[str], language: str) -> list[dict[str, object]]:
    """Return a row for each of `books`, and one for all of them together."""
    results = {}
    with progress("Identifying narrators, a book left out", len(books)) as advance:
        for book in books:
            texts = load(book) if language == ARABIC.name else load_reference_texts(book, language)
            reference = load_reference_chains(book).join(
                texts, on=HADITH_ID, how="semi", maintain_order="left"
            )
            results[book] = *_identify_twice(chains(texts), book), reference
            advance()
    if len(books) > 1:
        known, pasted, reference = map(pl.concat, zip(*results.values(), strict=True))
        results[ALL_BOOKS] = known, pasted, reference
    return [
        {
            "book": book,
            "language": language,
            **score_links(known, reference),
            "pasted_f1": score_links(pasted, reference)["narrators_f1"],
        }
        for book, (known, pasted, reference) in results.items()
    ]


def _measure_coverage(book: str) -> dict[str, object]:
    results = _identify_twice(load_parsed_book(book, ARABIC.name).links, book)
    known, pasted = (score_coverage(links, get_catalog()[book].birth_year) for links in results)
    pasted = {f"pasted_{name}": value for name, value in pasted.items()}
    return {"book": book, "language": ARABIC.name, **known, **pasted}


def _identify_twice(links: pl.DataFrame, book: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Identify `links` with a model that lacks `book`: as they are, and with no `book` column."""
    pasted = identify(links.drop("book"), without=book).with_columns(links["book"])
    return identify(links, without=book), pasted


def score_coverage(links: pl.DataFrame, birth_year: int | None) -> dict[str, float | None]:
    """Return the share of names that are identified, and of impossible teachers of the compiler.

    An identified teacher is impossible if he died before the compiler's `birth_year`.
    """
    is_last = pl.col("position") == pl.col("position").max().over("row", "chain")
    teachers = links.filter(is_last, pl.col("route") == Route.MAIN).drop_nulls("narrator")
    died = load_people()["died"].gather(teachers["narrator"])
    names = links.filter(kind="named")["narrator"]
    impossible_count = int((died < (birth_year or 0)).sum())
    return {
        "identified": names.count() / len(names) if len(names) else None,
        "impossible_teachers": impossible_count / len(died) if birth_year and len(died) else None,
    }


def score_links(links: pl.DataFrame, reference: pl.DataFrame) -> dict[str, float | None]:
    """Compare identified links with reference chains. Both are in order of chain and position.

    The F1 figures are micro-averages over each hadith's set of narrators, and of teacher-student
    links. An answer is right if that person is in the hadith's reference chains.
    """
    links = links.join(reference, on=HADITH_ID, how="semi", maintain_order="left")
    reference = reference.with_columns(pl.col("narrator").replace(UNNAMED, None))
    expected = _select_narrators(reference)
    answers = links.drop_nulls("narrator").join(
        expected.with_columns(is_right=True), on=expected.columns, how="left"
    )
    is_right, probability = pl.col("is_right").fill_null(False), pl.col("probability")
    return {
        "narrators_f1": _compute_f1(_select_narrators(links), expected),
        "links_f1": _compute_f1(_select_pairs(links), _select_pairs(reference)),
        "answered": len(answers) / len(links),
        **answers.select(
            mean_probability=probability.mean(),
            right=is_right.mean(),
            right_when_sure=is_right.filter(probability > CONFIDENT_PROBABILITY).mean(),
        ).row(0, named=True),
    }


def _select_narrators(links: pl.DataFrame) -> pl.DataFrame:
    return links.select(*HADITH_ID, "narrator").drop_nulls().unique()


def _select_pairs(links: pl.DataFrame) -> pl.DataFrame:
    student = pl.col("narrator").shift(-1).over(*HADITH_ID, "chain")
    return links.select(*HADITH_ID, "narrator", student=student).drop_nulls().unique()


def _compute_f1(actual: pl.DataFrame, expected: pl.DataFrame) -> float:
    return 2 * len(actual.join(expected, on=expected.columns)) / (len(actual) + len(expected))
