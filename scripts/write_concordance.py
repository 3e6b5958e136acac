"""Rebuild the catalog's concordance.csv and sections.csv by aligning the editions' texts.

Usage: python scripts/write_concordance.py
"""

import re
from pathlib import Path

import polars as pl

from silsilah.hadith.catalog import Collection, get_catalog, split_label
from silsilah.hadith.catalog.concordance import (
    CONCORDANCE_PATH,
    GRADED_EDITION,
    PRINTED_EDITION,
    compress_runs,
)
from silsilah.hadith.catalog.themes import SECTIONS_PATH
from silsilah.hadith.languages import ARABIC, ENGLISH
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET
from silsilah.hadith.sources import get_data_file
from silsilah.hadith.sources.alignment import align_texts
from silsilah.hadith.sources.formats import read_source
from silsilah.hadith.sources.musnad import read_graded_edition

MAX_LABEL_JUMP = 20
"""A repeated label that is further than this from both of its neighbours is a misprint."""
EULOGY = r"\s*(?:عن (?:النبي|رسول الله) صلى الله عليه ?و ?سلم|رضي الله (?:تعالى )?عن\S+).*$"


def correct_labels(labels: list[str]) -> list[list[str]]:
    """Return the single labels of each record, without misprints."""
    values = [int(re.findall(r"\d+", label)[0]) for label in labels]
    first_value = min(value for value, label in zip(values, labels, strict=True) if label[0] != "i")
    is_repeated = pl.Series(labels).is_duplicated().to_list()
    corrected = []
    for index, (label, value) in enumerate(zip(labels, values, strict=True)):
        before, after = values[max(index - 1, 0)], values[min(index + 1, len(values) - 1)]
        nearby = sorted(values[max(index - 5, 0) : index + 6])
        if is_repeated[index] and abs(value - nearby[len(nearby) // 2]) > MAX_LABEL_JUMP:
            label = str(before + 1) if after == before + 2 else ""
        # The hadith of a preface have an "i", and the first of them are part of the numbering.
        corrected.append(split_label(label.removeprefix("i") if value < first_value else label))
    return corrected


def align_edition(texts: pl.DataFrame, edition: pl.DataFrame) -> pl.DataFrame:
    """Return number, record and label for each match, and for each record without a match."""
    labels = correct_labels(edition["label"].to_list())
    numbers: list[list[int]] = [[] for _ in labels]
    for left, right in align_texts(texts["text"], edition["text"]).iter_rows():
        numbers[right].append(texts["number"][left])
    rows = []
    for record, (matched, parts) in enumerate(zip(numbers, labels, strict=True), start=1):
        if len(matched) == len(parts):
            rows += [(number, record, part) for number, part in zip(matched, parts, strict=True)]
        elif matched or parts:
            rows += [
                (number, record, part)
                for number in matched or [EXTRA_NUMBER_OFFSET + record]
                for part in parts or [None]
            ]
    schema = {"number": pl.Int64, "record": pl.Int64, "label": pl.String}
    return pl.DataFrame(rows, schema, orient="row").sort("number", maintain_order=True)


def list_sections(
    collection: Collection, edition: pl.DataFrame, matches: pl.DataFrame
) -> pl.DataFrame:
    """Return the first Lidwa number and the titles of each run of records in one section."""
    titles = edition.select(pl.col("section").str.replace(EULOGY, "").alias(ARABIC.name))
    english = collection.texts.get(ENGLISH.name)
    translated = pl.Series([None] * len(edition), dtype=pl.String)
    if english:
        translation = read_source(english, ENGLISH.name)
        if not translation["label"].equals(edition["label"]):
            raise ValueError(f"{english.file} does not have the records of the Arabic edition")
        translated = translation["section"]
    titles = titles.with_columns(translated.alias(ENGLISH.name))
    first_matches = matches.filter(
        pl.col("number").is_first_distinct(), pl.col("number") < EXTRA_NUMBER_OFFSET
    )
    return (
        titles[first_matches["record"] - 1]
        .select(
            pl.lit(collection.id).alias("book"), first_matches["number"].alias("first"), pl.all()
        )
        .filter(pl.col(ARABIC.name).rle_id().is_first_distinct())
        .with_columns(first=pl.when(pl.int_range(pl.len()) == 0).then(1).otherwise("first"))
    )


def write_tables(concordance_path: Path, sections_path: Path) -> None:
    concordance, sections = [], []
    for book, collection in get_catalog().items():
        if collection.edition is None:
            continue
        texts = read_source(collection.texts[ARABIC.name], ARABIC.name)
        editions = {PRINTED_EDITION: read_source(collection.edition, ARABIC.name)}
        if collection.grades and collection.grades.format == "openiti":
            editions[GRADED_EDITION] = read_graded_edition(get_data_file(collection.grades.file))
        for name, edition in editions.items():
            matches = align_edition(texts, edition)
            concordance.append(compress_runs(matches, book, name))
            if name == PRINTED_EDITION:
                sections.append(list_sections(collection, edition, matches))
            matched = matches.filter(pl.col("number") < EXTRA_NUMBER_OFFSET)
            print(
                f"{book} ({name}): {matched['number'].n_unique()} of {len(texts)} Lidwa records, "
                f"{matched['record'].n_unique()} of {len(edition)} records of the edition"
            )
    pl.concat(concordance).write_csv(concordance_path)
    pl.concat(sections).write_csv(sections_path)


if __name__ == "__main__":
    write_tables(CONCORDANCE_PATH, SECTIONS_PATH)
