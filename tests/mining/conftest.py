"""A brute-force miner, written from the definitions alone, and small ways to make and read data.

Here a sequence is a list of (time, set of items), and a pattern is a tuple of sorted tuples.
"""

from collections import Counter
from fractions import Fraction
from itertools import combinations, pairwise
from math import inf

import polars as pl
import pytest

import silsilah as sl


class Oracle:
    def __init__(
        self,
        sequences,
        *,
        min_gap=0,
        max_gap=None,
        max_window=inf,
        max_skip=None,
        max_length=inf,
        max_size=inf,
    ):
        self.sequences = sequences
        self.min_gap, self.max_window = min_gap, max_window
        self.max_gap = inf if max_gap is None else max_gap
        self.max_skip = inf if max_skip is None else max_skip
        self.is_contiguous = max_gap is not None or max_skip is not None
        self.max_length, self.max_size = max_length, max_size
        self.matches = [self._all_matches(events) for events in sequences]
        self.counts = Counter(pattern for matches in self.matches for pattern in matches)

    def _allows(self, times, event_indexes):
        steps_fit = all(
            self.min_gap <= b - a <= self.max_gap
            and event_indexes[b] - event_indexes[a] - 1 <= self.max_skip
            for a, b in pairwise(times)
        )
        return (
            steps_fit and times[-1] - times[0] <= self.max_window and len(times) <= self.max_length
        )

    def _all_matches(self, events):
        """Every pattern in one sequence, with all the times at which it occurs."""
        found = [((), ())]
        event_indexes = {time: index for index, (time, _) in enumerate(events)}
        for time, items in events:
            sizes = range(1, min(len(items), self.max_size) + 1)
            elements = [part for size in sizes for part in combinations(sorted(items), size)]
            found += [
                ((*pattern, element), (*times, time))
                for pattern, times in found
                if self._allows((*times, time), event_indexes)
                for element in elements
            ]
        matches = {}
        for pattern, times in found[1:]:
            matches.setdefault(pattern, set()).add(times)
        return matches

    def extends(self, longer, shorter):
        if not self.is_contiguous:
            parts = combinations(longer, len(shorter))
        else:
            parts = (longer[at : at + len(shorter)] for at in range(len(longer) - len(shorter) + 1))
        return longer != shorter and any(
            all(set(small) <= set(large) for small, large in zip(shorter, part, strict=True))
            for part in parts
        )

    def mine(self, min_count=1, top_k=None, ties="keep", keep="all", min_length=1, **filters):
        passing = {
            pattern: count
            for pattern, count in self.counts.items()
            if count >= min_count and self._passes(pattern, **filters)
        }

        def is_dominated(pattern):
            return keep != "all" and any(
                (keep == "maximal" or count == passing[pattern])
                and self.extends(*((pattern, other) if keep == "generator" else (other, pattern)))
                for other, count in passing.items()
            )

        def compute_rank(pattern):
            steps = [(item, item == element[0]) for element in pattern for item in element]
            return (-passing[pattern], len(steps), steps) if ties == "cut" else -passing[pattern]

        listed = [each for each in passing if len(each) >= min_length and not is_dominated(each)]
        if top_k is not None and len(listed) > top_k:
            last_rank = sorted(map(compute_rank, listed))[top_k - 1]
            listed = [pattern for pattern in listed if compute_rank(pattern) <= last_rank]
        return {pattern: passing[pattern] for pattern in listed}

    @staticmethod
    def _passes(pattern, contains=(), starts_with=(), ends_with=(), exclude=()):
        items = {item for element in pattern for item in element}
        return (
            items >= set(contains)
            and items.isdisjoint(exclude)
            and (not starts_with or bool(set(pattern[0]) & set(starts_with)))
            and (not ends_with or bool(set(pattern[-1]) & set(ends_with)))
        )

    def rules(self, listed, min_confidence=0, min_lift=0, drop_redundant=False):
        """(antecedent, consequent): (count, confidence, lift), in exact fractions."""
        rules = {}
        for pattern, count in listed.items():
            if len(pattern) > 1:
                confidence = Fraction(count, self.counts[pattern[:-1]])
                lift = confidence / Fraction(self.counts[pattern[-1:]], len(self.sequences))
                if confidence >= Fraction(str(min_confidence)) and lift >= Fraction(str(min_lift)):
                    rules[pattern[:-1], pattern[-1:]] = (count, confidence, lift)

        def generalises(general, antecedent):
            # With max_gap, the step to the consequent must stay: elements go only from the start.
            end = antecedent[-len(general) :] if self.is_contiguous else antecedent
            return general != antecedent and (general == end or self.extends(end, general))

        def is_redundant(rule):
            return any(
                other[1] == rule[1]
                and figures[1] >= rules[rule][1]
                and generalises(other[0], rule[0])
                for other, figures in rules.items()
            )

        return {rule: rules[rule] for rule in rules if not (drop_redundant and is_redundant(rule))}


@pytest.fixture(scope="session")
def oracle():
    return Oracle


@pytest.fixture(scope="session")
def from_events():
    """Make Sequences from (id, time, items); an event with no items only declares its sequence."""

    def make(events):
        rows = [(id, time, item) for id, time, items in events for item in items or [None]]
        schema = ["sequence", "time", "item"]
        return sl.Sequences(pl.DataFrame(rows, schema, orient="row", infer_schema_length=None))

    return make


@pytest.fixture(scope="session")
def counts():
    """Turn Patterns into {label: count}, and check that none is listed twice."""

    def by_label(found):
        listed = dict(zip(found.labels(), found.frame["count"], strict=True))
        assert len(listed) == len(found)
        return listed

    return by_label
