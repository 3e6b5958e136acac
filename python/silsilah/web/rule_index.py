"""The chains of a selection of books, kept in memory with their names and rules."""

import threading
from functools import cached_property
from http import HTTPStatus
from typing import NamedTuple

import polars as pl

from silsilah.hadith import mining, narrators, reports, sources
from silsilah.hadith.languages import get_language
from silsilah.mining import count_for_support
from silsilah.web.errors import HTTPError
from silsilah.web.limits import ConcurrencyLimiter

DEFAULT_SUPPORT = 0.0001
# At a count of 1 every part of every chain is a rule, which is about ten rules for each hadith.
MAX_HADITH_AT_COUNT_ONE = 10_000
_MAX_CANDIDATES = 50


class ChainSelection(NamedTuple):
    """Which chains a page is about. `locale` is the language of their themes and names."""

    books: tuple[str, ...]
    language: str
    is_identified: bool
    locale: str


class NameEntry(NamedTuple):
    """A narrator of the chains. `key` identifies him in URLs, and `item` in rules."""

    key: str
    item: str
    label: str
    narrator: int | None
    hadith: int


class NameMatches(NamedTuple):
    """The narrators that a query may mean. `is_confident` is about the first."""

    names: list[NameEntry]
    is_confident: bool


class RuleIndex:
    """The books are mined once, and each query filters the result."""

    def __init__(self, selection: ChainSelection, limiter: ConcurrencyLimiter) -> None:
        self._selection = selection
        self._limiter = limiter
        self._mining_lock = threading.Lock()
        self._mined: tuple[int, pl.DataFrame] | None = None
        parts = [sources.TextPart(book, selection.language) for book in selection.books]
        self.links = sources.translate_themes(
            mining.load_selected_links(parts, selection.is_identified),
            get_language(selection.locale).name,
        )
        self.prepared = mining.prepare_links(self.links)
        self.hadith_count = self.prepared["text_id"].n_unique()
        self._names = mining.count_names(self.prepared).select(
            pl.coalesce(pl.col("narrator").cast(pl.String), "item").alias("key"),
            *NameEntry._fields[1:],
            "kind",
        )

    def get_name(self, key: str) -> NameEntry | None:
        return next(iter(self._convert_names(self._names.filter(key=key))), None)

    def get_names(self, items: list[str]) -> dict[str, NameEntry]:
        names = self._convert_names(self._names.filter(pl.col("item").is_in(items)))
        return {name.item: name for name in names}

    def search_names(self, query: str, limit: int) -> NameMatches:
        """Search the identified people, and then the names as written."""
        matches, is_confident = self._names.clear(), False
        if self._selection.is_identified:
            matches, is_confident = self._search_people(query)
        if not is_confident and len(written := self._search_written_names(query)):
            is_confident = matches.is_empty()
            matches = pl.concat([written, matches])
        return NameMatches(self._convert_names(matches.head(limit)), is_confident)

    def filter_rules(
        self, support: float, confidence: float, item: str | None = None
    ) -> pl.DataFrame:
        """Return what `hadith.rules` gives, with each rule's items in order as `run`."""
        min_count = count_for_support(support, self.hadith_count)
        rules = self._get_rules(min_count, support).lazy()
        rules = rules.filter(pl.col("count") >= min_count, pl.col("confidence") >= confidence)
        return (rules.filter(pl.col("run").list.contains(item)) if item else rules).collect()

    def warm_up(self) -> None:
        self.filter_rules(DEFAULT_SUPPORT, 1)

    def _get_rules(self, min_count: int, support: float) -> pl.DataFrame:
        if min_count == 1 and self.hadith_count > MAX_HADITH_AT_COUNT_ONE:
            raise HTTPError(
                HTTPStatus.BAD_REQUEST,
                "At this support one hadith is enough for a rule, so every stretch of every chain "
                "in %(size)s hadith would be listed. Raise the minimum support, or choose fewer "
                "books.",
                size=self.hadith_count,
            )
        if self._mined is None or self._mined[0] > min_count:
            with self._limiter.acquire(self._mining_lock):
                if self._mined is None or self._mined[0] > min_count:
                    self._mined = self._mine_rules(min(support, DEFAULT_SUPPORT))
        return self._mined[1]

    def _mine_rules(self, support: float) -> tuple[int, pl.DataFrame]:
        rules = mining.rules(self.links, support, 0)
        run = pl.concat_list("antecedent", "consequent").list.eval(pl.element().list.first())
        rules = rules.select(run.alias("run"), "count", "support", "confidence", "lift", "themes")
        return count_for_support(support, self.hadith_count), rules

    def _search_people(self, query: str) -> tuple[pl.DataFrame, bool]:
        candidates = narrators.find_narrators(query, _MAX_CANDIDATES).select("score", narrator="id")
        present = candidates.cast({"narrator": self._names["narrator"].dtype}).join(
            self._names, "narrator", maintain_order="left"
        )
        # If a better match is absent from these books, somebody else must not be shown instead.
        min_score = max(narrators.MIN_MATCH_SCORE, *candidates["score"], 0)
        is_confident = bool(len(present) and present["score"][0] >= min_score)
        return present.select(self._names.columns), is_confident

    def _search_written_names(self, query: str) -> pl.DataFrame:
        matches = self._names.filter(pl.col("item").is_in(self._matcher.match_names(query)))
        return matches.sort(pl.col("item") != query, maintain_order=True)

    @cached_property
    def _matcher(self) -> narrators.NameMatcher:
        written = self._names.filter(pl.col("narrator").is_null(), kind="named")
        return narrators.NameMatcher(written["item"])

    def _convert_names(self, frame: pl.DataFrame) -> list[NameEntry]:
        people = reports.get_people(frame["narrator"], self._selection.locale)
        names = [NameEntry(*row) for row in frame.select(NameEntry._fields).iter_rows()]
        return [
            name._replace(label=people[name.narrator]["display_name"]) if name.narrator else name
            for name in names
        ]
