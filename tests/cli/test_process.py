"""The command as a process: start-up, closed pipes, full disks and Ctrl-C."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import silsilah
from silsilah.cli import COMMANDS
from silsilah.storage.atomic import atomic_path, remove_temporary_files

SILSILAH = [sys.executable, "-m", "silsilah"]
MANY_PATTERNS = [*SILSILAH, "mine", "many.spmf", "--min-count", "1"]

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("many.spmf").write_text(" -1 ".join(map(str, range(1, 14))) + " -1 -2\n")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(run, command):
    status, output, _ = run(*command.split(), "--help")
    assert status == 0
    assert output.startswith(f"usage: silsilah {command}")


def test_version_and_unknown_command(run):
    assert run("--version")[:2] == (0, f"silsilah {silsilah.__version__}\n")
    status, _, errors = run("hadith", "mien")
    assert status == 2
    assert "mien" in errors


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", *SILSILAH[1:], "mine", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imports
    assert not [name for name in ("polars", "numpy", "rich") if name in imports]


@posix
def test_a_closed_pipe_ends_quietly():
    with subprocess.Popen(MANY_PATTERNS, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"pattern,count,support\n"
        process.stdout.close()
        assert len(process.stderr.readlines()) == 1
    assert process.returncode == 141


def run_with_file_size_limit(*words, **streams):
    """Run where no file can grow past 1 KB, so that writes fail as on a full disk."""
    command = ["sh", "-c", 'ulimit -f 2; exec "$@"', "sh", *MANY_PATTERNS, *words]
    return subprocess.run(command, stderr=subprocess.PIPE, text=True, **streams)


@posix
@pytest.mark.parametrize("name", ["out.csv", "out.parquet", "out.xlsx"])
def test_a_full_disk_keeps_the_old_file(name):
    Path(name).write_text("old")
    result = run_with_file_size_limit("-o", name)
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith(f"error: cannot write {name}")
    assert Path(name).read_text() == "old"
    assert sorted(os.listdir()) == ["many.spmf", name]


@posix
def test_a_full_disk_behind_stdout_is_reported():
    with open("out.csv", "wb") as file:
        result = run_with_file_size_limit(stdout=file)
    assert result.returncode == 2
    assert result.stderr.splitlines()[1:] == [
        f"error: cannot write the output: {os.strerror(errno.EFBIG)}."
    ]


@posix
def test_ctrl_c_says_so_and_writes_nothing():
    Path("many.spmf").write_text(" -1 ".join(map(str, range(1, 19))) + " -1 -2\n")
    with subprocess.Popen([*MANY_PATTERNS, "-o", "out.xlsx"], stderr=subprocess.PIPE) as process:
        assert b"patterns" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b"interrupted\n"
    assert process.returncode == 130
    assert os.listdir() == ["many.spmf"]


def test_an_unfinished_file_can_be_discarded():
    with atomic_path("out.csv") as temporary_path:
        remove_temporary_files()
        assert os.listdir() == ["many.spmf"]
        temporary_path.touch()


@posix
def test_sigterm_during_a_write_leaves_no_file():
    script = (
        "import os, signal, silsilah.cli as cli\n"
        "from silsilah.storage.atomic import atomic_path\n"
        "def write_and_terminate():\n"
        "    with atomic_path('out.csv'): os.kill(os.getpid(), signal.SIGTERM); signal.pause()\n"
        "cli.main = write_and_terminate; cli.program()"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (result.returncode, result.stderr, os.listdir()) == (143, b"", ["many.spmf"])


@posix
def test_piped_input_and_a_closed_stdout():
    command = ["sh", "-c", 'exec "$@" >&-', "sh", *SILSILAH, "mine", "/dev/stdin"]
    result = subprocess.run(command, input=b"sequence,time,item\n1,1,a\n", stderr=subprocess.PIPE)
    assert result.returncode == 0
    assert b"1 pattern with a count of at least 1 in 1 sequence" in result.stderr


def test_an_input_under_the_home_directory_is_not_overwritten(run, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    Path("v.csv").write_text(text := "sequence,time,item\n1,1,a\n")
    assert "also an input" in run("mine", "~/v.csv", "-o", "~/v.csv")[2]
    assert Path("v.csv").read_text() == text
