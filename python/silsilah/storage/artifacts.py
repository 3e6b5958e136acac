"""Derived values, built once and keyed by their name, version, arguments and upstream artifacts.

The cache only saves time. A file that is corrupt or unreadable is rebuilt, and a value that cannot
be written is kept in memory.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any

import polars as pl

from silsilah.errors import StorageError
from silsilah.storage.atomic import atomic_path
from silsilah.storage.codecs import Codec
from silsilah.storage.store import Store, get_store

_CHECKSUM_BYTES = 4
_CODEC_VERSION = 2

type AnyArtifact = Artifact[*tuple[Any, ...], Any]
type Upstream = AnyArtifact | Path | str
"""Another artifact, a data file of the package, or a version label such as `"parser 3"`."""

_building: ContextVar[AnyArtifact | None] = ContextVar("building", default=None)


class Artifact[*Arguments, Value]:
    """A function whose result is cached in the active store. `define_artifact` creates one."""

    def __init__(
        self,
        build: Callable[[*Arguments], Value],
        name: str,
        version: int,
        upstream: Sequence[Upstream],
        codec: Codec | None,
        keep_in_memory: bool,
    ) -> None:
        update_wrapper(self, build)
        self.build = build
        self.name = name
        self.version = version
        self.upstream = tuple(upstream)
        self.codec = codec
        self.keep_in_memory = keep_in_memory

    def __call__(self, *arguments: *Arguments) -> Value:
        """Return the value for `arguments`, which must be hashable and serializable as JSON."""
        parent = _building.get()
        if parent is not None and self is not parent and self not in parent.ancestors:
            raise RuntimeError(
                f"artifact {parent.name!r} reads {self.name!r}, which is not in its upstream"
            )
        store = get_store()
        load = partial(self._load_value, store, arguments)
        return store.memoize((self, arguments), load) if self.keep_in_memory else load()

    @cached_property
    def ancestors(self) -> frozenset[AnyArtifact]:
        """The artifacts that this one depends on, directly or not."""
        parents = [source for source in self.upstream if isinstance(source, Artifact)]
        return frozenset(parents).union(*(parent.ancestors for parent in parents))

    @cached_property
    def fingerprint(self) -> str:
        """A digest that changes with `version` and with anything upstream."""
        upstream = [_compute_fingerprint(source) for source in self.upstream]
        return _compute_digest([self.name, self.version, _CODEC_VERSION, pl.__version__, upstream])

    def is_stored(self, *arguments: *Arguments) -> bool:
        """Return whether the cache directory has a file for `arguments`."""
        return os.path.isfile(self._get_path(get_store(), arguments))

    def is_locked(self, *arguments: *Arguments) -> bool:
        """Return whether another process or thread is building the value for `arguments`."""
        if self.is_stored(*arguments):
            return False
        store = get_store()
        with _lock_artifact(store, self._get_path(store, arguments), blocking=False) as is_free:
            return not is_free

    def _get_path(self, store: Store, arguments: tuple[*Arguments]) -> Path:
        # Two data directories can share a cache directory, and may hold different collections.
        stem = f"{self.name}-{_compute_digest([str(store.data_directory), *arguments])}"
        version = _compute_digest([self.fingerprint, store.local_files])
        return store.artifact_directory / f"{stem}.{version}"

    def _load_value(self, store: Store, arguments: tuple[*Arguments]) -> Value:
        if self.codec is None:
            return self._build_value(arguments)
        path = self._get_path(store, arguments)
        if (payload := _read_payload(path)) is None:
            with _lock_artifact(store, path):
                if (payload := _read_payload(path)) is None:
                    built = self._build_value(arguments)
                    with suppress(OSError, StorageError):
                        _write_payload(path, self.codec.encode(built))
                    return built
        value: Value = self.codec.decode(payload)
        return value

    def _build_value(self, arguments: tuple[*Arguments]) -> Value:
        with _building.set(self):
            return self.build(*arguments)


class define_artifact:
    """Decorate a function so that its result is built once for each tuple of arguments.

    Increase `version` whenever the function's output changes. `upstream` lists what it reads; an
    undeclared artifact raises an error. With a `codec` the value is stored on disk, under a file
    lock, and without one it is only kept in memory.
    """

    def __init__(
        self,
        name: str,
        *,
        version: int = 1,
        upstream: Sequence[Upstream] = (),
        codec: Codec | None = None,
        keep_in_memory: bool = True,
    ) -> None:
        self._options = name, version, upstream, codec, keep_in_memory

    def __call__[*Arguments, Value](
        self, build: Callable[[*Arguments], Value]
    ) -> Artifact[*Arguments, Value]:
        return Artifact(build, *self._options)


def _compute_fingerprint(source: Upstream) -> str:
    if isinstance(source, Artifact):
        return source.fingerprint
    return hashlib.sha256(source.read_bytes()).hexdigest() if isinstance(source, Path) else source


def _compute_digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def _compute_checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


@contextmanager
def _lock_artifact(store: Store, path: Path, blocking: bool = True) -> Iterator[bool]:
    """Lock the artifact at `path` between processes. Without `blocking`, yield false if it is held.

    An unwritable cache needs no lock, since nothing is stored.
    """
    from filelock import FileLock, Timeout

    lock_path = store.cache_directory / "locks" / f"{path.stem}.lock"
    with ExitStack() as stack:
        is_free = True
        try:
            stack.enter_context(FileLock(lock_path, blocking=blocking))
        except OSError as error:
            is_free = not isinstance(error, Timeout)
        yield is_free


def _read_payload(path: Path) -> bytes | None:
    try:
        with path.open("rb", buffering=0) as file:
            checksum, payload = file.read(_CHECKSUM_BYTES), file.read()
    except OSError:
        return None
    return payload if payload and checksum == _compute_checksum(payload) else None


def _write_payload(path: Path, payload: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as temporary, open(temporary, "wb") as file:
        file.writelines([_compute_checksum(payload), payload])
    # Other versions of the same artifact would otherwise accumulate.
    for other in path.parent.iterdir():
        if other.stem == path.stem and other != path:
            other.unlink(missing_ok=True)
