"""Validating a frame of texts, and dividing it into batches that are parsed together."""

import polars as pl

from silsilah.errors import InputError, ParameterError
from silsilah.hadith.catalog import match_book
from silsilah.hadith.languages import detect_language, get_language
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET

_OPTIONAL_COLUMNS = {
    "book": pl.String,
    "number": pl.Int64,
    "theme": pl.String,
    "language": pl.String,
    "citation": pl.String,
}
_BATCH_SIZE = 15_000
"""Texts. It bounds memory; a run of consecutive numbers is never divided."""


def prepare_texts(texts: pl.DataFrame) -> pl.DataFrame:
    """Return the columns row, text, book, number, theme, language, citation and title.

    `title` is the id of the collection that `book` names, or null. A stated language is kept, and
    a missing one is detected.
    """
    _validate_texts(texts)
    frame = texts.select(
        pl.col("text").cast(pl.String),
        *(
            pl.col(name) if name in texts.columns else pl.lit(None, dtype).alias(name)
            for name, dtype in _OPTIONAL_COLUMNS.items()
        ),
    ).with_row_index("row")
    book, language = pl.col("book").cast(pl.String), pl.col("language").cast(pl.String)
    titles = {name: match_book(name) for name in frame.select(book.unique().drop_nulls())["book"]}
    languages = {
        name: get_language(name).name
        for name in frame.select(language.unique().drop_nulls())["language"]
        if name.strip()
    }
    frame = frame.with_columns(
        title=book.replace_strict(titles, default=None, return_dtype=pl.String),
        language=language.replace_strict(languages, default=None, return_dtype=pl.String),
    )
    if frame["language"].has_nulls():
        unlabelled = pl.when(language.is_null()).then("text")
        frame = frame.with_columns(language.fill_null(detect_language(unlabelled)))
    return frame


def _validate_texts(texts: pl.DataFrame) -> None:
    if not isinstance(texts, pl.DataFrame):
        raise ParameterError(
            f"`texts` must be a Polars frame with a text column, not {type(texts).__name__}. "
            'Use hadith.load(), hadith.read(path) or pl.DataFrame({"text": [...]}).',
            parameter="texts",
        )
    if "text" not in texts.columns:
        raise InputError(
            f'texts has no "text" column (it has {", ".join(texts.columns) or "none"}). '
            'Rename the column that holds the hadith to "text".'
        )
    if texts.schema["text"] not in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        raise InputError(
            f'The "text" column holds {texts.schema["text"]}. It must hold each hadith as a string.'
        )


def split_batches(texts: pl.DataFrame) -> list[pl.DataFrame]:
    """Divide prepared `texts` into batches of one language and one collection, in order of number.

    Adds `follows_previous`, which is true if the text is the next number of the same book, and
    `has_unique_id`, which is true if its book and number identify it.
    """
    book, number = pl.col("book"), pl.col("number").cast(pl.Int64, strict=False)
    # A record with a lettered or repeated printed number keeps its position in the frame.
    is_extra = number > EXTRA_NUMBER_OFFSET
    order = pl.when(~is_extra).then(number).forward_fill().over("book", "language")
    follows_row = (pl.col("row").cast(pl.Int64).diff() == 1) & (
        (number.diff() == 1) | ~is_extra.shift()
    )
    is_next = pl.when(is_extra).then(follows_row).otherwise(pl.col("order").diff() == 1)
    is_same_book = (book == book.shift()) & (pl.col("language") == pl.col("language").shift())
    index = pl.int_range(pl.len())
    run_start = pl.when(~pl.col("follows_previous")).then(index).forward_fill()
    return (
        texts.with_columns(order=pl.when(number.is_not_null()).then(order))
        .sort("language", pl.col("row").min().over("book"), "order", "row")
        .with_columns(
            follows_previous=(is_next & is_same_book).fill_null(False),
            has_unique_id=pl.struct("book", "number", "language").is_unique(),
        )
        .with_columns(batch=run_start // _BATCH_SIZE)
        .partition_by("language", "title", "batch")
    )


def format_label(batch: pl.DataFrame, index: int) -> str:
    """Return what messages and unnamed narrators call the text at `index` of a batch."""
    book, number = batch["book"][index], batch["number"][index]
    if book is not None and number is not None and batch["has_unique_id"][index]:
        return f"{book} {number}"
    return f"text {batch['row'][index] + 1}"
