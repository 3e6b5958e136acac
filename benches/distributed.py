"""Times `mine_distributed` on a generated click log, alone or beside Spark's PrefixSpan.

    python -m benches.distributed 75 150 300
    python -m benches.distributed 30 --spark-python /path/to/venv/bin/python

Sizes are millions of events. Spark needs Java and a Python that has pyspark.
"""

import argparse
import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import silsilah as sl

ITEM_COUNT = 1000
MEAN_LENGTH = 15
# The probability that a click follows one of the previous page's links.
LINK_PROBABILITY, LINK_COUNT = 0.5, 4
MIN_SUPPORT = 0.005
WORKER_COUNT, WORKER_MEMORY_GB = 2, 2
FILE_ROWS = 10_000_000


def generate_log(directory: Path, event_count: int, seed: int = 0) -> int:
    """Write about `event_count` clicks by the hour, so that a sequence is spread over the files."""
    random = np.random.default_rng(seed)
    weights = 1 / (np.arange(ITEM_COUNT) + 10)
    popular_items = random.choice(ITEM_COUNT, 2**16, p=weights / weights.sum())
    links = random.choice(popular_items, (ITEM_COUNT, LINK_COUNT))
    ids = random.permutation(event_count // MEAN_LENGTH)
    items = random.choice(popular_items, len(ids))
    frames, row_count, hour = [], 0, 0
    while len(ids):
        times = 3600 * hour + random.integers(3600, size=len(ids))
        frames.append(pl.DataFrame({"sequence": ids, "time": times, "item": items}))
        continues = random.random(len(ids), np.float32) >= 1 / MEAN_LENGTH
        ids, items, hour = ids[continues], items[continues], hour + 1
        items = np.where(
            random.random(len(ids), np.float32) < LINK_PROBABILITY,
            links[items, random.integers(LINK_COUNT, size=len(ids))],
            random.choice(popular_items, len(ids)),
        )
        if sum(map(len, frames)) >= FILE_ROWS or not len(ids):
            rows, frames = pl.concat(frames), []
            rows.write_parquet(directory / f"part-{hour}.parquet", compression="snappy")
            row_count += len(rows)
    return row_count


@contextmanager
def sample_peak_memory() -> Iterator[list[int]]:
    """Yield a list whose last value is the highest resident memory of any one child process."""
    peaks, finished = [0], threading.Event()

    def sample_children() -> None:
        while not finished.wait(0.25):
            for child in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    peaks[0] = max(peaks[0], child.memory_info().rss)

    sampler = threading.Thread(target=sample_children)
    sampler.start()
    try:
        yield peaks
    finally:
        finished.set()
        sampler.join()


def run_spark(python: str, input_directory: Path, min_count: int, timeout: float) -> dict:
    """Return the seconds and the patterns of Spark, which runs in a process of its own."""
    with tempfile.TemporaryDirectory() as directory:
        output = Path(directory, "result.json")
        script = Path(__file__).with_name("distributed_spark.py")
        memory = WORKER_COUNT * WORKER_MEMORY_GB
        arguments = [script, input_directory, output, min_count, WORKER_COUNT, memory]
        environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": python}
        subprocess.run(
            [python, "-P", *map(str, arguments)], env=environment, timeout=timeout, check=True
        )
        return json.loads(output.read_text())


def measure_size(event_count: int, spark_python: str | None, timeout: float) -> None:
    """Print one line of measurements. Spark's time is reported only if its result is ours."""
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        row_count = generate_log(directory, event_count)
        with sample_peak_memory() as peaks:
            start = time.perf_counter()
            patterns = sl.mine_distributed(
                directory,
                min_support=MIN_SUPPORT,
                workers=WORKER_COUNT,
                memory_limit=f"{WORKER_MEMORY_GB}GB",
            )
            frame = patterns.frame
            seconds = time.perf_counter() - start
        print(
            f"{row_count:,} events, {len(frame):,} patterns: {seconds:.1f} s, "
            f"{seconds / row_count * 1e9:.0f} ns per event, peak worker {peaks[0] / 1e9:.2f} GB",
            flush=True,
        )
        if spark_python:
            spark = run_spark(spark_python, directory, patterns.min_count, timeout)
            if sorted(spark["patterns"]) != sorted(map(list, frame.drop("support").rows())):
                raise SystemExit("Spark's patterns or counts differ from ours.")
            print(
                f"Spark, same result: {spark['seconds']:.1f} s, of which startup "
                f"{spark['startup_seconds']:.1f} s; ratio {spark['seconds'] / seconds:.1f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", nargs="+", type=float, metavar="MILLIONS")
    parser.add_argument("--spark-python", metavar="PYTHON", help="also run Spark with this Python")
    parser.add_argument("--timeout", type=float, default=600, help="for Spark, in seconds")
    arguments = parser.parse_args()
    for size in arguments.sizes:
        measure_size(round(size * 10**6), arguments.spark_python, arguments.timeout)


if __name__ == "__main__":
    main()
