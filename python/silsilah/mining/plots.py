"""Figures of patterns, rules and groups, as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from silsilah import svg
from silsilah.errors import LimitError, ParameterError
from silsilah.mining.bounds import is_whole
from silsilah.mining.patterns import Patterns
from silsilah.storage.atomic import FilePath

MAX_PLOTTED_ROWS = 200
_MARGIN, _ROW_HEIGHT, _FONT_SIZE, _NOTE_SIZE = 16, 24, 13, 11
_INDENT, _BAR_WIDTH, _MAX_LABEL_WIDTH = 20, 300, 520

type _Pattern = tuple[tuple[Any, ...], ...]


@dataclass(frozen=True)
class Figure:
    """A figure that shows in a notebook. `svg` is its markup."""

    svg: str = field(repr=False)

    def save(self, path: FilePath) -> None:
        """Write a .svg file or, with the `image` extra, a .png or .pdf file."""
        svg.save_figure(self.svg, path)

    def _repr_svg_(self) -> str:
        return self.svg


def plot_patterns(patterns: Patterns, top: int = 20) -> Figure:
    """A prefix tree of the `top` commonest patterns, with a bar for the support of each."""
    if not isinstance(patterns, Patterns):
        message = f"`patterns` is a {type(patterns).__name__}; expected Patterns."
        raise ParameterError(message, parameter="patterns")
    table = patterns.frame.sort("count", descending=True, maintain_order=True)
    table = _select_rows(table, top, "patterns", ["pattern", "count", "support"])
    measures = {_freeze_pattern(pattern): measure for pattern, *measure in table.rows()}
    children: dict[_Pattern, dict[_Pattern, None]] = {}
    for pattern in measures:
        for length in range(len(pattern)):
            children.setdefault(pattern[:length], {})[pattern[: length + 1]] = None
    nodes: list[_Pattern] = []
    stack = list(reversed(children.get((), {})))
    while stack:
        nodes.append(stack.pop())
        stack += reversed(children.get(nodes[-1], {}))

    texts = [_truncate_label(_format_pattern(node[-1:])) for node in nodes]
    lefts = [_MARGIN + _INDENT * (len(node) - 1) for node in nodes]
    bar_left = _find_right_edge(texts, lefts) + _MARGIN
    centers = {node: _MARGIN + _ROW_HEIGHT * (index + 1.8) for index, node in enumerate(nodes)}
    scale = _BAR_WIDTH / max([support for _, support in measures.values()] + [1e-12])
    parts = []
    for node, text, left in zip(nodes, texts, lefts, strict=True):
        y = centers[node]
        if len(node) > 1:
            path = f"M{left - _INDENT + 5} {centers[node[:-1]] + 9:.1f}V{y:.1f}H{left - 4}"
            parts.append(svg.element("path", d=path, fill="none", stroke=svg.LINE))
        color = svg.INK if node in measures else svg.MUTED
        label = svg.tooltip(_format_pattern(node)) + svg.text(text, left, y, _FONT_SIZE, fill=color)
        parts.append(svg.element("g", label))
        if node in measures:
            count, support = measures[node]
            note = f"{support:.1%} ({count:,})"
            parts.append(_draw_bar(bar_left, y, support * scale, 14, svg.ACCENT, note))
    title = f"Support of {len(measures):,} of {len(patterns):,} patterns, by prefix"
    height = _ROW_HEIGHT * (len(nodes) + 1.5) + 2 * _MARGIN
    return _create_figure(parts, title, bar_left + _BAR_WIDTH + 130, height)


def plot_rules(rules: pl.DataFrame, top: int = 12) -> Figure:
    """A graph of the first `top` rows of `rules`. Each arrow shows its rule's confidence."""
    table = _select_rows(rules, top, "rules", ["antecedent", "consequent", "confidence"])
    if table.is_empty():
        return _create_figure([], "No rules", 200, 3 * _MARGIN)
    nodes, edges = {}, []
    for antecedent, consequent, confidence in table.rows():
        source, target = _freeze_pattern(antecedent), _freeze_pattern(consequent)
        # The graph has no loops, so a rule that repeats an element leads to a node of its own.
        keys = [(source, False), (target, source == target)]
        for pattern, is_repeat in keys:
            label = _format_pattern(pattern[-1:]) + " (again)" * is_repeat
            note = f"after {_format_pattern(pattern[:-1])}" if len(pattern) > 1 else None
            nodes[pattern, is_repeat] = svg.Node((pattern, is_repeat), label, note)
        edges.append(
            svg.Edge(keys[0], keys[1], None if confidence is None else f"{confidence:.0%}")
        )
    return Figure(svg.draw_graph(list(nodes.values()), edges, "Rules and their confidence"))


def plot_groups(comparison: pl.DataFrame, top: int = 12) -> Figure:
    """Bars of the support in each group, for the first `top` rows of `compare_groups`."""
    columns = [name for name in getattr(comparison, "columns", []) if name.startswith("support_")]
    table = _select_rows(comparison, top, "comparison", ["pattern", "p_value", *columns])
    texts = [_truncate_label(_format_pattern(pattern)) for pattern in table["pattern"].to_list()]
    bar_left = _find_right_edge(texts, [_MARGIN] * len(texts)) + _MARGIN
    scale = _BAR_WIDTH / max([1e-12, *(value for name in columns for value in table[name])])
    parts, y = [], _MARGIN + 1.6 * _ROW_HEIGHT
    for text, (_, p_value, *supports) in zip(texts, table.rows(), strict=True):
        parts.append(svg.text(text, _MARGIN, y, _FONT_SIZE))
        note = "p < 0.005" if p_value < 0.005 else f"p = {p_value:.2g}"
        parts.append(svg.text(note, _MARGIN, y + 15, _NOTE_SIZE, fill=svg.MUTED))
        for index, (name, support) in enumerate(zip(columns, supports, strict=True)):
            note = (
                f"{support:.1%} {svg.truncate_text(name.removeprefix('support_'), _NOTE_SIZE, 120)}"
            )
            parts.append(_draw_bar(bar_left, y, support * scale, 12, svg.get_color(index), note))
            y += 15
        y += 14
    return _create_figure(parts, "Support in each group", bar_left + _BAR_WIDTH + 190, y)


def _select_rows(table: pl.DataFrame, top: int, parameter: str, columns: list[str]) -> pl.DataFrame:
    if not (is_whole(top) and top >= 1):
        message = f"`top` is {top!r}; expected a whole number of 1 or more."
        raise ParameterError(message, parameter="top", value=top)
    if top > MAX_PLOTTED_ROWS:
        raise LimitError(f"`top` is {top}; the limit is {MAX_PLOTTED_ROWS}.", parameter="top")
    if not isinstance(table, pl.DataFrame) or not set(columns) <= set(table.columns):
        message = f"`{parameter}` must be a Polars frame with the columns {', '.join(columns)}."
        raise ParameterError(message, parameter=parameter)
    return table.select(columns).head(int(top))


def _freeze_pattern(pattern: list[list[Any]]) -> _Pattern:
    return tuple(map(tuple, pattern))


def _format_pattern(pattern: Sequence[Sequence[Any]]) -> str:
    return " › ".join(" + ".join(map(str, element)) for element in pattern)


def _truncate_label(text: str) -> str:
    return svg.truncate_text(text, _FONT_SIZE, _MAX_LABEL_WIDTH)


def _find_right_edge(texts: list[str], lefts: list[int]) -> float:
    widths = (svg.estimate_text_width(text, _FONT_SIZE) for text in texts)
    return max([80, *(left + width for left, width in zip(lefts, widths, strict=True))])


def _draw_bar(left: float, y: float, width: float, height: float, color: str, note: str) -> str:
    bar = svg.element("rect", x=left, y=y - height / 2, width=width, height=height, fill=color)
    return bar + svg.text(note, left + width + 6, y, _NOTE_SIZE, fill=svg.MUTED)


def _create_figure(parts: list[str], title: str, width: float, height: float) -> Figure:
    heading = svg.text(title, _MARGIN, _MARGIN + 6, _FONT_SIZE + 2, font_weight="bold")
    return Figure(svg.document(heading + "".join(parts), width, height, title))
