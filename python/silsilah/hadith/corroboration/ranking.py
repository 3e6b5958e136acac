"""Ranking the records that narrate the same report as a text, by wording and by route.

A logistic model scores each pair that shares phrases, or a narrator and roots. Two further models
rescore the pairs by their ties to the text's best matches, which brings in narrations that share
few words with the text itself. `fitting.py` reproduces the weights.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from silsilah.hadith.search import (
    ROUTE_LEVELS,
    AnalyzedTexts,
    CorpusIndex,
    Hashes,
    Indexes,
    Overlaps,
    Weights,
    count_narrators,
    match_phrases,
    match_routes,
)

type Model = Mapping[str, float]

PARAMETERS_PATH = Path(__file__).with_name("ranking.json")
PAIR = ["query", "record"]
MIN_WORDING_EVIDENCE = 0.78
"""Similarity times the root of the shared weight, which makes a parallel whatever the route.

A few words will do if they are most of both texts, and so will a long passage in longer texts.
"""
SEED_RULES = ((10, 0.2), (20, 0.3))
"""For each rescoring: how many of a text's matches are followed, and their minimum score."""
_SHORTER_TEXT_EXPONENT = 0.6
"""Compilers often give part of a report, so the shorter text counts for more in a similarity."""
_MIN_PHRASE_WEIGHT = 4.0
_MIN_CANDIDATE_EVIDENCE = 0.15
_MIN_ROUTE_WEIGHT = 5.0
_MIN_ROOT_SIMILARITY = 0.06
_MIN_EDGE_SCORE = 0.08
_WORDING_SEED_COUNT = 20
_MIN_AGREEING_SHARE = 0.25
_COMMONEST_NARRATOR_COUNT = 10_000
_BATCH_QUERIES = 500

IS_WORDING = pl.col("wording_evidence") >= MIN_WORDING_EVIDENCE
DIRECT_FEATURES = {
    "phrase_similarity": pl.col("phrase_similarity").sqrt(),
    "phrase_similarity_on_route": pl.col("phrase_similarity").sqrt() * pl.col("shares_narrator"),
    "phrase_weight": pl.col("phrase_weight").log1p(),
    "phrase_overlap": pl.col("phrase_overlap").sqrt(),
    "root_similarity": pl.col("root_similarity").sqrt(),
    "root_weight": pl.col("root_weight").log1p(),
    "root_overlap": pl.col("root_overlap").sqrt(),
    "shares_narrator": pl.col("shares_narrator"),
    "route_rarity": pl.col("route_rarity"),
}
INDIRECT_FEATURES = {
    "direct_score": pl.col("direct_score"),
    "best_path": pl.col("best_path"),
    "mean_path": pl.col("mean_path").sqrt(),
    "path_sum": pl.col("path_sum").log1p(),
    "same_companion": pl.col("same_companion"),
    "shares_narrator": pl.col("shares_narrator"),
}


@cache
def load_models() -> list[Model]:
    """Return the direct model, then one for each of `SEED_RULES`."""
    models: list[Model] = json.loads(PARAMETERS_PATH.read_text(encoding="utf-8"))["models"]
    return models


def apply_model(model: Model, features: Mapping[str, pl.Expr]) -> pl.Expr:
    """Return the logistic function of `features` under `model`."""
    terms = [feature.cast(pl.Float32) * model[name] for name, feature in features.items()]
    return (1 / (1 + (-model["intercept"] - pl.sum_horizontal(terms)).exp())).cast(pl.Float32)


def find_candidates(index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes) -> pl.DataFrame:
    """Return the features of each pair of a `query`, which is one of `rows`, and a `record`."""
    starts = range(0, max(len(rows), 1), _BATCH_QUERIES)
    return pl.concat(
        _find_batch(index, texts, rows[start : start + _BATCH_QUERIES]) for start in starts
    )


def score_directly(
    index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes, model: Model | None = None
) -> pl.DataFrame:
    """Return `query`, `record`, `score`, `similarity`, `coverage` and `wording_evidence`."""
    return find_candidates(index, texts, rows).select(
        *PAIR,
        "wording_evidence",
        "same_companion",
        score=apply_model(model or load_models()[0], DIRECT_FEATURES),
        # A pair of words needs both, so a share of phrases is about the square of one of words.
        similarity=pl.max_horizontal("phrase_similarity", pl.col("root_similarity") ** 2),
        coverage=pl.max_horizontal(pl.col("phrase_coverage").sqrt(), "root_coverage").clip(0, 1),
    )


class NeighborGraph:
    """The direct matches of the records of `index`, each found when it is first needed.

    `min_score` is what a record that is reached through them needs to be listed.
    """

    def __init__(
        self, index: CorpusIndex, min_score: float = 0, model: Model | None = None
    ) -> None:
        self.index = index
        self.min_score = min_score
        self._model = model
        self._is_expanded = np.zeros(len(index.records), np.bool_)
        self._edges: list[pl.DataFrame] = []

    def find_edges(self, seeds: Indexes) -> pl.DataFrame:
        """Return `seed`, `record`, `edge_score`, `edge_similarity` and `is_wording` for `seeds`."""
        missing = np.unique(seeds[~self._is_expanded[seeds]])
        if len(missing) or not self._edges:
            self._is_expanded[missing] = True
            matches = score_directly(self.index, self.index.texts, missing, self._model)
            is_edge = (pl.col("score") >= _MIN_EDGE_SCORE) & (pl.col("query") != pl.col("record"))
            self._edges.append(
                matches.filter(is_edge).select(
                    "record",
                    seed="query",
                    edge_score="score",
                    edge_similarity="similarity",
                    is_wording=IS_WORDING,
                )
            )
        return pl.concat(self._edges)


def add_paths(
    graph: NeighborGraph,
    texts: AnalyzedTexts,
    direct: pl.DataFrame,
    scored: pl.DataFrame,
    seed_rule: tuple[int, float],
) -> pl.DataFrame:
    """Return features for the pairs of `direct` and those reached through the best of `scored`."""
    seed_count, min_score = seed_rule
    seeds = _select_seeds(graph, texts, scored.filter(pl.col("score") >= min_score), seed_count)
    seeds = seeds.with_columns(total=pl.sum("score").over("query") + 1)
    path = (pl.col("score") * pl.col("edge_score")).cast(pl.Float64)
    paths = (
        seeds.join(graph.find_edges(seeds["seed"].to_numpy()), on="seed")
        .with_columns(path=path, path_similarity=pl.col("similarity") * pl.col("edge_similarity"))
        .group_by(PAIR)
        .agg(
            pl.max("path_similarity"),
            pl.first("total"),
            best_path=pl.max("path"),
            path_sum=pl.sum("path"),
        )
        .with_columns(mean_path=pl.col("path_sum") / pl.col("total"))
    )
    pairs = (
        direct.rename({"score": "direct_score"})
        .drop("same_companion")
        .join(paths, on=PAIR, how="full", coalesce=True)
        .fill_null(0)
        .with_columns(
            similarity=pl.when(IS_WORDING)
            .then("similarity")
            .otherwise(pl.max_horizontal("similarity", "path_similarity"))
        )
    )
    return _add_route_features(pairs, graph.index, texts.narrators)


def score_indirectly(
    graph: NeighborGraph, texts: AnalyzedTexts, direct: pl.DataFrame
) -> pl.DataFrame:
    """Rescore and extend `direct`, whose former score is kept as `direct_score`.

    `is_agreed` marks a record that shares phrases with the text, and is a parallel by wording of
    several of the text's own.
    """
    scored = direct
    for seed_rule, model in zip(SEED_RULES, load_models()[1:], strict=True):
        scored = add_paths(graph, texts, direct, scored, seed_rule)
        scored = scored.with_columns(score=apply_model(model, INDIRECT_FEATURES))
    # Another Companion's narration is seldom a seed, so it is followed by its wording.
    seeds = _select_seeds(graph, texts, direct.filter(IS_WORDING), _WORDING_SEED_COUNT)
    agreed = (
        seeds.with_columns(seed_count=pl.len().over("query"))
        .join(graph.find_edges(seeds["seed"].to_numpy()).filter("is_wording"), on="seed")
        .group_by(PAIR)
        .agg(is_agreed=pl.len() >= (pl.first("seed_count") * _MIN_AGREEING_SHARE).clip(2))
    )
    return scored.join(agreed, on=PAIR, how="left").select(
        *direct.columns,
        "direct_score",
        is_agreed=pl.col("is_agreed").fill_null(False) & (pl.col("wording_evidence") > 0),
    )


def _select_seeds(
    graph: NeighborGraph, texts: AnalyzedTexts, pairs: pl.DataFrame, seed_count: int
) -> pl.DataFrame:
    is_query = (pl.col("query") == pl.col("record")) & (texts is graph.index.texts)
    return (
        pairs.filter(~is_query)
        .sort("query", "score", "record", descending=[False, True, False])
        .filter(pl.int_range(pl.len()).over("query") < seed_count)
        .select("query", "score", "similarity", seed="record")
    )


def _describe_overlaps(
    overlaps: Overlaps, rows: Indexes, shared: Weights, prefix: str
) -> pl.DataFrame:
    shorter = np.minimum(overlaps.query_weights, overlaps.record_weights)
    longer = np.maximum(overlaps.query_weights, overlaps.record_weights)
    overlap = np.minimum(shared / shorter, 1)
    return pl.DataFrame(
        {
            "query": rows[overlaps.queries].astype(np.int32),
            "record": overlaps.records.astype(np.int32),
            f"{prefix}_weight": shared,
            f"{prefix}_overlap": overlap,
            f"{prefix}_coverage": shared / overlaps.query_weights,
            f"{prefix}_similarity": overlap * (shorter / longer) ** (1 - _SHORTER_TEXT_EXPONENT),
        }
    )


def _find_batch(index: CorpusIndex, texts: AnalyzedTexts, rows: Indexes) -> pl.DataFrame:
    phrases = match_phrases(index, texts, rows, _MIN_PHRASE_WEIGHT)
    by_wording = (
        _describe_overlaps(phrases, rows, phrases.shared, "phrase")
        .with_columns(wording_evidence=pl.col("phrase_similarity") * pl.col("phrase_weight").sqrt())
        .filter(pl.col("wording_evidence") >= _MIN_CANDIDATE_EVIDENCE)
    )
    narrators = texts.narrators[rows]
    routes = match_routes(index, texts, rows, narrators, _MIN_ROUTE_WEIGHT)
    ours = narrators[routes.queries, :ROUTE_LEVELS]
    is_shared = _compare_narrators(ours, index.texts.narrators[routes.records, :ROUTE_LEVELS])
    repeats = np.maximum(is_shared.sum(axis=1, dtype=np.float32), 1)
    by_route = _describe_overlaps(routes, rows, routes.shared / repeats, "root").filter(
        pl.col("root_similarity") >= _MIN_ROOT_SIMILARITY
    )
    pairs = by_wording.join(by_route, on=PAIR, how="full", coalesce=True).fill_null(0)
    return _add_route_features(pairs, index, texts.narrators)


def _compare_narrators(ours: Hashes, theirs: Hashes) -> np.ndarray:
    """Return whether each key of `ours` is anywhere in the same row of `theirs`."""
    is_shared = np.zeros(ours.shape, np.bool_)
    for level in range(theirs.shape[1]):
        is_shared |= ours == theirs[:, level, None]
    return is_shared & (ours != 0)


def _add_route_features(pairs: pl.DataFrame, index: CorpusIndex, narrators: Hashes) -> pl.DataFrame:
    queries, query_ids = np.unique(pairs["query"].to_numpy(), return_inverse=True)
    counts = count_narrators(index, narrators[queries])
    rarity = np.log(_COMMONEST_NARRATOR_COUNT / counts.clip(3, _COMMONEST_NARRATOR_COUNT))
    ours, theirs = narrators[queries][query_ids], index.texts.narrators[pairs["record"].to_numpy()]
    is_shared = _compare_narrators(ours, theirs)
    return pairs.with_columns(
        same_companion=(ours[:, 0] == theirs[:, 0]) & is_shared[:, 0],
        shares_narrator=is_shared.any(axis=1),
        route_rarity=(rarity[query_ids] * is_shared).sum(axis=1),
    )
