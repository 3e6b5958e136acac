"""The collections as frames of texts, with their citations and themes."""

from pathlib import Path

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.hadith.catalog import (
    CATALOG_PATH,
    CHAPTERS_PATH,
    CONCORDANCE_PATH,
    LIDWA_PREFIX,
    SECTIONS_PATH,
    Books,
    Collection,
    assign_numbers,
    explode_labels,
    find_themes,
    get_catalog,
    get_concordance,
    resolve_books,
    resolve_language,
)
from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET, TEXT_COLUMNS
from silsilah.hadith.sources.formats import INSTALLED_FORMAT, read_source
from silsilah.hadith.sources.manifest import (
    MANIFEST_PATH,
    get_data_files,
    has_data_file,
    is_file_ready,
)
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.store import get_store

CATALOG_FILES: list[Path] = [
    CATALOG_PATH,
    CONCORDANCE_PATH,
    SECTIONS_PATH,
    CHAPTERS_PATH,
    MANIFEST_PATH,
]


def load(books: Books = None, language: str = "arabic") -> pl.DataFrame:
    """The hadith of `books`: book, number, theme, language, text, citation.

    None is the nine books and `"all"` is every collection, of those that exist in `language`. The
    nine books are installed in Arabic. Other collections, and the `"bahasa"` and `"english"`
    translations, are downloaded on first use. `citation` has the printed editions' number, and
    `number` of the nine books is the Lidwa encyclopedia's. `theme` is the title of the section.
    """
    language = resolve_language(language)
    ids = resolve_books(books, language)
    download_books(ids, language)
    return pl.concat(map_in_threads(lambda book: load_book(book, language), ids))


def is_book_available(book: str, language: str) -> bool:
    """Return whether `load(book, language)` would succeed without a download."""
    source = get_catalog()[book].texts.get(language)
    return source is not None and (source.format == INSTALLED_FORMAT or is_file_ready(source.file))


def download_books(books: list[str], language: str) -> None:
    """Download the missing texts of `books` together, so that one progress line covers them."""
    sources = [get_catalog()[book].texts[language] for book in books]
    names = [source.file for source in sources if source.format != INSTALLED_FORMAT]
    get_data_files(name for name in names if not has_data_file(name))


@define_artifact("book", version=2, upstream=CATALOG_FILES, keep_in_memory=False)
def load_book(book: str, language: str) -> pl.DataFrame:
    """Return one collection's rows of `load`. Artifacts that read texts list this as upstream."""
    collection = get_catalog()[resolve_books(book, language)[0]]
    records = read_source(collection.texts[language], language)
    if "number" in records.columns:
        return label_lidwa_texts(records, collection.id, language)
    if collection.has_concordance:
        return label_lidwa_texts(_renumber_edition(records, collection.id), collection.id, language)
    return _label_edition(
        records.with_columns(assign_numbers(records["label"])), collection, language
    )


def count_texts(book: str, language: str) -> int:
    """Return the number of rows of `load_book`, if possible without reading the texts."""
    size = get_catalog()[book].size
    is_known = language == ARABIC.name and not get_store().local_files
    return size if size and is_known else len(load_book(book, language))


def label_lidwa_texts(texts: pl.DataFrame, book: str, language: str) -> pl.DataFrame:
    """Complete `number`, which is Lidwa's, and `text` to the columns of `load`."""
    # Lidwa's Arabic and Indonesian texts are one edition, whose titles are Indonesian.
    theme_language = INDONESIAN.name if language == ARABIC.name else language
    return texts.with_columns(
        find_themes(book, texts["number"], theme_language),
        find_citations(book, texts["number"]),
        book=pl.lit(book),
        language=pl.lit(language),
    ).select(TEXT_COLUMNS)


def load_extra_records(book: str, language: str) -> pl.DataFrame:
    """Return the records of a printed edition that Lidwa lacks, with the columns of `load`."""
    collection = get_catalog()[book]
    source = collection.edition if language == ARABIC.name else collection.texts[language]
    matches = get_concordance(book).filter(pl.col("number") > EXTRA_NUMBER_OFFSET)
    matches = matches.unique("number", keep="first", maintain_order=True)
    records = read_source(source or collection.texts[language], language)
    if "number" in records.columns:
        return load_book(book, language).clear()
    records = records[matches["record"] - 1].with_columns(matches["number", "label"])
    return _label_edition(records.filter(pl.col("text") != ""), collection, language)


def get_labels(book: str) -> pl.DataFrame:
    """Return `number` and `label` for each printed number of each record, its citation's first."""
    return get_store().memoize(("labels", book), lambda: _read_labels(get_catalog()[book]))


def find_citations(book: str, numbers: pl.Series) -> pl.Series:
    """Return the standard citation of the record with each of `numbers` in `book`."""
    labels = get_labels(book).filter(pl.col("number").is_first_distinct())
    prefix = LIDWA_PREFIX if get_catalog()[book].has_concordance else ""
    label = pl.col("label").fill_null(prefix + pl.col("number").cast(pl.String))
    return (
        pl.DataFrame({"number": numbers.cast(pl.Int64)})
        .join(labels, on="number", how="left", maintain_order="left")
        .select(citation=f"{book}:" + label)
        .to_series()
    )


def _read_labels(collection: Collection) -> pl.DataFrame:
    if collection.has_concordance:
        return get_concordance(collection.id).select("number", "label").drop_nulls()
    language, source = next(iter(collection.texts.items()))
    records = read_source(source, language)
    if "number" in records.columns:
        return records.select("number", label=pl.col("number").cast(pl.String))
    numbered = assign_numbers(records["label"])
    # A record printed as `272,273` is cited as 272, and is also found as 273.
    other_labels = explode_labels(numbered.with_columns(records["label"]))
    return pl.concat([numbered, other_labels.filter(~pl.col("number").is_first_distinct())])


def _renumber_edition(records: pl.DataFrame, book: str) -> pl.DataFrame:
    """Return `number` and `text`, joining the records of an edition that are one in Lidwa."""
    matches = get_concordance(book).filter(pl.col("number") < EXTRA_NUMBER_OFFSET)
    matches = matches.unique(["number", "record"], maintain_order=True)
    return (
        matches.with_columns(records["text"].gather(matches["record"] - 1))
        .filter(pl.col("text") != "")
        .group_by("number", maintain_order=True)
        .agg("text")
        .with_columns(pl.col("text").list.join("\n"))
    )


def _label_edition(records: pl.DataFrame, collection: Collection, language: str) -> pl.DataFrame:
    return records.with_columns(
        book=pl.lit(collection.id),
        theme="section",
        language=pl.lit(language),
        citation=f"{collection.id}:" + pl.col("label"),
    ).select(TEXT_COLUMNS)
