"""Names for relatives and unnamed narrators, each of which stands for one person only."""

from collections.abc import Callable

from silsilah.hadith.isnad.segments import Levels
from silsilah.hadith.languages import Name, NameKind

_FATHER, _GRANDFATHER = "father", "grandfather"
_GENERATIONS = {_FATHER: 1, _GRANDFATHER: 2}
_MAX_OWNER_LENGTH = 200
"""Characters. It keeps "father of the father of ..." from growing without bound."""


class NameResolver:
    """Replaces "his father" and "a man" in `names` by names that say whose and which."""

    def __init__(
        self, names: list[Name], needs_context: bytes, get_label: Callable[[int], str]
    ) -> None:
        self.names = names
        self.resolved: dict[int, Name] = {}
        self._needs_context = needs_context
        self._get_label = get_label
        self._relatives: dict[tuple[tuple[str, ...], str], Name] = {}

    def resolve_names(self, segments: list[Levels], text_index: int) -> None:
        """Resolve the mentions in the `segments` of one text."""
        names, resolved, unnamed_count = self.names, self.resolved, 0
        needs_context = self._needs_context
        for levels in segments:
            for depth, level in enumerate(levels):
                for index in level:
                    if not needs_context[index] or index in resolved:
                        continue
                    name = names[index]
                    relation = name.relation or ""
                    if name.has_shared_father:
                        self._share_father(level[max(0, level.index(index) - 1)], name)
                    elif name.kind is NameKind.RELATIVE and depth:
                        owner = names[levels[depth - 1][-1]]
                        # In "from his father from his grandfather" both are the same man's.
                        if relation == _GRANDFATHER and owner.relation == _FATHER and depth > 1:
                            owner = names[levels[depth - 2][-1]]
                        name = self._name_relative(owner, relation)
                    else:
                        unnamed_count += 1
                        word = name.text or name.conventions.relative_words[relation]
                        suffix = f", {unnamed_count}" if unnamed_count > 1 else ""
                        unit = f"{word} ({self._get_label(text_index)}{suffix})"
                        name = Name(name.conventions, (unit,), NameKind.UNNAMED, name.relation)
                    names[index] = resolved[index] = name

    def _name_relative(self, owner: Name, relation: str) -> Name:
        key = owner.units, relation
        if key not in self._relatives:
            conventions = owner.conventions
            units = owner.get_ancestor(_GENERATIONS.get(relation, 0))
            if relation == _GRANDFATHER:
                units = conventions.grandfathers.get(" ".join(owner.units[:3]), units)
            if not units:
                word = conventions.relative_words[relation]
                units = (f"{word} {owner.text[:_MAX_OWNER_LENGTH]}",)
            self._relatives[key] = Name(conventions, units, NameKind.RELATIVE, relation)
        return self._relatives[key]

    def _share_father(self, index: int, brother: Name) -> None:
        """In "A and B, the sons of C", give A at `index` the lineage of B."""
        name = self.names[index]
        if len(name.units) == 1:
            full_name = Name(name.conventions, name.units + brother.units[1:])
            self.names[index] = self.resolved[index] = full_name
