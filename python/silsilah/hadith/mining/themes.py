"""The themes of a set of hadith."""

from collections.abc import Iterable
from string import ascii_lowercase

import polars as pl

from silsilah.hadith.mining.chain_sequences import list_texts
from silsilah.hadith.text import ArabicLevel, normalize_arabic


def theme_counts(
    hadith: Iterable[str], links: pl.DataFrame, numbering: str = "standard"
) -> pl.DataFrame:
    """Return theme and count, commonest first, for a rule's `hadith` mined from `links`."""
    return count_themes(list_texts(links, numbering).filter(pl.col("hadith").is_in(list(hadith))))


def count_themes(texts: pl.DataFrame, *group_columns: str) -> pl.DataFrame:
    """Count the rows of each known theme, commonest first in each group of `group_columns`.

    The spellings of one theme are counted together, under the commonest.
    """
    theme_ids, titles = encode_themes(texts["theme"])
    return count_theme_ids(texts.select(*group_columns, theme_ids), titles, *group_columns)


def encode_themes(themes: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Return the index of each theme among the sorted distinct titles, and those titles."""
    themes = themes.cast(pl.String)
    titles = themes.drop_nulls().unique().sort()
    return themes.cast(pl.Enum(titles)).to_physical().cast(pl.UInt32), titles


def count_theme_ids(texts: pl.DataFrame, titles: pl.Series, *group_columns: str) -> pl.DataFrame:
    """As `count_themes`, where `theme` is an index into `titles`."""
    keys = titles.to_frame().select(compute_theme_key(pl.col("theme")).rank("dense")).to_series()
    order: list[str | pl.Expr] = [*group_columns, -pl.col("count"), "theme"]
    counts = (
        texts.drop_nulls("theme")
        .group_by(*group_columns, "theme")
        .agg(count=pl.len().cast(pl.Int64))
    )
    counts = counts.with_columns(key=keys.gather(counts["theme"]))
    has_variants = keys.is_duplicated().gather(counts["theme"])
    merged = (
        counts.filter(has_variants)
        .sort(-pl.col("count"), "theme")
        .group_by(*group_columns, "key")
        .agg(pl.first("theme"), pl.sum("count"))
    )
    counts = pl.concat([counts.filter(~has_variants), merged.select(counts.columns)])
    counts = counts.drop("key").sort(order)
    return counts.with_columns(titles.gather(counts["theme"]))


def compute_theme_key(title: pl.Expr) -> pl.Expr:
    """Return what the books' spellings of one title share: `Haji`, `Hajji`, `Kitab Haji`."""
    normalized = normalize_arabic(title, ArabicLevel.LOOSE).str.to_lowercase()
    letters = normalized.str.replace_all(r"^(?:kitab|كتاب|(?:the )?book o[fn]) |\W", "")
    return letters.str.replace_many({letter * 2: letter for letter in ascii_lowercase})
