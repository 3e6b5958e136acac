"""Patterns whose support differs between groups of sequences."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from silsilah import _core
from silsilah.errors import LimitError, ParameterError, quote_value
from silsilah.mining.frames import to_pattern_frame
from silsilah.mining.patterns import DEFAULT_PERMUTATIONS
from silsilah.mining.permutation import (
    Floats,
    compute_likelihood_ratio,
    compute_p_values,
    create_generator,
    get_counts,
)
from silsilah.mining.query import run_search
from silsilah.mining.search import count_for_support, mine
from silsilah.mining.sequences import Sequences
from silsilah.mining.trie import to_index_frame
from silsilah.progress import progress

MAX_GROUPS = 100


def compare_groups(
    db: Sequences,
    groups: Mapping[Any, Any] | pl.DataFrame | Iterable[Any],
    min_support: float | None = None,
    *,
    seed: int = 0,
    permutations: int = DEFAULT_PERMUTATIONS,
    **options: Any,
) -> pl.DataFrame:
    """Find the patterns that are frequent in any group, and test whether their support differs.

    `groups` is a dict or pandas Series from id to group, a table of two columns (id, group), or a
    list in the order of `db.ids`. `options` are those of `mine`; the threshold applies within each
    group.

    Returns pattern, count and support; count_G and support_G for each group G; highest_group;
    effect_size (the highest support minus the lowest); and p_value, by which the rows are sorted.
    Under the null model the groups are assigned at random. The p-value is corrected for the
    search, which is repeated on each of `permutations` reassignments.
    """
    generator = create_generator(seed, permutations)
    pooled = mine(db, min_support, **options)
    assignment = _align_groups(db, groups)
    names = assignment.unique().sort()
    if len(names) < 2:
        raise ParameterError("`groups` must hold at least two groups.", parameter="groups")
    if len(names) > MAX_GROUPS:
        message = f"`groups` holds {len(names):,} groups; the limit is {MAX_GROUPS}."
        raise LimitError(message, parameter="groups")
    codes = (assignment.rank("dense") - 1).to_numpy()
    sizes = np.bincount(codes).astype(np.float64)
    group_options = [dict(pooled._options or {}) for _ in sizes]
    if min_support is not None:
        for size, search_options in zip(sizes, group_options, strict=True):
            search_options["min_count"] = count_for_support(min_support, int(size))
    sorted_ids, ticks = to_index_frame(db._items.arg_sort()), db._ticks(pooled._bounds)

    def mine_groups(group_codes: NDArray[Any]) -> tuple[_core.Patterns, Floats]:
        members = (pl.Series(np.flatnonzero(group_codes == code)) for code in range(len(sizes)))
        parts = [_core.select_sequences(db._sorted_core, to_index_frame(rows)) for rows in members]
        tries = [
            run_search(part, search_options, options.get("threads") or 0)
            for part, search_options in zip(parts, group_options, strict=True)
        ]
        union, ids, _ = _core.merge_patterns(tries, db._core, sorted_ids)
        item_ids = pl.Series(ids).to_frame()
        return union, np.stack([get_counts(union.count_in(x, item_ids, ticks)) for x in parts])

    union, counts = mine_groups(codes)
    maxima = np.zeros(int(permutations))
    with progress("Comparing groups", permutations) as advance:
        for index in range(len(maxima)):
            null_counts = mine_groups(generator.permutation(codes))[1]
            maxima[index] = compute_likelihood_ratio(null_counts, sizes).max(initial=0)
            advance()
    supports, totals = counts / sizes[:, None], counts.sum(axis=0)
    texts = names.cast(pl.String)
    table = pl.DataFrame(
        {
            "pattern": pl.Series(union.build_table(len(db))).struct.field("pattern"),
            "count": totals.astype(np.int64),
            "support": totals / len(db),
            **{f"count_{x}": row.astype(np.int64) for x, row in zip(texts, counts, strict=True)},
            **{f"support_{x}": row for x, row in zip(texts, supports, strict=True)},
            "highest_group": names.gather(supports.argmax(axis=0)),
            "effect_size": np.ptp(supports, axis=0),
            "p_value": compute_p_values(compute_likelihood_ratio(counts, sizes), maxima),
        }
    )
    order = ["p_value", "effect_size"]
    return to_pattern_frame(table.sort(order, descending=[False, True], maintain_order=True))


def _align_groups(db: Sequences, groups: Any) -> pl.Series:
    """Return the group of each sequence, in the order of `db.ids`."""

    def create_error(message: str) -> ParameterError:
        return ParameterError(f"`groups` {message}", parameter="groups")

    if hasattr(groups, "columns"):
        if len(groups.columns) != 2:
            raise create_error(f"has {len(groups.columns)} columns; expected two: id and group.")
        ids, values = (_convert_values(groups[name]) for name in groups.columns)
    elif hasattr(groups, "items"):
        ids = _convert_values(groups.keys())
        values = _convert_values(groups.values() if isinstance(groups, Mapping) else groups)
    elif isinstance(groups, str) or not isinstance(groups, Iterable):
        raise create_error(f"is {quote_value(groups)}; expected a group for each sequence.")
    else:
        ids, values = db.ids, _convert_values(groups)
        if len(values) != len(db):
            raise create_error(f"has {len(values):,} values for {len(db):,} sequences.")
        if db._sorted_core is not db._core:
            raise create_error(
                "is a list, but the input was not sorted by id, so its order is ambiguous. Give a "
                "dict from id to group."
            )
    keys = db.ids
    if keys.dtype != ids.dtype and not (keys.dtype.is_nested() or ids.dtype.is_nested()):
        keys, ids = keys.cast(pl.String), ids.cast(pl.String)
    if keys.dtype != ids.dtype:
        raise create_error(f"has ids of type {ids.dtype}; expected {keys.dtype}, as in db.ids.")
    if keys.dtype == pl.String:
        ids = ids.str.strip_chars()
    pairs = pl.DataFrame({"id": ids, "group": values}).drop_nulls().unique(maintain_order=True)
    if len(repeated := pairs["id"].filter(pairs["id"].is_duplicated())):
        raise create_error(f"gives the sequence {quote_value(repeated[0])} more than one group.")
    aligned = keys.to_frame("id").join(pairs, on="id", how="left", maintain_order="left")["group"]
    if len(missing := keys.filter(aligned.is_null())):
        example = quote_value(missing[0])
        raise create_error(f"has no group for {len(missing):,} sequences, such as {example}.")
    return aligned


def _convert_values(values: Any) -> pl.Series:
    if not isinstance(values, pl.Series):
        items = values.tolist() if hasattr(values, "tolist") else values
        # Only NaN differs from itself. pandas uses it for missing text too.
        values = pl.Series([None if item != item else item for item in items], strict=False)
    is_categorical = isinstance(values.dtype, pl.Categorical | pl.Enum)
    column: pl.Series = values.cast(pl.String) if is_categorical else values
    return column.fill_nan(None) if column.dtype.is_float() else column
