"""The Lidwa encyclopedia's own chains and texts of seven books, for training and evaluation."""

import re
import zipfile
from xml.etree import ElementTree

import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith.catalog import Books, get_catalog, resolve_books, resolve_language
from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.sources.books import label_lidwa_texts
from silsilah.hadith.sources.manifest import MANIFEST_PATH, get_data_file
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

GAP = 7783
"""The register's id for a gap that an editor knows of from biography. It is not a person."""
UNNAMED = 1131
"""The register's one id for every unnamed narrator."""

_TEXT_FIELDS = {ARABIC.name: "Isi_Arab", INDONESIAN.name: "Isi_Indonesia"}
_MEMBER_NAMES = {"hadits": "had(?:its)?"}
"""Patterns for the tables whose file name differs between archives."""


def resolve_reference_books(books: Books = None) -> list[str]:
    """As `resolve_books`, among the books that have reference chains. None is all of them."""
    archives = _get_archives()
    ids = resolve_books(archives if books is None else books)
    if missing := [book for book in ids if book not in archives]:
        raise ParameterError(
            f"there are no reference chains for {missing[0]}. Choose among {', '.join(archives)}.",
            parameter="books",
            value=missing[0],
        )
    return ids


def _get_archives() -> dict[str, str]:
    catalog = get_catalog().items()
    return {book: value.reference_archive for book, value in catalog if value.reference_archive}


@define_artifact("archive-table", upstream=[MANIFEST_PATH], codec=FRAME, keep_in_memory=False)
def load_archive_table(archive: str, table: str) -> pl.DataFrame:
    """Return the records of `table`.xml in al-mishbah/`archive`.zip, with every field as text.

    Artifacts that read reference chains or texts list this as upstream.
    """
    pattern = re.compile(rf"{_MEMBER_NAMES.get(table, table)}\.xml$")
    with zipfile.ZipFile(get_data_file(f"al-mishbah/{archive}.zip")) as files:
        records = ElementTree.fromstring(files.read(next(filter(pattern.search, files.namelist()))))
    rows = [{field.tag: field.text for field in record} for record in records]
    return pl.DataFrame(rows, infer_schema_length=None).cast(pl.String)


def load_reference_chains(books: Books = None, *, gaps: bool = False) -> pl.DataFrame:
    """Return a row for each link: book, number, chain, position, narrator, Skema, Kedudukan.

    Chains count from 1 within a hadith, and position 1 is nearest the Prophet. `Skema` is the
    chain's continuity and `Kedudukan` whom it is traced to. `GAP` marks are left out, and the
    positions closed up, unless `gaps` is true.
    """
    chains = pl.concat(
        load_archive_table(_get_archives()[book], "sanad").with_columns(book=pl.lit(book))
        for book in resolve_reference_books(books)
    )
    counter = pl.int_range(1, pl.len() + 1)
    return (
        chains.select(
            "book",
            pl.col("NoHdt").cast(pl.Int64).alias("number"),
            counter.over("book", "NoHdt").alias("chain"),
            pl.concat_list(pl.col(r"^J\d+$").cast(pl.Int64)).alias("narrator"),
            pl.col("Skema").replace("Mutashol", "Mutashil"),
            "Kedudukan",
        )
        .explode("narrator")
        .filter(~pl.col("narrator").is_in([0] if gaps else [0, GAP]))
        .with_columns(position=counter.over("book", "number", "chain"))
        .select("book", "number", "chain", "position", "narrator", "Skema", "Kedudukan")
    )


def load_reference_texts(books: Books = None, language: str = "arabic") -> pl.DataFrame:
    """Return the texts that the reference chains were made from, with the columns of `load`."""
    language = resolve_language(language)
    if language not in _TEXT_FIELDS:
        message = f"there are no reference texts in {language}. Use {' or '.join(_TEXT_FIELDS)}."
        raise ParameterError(message, parameter="language", value=language)
    frames = []
    for book in resolve_reference_books(books):
        texts = load_archive_table(_get_archives()[book], "hadits").select(
            number=pl.col("NoHdt").cast(pl.Int64), text=pl.col(_TEXT_FIELDS[language]).fill_null("")
        )
        frames.append(label_lidwa_texts(texts.sort("number"), book, language))
    return pl.concat(frames)
