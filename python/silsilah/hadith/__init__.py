"""Chains of narrators: read them from text, identify the people, mine rules, predict grades."""

from typing import TYPE_CHECKING

from silsilah._lazy import lazy_exports

if TYPE_CHECKING:
    from silsilah.hadith.books.editions import load
    from silsilah.hadith.books.files import read
    from silsilah.hadith.corpus import book_links
    from silsilah.hadith.corroboration import parallels
    from silsilah.hadith.grading import assess, attributes, grade
    from silsilah.hadith.grading.paper import train
    from silsilah.hadith.isnad import chains, split, without_chain
    from silsilah.hadith.mining import rules, sequences
    from silsilah.hadith.narrators import find_narrators, identify, register, verdicts

__all__ = [
    "assess",
    "attributes",
    "book_links",
    "chains",
    "find_narrators",
    "grade",
    "identify",
    "load",
    "parallels",
    "read",
    "register",
    "rules",
    "sequences",
    "split",
    "train",
    "verdicts",
    "without_chain",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "assess": ".grading",
        "attributes": ".grading",
        "book_links": ".corpus",
        "chains": ".isnad",
        "find_narrators": ".narrators",
        "grade": ".grading",
        "identify": ".narrators",
        "load": ".books.editions",
        "parallels": ".corroboration",
        "read": ".books.files",
        "register": ".narrators",
        "rules": ".mining",
        "sequences": ".mining",
        "split": ".isnad",
        "train": ".grading.paper",
        "verdicts": ".narrators",
        "without_chain": ".isnad",
    },
)
