"""Turns the results of each section into Markdown."""

import math
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from benches.peers import CSPADE
from benches.timer import Timing

type Results = dict[str, dict[str, Any]]  # by the name of the row


def format_number(value: float) -> str:
    """Three significant digits, or all the whole ones."""
    decimals = max(0, 2 - math.floor(math.log10(value))) if value > 0 else 0
    return f"{value:,.{decimals}f}"


def format_duration(seconds: float) -> str:
    return f"{format_number(seconds * 1000)} ms" if seconds < 0.1 else f"{format_number(seconds)} s"


def compute_speedup(result: dict[str, Any]) -> tuple[float, bool] | None:
    """Our speed over the fastest peer's, and whether that is only a lower bound.

    A peer with another result still counts, so that its errors never raise our ratio.
    """
    timed = [timing for timing in result["peers"].values() if "seconds" in timing]
    if not timed:
        return None
    best = min(timed, key=lambda timing: (timing["seconds"], timing["status"] == "stopped"))
    return best["seconds"] / result["silsilah"]["seconds"], best["status"] == "stopped"


def format_speedup(result: dict[str, Any]) -> str:
    speedup = compute_speedup(result)
    return "no peer" if speedup is None else f"{'over ' * speedup[1]}{format_number(speedup[0])}x"


def _format_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _format_cell(timing: Timing | None) -> str:
    if timing is None:
        return ""
    if timing["status"] == "failed":
        return "failed"
    if timing["status"] == "stopped":
        return f"over {format_duration(timing['seconds'])}"
    mark = " (differs)" if timing["status"] == "differs" else ""
    return f"{format_duration(timing['seconds'])}, {timing['peak_mb']:,.0f} MB{mark}"


def format_comparison(results: Results, unit: str = "patterns") -> str:
    peers = list(dict.fromkeys(name for result in results.values() for name in result["peers"]))
    table = _format_table(
        ["input", unit, "lead", "silsilah", *peers],
        (
            [
                name,
                f"{result['patterns']:,}",
                f"**{format_speedup(result)}**",
                _format_cell(result["silsilah"]),
                *(_format_cell(result["peers"].get(peer)) for peer in peers),
            ]
            for name, result in results.items()
        ),
    )
    notes = [
        f"- {name}: {peer} {timing['difference']}."
        for name, result in results.items()
        for peer, timing in result["peers"].items()
        if timing["status"] == "differs"
    ]
    return "\n".join([table, "", *notes]).strip()


def format_alone(results: Results) -> str:
    rows = (
        [name, f"{result['patterns']:,}", _format_cell(result["silsilah"])]
        for name, result in results.items()
    )
    return _format_table(["input", "patterns", "silsilah"], rows)


def format_files(results: Results) -> str:
    leads = [speedup[0] for result in results.values() if (speedup := compute_speedup(result))]
    over_cspade = [
        result["peers"][CSPADE.name]["seconds"] / result["silsilah"]["seconds"]
        for result in results.values()
        if "seconds" in result["peers"].get(CSPADE.name, {})
    ]
    summaries = [
        f"Over {reference} ({len(ratios)} rows), the lead is "
        f"{format_number(min(ratios))}x at the least and "
        f"{format_number(statistics.geometric_mean(ratios))}x as a geometric mean."
        for reference, ratios in [("the fastest peer", leads), ("`cspade()`", over_cspade)]
        if ratios
    ]
    return "\n".join([format_comparison(results), "", *summaries]).strip()


def format_jobs(results: Results) -> str:
    from_text = [
        [cache, _format_cell(timing)]
        for result in results.values()
        for cache, timing in result.get("from_text", {}).items()
    ]
    parts = [format_comparison(results, "rules")]
    if from_text:
        command = "`silsilah hadith mine --min-support 0.0001 -o rules.csv`"
        parts.append(_format_table(["cache", command], from_text))
    return "\n\n".join(parts)


def format_steps(results: Results) -> str:
    def format_cell(value: float) -> str:
        return f"{value:,}" if isinstance(value, int) else format_duration(value)

    names = next(iter(results.values()))
    rows = ([step, *(format_cell(result[step]) for result in results.values())] for step in names)
    return _format_table(["step", *results], rows)


def format_threads(results: Results) -> str:
    def format_cells(timings: dict[str, Timing]) -> list[str]:
        one, *more = (timing["seconds"] for timing in timings.values())
        return [
            format_duration(one),
            *(f"{format_duration(time)} (**{one / time:.2f}x**)" for time in more),
        ]

    numbers = next(iter(results.values()))["threads"]
    return _format_table(
        ["input", "patterns", *(f"threads: {number}" for number in numbers)],
        (
            [name, f"{row['patterns']:,}", *format_cells(row["threads"])]
            for name, row in results.items()
        ),
    )


def format_scale(results: Results) -> str:
    least = min(result["seconds"] for result in results.values())
    return _format_table(
        ["input", "patterns", "time", "growth", "input frame", "peak beyond the input"],
        (
            [
                name,
                f"{result['patterns']:,}",
                format_duration(result["seconds"]),
                f"**{result['seconds'] / least:.1f}x**",
                f"{result['input_mb']:,.0f} MB",
                f"{result['peak_mb'] - result['input_mb']:,.0f} MB",
            ]
            for name, result in results.items()
        ),
    )


def format_machine(facts: dict[str, Any]) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in facts["versions"].items())
    processor = f"{facts['processor']} with {facts['vectors'].upper()}"
    return f"{processor}, {facts['cores']} cores, {facts['system']}; {versions}."


TABLES: dict[str, Callable[[Any], str]] = {
    "machine": format_machine,
    "books": format_comparison,
    "files": format_files,
    "condensed": format_comparison,
    "log": format_alone,
    "hard": format_comparison,
    "jobs": format_jobs,
    "steps": format_steps,
    "threads": format_threads,
    "scale": format_scale,
}
