"""The tables of facts in the wheel. They hold ids, numbers and names, and no quotations."""

from pathlib import Path

import polars as pl

DATA_DIRECTORY = Path(__file__).with_name("data")

# Written by the package `build`.
PEOPLE_PATH = DATA_DIRECTORY / "people.parquet"
WORDS_PATH = DATA_DIRECTORY / "words.parquet"
LATIN_WORDS_PATH = DATA_DIRECTORY / "latin_words.parquet"
RESPELLINGS_PATH = DATA_DIRECTORY / "respellings.parquet"
STATEMENTS_PATH = DATA_DIRECTORY / "statements.parquet"
UNHEARD_LINKS_PATH = DATA_DIRECTORY / "unheard_links.parquet"
CONFUSED_NARRATORS_PATH = DATA_DIRECTORY / "confused_narrators.parquet"

# Edited directly.
MANUAL_JOINS_PATH = DATA_DIRECTORY / "manual_joins.csv"
HEARING_RULINGS_PATH = DATA_DIRECTORY / "hearing_rulings.csv"
DISPLAY_NAMES_PATH = DATA_DIRECTORY / "display_names.csv"
VERDICT_EXCEPTIONS_PATH = DATA_DIRECTORY / "verdict_exceptions.csv"
HEARING_TIMES_PATH = DATA_DIRECTORY / "hearing_times.csv"


def read_shipped_table(path: Path) -> pl.DataFrame:
    """Return the table at `path`, which Polars must not expand as a glob."""
    if path.suffix == ".csv":
        return pl.read_csv(path.read_bytes(), infer_schema_length=None)
    return pl.read_parquet(path.read_bytes())
