"""Posting lists over the reports of an index, for comparing whole texts in bulk.

A report has two sets of features. Its *phrases* are its rare stems and its pairs of nearby roots.
Its *route roots* pair each root with one of the two earliest narrators, so that common words count
between narrations that come by the same route.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from silsilah.hadith.search.analysis import HASH_MULTIPLIER, AnalyzedTexts
from silsilah.hadith.search.index import CorpusIndex, load_scope
from silsilah.hadith.search.lexicon import Hashes, Indexes, search_sorted
from silsilah.hadith.search.tokens import compute_offsets, expand_spans
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import ARRAYS, Arrays

type Weights = NDArray[np.float32]

ROUTE_LEVELS = 2
_PAIR_DISTANCE = 2
_REFERENCE_RECORDS = 62_000
"""The counts below are for an index of this size, and grow in proportion for a larger one."""
_MAX_PHRASE_COUNT = 500
"""A more frequent phrase is no evidence. The limit also bounds the work for each word."""
_MIN_PHRASE_COUNT = 4
"""Most rarer phrases are accidents of wording, so their weight does not grow further."""
_MAX_SINGLE_STEM_COUNT = 150
_MAX_ROOT_COUNT = 12_000
_MAX_ROUTE_ROOT_COUNT = 300
_BATCH_RECORDS = 20_000


@dataclass(frozen=True)
class Features:
    """Distinct (text, feature) entries in order of text."""

    owners: Indexes
    keys: Hashes
    weights: Weights


@dataclass(frozen=True)
class Overlaps:
    """The weight that each query shares with a record, and the whole weight of both."""

    queries: Indexes
    records: Indexes
    shared: Weights
    query_weights: Weights
    record_weights: Weights


@dataclass(frozen=True)
class PostingLists:
    """The records that have feature `keys[i]` are `records[offsets[i]:offsets[i + 1]]`."""

    keys: Hashes
    offsets: Indexes
    records: Indexes
    record_weights: Weights

    def locate(self, keys: Hashes) -> tuple[Indexes, Indexes]:
        """Return the start and the length of each key's list."""
        order = np.argsort(keys)
        indexes = np.empty(len(keys), np.intp)
        indexes[order] = search_sorted(self.keys, keys[order])
        starts = self.offsets[indexes]
        return starts, np.where(indexes >= 0, self.offsets[indexes + 1] - starts, 0)

    def sum_shared(
        self,
        features: Features,
        starts: Indexes,
        counts: Indexes,
        query_count: int,
        min_weight: float,
    ) -> tuple[Indexes, Indexes, Weights]:
        """Return each query, record and shared weight that reaches `min_weight`."""
        if query_count == 1:  # Importing SciPy would take longer than answering one query.
            totals = np.zeros(len(self.record_weights), np.float32)
            records = self.records[expand_spans(starts, starts + counts)]
            np.add.at(totals, records, np.repeat(features.weights, counts))
            matches = np.flatnonzero((totals >= min_weight) & (totals > 0))
            return np.zeros_like(matches), matches, totals[matches]
        from scipy.sparse import csr_array

        is_used = counts > 0
        starts, first, columns = np.unique(starts[is_used], return_index=True, return_inverse=True)
        counts = counts[is_used][first]
        records = self.records[expand_spans(starts, starts + counts)]
        postings = csr_array(
            (np.ones(len(records), np.float32), records, compute_offsets(counts)),
            shape=(len(starts), len(self.record_weights)),
        )
        bounds = compute_offsets(np.bincount(features.owners[is_used], minlength=query_count))
        queries = csr_array(
            (features.weights[is_used], columns.astype(np.int32), bounds),
            shape=(query_count, len(starts)),
        )
        product = queries @ postings
        kept = np.flatnonzero(product.data >= min_weight)
        owners = np.searchsorted(product.indptr, kept, "right") - 1
        return owners, product.indices[kept], product.data[kept]


@dataclass(frozen=True)
class Frequencies:
    """A count for each of the sorted `keys`, scaled to the reference size."""

    keys: Hashes
    counts: Weights

    def look_up(self, keys: Hashes) -> Weights:
        indexes = search_sorted(self.keys, keys)
        return np.append(self.counts, np.float32(0))[indexes]


@dataclass(frozen=True, eq=False)
class ReportStatistics:
    """How many records of `index` have each stem, root and narrator."""

    index: CorpusIndex
    stems: Frequencies
    roots: Frequencies
    narrators: Frequencies

    @property
    def scale(self) -> float:
        return _compute_scale(self.index)

    def weigh_phrases(self, counts: Indexes) -> Weights:
        scaled = counts.astype(np.float32) / np.float32(self.scale)
        rarity = np.log(_MAX_PHRASE_COUNT / np.maximum(scaled, _MIN_PHRASE_COUNT)) + 1
        return np.where(scaled > _MAX_PHRASE_COUNT, 0, rarity).astype(np.float32)

    @cached_property
    def _index_word_counts(self) -> tuple[Weights, Weights]:
        vocabulary = self.index.texts.tokens.vocabulary
        return self.stems.look_up(vocabulary.stems), self.roots.look_up(vocabulary.roots)

    def _count_words(self, texts: AnalyzedTexts) -> tuple[Weights, Weights]:
        """Return the frequency of the stem and of the root of each word id."""
        if texts is self.index.texts:
            return self._index_word_counts
        vocabulary = texts.tokens.vocabulary
        return self.stems.look_up(vocabulary.stems), self.roots.look_up(vocabulary.roots)

    def extract_phrases(self, texts: AnalyzedTexts, rows: Indexes) -> tuple[Indexes, Hashes]:
        """Return the distinct phrases of each of `rows`: an index into `rows`, and a key."""
        owners, word_ids = texts.select_content(rows)
        stems = texts.tokens.vocabulary.stems[word_ids]
        is_rare = self._count_words(texts)[0][word_ids] <= _MAX_SINGLE_STEM_COUNT
        entries = [_pack_pairs(owners[is_rare], stems[is_rare])]
        roots = texts.tokens.vocabulary.roots[word_ids]
        for distance in range(1, _PAIR_DISTANCE + 1):
            pairs = _pack_pairs(owners[distance:], roots[distance:] + roots[:-distance])
            entries.append(pairs[owners[distance:] == owners[:-distance]])
        distinct_owners, keys = _unpack_pairs(_sort_distinct(np.concatenate(entries)))
        return distinct_owners.astype(np.int32), keys

    def extract_roots(self, texts: AnalyzedTexts, rows: Indexes) -> Features:
        """Return the distinct roots of each of `rows`, weighted by their rarity."""
        owners, word_ids = texts.select_content(rows)
        roots = texts.tokens.vocabulary.roots[word_ids]
        _, first = np.unique(_pack_pairs(owners, roots), return_index=True)
        counts = np.maximum(self._count_words(texts)[1][word_ids[first]], 2 * _MIN_PHRASE_COUNT)
        weights = np.maximum(np.log(_MAX_ROOT_COUNT / counts), 0).astype(np.float32)
        return Features(owners[first], roots[first], weights)


def pair_with_narrators(roots: Features, narrators: Hashes) -> Features:
    """Return the route roots of texts that have these `roots` and these rows of `narrators`."""
    keys = narrators[roots.owners, :ROUTE_LEVELS]
    is_known = (keys != 0) & (roots.weights > 0)[:, None]
    is_known[:, 1] &= keys[:, 1] != keys[:, 0]
    entries, _ = np.nonzero(is_known)
    route_roots = keys[is_known] * HASH_MULTIPLIER + roots.keys[entries]
    return Features(roots.owners[entries], route_roots, roots.weights[entries])


def match_phrases(
    index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes, min_weight: float
) -> Overlaps:
    """Find the records that share phrases of `min_weight` in all with each of `rows`."""
    statistics = load_statistics(index.language, index.books)
    lists = load_phrase_lists(index.language, index.books)
    owners, keys = statistics.extract_phrases(texts, rows)
    starts, counts = lists.locate(keys)
    weights = statistics.weigh_phrases(counts)
    queries, records, shared = lists.sum_shared(
        Features(owners, keys, weights), starts, counts * (weights > 0), len(rows), min_weight
    )
    totals = np.bincount(owners, weights, len(rows)).astype(np.float32)
    return Overlaps(queries, records, shared, totals[queries], lists.record_weights[records])


def match_routes(
    index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes, narrators: Hashes, min_weight: float
) -> Overlaps:
    """Find the records that share an early narrator and some roots with each of `rows`.

    `shared` counts each root once for every narrator in common.
    """
    statistics = load_statistics(index.language, index.books)
    lists = load_route_lists(index.language, index.books)
    roots = statistics.extract_roots(texts, rows)
    features = pair_with_narrators(roots, narrators)
    starts, counts = lists.locate(features.keys)
    counts[counts > _MAX_ROUTE_ROOT_COUNT * statistics.scale] = 0
    queries, records, shared = lists.sum_shared(features, starts, counts, len(rows), min_weight)
    totals = np.bincount(roots.owners, roots.weights, len(rows)).astype(np.float32)
    return Overlaps(queries, records, shared, totals[queries], lists.record_weights[records])


def _pack_pairs(high: Indexes | Hashes, low: Indexes | Hashes) -> NDArray[np.uint64]:
    packed = high.astype(np.uint64)
    packed <<= np.uint64(32)
    packed |= low.astype(np.uint32, copy=False)
    return packed


def _unpack_pairs(packed: NDArray[np.uint64]) -> tuple[Hashes, Hashes]:
    return (packed >> np.uint64(32)).astype(np.uint32), packed.astype(np.uint32)


def _find_run_starts(values: NDArray[np.unsignedinteger]) -> Indexes:
    is_start = np.ones(len(values), np.bool_)
    is_start[1:] = values[1:] != values[:-1]
    return np.flatnonzero(is_start)


def _sort_distinct(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    values.sort()
    return values[_find_run_starts(values)]


def _iterate_batches(index: CorpusIndex) -> Iterator[Indexes]:
    for start in range(0, len(index.records), _BATCH_RECORDS):
        yield np.arange(start, min(start + _BATCH_RECORDS, len(index.records)))


def _invert_batches(batches: list[NDArray[np.uint64]]) -> Arrays:
    """Turn packed (key, record) entries into posting lists. Empties `batches` to free them."""
    entries = np.concatenate(batches)
    batches.clear()
    entries.sort()
    keys, records = _unpack_pairs(entries)
    del entries
    starts = _find_run_starts(keys)
    offsets = np.append(starts, len(keys)).astype(np.int32)
    return {"keys": keys[starts], "offsets": offsets, "records": records.view(np.int32)}


def _compute_scale(index: CorpusIndex) -> float:
    return max(1.0, len(index.records) / _REFERENCE_RECORDS)


@define_artifact("report-counts", upstream=[load_scope], codec=ARRAYS, keep_in_memory=False)
def _count_features(language: str, books: tuple[str, ...]) -> Arrays:
    texts = (index := load_scope(language, books)).texts
    hashes = {"stems": texts.tokens.vocabulary.stems, "roots": texts.tokens.vocabulary.roots}
    entries: dict[str, list[Hashes]] = {"stems": [], "roots": []}
    for rows in _iterate_batches(index):
        owners, word_ids = texts.select_content(rows)
        for name, by_word in hashes.items():
            entries[name].append(
                _sort_distinct(_pack_pairs(owners, by_word[word_ids])).astype(np.uint32)
            )
    entries["narrators"] = [texts.narrators.ravel()]
    arrays: Arrays = {}
    for name, batches in entries.items():
        arrays[name], counts = np.unique(np.concatenate(batches), return_counts=True)
        arrays[f"{name}_counts"] = (counts / _compute_scale(index)).astype(np.float32)
    return arrays


@define_artifact("report-statistics", upstream=[_count_features])
def load_statistics(language: str, books: tuple[str, ...]) -> ReportStatistics:
    arrays = _count_features(language, books)
    return ReportStatistics(
        load_scope(language, books),
        *(
            Frequencies(arrays[name], arrays[f"{name}_counts"])
            for name in ("stems", "roots", "narrators")
        ),
    )


@define_artifact("phrase-arrays", upstream=[load_statistics], codec=ARRAYS, keep_in_memory=False)
def _build_phrase_lists(language: str, books: tuple[str, ...]) -> Arrays:
    statistics = load_statistics(language, books)
    index = statistics.index
    batches = []
    for rows in _iterate_batches(index):
        owners, keys = statistics.extract_phrases(index.texts, rows)
        batches.append(_pack_pairs(keys, rows[owners]))
    arrays = _invert_batches(batches)
    counts = np.diff(arrays["offsets"])
    totals = np.zeros(len(index.records), np.float32)
    np.add.at(totals, arrays["records"], np.repeat(statistics.weigh_phrases(counts), counts))
    return arrays | {"record_weights": totals}


@define_artifact("route-arrays", upstream=[load_statistics], codec=ARRAYS, keep_in_memory=False)
def _build_route_lists(language: str, books: tuple[str, ...]) -> Arrays:
    statistics = load_statistics(language, books)
    index = statistics.index
    batches, totals = [], []
    for rows in _iterate_batches(index):
        roots = statistics.extract_roots(index.texts, rows)
        features = pair_with_narrators(roots, index.texts.narrators[rows])
        batches.append(_pack_pairs(features.keys, rows[features.owners]))
        totals.append(np.bincount(roots.owners, roots.weights, len(rows)))
    return _invert_batches(batches) | {"record_weights": np.concatenate(totals).astype(np.float32)}


@define_artifact("phrase-lists", upstream=[_build_phrase_lists])
def load_phrase_lists(language: str, books: tuple[str, ...]) -> PostingLists:
    return PostingLists(**_build_phrase_lists(language, books))


@define_artifact("route-lists", upstream=[_build_route_lists])
def load_route_lists(language: str, books: tuple[str, ...]) -> PostingLists:
    return PostingLists(**_build_route_lists(language, books))


INDEX_ARTIFACTS = (load_phrase_lists, load_route_lists)
"""What an artifact that uses the index lists as its upstream."""


def count_narrators(index: CorpusIndex, narrators: Hashes) -> Weights:
    """Return how many records have each key early in their chain, at the reference size."""
    return load_statistics(index.language, index.books).narrators.look_up(narrators)
