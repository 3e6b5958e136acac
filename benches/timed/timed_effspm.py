"""timed_effspm ALGORITHM INPUT OUTPUT SUPPORT: times one effspm call and writes its patterns."""

import sys
import time
from pathlib import Path

import effspm

from benches.timer import mark_done, mark_start

if __name__ == "__main__":
    algorithm, source, target, support = sys.argv[1:]
    mark_start()
    start, cpu = time.perf_counter(), time.process_time()
    result = getattr(effspm, algorithm)(source, float(support))
    mark_done(seconds=time.perf_counter() - start, cpu_seconds=time.process_time() - cpu)
    with Path(target).open("w") as file:
        file.writelines(" ".join(map(str, pattern)) + "\n" for pattern in result["patterns"])
