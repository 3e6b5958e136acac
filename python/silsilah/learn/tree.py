"""A grown decision tree: predicting with it, reading it as rules, and storing it as plain data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from silsilah.learn.attributes import Attribute, Floats, Indices

TOLERANCE = 1e-6
"""Weights and gains that differ by less are equal: fractional cases leave rounding dust."""


@dataclass
class Node:
    """The training weight of each class here and, unless a leaf, a test with a child per outcome.

    A numeric test has a threshold and two children, at most and above. A nominal test has a child
    for each value.
    """

    weights: Floats
    attribute: int = 0
    threshold: float | None = None
    children: list[Node] = field(default_factory=list)

    @property
    def total(self) -> float:
        return float(self.weights.sum())

    @property
    def errors(self) -> float:
        """The weight that this node would misclassify as a leaf."""
        return self.total - float(self.weights.max())

    def outcomes(self, values: Floats) -> Indices:
        """The child that each value leads to, or -1 where it is missing."""
        outcome = values if self.threshold is None else values > self.threshold
        return np.where(np.isnan(values), -1, outcome).astype(np.intp)


def distribute_cases(
    outcomes: Indices, weights: Floats, shares: Floats
) -> Iterator[tuple[Indices, Floats]]:
    """Each branch's cases, as positions and weights: its own, and its share of the undecided."""
    order = np.argsort(outcomes, kind="stable")
    bounds = np.searchsorted(outcomes[order], np.arange(len(shares) + 1)).tolist()
    undecided = order[: bounds[0]]
    for share, start, end in zip(shares, bounds, bounds[1:], strict=False):
        node_distribution = order[start:end]
        if share > TOLERANCE and len(undecided):
            parts = weights[undecided] * share
            yield (
                np.concatenate([node_distribution, undecided]),
                np.concatenate([weights[node_distribution], parts]),
            )
        else:
            yield node_distribution, weights[node_distribution]


def likeliest(weights: Floats) -> Indices:
    """The heaviest class along the last axis; the first wins a tie."""
    best: Indices = (weights >= weights.max(axis=-1, keepdims=True) - TOLERANCE).argmax(axis=-1)
    return best


@dataclass(frozen=True)
class Tree:
    """A tree with the names of its attributes and classes. Using it needs no scikit-learn."""

    root: Node
    attributes: tuple[Attribute, ...]
    classes: tuple[str, ...]

    def probabilities(self, matrix: Floats) -> Floats:
        """Class shares per row. A missing value follows every branch, as the training cases did."""
        result = np.zeros((len(matrix), len(self.classes)))
        pending = [(self.root, self.root, np.arange(len(matrix)), np.ones(len(matrix)))]
        while pending:
            node, parent, rows, weights = pending.pop()
            if not node.children:
                judge = node if node.total > TOLERANCE else parent
                result[rows] += np.outer(weights, judge.weights / judge.total)
                continue
            shares = np.array([child.total for child in node.children])
            outcomes = node.outcomes(matrix[rows, node.attribute])
            parts = distribute_cases(outcomes, weights, shares / shares.sum())
            for child, (positions, part) in zip(node.children, parts, strict=True):
                if len(positions):
                    pending.append((child, node, rows[positions], part))
        return result

    def explain(self, row: Floats) -> str:
        """The tests that one row passes, up to the first value that it lacks."""
        node, steps = self.root, []
        while node.children:
            outcome = int(node.outcomes(row[[node.attribute]])[0])
            if outcome < 0:
                name = self.attributes[node.attribute].name
                steps.append(f"{name} is unknown, so its branches are averaged")
                break
            steps.append(self.condition(node, outcome))
            node = node.children[outcome]
        return " and ".join(steps) or "always"

    def outcome_name(self, node: Node, outcome: int) -> str:
        values = self.attributes[node.attribute].values
        if values is not None:
            return f"= {values[outcome]}"
        return f"{'>' if outcome else '<='} {node.threshold:.12g}"

    def condition(self, node: Node, outcome: int) -> str:
        return f"{self.attributes[node.attribute].name} {self.outcome_name(node, outcome)}"

    def verdict(self, node: Node) -> str:
        return self.classes[int(likeliest(node.weights))]

    def rules(self) -> pl.DataFrame:
        """One rule per leaf that training reached: `rule`, `class`, `cases` and `errors`."""
        rows = [
            (" and ".join(path.values()) or "always", self.verdict(leaf), leaf.total, leaf.errors)
            for path, leaf in self._iter_leaves(self.root, {})
            if leaf.total > TOLERANCE
        ]
        frame = pl.DataFrame(rows, schema=["rule", "class", "cases", "errors"], orient="row")
        return frame.with_columns(pl.col("cases", "errors").round(2))

    def _iter_leaves(
        self, node: Node, path: dict[tuple[int, int], str]
    ) -> Iterator[tuple[dict[tuple[int, int], str], Node]]:
        if not node.children:
            yield path, node
        for outcome, child in enumerate(node.children):
            # A later bound on the same side of the same number is tighter, so it replaces it.
            step = {(node.attribute, outcome): self.condition(node, outcome)}
            yield from self._iter_leaves(child, path | step)

    def to_data(self) -> dict[str, Any]:
        """The tree as lists, dictionaries, text and numbers, fit for JSON."""
        return {
            "classes": list(self.classes),
            "attributes": [
                {"name": each.name, "values": None if each.values is None else list(each.values)}
                for each in self.attributes
            ],
            "root": _serialize_node(self.root),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Tree:
        """The inverse of `to_data`. Raises KeyError, TypeError or ValueError if it is no tree."""
        classes = tuple(map(str, data["classes"]))
        attributes = tuple(
            Attribute(each["name"], None if each["values"] is None else tuple(each["values"]))
            for each in data["attributes"]
        )
        root = _deserialize_node(data["root"], attributes, len(classes))
        if root.total <= TOLERANCE:
            raise ValueError("the tree has no cases")
        return cls(root, attributes, classes)


def _serialize_node(node: Node) -> dict[str, Any]:
    data: dict[str, Any] = {"weights": node.weights.tolist()}
    if node.children:
        data |= {"attribute": node.attribute, "threshold": node.threshold}
        data["children"] = [_serialize_node(child) for child in node.children]
    return data


def _deserialize_node(
    data: dict[str, Any], attributes: tuple[Attribute, ...], classes: int
) -> Node:
    weights = np.array(data["weights"], dtype=np.float64)
    if weights.shape != (classes,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("a node needs one weight for each class")
    if "children" not in data:
        return Node(weights)
    if data["attribute"] not in range(len(attributes)):
        raise ValueError("a node tests an attribute that is not listed")
    values = attributes[data["attribute"]].values
    children = [_deserialize_node(child, attributes, classes) for child in data["children"]]
    if len(children) != (2 if values is None else len(values)):
        raise ValueError("a node needs one child for each outcome of its test")
    if min(weights.sum(), sum(child.total for child in children)) <= TOLERANCE:
        raise ValueError("a node with a test has no cases")
    threshold = float(data["threshold"]) if values is None else None
    return Node(weights, data["attribute"], threshold, children)
