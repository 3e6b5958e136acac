"""A narrator's name in any language, and whether two names can refer to one person."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property

COMPANION_RELATION = "companion"
"""The `relation` of an unnamed Companion."""
_MAX_KUNYAS = 4
"""Personal names that are combined with labels. It keeps the number of forms linear."""


class NameKind(StrEnum):
    """The values of the `kind` column."""

    NAMED = "named"
    RELATIVE = "relative"
    UNNAMED = "unnamed"


class Similarity(IntEnum):
    """How well two names agree."""

    NONE = 0
    POSSIBLE = 1
    SHORT_FORM = 2
    IDENTICAL = 3


@dataclass(frozen=True, eq=False)
class NameConventions:
    """How a language writes names, and the few people whom parsing needs to recognize.

    People are comma-separated forms in standard spelling: `A/B` is "A son of B", `/B` is "Ibn B",
    and `A+B` is A with the byname or nisba B.
    """

    inner_son: str
    """ "Son of" inside a name."""
    opening_son: str
    """ "Son of" at the start of a name."""
    daughter: str
    kunya_prefixes: tuple[str, ...]
    article: str
    """The prefix that comparisons ignore."""
    associate_words: frozenset[str]
    """Words such as "client of", after which a name belongs to another person."""
    sibling_words: frozenset[str]
    """Other words after which a name starts anew, as in "the son of the brother of"."""
    inflections: Mapping[str, str]
    """Replacements that put the joined units of a name in the right case."""
    relative_words: Mapping[str, str]
    """The word for "father of" and so on, by relation."""
    grandfathers: Mapping[str, tuple[str, ...]]
    """Who "his grandfather" is in the family isnads where the lineage gives the wrong man."""
    companions: str
    namesakes: str
    """Forms that mean a Companion at the early end of a chain, and other people elsewhere."""
    aliases: str
    """One person on each line, under forms that share no word."""

    @cached_property
    def son_words(self) -> frozenset[str]:
        """All words that introduce a parent."""
        return frozenset({self.inner_son, self.opening_son, self.daughter})

    @cached_property
    def companion_forms(self) -> frozenset[str]:
        """The forms of `companions`."""
        return self._parse_forms(self.companions)

    @cached_property
    def namesake_forms(self) -> frozenset[str]:
        """The forms of `namesakes`."""
        return self._parse_forms(self.namesakes)

    @cached_property
    def alias_ids(self) -> dict[str, list[int]]:
        """The lines of `aliases` that list each form."""
        ids: dict[str, list[int]] = {}
        for line_index, line in enumerate(self.aliases.strip().splitlines()):
            for form in self._parse_forms(line):
                ids.setdefault(form, []).append(line_index)
        return ids

    @cached_property
    def listed_forms(self) -> frozenset[str]:
        """The forms of `companions`, `namesakes` and `aliases`."""
        return self.companion_forms.union(self.namesake_forms, self.alias_ids)

    def _parse_forms(self, forms: str) -> frozenset[str]:
        article = re.compile(f"(?<![^/+]){self.article}")
        return frozenset(article.sub("", form.strip()) for form in forms.split(","))

    def merge_gloss(self, head: list[str], gloss: list[str]) -> list[str]:
        """Combine the units of a name with those that follow "that is"."""
        son_words = self.son_words
        if not head or not gloss:
            return head or gloss
        if gloss[0] in son_words:
            if gloss[1:2] and gloss[1] in head[1:]:
                return head
            is_given_name = son_words.isdisjoint(head) and not self.is_kunya(head[0])
            cut = 1 if is_given_name else len(head)
            return head[:cut] + gloss + head[cut:]
        if head[0] in gloss or (head[0] in son_words and head[-1] in gloss):
            return gloss
        if head[0] in son_words:
            return gloss + head if len(gloss) == 1 else gloss
        return head + gloss

    def is_kunya(self, unit: str) -> bool:
        """Return whether `unit` has the form "father of A" or "mother of A"."""
        return unit.startswith(self.kunya_prefixes)

    def standardize_units(self, units: list[str]) -> tuple[str, ...]:
        """Drop repeated units, and write "son of" one way to open a name and another inside it."""
        inner, opening = self.inner_son, self.opening_son
        result: list[str] = []
        previous = ""
        for unit in units:
            key = inner if unit == opening else unit
            if key != previous:
                if key == inner:
                    is_opening = previous in self.associate_words or previous in self.sibling_words
                    unit = opening if is_opening or not previous else inner
                result.append(unit)
                previous = key
        return tuple(result)


class Name:
    """A name as units in standard spelling, such as ("Abu Bakar", "bin", "Abu Syaibah")."""

    __slots__ = (
        "_alias_ids",
        "_ancestors",
        "_labels",
        "_personal_names",
        "conventions",
        "has_shared_father",
        "is_certain",
        "is_companion",
        "is_named",
        "is_plausible",
        "keys",
        "kind",
        "may_be_companion",
        "relation",
        "text",
        "units",
    )

    def __init__(
        self,
        conventions: NameConventions,
        units: tuple[str, ...],
        kind: NameKind = NameKind.NAMED,
        relation: str | None = None,
        is_certain: bool = True,
        is_plausible: bool = True,
        has_shared_father: bool = False,
    ) -> None:
        self.conventions = conventions
        self.units = units
        self.kind = kind
        self.is_named = kind is NameKind.NAMED
        self.relation = relation
        # It has the form of a name, whatever stands before it.
        self.is_certain = is_certain
        # It can be a name where a term of transmission leads to it.
        self.is_plausible = is_plausible
        # "The two sons of": the lineage also belongs to the name before it.
        self.has_shared_father = has_shared_father
        text = " ".join(units)
        for nominative, genitive in conventions.inflections.items():
            text = text.replace(nominative, genitive)
        self.text = text

        personal_names, ancestors, labels = _split_units(units, conventions)
        self._personal_names, self._ancestors, self._labels = personal_names, ancestors, labels
        if ancestors:
            forms = [f"{name}/{ancestors[0]}" for name in personal_names or [""]]
        else:
            forms = [f"{name}+{label}" for name in personal_names[:_MAX_KUNYAS] for label in labels]
            forms = forms or ["+".join(personal_names)]
        if conventions.listed_forms.isdisjoint(forms):
            self._alias_ids: tuple[int, ...] = ()
            self.is_companion = self.may_be_companion = relation == COMPANION_RELATION
        else:
            self._recognize_forms(forms)
        # Two names with disjoint keys have no similarity.
        self.keys = frozenset(personal_names + ancestors + labels + self._alias_ids)

    def _recognize_forms(self, forms: list[str]) -> None:
        conventions = self.conventions
        alias_ids = conventions.alias_ids
        self._alias_ids = tuple([alias for form in forms for alias in alias_ids.get(form, ())])
        # Only well-known Companions are recognized. A bare Abdullah may be one.
        self.is_companion = (
            self.relation == COMPANION_RELATION or not conventions.companion_forms.isdisjoint(forms)
        )
        self.may_be_companion = self.is_companion or not conventions.namesake_forms.isdisjoint(
            forms
        )

    def get_ancestor(self, generation_count: int) -> tuple[str, ...]:
        """Return the units of the ancestor `generation_count` up, or none if they are not given."""
        son_indices = []
        for index, unit in enumerate(self.units):
            if unit in self.conventions.associate_words:
                break
            if unit in self.conventions.son_words:
                son_indices.append(index)
        # "Ibn X" alone may name any ancestor, or the mother.
        if not 0 < generation_count <= len(son_indices) or son_indices[0] == 0:
            return ()
        return self.units[son_indices[generation_count - 1] + 1 : son_indices[-1] + 2]

    def matches(self, other: Name) -> bool:
        """Return whether the names are identical, or one is a short form of the other."""
        return not self.keys.isdisjoint(other.keys) and self.compare(other) >= Similarity.SHORT_FORM

    def compare(self, other: Name) -> Similarity:
        """Return how well this name agrees with `other`."""
        if self.keys.isdisjoint(other.keys) or self.kind is NameKind.UNNAMED:
            return Similarity.NONE
        if self.units == other.units:
            return Similarity.IDENTICAL
        if self._alias_ids and not other.keys.isdisjoint(self._alias_ids):
            return Similarity.SHORT_FORM
        return max(self._compare_as_short_form(other), other._compare_as_short_form(self))

    def _compare_as_short_form(self, full: Name) -> Similarity:
        personal_names, ancestors, labels = self._personal_names, self._ancestors, self._labels
        if not personal_names:
            if ancestors and ancestors[0] in full._ancestors:
                return Similarity.SHORT_FORM
            return Similarity.POSSIBLE if _intersects(labels, full._labels) else Similarity.NONE
        if _intersects(personal_names, full._personal_names):
            if ancestors and full._ancestors:
                return Similarity.SHORT_FORM if ancestors[0] in full._ancestors else Similarity.NONE
            has_conflict = labels and full._labels and not _intersects(labels, full._labels)
            return Similarity.POSSIBLE if has_conflict else Similarity.SHORT_FORM
        if ancestors:
            return Similarity.NONE
        if personal_names[0] in full._labels:
            return Similarity.SHORT_FORM
        is_ancestor = (
            not labels and not full._personal_names and personal_names[0] in full._ancestors
        )
        return Similarity.POSSIBLE if is_ancestor else Similarity.NONE


def _intersects(first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    return first[0] in second if len(first) == 1 else not set(first).isdisjoint(second)


def _split_units(
    units: tuple[str, ...], conventions: NameConventions
) -> tuple[tuple[str, ...], tuple[str, ...], tuple[str, ...]]:
    """Return the given name and kunyas, the ancestors in order, and all other labels."""
    personal_names: list[str] = []
    ancestors: list[str] = []
    labels: list[str] = []
    son_words, article = conventions.son_words, conventions.article
    follows_son = has_given_name = False
    for unit in units:
        if unit in son_words:
            follows_son = True
        elif unit in conventions.associate_words:
            break
        elif follows_son:
            ancestors.append(unit.removeprefix(article))
            follows_son = False
        elif unit.startswith(conventions.kunya_prefixes):
            personal_names.append(unit)
        elif ancestors or has_given_name:
            labels.append(unit.removeprefix(article))
        else:
            personal_names.append(unit.removeprefix(article))
            has_given_name = True
    return tuple(personal_names), tuple(ancestors), tuple(labels)
