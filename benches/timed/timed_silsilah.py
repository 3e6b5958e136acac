"""timed_silsilah INPUT OUTPUT OPTIONS: times the way from a Polars frame to `Patterns.frame`."""

import json
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import polars as pl

import silsilah as sl
from benches.timer import mark_done

MAX_RUNS = 11
TIME_BUDGET_SECONDS = 1.5


def mine_frame(frame: pl.DataFrame, options: dict[str, Any]) -> pl.DataFrame:
    """The call that is timed. Nothing is carried from one call to the next."""
    return sl.mine(sl.Sequences(frame), **options).frame


def time_call(call: Callable[[Any], object], prepare: Callable[[], object]) -> dict[str, float]:
    """Times `call(prepare())` without `prepare`: a median of eleven runs, or of fewer long ones."""
    seconds, cpu_seconds = [], []
    deadline = time.perf_counter() + TIME_BUDGET_SECONDS
    while len(seconds) < MAX_RUNS and time.perf_counter() < deadline:
        argument = prepare()
        start, cpu = time.perf_counter(), time.process_time()
        call(argument)
        seconds.append(time.perf_counter() - start)
        cpu_seconds.append(time.process_time() - cpu)
    return {
        "seconds": statistics.median(seconds),
        "cpu_seconds": statistics.median(cpu_seconds),
        "runs": len(seconds),
    }


if __name__ == "__main__":
    frame, options = pl.read_ipc(sys.argv[1]), json.loads(sys.argv[3])
    mine_frame(frame, options).write_ipc(sys.argv[2])
    mark_done(**time_call(lambda rows: mine_frame(rows, options), frame.clone))
