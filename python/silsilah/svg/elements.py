"""The SVG elements that figures are made of. Each function is named after its element.

All text is escaped, and styling uses attributes only, so that a figure can be embedded in a page
with a strict content security policy.
"""

import re
import unicodedata
from html import escape

INK, MUTED, LINE, FAINT = "#1d2a2e", "#5b6a70", "#93a1a6", "#e4e7eb"
ACCENT, TINT, PAPER = "#17706e", "#e8f3f1", "#ffffff"
FONTS = "'Noto Sans', 'Segoe UI', 'Helvetica Neue', Arial, 'DejaVu Sans', sans-serif"
ARABIC_FONTS = "'Noto Sans Arabic', 'Segoe UI', 'Geeza Pro', Arial, 'DejaVu Sans', sans-serif"

# Okabe and Ito's colors, which color-blind readers can distinguish.
_COLORS = ("#009e73", "#0072b2", "#e69f00", "#d55e00", "#cc79a7", "#56b4e9", "#999999")
_INVALID_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_RIGHT_TO_LEFT = ("R", "AL")


def get_color(index: int) -> str:
    """Return a color of the categorical palette, which repeats after seven."""
    return _COLORS[index % len(_COLORS)]


def element(name: str, content: str = "", **attributes: object) -> str:
    """`content` is markup. In attribute names `_` stands for `-`; None omits an attribute."""
    serialized = "".join(
        f' {key.replace("_", "-")}="{_escape(round(value, 1) if type(value) is float else value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{serialized}>{content}</{name}>" if content else f"<{name}{serialized}/>"


def text(
    content: str, x: float, y: float, size: float, anchor: str = "start", **attributes: object
) -> str:
    """Text centered vertically on `y`. `anchor` is start (left), middle or end (right)."""
    attributes = {"fill": INK, "font_size": size, "text_anchor": anchor} | attributes
    if _is_right_to_left(content):
        # An embedding keeps the brackets and digits of an Arabic phrase on the correct side.
        content, attributes["font_family"] = f"\u202b{content}\u202c", ARABIC_FONTS
    return element("text", _escape(content), x=x, y=y + size * 0.35, **attributes)


def tooltip(content: str) -> str:
    return element("title", _escape(content))


def link(content: str, href: str | None) -> str:
    return element("a", content, href=href) if href else element("g", content)


def document(content: str, width: float, height: float, title: str) -> str:
    width, height = round(width), round(height)
    background = element("rect", width=width, height=height, fill=PAPER)
    return element(
        "svg",
        (tooltip(title) if title else "") + background + content,
        xmlns="http://www.w3.org/2000/svg",
        viewBox=f"0 0 {width} {height}",
        width=width,
        height=height,
        font_family=FONTS,
        direction="ltr",
    )


def estimate_text_width(content: str, size: float) -> float:
    """Return an upper estimate, since the viewer chooses the font."""
    return size * sum(map(_estimate_em_width, content))


def truncate_text(content: str, size: float, max_width: float) -> str:
    """Return `content`, cut with an ellipsis if it would be wider than `max_width`."""
    width = 0.0
    for index, character in enumerate(content):
        width += size * _estimate_em_width(character)
        if width > max_width:
            return content[: max(index - 2, 1)].rstrip() + "…"
    return content


def wrap_text(content: str, size: float, max_width: float) -> list[str]:
    """Break `content` at spaces into lines of at most `max_width`. No word is cut or dropped."""
    lines: list[str] = []
    for word in content.split():
        if lines and estimate_text_width(f"{lines[-1]} {word}", size) <= max_width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines or [""]


def _estimate_em_width(character: str) -> float:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    if character in " '.,:;ijlIftr()-اأإآل":
        return 0.34
    return 0.9 if character in "mwMWسشصض" else 0.7 if character.isupper() else 0.6


def _is_right_to_left(content: str) -> bool:
    directions = map(unicodedata.bidirectional, content)
    return next((d for d in directions if d in ("L", *_RIGHT_TO_LEFT)), "L") != "L"


def _escape(value: object) -> str:
    return escape(_INVALID_XML.sub(" ", str(value)))
