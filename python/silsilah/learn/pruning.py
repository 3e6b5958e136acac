"""Error-based pruning: replace a subtree by a leaf, or by its largest branch, if no worse."""

from math import sqrt
from statistics import NormalDist

from silsilah.learn.attributes import Cases
from silsilah.learn.growing import partition_cases
from silsilah.learn.tree import TOLERANCE, Node

# The simpler tree is kept unless it is expected to make this many more errors.
_SIMPLICITY_BONUS = 0.1 + TOLERANCE
_ERROR_TOLERANCE = 1e-3


def prune_tree(root: Node, cases: Cases, confidence: float) -> None:
    """Prunes in place. `cases` are those that the tree was grown on."""
    _collapse_redundant_splits(root)
    _prune_node(root, cases, confidence)


def estimate_errors(total: float, errors: float, confidence: float) -> float:
    """A pessimistic count of a leaf's errors: the upper confidence limit of a binomial."""
    if total < TOLERANCE:
        return 0.0
    if errors < 1:
        # The normal approximation fails here. The limit is exact for none, and interpolated.
        for_none = total * (1 - float(confidence ** (1 / total)))
        for_one = max(estimate_errors(total, 1, confidence), 1)
        return for_none + errors * (for_one - for_none)
    if errors + 0.5 >= total:
        return total
    z = NormalDist().inv_cdf(1 - confidence)
    corrected = errors + 0.5
    margin = z * sqrt(corrected * (1 - corrected / total) + z * z / 4)
    return total * (corrected + z * z / 2 + margin) / (total + z * z)


def _collapse_redundant_splits(node: Node) -> float:
    """Makes a leaf of every subtree that saves no training error. Returns the errors as grown."""
    if not node.children:
        return node.errors
    errors = sum(_collapse_redundant_splits(child) for child in node.children)
    if errors >= node.errors - _ERROR_TOLERANCE:
        node.children = []
    return errors


def _prune_node(node: Node, cases: Cases, confidence: float) -> float:
    """Prunes from the leaves up, and returns the errors expected of what is left."""
    node.weights = cases.class_weights()
    as_leaf = estimate_errors(node.total, node.errors, confidence)
    while node.children:
        parts = partition_cases(node, cases, len(node.children))
        as_tree = sum(
            _prune_node(child, part, confidence)
            for child, part in zip(node.children, parts, strict=True)
        )
        most = max(child.total for child in node.children)
        largest = [child for child in node.children if child.total > most - TOLERANCE][-1]
        as_raised = _estimate_subtree_errors(largest, cases, confidence)
        if as_leaf < min(as_tree, as_raised) + _SIMPLICITY_BONUS:
            node.children = []
        elif as_raised < as_tree + _SIMPLICITY_BONUS:
            node.attribute, node.threshold = largest.attribute, largest.threshold
            node.children = largest.children
        else:
            return as_tree
    return as_leaf


def _estimate_subtree_errors(node: Node, cases: Cases, confidence: float) -> float:
    """The errors expected of a subtree if it were given these cases."""
    if not node.children:
        leaf = Node(cases.class_weights())
        return estimate_errors(leaf.total, leaf.errors, confidence)
    parts = partition_cases(node, cases, len(node.children))
    return sum(
        _estimate_subtree_errors(child, part, confidence)
        for child, part in zip(node.children, parts, strict=True)
    )
