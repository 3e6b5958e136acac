"""Running independent tasks on several threads."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context


def map_in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], max_threads: int | None = None
) -> list[Result]:
    """Apply `function` to each of `items`, in order, on up to `max_threads` (default: all cores).

    Each call runs in a copy of the caller's context, and so uses the caller's active store.
    """
    tasks = list(items)
    thread_count = min(len(tasks), max_threads or os.process_cpu_count() or 1)
    if thread_count <= 1:
        return [function(task) for task in tasks]
    pool = ThreadPoolExecutor(thread_count)
    try:
        futures = [pool.submit(copy_context().run, function, task) for task in tasks]
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
