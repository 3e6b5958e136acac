"""Writes docs/api.md from the signatures and docstrings of the public names."""

import inspect
from annotationlib import Format
from collections.abc import Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path

MODULES = {
    "silsilah": (
        "`import silsilah as sl`. The guides are [mining](mining.md) and [analysis](analysis.md)."
    ),
    "silsilah.hadith": (
        "`from silsilah import hadith`. `texts` and `links` are Polars frames, and so are the "
        "results unless\nsaid otherwise. The guides are [rules](hadith.md), [chains](chains.md), "
        "[narrators](narrators.md),\n[collections](collections.md), [parallels](parallels.md), "
        "[takhrij](takhrij.md) and\n[grading](grading.md)."
    ),
    "silsilah.learn": "Classifiers for any table. The guide is [C4.5](classifier.md).",
}
INTRODUCTION = """\
# API reference

Every public name, from its docstring; `python scripts/write_api.py` rewrites this page. The package
ships its types. For the command line, see `silsilah --help`. Bad input or options raise
[`SilsilahError`](#silsilaherror), and `silsilah.__version__` is the version.
"""


def list_public_members(owner: type) -> Iterator[tuple[str, object]]:
    """The documented methods and properties that silsilah itself defines."""
    for name in dir(owner):
        member = inspect.getattr_static(owner, name)
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        if not name.startswith("_") and getattr(function, "__module__", "").startswith("silsilah"):
            yield name, member


def format_signature(name: str, member: object) -> str:
    if isinstance(member, property | cached_property) or not callable(member):
        return name
    if inspect.isclass(member) and issubclass(member, Exception):
        return name
    parameters = inspect.signature(member, annotation_format=Format.STRING).parameters.values()
    bare = [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def format_entry(name: str, member: object) -> str:
    parts = [f"### {name}"]
    # A class that users only receive is not theirs to construct.
    if name not in {"Patterns", "Assessment", "Figure", "SilsilahError"}:
        parts.append(f"`{format_signature(name, member)}`")
    parts.append(inspect.getdoc(member) or "")
    if inspect.isclass(member):
        rows = [
            f"| `{format_signature(*item)}` | {' '.join((inspect.getdoc(item[1]) or '').split())} |"
            for item in list_public_members(member)
        ]
        parts.append("\n".join(["| member | |", "| --- | --- |", *rows]) if rows else "")
    return "\n\n".join(filter(None, parts)) + "\n"


def format_page() -> str:
    parts = [INTRODUCTION]
    for name, introduction in MODULES.items():
        module = import_module(name)
        parts.append(f"## {name}\n\n{introduction}\n")
        public = [public for public in module.__all__ if not public.startswith("_")]
        parts += [format_entry(public, getattr(module, public)) for public in public]
    return "\n".join(parts)


if __name__ == "__main__":
    (Path(__file__).resolve().parents[1] / "docs" / "api.md").write_text(
        format_page(), encoding="utf-8"
    )
