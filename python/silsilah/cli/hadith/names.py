"""Narrators' names on a terminal's lines."""

from collections.abc import Sequence

from rich.cells import cell_len

from silsilah.tables import isolate_text


def wrap_names(prefixes: Sequence[str], names: Sequence[str], width: int) -> list[str]:
    """Return lines of `names`, each after its prefix, that break only between names."""
    lines: list[str] = []
    for prefix, name in zip(prefixes, names, strict=True):
        piece = prefix + isolate_text(name)
        if lines and cell_len(f"{lines[-1]} {piece}") <= width:
            lines[-1] += f" {piece}"
        else:
            lines.append(piece)
    return lines
