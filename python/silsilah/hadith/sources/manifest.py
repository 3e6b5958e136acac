"""Third-party files, pinned by commit and SHA-256, and downloaded on first use."""

import os
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from silsilah.errors import DownloadError, StorageError
from silsilah.hadith.catalog import get_builtin_catalog, get_catalog, get_local_directory
from silsilah.storage.downloads import RemoteFile, download_file, verify_file
from silsilah.storage.store import get_store

if TYPE_CHECKING:
    import polars as pl

HOST = "https://raw.githubusercontent.com"
MANIFEST_PATH = Path(__file__).with_name("manifest.toml")


class DataSource(NamedTuple):
    """A GitHub repository at one commit. `name` is its subdirectory of the data directory."""

    name: str
    repository: str
    commit: str
    contents: str
    terms: str


class DataFile(NamedTuple):
    """A pinned file. `path` is its path in the repository of `source`."""

    source: DataSource
    path: str
    feature: str
    size: int
    sha256: str

    @property
    def remote(self) -> RemoteFile:
        url = f"{HOST}/{self.source.repository}/{self.source.commit}/{quote(self.path)}"
        return RemoteFile(url, self.size, self.sha256)


class Manifest(NamedTuple):
    """`files` is keyed by path in the data directory. `features` describes each feature."""

    sources: list[DataSource]
    files: dict[str, DataFile]
    features: dict[str, str]


@cache
def get_manifest() -> Manifest:
    """Return the list of every file that can be downloaded."""
    document = tomllib.loads(MANIFEST_PATH.read_text(encoding="utf-8"))
    manifest = Manifest([], {}, document["features"])
    for table in document["sources"]:
        files = table.pop("files")
        manifest.sources.append(source := DataSource(**table))
        manifest.files.update({name: DataFile(source, **file) for name, file in files.items()})
    return manifest


def has_data_file(name: str) -> bool:
    """Return whether a file called `name` is on this machine. Its content is not verified."""
    return _has_local_file(name) or os.path.isfile(get_store().data_directory / name)


def is_file_ready(name: str) -> bool:
    """Return whether `get_data_file(name)` would succeed without a download. Repeats are quick."""
    store, file = get_store(), get_manifest().files.get(name)
    if _has_local_file(name):
        return True
    if file is None or not has_data_file(name):
        return False
    path = store.data_directory / name
    status = path.stat()
    key = ("verified", name, status.st_size, status.st_mtime_ns)
    return store.memoize(key, lambda: verify_file(path, file.remote))


def is_feature_available(feature: str) -> bool:
    """Return whether every file of a feature in `Manifest.features` is ready.

    The files of built-in collections that the active catalog omits or replaces are not needed.
    """
    manifest = get_manifest()
    if feature not in manifest.features:
        raise KeyError(feature)
    builtin_names, active_names = (
        {name for collection in catalog.values() for name in collection.file_names}
        for catalog in (get_builtin_catalog(), get_catalog())
    )
    unused_names = builtin_names - active_names
    return all(
        is_file_ready(name)
        for name, file in manifest.files.items()
        if file.feature == feature and name not in unused_names
    )


def get_data_file(name: str) -> Path:
    """Return the verified path of a file such as `al-mishbah/daftarperawi.zip`.

    It is downloaded if necessary. A file of that name in the local directory takes precedence,
    and is not verified.
    """
    return get_data_files([name])[0]


def get_data_files(names: Iterable[str]) -> list[Path]:
    """As `get_data_file`, with one progress line for all downloads."""
    store, files = get_store(), get_manifest().files
    paths, missing = [], {}
    for name in names:
        if _has_local_file(name):
            paths.append(get_local_directory() / name)
            continue
        if name not in files:
            raise StorageError(
                f"{get_local_directory() / name} is missing. Save it there, or correct its name "
                "in collections.toml.",
                value=name,
            )
        paths.append(path := store.data_directory / name)
        if not is_file_ready(name):
            missing[path] = files[name].remote
    if missing and store.is_read_only:
        path, remote = next(iter(missing.items()))
        problem = "is not the expected file" if os.path.exists(path) else "is missing"
        raise DownloadError(
            f"{path} {problem}. A data directory that you name is only read: save {remote.url} "
            "there, or unset SILSILAH_DATA to have it downloaded.",
            value=path,
        )
    if missing:
        from silsilah.progress import progress

        total_size = sum(remote.size for remote in missing.values())
        with progress(f"Downloading {total_size / 1e6:.1f} MB", total=total_size) as advance:
            for path, remote in missing.items():
                download_file(remote, path, advance)
    return paths


def list_data_files() -> pl.DataFrame:
    """Return a row for each pinned file, with its state: present, missing or damaged."""
    import polars as pl

    rows = []
    for name, file in get_manifest().files.items():
        path = get_store().data_directory / name
        problem = "damaged" if os.path.isfile(path) else "missing"
        rows.append(
            {
                "source": file.source.name,
                "file": name.partition("/")[2],
                "state": "present" if verify_file(path, file.remote) else problem,
                "bytes": file.size,
                "path": str(path),
                "url": file.remote.url,
                "sha256": file.sha256,
                "terms": file.source.terms,
                "feature": file.feature,
            }
        )
    return pl.DataFrame(rows)


def _has_local_file(name: str) -> bool:
    return os.path.isfile(get_local_directory() / name)
