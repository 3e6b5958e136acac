"""How the rows of each section are measured. Every function returns plain data for one row."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

import silsilah as sl
from benches import compare
from benches.datasets import NINE_BOOKS
from benches.inputs import Input
from benches.peers import CSPADE
from benches.rows import Row
from benches.runner import (
    Settings,
    WrongResultError,
    compare_with_peers,
    require_finished,
    run_silsilah,
)
from benches.timed.timed_silsilah import time_call
from benches.timer import Timing, measure_command

type Result = dict[str, Any]
SILSILAH = [sys.executable, "-m", "silsilah"]


def compare_with_cspade(row: Row, data: Input, settings: Settings) -> Result:
    peers = [peer for peer in settings.peers if peer is CSPADE]
    return compare_with_peers(row, data, replace(settings, peers=peers))


def measure_alone(row: Row, data: Input, settings: Settings) -> Result:
    return compare_with_peers(row, data, replace(settings, peers=[]))


def measure_job(row: Row, data: Input, settings: Settings) -> Result:
    """From a basket file to a CSV file of rules, each as one process."""
    output = data.directory / "rules.csv"
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in row.options.items()]
    command = [*SILSILAH, "mine", data.basket_file, *flags, "--rules", "-o", output]
    runs = [require_finished(measure_command(command), "silsilah mine") for _ in range(3)]
    rules = pl.read_csv(output).select(
        compare.parse_brace_label(pl.col("antecedent") + " => " + pl.col("consequent")), "count"
    )
    peers = {}
    if CSPADE in settings.peers:
        timing = require_finished(
            measure_command(CSPADE.build_rules_command(data, row.options, output)), "Rscript"
        )
        if difference := compare.describe_difference(rules, CSPADE.read_output(data, output)):
            raise WrongResultError(f"ruleInduction() {difference}, compared with silsilah")
        peers[CSPADE.name] = timing
    ours = sorted(runs, key=lambda run: run["seconds"])[1]
    result = {"patterns": rules.height, "silsilah": ours, "peers": peers}
    return {**result, "from_text": _measure_from_text(data)} if row.data == NINE_BOOKS else result


def _measure_from_text(data: Input) -> dict[str, Timing]:
    """The rules of the nine books from their text, with an empty cache and then a filled one."""
    command = [
        *SILSILAH,
        "hadith",
        "mine",
        "--min-support=0.0001",
        "-o",
        data.directory / "rules.csv",
    ]
    env = {"SILSILAH_CACHE": str(data.directory / "cache")}
    return {
        cache: require_finished(measure_command(command, env=env), "silsilah hadith mine")
        for cache in ("empty", "filled")
    }


def measure_steps(row: Row, data: Input, _: Settings) -> Result:
    """Each call of the library by itself, on fresh objects so that nothing is remembered."""
    table = data.directory / "input.csv"
    data.frame.write_csv(table)
    files = {"spmf": data.spmf_file, "basket": data.basket_file, "csv": table}

    def time_step(call: Callable[[Any], object], prepare: Callable[[], object]) -> float:
        return time_call(call, prepare)["seconds"]

    def create_db() -> sl.Sequences:
        return sl.Sequences(data.frame)

    def mine_patterns() -> sl.Patterns:
        return sl.mine(create_db(), **row.options)

    other, shuffled = create_db(), data.frame.sample(fraction=1, shuffle=True, seed=0)
    return {
        **{
            f"read {kind}": time_step(sl.read_sequences, path.resolve)
            for kind, path in files.items()
        },
        "Sequences": time_step(sl.Sequences, data.frame.clone),
        "Sequences, rows shuffled": time_step(sl.Sequences, shuffled.clone),
        "mine": time_step(lambda db: sl.mine(db, **row.options), create_db),
        "frame": time_step(lambda patterns: patterns.frame, mine_patterns),
        "labels": time_step(sl.Patterns.labels, mine_patterns),
        "rules": time_step(sl.Patterns.rules, mine_patterns),
        "count_in": time_step(lambda patterns: patterns.count_in(other), mine_patterns),
        "occurrences": time_step(sl.Patterns.occurrences, mine_patterns),
        "rows of occurrences": int(mine_patterns().frame["count"].sum()),
    }


def measure_threads(row: Row, data: Input, _: Settings) -> Result:
    """The whole way from frame to frame, with Polars held to as many threads as the engine."""
    timings, frames = {}, []
    for number in sorted({1, 2, os.cpu_count() or 2}):
        timings[str(number)], frame = run_silsilah(data, row.options, threads=number)
        frames.append(frame)
    if not all(frame.equals(frames[0]) for frame in frames):
        raise WrongResultError("the patterns depend on the number of threads")
    return {"patterns": frames[0].height, "threads": timings}


def measure_scale(row: Row, data: Input, _: Settings) -> Result:
    timing, patterns = run_silsilah(data, row.options)
    return {"patterns": patterns.height, "input_mb": data.frame.estimated_size() / 1e6, **timing}


SECTIONS: dict[str, Callable[[Row, Input, Settings], Result]] = {
    "books": compare_with_cspade,
    "files": compare_with_peers,
    "condensed": compare_with_peers,
    "log": measure_alone,
    "hard": compare_with_peers,
    "jobs": measure_job,
    "steps": measure_steps,
    "threads": measure_threads,
    "scale": measure_scale,
}
