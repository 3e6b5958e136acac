"""Charts that compare classifiers on one test set, as SVG."""

from collections.abc import Iterable, Mapping

from silsilah import svg
from silsilah.learn.metrics import Assessment

_FONT_SIZE = 13
_PLOT_SIZE = 220
_PANEL_WIDTH = _PLOT_SIZE + 60
_TICKS = (0, 0.25, 0.5, 0.75, 1)
_MEASURES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "roc_area": "ROC area"}


def roc_chart(assessments: Mapping[str, Assessment]) -> str:
    """A panel for each class, with a ROC curve for each named classifier."""
    classes = list(dict.fromkeys(name for each in assessments.values() for name in each.curves))
    parts = _draw_legend(assessments)
    top = 50 + 20 * len(assessments)
    bottom = top + _PLOT_SIZE
    turn = f"rotate(-90 16 {top + _PLOT_SIZE / 2})"
    parts.append(
        svg.text("Sensitivity", 16, top + _PLOT_SIZE / 2, _FONT_SIZE, "middle", transform=turn)
    )
    for panel, name in enumerate(classes):
        left = 70 + panel * _PANEL_WIDTH
        parts += _draw_axis(name, left, top, bottom)
        parts.append(
            svg.text("1 − specificity", left + _PLOT_SIZE / 2, bottom + 34, _FONT_SIZE, "middle")
        )
        for tick in _TICKS:
            y = bottom - tick * _PLOT_SIZE
            parts.append(svg.element("path", d=f"M{left} {y}h{_PLOT_SIZE}", stroke=svg.FAINT))
            parts.append(svg.text(f"{tick:g}", left - 6, y, _FONT_SIZE, "end", fill=svg.MUTED))
        diagonal = f"M{left} {bottom}l{_PLOT_SIZE} {-_PLOT_SIZE}"
        parts.append(svg.element("path", d=diagonal, stroke=svg.MUTED, stroke_dasharray="3 4"))
        for index, each in enumerate(assessments.values()):
            points = " ".join(
                f"{left + x * _PLOT_SIZE:.1f},{bottom - y * _PLOT_SIZE:.1f}"
                for x, y in zip(*each.curves.get(name, ()), strict=True)
            )
            line = svg.element(
                "polyline", points=points, fill="none", stroke=svg.get_color(index), stroke_width=2
            )
            parts.append(line)
    width = 40 + max(len(classes), 1) * _PANEL_WIDTH
    return svg.document("".join(parts), width, bottom + 54, "ROC curves")


def class_chart(assessments: Mapping[str, Assessment]) -> str:
    """Bars of each class's sensitivity, specificity and ROC area, for each named classifier."""
    tables = [each.by_class.rows_by_key("class", named=True) for each in assessments.values()]
    classes = list(dict.fromkeys(name for table in tables for name in table))
    parts = _draw_legend(assessments)
    top, group = 50 + 20 * len(assessments), 15 * len(assessments) + 14
    bottom = top + group * len(classes)
    margin = 30 + max(svg.estimate_text_width(name, _FONT_SIZE) for name in classes)
    for row, name in enumerate(classes):
        parts.append(svg.text(name, margin - 10, top + (row + 0.5) * group, _FONT_SIZE, "end"))
    for panel, (measure, title) in enumerate(_MEASURES.items()):
        left = margin + panel * _PANEL_WIDTH
        parts += _draw_axis(title, left, top, bottom)
        for index, table in enumerate(tables):
            for name, [figures] in table.items():
                if (value := figures[measure]) is None:
                    continue
                y, width = top + classes.index(name) * group + 7 + index * 15, value * _PLOT_SIZE
                parts += [
                    svg.element(
                        "rect", x=left, y=y, width=width, height=13, fill=svg.get_color(index)
                    ),
                    svg.text(f"{value:.2f}", left + width + 4, y + 6, 11),
                ]
    width = margin + len(_MEASURES) * _PANEL_WIDTH
    return svg.document("".join(parts), width, bottom + 34, "Results by class")


def _draw_legend(names: Iterable[str]) -> list[str]:
    parts = []
    for index, name in enumerate(names):
        y = 20 + 20 * index
        parts.append(
            svg.element("rect", x=16, y=y - 6, width=12, height=12, fill=svg.get_color(index))
        )
        parts.append(svg.text(name, 36, y, _FONT_SIZE))
    return parts


def _draw_axis(title: str, left: float, top: float, bottom: float) -> list[str]:
    """A panel's title, and its horizontal scale from 0 to 1."""
    parts = [
        svg.text(title, left + _PLOT_SIZE / 2, top - 16, _FONT_SIZE, "middle", font_weight="bold")
    ]
    for tick in _TICKS:
        x = left + tick * _PLOT_SIZE
        parts.append(svg.element("path", d=f"M{x} {top}V{bottom}", stroke=svg.FAINT))
        parts.append(svg.text(f"{tick:g}", x, bottom + 14, _FONT_SIZE, "middle", fill=svg.MUTED))
    return parts
