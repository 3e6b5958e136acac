"""Laying out a directed graph in layers, top-down, with few crossings (Sugiyama's method)."""

from bisect import bisect, insort
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import fmean
from typing import NamedTuple

SWEEPS = 6
GAP = 16.0

type Adjacency = list[list[int]]


class Layout(NamedTuple):
    """Points are the nodes and then the bends of long edges. A route is an edge's points."""

    x: list[float]
    layer: list[int]
    routes: list[list[int]]


def compute_layout(widths: Sequence[float], edges: Sequence[tuple[int, int]]) -> Layout:
    """Place nodes of these `widths` without overlap. Edges point down unless they close a cycle."""
    layer = _assign_layers(len(widths), edges)
    routes = []
    for source, target in edges:
        step = 1 if layer[target] > layer[source] else -1
        between = range(layer[source] + step, layer[target], step)
        routes.append([source, *range(len(layer), len(layer) + len(between)), target])
        layer.extend(between)
    above: Adjacency = [[] for _ in layer]
    below: Adjacency = [[] for _ in layer]
    for route in routes:
        for upper, lower in pairwise(sorted(route, key=layer.__getitem__)):
            above[lower].append(upper)
            below[upper].append(lower)
    rows: list[list[int]] = [[] for _ in range(max(layer, default=-1) + 1)]
    for point, level in enumerate(layer):
        rows[level].append(point)
    sizes = [*widths, *[0.0] * (len(layer) - len(widths))]
    return Layout(
        _assign_coordinates(_minimize_crossings(rows, above, below), sizes, above, below),
        layer,
        routes,
    )


def _assign_layers(count: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    targets: Adjacency = [[] for _ in range(count)]
    for source, target in edges:
        targets[source].append(target)
    order = _sort_depth_first(targets)
    position = {node: index for index, node in enumerate(order)}
    forward_edges = [
        [t for t in targets[node] if position[t] > position[node]] for node in range(count)
    ]
    layer = [0] * count
    for node in order:
        for target in forward_edges[node]:
            layer[target] = max(layer[target], layer[node] + 1)
    # A path that starts late is put in the layer above the node that it joins.
    for node in order:
        if layer[node] == 0 and forward_edges[node]:
            layer[node] = min(layer[target] for target in forward_edges[node]) - 1
    return layer


def _sort_depth_first(targets: Adjacency) -> list[int]:
    """An order in which only the edges that close a cycle point backwards."""
    finished, seen = [], set()
    stack = [(-1, iter(range(len(targets))))]
    while stack:
        node = next((target for target in stack[-1][1] if target not in seen), None)
        if node is None:
            finished.append(stack.pop()[0])
        else:
            seen.add(node)
            stack.append((node, iter(targets[node])))
    return finished[-2::-1]


def _minimize_crossings(
    rows: list[list[int]], above: Adjacency, below: Adjacency
) -> list[list[int]]:
    """Sort each row by where its neighbors are, down and up in turn, and keep the best."""
    position = {point: index for row in rows for index, point in enumerate(row)}
    orderings = []
    for sweep in range(SWEEPS + 1):
        neighbors = below if sweep % 2 else above
        for row in rows[::-1] if sweep % 2 else rows:
            barycenter = {p: fmean([position[n] for n in neighbors[p] or [p]]) for p in row}
            row.sort(key=barycenter.__getitem__)
            position.update((point, index) for index, point in enumerate(row))
        crossings = sum(_count_crossings(row, below, position) for row in rows)
        orderings.append((crossings, [row.copy() for row in rows]))
    return min(orderings, key=lambda ordering: ordering[0])[1]


def _count_crossings(row: list[int], below: Adjacency, position: dict[int, int]) -> int:
    count = 0
    ends: list[int] = []
    for point in row:
        for end in sorted(position[lower] for lower in below[point]):
            count += len(ends) - bisect(ends, end)
            insort(ends, end)
    return count


def _assign_coordinates(
    rows: list[list[int]], sizes: list[float], above: Adjacency, below: Adjacency
) -> list[float]:
    """Move each point towards its neighbors. The last sweep centers sources over targets."""
    x = [0.0] * len(sizes)
    for sweep in range(SWEEPS):
        for row in rows[::-1] if sweep % 2 else rows:
            adjacent_points = [
                (below if sweep % 2 else above)[p] or above[p] or below[p] or [p] for p in row
            ]
            targets = [fmean([x[other] for other in points]) for points in adjacent_points]
            for point, center in zip(row, _pack_row(targets, [sizes[p] for p in row]), strict=True):
                x[point] = center
    left = min((center - size / 2 for center, size in zip(x, sizes, strict=True)), default=0)
    return [center - left for center in x]


def _pack_row(targets: list[float], sizes: list[float]) -> list[float]:
    """The centers nearest to `targets` that keep their order and do not overlap.

    Minus the offset that the points to its left require, each center must be no smaller than the
    one before, so neighbors that break this are pooled at their mean.
    """
    offsets = [0.0, *accumulate((a + b) / 2 + GAP for a, b in pairwise(sizes))]
    pools: list[tuple[float, int]] = []
    for center, offset in zip(targets, offsets, strict=False):
        total, count = center - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            earlier_total, earlier_count = pools.pop()
            total, count = total + earlier_total, count + earlier_count
        pools.append((total, count))
    means = (total / count for total, count in pools for _ in range(count))
    return [mean + offset for mean, offset in zip(means, offsets, strict=False)]
