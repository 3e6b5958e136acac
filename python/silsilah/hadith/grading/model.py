"""Predict al-Albani's verdict from the evidence, before the conditions are applied."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah.hadith.grading.evidence import Evidence
from silsilah.hadith.grading.features import (
    compute_chain_features,
    compute_forgery_features,
    compute_verdict_features,
)
from silsilah.hadith.grading.parameters import Parameters
from silsilah.hadith.grading.trees import predict_log_odds
from silsilah.hadith.schema import Grade

PROBABILITY_COLUMNS = tuple(f"p_{grade.value}" for grade in Grade)
TARGET_SCHOLAR_FEATURE = "is_target_scholar"
"""Training marks whose verdict a row is. Prediction always asks for the target scholar's."""
TARGETS = ("weak", "hasan")
"""The two ensembles: weak against accepted, and among the accepted, hasan against sahih."""

WEAK_THRESHOLD = 0.42
"""Below one half, since accepting a weak hadith is the worse error."""
HASAN_THRESHOLD = 0.36
"""Below one half, since hasan is the rarer class and would otherwise seldom be predicted."""


def predict_grades(evidence: Evidence, parameters: Parameters) -> pl.DataFrame:
    """Return `row`, `grade` and `PROBABILITY_COLUMNS` for each text that has a chain.

    A record of a graded collection is predicted by the member that was fitted without that
    collection, and any other text by the mean of all members.
    """
    table = (
        compute_chain_features(evidence)
        .join(compute_verdict_features(evidence, parameters.verdict_counts), on="row")
        .join(evidence.retrieval.own_records.select("row", "book"), on="row", how="left")
        .with_columns(pl.lit(True).alias(TARGET_SCHOLAR_FEATURE))
        .sort("row")
    )
    features = convert_to_matrix(table, parameters.features["name"].to_list())
    forgery_features = (
        table.select("row")
        .join(compute_forgery_features(evidence), on="row", how="left", maintain_order="left")
        .with_columns(intercept=1)
    )
    members = parameters.forgery_weights["without"]
    is_unseen = ~table["book"].is_in(members.implode()).fill_null(False)
    log_odds = {target: np.zeros(len(table)) for target in (*TARGETS, "forged")}
    for weights in parameters.forgery_weights.iter_rows(named=True):
        without = weights.pop("without")
        share = (table["book"].eq_missing(without) + is_unseen / len(members)).to_numpy()
        rows = np.flatnonzero(share)
        for target in TARGETS:
            nodes = parameters.trees.filter(without=without, target=target)
            log_odds[target][rows] += share[rows] * predict_log_odds(nodes, features[rows])
        inputs = convert_to_matrix(forgery_features, list(weights))
        log_odds["forged"] += share * (inputs @ np.array(list(weights.values())))
    # With no accused narrator the forgery features are null, and the probability is 0.
    weak, hasan, forged = (np.nan_to_num(1 / (1 + np.exp(-each))) for each in log_odds.values())
    return table.select("row").hstack(combine_probabilities(weak, hasan, forged))


def convert_to_matrix(table: pl.DataFrame, names: list[str]) -> NDArray[np.float32]:
    """Return the columns `names`, rounded so that the order of a sum cannot change a prediction."""
    return table.select(pl.col(names).cast(pl.Float64).round(4).cast(pl.Float32)).to_numpy(
        order="c"
    )


def combine_probabilities(
    weak: NDArray[np.float64], hasan: NDArray[np.float64], forged: NDArray[np.float64]
) -> pl.DataFrame:
    """Convert P(weak), P(hasan | accepted) and P(forged | weak) to a grade and probabilities."""
    shares = [(1 - weak) * (1 - hasan), (1 - weak) * hasan, weak * (1 - forged), weak * forged]
    index = np.where(weak > WEAK_THRESHOLD, 2 + (forged > 0.5), hasan > HASAN_THRESHOLD)
    grades = pl.Series("grade", [grade.value for grade in Grade]).gather(index)
    return pl.DataFrame([grades, *map(pl.Series, PROBABILITY_COLUMNS, shares, strict=True)])
