"""What a database of sequences holds: sizes, item frequencies, transitions and gaps."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal

import polars as pl

from silsilah import _core
from silsilah.errors import LimitError, ParameterError
from silsilah.tables import format_table

if TYPE_CHECKING:
    from silsilah.mining.sequences import Sequences

# Two events of n items give n * n transitions. This many, beyond one an item, are allowed.
MAX_EXTRA_TRANSITIONS = 50_000_000
_PRINTED_ROWS = 5
_MILLISECONDS_PER_DAY = 86_400_000
_MEASURES = (
    "events in a sequence",
    "items in an event",
    "gap between events",
    "span of a sequence",
)


class Summary:
    """Tables that describe sequences. Each is computed on first use."""

    def __init__(self, db: Sequences) -> None:
        self._db, self.sequences = db, len(db)
        self._event_count, self._ranges, *counts, self._top_transitions = _core.describe_database(
            db._core, _PRINTED_ROWS
        )
        self._item_counts = counts

    @property
    def events(self) -> int:
        """The number of events that hold an item."""
        return self._event_count

    @cached_property
    def items(self) -> pl.DataFrame:
        """item, count (of sequences that hold it), support, events. Commonest first."""
        return self._sort_frequencies(self._build_item_table(), ["item"])

    def item_table(self, itemsets: bool = False) -> pl.DataFrame:
        """item, occurrences (in one sequence), sequences. `itemsets` counts whole events."""
        rows = self._get_keyed_rows(itemsets).group_by("item", "sequence").len("occurrences")
        rows = rows.cast({"occurrences": pl.Int64})
        return _cross_tabulate(rows, "occurrences", "sequences")

    def time_table(
        self,
        measure: Literal["time", "gap", "min_gap", "max_gap", "span"] = "time",
        itemsets: bool = False,
    ) -> pl.DataFrame:
        """item, the `measure` over the events of a sequence that hold the item, and its count."""
        gaps = self._time.diff().drop_nulls()
        expressions = {
            "time": pl.col("time"),
            "gap": gaps,
            "min_gap": gaps.min(),
            "max_gap": gaps.max(),
            "span": self._time.last() - self._time.first(),
        }
        if measure not in expressions:
            message = f"`measure` is {measure!r}; expected one of {', '.join(expressions)}."
            raise ParameterError(message, parameter="measure", value=measure)
        groups = self._get_keyed_rows(itemsets).group_by("item", "sequence")
        rows = groups.agg(expressions[measure].alias(measure))
        rows = (rows.explode(measure) if measure in ("time", "gap") else rows).drop_nulls(measure)
        return _cross_tabulate(rows.with_columns(_narrow_integers(rows[measure])), measure, "count")

    @cached_property
    def transitions(self) -> pl.DataFrame:
        """item, next (in the very next event), count (of sequences), support, events."""
        if self._has_too_many_transitions:
            raise LimitError(
                f"the events are so large that they give over {MAX_EXTRA_TRANSITIONS:,} "
                "transitions. Mine the frequent ones instead, with max_length=2."
            )
        later = self._rows.select("sequence", event=pl.col("event") - 1, next="item")
        pairs = self._rows.join(later, on=["sequence", "event"]).group_by("item", "next")
        counts = pairs.agg(count=pl.col("sequence").n_unique(), events=pl.len())
        counts = counts.cast({"count": pl.Int64, "events": pl.Int64})
        return self._sort_frequencies(counts, ["item", "next"])

    @cached_property
    def lengths(self) -> pl.DataFrame:
        """length (in events), sequences."""
        lengths = self._events["sequence"].rle().struct.field("len").cast(pl.Int64)
        return _count_values(
            lengths.extend_constant(0, self.sequences - len(lengths)), "length", "sequences"
        )

    @cached_property
    def sizes(self) -> pl.DataFrame:
        """size (in items), events."""
        return _count_values(self._events["size"], "size", "events")

    @cached_property
    def gaps(self) -> pl.DataFrame:
        """gap (from one event to the next), steps."""
        steps = self._events.select(self._time.diff().filter(_is_same_sequence()))
        return _count_values(steps["time"], "gap", "steps")

    @cached_property
    def spans(self) -> pl.DataFrame:
        """span (from a sequence's first event to its last), sequences."""
        spans = self._events.group_by("sequence").agg(self._time.last() - self._time.first())
        return _count_values(spans["time"], "span", "sequences")

    def __repr__(self) -> str:
        items = self._db._items
        heading = f"{self.sequences:,} sequences, {self.events:,} events, "
        heading += f"{len(items):,} distinct items"
        if not self.events:
            return heading
        ranges = [
            (name, *(self._format_ticks(values) if index > 1 else map(str, values)))
            for index, (name, values) in enumerate(zip(_MEASURES, self._ranges, strict=True))
            if values is not None
        ]
        table = self._build_item_table()
        top = table.filter(table["count"] >= table["count"].top_k(_PRINTED_ROWS).min())
        tables = [
            pl.DataFrame(ranges, schema=["measure", "least", "median", "most"], orient="row"),
            self._sort_frequencies(top, ["item"]),
        ]
        if self._top_transitions:
            item, successor, count, events = map(list, zip(*self._top_transitions, strict=True))
            columns = {"item": items[item], "next": items[successor], "count": count}
            table = pl.DataFrame(columns | {"events": events})
            tables.append(self._sort_frequencies(table, ["item", "next"]))
        return "\n\n".join([heading, *(format_table(table, _PRINTED_ROWS) for table in tables)])

    def _format_ticks(self, differences: list[int]) -> list[str]:
        time_type = self._db._time_type
        if not time_type.is_temporal():
            scale = 10**self._db._decimal_count
            return [str(value if scale == 1 else value / scale) for value in differences]
        scale = _MILLISECONDS_PER_DAY if time_type == pl.Date else 1
        unit = getattr(time_type, "time_unit", "ms")
        durations = pl.Series([min(value * scale, 2**63 - 1) for value in differences])
        return durations.cast(pl.Duration(unit)).dt.to_string("polars").to_list()  # type: ignore[arg-type]

    def _build_item_table(self) -> pl.DataFrame:
        counts, events = map(pl.Series, self._item_counts)
        return pl.DataFrame({"item": self._db._items, "count": counts, "events": events})

    def _get_keyed_rows(self, itemsets: bool) -> pl.DataFrame:
        if not itemsets:
            return self._rows
        return self._rows.group_by("sequence", "time", maintain_order=True).agg("item")

    @property
    def _time(self) -> pl.Expr:
        """The difference of two 64-bit times may need 65 bits."""
        return (
            pl.col("time").cast(pl.Int128) if self._db._time_type.is_integer() else pl.col("time")
        )

    @cached_property
    def _rows(self) -> pl.DataFrame:
        is_new_sequence = pl.col("sequence").ne_missing(pl.col("sequence").shift())
        is_new_event = is_new_sequence | pl.col("time").ne_missing(pl.col("time").shift())
        return self._db.frame.drop_nulls("item").select(
            "time", "item", sequence=is_new_sequence.cum_sum(), event=is_new_event.cum_sum()
        )

    @cached_property
    def _events(self) -> pl.DataFrame:
        sizes = self._rows["event"].rle().struct.field("len").cast(pl.Int64)
        firsts = sizes.cum_sum() - sizes
        return self._rows.select("sequence", "time")[firsts].with_columns(size=sizes)

    @cached_property
    def _has_too_many_transitions(self) -> bool:
        pairs = (pl.col("size") * pl.col("size").shift()).filter(_is_same_sequence()).sum()
        return bool(self._events.select(pairs).item() > len(self._rows) + MAX_EXTRA_TRANSITIONS)

    def _sort_frequencies(self, counts: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
        support = (pl.col("count") / self.sequences).alias("support")
        table = counts.lazy().select(*keys, "count", support, "events")
        return table.sort("count", *keys, descending=[True] + [False] * len(keys)).collect()


def _is_same_sequence() -> pl.Expr:
    return pl.col("sequence") == pl.col("sequence").shift()


def _narrow_integers(values: pl.Series) -> pl.Series:
    fits = values.dtype.is_integer() and not values.cast(pl.Int64, strict=False).has_nulls()
    return values.cast(pl.Int64) if fits else values


def _count_values(values: pl.Series, name: str, unit: str) -> pl.DataFrame:
    counts = _narrow_integers(values).alias(name).value_counts(name=unit)
    return counts.with_columns(pl.col(unit).cast(pl.Int64)).sort(name)


def _cross_tabulate(rows: pl.DataFrame, measure: str, unit: str) -> pl.DataFrame:
    counts = rows.group_by("item", measure).agg(pl.len().cast(pl.Int64).alias(unit))
    return counts.sort("item", measure)
