"""Scoring a test on one attribute by information gain and gain ratio (Quinlan's C4.5)."""

from dataclasses import dataclass

import numpy as np

from silsilah.learn.attributes import Attribute, Cases, Floats, sum_weights
from silsilah.learn.tree import TOLERANCE

# Each side of a threshold needs a tenth of the cases per class, but never more than this.
_MAX_MIN_CASES = 25.0


@dataclass(frozen=True)
class Split:
    """A test's gain in bits per case. A numeric one cuts between the two values of `between`."""

    attribute: int
    gain: float
    gain_ratio: float
    between: tuple[float, float] | None = None


def find_best_split(
    cases: Cases, index: int, attribute: Attribute, min_cases: float, resolution: float = 0.0
) -> Split | None:
    """The best test on an attribute that leaves `min_cases` in two branches, if there is one.

    No threshold falls between numbers that differ by `resolution` or less.
    """
    values = cases.column(index)
    known = ~np.isnan(values)
    total = float(cases.weights.sum())
    values, weights, labels = values[known], cases.weights[known], cases.labels[cases.rows[known]]
    if attribute.values is not None:
        cells = values.astype(np.intp) * cases.class_count + labels
        table = sum_weights(cells, weights, len(attribute.values) * cases.class_count)
        table = table.reshape(-1, cases.class_count)
        if (table.sum(axis=1) > min_cases - TOLERANCE).sum() < 2:
            return None
        gain = (
            float(_compute_information(table.sum(axis=0)) - _compute_information(table).sum())
            / total
        )
        return _score_split(index, gain, table.sum(axis=1), total)

    order = np.argsort(values)
    values = values[order]
    ends = np.flatnonzero(values[:-1] + resolution < values[1:])
    if not len(ends):
        return None
    running = np.zeros((len(values), cases.class_count))
    running[np.arange(len(values)), labels[order]] = weights[order]
    running = running.cumsum(axis=0)
    whole, sizes = running[-1], weights[order].cumsum()
    least = max(min_cases, min(0.1 * sizes[-1] / cases.class_count, _MAX_MIN_CASES))
    ends = ends[np.minimum(sizes[ends], sizes[-1] - sizes[ends]) > least - TOLERANCE]
    if not len(ends):
        return None
    below = running[ends]
    gains = (
        _compute_information(whole)
        - _compute_information(below)
        - _compute_information(whole - below)
    ) / total
    best = int(np.argmax(gains >= gains.max() - TOLERANCE))
    # Naming one threshold among many costs bits, or numbers would always beat names.
    gain = float(gains[best] - np.log2(len(ends)) / total)
    if gain < TOLERANCE:
        return None
    end = ends[best]
    branches = np.array([sizes[end], sizes[-1] - sizes[end]])
    return _score_split(index, gain, branches, total, (float(values[end]), float(values[end + 1])))


def _score_split(
    index: int,
    gain: float,
    branches: Floats,
    total: float,
    between: tuple[float, float] | None = None,
) -> Split:
    if gain * total < TOLERANCE:
        return Split(index, 0.0, 0.0, between)
    # The cases without a value count as one more branch.
    spread = float(_compute_information(np.append(branches, total - branches.sum()))) / total
    return Split(index, gain, gain / spread, between)


def _compute_information(weights: Floats) -> Floats:
    """Entropy in bits times total weight, along the last axis."""
    bits: Floats = _multiply_by_log(weights.sum(axis=-1)) - _multiply_by_log(weights).sum(axis=-1)
    return bits


def _multiply_by_log(weights: Floats) -> Floats:
    return weights * np.log2(np.where(weights < TOLERANCE, 1.0, weights))
