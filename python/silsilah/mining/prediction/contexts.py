"""Sequences as NumPy arrays, and the contexts that precede a position in them."""

from typing import NamedTuple, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.mining.sequences import Sequences, find_item_ids

type Integers = NDArray[np.int64]
type Hashes = NDArray[np.uint64]

# Pads a history that is shorter than requested.
PADDING = -1


class Positions(NamedTuple):
    """Prefixes of sequences: each has the events from `first_events` up to `next_events`."""

    first_events: Integers
    next_events: Integers

    def take(self, indexes: Integers | slice) -> Positions:
        return Positions(self.first_events[indexes], self.next_events[indexes])


class EventArrays(NamedTuple):
    """The rows of a database. An item outside the vocabulary has the vocabulary's size as id."""

    items: Integers
    event_starts: Integers
    event_hashes: Hashes
    # The first event of each sequence, in the order of `Sequences.ids`, and the number of events.
    sequence_starts: Integers

    @classmethod
    def encode(cls, db: Sequences, vocabulary: pl.Series) -> Self:
        is_new_sequence = pl.col("sequence").ne_missing(pl.col("sequence").shift())
        is_new_event = is_new_sequence | pl.col("time").ne_missing(pl.col("time").shift())
        rows = db.frame.select("item", sequence=is_new_sequence.cum_sum(), is_new=is_new_event)
        rows = rows.drop_nulls("item")
        ids = find_item_ids(vocabulary, rows["item"]).clip(upper_bound=len(vocabulary))
        items = ids.to_numpy().astype(np.int64)
        starts = np.flatnonzero(rows["is_new"].to_numpy())
        hashes = np.add.reduceat(mix_hashes(items.astype(np.uint64) + np.uint64(1)), starts)
        owners = rows["sequence"].to_numpy()[starts]
        sequence_starts = np.searchsorted(owners, np.arange(1, len(db) + 2))
        return cls(items, np.append(starts, len(items)), hashes, sequence_starts)

    def get_sequence_ends(self) -> Positions:
        """Return each whole sequence as a prefix."""
        return Positions(self.sequence_starts[:-1], self.sequence_starts[1:])

    def get_row_positions(self) -> Positions:
        """Return the prefix that precedes the event of each row."""
        events = np.repeat(np.arange(len(self.event_hashes)), np.diff(self.event_starts))
        first_events = np.repeat(self.sequence_starts[:-1], np.diff(self.sequence_starts))
        return Positions(first_events[events], events)

    def hash_suffixes(self, positions: Positions, max_order: int) -> list[Hashes]:
        """Hash the last 0, 1, ... `max_order` events of each prefix, padded at its start."""
        padded = np.append(self.event_hashes, np.uint64(0))
        hashes = [np.zeros(len(positions.next_events), np.uint64)]
        for order in range(1, max_order + 1):
            events = positions.next_events - order
            events = np.where(events >= positions.first_events, events, PADDING)
            hashes.append(mix_hashes(mix_hashes(hashes[-1] + np.uint64(order)) + padded[events]))
        return hashes

    def get_history(self, positions: Positions, length: int) -> Integers:
        """Return the last `length` items of each prefix, latest first."""
        rows = self.event_starts[positions.next_events, None] - np.arange(1, length + 1)
        is_inside = rows >= self.event_starts[positions.first_events, None]
        return np.asarray(np.append(self.items, PADDING)[np.where(is_inside, rows, PADDING)])


def mix_hashes(values: Hashes) -> Hashes:
    """Apply the SplitMix64 finalizer, which is a bijection."""
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)


def mask_repeats(history: Integers) -> Integers:
    """Replace each item by `PADDING` where it already stands earlier in its row."""
    masked = history.copy()
    for index in range(1, history.shape[1]):
        masked[(history[:, :index] == history[:, index, None]).any(axis=1), index] = PADDING
    return masked
