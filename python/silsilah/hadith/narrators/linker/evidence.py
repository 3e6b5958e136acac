"""Statistics of names and links: the register's, combined with counts from identified chains."""

from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import (
    Floats,
    Ints,
    KeyIndex,
    expand_ranges,
    find_ranges,
    sum_groups,
)
from silsilah.hadith.narrators.linker.knowledge import KnowledgeBase
from silsilah.hadith.narrators.linker.mentions import FATHER, RELATIVE_PREFIX, TERM_CLASSES

GENERATION_YEARS = 40
"""The typical difference between the years of death of a teacher and a student."""
EVENTS = ("mention", "first", "last", "unlisted book", *TERM_CLASSES, "other term")
"""What `Counts.events` counts for a person: any mention, one at either end of a chain, one in a
book for which the register has no counts, and each class of term by which he cites a teacher."""

_TERM_SMOOTHING = 8
_BOOK_SMOOTHING = 0.05
# A form starts with a kunya, with "Ibn", or with any other word.
_OPENING_PATTERNS = ("^(?:ابو|ام) ", "^بن ")


class Counts(NamedTuple):
    """What was counted in identified chains. Each frame has its keys and `count`."""

    forms: pl.DataFrame
    """Keyed by form and narrator."""
    links: pl.DataFrame
    """Keyed by teacher and student."""
    events: pl.DataFrame
    """Keyed by event, an index into `EVENTS`, and narrator."""


COUNT_KEYS = (("form", "narrator"), ("teacher", "student"), ("event", "narrator"))
"""The key columns of each frame of `Counts`."""


class Evidence:
    """Arrays indexed by id, and sparse tables of forms and links. "Listed" is by the register."""

    def __init__(self, knowledge: KnowledgeBase, counts: Counts) -> None:
        self.knowledge = knowledge
        self.size = len(knowledge)
        listed = knowledge.name_forms.select("form", narrator="id", count=0, is_listed=True)
        counted = counts.forms.select("form", "narrator", "count", is_listed=False)
        forms = pl.concat([counted, listed], how="vertical_relaxed")
        self._form_hashes, self.form_narrator, self.form_count, self.form_is_listed = (
            column.to_numpy()
            for column in forms.with_columns(pl.col("form").hash()).sort("form", "narrator")
        )
        events = np.zeros((len(EVENTS), self.size), np.float32)
        event, narrator, count = (
            counts.events[key].to_numpy() for key in (*COUNT_KEYS[2], "count")
        )
        events[event, narrator] = count
        self.mention_count, self.first_count, self.last_count, unlisted_book_count = events[:4]
        self._index_links(counts.links)
        degree = self.teacher_count + self.student_count
        self.popularity = (
            np.maximum(knowledge.appearances.sum(axis=1), self.mention_count) + degree / 2 + 0.3
        )
        term_share = (events[4:].sum(axis=1) + 1) / (events[4:].sum() + len(events[4:]))
        self.term_log_odds: Floats = np.log(
            (events[4:] / term_share[:, None] + _TERM_SMOOTHING)
            / (events[4:].sum(axis=0) + _TERM_SMOOTHING)
        )
        self._index_books(unlisted_book_count + degree / 4)
        self._summarize_forms(forms)

    def find_forms(self, forms: pl.Series) -> tuple[Ints, Ints]:
        """Return an index in `forms` and one in `form_narrator` for each attested use of a form."""
        hashes = forms.hash().to_numpy()
        starts = self._form_hashes.searchsorted(hashes)
        return expand_ranges(starts, self._form_hashes.searchsorted(hashes, "right") - starts)

    def find_links(self, teacher: Ints, student: Ints) -> tuple[Ints, Ints]:
        """Return the indices of the pairs that are linked, and their indices in `link_weight`."""
        return self._links.find_keys(student * self.size + teacher)

    def list_teachers(self, students: Ints) -> tuple[Ints, Ints, Floats]:
        """Return the index in `students`, the teacher and the weight of each of their links."""
        starts, counts = self._teacher_ranges
        group, link = expand_ranges(starts[students], counts[students])
        return group, self._links.keys[link] % self.size, self.link_weight[link]

    def _index_links(self, counted: pl.DataFrame) -> None:
        key = (pl.col("student").cast(pl.Int64) * self.size + pl.col("teacher")).alias("key")
        listed = self.knowledge.teacher_links.select(key, count=0, is_listed=True)
        links = (
            pl.concat(
                [counted.select(key, "count", is_listed=False), listed], how="vertical_relaxed"
            )
            .group_by("key")
            .agg(pl.col("count").sum(), pl.col("is_listed").any())
            .sort("key")
        )
        self._links = KeyIndex(links["key"].to_numpy())
        self.link_count, self.link_is_listed = links.drop("key").cast(pl.Float32).to_numpy().T
        self.link_weight = self.link_count + self.link_is_listed
        student, teacher = np.divmod(self._links.keys, self.size)
        self._teacher_ranges = find_ranges(student, self.size)
        self.teacher_count = self._teacher_ranges[1].astype(np.float32)
        self.student_count = np.bincount(teacher, minlength=self.size).astype(np.float32)
        self.weight_as_student = sum_groups(student, self.link_weight, self.size) + 1
        self.weight_as_teacher = sum_groups(teacher, self.link_weight, self.size) + 1
        self.link_lift = self.link_weight * (
            self.link_weight.sum()
            / self.weight_as_student[student]
            / self.weight_as_teacher[teacher]
        )
        """How many times more frequent each link is than if its two ends were independent."""
        era, location = self.knowledge.era, self.knowledge.location
        self.teacher_era = (
            sum_groups(student, era[teacher], self.size) + era - GENERATION_YEARS
        ) / (self.teacher_count + 1)
        self.student_era = (
            sum_groups(teacher, era[student], self.size) + era + GENERATION_YEARS
        ) / (self.student_count + 1)
        side = location.max() + 1
        pairs = np.bincount(location[teacher] * side + location[student], minlength=side * side)
        observed = pairs.reshape(side, side) + 0.05 + 2 * np.eye(side)
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
        self.location_log_odds = np.log((observed + 1) / (expected + 1)).astype(np.float32)
        """The log odds of a link from a teacher's location (the row) to a student's."""

    def _index_books(self, unlisted_book_count: Floats) -> None:
        """Compute how much likelier than average a person is in each book, or in any other."""
        counts = np.column_stack([self.knowledge.appearances, unlisted_book_count])
        totals = counts.sum(axis=0) + 1
        self.book_counts = counts
        self.book_era = (self.knowledge.era[:, None] * counts).sum(axis=0) / totals
        scaled = counts * (totals.mean() / totals)
        self.book_odds = (scaled + _BOOK_SMOOTHING) / (
            scaled.mean(axis=1, keepdims=True) + _BOOK_SMOOTHING
        )

    def _summarize_forms(self, forms: pl.DataFrame) -> None:
        form = pl.col("form")
        named = forms.filter(~form.str.starts_with(RELATIVE_PREFIX))
        opening = classify_openings(named["form"])
        weight = named.select(pl.col("count") + pl.col("is_listed")).to_series().to_numpy()
        class_count = len(_OPENING_PATTERNS) + 1
        cells = named["narrator"].to_numpy() * class_count + opening
        totals = sum_groups(cells, weight, self.size * class_count).reshape(self.size, -1)
        self.opening_log_share = np.log((totals + 0.3) / (totals.sum(axis=1, keepdims=True) + 1))
        """How often each person's name starts with each class of word."""
        prefix = f"{RELATIVE_PREFIX}{FATHER} "
        sons = forms.filter(form.str.starts_with(prefix))
        son = sons["form"].str.strip_prefix(prefix).cast(pl.Int64).to_numpy()
        father_count = sum_groups(son, sons["count"].to_numpy(), self.size)[: self.size]
        self.father_rate = (father_count + 0.2) / (self.mention_count + 4)
        """How often each person narrates from "his father"."""


def classify_openings(forms: pl.Series) -> Ints:
    """Return 1 for a form that starts with a kunya, 2 for one with "Ibn", and otherwise 0."""
    kunya, ibn = (forms.str.contains(pattern).to_numpy() for pattern in _OPENING_PATTERNS)
    return np.where(ibn, 2, kunya.astype(np.intp))
