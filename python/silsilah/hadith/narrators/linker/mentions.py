"""The mention graph: a node for each name in a text, however many chains pass through it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from silsilah.hadith.catalog import get_catalog, match_book
from silsilah.hadith.narrators.knowledge_base.vocabulary import load_transliterator
from silsilah.hadith.narrators.linker.arrays import Ints
from silsilah.hadith.narrators.names.parts import split_arabic_name
from silsilah.hadith.schema import Route

NIL = 0
"""The id of no person: the answer for a mention that is not in the register."""
RELATIVE_PREFIX = "~"
"""Starts the form of a relative, as in `~father 8049`."""
FIXED_PREFIX = "#"
"""Starts the form of a mention whose person is given, as in `#3436`."""
FATHER = "father"
GRANDFATHER = "grandfather"
FATHERS_FATHER = "father's father"
"""The relation of "his grandfather" to "his father", when a chain has both."""
TERM_CLASSES = ("from", "told", "informed")
"""The terms of transmission that are counted apart. All other terms form one more class."""

_MAX_FORM_WORDS = 24


@dataclass(frozen=True)
class MentionGraph:
    """A node is a row of `nodes`, and edge `i` goes from `teacher[i]` to `student[i]`.

    `form` is the name in normalized Arabic words. It is null for an unnamed narrator and for a
    relative, who has a `relation`. `text` numbers the texts in ascending order, and `depth` counts
    the narrators between a mention and the compiler.
    """

    nodes: pl.DataFrame
    teacher: Ints
    student: Ints
    _arrays: dict[str, Ints] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.nodes)

    def get_column(self, name: str) -> Ints:
        """Return a column of `nodes` that has no nulls."""
        if name not in self._arrays:
            self._arrays[name] = self.nodes[name].to_numpy()
        return self._arrays[name]

    def slice_nodes(self, start: int, stop: int) -> MentionGraph:
        """Return the subgraph of the nodes from `start` to `stop`, which must be whole texts."""
        edges = slice(*self.teacher.searchsorted([start, stop]))
        return MentionGraph(
            self.nodes[start:stop], self.teacher[edges] - start, self.student[edges] - start
        )

    @cached_property
    def relatives(self) -> tuple[Ints, Ints, pl.Series]:
        """The nodes that are a relative, the node whose relative each is, and the relation."""
        relations = self.nodes["relation"]
        is_relative = relations.is_not_null().to_numpy()[self.teacher]
        nodes, first_edges = np.unique(self.teacher[is_relative], return_index=True)
        anchors = self.student[is_relative][first_edges]
        relation = relations.gather(nodes)
        is_chained = (relation == GRANDFATHER) & relations.gather(anchors).eq_missing(FATHER)
        return nodes, anchors, relation.set(is_chained, FATHERS_FATHER)


def compute_form(name: str) -> str:
    """Return `name`, which may be in either script, as normalized Arabic words."""
    words = split_arabic_name(name)
    if not words and any(map(str.isalpha, name)):
        words = load_transliterator().split_name(name)
    return " ".join(words[:_MAX_FORM_WORDS])


def compute_forms(names: pl.Series) -> pl.Series:
    """Return `compute_form` of each of `names`, or null for a name with no letters."""
    distinct = names.drop_nulls().unique()
    forms = pl.Series([compute_form(name) or None for name in distinct.to_list()], dtype=pl.String)
    return names.replace_strict(distinct, forms, default=None, return_dtype=pl.String)


def format_relative_forms(relations: pl.Series, anchors: Ints) -> pl.Series:
    """Return the form of each relative of the people `anchors`, or null where that is `NIL`."""
    anchor = pl.Series(anchors).replace(NIL, None).cast(pl.String)
    return RELATIVE_PREFIX + relations + " " + anchor


def add_forms(links: pl.DataFrame) -> pl.DataFrame:
    """Add `form`, and `is_latin` for a name that was transliterated."""
    names = links.select(pl.when(pl.col("kind") == "named").then("name")).to_series()
    is_latin = pl.col("name").str.contains("[A-Za-z]").fill_null(False)
    return links.with_columns(form=compute_forms(names), is_latin=is_latin)


def build_mention_graph(links: pl.DataFrame) -> tuple[MentionGraph, Ints]:
    """Return the graph and each link's node.

    `links` has the columns of `add_forms`, and is sorted by row, chain and position.
    """
    position, route = pl.col("position"), pl.col("route")
    has_student = pl.all_horizontal(
        pl.col("row", "chain") == pl.col("row", "chain").shift(-1),
        position + 1 == position.shift(-1),
    ).fill_null(False)
    index = pl.int_range(pl.len())
    links = links.with_columns(has_student=has_student, text=pl.col("row").rle_id())
    # A link that was inherited from another text has no offset, and is a mention of its own.
    offset_key = pl.col("text").cast(pl.Int64) * 2**32 + pl.col("start")
    keys = links.select(pl.coalesce(offset_key, -1 - index)).to_series().to_numpy()
    _, first_links, key_index = np.unique(keys, return_index=True, return_inverse=True)
    is_first_link = np.zeros(len(links), np.bool_)
    is_first_link[first_links] = True
    node = (np.cumsum(is_first_link) - 1)[first_links][key_index]

    is_heard = ~route.is_in([Route.SUSPENDED, Route.ADDITION]).fill_null(False)
    is_last = ~pl.col("has_student")
    any_link = links.select(
        is_first=position == 1,
        is_last=is_last,
        is_heard=is_heard,
        is_compiler_teacher=is_last & is_heard,
    )
    term_class = pl.col("term").replace_strict(
        TERM_CLASSES, range(len(TERM_CLASSES)), default=len(TERM_CLASSES), return_dtype=pl.Int8
    )
    nodes = (
        links.select(
            *("text", "book", "position", "form", "is_latin", "term"),
            is_fixed=pl.col("form").str.starts_with(FIXED_PREFIX).fill_null(False),
            relation=pl.when(pl.col("kind") == "relative").then("relation"),
            depth=pl.when(is_last).then(index).backward_fill() - index,
            teacher_term=pl.when(pl.col("has_student").shift()).then(term_class.shift()),
        )
        .filter(is_first_link)
        .with_columns(
            pl.col("teacher_term").fill_null(-1),
            **{flag.name: np.bincount(node, flag.to_numpy()) > 0 for flag in any_link},
        )
    )
    inner = np.flatnonzero(links["has_student"].to_numpy())
    edges = np.sort(node[inner] << 32 | node[inner + 1])
    edges = edges[np.diff(edges, prepend=-1) != 0]
    return MentionGraph(_add_compilers(nodes), edges >> 32, edges & 0xFFFFFFFF), node


def _add_compilers(nodes: pl.DataFrame) -> pl.DataFrame:
    """Replace `book` by its catalog id, and add its compiler's id and years, or 0 if unknown."""
    catalog = get_catalog()
    matches = {name: match_book(name) for name in nodes["book"].drop_nulls().unique()}
    collections = {name: catalog[book] for name, book in matches.items() if book}
    compilers = pl.DataFrame(
        [
            (name, book.id, book.register_id, book.birth_year, book.death_year, book.is_core)
            for name, book in collections.items()
        ],
        dict.fromkeys(["name", "book"], pl.String)
        | dict.fromkeys(["compiler", "compiler_birth", "compiler_death"], pl.Int64)
        | {"is_core": pl.Boolean},
        orient="row",
    )
    return (
        nodes.rename({"book": "name"})
        .join(compilers, on="name", how="left", maintain_order="left")
        .drop("name")
        .with_columns(pl.col("^compiler.*$").fill_null(0))
    )
