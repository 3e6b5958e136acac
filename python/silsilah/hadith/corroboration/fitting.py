"""Fitting the weights of `ranking.py` to the narrations that a printed edition numbers as one.

Abd al-Baqi gives one number to all of Muslim's narrations of a hadith, and letters to its parts.
"""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from silsilah.hadith.corroboration.ranking import (
    DIRECT_FEATURES,
    INDIRECT_FEATURES,
    PAIR,
    PARAMETERS_PATH,
    SEED_RULES,
    Model,
    NeighborGraph,
    add_paths,
    apply_model,
    find_candidates,
    score_directly,
)
from silsilah.hadith.search import CorpusIndex, load_index
from silsilah.hadith.sources import add_citations
from silsilah.storage.atomic import FilePath, atomic_path

_FORMAT_VERSION = 1


def load_numbered_groups(index: CorpusIndex) -> pl.DataFrame:
    """Return `record` and `group` for the book of `index` that has most lettered numbers.

    Even groups are for fitting, and odd ones for measuring.
    """
    records = add_citations(index.records).with_columns(
        record=pl.int_range(pl.len(), dtype=pl.Int32)
    )
    book = records.filter(pl.col("citation").str.contains(r"\d[a-z]"))["book"].mode()[0]
    group = pl.col("citation").str.extract(r":(\d+)").cast(pl.Int32)
    return records.filter(book=book).select("record", group=group).drop_nulls()


def fit_parameters(output_directory: FilePath) -> Path:
    """Fit the ranking models, write them into `output_directory` and return the file's path."""
    index = load_index()
    groups = load_numbered_groups(index)
    rows = groups.filter(pl.col("group") % 2 == 0)["record"].to_numpy()
    models = [_fit_model(find_candidates(index, index.texts, rows), groups, DIRECT_FEATURES)]
    graph = NeighborGraph(index, model=models[0])
    direct = scored = score_directly(index, index.texts, rows, models[0])
    for seed_rule in SEED_RULES:
        scored = add_paths(graph, index.texts, direct, scored, seed_rule)
        models.append(_fit_model(scored, groups, INDIRECT_FEATURES))
        scored = scored.with_columns(score=apply_model(models[-1], INDIRECT_FEATURES))
    path = Path(output_directory, PARAMETERS_PATH.name)
    document = json.dumps({"version": _FORMAT_VERSION, "models": models}, indent=2)
    with atomic_path(path) as temporary:
        Path(temporary).write_text(f"{document}\n", encoding="utf-8")
    return path


def _fit_model(pairs: pl.DataFrame, groups: pl.DataFrame, features: Mapping[str, pl.Expr]) -> Model:
    from sklearn.linear_model import LogisticRegression

    labelled = (
        pairs.filter(pl.col("query") != pl.col("record"))
        .join(groups, on="record")
        .join(groups, left_on="query", right_on="record", suffix="_of_query")
        .sort(PAIR)
    )
    inputs = labelled.select(**features).to_numpy().astype(np.float64)
    labels = labelled["group"] == labelled["group_of_query"]
    fitted = LogisticRegression(max_iter=1000).fit(inputs, labels.to_numpy())
    weights = [*fitted.coef_[0], fitted.intercept_[0]]
    return {
        name: round(float(weight), 2)
        for name, weight in zip([*features, "intercept"], weights, strict=True)
    }
