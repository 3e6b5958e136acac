"""The directories that hold downloads and artifacts, and the values already loaded from them."""

import os
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from silsilah.forking import check_not_forked
from silsilah.storage.atomic import FilePath


class Store:
    """A data directory, a cache directory and an in-memory cache of artifacts.

    A `data_directory` that is given is only read. Without one, files are downloaded to the
    `downloads` subdirectory of `cache_directory`, which defaults to the user's cache directory.
    """

    def __init__(
        self, data_directory: FilePath | None = None, cache_directory: FilePath | None = None
    ) -> None:
        if cache_directory is None:
            import platformdirs

            cache_directory = platformdirs.user_cache_path("silsilah", appauthor=False)
        self.cache_directory = Path(cache_directory).expanduser()
        self.is_read_only = data_directory is not None
        self.data_directory = Path(
            self.cache_directory / "downloads" if data_directory is None else data_directory
        ).expanduser()
        self.artifact_directory = self.cache_directory / "derived"
        self._values: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.RLock] = {}

    def __reduce__(self) -> tuple[type[Store], tuple[Path | None, Path]]:
        return Store, (self.data_directory if self.is_read_only else None, self.cache_directory)

    @cached_property
    def local_files(self) -> list[tuple[str, int, int]]:
        """The name, size and modification time of each file of the user's own, under `local`.

        Downloads are pinned by hash. These files are not, so they are part of every artifact's key.
        """
        directory = self.data_directory / "local"
        statuses = ((path, path.stat()) for path in directory.rglob("*") if path.is_file())
        return sorted(
            (str(path.relative_to(directory)), status.st_size, status.st_mtime_ns)
            for path, status in statuses
        )

    @contextmanager
    def activate(self) -> Iterator[None]:
        """Make this the store that `get_store` returns, in the current context only."""
        with _active_store.set(self):
            yield

    def memoize[Value](self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """Return the value kept under `key`. One thread computes it while the others wait."""
        if key not in self._values:
            with self._locks.setdefault(key, threading.RLock()):
                if key not in self._values:
                    self._values[key] = compute()
        value: Value = self._values[key]
        return value

    def measure_artifact_bytes(self) -> int:
        """Return the total size of the artifact files."""
        with suppress(OSError):
            return sum(file.stat().st_size for file in self.artifact_directory.iterdir())
        return 0


_active_store: ContextVar[Store | None] = ContextVar("active_store", default=None)


def get_store() -> Store:
    """Return the active store, or else that of `SILSILAH_DATA` and `SILSILAH_CACHE`."""
    check_not_forked()
    return _active_store.get() or _get_default_store(
        os.environ.get("SILSILAH_DATA") or None, os.environ.get("SILSILAH_CACHE") or None
    )


@lru_cache(maxsize=2)
def _get_default_store(data_directory: str | None, cache_directory: str | None) -> Store:
    return Store(data_directory, cache_directory)
