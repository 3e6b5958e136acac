"""Rule induction: each pattern split before its last element."""

from copy import replace
from numbers import Real

import polars as pl

from silsilah import _core
from silsilah.errors import ParameterError
from silsilah.mining.labels import labels
from silsilah.mining.patterns import Patterns
from silsilah.mining.trie import to_index_frame

SIDE_COUNTS = ("antecedent_count", "consequent_count")


def induce_rules(
    patterns: Patterns,
    min_confidence: float,
    min_lift: float | None,
    drop_redundant: bool,
    flag_redundant: bool,
    with_rows: bool,
) -> pl.DataFrame:
    """Return the table of `Patterns.rules`, and `with_rows` each rule's `row` in the frame."""
    if not isinstance(min_confidence, Real) or not 0 <= min_confidence <= 1:
        message = (
            f"`min_confidence` is {min_confidence!r}, but it is a share from 0 to 1: 80% is 0.8."
        )
        raise ParameterError(message, parameter="min_confidence", value=min_confidence)
    if min_lift is not None and not (isinstance(min_lift, Real) and min_lift >= 0):
        message = f"`min_lift` is {min_lift!r}. Give a number of 0 or more, such as 1."
        raise ParameterError(message, parameter="min_lift", value=min_lift)
    rules, sides = count_sides(patterns, with_rows or patterns._order is not None)
    counts, sequence_count = pl.Series(rules.counts()), patterns.sequence_count
    antecedents, consequents = (sides[name] for name in SIDE_COUNTS)
    # Each measure is one division of whole numbers. It rounds as a threshold's decimal digits do,
    # so 4 of 5 meets 0.8. Only `count_in` can give 0 of 0, which is null.
    measures = pl.DataFrame(
        {
            "count": counts,
            "support": counts / pl.repeat(max(sequence_count, 1), len(counts), eager=True),
            "confidence": (counts / antecedents).fill_nan(None),
            "lift": (counts * sequence_count / (antecedents * consequents)).fill_nan(None),
        }
    ).hstack([sides["row"]] if "row" in sides.columns else [])
    if min_confidence > 0 or min_lift:
        is_confident = measures["confidence"].fill_null(0) >= min_confidence
        passes = is_confident & (measures["lift"].fill_null(0) >= (min_lift or 0))
        rules, measures = _select_rules(rules, measures, passes)
    if drop_redundant or flag_redundant:
        flags = pl.repeat(False, len(measures), eager=True).alias("is_redundant")
        flags = flags.scatter(pl.Series(rules.find_redundant_rules()), True)
        measures = measures.hstack([flags] if flag_redundant else [])
        if drop_redundant:
            rules, measures = _select_rules(rules, measures, ~flags)
    before, after = map(pl.Series, rules.split_sides())
    table = pl.DataFrame([before.alias("antecedent"), after.alias("consequent"), *measures])
    if patterns._order is None:
        return table
    rows = pl.DataFrame({"row": patterns._order}).with_row_index("frame_row")
    table = rows.join(table, on="row", maintain_order="left").with_columns(row="frame_row")
    return table.drop("frame_row")


def count_sides(patterns: Patterns, with_rows: bool = True) -> tuple[_core.Patterns, pl.DataFrame]:
    """Return the patterns that make rules, and for each its `SIDE_COUNTS` and `row` in the trie."""
    if patterns._db is None and patterns._side_counts is None:
        patterns = _look_up_sides(patterns)
    if patterns._side_counts is not None:
        rows = patterns._find_rule_rows()
        return patterns._core.select(to_index_frame(rows)), patterns._side_counts.hstack([rows])
    rules, *sides = patterns._core.count_rules()
    columns = [pl.Series(side).alias(name) for name, side in zip(SIDE_COUNTS, sides, strict=True)]
    return rules, pl.DataFrame([*columns, patterns._find_rule_rows()] if with_rows else columns)


def _look_up_sides(patterns: Patterns) -> Patterns:
    """Take the counts of the rules' sides from the rows of `patterns` that list them."""
    table = replace(patterns, _order=None).frame
    column, known_labels = table["pattern"], labels(table["pattern"])
    elements = pl.col("pattern").list
    sides = table.select(antecedent=elements.head(elements.len() - 1), consequent=elements.tail(1))
    side_counts = pl.DataFrame(
        labels(side)
        .replace_strict(known_labels, table["count"], default=None, return_dtype=pl.Int64)
        .alias(name)
        for name, side in zip(SIDE_COUNTS, sides, strict=True)
    )
    if any(side.has_nulls() for side in side_counts.filter(column.list.len() > 1)):
        patterns._get_sequences("rules")
    return Patterns._from_counts(
        column,
        table["count"],
        sequence_count=patterns.sequence_count,
        min_count=patterns.min_count,
        bounds=patterns._bounds,
        side_counts=side_counts,
    )


def _select_rules(
    rules: _core.Patterns, measures: pl.DataFrame, mask: pl.Series
) -> tuple[_core.Patterns, pl.DataFrame]:
    return rules.select(to_index_frame(mask.arg_true())), measures.filter(mask)
