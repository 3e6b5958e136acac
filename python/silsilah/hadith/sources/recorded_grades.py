"""The grades that named scholars have published, joined to the records by printed number."""

import json

import polars as pl

from silsilah.concurrency import map_in_threads
from silsilah.errors import InputError, quote_value
from silsilah.hadith.catalog import GRADED_EDITION, explode_labels, get_catalog, get_concordance
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET, RECORDED_GRADE_SCHEMA
from silsilah.hadith.sources.books import find_citations, get_labels, load_book
from silsilah.hadith.sources.manifest import get_data_file, get_data_files
from silsilah.hadith.sources.musnad import VERDICT_AUTHOR, read_graded_edition
from silsilah.hadith.sources.verdicts import classify_arabic_verdicts, classify_summary
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

TARGET_SCHOLAR = "Al-Albani"
"""The scholar whose grades are predicted."""

# Independent scholars repeat al-Albani's exact wording in at most 71% of a book's entries, and the
# columns that were copied from his in 95% or more.
_MAX_INDEPENDENT_AGREEMENT = 0.9
_MIN_COMPARED_ENTRIES = 100


@define_artifact("recorded-grades", version=2, upstream=[load_book], codec=FRAME)
def load_recorded_grades() -> pl.DataFrame:
    """Return a row for each verdict on each record, with the columns of `RECORDED_GRADE_SCHEMA`."""
    files = {key: value.grades.file for key, value in get_catalog().items() if value.grades}
    get_data_files(files.values())
    empty = pl.DataFrame(schema=RECORDED_GRADE_SCHEMA)
    return pl.concat([empty, *map_in_threads(_read_grades, files)])


def load_target_grades() -> pl.DataFrame:
    """Return book, number and label for each record to which al-Albani gives exactly one class."""
    return (
        load_recorded_grades()
        .filter(pl.col("number") < EXTRA_NUMBER_OFFSET, scholar=TARGET_SCHOLAR)
        .select("book", "number", label="grade")
        .drop_nulls()
        .unique(maintain_order=True)
        .filter(pl.len().over("book", "number") == 1)
    )


def _read_grades(book: str) -> pl.DataFrame:
    source = get_catalog()[book].grades
    readers = {"hadith-db": _read_summaries, "openiti": _read_verdicts}
    if source is None or source.format not in readers:
        raise InputError(
            f"the grades of {quote_value(book)} need one of the formats {', '.join(readers)}.",
            location="collections.toml",
        )
    return (
        readers[source.format](book, source.file)
        .unique(["number", "scholar", "wording"], keep="first", maintain_order=True)
        .with_columns(book=pl.lit(book))
        .select(*RECORDED_GRADE_SCHEMA)
    )


def _read_summaries(book: str, file: str) -> pl.DataFrame:
    gradings = json.loads(get_data_file(file).read_bytes())
    grades = pl.DataFrame(
        [(label, *grade) for label, entries in gradings.items() for grade in entries],
        {"label": pl.String, "scholar": pl.String, "wording": pl.String},
        orient="row",
    ).filter(pl.col("wording").str.contains(r"\pL"))
    return (
        get_labels(book)
        .join(explode_labels(_drop_copied_columns(grades)), on="label", maintain_order="left_right")
        .with_columns(
            *classify_summary(pl.col("wording")),
            citation=f"{book}:" + pl.col("label"),
            is_verbatim=False,
        )
    )


def _drop_copied_columns(grades: pl.DataFrame) -> pl.DataFrame:
    """Remove the scholars under whose names the source repeats al-Albani's grades."""
    target = grades.filter(scholar=TARGET_SCHOLAR).select("label", target_wording="wording")
    copies = (
        grades.filter(pl.col("scholar") != TARGET_SCHOLAR)
        .join(target, on="label")
        .group_by("scholar")
        .agg(pl.len(), agreement=(pl.col("wording") == pl.col("target_wording")).mean())
        .filter(
            pl.col("len") >= _MIN_COMPARED_ENTRIES, pl.col("agreement") > _MAX_INDEPENDENT_AGREEMENT
        )
    )
    return grades.join(copies, on="scholar", how="anti", maintain_order="left")


def _read_verdicts(book: str, file: str) -> pl.DataFrame:
    matches = get_concordance(book, GRADED_EDITION).filter(pl.col("number") < EXTRA_NUMBER_OFFSET)
    wordings = read_graded_edition(get_data_file(file))["verdict"].gather(matches["record"] - 1)
    verdicts = matches.select("number", wording=wordings).filter(pl.col("wording") != "")
    return verdicts.hstack(classify_arabic_verdicts(verdicts["wording"])).with_columns(
        find_citations(book, verdicts["number"]), scholar=pl.lit(VERDICT_AUTHOR), is_verbatim=True
    )
