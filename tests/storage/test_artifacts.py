import pickle
import threading

import numpy as np
import polars as pl
import pytest

from silsilah.concurrency import map_in_threads
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import ARRAYS, FRAME, JSON
from silsilah.storage.store import Store, get_store


@pytest.fixture
def run_in_new_store(tmp_path):
    """Call a function as a new process would: with the files on disk and nothing in memory."""

    def run(function, *arguments):
        with Store(cache_directory=tmp_path / "cache [1]").activate():
            return function(*arguments)

    return run


def define_counter(calls, name="counter", **options):
    @define_artifact(name, codec=JSON, **options)
    def count_calls(key):
        calls.append(key)
        return len(calls)

    return count_calls


def test_a_value_is_built_once_for_each_argument(run_in_new_store):
    artifact = define_counter([])
    assert [run_in_new_store(artifact, key) for key in "abab"] == [1, 2, 1, 2]


def test_a_new_version_anywhere_upstream_rebuilds_and_replaces_the_file(run_in_new_store):
    calls = []
    for version, expected in [(1, 1), (1, 1), (2, 2)]:
        root = define_counter([], "root", version=version)
        middle = define_counter([], "middle", upstream=[root])
        assert run_in_new_store(define_counter(calls, upstream=[middle]), "a") == expected
    assert len(list(run_in_new_store(get_store).artifact_directory.iterdir())) == 1


def test_a_changed_data_file_rebuilds(run_in_new_store, tmp_path):
    calls, table = [], tmp_path / "table.csv"
    for content, expected in [("a", 1), ("a", 1), ("b", 2)]:
        table.write_text(content)
        assert run_in_new_store(define_counter(calls, upstream=[table]), "a") == expected


def test_an_undeclared_upstream_artifact_is_an_error(run_in_new_store):
    source = define_counter([], "source")
    undeclared = define_artifact("derived")(lambda: source("a"))
    with pytest.raises(RuntimeError, match="'derived' reads 'source'"):
        run_in_new_store(undeclared)
    assert run_in_new_store(define_artifact("derived", upstream=[source])(lambda: source("a"))) == 1


def test_a_corrupt_file_is_rebuilt(run_in_new_store):
    artifact = define_artifact("frame", codec=FRAME)(lambda: pl.DataFrame({"a": range(100)}))
    expected = run_in_new_store(artifact)
    (path,) = run_in_new_store(get_store).artifact_directory.iterdir()
    content = path.read_bytes()
    path.write_bytes(content[:-20])
    assert run_in_new_store(artifact).equals(expected)
    assert path.read_bytes() == content


def test_an_unwritable_cache_still_gives_the_value(tmp_path):
    (tmp_path / "file").touch()
    with Store(cache_directory=tmp_path / "file" / "cache").activate():
        assert define_counter([])("a") == 1


def test_concurrent_stores_build_once_under_the_file_lock(run_in_new_store):
    artifact, barrier = define_counter([]), threading.Barrier(4)

    def load_value(_):
        barrier.wait(timeout=30)
        return run_in_new_store(artifact, "a")

    assert map_in_threads(load_value, range(4), max_threads=4) == [1] * 4


def test_worker_threads_use_the_active_store(tmp_path):
    store = Store(tmp_path, tmp_path)
    with store.activate():
        assert map_in_threads(lambda _: get_store(), range(3), max_threads=3) == [store] * 3
    assert get_store() is not store
    assert pickle.loads(pickle.dumps(store)).data_directory == tmp_path


def test_a_changed_local_file_rebuilds(tmp_path):
    (tmp_path / "local").mkdir()
    artifact = define_counter([])
    for content, expected in [("a", 1), (None, 1), ("ab", 2)]:
        if content:
            (tmp_path / "local" / "book.txt").write_text(content)
        with Store(tmp_path, tmp_path / "cache").activate():
            assert artifact("a") == expected


def test_arrays_round_trip_with_their_types_and_shapes():
    arrays = {
        "bytes": np.arange(3, dtype=np.uint8),
        "matrix": np.arange(6.0).reshape(2, 3).T,
        "empty": np.zeros((0, 2), np.int32),
        "words": np.array(["نافع", "a\nb"]),
        "scalar": np.array(7),
    }
    decoded = ARRAYS.decode(ARRAYS.encode(arrays))
    assert list(decoded) == list(arrays)
    for name, expected in arrays.items():
        np.testing.assert_array_equal(decoded[name], expected, strict=True)
        assert decoded[name].flags.aligned
