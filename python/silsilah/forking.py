"""Detects a forked process in which Polars would hang."""

import os
import sys
import threading

import polars as pl

from silsilah.errors import SilsilahError

_PROBE_TIMEOUT_SECONDS = 3

_multiprocessing = sys.modules.get("multiprocessing")
_is_worker = _multiprocessing is not None and _multiprocessing.parent_process() is not None
# Whether the threads of Polars respond, by process id.
_has_threads = {} if _is_worker else {os.getpid(): True}


def check_not_forked() -> None:
    """Raise `SilsilahError` if this process was forked after Polars had started its threads."""
    pid = os.getpid()
    if pid not in _has_threads:
        probe = threading.Thread(target=_run_query, daemon=True)
        probe.start()
        probe.join(_PROBE_TIMEOUT_SECONDS)
        _has_threads[pid] = not probe.is_alive()
    if not _has_threads[pid]:
        raise SilsilahError(
            'This process was started with the "fork" start method after Polars had run, so it '
            'lacks the threads of Polars and would hang. Use the "spawn" or "forkserver" start '
            'method, as in multiprocessing.get_context("spawn").'
        )


def _run_query() -> None:
    """Run a query that needs the thread pool."""
    pl.LazyFrame({"key": [1, 2, 1]}).group_by("key").len().collect()
