"""The error for a search that exceeds its budget, with advice that was tested on the same data."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from silsilah import _core
from silsilah.errors import LimitError

# The share of the work budget that one trial of a suggestion may use. Closed patterns get more,
# because that suggestion loses no information.
_TRIAL_WORK_SHARE = 0.01
_CLOSED_TRIAL_WORK_SHARE = 0.06
_SUGGESTED_LENGTHS = 8
_CAUSES = {
    "patterns": "The result has more than {:,} patterns, which is the limit of `max_patterns`",
    "items": "The patterns of the result hold more than {:,} items in total",
    "work": "The search needs more than its budget of {:,} work units",
    "memory": "The search needs more than its budget of {:,} bytes of memory",
}

type _Change = tuple[str, int | str]


def create_limit_error(
    error: _core.LimitError, db: _core.Database, options: Mapping[str, Any], threads: int
) -> LimitError:
    """Describe `error`, and suggest the changes to `options` with which a search finishes."""

    def describe_last_success(changes: Iterable[_Change]) -> str | None:
        """Try `changes`, which are ordered from the cheapest, until one fails."""
        description = None
        for name, value in changes:
            share = _CLOSED_TRIAL_WORK_SHARE if name == "keep" else _TRIAL_WORK_SHARE
            trial = {**options, name: value, "work_share": share}
            try:
                count = len(db.mine(trial, threads, lambda _: None))
            except _core.LimitError, LimitError:
                break
            if count:
                description = (
                    f"{_format_option(name, value)} ({count:,} pattern{'s' * (count > 1)})"
                )
        return description

    kind, limit = error.args
    series = _list_changes(options, len(db))
    if suggestions := [text for changes in series if (text := describe_last_success(changes))]:
        advice = f"It finishes with {', or with '.join(suggestions)}."
    else:
        lengths = "lower `min_length`" if options["min_length"] > 1 else "set a low `max_length`"
        advice = f"Raise `min_count` (now {options['min_count']:,}), {lengths}, or set `max_gap`."
    return LimitError(
        f"{_CAUSES[kind].format(limit)}. {advice} Every limit grows with `max_patterns`.",
        parameter="max_patterns",
        value=options["max_patterns"],
    )


def _list_changes(options: Mapping[str, Any], sequence_count: int) -> Iterator[Iterable[_Change]]:
    """Yield series of changes. Each series goes from the strictest change to the mildest."""
    counts, count = [], sequence_count
    while count > options["min_count"]:
        counts.append(count)
        count //= 2
    yield (("min_count", count) for count in counts)

    shortest = options["min_length"]
    stop = min(
        shortest + _SUGGESTED_LENGTHS, options["max_length"] or shortest + _SUGGESTED_LENGTHS
    )
    yield (("max_length", length) for length in range(shortest, stop))
    yield (("min_length", 2**power) for power in range((shortest - 1).bit_length()))
    if options["keep"] == "all":
        yield [("keep", "closed")]
        if options["top_k"] is not None and options["ties"] == "keep":
            yield [("ties", "cut")]


def _format_option(name: str, value: int | str) -> str:
    return f'`{name}="{value}"`' if isinstance(value, str) else f"`{name}={value}`"
