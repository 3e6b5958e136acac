"""Bar charts of the themes of hadith: for any counts, and for each of several rules."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from silsilah import svg
from silsilah.errors import ParameterError
from silsilah.hadith.mining import theme_counts

MAX_RULES = 10
MAX_THEMES = 8
WIDTH = 520
MARGIN = 20
ROW = 21
_SIZE = 12
_LABEL_WIDTH = 220
_COUNT_WIDTH = 44


def draw_theme_chart(
    counts: Sequence[tuple[str, int]],
    title: str = "",
    axis: str = "Hadith",
    hrefs: Sequence[str | None] | None = None,
) -> str:
    """An SVG with a bar for each (theme, count), in the order given."""
    heading = svg.text(axis, _LABEL_WIDTH + 8, ROW / 2, _SIZE - 1, fill=svg.MUTED)
    bars = _draw_bars(counts, ROW, hrefs or [None] * len(counts))
    return svg.document(heading + bars, WIDTH, ROW * (len(counts) + 1.3), title)


def rules_chart(rules: pl.DataFrame, links: pl.DataFrame, *, numbering: str = "standard") -> str:
    """An SVG of the commonest themes in each of the first ten `rules`, mined from `links`."""
    if rules.is_empty():
        raise ParameterError("there are no rules to draw. Lower `min_support` or `min_confidence`.")
    first = rules.head(MAX_RULES).iter_rows(named=True)
    panels = [
        _draw_panel(number, rule, theme_counts(rule["hadith"], links, numbering))
        for number, rule in enumerate(first, start=1)
    ]
    title = "Themes of the hadith in each rule"
    parts = [
        svg.text(title, MARGIN, 28, 18, font_weight="bold"),
        svg.text(
            "Earliest narrator on the left. Bars count hadith.", MARGIN, 52, 12, fill=svg.MUTED
        ),
    ]
    top = 76.0
    for start in range(0, len(panels), 2):
        pair = panels[start : start + 2]
        for column, (content, _) in enumerate(pair):
            transform = f"translate({MARGIN + column * (WIDTH + MARGIN)} {top})"
            parts.append(svg.element("g", content, transform=transform))
        top += max(height for _, height in pair) + MARGIN
    return svg.document("".join(parts), min(len(panels), 2) * (WIDTH + MARGIN) + MARGIN, top, title)


def _draw_panel(number: int, rule: dict[str, Any], counts: pl.DataFrame) -> tuple[str, float]:
    """One rule's names, figures and bars, and their height."""
    names = [name for (name,) in rule["antecedent"] + rule["consequent"]]
    heading, top = _draw_heading(number, names)
    total = len(rule["hadith"])
    top_themes, other_themes = counts.head(MAX_THEMES).rows(), counts.slice(MAX_THEMES)
    measures = f"{total:,} hadith · confidence {rule['confidence']:.2f} · lift {rule['lift']:,.1f}"
    remarks = []
    if len(other_themes):
        remarks.append(f"{other_themes['count'].sum():,} in other themes")
    if unknown := total - int(counts["count"].sum()):
        remarks.append(f"{unknown:,} with no known theme")
    bottom = top + ROW * (len(top_themes) + 1)
    parts = [
        svg.element("path", d=f"M0 0H{WIDTH}", stroke=svg.LINE, stroke_width=0.6),
        heading,
        svg.text(measures, 28, top + 8, _SIZE, fill=svg.MUTED),
        _draw_bars(top_themes, top + ROW, [None] * len(top_themes)),
        svg.text(" · ".join(remarks), WIDTH, bottom + ROW / 2, _SIZE - 1, "end", fill=svg.MUTED),
    ]
    return "".join(parts), bottom + ROW


def _draw_heading(number: int, names: list[str]) -> tuple[str, float]:
    """Each name has its own box, so that Arabic names cannot reverse the order of the rule."""
    size, arrow, indent, line = 14, 24, 28, 32
    parts = [svg.text(f"{number}.", 0, 22, size, font_weight="bold")]
    x, y = float(indent), 22
    for index, name in enumerate(names):
        name = svg.truncate_text(name, size, WIDTH - indent - arrow - 16)
        width = svg.estimate_text_width(name, size) + 16
        if index and x + arrow + width > WIDTH:
            x, y = indent, y + line
        if index:
            shaft = "m5-2h11m-11 4h11m-2-6" if index == len(names) - 1 else "m5 0h13m-4-4"
            path = f"M{x:.1f} {y}{shaft}l4 4-4 4"
            parts.append(svg.element("path", d=path, fill="none", stroke=svg.INK))
            x += arrow
        parts.append(
            svg.element("rect", x=x, y=y - 13, width=width, height=26, rx=6, fill=svg.TINT)
        )
        parts.append(svg.text(name, x + width / 2, y, size, "middle"))
        x += width
    return "".join(parts), y + line / 2 + 4


def _draw_bars(counts: Sequence[tuple[str, int]], top: float, hrefs: Sequence[str | None]) -> str:
    left = _LABEL_WIDTH + 8
    scale = (WIDTH - left - _COUNT_WIDTH) / max([1, *(count for _, count in counts)])
    rows = []
    for index, ((theme, count), href) in enumerate(zip(counts, hrefs, strict=True)):
        y, length = top + ROW * (index + 0.5), count * scale
        parts = [
            svg.tooltip(f"{theme}: {count:,}"),
            svg.text(svg.truncate_text(theme, _SIZE, _LABEL_WIDTH), _LABEL_WIDTH, y, _SIZE, "end"),
            svg.element("rect", x=left, y=y - 7, width=length, height=14, rx=2, fill=svg.ACCENT),
            svg.text(f"{count:,}", left + length + 5, y, _SIZE, fill=svg.MUTED),
        ]
        rows.append(svg.link("".join(parts), href))
    return "".join(rows)
