import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from silsilah.hadith.figures import (
    FigureLegend,
    RouteStep,
    TreeRoute,
    draw_route_tree,
    format_cluster_label,
)

SVG = "{http://www.w3.org/2000/svg}"
LEGEND = FigureLegend("Title", {1: "first wording", 2: "second wording"}, ["a note"])


def generate_routes(seed, route_count):
    generator = random.Random(seed)
    names = [" ".join([f"Name{index}"] * generator.randint(1, 7)) for index in range(4)]
    return [
        TreeRoute(
            [
                RouteStep(name, name, generator.choice([None, "d. 100"]), generator.choice("xyz"))
                for name in generator.choices(names, k=generator.randint(1, 7))
            ],
            f"Book {index}",
            generator.randint(1, 2),
        )
        for index in range(route_count)
    ]


@pytest.mark.parametrize("right_to_left", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_boxes_are_disjoint_and_inside_the_figure(seed, right_to_left):
    root = ElementTree.fromstring(
        draw_route_tree(generate_routes(seed, 100), LEGEND, right_to_left)
    )
    boxes = [
        [float(box.get(name)) for name in ("x", "y", "width", "height")]
        for box in root.iter(f"{SVG}rect")
        if box.get("x")
    ]
    assert len(boxes) > 200
    for x, y, width, height in boxes:
        assert 0 <= x <= x + width <= float(root.get("width"))
        assert 0 <= y <= y + height <= float(root.get("height"))
    for (x0, y0, w0, h0), (x1, y1, w1, h1) in combinations(boxes, 2):
        assert x0 + w0 <= x1 or x1 + w1 <= x0 or y0 + h0 <= y1 or y1 + h1 <= y0


def test_routes_share_their_common_prefix_and_keep_whole_names():
    long_name = "Abd al-Rahman ibn Muhammad ibn Abd Allah al-Muharibi"
    source = RouteStep(1, long_name, "d. 195", "from")
    routes = [
        TreeRoute([source, RouteStep(2, "B")], "Book 1", 1),
        TreeRoute([source, RouteStep(3, "C")], "Book 2", 2),
    ]
    root = ElementTree.fromstring(draw_route_tree(routes, LEGEND))
    content = " ".join(text.text for text in root.iter(f"{SVG}text"))
    assert content.count(f"{long_name} d. 195") == 1
    assert content.count("from") == 2
    assert "A Book 1" in content
    assert "B Book 2" in content


def test_cluster_labels_continue_past_z():
    assert [format_cluster_label(cluster) for cluster in (1, 26, 27, 53)] == ["A", "Z", "AA", "BA"]
