"""Writing a file completely or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from silsilah.errors import StorageError

type FilePath = str | os.PathLike[str]

_temporary_files: set[Path] = set()


@contextmanager
def atomic_path(path: FilePath) -> Iterator[Path]:
    """Yield a path to write to. It replaces `path` if the block succeeds and is removed if not."""
    target = Path(os.path.realpath(Path(path).expanduser()))
    temporary = target.with_name(f".partial-{os.urandom(6).hex()}{target.suffix}")
    _temporary_files.add(temporary)
    try:
        if target.exists() and not target.is_file():
            yield target  # A device or a named pipe must be written to, not replaced.
            return
        temporary.touch()
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise StorageError(
            f"cannot write {path}: {error.strerror or error}. Nothing was changed. "
            "Choose a directory that exists, is writable and has free space.",
            value=path,
        ) from error
    finally:
        _remove_file(temporary)


def remove_temporary_files() -> None:
    """Remove every file that `atomic_path` has not finished, before the process is terminated."""
    for temporary in list(_temporary_files):
        _remove_file(temporary)


def _remove_file(temporary: Path) -> None:
    with suppress(OSError):
        temporary.unlink()
    _temporary_files.discard(temporary)
