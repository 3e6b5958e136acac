"""Building artifacts in helper processes, for builds that hold the interpreter lock.

A helper only fills the cache. The caller reads every value as usual, and builds whichever no helper
has finished, so a helper that fails or cannot start costs time and nothing else.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from silsilah.storage.artifacts import AnyArtifact
from silsilah.storage.store import Store, get_store

_MAX_HELPERS = 2
"""Each helper holds an interpreter and one build in memory."""
_SINGLE_THREADED = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
"""A helper mostly runs Python, and its thread pools would only compete with the other processes."""
# multiprocessing would import the user's main module again, and so run an unguarded script twice.
_HELPER_SOURCE = (
    "import gc, json, sys; gc.set_threshold(100_000); "
    "sys.path[:] = json.loads(sys.argv[1]); "
    f"from {__name__} import run_helper; run_helper(*json.loads(sys.argv[2]))"
)


@contextmanager
def prefetch_artifact(artifact: AnyArtifact, calls: Sequence[tuple[str, ...]]) -> Iterator[None]:
    """Build `artifact(*call)` for `calls` in order, except the first and any that is locked.

    The block should read them in the same order, and postpone those that are locked.
    """
    pending = [call for call in calls if not artifact.is_stored(*call)][1:]
    helper_count = min((os.process_cpu_count() or 1) - 1, len(pending), _MAX_HELPERS)
    # An application that embeds Python can have itself as `sys.executable`.
    is_interpreter = Path(sys.executable or "").name.lower().startswith("python")
    helpers = []
    try:
        for index in range(helper_count if is_interpreter else 0):
            with suppress(OSError):
                helpers.append(_start_helper(artifact, pending[index::helper_count]))
        yield
    finally:
        for helper in helpers:
            helper.communicate()  # Closes its standard input, which stops it.


def _start_helper(artifact: AnyArtifact, calls: list[tuple[str, ...]]) -> subprocess.Popen[bytes]:
    store = get_store()
    data_directory = str(store.data_directory) if store.is_read_only else None
    build = artifact.build
    task = [data_directory, str(store.cache_directory), build.__module__, build.__name__, calls]
    search_path = json.dumps([os.fspath(entry) for entry in sys.path])
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _HELPER_SOURCE, search_path, json.dumps(task)],
        env=os.environ | _SINGLE_THREADED,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )


def run_helper(
    data_directory: str | None, cache_directory: str, module: str, name: str, calls: list[list[str]]
) -> None:
    """Build each of `calls`, and exit at the end or as soon as the parent closes standard input."""
    import threading

    from silsilah.storage.atomic import remove_temporary_files

    def exit_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        remove_temporary_files()
        os._exit(0)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    artifact = getattr(import_module(module), name)
    for call in calls:
        # A new store for each value frees the previous one.
        with Store(data_directory, cache_directory).activate():
            if not (artifact.is_stored(*call) or artifact.is_locked(*call)):
                artifact(*call)
    os._exit(0)
