"""`NextItemPredictor`."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import polars as pl

from silsilah.errors import InputError, ParameterError
from silsilah.mining.bounds import is_whole
from silsilah.mining.containment import get_element_lists
from silsilah.mining.frames import to_pattern_frame
from silsilah.mining.prediction.contexts import EventArrays, Integers, Positions
from silsilah.mining.prediction.ranking import compute_softmax, fit_weights
from silsilah.mining.prediction.rule_tables import WINDOW_LENGTH, RuleSet
from silsilah.mining.sequences import Sequences, convert_samples

# One sequence in this many is held out from the counts while the weights are fitted.
_HOLDOUT_INTERVAL = 5
_MAX_HOLDOUT_ROWS = 12_000
# The number of prefixes times k that are scored at once.
_BATCH_SIZE = 12_000


class NextItemPredictor:
    """Predicts the items of a sequence's next event, and names the rule behind each answer.

    It counts rules whose antecedent is the last one to six events, or one of the last eight items.
    Their confidences, and repeats within the prefix, are combined by weights that `fit` learns on
    a fifth of the sequences. It uses the order of events and not their times.
    """

    _rules: RuleSet | None = None

    def fit(self, db: Any, y: None = None) -> Self:
        """Learn from `Sequences` or a list of sequences."""
        db = convert_samples(db, "db")
        vocabulary = db._items.sort()
        if not len(vocabulary):
            raise InputError("`db` has no events to learn from.", parameter="db")
        events = EventArrays.encode(db, vocabulary)
        positions, rows = events.get_row_positions(), np.arange(len(events.items))
        sequence_indexes = np.searchsorted(events.sequence_starts, positions.first_events)
        generator = np.random.default_rng(0)
        is_held_out = generator.permutation(len(db))[sequence_indexes] % _HOLDOUT_INTERVAL == 1
        held_out = rows[is_held_out & (positions.next_events > positions.first_events)]
        held_out = np.sort(generator.permutation(held_out)[:_MAX_HOLDOUT_ROWS])
        partial_rules = RuleSet(events, rows[~is_held_out], len(vocabulary))
        candidates = partial_rules.generate_candidates(events, positions.take(held_out), 1)
        self._weights = fit_weights(candidates, events.items[held_out])
        self._vocabulary, self._rules = vocabulary, RuleSet(events, rows, len(vocabulary))
        return self

    def predict(self, prefixes: Any, k: int = 1) -> list[list[Any]]:
        """A list of the `k` most likely next items for each prefix, the most likely first.

        `prefixes` is a list of sequences, or `Sequences`, whose order is that of its `ids`. Lists
        are shorter than `k` only if training saw fewer items.
        """
        answers = self._rank_items(convert_samples(prefixes, "prefixes"), k)[1]
        answers = answers.with_columns(self._vocabulary.gather(answers["item"]).alias("item"))
        return answers.group_by("prefix", maintain_order=True).agg("item")["item"].to_list()

    def explain(self, prefixes: Any, k: int = 1) -> pl.DataFrame:
        """The answers of `predict`, each with the most confident rule that supports it.

        Returns prefix (its index), item, probability (among the candidates), antecedent, kind,
        count and confidence. The kind is "suffix" if the antecedent is the prefix's last events,
        "start" if it is the whole prefix and the rule applies at a sequence's start, "window" if it
        is one of the last eight items, and "frequency" if it is empty. count is the number of
        training events that the rule predicted correctly.
        """
        db = convert_samples(prefixes, "prefixes")
        events, answers = self._rank_items(db, k)
        rules, indexes, items = self._get_rules(), *answers.select("prefix", "item").to_numpy().T
        positions = events.get_sequence_ends().take(indexes)
        suffixes, window = rules.find_contexts(events, positions)
        tables = [*rules.suffix_tables, *[rules.window_table] * WINDOW_LENGTH]
        sources = list(zip(tables, [*suffixes.T, *window.T], strict=True))
        counts = np.array([table.get_counts(contexts, items) for table, contexts in sources])
        totals = np.array([table.event_counts[contexts] for table, contexts in sources])
        # The added 2 keeps a rule that was seen once from outranking a well-supported one.
        strengths = counts / (totals + 2)
        strengths[0] = np.finfo(float).tiny
        best = strengths.argmax(axis=0)
        chosen = (best, np.arange(len(best)))
        lags = best - len(rules.suffix_tables)
        window_items = events.get_history(positions, WINDOW_LENGTH)[chosen[1], np.maximum(lags, 0)]
        is_start = best > positions.next_events - positions.first_events
        kinds = np.select(
            [lags >= 0, best == 0, is_start], ["window", "frequency", "start"], "suffix"
        )
        table = answers.with_columns(
            item=self._vocabulary.gather(items),
            antecedent=get_element_lists(db).gather(indexes),
            kind=pl.Series(kinds.tolist(), dtype=pl.String),
            count=counts[chosen],
            confidence=counts[chosen] / totals[chosen],
        )
        recent = self._vocabulary.gather(np.where(lags >= 0, window_items, 0))
        pattern_type = pl.List(pl.List(self._vocabulary.dtype))
        antecedent = (
            pl.when(pl.col("kind") == "window")
            .then(pl.Series([[[item]] for item in recent], dtype=pattern_type))
            .otherwise(
                pl.col("antecedent")
                .list.tail(pl.lit(pl.Series(best)))
                .cast(pattern_type, strict=False)
            )
        )
        return to_pattern_frame(table.with_columns(antecedent=antecedent))

    def _get_rules(self) -> RuleSet:
        if self._rules is None:
            raise ParameterError("This NextItemPredictor is not fitted. Call fit(db) first.")
        return self._rules

    def _rank_items(self, db: Sequences, k: int) -> tuple[EventArrays, pl.DataFrame]:
        """Return the encoded prefixes, and the prefix index, item id and probability of answers."""
        rules = self._get_rules()
        if not (is_whole(k) and k >= 1):
            message = f"`k` is {k!r}; expected a whole number of 1 or more."
            raise ParameterError(message, parameter="k", value=k)
        k = min(int(k), len(self._vocabulary))
        events, parts = EventArrays.encode(db, self._vocabulary), []
        for offset, positions in _iter_batches(
            events.get_sequence_ends(), max(_BATCH_SIZE // k, 1)
        ):
            prefixes, items, features = rules.generate_candidates(events, positions, k)
            probabilities = compute_softmax(features @ self._weights, prefixes)
            top = _select_top(prefixes, np.lexsort((-probabilities, prefixes)), k)
            columns = {"prefix": prefixes[top] + offset, "item": items[top]}
            parts.append(pl.DataFrame(columns | {"probability": probabilities[top]}))
        return events, pl.concat(parts)


def _iter_batches(positions: Positions, size: int) -> Iterator[tuple[int, Positions]]:
    for start in range(0, max(len(positions.next_events), 1), size):
        yield start, positions.take(slice(start, start + size))


def _select_top(prefixes: Integers, order: Integers, k: int) -> Integers:
    ranks = np.arange(len(prefixes)) - np.searchsorted(prefixes, prefixes)
    return order[ranks < k]
