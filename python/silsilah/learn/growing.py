"""Growing a full tree from the top down."""

from collections.abc import Sequence

import numpy as np

from silsilah.learn.attributes import Attribute, Cases, Floats, sum_weights
from silsilah.learn.splits import Split, find_best_split
from silsilah.learn.tree import TOLERANCE, Node, distribute_cases

# A nominal attribute with this many values per case is nearly a row number. Its gain is no
# standard for the others.
_MANY_VALUES_RATIO = 0.3
_GAIN_TOLERANCE = 1e-3
_RESOLUTION = 1e-5
# Pruning, drawing and saving recurse, and must stay within Python's limit.
_MAX_DEPTH = 200


def partition_cases(node: Node, cases: Cases, branch_count: int) -> list[Cases]:
    """The cases of each branch. Those without the tested value go down all, in proportion."""
    outcomes = node.outcomes(cases.column(node.attribute))
    shares = sum_weights(outcomes + 1, cases.weights, branch_count + 1)[1:]
    if shares.sum() < TOLERANCE:
        shares = np.ones(branch_count)
    parts = distribute_cases(outcomes, cases.weights, shares / shares.sum())
    return [cases.subset(positions, weights) for positions, weights in parts]


def grow_tree(training: Cases, attributes: Sequence[Attribute], min_cases: float) -> Node:
    """Splits until each leaf is pure or too small, or no test gains anything."""
    many = _MANY_VALUES_RATIO * float(training.weights.sum())
    ordinary = [each.values is None or len(each.values) < many - TOLERANCE for each in attributes]
    sets_standard = ordinary if any(ordinary) else [True] * len(attributes)
    seen = [np.unique(training.column(index)) for index in range(len(attributes))]
    resolutions = [_compute_resolution(values) for values in seen]

    root = Node(training.class_weights())
    pending = [(root, training, 0)]
    while pending:
        node, cases, depth = pending.pop()
        if node.total < 2 * min_cases - TOLERANCE or node.errors < TOLERANCE:
            continue
        tried = (
            find_best_split(cases, index, attribute, min_cases, resolutions[index])
            for index, attribute in enumerate(attributes)
        )
        split = _choose_split([split for split in tried if split], sets_standard)
        if split is None:
            continue
        if depth == _MAX_DEPTH:
            raise ValueError(
                f"The tree grew over {_MAX_DEPTH} tests deep, last on "
                f'"{attributes[split.attribute].name}". Remove that column if it is a row number, '
                "or raise min_cases."
            )
        node.attribute = split.attribute
        if split.between:
            # The threshold is a value from the table: the last one up to the middle of the gap.
            low, high = split.between
            middle = min(low + (high - low) * (0.5 + 1e-9), np.nextafter(high, low))
            values = seen[split.attribute]
            node.threshold = float(values[np.searchsorted(values, middle, side="right") - 1])
        names = attributes[split.attribute].values
        for part in partition_cases(node, cases, 2 if names is None else len(names)):
            node.children.append(Node(part.class_weights()))
            pending.append((node.children[-1], part, depth + 1))
    return root


def _compute_resolution(distinct: Floats) -> float:
    """J48 never cuts between very close numbers. Nor do we, unless the column is that fine."""
    gaps = np.diff(distinct)
    return _RESOLUTION if (gaps > _RESOLUTION).sum() > (gaps <= _RESOLUTION).sum() else 0.0


def _choose_split(splits: list[Split], sets_standard: list[bool]) -> Split | None:
    """The best gain ratio among tests of at least average gain; ratio alone favours slivers."""
    gains = [split.gain for split in splits if sets_standard[split.attribute]]
    if not gains:
        return None
    enough = sum(gains) / len(gains) - _GAIN_TOLERANCE
    best, best_ratio = None, 0.0
    for split in splits:
        if split.gain >= enough and split.gain_ratio > best_ratio + TOLERANCE:
            best, best_ratio = split, split.gain_ratio
    return best
