"""Synthetic defects in training chains.

Nearly all real chains are connected and hold only registered people. A model trained on them alone
would explain a gap, a forger or an unknown name away by choosing a namesake who suits the chain.
"""

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import Ints, maximize_groups
from silsilah.hadith.narrators.linker.knowledge import KnowledgeBase
from silsilah.hadith.narrators.linker.mentions import NIL
from silsilah.hadith.narrators.linker.name_index import UNKNOWN_TERM, parse_form

# The share of texts that get each defect.
_DEFECT_SHARES = {
    "one narrator dropped": 0.05,
    "two narrators dropped": 0.04,
    "first narrator dropped": 0.03,
    "last narrators dropped": 0.12,
    "only the first narrator": 0.03,
    "another form of the name": 0.05,
    "unnamed narrator": 0.015,
    "name from another chain": 0.015,
    "registered stranger": 0.05,
    "invented name": 0.04,
    "contradicted name": 0.07,
}
_UNKNOWN_BOOK_SHARE = 0.45
_MIN_CONTRADICTION = 0.6
_LETTERS = list("بتجحخدرزسشصطعغفقكلمنهو")


def augment_chains(
    links: pl.DataFrame, knowledge: KnowledgeBase, random: np.random.Generator
) -> pl.DataFrame:
    """Give some texts one defect each, and hide the book of many. `narrator` holds the labels."""
    text = links["row"].rle_id().to_numpy()
    text_count = text[-1] + 1
    shares = list(_DEFECT_SHARES.values())
    defects = random.choice([*_DEFECT_SHARES, ""], text_count, p=[*shares, 1 - sum(shares)])
    position, defect = pl.col("position"), pl.col("defect")
    links = links.with_columns(
        defect=pl.Series(defects).gather(text),
        draw=random.random(text_count)[text],
        priority=random.random(len(links)),
        depth=position.max().over("row", "chain") - position,
        # A relative's label would become wrong if the narrator after him changed.
        is_mutable=(pl.col("narrator") > NIL)
        & (pl.col("kind") == "named")
        & (pl.col("kind").shift(fill_value="named") != "relative")
        & pl.col("start").is_not_null(),
    )
    target = pl.col("start").filter("is_mutable").sort_by(pl.col("priority").filter("is_mutable"))
    links = links.with_columns(is_target=pl.col("start").eq(target.first().over("row")))
    is_target, is_mutable = pl.col("is_target").fill_null(False), pl.col("is_mutable")
    is_after_target = is_target.shift(fill_value=False) & (position > 1) & is_mutable
    is_truncated = defect.is_in(["last narrators dropped", "only the first narrator"])
    is_dropped = pl.any_horizontal(
        defect.is_in(["one narrator dropped", "two narrators dropped"]) & is_target,
        (defect == "two narrators dropped") & is_after_target,
        (defect == "first narrator dropped") & (position == 1),
        (defect == "last narrators dropped") & (pl.col("depth") <= 4 * pl.col("draw") ** 2),
        (defect == "only the first narrator") & (position > 1),
    )
    links = links.filter(~is_dropped).with_columns(
        position=pl.int_range(1, pl.len() + 1).over("row", "chain"),
        book=pl.when(~is_truncated & (pl.col("draw") > _UNKNOWN_BOOK_SHARE)).then("book"),
    )
    targets = links.filter(is_target).unique("row", keep="first", maintain_order=True)
    named = links.filter(is_mutable, pl.col("form").str.contains(" بن ")).select("form", "narrator")
    replacements = _create_replacements(targets, named, knowledge, random)
    return links.update(replacements, on=["row", "start"], include_nulls=True)


def _create_replacements(
    targets: pl.DataFrame,
    named: pl.DataFrame,
    knowledge: KnowledgeBase,
    random: np.random.Generator,
) -> pl.DataFrame:
    """Return row, start, form and narrator for each of `targets` whose name is replaced."""
    generator = _NameGenerator(knowledge, random)
    rows: list[tuple[object, ...]] = []
    for row, start, defect, form, person in targets.select(
        "row", "start", "defect", "form", "narrator"
    ).iter_rows():
        match defect:
            case "unnamed narrator":
                rows.append((row, start, None, NIL, NIL))
            case "name from another chain":
                rows.append((row, start, *named.row(int(random.integers(len(named)))), NIL))
            case "registered stranger":
                rows.append((row, start, *generator.name_stranger(), NIL))
            case "another form of the name" | "only the first narrator":
                rows.append((row, start, generator.compose_name(person) or form, person, NIL))
            case "invented name":
                rows.append((row, start, generator.invent_name(), NIL, NIL))
            case "contradicted name" if form:
                rows.append((row, start, generator.contradict_name(form, person), NIL, person))
    schema = targets.select("row", "start", "form", "narrator", original="narrator").schema
    replacements = pl.DataFrame(rows, schema, orient="row")
    # A random father or nisba is sometimes the person's own, and then contradicts nothing.
    index = knowledge.name_index
    names = index.encode_names([parse_form(form or "-") for form in replacements["form"]])
    pair, _, similarity = index.compare_parts(
        names, np.arange(len(rows)), replacements["original"].to_numpy()
    )
    is_valid = maximize_groups(pair, 1 - similarity, len(rows)) > _MIN_CONTRADICTION
    return replacements.filter(is_valid).drop("original")


class _NameGenerator:
    """Composes forms from the words of the register's names."""

    def __init__(self, knowledge: KnowledgeBase, random: np.random.Generator) -> None:
        self._random, self._words = random, knowledge.name_index.words
        self._given, self._father, self._grandfather, _, self._kunya, self._epithet = (
            knowledge.lineage
        )
        self._people = np.flatnonzero(
            (self._given != UNKNOWN_TERM) & (self._father != UNKNOWN_TERM)
        )
        epithets = [self._words[term] for term in self._epithet.tolist()]
        self._nisbas = [word for word in epithets if word.endswith("ي")]
        self._rare_nisbas = sorted(set(self._nisbas))

    def name_stranger(self) -> tuple[str, int]:
        """Return a full name of a random person, and the person."""
        person = self._draw_person()
        return self.compose_name(person), person

    def compose_name(self, person: int) -> str:
        """Return a name of some of the person's own words, or "" if he has too few."""
        given, father = self._words[self._given[person]], self._words[self._father[person]]
        kunya, grandfather, epithet = (
            self._words[terms[person]] * (self._random.random() < share)
            for terms, share in [
                (self._kunya, 0.35),
                (self._grandfather, 0.55),
                (self._epithet, 0.55),
            ]
        )
        if not (given and father):
            return ""
        if kunya and self._random.random() < 0.2:
            return f"{kunya} {given}"
        return f"{kunya} {_join_name(given, father, grandfather, epithet)}".strip()

    def invent_name(self) -> str:
        """Return a name that combines the words of several people."""
        given, father = self._draw_word(self._given), self._draw_word(self._father)
        grandfather = self._draw_word(self._father) * (self._random.random() < 0.3)
        nisba = self._draw_nisba() * (self._random.random() < 0.6)
        if self._random.random() < 0.1:
            return f"{self._draw_word(self._kunya)} {self._draw_nisba()}".strip()
        return _join_name(given, father, grandfather, nisba)

    def contradict_name(self, form: str, person: int) -> str:
        """Return the name of `person` with a random nisba, father or grandfather."""
        given, father, epithet = (
            self._words[terms[person]] for terms in (self._given, self._father, self._epithet)
        )
        draw = self._random.random()
        if draw < 0.35 or not (given and father):
            return f"{form} {self._draw_nisba()}"
        if draw < 0.55:
            return _join_name(given, father, "", self._draw_nisba())
        if draw < 0.65:
            return _join_name(given, father, self._draw_word(self._father), "")
        return _join_name(given, self._draw_word(self._father), "", epithet * (draw < 0.78))

    def _draw_person(self) -> int:
        return int(self._people[self._random.integers(len(self._people))])

    def _draw_word(self, terms: Ints) -> str:
        if self._random.random() < 0.08:
            return self._draw_letters()
        word: str = self._words[terms[self._draw_person()]]
        return word

    def _draw_nisba(self) -> str:
        draw = self._random.random()
        if draw < 0.15 or not self._nisbas:
            return self._draw_letters() + "ي"
        nisbas = self._nisbas if draw < 0.55 else self._rare_nisbas
        return str(nisbas[self._random.integers(len(nisbas))])

    def _draw_letters(self) -> str:
        return "".join(self._random.choice(_LETTERS, 4))


def _join_name(given: str, father: str, grandfather: str, epithet: str) -> str:
    return f"{' بن '.join(filter(None, [given, father, grandfather]))} {epithet}".strip()
