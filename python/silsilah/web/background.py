"""Values that are slow to compute, computed once in the background so that no request blocks."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextvars import copy_context

WAIT_TIMEOUT_SECONDS = 3.0


class NotReadyError(Exception):
    """A value that the page needs is still being computed. The message describes the task."""


class BackgroundTask[Value]:
    """The result of `compute()`, which starts on first use. A failure is retried on the next."""

    def __init__(self, description: str, compute: Callable[[], Value]) -> None:
        self._description = description
        self._compute = compute
        self._lock = threading.Lock()
        self._future: Future[Value] | None = None
        self._deadline = 0.0

    def get_result(self) -> Value:
        """Return the value, or raise `NotReadyError` if it has run for `WAIT_TIMEOUT_SECONDS`."""
        future = self._start_thread()
        if not wait([future], max(0, self._deadline - time.monotonic())).done:
            raise NotReadyError(self._description)
        return self._unwrap_future(future)

    def wait_for_result(self) -> Value:
        """Return the value, with no timeout."""
        return self._unwrap_future(self._start_thread())

    def _start_thread(self) -> Future[Value]:
        with self._lock:
            if self._future is None:
                self._future = Future()
                self._deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
                # A daemon thread, so that Ctrl-C does not wait for an index to be built.
                threading.Thread(
                    target=self._run_task, args=[self._future], daemon=True, context=copy_context()
                ).start()
            return self._future

    def _run_task(self, future: Future[Value]) -> None:
        try:
            future.set_result(self._compute())
        except BaseException as error:  # A panic in native code is not an Exception.
            future.set_exception(error)

    def _unwrap_future(self, future: Future[Value]) -> Value:
        # A failure is kept until a request has reported it, so a slow one is not retried forever.
        if future.exception() is not None:
            with self._lock:
                if self._future is future:
                    self._future = None
        return future.result()
