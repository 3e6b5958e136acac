"""The process that owns the temporary directory and the local cluster of one run.

It releases both when its standard input closes, which also happens if the caller is killed.
Because the workers are its children, they never import the caller's main module, and Dask changes
none of the caller's environment variables.
"""

import json
import logging
import os
import shutil
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

_MIN_WORKER_MEMORY = 2 * 10**9
# Starting a worker takes longer than mining this much input.
_MIN_INPUT_BYTES_PER_WORKER = 2**22


def supervise_run(directory: Path, sizing: list[Any] | None) -> None:
    """Start a cluster unless `sizing` is None, print its address, and wait for end of input."""
    with ExitStack() as stack:
        stack.callback(_remove_directory, directory)
        if sizing is not None:
            cluster = stack.enter_context(_start_cluster(directory, *sizing))
            print(cluster.scheduler_address, flush=True)
        sys.stdin.read()


def _start_cluster(
    directory: Path, worker_count: int | None, memory_limit: int | None, input_bytes: int
) -> Any:
    import dask.config
    from distributed import LocalCluster
    from distributed.system import MEMORY_LIMIT

    worker_count = worker_count or min(
        os.process_cpu_count() or 1,
        max(1, MEMORY_LIMIT // (memory_limit or _MIN_WORKER_MEMORY)),
        1 + input_bytes // _MIN_INPUT_BYTES_PER_WORKER,
    )
    settings = {
        "temporary-directory": str(directory),
        "distributed.scheduler.http.routes": [],
        "distributed.worker.http.routes": [],
        "distributed.worker.profile.enabled": False,
        # Results are files, so a paused worker has nothing to release and would never resume.
        "distributed.worker.memory.pause": False,
    }
    dask.config.set(settings)
    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=worker_count,
        threads_per_worker=1,
        memory_limit=memory_limit or MEMORY_LIMIT // worker_count,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


def _remove_directory(directory: Path) -> None:
    # After the rename, a cancelled task that is still running cannot create another file.
    with suppress(OSError):
        directory = directory.rename(f"{directory}-removed")
    shutil.rmtree(directory, ignore_errors=True)


if __name__ == "__main__":
    path, sizing = json.loads(sys.argv[1])
    supervise_run(Path(path), sizing)
    os._exit(0)  # Skips the shutdown of the interpreter, which the caller would wait for.
