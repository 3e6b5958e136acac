"""A list of patterns with their counts."""

import warnings
from collections.abc import Iterable, Mapping
from copy import replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from silsilah import _core
from silsilah.errors import ParameterError, SilsilahWarning, quote_value
from silsilah.mining.bounds import Bounds, Gap, is_whole
from silsilah.mining.frames import label_patterns, to_pattern_frame
from silsilah.mining.labels import labels
from silsilah.mining.query import Query
from silsilah.mining.sequences import Sequences
from silsilah.mining.trie import build_trie, to_index_frame
from silsilah.storage.atomic import FilePath

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DEFAULT_PERMUTATIONS = 199
_PRINTED_ROWS = 10
_MAX_NAMED_ITEMS = 5
_UNCHANGED: Any = ...
_CACHED_ATTRIBUTES = ("frame", "_query")


class Patterns:
    """Patterns with their counts, as `mine`, `parse_patterns` and `load_patterns` return them.

    Mined rows are ordered by their items, each pattern directly before its extensions. No method
    changes the object. A pickle includes the sequences; `save` does not.
    """

    # The row in `_core` of each row of `frame`. None means the same rows in the same order.
    _order: pl.Series | None = None
    # Without `_db`: the antecedent and consequent count of each rule, in the order of `_core`.
    _side_counts: pl.DataFrame | None = None

    def __init__(
        self,
        trie: _core.Patterns,
        db: Sequences | None,
        bounds: Bounds,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._core, self._db, self._bounds, self._options = trie, db, bounds, options
        self._min_count = trie.min_count
        self._sequence_count = 0 if db is None else len(db)

    @classmethod
    def _from_counts(
        cls,
        patterns: pl.Series,
        counts: pl.Series,
        *,
        sequence_count: int,
        min_count: int,
        bounds: Bounds,
        side_counts: pl.DataFrame | None = None,
    ) -> Self:
        """Build from counts that were made elsewhere. The rows keep their order.

        `side_counts` has each row's `antecedent_count` and `consequent_count`.
        """
        trie, order = build_trie(patterns, bounds)
        is_trie_order = len(order) == len(trie) and order.is_sorted()
        table = counts.to_frame("count").hstack([] if side_counts is None else side_counts)
        table = table.with_columns(is_rule=patterns.list.len() > 1)
        if not is_trie_order:
            table = table.with_columns(row=order).unique("row").sort("row")
        antecedents = table["count"].clear() if side_counts is None else table["antecedent_count"]
        trie = trie.with_counts(
            to_index_frame(table["count"]), to_index_frame(antecedents.fill_null(0))
        )
        result = cls(trie, None, bounds)
        result._min_count, result._sequence_count = min_count, sequence_count
        result._order = None if is_trie_order else order
        if side_counts is not None:
            result._side_counts = table.filter("is_rule").select(side_counts.columns)
        return result

    def __replace__(self, /, **attributes: Any) -> Self:
        result = object.__new__(type(self))
        state = {key: value for key, value in vars(self).items() if key not in _CACHED_ATTRIBUTES}
        vars(result).update(state | {"_query": self._query} | attributes)
        return result

    def __reduce__(self) -> tuple[Any, ...]:
        from silsilah.mining.pattern_files import restore_patterns, split_patterns

        return restore_patterns, (*split_patterns(self), self._db)

    def __len__(self) -> int:
        return len(self._core if self._order is None else self._order)

    def __repr__(self) -> str:
        from silsilah.tables import format_table

        heading = f"{len(self):,} patterns in {self.sequence_count:,} sequences"
        if self._query is not None:
            heading += f", mined at a count of at least {self.min_count:,}"
        if not len(self):
            return heading
        top = self.frame.top_k(_PRINTED_ROWS, by=["count", -pl.int_range(pl.len())])
        table = format_table(
            label_patterns(top.sort("count", descending=True, maintain_order=True))
        )
        return f"{heading}{'. The commonest' if len(self) > _PRINTED_ROWS else ''}:\n{table}"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"

    @property
    def min_count(self) -> int:
        """The threshold as a number of sequences, however it was given."""
        return self._min_count

    @property
    def sequence_count(self) -> int:
        """The number of sequences in which the patterns were counted."""
        return self._sequence_count

    @cached_property
    def frame(self) -> pl.DataFrame:
        """A row for each pattern: pattern (a list of lists of items), count, support.

        Its `write_csv`, `write_excel` and `to_pandas` give each pattern as its label.
        """
        table = pl.Series(self._core.build_table(self._sequence_count)).struct.unnest()
        return to_pattern_frame(table if self._order is None else table[self._order])

    @cached_property
    def _query(self) -> Query | None:
        """The search that selected these patterns from the sequences that they are counted in."""
        if self._options is None or self._db is None:
            return None
        return Query.decode(self._options, self._bounds, self._db)

    def labels(self) -> pl.Series:
        """Each pattern as text, such as `<{A,B},{C}>`, in the order of `frame`."""
        return labels(self.frame["pattern"])

    def filter(self, mask: pl.Expr | Iterable[bool]) -> Patterns:
        """The rows where `mask` is true: an expression over `frame`, or a boolean for each row."""
        if isinstance(mask, pl.Expr):
            flags = self.frame.with_columns(mask=mask)["mask"]
        else:
            is_array = isinstance(mask, pl.Series) or hasattr(mask, "__array__")
            is_iterator = isinstance(mask, Iterable) and not is_array
            flags = pl.Series(mask if is_array else list(mask) if is_iterator else [], strict=False)
        if len(flags) != len(self) or (len(flags) and flags.dtype != pl.Boolean):
            raise ParameterError(
                f"`mask` has {len(flags):,} values of type {flags.dtype}; expected {len(self):,} "
                "booleans, one for each row of the frame.",
                parameter="mask",
            )
        rows = self._get_trie_rows().filter(flags.cast(pl.Boolean))
        distinct = rows.unique().sort()
        side_counts = self._side_counts
        if side_counts is not None:
            side_counts = side_counts.filter(self._find_rule_rows().is_in(distinct.implode()))
        return replace(
            self,
            _core=self._core.select(to_index_frame(distinct)),
            _order=None if self._order is None else rows.rank("dense") - 1,
            _side_counts=side_counts,
        )

    def save(self, path: FilePath) -> None:
        """Write the patterns, counts and constraints as a Parquet file for `load_patterns`."""
        from silsilah.mining.pattern_files import save_patterns

        save_patterns(self, path)

    def rules(
        self,
        min_confidence: float = 0.0,
        min_lift: float | None = None,
        drop_redundant: bool = False,
        *,
        flag_redundant: bool = False,
        significance: bool = False,
        seed: int = 0,
        permutations: int = DEFAULT_PERMUTATIONS,
    ) -> pl.DataFrame:
        """Split each pattern before its last element.

        Returns antecedent, consequent, count, support, confidence and lift. Lift is confidence
        over the consequent's support, and 1 is not its value by chance: `significance` adds the
        columns of `test_significance`, and sorts by p_value.

        A rule is redundant if it extends a listed one with the same consequent and at least its
        confidence. `flag_redundant` adds the column is_redundant.
        """
        from silsilah.mining.rules import induce_rules

        rules = induce_rules(
            self, min_confidence, min_lift, drop_redundant, flag_redundant, significance
        )
        if significance:
            tests = self.test_significance(seed, permutations=permutations)
            rules = rules.hstack(tests.select("expected_count", "p_value")[rules["row"]])
            rules = rules.sort("p_value", "count", descending=[False, True], maintain_order=True)
        return to_pattern_frame(rules.drop("row", strict=False))

    def occurrences(self, patterns: int | Iterable[int] | None = None) -> pl.DataFrame:
        """Where the patterns occur, or those in the given rows of `frame`.

        Returns pattern (its row), sequence (its id) and times (of the match that ends first).
        """
        from silsilah.mining.matches import find_occurrences

        return to_pattern_frame(find_occurrences(self, self._parse_rows(patterns)))

    def to_matrix(self, db: Sequences | None = None) -> csr_array:
        """A boolean SciPy CSR array that says which sequences of `db` hold which patterns.

        Rows follow `db.ids`, and columns follow `frame`. `db` defaults to the counted sequences.
        """
        from silsilah.mining.matches import build_matrix

        return build_matrix(self, self._get_sequences("to_matrix") if db is None else db)

    def count_in(
        self,
        other: Sequences,
        *,
        min_gap: Gap = _UNCHANGED,
        max_gap: Gap = _UNCHANGED,
        max_window: Gap = _UNCHANGED,
        max_skip: int | None = _UNCHANGED,
    ) -> Patterns:
        """The same patterns, row for row, counted in `other`.

        A constraint that is given replaces the current one, and None removes it. A warning names
        the items that `other` lacks.
        """
        changes = zip((min_gap, max_gap, max_window, max_skip), self._bounds, strict=True)
        bounds = Bounds._make(old if new is _UNCHANGED else new for new, old in changes)
        counted = self._count_in(other, bounds)
        if len(other):
            self._warn_of_absent_items(other, "other")
        if self._query is not None and self._was_counted_in(other, counted):
            counted._query = self._query
        return counted

    def test_significance(
        self, seed: int = 0, *, permutations: int = DEFAULT_PERMUTATIONS
    ) -> pl.DataFrame:
        """`frame` with each pattern's expected_count by chance, and a p_value for its excess.

        Under the null model, every order of a sequence's events is equally likely; each sequence
        keeps its events and its times. The p-value is corrected for the search, which is repeated
        on each of `permutations` shuffled databases. A pattern of one element has the p-value 1.
        """
        from silsilah.mining.significance import compute_significance

        return to_pattern_frame(self.frame.hstack(compute_significance(self, seed, permutations)))

    def is_closed(self) -> pl.Series:
        """For each row, whether no other listed pattern extends it and has the same count."""
        from silsilah.mining.containment import flag_unextended

        return flag_unextended(self, same_count=True).alias("is_closed")

    def is_maximal(self) -> pl.Series:
        """For each row, whether no other listed pattern extends it."""
        from silsilah.mining.containment import flag_unextended

        return flag_unextended(self, same_count=False).alias("is_maximal")

    def _count_in(self, other: Sequences, bounds: Bounds) -> Patterns:
        counted = self._core.count_in(*self._bind_to(other, bounds))
        result = Patterns(counted, other, bounds)
        result._order, result._min_count = self._order, self._min_count
        return result

    def _bind_to(self, db: Sequences, bounds: Bounds) -> tuple[_core.Database, pl.DataFrame, Any]:
        """Return the engine's arguments for matching in `db`: its data, item ids and bounds."""
        if not isinstance(db, Sequences):
            raise ParameterError(f"expected Sequences, not {type(db).__name__}: Sequences(data).")
        return db._core, db._ids_of(pl.Series(self._core.items())).to_frame(), db._ticks(bounds)

    def _was_counted_in(self, other: Sequences, counted: Patterns) -> bool:
        """Return whether `other` gives the current counts, as the searched sequences do."""
        if other is self._db or len(other) != self._sequence_count:
            return other is self._db
        if counted._bounds != self._bounds:
            counted = self._count_in(other, self._bounds)
        return pl.Series(counted._core.counts()).equals(pl.Series(self._core.counts()))

    def _warn_of_absent_items(self, db: Sequences, parameter: str) -> None:
        items = pl.Series(self._core.items())
        absent = items.filter(db._ids_of(items) == _core.NO_ITEM)
        if len(absent):
            used = self.frame["pattern"].explode().explode().unique()
            absent = absent.filter(absent.is_in(used.implode()))
        if len(absent):
            names = ", ".join(map(quote_value, absent.head(_MAX_NAMED_ITEMS)))
            remainder = len(absent) - _MAX_NAMED_ITEMS
            names += f" and {remainder:,} more" if remainder > 0 else ""
            message = (
                f"These items of the patterns are absent from the sequences in {parameter}: "
                f"{names}. Every pattern that holds one has a count of 0."
            )
            warnings.warn(SilsilahWarning(message), stacklevel=3)

    def _get_sequences(self, method: str) -> Sequences:
        if self._db is None:
            raise ParameterError(
                f"{method} needs the sequences, which these patterns do not include. Call it on "
                "patterns.count_in(db)."
            )
        return self._db

    def _find_rule_rows(self) -> pl.Series:
        """Return the rows of `_core` that have two elements or more."""
        table = (self if self._order is None else replace(self, _order=None)).frame
        return (table["pattern"].list.len() > 1).arg_true().alias("row")

    def _get_trie_rows(self) -> pl.Series:
        if self._order is not None:
            return self._order
        return pl.int_range(len(self), dtype=pl.UInt32, eager=True)

    def _parse_rows(self, patterns: int | Iterable[int] | None) -> pl.Series:
        row_count = len(self)
        if patterns is None:
            return pl.int_range(row_count, dtype=pl.UInt32, eager=True)
        rows = list(patterns) if isinstance(patterns, Iterable) else [patterns]
        for row in rows:
            if not (is_whole(row) and 0 <= row < row_count):
                raise ParameterError(
                    f"`patterns` contains {row!r}, which is no row of the frame; expected an index "
                    f"from 0 to {row_count - 1:,}.",
                    parameter="patterns",
                    value=row,
                )
        return pl.Series(sorted(set(map(int, rows))), dtype=pl.UInt32)
