"""Gradient-boosted trees as plain arrays, so that prediction needs only NumPy."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

if TYPE_CHECKING:
    from sklearn.ensemble import HistGradientBoostingClassifier

_BATCH_SIZE = 2000
"""Rows are predicted in batches, which keeps the matrix of rows by trees in the CPU's cache."""


def export_trees(classifier: HistGradientBoostingClassifier) -> pl.DataFrame:
    """Return a row for each node of a binary classifier, in depth-first order of each tree.

    A leaf has `feature` -1, and its log odds as `value`. Another node has its threshold as `value`.
    Its left child is the next row, and its right child is `right_offset` rows on.
    """
    trees = [predictor.nodes for (predictor,) in classifier._predictors]
    nodes = np.concatenate(trees)
    indices = np.concatenate([np.arange(len(tree)) for tree in trees])
    is_leaf = nodes["is_leaf"].astype(bool)
    intercept = classifier._baseline_prediction.item() / len(trees)
    leaf_values = (nodes["value"] + intercept).astype(np.float16)
    return pl.DataFrame(
        {
            "is_root": indices == 0,
            "feature": np.where(is_leaf, -1, nodes["feature_idx"]).astype(np.int16),
            "value": np.where(is_leaf, leaf_values, nodes["num_threshold"]).astype(np.float32),
            "right_offset": np.where(is_leaf, 0, nodes["right"] - indices).astype(np.uint8),
            "is_missing_left": nodes["missing_go_to_left"].astype(bool) & ~is_leaf,
        }
    )


def predict_log_odds(nodes: pl.DataFrame, features: NDArray[np.float32]) -> NDArray[np.float64]:
    """Return the log odds of the positive class for each row of `features`, with NaN for null."""
    feature, value = nodes["feature"].to_numpy(), nodes["value"].to_numpy()
    right_offset = nodes["right_offset"].to_numpy()
    is_missing_left = nodes["is_missing_left"].to_numpy()
    roots = np.flatnonzero(nodes["is_root"].to_numpy())
    log_odds = np.zeros(len(features))
    for start in range(0, len(features), _BATCH_SIZE):
        batch = features[start : start + _BATCH_SIZE]
        current = np.tile(roots, len(batch))
        active = np.flatnonzero(feature[current] >= 0)
        while len(active):
            node = current[active]
            inputs = batch[active // len(roots), feature[node]]
            is_left = np.where(np.isnan(inputs), is_missing_left[node], inputs <= value[node])
            current[active] = node = node + np.where(is_left, 1, right_offset[node])
            active = active[feature[node] >= 0]
        log_odds[start : start + len(batch)] = value[current].reshape(len(batch), -1).sum(axis=1)
    return log_odds
