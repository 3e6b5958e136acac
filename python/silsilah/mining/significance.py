"""Whether a pattern occurs more often than it would if events came in a random order.

A pattern's score is the likelihood ratio between its count and its counts in a fixed set of
shuffled reference databases. The search is repeated on further shuffled databases, and the highest
score of each gives the null distribution (Westfall and Young's maximum statistic). Under the null
model the observed database is exchangeable with these, so the test is valid at any sample size.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from silsilah import _core
from silsilah.mining.patterns import Patterns
from silsilah.mining.permutation import (
    Floats,
    compute_likelihood_ratio,
    compute_p_values,
    create_generator,
    get_counts,
)
from silsilah.mining.query import run_search
from silsilah.mining.trie import to_index_frame
from silsilah.progress import progress

# An expected count is the mean over this many shuffles, so its error is a seventh of the count's.
REFERENCE_COUNT = 50
# The results of permutations are merged and scored together, up to this many trie nodes.
_MAX_BATCH_NODES = 4_000_000


def compute_significance(patterns: Patterns, seed: int, permutations: int) -> pl.DataFrame:
    """Return the `expected_count` and `p_value` of each row of `patterns`."""
    generator = create_generator(seed, permutations)
    db = patterns._get_sequences("test_significance")
    if not len(patterns) or not len(db):
        schema = {"expected_count": pl.Float64, "p_value": pl.Float64}
        return pl.DataFrame([(0.0, 1.0)] * len(patterns), schema, orient="row")
    seeds = generator.integers(2**63, size=REFERENCE_COUNT + int(permutations)).tolist()
    _, item_ids, ticks = patterns._bind_to(db, patterns._bounds)
    source, sizes = db._sorted_core, np.array([1.0, REFERENCE_COUNT]) * len(db)
    sorted_ids = to_index_frame(db._items.arg_sort())
    options = None if patterns._query is None else patterns._query.encode(db)

    def count_references(trie: _core.Patterns, ids: pl.DataFrame) -> Floats:
        totals = np.zeros(len(trie))
        for reference_seed in seeds[:REFERENCE_COUNT]:
            reference = _core.shuffle_events(source, reference_seed)
            totals += get_counts(trie.count_in(reference, ids, ticks))
        return totals

    def compute_scores(counts: Floats, totals: Floats) -> Floats:
        scores = compute_likelihood_ratio(np.stack([counts, totals]), sizes)
        return np.where(counts * REFERENCE_COUNT > totals, scores, 0)

    def iter_permutations() -> Iterator[_core.Database]:
        with progress("Testing significance", permutations) as advance:
            for permutation_seed in seeds[REFERENCE_COUNT:]:
                yield _core.shuffle_events(source, permutation_seed)
                advance()

    def score_batch(batch: list[_core.Patterns]) -> list[float]:
        union, ids, rows = _core.merge_patterns(batch, source, sorted_ids)
        totals = count_references(union, pl.Series(ids).to_frame())[pl.Series(rows).to_numpy()]
        parts = np.split(totals, np.cumsum([len(trie) for trie in batch[:-1]], dtype=int))
        return [
            compute_scores(get_counts(trie), part).max(initial=0)
            for trie, part in zip(batch, parts, strict=True)
        ]

    reference_totals = count_references(patterns._core, item_ids)
    maxima: list[float] = []
    batch: list[_core.Patterns] = []
    for shuffled in iter_permutations():
        if options is None:
            counts = get_counts(patterns._core.count_in(shuffled, item_ids, ticks))
            maxima.append(compute_scores(counts, reference_totals).max())
            continue
        trie = run_search(shuffled, options)
        if options["bounds"] != ticks:
            trie = trie.count_in(shuffled, db._ids_of(pl.Series(trie.items())).to_frame(), ticks)
        if sum(part.node_count for part in batch) > _MAX_BATCH_NODES:
            maxima += score_batch(batch)
            batch = []
        batch.append(trie)
    maxima += score_batch(batch) if batch else []
    scores = compute_scores(get_counts(patterns._core), reference_totals)
    table = pl.DataFrame(
        {
            "expected_count": reference_totals / REFERENCE_COUNT,
            "p_value": compute_p_values(scores, np.array(maxima)),
        }
    )
    return table[patterns._get_trie_rows()]
