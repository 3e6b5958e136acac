import os
import sys
import time
from functools import update_wrapper
from importlib import import_module

import pytest

from silsilah.storage.prefetch import prefetch_artifact
from silsilah.storage.store import Store

MODULE = """
import os
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import JSON

@define_artifact("process-id", codec=JSON)
def load_process_id(key):
    if key == "fails in a helper" and os.getpid() != int(os.environ["PARENT_ID"]):
        raise ValueError(key)
    return os.getpid()
"""


@pytest.fixture
def artifact(tmp_path, monkeypatch):
    (tmp_path / "prefetch_example.py").write_text(MODULE)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PARENT_ID", str(os.getpid()))
    monkeypatch.setattr(os, "process_cpu_count", lambda: 2)
    with Store(None, tmp_path / "cache").activate():
        yield import_module("prefetch_example").load_process_id
    del sys.modules["prefetch_example"]


def wait_until(predicate, timeout=60):
    deadline = time.monotonic() + timeout
    while not predicate() and time.monotonic() < deadline:
        time.sleep(0.02)


def test_a_helper_builds_all_but_the_first_value(artifact):
    with prefetch_artifact(artifact, [("first",), ("second",), ("third",)]):
        wait_until(lambda: artifact.is_stored("third"))
        assert artifact("first") == os.getpid() != artifact("second") == artifact("third")


def test_the_caller_builds_what_a_helper_cannot(artifact):
    with prefetch_artifact(artifact, [("first",), ("second",), ("fails in a helper",)]):
        wait_until(lambda: artifact.is_stored("second"))
        assert artifact("fails in a helper") == os.getpid() != artifact("second")


def test_a_helper_skips_a_value_that_the_caller_is_building(artifact, monkeypatch):
    def build_while_helper_runs(key):
        assert artifact.is_locked(key)
        with prefetch_artifact(artifact, [("first",), (key,), ("third",)]):
            wait_until(lambda: artifact.is_stored("third"))
            return artifact.is_stored("third")

    update_wrapper(build_while_helper_runs, artifact.build)
    monkeypatch.setattr(artifact, "build", build_while_helper_runs)
    assert not artifact.is_locked("second")
    assert artifact("second") is True
