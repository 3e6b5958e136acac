"""A directed graph as SVG, elements from the top down."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise

from silsilah.svg import elements as svg
from silsilah.svg.layout import compute_layout

MARGIN = 14
LAYER_GAP = 40
LABEL_SIZE, NOTE_SIZE = 14, 11
MAX_TEXT_WIDTH = 260
_MARK_WIDTH = 14


class Mark(Enum):
    """A node's status, shown by shape as well as color: the symbol's path, outline and fill."""

    STRONG = ("M-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0z", "#1b7a4b", "#e7f5ec")
    MEDIUM = ("M0-5.5 5.5 0 0 5.5-5.5 0z", "#9a6700", "#fdf4dc")
    WEAK = ("M-5.5-4.5h11L0 5.5z", "#b3261e", "#fceceb")
    UNKNOWN = ("M-4.5-1.2h9v2.4h-9z", svg.MUTED, "#f1f3f4")


@dataclass(frozen=True)
class Node:
    """A box with a `label`, and an optional `note` as its second line."""

    key: Hashable
    label: str
    note: str | None = None
    href: str | None = None
    mark: Mark | None = None
    emphasis: bool = False


@dataclass(frozen=True)
class Edge:
    """An arrow between the nodes with these keys."""

    source: Hashable
    target: Hashable
    label: str | None = None
    href: str | None = None
    dashed: bool = False


def draw_graph(nodes: Sequence[Node], edges: Sequence[Edge], title: str = "") -> str:
    """The graph as SVG, with each source above its targets."""
    indices = {node.key: index for index, node in enumerate(nodes)}
    edges = [edge for edge in edges if edge.source != edge.target]
    widths = [_measure_node(node) for node in nodes]
    height = 46 if any(node.note for node in nodes) else 32
    layout = compute_layout(
        widths, [(indices[edge.source], indices[edge.target]) for edge in edges]
    )
    step = height + LAYER_GAP
    points = [
        (MARGIN + x, MARGIN + height / 2 + layer * step)
        for x, layer in zip(layout.x, layout.layer, strict=True)
    ]
    parts = [
        _draw_edge(edge, [points[point] for point in route], height)
        for edge, route in zip(edges, layout.routes, strict=True)
    ]
    # Labels come after every line, so that no line strikes one through.
    elements = [line for line, _ in parts] + [label for _, label in parts]
    elements += [
        _draw_node(node, *points[index], widths[index], height) for index, node in enumerate(nodes)
    ]
    rights = [
        x + (widths[index] / 2 if index < len(nodes) else 0) for index, (x, _) in enumerate(points)
    ]
    bottom = max((y for _, y in points), default=0) + height / 2
    return svg.document("".join(elements), max(rights, default=0) + MARGIN, bottom + MARGIN, title)


def _measure_node(node: Node) -> float:
    label = svg.estimate_text_width(node.label, LABEL_SIZE) * (1.08 if node.emphasis else 1)
    widest = max(label, svg.estimate_text_width(node.note or "", NOTE_SIZE), 30)
    return min(widest, MAX_TEXT_WIDTH) + 22 + (_MARK_WIDTH if node.mark else 0)


def _draw_node(node: Node, x: float, y: float, width: float, height: float) -> str:
    symbol, outline, fill = node.mark.value if node.mark else (None, svg.ACCENT, svg.TINT)
    left, center = x - width / 2, x + (_MARK_WIDTH / 2 if symbol else 0)
    parts = [
        svg.tooltip(" · ".join(filter(None, [node.label, node.note]))),
        svg.element(
            "rect",
            x=left,
            y=y - height / 2,
            width=width,
            height=height,
            rx=7,
            fill=fill,
            stroke=outline,
            stroke_width=3 if node.emphasis else 1,
        ),
        svg.text(
            svg.truncate_text(node.label, LABEL_SIZE, MAX_TEXT_WIDTH),
            center,
            y - (8 if node.note else 0),
            LABEL_SIZE,
            "middle",
            font_weight="bold" if node.emphasis else None,
        ),
    ]
    if symbol:
        transform = f"translate({left + 13:.1f} {y:.1f})"
        parts.append(svg.element("path", d=symbol, fill=outline, transform=transform))
    if node.note:
        note = svg.truncate_text(node.note, NOTE_SIZE, MAX_TEXT_WIDTH)
        parts.append(svg.text(note, center, y + 11, NOTE_SIZE, "middle", fill=svg.MUTED))
    return svg.link("".join(parts), node.href)


def _draw_edge(edge: Edge, points: list[tuple[float, float]], height: float) -> tuple[str, str]:
    """The line, which curves between layers and runs straight through them, and its label."""
    down = 1 if points[-1][1] > points[0][1] else -1
    half_height, arrow_length = down * height / 2, down * 7
    path = ""
    for (x0, y0), (x1, y1) in pairwise(points):
        start, end = y0 + half_height, y1 - half_height - arrow_length
        bend = (start + end) / 2
        path += f"{'L' if path else 'M'}{x0:.1f} {start}C{x0:.1f} {bend} {x1:.1f} {bend} "
        path += f"{x1:.1f} {end}"
    dashes = "5 4" if edge.dashed else None
    line = svg.element(
        "path", d=path, fill="none", stroke=svg.LINE, stroke_width=1.4, stroke_dasharray=dashes
    ) + svg.element("path", d=f"M{x1 - 4:.1f} {end}h8l-4 {arrow_length}z", fill=svg.LINE)
    if not edge.label:
        return svg.link(line, edge.href), ""
    x, width = (x0 + x1) / 2, svg.estimate_text_width(edge.label, NOTE_SIZE) + 6
    label = svg.element(
        "rect", x=x - width / 2, y=bend - 7, width=width, height=14, rx=4, fill=svg.PAPER
    ) + svg.text(edge.label, x, bend, NOTE_SIZE, "middle", fill=svg.MUTED)
    return line, svg.link(label, edge.href)
