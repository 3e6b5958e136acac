import random
from itertools import combinations, pairwise

import pytest

from silsilah.svg.layout import compute_layout


@pytest.mark.parametrize("seed", range(20))
def test_layout_never_overlaps_and_points_down(seed):
    generator = random.Random(seed)
    widths = [generator.uniform(40, 200) for _ in range(25)]
    has_cycles = seed % 2
    edges = [(generator.sample(range(25), 2)) for _ in range(40)]
    edges = [tuple(edge if has_cycles else sorted(edge)) for edge in edges]
    layout = compute_layout(widths, edges)
    for a, b in combinations(range(25), 2):
        if layout.layer[a] == layout.layer[b]:
            assert abs(layout.x[a] - layout.x[b]) > (widths[a] + widths[b]) / 2
    for edge, route in zip(edges, layout.routes, strict=True):
        assert (route[0], route[-1]) == edge
        steps = {layout.layer[b] - layout.layer[a] for a, b in pairwise(route)}
        assert steps == {1} or (has_cycles and steps == {-1})


def test_a_tree_has_no_crossings():
    edges = [(0, 1), (0, 2), (2, 3), (1, 4), (2, 5), (1, 6)]
    x = compute_layout([50] * 7, edges).x
    for (a, b), (c, d) in combinations(edges[2:], 2):
        assert (x[a] - x[c]) * (x[b] - x[d]) >= 0
