"""Draws the results: time and memory beside the peers, and the nine books' support sweep."""

from pathlib import Path

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullFormatter

from benches.tables import Results, format_speedup

# Colours that stay apart for colour-blind readers, and a shape for each as well.
MARKS = {
    "silsilah": ("#0072b2", "o"),
    "arulesSequences": ("#d55e00", "s"),
    "SPMF": ("#009e73", "D"),
    "effspm": ("#cc79a7", "^"),
    "rusket": ("#e69f00", "v"),
}
STYLE = {
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.hashsalt": "silsilah",
}
SECONDS = FuncFormatter(lambda value, _: f"{value:g} s" if value >= 1 else f"{value * 1000:g} ms")


@mpl.rc_context(STYLE)
def draw_comparison(results: Results, path: Path) -> None:
    figure = Figure(figsize=(10, 1.3 + 0.32 * len(results)), layout="constrained")
    time, memory = figure.subplots(1, 2, sharey=True, width_ratios=[3, 1])
    for index, result in enumerate(results.values()):
        for package, (colour, marker) in MARKS.items():
            timings = [
                timing
                for name, timing in {"silsilah": result["silsilah"], **result["peers"]}.items()
                if name.startswith(package) and "seconds" in timing
            ]
            done = [timing for timing in timings if "peak_mb" in timing]
            if not timings:
                continue
            best = min(done or timings, key=lambda timing: timing["seconds"])
            # Marks of equal times would hide each other on one line.
            height = index + {"SPMF": -0.2, "effspm": 0.2}.get(package, 0)
            face = colour if done else "none"
            time.plot(best["seconds"], height, marker, color=colour, markerfacecolor=face)
            if done:
                memory.plot(best["peak_mb"], height, marker, color=colour)
        _annotate(time, format_speedup(result), result["silsilah"]["seconds"], index)

    time.set_yticks(range(len(results)), list(results))
    time.set(xscale="log", ylim=(len(results) - 0.4, -0.6))
    time.set_title("Time to mine, and the lead over the fastest peer", loc="left")
    time.xaxis.set_major_formatter(SECONDS)
    memory.set_xscale("log")
    memory.set_title("Peak memory, MB", loc="left")
    memory.set_xticks([10, 100, 1000], ["10", "100", "1,000"])
    for axes in (time, memory):
        axes.xaxis.set_minor_formatter(NullFormatter())
    keys = [
        Line2D([], [], color=colour, marker=marker, linestyle="", label=package)
        for package, (colour, marker) in MARKS.items()
    ]
    hollow = Line2D([], [], color="grey", marker="o", markerfacecolor="none", linestyle="")
    hollow.set_label("hollow: stopped there, unfinished")
    figure.legend(handles=[*keys, hollow], loc="outside lower center", ncols=6)
    figure.savefig(path, metadata={"Date": None})


@mpl.rc_context(STYLE)
def draw_sweep(results: Results, path: Path) -> None:
    figure = Figure(figsize=(7.5, 3.8), layout="constrained")
    axes = figure.subplots()
    lines: dict[str, list[tuple[int, float]]] = {}
    for result in results.values():
        for name, timing in {"silsilah": result["silsilah"], **result["peers"]}.items():
            if timing["status"] == "finished":
                lines.setdefault(name, []).append((result["min_count"], timing["seconds"]))
        _annotate(
            axes, format_speedup(result), result["min_count"], result["silsilah"]["seconds"], True
        )
    for name, points in lines.items():
        colour, marker = MARKS[name.split()[0]]
        axes.plot(*zip(*sorted(points), strict=True), marker=marker, color=colour, label=name)

    axes.set(xscale="log", yscale="log", xlabel="least count, and the number of patterns")
    axes.set_title("The nine books' chains, max_gap=1: time to mine as support falls", loc="left")
    ticks = {result["min_count"]: result["patterns"] for result in results.values()}
    axes.set_xticks(list(ticks), [f"{count:,}\n{patterns:,}" for count, patterns in ticks.items()])
    axes.minorticks_off()
    axes.margins(y=0.1)
    axes.invert_xaxis()
    axes.yaxis.set_major_formatter(SECONDS)
    axes.legend(loc="upper left")
    figure.savefig(path, metadata={"Date": None})


def _annotate(axes: Axes, text: str, x: float, y: float, above: bool = False) -> None:
    axes.annotate(
        text,
        (x, y),
        xytext=(0, 12) if above else (8, 0),
        textcoords="offset points",
        ha="center" if above else "left",
        va="center",
        color=MARKS["silsilah"][0],
        fontweight="bold",
    )
