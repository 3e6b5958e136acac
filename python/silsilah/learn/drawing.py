"""A decision tree as SVG, read from left to right with one line for each leaf."""

from collections.abc import Sequence

from silsilah import svg
from silsilah.learn.tree import TOLERANCE, Node, Tree

_FONT_SIZE = 13
_MARGIN = 16
_LINE_HEIGHT = 34
_BOX_HEIGHT = 24


def draw_tree(tree: Tree, classes: Sequence[str]) -> str:
    """Leaves show their class and training cases. Branches that no case reached are left out.

    The order of `classes` gives their colours, which begin green, blue, orange and red.
    """
    drawing = _TreeLayout(tree, classes)
    drawing.layout_node(tree.root, _MARGIN)
    width, height = drawing.right + _MARGIN, drawing.top + _MARGIN
    return svg.document("".join(drawing.parts), width, height, "Decision tree")


class _TreeLayout:
    def __init__(self, tree: Tree, classes: Sequence[str]) -> None:
        self.tree = tree
        self.classes = classes
        self.parts: list[str] = []
        self.top = float(_MARGIN)
        self.right = 0.0

    def layout_node(self, node: Node, left: float) -> float:
        """Draws a subtree below all that is drawn, and returns the height of its root."""
        if not node.children:
            return self._draw_leaf(node, left)
        name = self.tree.attributes[node.attribute].name
        branches = [
            (self.tree.outcome_name(node, outcome), child)
            for outcome, child in enumerate(node.children)
            if child.total > TOLERANCE
        ]
        fork = left + _measure_width(name) + 14
        end = fork + max(_measure_width(outcome) for outcome, _ in branches)
        heights = [self.layout_node(child, end) for _, child in branches]
        middle = (heights[0] + heights[-1]) / 2
        for (outcome, _), y in zip(branches, heights, strict=True):
            path = f"M{fork - 14:.1f} {middle:.1f}H{fork:.1f}V{y:.1f}H{end:.1f}"
            self.parts.append(svg.element("path", d=path, fill="none", stroke=svg.MUTED))
            self.parts.append(svg.text(outcome, fork + 7, y - 10, _FONT_SIZE))
        self._draw_box(name, left, middle, fill="white", stroke=svg.INK)
        return middle

    def _draw_leaf(self, node: Node, left: float) -> float:
        y = self.top + _LINE_HEIGHT / 2
        self.top += _LINE_HEIGHT
        name = self.tree.verdict(node)
        tone = svg.get_color(self.classes.index(name))
        self._draw_box(name, left, y, fill=tone, fill_opacity=0.2, stroke=tone)
        cases, errors = round(node.total, 1), round(node.errors, 1)
        count = f"{cases:g} case{'' if cases == 1 else 's'}"
        count += f", {errors:g} wrong" if errors else ""
        self.parts.append(
            svg.text(count, left + _measure_width(name) + 8, y, _FONT_SIZE, fill=svg.MUTED)
        )
        self.right = max(self.right, left + _measure_width(name) + _measure_width(count))
        return y

    def _draw_box(self, text: str, left: float, y: float, **style: str | float) -> None:
        width, top = _measure_width(text), y - _BOX_HEIGHT / 2
        box = svg.element("rect", "", x=left, y=top, width=width, height=_BOX_HEIGHT, rx=5, **style)
        self.parts += [box, svg.text(text, left + width / 2, y, _FONT_SIZE, "middle")]


def _measure_width(text: str) -> float:
    return svg.estimate_text_width(text, _FONT_SIZE) + 24
