"""The study of one tradition: its narrations, their routes and the common links."""

from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from silsilah.hadith import corroboration
from silsilah.hadith.catalog import ALL_BOOKS, Books
from silsilah.hadith.reports.people import get_people
from silsilah.hadith.text import ArabicLevel, normalize_arabic

_SAMPLE_WORD_COUNT = 16


@dataclass(frozen=True)
class TraditionStudy:
    """`row` in `links` is an index of `narrations`, which has the columns of `find_tradition`."""

    narrations: pl.DataFrame
    links: pl.DataFrame
    common_links: pl.DataFrame

    def select_companion(self, companion_id: int) -> TraditionStudy:
        """Return the narrations of one Companion. The clusters keep their numbers."""
        return _load_study(self.narrations.filter(companion_id=companion_id))

    def sample_wordings(self) -> dict[int, str]:
        """Return the opening of the narration in each cluster that is closest to the query."""
        closest = (
            self.narrations.sort(
                "similarity", descending=True, nulls_last=True, maintain_order=True
            )
            .unique("cluster", keep="first", maintain_order=True)
            .sort("cluster")
            .with_columns(normalize_arabic(pl.col("matn"), ArabicLevel.UNVOWELLED))
        )
        words = corroboration.compare_matn(closest).drop_nulls("word")
        samples = {}
        for row, cluster in enumerate(closest["cluster"]):
            report = words.filter(row=row)["word"].to_list() or closest["matn"][row].split()
            ellipsis = ["..."] * (len(report) > _SAMPLE_WORD_COUNT)  # Arabic fonts can lack "…".
            samples[cluster] = " ".join(report[:_SAMPLE_WORD_COUNT] + ellipsis)
        return samples


def study_tradition(
    text: pl.DataFrame | str,
    *,
    books: Books = ALL_BOOKS,
    include: Iterable[str] = (),
    exclude: Iterable[str] = (),
) -> TraditionStudy:
    """Return the study of a quote, or of the records of one citation. See `find_tradition`."""
    narrations = corroboration.find_tradition(
        text if isinstance(text, str) else text.head(1),
        books=books,
        include=include,
        exclude=exclude,
    )
    return _load_study(narrations)


def _load_study(narrations: pl.DataFrame) -> TraditionStudy:
    links = corroboration.load_routes(narrations)
    return TraditionStudy(narrations, links, corroboration.find_common_links(links))


def list_variants(narrations: pl.DataFrame, links: pl.DataFrame, locale: str) -> pl.DataFrame:
    """Return `find_variants` for `narrations`, with names in `locale` and with `citations`."""
    variants = corroboration.find_variants(corroboration.compare_matn(narrations), links)
    people = get_people(variants["narrator"], locale)
    names = {key: person["display_name"] for key, person in people.items()}
    citations = narrations["citation"].to_list()
    return variants.with_columns(
        name=pl.col("narrator").replace_strict(
            names, default=pl.col("name"), return_dtype=pl.String
        )
        if names
        else "name",
        citations=pl.Series(
            [[citations[row] for row in rows] for rows in variants["rows"]],
            dtype=pl.List(pl.String),
        ),
    ).drop("rows")
