"""The counts of the rules "context, then item", and the features that they give a candidate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from silsilah.mining.prediction.contexts import (
    PADDING,
    EventArrays,
    Hashes,
    Integers,
    Positions,
    mask_repeats,
)

type Floats = NDArray[np.float64]

MAX_ORDER = 6
# The number of latest items that are the antecedent of a rule with gaps.
WINDOW_LENGTH = 8
# The number of latest items that are searched for repeats.
HISTORY_LENGTH = 48
# The feature that holds the interpolated log-probability of the longest suffix.
BASELINE_FEATURE = MAX_ORDER
_DISCOUNT = 0.85
_MIN_CANDIDATES = 6


class RuleTable:
    """For each context, how often each item is in the next event."""

    def __init__(
        self, contexts: Hashes, items: Integers, is_new_event: NDArray[np.bool], item_count: int
    ) -> None:
        self._item_count = item_count
        self._contexts, indexes = np.unique(contexts, return_inverse=True)
        keys, counts = np.unique(indexes * item_count + items, return_counts=True)
        # Each array ends with an entry for unseen contexts and rules.
        self._keys, self._counts = np.append(keys, np.iinfo(np.int64).max), np.append(counts, 0)
        size = len(self._contexts) + 1
        self._totals = np.bincount(indexes, minlength=size)
        self.event_counts = np.bincount(indexes[is_new_event], minlength=size)
        self._rule_counts = np.bincount(keys // item_count, minlength=size)
        self._starts = np.cumsum(self._rule_counts) - self._rule_counts
        ranking = np.lexsort((-counts, keys // item_count))
        self._ranked_items = np.append(keys[ranking] % item_count, PADDING)

    def find_contexts(self, contexts: Hashes) -> Integers:
        """Return the index of each context, or the index that stands for unseen ones."""
        indexes = np.searchsorted(self._contexts, contexts)
        is_known = np.append(self._contexts, np.uint64(0))[indexes] == contexts
        return np.where(is_known, indexes, len(self._contexts))

    def get_top_items(self, contexts: Integers, count: int) -> Integers:
        """Return the `count` most frequent consequents of each context, padded."""
        ranks = np.arange(count)
        is_present = ranks < self._rule_counts[contexts, None]
        return np.asarray(
            self._ranked_items[np.where(is_present, self._starts[contexts, None] + ranks, -1)]
        )

    def get_counts(self, contexts: Integers, items: Integers) -> Integers:
        keys = contexts * self._item_count + items
        indexes = np.searchsorted(self._keys, keys)
        return np.asarray(np.where(self._keys[indexes] == keys, self._counts[indexes], 0))

    def interpolate(self, contexts: Integers, items: Integers, fallback: Floats) -> Floats:
        """Return the probability of each rule under absolute discounting towards `fallback`."""
        totals = self._totals[contexts]
        mass = np.maximum(self.get_counts(contexts, items) - _DISCOUNT, 0)
        mass = mass + _DISCOUNT * self._rule_counts[contexts] * fallback
        return np.where(totals > 0, mass / np.maximum(totals, 1), fallback)


class Candidates(NamedTuple):
    """A row for each prefix and each item that may follow it, sorted by prefix."""

    prefixes: Integers
    items: Integers
    features: NDArray[np.float32]


class RuleSet:
    """Rules whose antecedent is the last 0 to `MAX_ORDER` events, or one of the latest items."""

    def __init__(self, events: EventArrays, rows: Integers, item_count: int) -> None:
        """Count the rules whose consequent is one of `rows`."""
        positions, items = events.get_row_positions().take(rows), events.items[rows]
        is_new_event = events.event_starts[positions.next_events] == rows
        self._item_count = item_count
        self.suffix_tables = [
            RuleTable(contexts, items, is_new_event, item_count)
            for contexts in events.hash_suffixes(positions, MAX_ORDER)
        ]
        window = mask_repeats(events.get_history(positions, WINDOW_LENGTH))
        indexes, columns = np.nonzero(window != PADDING)
        antecedents = window[indexes, columns].astype(np.uint64)
        self.window_table = RuleTable(
            antecedents, items[indexes], is_new_event[indexes], item_count
        )

    def find_contexts(self, events: EventArrays, positions: Positions) -> tuple[Integers, Integers]:
        """Return the context indexes of each prefix: a column for each order, and for each lag."""
        hashes = events.hash_suffixes(positions, MAX_ORDER)
        suffixes = list(map(RuleTable.find_contexts, self.suffix_tables, hashes, strict=True))
        window = events.get_history(positions, WINDOW_LENGTH).astype(np.uint64)
        return np.stack(suffixes, axis=1), self.window_table.find_contexts(window)

    def generate_candidates(self, events: EventArrays, positions: Positions, k: int) -> Candidates:
        """Return at least `k` candidates for each prefix, if the vocabulary has that many."""
        suffixes, window = self.find_contexts(events, positions)
        history, width = events.get_history(positions, HISTORY_LENGTH), max(k, _MIN_CANDIDATES)
        proposals = [history[:, :WINDOW_LENGTH]]
        proposals += [
            table.get_top_items(contexts, width * (2 if order == 1 else 1))
            for order, (table, contexts) in enumerate(
                zip(self.suffix_tables, suffixes.T, strict=True)
            )
        ]
        proposals += [self.window_table.get_top_items(column, width) for column in window.T[:3]]
        proposed = np.sort(np.hstack(proposals), axis=1)
        is_new = np.diff(proposed, axis=1, prepend=PADDING) > 0
        prefixes, columns = np.nonzero(is_new & (proposed < self._item_count))
        items = proposed[prefixes, columns]

        probability, features = np.full(len(items), 1 / self._item_count), []
        for table, contexts in zip(self.suffix_tables, suffixes.T, strict=True):
            probability = table.interpolate(contexts[prefixes], items, probability)
            features.append(np.log(probability))
        prior = np.exp(features[0])
        lagged = np.array(
            [self.window_table.interpolate(x[prefixes], items, prior) for x in window.T]
        )
        features += [*np.log(lagged[:3]), np.log(lagged[3:]).mean(0), np.log(lagged.mean(0))]
        features += [np.exp(features[order]) for order in (1, 2, 3, MAX_ORDER)]
        repeats = _compute_repeat_features(history, prefixes, items)
        features += [*repeats, *(repeats[0] * features[order] for order in (0, 1, MAX_ORDER))]
        return Candidates(prefixes, items, np.array(features, np.float32).T)


def _compute_repeat_features(
    history: Integers, prefixes: Integers, items: Integers
) -> list[Floats]:
    """Whether and where each item is in its prefix, and whether it followed the same items."""
    is_item = history.astype(np.int32)[prefixes] == items[:, None].astype(np.int32)
    follows_last = history[:, 1:] == history[:, :1]
    follows_pair = follows_last[:, :-1] & (history[:, 2:] == history[:, 1:2])
    counts = is_item.sum(axis=1)
    return [
        (counts > 0) * 1.0,
        np.log1p(counts),
        (counts > 0) / (1.0 + is_item.argmax(axis=1)),
        *is_item[:, :3].T,
        np.log1p((is_item[:, :-1] & follows_last[prefixes]).sum(axis=1)),
        np.log1p((is_item[:, :-2] & follows_pair[prefixes]).sum(axis=1)),
    ]
