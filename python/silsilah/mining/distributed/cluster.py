"""The Dask client and the temporary directory of one run."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from silsilah.errors import LimitError, ParameterError, SilsilahError, StorageError, quote_value
from silsilah.progress import progress
from silsilah.storage.atomic import FilePath

_CONNECT_TIMEOUT_SECONDS = 10
_WORKER_TIMEOUT_SECONDS = 120
# Assumed for workers that have no memory limit.
_DEFAULT_THREAD_MEMORY = 2 * 10**9
# Each worker has one core. Libraries that expect all cores would compete for them.
_WORKER_ENVIRONMENT = {"POLARS_MAX_THREADS": "1", "RAYON_NUM_THREADS": "1"}


@dataclass(frozen=True)
class Cluster:
    """A client, and a directory that it shares with the workers."""

    client: Any
    directory: Path

    def get_thread_count(self) -> int:
        """Return the number of tasks that can run at once."""
        return max(1, sum(self.client.nthreads().values()))

    def get_memory_per_thread(self) -> int:
        """Return the bytes that one task may use on the smallest worker."""
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        limits = [w["memory_limit"] // w["nthreads"] for w in workers if w["memory_limit"]]
        return min(limits, default=_DEFAULT_THREAD_MEMORY)

    def run_tasks[T](
        self, description: str, function: Callable[..., T], inputs: Sequence[Any], *arguments: Any
    ) -> Iterator[tuple[int, T]]:
        """Yield each index of `inputs` with `function(input, *arguments)`, as the tasks finish.

        Tasks exchange data only through files, so Dask can repeat one whose worker has died.
        """
        from distributed import KilledWorker, as_completed

        indices = {
            self.client.submit(_Task(function, (value, *arguments)).run, pure=False): index
            for index, value in enumerate(inputs)
        }
        try:
            with progress(description, len(inputs)) as advance:
                for future in as_completed(indices, loop=self.client.loop):  # type: ignore[no-untyped-call]
                    result, index = future.result(), indices.pop(future)
                    future.release()
                    if isinstance(result, SilsilahError):
                        raise result
                    advance()
                    yield index, result
        except KilledWorker as error:
            raise LimitError(
                f"{description} failed, because each worker that ran one of its tasks died, "
                "probably for lack of memory. Lower `partition_size`, or give the workers more "
                "memory.",
                parameter="partition_size",
            ) from error
        finally:
            if indices:
                self.client.cancel(list(indices))

    def map_tasks[T](
        self, description: str, function: Callable[..., T], inputs: Sequence[Any], *arguments: Any
    ) -> list[T]:
        """Return the results of `run_tasks` in the order of `inputs`."""
        results = dict(self.run_tasks(description, function, inputs, *arguments))
        return [results[index] for index in range(len(inputs))]


@dataclass(frozen=True)
class _Task:
    """Hides its arguments from Dask, which would traverse them as a task graph."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def run(self) -> Any:
        """Return an expected error instead of raising it, which Dask would log as a crash."""
        try:
            return self.function(*self.arguments)
        except SilsilahError as error:
            return error.with_traceback(None)
        except OSError as error:
            return StorageError(
                f"a worker cannot use {error.filename or 'a file'}: {error.strerror or error}. "
                "Every worker must reach the input and `temporary_directory` under the same "
                "paths, and the directory needs free space.",
                parameter="temporary_directory",
            )


@contextmanager
def open_cluster(
    client: Any,
    temporary_directory: FilePath | None,
    *,
    worker_count: int | None,
    memory_limit: int | None,
    input_bytes: int,
) -> Iterator[Cluster]:
    """Use `client`, connect to it if it is an address, or start a local cluster if it is None."""
    if client is not None and (worker_count or memory_limit):
        name = "workers" if worker_count else "memory_limit"
        message = f"`{name}` sizes a local cluster, and has no effect with `client`. Omit one."
        raise ParameterError(message, parameter=name)
    with ExitStack() as stack:
        directory = _create_directory(temporary_directory)
        sizing = [worker_count, memory_limit, input_bytes] if client is None else None
        supervisor = stack.enter_context(_start_supervisor(directory, sizing))
        from distributed import Client

        if client is None:
            assert supervisor.stdout is not None
            if not (client := supervisor.stdout.readline().strip()):
                raise SilsilahError("The local Dask cluster did not start. Its error is above.")
        if isinstance(client, str):
            client = stack.enter_context(_connect_client(client))
        elif not isinstance(client, Client) or client.status != "running" or client.asynchronous:
            raise ParameterError(
                f"`client` is {quote_value(client)}. Give a running, synchronous "
                "distributed.Client, or a scheduler's address.",
                parameter="client",
            )
        try:
            client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_SECONDS)
        except TimeoutError:
            message = f"`client` had no worker for {_WORKER_TIMEOUT_SECONDS} seconds. Start one."
            raise ParameterError(message, parameter="client") from None
        yield Cluster(client, directory)


def check_dask_installed() -> None:
    """Raise an error that names the extra, if Dask is missing."""
    if find_spec("distributed") is None:
        raise SilsilahError('Dask is missing: pip install ".[distributed]" in a clone.')


def _create_directory(parent: FilePath | None) -> Path:
    try:
        parent = None if parent is None else Path(parent).expanduser().absolute()
        return Path(tempfile.mkdtemp(prefix="silsilah-", dir=parent))
    except OSError as error:
        raise StorageError(
            f"cannot write in {parent or 'the temporary directory'}: {error.strerror}. Choose a "
            "writable directory with `temporary_directory`.",
            parameter="temporary_directory",
            value=parent,
        ) from error


def _start_supervisor(directory: Path, sizing: list[int | None] | None) -> subprocess.Popen[str]:
    """Leaving the context of the result closes its standard input, and waits for the cleanup."""
    arguments = json.dumps([str(directory), sizing])
    return subprocess.Popen(
        [sys.executable, "-P", str(Path(__file__).with_name("supervisor.py")), arguments],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        env=os.environ | _WORKER_ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        start_new_session=True,  # Ctrl-C must not stop it before the cleanup.
    )


def _connect_client(address: str) -> Any:
    from distributed import Client

    try:
        return Client(address, timeout=_CONNECT_TIMEOUT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise ParameterError(
            f"cannot connect to the Dask scheduler at {quote_value(address)} "
            f"({quote_value(error, 100)}). Check `client`, which is written as tcp://HOST:8786.",
            parameter="client",
            value=address,
        ) from error
