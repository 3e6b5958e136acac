"""The themes of the nine books: the title of the section (kitab) that holds each hadith."""

from functools import cache
from pathlib import Path

import polars as pl

from silsilah.hadith.languages import ARABIC, INDONESIAN

SECTIONS_PATH = Path(__file__).with_name("sections.csv")
CHAPTERS_PATH = Path(__file__).with_name("chapters.csv")


def find_themes(book: str, numbers: pl.Series, language: str) -> pl.Series:
    """Return the theme of each Lidwa number in `language`, or in Arabic where there is none."""
    sections = _read_table(SECTIONS_PATH).filter(book=book)
    themes = pl.repeat(None, len(numbers), dtype=pl.String, eager=True)
    if len(sections):
        title = pl.coalesce(language, ARABIC.name) if language in sections else pl.col(ARABIC.name)
        themes = _find_runs(sections, numbers).select(title).to_series()
    if language == INDONESIAN.name and len(
        chapters := _read_table(CHAPTERS_PATH).filter(book=book)
    ):
        title = pl.when(pl.col("last") >= numbers).then("title").otherwise(themes)
        themes = _find_runs(chapters, numbers).select(title).to_series()
    return themes.alias("theme")


def _find_runs(runs: pl.DataFrame, numbers: pl.Series) -> pl.DataFrame:
    """Return, for each number, the last row of `runs` whose `first` does not exceed it."""
    return runs[runs["first"].search_sorted(numbers, side="right").clip(1) - 1]


@cache
def _read_table(path: Path) -> pl.DataFrame:
    return pl.read_csv(path.read_bytes()).sort("book", "first")
