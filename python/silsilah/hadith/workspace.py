"""`Workspace`: the documented functions over directories of the caller's choice."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import wraps
from importlib import import_module
from typing import Any

from silsilah.storage.atomic import FilePath
from silsilah.storage.store import Store, get_store


class Workspace:
    """Owns a data directory, a cache directory, and the collections and models loaded from them.

    Every function of `silsilah.hadith` is also a method, as in `Workspace("data").load("malik")`.
    A `data_directory` is only read; without one, files are downloaded into `cache_directory`.
    Each defaults to its environment variable, `SILSILAH_DATA` and `SILSILAH_CACHE`.
    """

    def __init__(
        self, data_directory: FilePath | None = None, cache_directory: FilePath | None = None
    ) -> None:
        self.store = get_store()
        if data_directory is not None or cache_directory is not None:
            if data_directory is None and self.store.is_read_only:
                data_directory = self.store.data_directory
            self.store = Store(data_directory, cache_directory or self.store.cache_directory)

    def activate(self) -> AbstractContextManager[None]:
        """Inside this `with` block, the functions of `silsilah.hadith` use this workspace."""
        return self.store.activate()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        facade = import_module(__package__)
        if name not in facade.__all__:
            raise AttributeError(f"Workspace has no attribute {name!r}")
        function = getattr(facade, name)

        @wraps(function)
        def call_in_workspace(*arguments: Any, **options: Any) -> Any:
            with self.activate():
                return function(*arguments, **options)

        return call_in_workspace
