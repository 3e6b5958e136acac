"""The routes of a tradition as a tree that grows sideways from the Prophet.

Routes share a branch for as long as they have the same narrators. A narrator who is reached by two
paths is drawn on each, so no lines cross, and the figure grows in height and not in width.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from string import ascii_uppercase

from silsilah import svg

MARGIN = 16
NAME_SIZE, NOTE_SIZE, TERM_SIZE, TITLE_SIZE = 12, 10, 9, 15
LINE_HEIGHT = 14
MAX_NAME_WIDTH = 112
NODE_PADDING = 5
ROW_GAP = 4
EDGE_LENGTH = 18
TRUNK_OFFSET = 8
BADGE_WIDTH = 22
MIN_LEGEND_WIDTH = 520


@dataclass(frozen=True)
class RouteStep:
    """A narrator on a route. `term` is the word with which his student cites him."""

    key: Hashable
    name: str
    note: str | None = None
    term: str | None = None
    href: str | None = None
    emphasis: bool = False


@dataclass(frozen=True)
class TreeRoute:
    """One chain, earliest first, with the record that it ends in and that record's wording."""

    steps: Sequence[RouteStep]
    citation: str
    cluster: int
    href: str | None = None
    dashed: bool = False


@dataclass(frozen=True)
class FigureLegend:
    """The text around the tree. `wordings` has a sample of each cluster."""

    title: str
    wordings: dict[int, str]
    notes: Sequence[str]


@dataclass
class _TreeNode:
    """A narrator, or a citation if `route` is set. `terms` and `clusters` describe its edge."""

    lines: list[str]
    step: RouteStep | None = None
    route: TreeRoute | None = None
    children: dict[Hashable, _TreeNode] = field(default_factory=dict)
    terms: dict[str, None] = field(default_factory=dict)
    clusters: set[int] = field(default_factory=set)
    dashed: bool = True
    x: float = 0
    y: float = 0
    width: float = 0

    @property
    def term_label(self) -> str:
        return "/".join(self.terms)

    @property
    def height(self) -> float:
        has_note = bool(self.step and self.step.note)
        return LINE_HEIGHT * (len(self.lines) + has_note) + NODE_PADDING


def format_cluster_label(cluster: int) -> str:
    """Return A for cluster 1, Z for 26, AA for 27, and so on."""
    quotient, remainder = divmod(cluster - 1, len(ascii_uppercase))
    return (format_cluster_label(quotient) if quotient > 0 else "") + ascii_uppercase[remainder]


def draw_route_tree(
    routes: Sequence[TreeRoute], legend: FigureLegend, right_to_left: bool = False
) -> str:
    """Return the SVG of `routes`. No name is truncated: a long one takes several lines."""
    roots = _build_tree(routes)
    tree_width = max((_assign_columns(root, MARGIN) for root in roots), default=0) - MARGIN
    width = max(tree_width, MIN_LEGEND_WIDTH) + 2 * MARGIN
    canvas = _Canvas(width, right_to_left)
    bottom = canvas.draw_paragraph(legend.title, MARGIN, MARGIN, TITLE_SIZE) + ROW_GAP
    for root in roots:
        bottom = _assign_rows(root, bottom)
    for root in roots:
        for node in _traverse_tree(root):
            for child in node.children.values():
                canvas.draw_edge(node, child)
            canvas.draw_node(node)
    bottom += LINE_HEIGHT
    for cluster, wording in legend.wordings.items():
        canvas.draw_badge(cluster, MARGIN, bottom + NAME_SIZE * 0.7)
        bottom = canvas.draw_paragraph(wording, MARGIN + BADGE_WIDTH + 6, bottom, NAME_SIZE) + 3
    for note in legend.notes:
        bottom = canvas.draw_paragraph(note, MARGIN, bottom + 3, NOTE_SIZE, svg.MUTED)
    return svg.document("".join(canvas.elements), width, bottom + MARGIN, legend.title)


def _build_tree(routes: Sequence[TreeRoute]) -> list[_TreeNode]:
    top = _TreeNode([])
    for route in routes:
        node, term = top, None
        for step in (*route.steps, None):
            key = step.key if step else (TreeRoute, route.citation)
            if key not in node.children:
                node.children[key] = (
                    _TreeNode(svg.wrap_text(step.name, NAME_SIZE, MAX_NAME_WIDTH), step=step)
                    if step
                    else _TreeNode([route.citation], route=route)
                )
            node = node.children[key]
            node.clusters.add(route.cluster)
            node.dashed &= route.dashed
            if term:
                node.terms[term] = None
            term = step.term if step else None
    return list(top.children.values())


def _traverse_tree(node: _TreeNode) -> Iterator[_TreeNode]:
    yield node
    for child in node.children.values():
        yield from _traverse_tree(child)


def _assign_columns(node: _TreeNode, left: float) -> float:
    """Put each node directly after its parent, and return the right edge of the subtree."""
    node.x, node.width = left, _measure_node(node)
    # The terms are written above a node, and can be wider than it.
    right = left + max(node.width, svg.estimate_text_width(node.term_label, TERM_SIZE))
    children = node.children.values()
    return max([right, *(_assign_columns(child, right + EDGE_LENGTH) for child in children)])


def _measure_node(node: _TreeNode) -> float:
    width = max(svg.estimate_text_width(line, NAME_SIZE) for line in node.lines)
    if node.step is None:
        return BADGE_WIDTH + NODE_PADDING + width
    note_width = svg.estimate_text_width(node.step.note or "", NOTE_SIZE)
    return max(width * (1.06 if node.step.emphasis else 1), note_width) + 2 * NODE_PADDING


def _assign_rows(node: _TreeNode, top: float) -> float:
    """Lay out the subtree below `top`, and return its bottom.

    A node is level with its first child, so that a reader meets a teacher before his students
    however tall the tree is, and a chain without branches is one straight line.
    """
    first_branch = [node]
    while first_branch[-1].children:
        first_branch.append(next(iter(first_branch[-1].children.values())))
    above = max(each.height / 2 + (TERM_SIZE + 2) * bool(each.terms) for each in first_branch)
    bottom = top + above + max(each.height for each in first_branch) / 2 + ROW_GAP
    for each in reversed(first_branch):
        each.y = top + above
        for child in list(each.children.values())[1:]:
            bottom = _assign_rows(child, bottom)
    return bottom


class _Canvas:
    """Collects elements. Coordinates are given from left to right, and mirrored for Arabic."""

    def __init__(self, width: float, right_to_left: bool) -> None:
        self.width = width
        self.right_to_left = right_to_left
        self.anchor = "end" if right_to_left else "start"
        self.elements: list[str] = []

    def convert_x(self, x: float) -> float:
        return self.width - x if self.right_to_left else x

    def draw_paragraph(
        self, content: str, x: float, top: float, size: float, color: str = svg.INK
    ) -> float:
        for line in svg.wrap_text(content, size, self.width - MARGIN - x):
            y = top + size * 0.7
            self.elements.append(
                svg.text(line, self.convert_x(x), y, size, self.anchor, fill=color)
            )
            top += size * 1.5
        return top

    def draw_badge(self, cluster: int, x: float, y: float) -> None:
        """The letter identifies a wording in monochrome print, where the color cannot."""
        center = self.convert_x(x + BADGE_WIDTH / 2)
        self.elements += [
            svg.element(
                "rect",
                x=center - BADGE_WIDTH / 2,
                y=y - 8,
                width=BADGE_WIDTH,
                height=16,
                rx=8,
                fill=svg.PAPER,
                stroke=svg.get_color(cluster - 1),
                stroke_width=2,
            ),
            svg.text(format_cluster_label(cluster), center, y, NOTE_SIZE, "middle"),
        ]

    def draw_edge(self, parent: _TreeNode, child: _TreeNode) -> None:
        start = parent.x + parent.width
        trunk = child.x - EDGE_LENGTH + TRUNK_OFFSET
        if child.y != parent.y:
            path = f"M{self.convert_x(trunk):.1f} {parent.y:.1f}V{child.y:.1f}"
            self.elements.append(svg.element("path", d=path, fill="none", stroke=svg.LINE))
            start = trunk
        has_one_wording = len(child.clusters) == 1
        self.elements.append(
            svg.element(
                "path",
                d=f"M{self.convert_x(start):.1f} {child.y:.1f}H{self.convert_x(child.x):.1f}",
                fill="none",
                stroke=svg.get_color(min(child.clusters) - 1) if has_one_wording else svg.LINE,
                stroke_width=1.8 if has_one_wording else 1,
                stroke_dasharray="4 3" if child.dashed else None,
            )
        )
        if child.terms:
            x, y = self.convert_x(child.x + 1), child.y - (child.height + TERM_SIZE) / 2 - 1
            label = svg.text(child.term_label, x, y, TERM_SIZE, self.anchor, fill=svg.MUTED)
            self.elements.append(label)

    def draw_node(self, node: _TreeNode) -> None:
        if node.route:
            self.draw_badge(node.route.cluster, node.x, node.y)
            x = self.convert_x(node.x + BADGE_WIDTH + NODE_PADDING)
            citation = svg.text(node.route.citation, x, node.y, NAME_SIZE, self.anchor)
            self.elements.append(svg.link(citation, node.route.href))
        elif node.step:
            self.elements.append(svg.link(self._draw_narrator(node, node.step), node.step.href))

    def _draw_narrator(self, node: _TreeNode, step: RouteStep) -> str:
        center = self.convert_x(node.x + node.width / 2)
        top = node.y - node.height / 2
        parts = [
            svg.element(
                "rect",
                x=center - node.width / 2,
                y=top,
                width=node.width,
                height=node.height,
                rx=3,
                fill=svg.TINT if step.emphasis else svg.PAPER,
                stroke=svg.INK if step.emphasis else svg.LINE,
                stroke_width=2 if step.emphasis else 0.8,
            )
        ]
        y = top + (NODE_PADDING + LINE_HEIGHT) / 2
        weight = "bold" if step.emphasis else None
        for line in node.lines:
            parts.append(svg.text(line, center, y, NAME_SIZE, "middle", font_weight=weight))
            y += LINE_HEIGHT
        if step.note:
            parts.append(svg.text(step.note, center, y, NOTE_SIZE, "middle", fill=svg.MUTED))
        return "".join(parts)
