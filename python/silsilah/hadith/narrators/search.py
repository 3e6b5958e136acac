"""Finds narrators from a typed name, in the register or in any list of written names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.errors import ParameterError, quote_value
from silsilah.hadith.catalog import get_catalog, match_book
from silsilah.hadith.narrators.directory import load_register
from silsilah.hadith.narrators.knowledge_base.forms import normalize_forms
from silsilah.hadith.narrators.knowledge_base.shipped import DISPLAY_NAMES_PATH, read_shipped_table
from silsilah.hadith.narrators.knowledge_base.table import (
    load_name_forms,
    load_people,
    load_teacher_links,
)
from silsilah.hadith.narrators.knowledge_base.vocabulary import load_transliterator, load_words
from silsilah.hadith.narrators.names.index import NameIndex
from silsilah.hadith.narrators.names.latin import NameTransliterator, split_latin_words
from silsilah.hadith.narrators.names.parts import NamePart, NameRole, parse_name, split_arabic_name
from silsilah.hadith.narrators.names.queries import (
    QueryExpander,
    is_similar_spelling,
    remove_titles,
)
from silsilah.storage.artifacts import define_artifact

MAX_NAME_LENGTH = 200
MIN_MATCH_SCORE = 0.85
"""A `score` below this is only a suggestion: the person meant may be absent from the register."""

_ID = re.compile(r"(?:.*#)?\s*(\d{1,9})\s*")
_MIN_SUGGESTION_SCORE = 0.55
# One word identifies only somebody who is known by it, and not everybody who has it as a nisba.
_SINGLE_PART_FACTOR = 0.8
_MIN_FORM_SCORE = 0.7
_WITHOUT_PATRON_FACTOR = 0.9
# The order of results adds these to the logarithm of a person's prominence.
_SCORE_WEIGHT = 30
_FORM_BONUS = 1.5
_CUSTOMARY_NAME_BONUS = 3.0
_COMPANION_BONUS = 1.5
_NARRATIONS_PER_LINK = 4
_SUGGESTION_COUNT = 3


class Register:
    """The table of narrators with the indexes that search it."""

    def __init__(
        self,
        table: pl.DataFrame,
        parts: pl.Series,
        forms: pl.DataFrame,
        link_counts: pl.Series,
        expander: QueryExpander,
    ) -> None:
        """`parts` and `link_counts` follow the rows of `table`. `forms` has id, form and bonus."""
        self.table = table
        self._index = NameIndex(parts)
        self._expander = expander
        self._forms = forms.join(table.select("id").with_row_index("row"), on="id")
        self._prominence = np.log1p(
            (table["narrations"] + _NARRATIONS_PER_LINK * link_counts).to_numpy()
        )
        self._prominence += _COMPANION_BONUS * table["is_companion"].to_numpy()

    def search(self, name: str, preferred_id: int | None = None) -> pl.DataFrame:
        """Return the rows that `name` may mean, with `score`. `preferred_id` is an exact match."""
        readings = self._expander.expand_query(name)
        scores, bonuses = np.zeros(len(self.table)), np.zeros(len(self.table))
        for form, weight in readings.items():
            parts = parse_name(form.split())
            part_scores = self._score_parts(parts)
            form_scores = part_scores * (_SINGLE_PART_FACTOR if len(parts) == 1 else 1)
            for row, bonus in self._forms.filter(form=form).select("row", "bonus").iter_rows():
                # AR-Sanad's forms include its labelling errors, which do not fit the full name.
                if bonus == _CUSTOMARY_NAME_BONUS or part_scores[row] >= _MIN_FORM_SCORE:
                    form_scores[row] = 1
                    bonuses[row] = max(bonuses[row], bonus * (weight >= scores[row]))
            if [part.role for part in parts] == [NameRole.IBN]:
                form_scores[self._find_other_vocalizations(name, parts[0].word, form_scores)] *= (
                    _SINGLE_PART_FACTOR
                )
            scores = np.maximum(scores, weight * form_scores)
        is_preferred = self.table["id"].eq_missing(preferred_id).to_numpy()
        scores[is_preferred], bonuses[is_preferred] = 1, np.inf
        scores = scores.round(3)
        rows = np.flatnonzero(scores > _MIN_SUGGESTION_SCORE)
        priority = (_SCORE_WEIGHT * scores + bonuses + self._prominence)[rows]
        rows = rows[np.lexsort((-priority, scores[rows] < MIN_MATCH_SCORE))]
        return self.table.gather(rows).with_columns(score=scores[rows])

    def _find_other_vocalizations(
        self, name: str, forebear: str, scores: NDArray[np.float32]
    ) -> list[int]:
        """Return the matches of "Ibn X" whose X has other vowels: Ibn Hujr is not Ibn Hajar."""
        words = split_latin_words(remove_titles(name))
        if len(words) != 2 or self._expander.is_usual_spelling(words[1], forebear):
            return []
        rows = np.flatnonzero(scores >= MIN_MATCH_SCORE)
        columns = pl.concat_str("english", "full_english", "name", separator=" ", ignore_nulls=True)
        spellings = self.table.gather(rows).select(columns).to_series()
        return [
            row
            for row, spelling in zip(rows.tolist(), spellings, strict=True)
            if not any(is_similar_spelling(words[1], word) for word in split_latin_words(spelling))
        ]

    def _score_parts(self, parts: list[NamePart]) -> NDArray[np.float32]:
        part_scores = self._index.match_parts(parts).score
        scores: NDArray[np.float32] = (part_scores.mean(axis=0) + part_scores.min(axis=0)) / 2
        # Sources differ on a client's patron, and many omit it.
        without_patron = [part for part in parts if part.role != NameRole.OTHER]
        if 0 < len(without_patron) < len(parts):
            scores = np.maximum(scores, _WITHOUT_PATRON_FACTOR * self._score_parts(without_patron))
        return scores


@define_artifact("query-expander", upstream=[load_words, load_transliterator])
def _load_query_expander() -> QueryExpander:
    return QueryExpander(load_words(), load_transliterator())


@define_artifact(
    "searchable-register", upstream=[load_register, load_name_forms, _load_query_expander]
)
def load_searchable_register() -> Register:
    """Return the `Register` of the active workspace."""
    table = load_register()
    customary = read_shipped_table(DISPLAY_NAMES_PATH).select("id", written="arabic").drop_nulls()
    forms = pl.concat(
        [
            load_name_forms().with_columns(bonus=_FORM_BONUS),
            normalize_forms(customary).with_columns(bonus=_CUSTOMARY_NAME_BONUS),
        ]
    )
    link_counts = np.bincount(load_teacher_links().to_numpy().ravel(), minlength=len(load_people()))
    parts = load_people()["parts"].gather(table["id"])
    return Register(
        table, parts, forms, pl.Series(link_counts[table["id"]]), _load_query_expander()
    )


def find_narrators(name: str, limit: int | None = 10) -> pl.DataFrame:
    """Return the rows of `register` that `name` may mean, likeliest first, with a `score`.

    The name may be in Arabic or in an English or Indonesian spelling, and its last word may be
    unfinished; an id works too. `score` is from 0 to 1, and below 0.85 the row is only a
    suggestion. Among similar scores the better known come first.
    """
    _validate_name(name)
    if limit is not None and limit < 1:
        raise ParameterError(
            f"`limit` is {limit}. Give 1 or more, or None for every match.",
            parameter="limit",
            value=limit,
        )
    if match := _ID.fullmatch(name):
        return load_register().filter(id=int(match[1])).with_columns(score=1.0)
    book = get_catalog().get(match_book(remove_titles(name)) or "")
    return load_searchable_register().search(name, book.register_id if book else None)[:limit]


def resolve_narrator(name: str) -> int:
    """Return the id of the person whom `name` most likely means, or raise `ParameterError`."""
    matches = find_narrators(name, _SUGGESTION_COUNT)
    if not matches.is_empty() and matches["score"][0] >= MIN_MATCH_SCORE:
        return int(matches["id"][0])
    suggestions = ", ".join(
        f"{english} #{person}" for english, person in matches.select("english", "id").rows()
    )
    message = f"{quote_value(name)} is not in the register. Try another spelling, or an id."
    raise ParameterError(
        f"{message} Similar names: {suggestions}." if suggestions else message,
        parameter="name",
        value=name,
    )


class NameMatcher:
    """An index of written `names` in either script. It needs no download."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(dict.fromkeys(names))
        self._expander = _load_query_expander()
        transliterator = load_transliterator()
        word_counts = Counter(word for name in self._names for word in split_arabic_name(name))
        if not word_counts.keys() <= transliterator.word_counts.keys():
            word_counts.update(transliterator.word_counts)
            extended = NameTransliterator(word_counts, transliterator.known_words)
            self._expander = self._expander.with_transliterator(extended)
        self._by_beginning: dict[str, list[int]] = defaultdict(list)
        self._by_byname: dict[str, list[int]] = defaultdict(list)
        for row, name in enumerate(self._names):
            words = self._expander.split_name(name)
            for length in range(1, len(words) + 1):
                self._by_beginning[" ".join(words[:length])].append(row)
            for role, word in parse_name(words)[-1:]:
                if role == NameRole.EPITHET:
                    self._by_byname[word].append(row)

    def match_names(self, query: str, min_score: float = MIN_MATCH_SCORE) -> list[str]:
        """Return the names that `query` means, in their order.

        These begin with `query` ("Malik" finds Malik ibn Anas and not Anas ibn Malik) or, if none
        does, end with it as a byname. A `min_score` of 0.7 admits unfinished words and typos.
        """
        _validate_name(query)
        readings = self._expander.expand_query(query)
        for weight in sorted(
            {weight for weight in readings.values() if weight >= min_score}, reverse=True
        ):
            forms = [form for form in readings if readings[form] == weight]
            for index in (self._by_beginning, self._by_byname):
                if rows := {row for form in forms for row in index.get(form, ())}:
                    return [self._names[row] for row in sorted(rows)]
        return []


def match_names(query: str, names: Iterable[str]) -> list[str]:
    """Return the written `names` that `query` means, as `NameMatcher.match_names` does."""
    return NameMatcher(names).match_names(query)


def _validate_name(name: str) -> None:
    if not isinstance(name, str) or len(name) > MAX_NAME_LENGTH:
        raise ParameterError(
            f"A narrator's name is text of at most {MAX_NAME_LENGTH} characters.",
            parameter="name",
            value=name,
        )
