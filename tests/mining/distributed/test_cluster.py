"""The local cluster, in real processes: startup, a killed worker, and cleanup."""

import json
import os
import subprocess
import sys
import time

import pytest

import silsilah as sl
from silsilah.errors import ParameterError

psutil = pytest.importorskip("psutil")
pytest.importorskip("distributed")

# It has no `__main__` guard. The worker that loads the third partition kills itself, once.
SCRIPT = """
import json, os, pathlib, polars, psutil, silsilah as sl

caller_id = os.getpid()

def prepare(db):
    with open("loads", "a") as file:
        file.write(".")
        if file.tell() == 3:
            processes = psutil.Process(caller_id).children(recursive=True)
            sockets = [each for process in processes for each in process.net_connections()]
            pathlib.Path("hosts").write_text(json.dumps([each.laddr.ip for each in sockets]))
            psutil.Process().kill()
    return db

environment = dict(os.environ)
patterns = sl.mine_distributed(
    "rows.parquet", min_count=20, workers=1, partition_size=3000, prepare=prepare,
    temporary_directory="spill",
)
assert os.environ == environment and not psutil.Process().children()
print(json.dumps(patterns.frame.rows()))
"""
BLOCKED_SCRIPT = """
import pathlib, time, silsilah as sl

def prepare(db):
    pathlib.Path("started").touch()
    time.sleep(600)

sl.mine_distributed("rows.parquet", min_count=20, prepare=prepare, temporary_directory="spill")
"""


@pytest.fixture
def start_script(tmp_path, generate_rows):
    processes = []

    def start(text):
        generate_rows(0).write_parquet(tmp_path / "rows.parquet")
        (tmp_path / "spill").mkdir()
        (tmp_path / "script.py").write_text(text)
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        command = [sys.executable, "script.py"]
        processes.append(
            subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE)
        )
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def wait_until(condition, timeout=120):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_killed_worker_in_unguarded_script(start_script, generate_rows, tmp_path):
    output, _ = start_script(SCRIPT).communicate(timeout=240)
    expected = sl.mine(sl.Sequences(generate_rows(0)), min_count=20).frame
    assert json.loads(output) == list(map(list, expected.rows()))
    assert set(json.loads((tmp_path / "hosts").read_text())) == {"127.0.0.1"}
    assert not list((tmp_path / "spill").iterdir())


def test_killed_caller_leaves_no_file_or_process(start_script, tmp_path):
    process = start_script(BLOCKED_SCRIPT)
    wait_until((tmp_path / "started").exists)
    children = psutil.Process(process.pid).children(recursive=True)
    assert list((tmp_path / "spill").glob("*/*.segments"))
    process.kill()
    wait_until(lambda: not list((tmp_path / "spill").iterdir()))
    _, alive = psutil.wait_procs(children, timeout=2)
    wait_until(lambda: all(not c.is_running() or c.status() == "zombie" for c in alive))


def test_invalid_client(generate_rows, tmp_path):
    generate_rows(0).write_parquet(tmp_path / "rows.parquet")
    with pytest.raises(ParameterError, match=r"distributed\.Client"):
        sl.mine_distributed(tmp_path / "rows.parquet", 0.5, min_count=2)
