"""From a citation to its records, and from records to their citations, themes and chapters."""

from collections.abc import Callable

import polars as pl

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.catalog import (
    Citation,
    Selector,
    SourceFile,
    assign_numbers,
    find_themes,
    get_catalog,
    get_concordance,
    parse_citation,
    resolve_language,
    resolve_numbering,
)
from silsilah.hadith.languages import ARABIC, ENGLISH
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET, Numbering
from silsilah.hadith.sources.books import (
    find_citations,
    get_labels,
    is_book_available,
    load_book,
    load_extra_records,
)
from silsilah.hadith.sources.formats import read_source
from silsilah.hadith.sources.manifest import is_file_ready
from silsilah.storage.store import get_store


def resolve_citation(
    citation: str, numbering: str = "standard", language: str = "arabic"
) -> pl.DataFrame:
    """The rows of `load` that `citation` names, as in `"muslim:1907a"` or `"Sahih Muslim 1907"`.

    A number without a letter means all its lettered parts. `numbering="lidwa"` reads the numbers
    as Lidwa's. A printed hadith that Lidwa lacks is read from the printed edition, which is
    downloaded. A citation that names no hadith is an error.
    """
    parsed = parse_citation(str(citation), numbering)
    if parsed is None:
        raise ParameterError(
            f"{quote_value(citation)} is not a book followed by a number, such as bukhari:6018. "
            f"The books are {', '.join(get_catalog())}.",
            parameter="citation",
            value=citation,
        )
    return (
        select_cited_texts(parsed, resolve_language(language))
        .filter("is_selected")
        .drop("is_selected")
    )


def select_cited_texts(citation: Citation, language: str) -> pl.DataFrame:
    """Return the whole cited book, with a column `is_selected` that marks the cited records."""
    book = citation.book
    texts = load_book(book, language)
    numbers = [_find_numbers(book, selector) for selector in citation.selectors]
    if get_catalog()[book].has_concordance and any(
        selected[0] > EXTRA_NUMBER_OFFSET for selected in numbers
    ):
        # At the end, the first of them would seem to follow the last hadith and share its chain.
        texts = pl.concat([load_extra_records(book, language), texts])
    for selector, selected in zip(citation.selectors, numbers, strict=True):
        if not texts["number"].is_in(selected.implode()).any():
            raise _describe_untranslated(texts, selector, selected[0])
    return texts.with_columns(is_selected=pl.col("number").is_in(pl.concat(numbers).implode()))


def _find_numbers(book: str, selector: Selector) -> pl.Series:
    """Return the sorted `number` of each selected record, of which there is at least one."""
    collection, labels = get_catalog()[book], get_labels(book)
    if selector.numbering is Numbering.LIDWA and collection.has_concordance:
        all_numbers = pl.int_range(1, (collection.size or 0) + 1, eager=True).to_frame("number")
        labels = pl.concat([all_numbers, labels.select("number")])
    numbers = labels.filter(selector.match_records())["number"].unique().sort()
    if collection.has_concordance and (numbers < EXTRA_NUMBER_OFFSET).any():
        return numbers.filter(numbers < EXTRA_NUMBER_OFFSET)  # These need no download.
    if len(numbers):
        return numbers
    if selector.numbering is Numbering.LIDWA and collection.has_concordance:
        extent = f"Lidwa's numbers run from 1 to {collection.size}"
    else:
        highest = labels["label"].str.extract("^([0-9]+)").cast(pl.Int64, strict=False).max()
        extent = f"its printed numbers go up to {highest!s}"
        if collection.has_concordance:
            extent += '. For a number from Lidwa, use `numbering="lidwa"`'
    raise ParameterError(
        f"{book} has no hadith {selector.text}: {extent}.",
        parameter="citation",
        value=selector.text,
    )


def _describe_untranslated(texts: pl.DataFrame, selector: Selector, number: int) -> ParameterError:
    book, language = texts["book", "language"].row(0)
    nearest = ""
    if number < EXTRA_NUMBER_OFFSET:
        before = texts.filter(pl.col("number") < number).tail(1)
        after = texts.filter(pl.col("number").is_between(number, EXTRA_NUMBER_OFFSET)).head(1)
        citations = add_citations(pl.concat([before, after]), selector.numbering)["citation"]
        nearest = f"; nearest: {', '.join(citations)}"
    return ParameterError(
        f"the {language} translation skips {book}:{selector.text}{nearest}. "
        f'The Arabic book is complete: use `language="{ARABIC.name}"`.',
        parameter="language",
    )


def add_citations(frame: pl.DataFrame, numbering: str = "standard") -> pl.DataFrame:
    """Fill in the column `citation` from `book` and `number`, where it is absent or null.

    With `numbering="lidwa"`, the citations of the nine books are replaced by `BOOK:NUMBER` with
    Lidwa's number. A citation that names a user's file is always kept.
    """
    uses_lidwa = resolve_numbering(numbering) is Numbering.LIDWA
    citation, book, number = pl.col("citation"), pl.col("book").cast(pl.String), pl.col("number")
    if "citation" not in frame.columns:
        frame = frame.with_columns(citation=pl.lit(None, pl.String))
    frame = frame.cast({"citation": pl.String})
    if frame["citation"].has_nulls():
        # Labelling a frame never downloads a collection.
        cited_books = frame.select(book.filter(citation.is_null()).unique()).to_series()
        ready = [key for key in cited_books if _has_labels(key)]
        computed = _map_books(
            frame, find_citations, "citation", citation.is_null() & book.is_in(ready)
        )
        plain = pl.when(number.is_not_null()).then(
            pl.concat_str(book, number, separator=":", ignore_nulls=True)
        )
        frame = frame.with_columns(pl.coalesce(citation, computed, plain))
    if uses_lidwa:
        books = [key for key, collection in get_catalog().items() if collection.has_concordance]
        has_lidwa_number = book.is_in(books) & citation.str.starts_with(book + ":")
        lidwa = pl.when(
            has_lidwa_number & (number.cast(pl.Int64, strict=False) < EXTRA_NUMBER_OFFSET)
        )
        frame = frame.with_columns(
            citation=lidwa.then(pl.format("{}:{}", book, number)).otherwise(citation)
        )
    return frame


def _has_labels(book: str) -> bool:
    if (collection := get_catalog().get(book)) is None:
        return False
    return collection.has_concordance or is_book_available(book, collection.languages[0])


def translate_themes(frame: pl.DataFrame, language: str) -> pl.DataFrame:
    """Give `theme` in `language` where a source has it, and otherwise in Arabic."""
    language = resolve_language(language)
    books = [key for key, collection in get_catalog().items() if collection.has_concordance]
    is_lidwa = pl.col("book").cast(pl.String).is_in(books) & _is_catalog_record(frame)
    themes = _map_books(
        frame,
        lambda book, numbers: find_themes(book, numbers, language),
        "theme",
        is_lidwa & (pl.col("number") < EXTRA_NUMBER_OFFSET),
    )
    if "theme" in frame.columns:
        themes = themes.fill_null(frame["theme"].cast(pl.String))
    return frame.with_columns(themes)


def add_chapters(frame: pl.DataFrame, language: str = "arabic") -> pl.DataFrame:
    """Add `section` (kitab) and `chapter` (bab): each record's titles in the printed edition.

    They are English if `language` is and the book has that translation, and otherwise Arabic. The
    edition is downloaded on first use.
    """
    language = resolve_language(language)

    def find_titles(column: str) -> pl.Series:
        def find_in_book(book: str, numbers: pl.Series) -> pl.Series:
            key = ("headings", book, language)
            headings = get_store().memoize(key, lambda: _read_headings(book, language))
            return numbers.replace_strict(headings["number"], headings[column], default=None)

        return _map_books(frame, find_in_book, column, _is_catalog_record(frame))

    return frame.with_columns(find_titles("section"), find_titles("chapter"))


def has_chapters(book: str, language: str) -> bool:
    """Return whether `add_chapters` would succeed for `book` without a download."""
    return is_file_ready(_choose_edition(book, language)[0].file)


def _choose_edition(book: str, language: str) -> tuple[SourceFile, str]:
    """Return the file that holds the titles for a reader of `language`, and its own language."""
    collection = get_catalog()[book]
    if language == ENGLISH.name and language in collection.texts:
        return collection.texts[language], language
    language, source = next(iter(collection.texts.items()))
    return collection.edition or source, language


def _read_headings(book: str, language: str) -> pl.DataFrame:
    collection = get_catalog()[book]
    records = read_source(*_choose_edition(book, language))
    if "number" in records.columns:
        return records.select("number", section=None, chapter=None)
    if not collection.has_concordance:
        return records.select(assign_numbers(records["label"])["number"], "section", "chapter")
    matches = get_concordance(book).filter(pl.col("number").is_first_distinct())
    return records[matches["record"] - 1].select(matches["number"], "section", "chapter")


def _is_catalog_record(frame: pl.DataFrame) -> pl.Expr:
    """A user's file can name a book and have numbers of its own. Its citations name the file."""
    if "citation" not in frame.columns:
        return pl.lit(True)
    citation = pl.col("citation").cast(pl.String)
    return citation.str.starts_with(pl.col("book").cast(pl.String) + ":").fill_null(True)


def _map_books(
    frame: pl.DataFrame, look_up: Callable[[str, pl.Series], pl.Series], name: str, mask: pl.Expr
) -> pl.Series:
    """Return `look_up(book, numbers)` for the rows in `mask` that are in the catalog, else null."""
    records = (
        frame.select(
            pl.col("book").cast(pl.String),
            pl.col("number").cast(pl.Int64, strict=False),
            mask.alias("mask"),
        )
        .with_row_index()
        .filter("mask", pl.col("book").is_in(list(get_catalog())), pl.col("number").is_not_null())
    )
    values = pl.repeat(None, len(frame), dtype=pl.String, eager=True).alias(name)
    for (book,), group in records.group_by("book"):
        values.scatter(group["index"], look_up(str(book), group["number"]).cast(pl.String))
    return values
