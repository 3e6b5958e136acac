"""Runs Spark's PrefixSpan for benches/distributed.py, in an environment that has pyspark."""

import json
import sys
import time
from pathlib import Path

from pyspark.ml.fpm import PrefixSpan
from pyspark.sql import SparkSession, functions

# Spark's default of 10 could cut patterns short.
MAX_PATTERN_LENGTH = 100


def main() -> None:
    input_directory, output, min_count, core_count, memory_gb = sys.argv[1:]
    start = time.perf_counter()
    spark = (
        SparkSession.builder.master(f"local[{core_count}]")
        .config("spark.driver.memory", f"{memory_gb}g")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        # The default of 200 partitions is meant for large clusters, and slows two cores down.
        .config("spark.sql.shuffle.partitions", 4 * int(core_count))
        .config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.log.level", "ERROR")
        .config("spark.local.dir", str(Path(output).parent))
        .getOrCreate()
    )
    startup_seconds = time.perf_counter() - start
    # No two events of a sequence share a time, so one aggregation builds the sequences.
    events = functions.array_sort(functions.collect_list(functions.struct("time", "item")))
    elements = functions.transform(events, lambda event: functions.array(event["item"]))
    rows = spark.read.parquet(input_directory)
    sequences = rows.groupBy("sequence").agg(elements.alias("events")).select("events").cache()
    # Spark rounds the product of the support and the number of sequences up.
    support = (int(min_count) - 0.25) / sequences.count()
    miner = PrefixSpan(
        minSupport=support, maxPatternLength=MAX_PATTERN_LENGTH, sequenceCol="events"
    )
    patterns = [list(row) for row in miner.findFrequentSequentialPatterns(sequences).collect()]
    seconds = time.perf_counter() - start
    spark.stop()
    result = {"seconds": seconds, "startup_seconds": startup_seconds, "patterns": patterns}
    Path(output).write_text(json.dumps(result))


if __name__ == "__main__":
    main()
