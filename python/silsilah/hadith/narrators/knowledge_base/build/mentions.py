"""Finds the people whom the prose of a biographical entry names."""

from collections import defaultdict

import polars as pl

from silsilah.hadith.narrators.names.parts import CLIENT, FATHER_OF, SERVANT, SON, NameRole

_MAX_FORM_WORDS = 7
_MIN_SHARE = 0.25
_MAX_HOLDERS_OF_A_WORD = 6


class MentionFinder:
    """An index from name forms to people, with the teachers and students of each."""

    def __init__(self, people: pl.DataFrame, forms: pl.DataFrame, links: pl.DataFrame) -> None:
        self.teachers: dict[int, set[int]] = defaultdict(set)
        self.students: dict[int, set[int]] = defaultdict(set)
        for teacher, student in links.select("teacher", "student").iter_rows():
            self.teachers[student].add(teacher)
            self.students[teacher].add(student)
        self.holders: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self.people = {
            row["id"]: row
            for row in people.select("id", "parts", "layer", "died_estimate").iter_rows(named=True)
        }
        for person, form in forms.select("id", "form").iter_rows():
            # AR-Sanad's forms include its labelling errors, which have words foreign to the name.
            if self.has_words(person, form.split()):
                self.holders[tuple(form.split())].append(person)

    def has_words(self, person: int, words: list[str]) -> bool:
        """Return whether all the normalized `words` belong to the name of `person`."""
        known = " ".join(self.get_words(person, *NameRole)).split()
        return set(words) <= {*known, SON, FATHER_OF, CLIENT}

    def get_degree(self, person: int) -> int:
        """Return the number of teachers and students of `person`."""
        return len(self.teachers[person]) + len(self.students[person])

    def get_words(self, person: int, *roles: NameRole) -> set[str]:
        """Return the words of the name of `person` that have one of `roles`."""
        return {part["word"] for part in self.people[person]["parts"] if part["role"] in roles}

    def match_longest(self, words: list[str], start: int) -> tuple[int, list[int]]:
        """Return the end of the longest form at `start` in `words`, and the form's holders."""
        for end in range(min(start + _MAX_FORM_WORDS, len(words)), start, -1):
            form = tuple(words[start:end])
            if form[-1] not in (SON, SERVANT, FATHER_OF) and form in self.holders:
                return end, self.holders[form]
        return start, []

    def find_people(self, words: list[str]) -> set[int]:
        """Return the people who are likely holders of a distinctive form in `words`."""
        people: set[int] = set()
        start = 0
        while start < len(words):
            end, holders = self.match_longest(words, start)
            if end - start > 1 or len(holders) <= _MAX_HOLDERS_OF_A_WORD:
                total = sum(map(self.get_degree, holders))
                people.update(p for p in holders if self.get_degree(p) >= _MIN_SHARE * total)
            start = max(end, start + 1)
        return people
