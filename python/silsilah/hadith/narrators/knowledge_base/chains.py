"""The reference chains with their systematic errors corrected, and the links in them."""

import polars as pl

from silsilah.hadith.catalog import Books, get_builtin_catalog, get_catalog
from silsilah.hadith.sources import GAP, UNNAMED, load_reference_chains


def _list_corrections() -> list[tuple[str, int, int]]:
    """Return the book, the wrong id and the correct id of each of `reference_corrections`."""
    return [
        (book, int(wrong_id), correct_id)
        for book, collection in {**get_builtin_catalog(), **get_catalog()}.items()
        for wrong_id, correct_id in collection.reference_corrections.items()
    ]


def load_corrected_chains(books: Books = None, *, gaps: bool = False) -> pl.DataFrame:
    """Return `load_reference_chains` with the corrections, so that no model learns a wrong id."""
    narrator = pl.col("narrator")
    for book, wrong_id, correct_id in _list_corrections():
        narrator = pl.when(book=book, narrator=wrong_id).then(correct_id).otherwise(narrator)
    return load_reference_chains(books, gaps=gaps).with_columns(narrator=narrator.cast(pl.Int64))


def correct_appearances(people: pl.DataFrame) -> pl.Series:
    """Return the `appearances` of Lidwa's `people` with the same corrections."""
    counts, narrator = people["appearances"].struct.unnest(), people["id"]
    for book, wrong_id, correct_id in _list_corrections():
        if book in counts.columns:
            sign = (narrator == correct_id).cast(pl.Int32) - (narrator == wrong_id).cast(pl.Int32)
            misplaced_count = counts[book].filter(narrator == wrong_id).sum()
            counts = counts.with_columns(counts[book] + sign * misplaced_count)
    return counts.to_struct("appearances")


def teaching(books: Books = None) -> pl.DataFrame:
    """Return the links of the reference chains: book, teacher, student, and hadith (a count)."""
    student = pl.col("narrator").shift(-1).over("book", "number", "chain")
    return (
        load_corrected_chains(books, gaps=True)
        .select("book", "number", teacher="narrator", student=student)
        .filter(pl.all_horizontal(~pl.col("teacher", "student").is_in([GAP, UNNAMED])))
        .group_by("book", "teacher", "student")
        .agg(hadith=pl.col("number").n_unique())
        .sort("book", "teacher", "student")
    )
