"""How a narrator's reliability is shown on a node of a graph."""

from dataclasses import replace

from silsilah.hadith import reports
from silsilah.hadith.schema import Rank
from silsilah.i18n import Translator
from silsilah.svg import Mark, Node


def annotate_node(node: Node, person: reports.Person | None, translator: Translator) -> Node:
    """Return `node` with its narrator's name, and his reliability as words and as a mark."""
    if person is None:
        return replace(node, note=translator.gettext("not identified"), mark=Mark.UNKNOWN)
    return replace(
        node,
        label=person["display_name"],
        note=reports.describe_person(person, translator),
        mark=_choose_mark(person["rank"]),
    )


def _choose_mark(rank: int | None) -> Mark:
    if rank is None or rank in (Rank.OBSCURE, Rank.UNKNOWN):
        return Mark.UNKNOWN
    if rank <= Rank.TRUTHFUL:
        return Mark.STRONG
    return Mark.MEDIUM if rank <= Rank.ACCEPTABLE else Mark.WEAK
