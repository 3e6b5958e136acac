"""Times a program, stops it at a limit, and reads its peak memory.

A program marks the call that counts by printing `@start` before it and `@done {JSON}` after it.
One that prints no marks is timed whole. A child inherits its parent's peak memory, so `measure`
starts each program from a small process, which is this file run as a script.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any

# "status" is finished, stopped or failed; the other keys are in `_supervise`.
type Timing = dict[str, Any]


def measure_command(
    command: Sequence[object],
    limit: float | None = None,
    env: Mapping[str, str] | None = None,
) -> Timing:
    """Runs `command`, stopping it once its marked call has taken `limit` seconds."""
    supervisor = [sys.executable, "-I", __file__, json.dumps(limit), *map(str, command)]
    report = subprocess.check_output(supervisor, env={**os.environ, **(env or {})})
    return dict(json.loads(report))


def mark_start() -> None:
    print("@start", flush=True)


def mark_done(**figures: float) -> None:
    print("@done", json.dumps(figures), flush=True)


def _supervise(command: list[str], limit: float | None) -> Timing:
    start = time.perf_counter()
    child = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        process_group=0,
    )
    stopped = threading.Event()

    def stop() -> None:
        stopped.set()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    timer = threading.Timer(limit or threading.TIMEOUT_MAX, stop)
    marked, output = {}, []
    try:
        for line in child.stdout or ():
            if line.startswith("@start"):
                timer.start()
            elif line.startswith("@done"):
                timer.cancel()
                marked = json.loads(line.removeprefix("@done"))
            elif line.strip():
                output.append(line.strip())
        _, status, usage = os.wait4(child.pid, 0)
    except KeyboardInterrupt:
        stop()
        raise
    finally:
        timer.cancel()

    if stopped.is_set():
        return {"status": "stopped", "seconds": limit}
    if status:
        return {"status": "failed", "output": "\n".join(output[-12:])}
    return {
        "status": "finished",
        "seconds": time.perf_counter() - start,
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_mb": usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6,
        **marked,
    }


if __name__ == "__main__":
    print(json.dumps(_supervise(sys.argv[2:], json.loads(sys.argv[1]))))
