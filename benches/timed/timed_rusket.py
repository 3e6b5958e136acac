"""timed_rusket INPUT OUTPUT MIN_COUNT: times one rusket call and writes its patterns."""

import sys
import time
from pathlib import Path

import pandas  # noqa: F401  rusket would import it during the timed call.
from rusket import PrefixSpan

from benches.timer import mark_done, mark_start

if __name__ == "__main__":
    source, target, min_count = sys.argv[1:]
    lines = Path(source).read_text().splitlines()
    sequences = [[int(item) for item in line.split(" -1 ")[:-1]] for line in lines]
    mark_start()
    start, cpu_start = time.perf_counter(), time.process_time()
    result = PrefixSpan(sequences, int(min_count)).mine()
    mark_done(seconds=time.perf_counter() - start, cpu_seconds=time.process_time() - cpu_start)
    with Path(target).open("w") as file:
        for pattern, count in zip(result["sequence"], result["support"], strict=True):
            file.write(f"{'|'.join(map(str, pattern))},{count}\n")
