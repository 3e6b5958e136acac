"""Every search ends in a result or an error, and the interpreter survives it."""

import ast
import random
import re
import subprocess
import sys

import pytest

import silsilah as sl
from benches.explosive import generate_case
from silsilah import _core
from silsilah.errors import LimitError

requires_linux = pytest.mark.skipif(sys.platform != "linux", reason="uses fork or /proc")


def run_python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("seed", range(32))
def test_an_explosive_search_stops_within_a_small_budget(seed):
    _, sequences, options = generate_case(seed)
    db = sl.Sequences(sequences)

    class SmallBudget:
        def mine(self, options, *arguments):
            try:
                return engine.mine({**options, "work_share": 0.005}, *arguments)
            except _core.LimitError as error:
                raise LimitError(error.args[0]) from None

        def __getattr__(self, name):
            return getattr(engine, name)

        def __len__(self):
            return len(engine)

    engine, db._core = db._core, SmallBudget()
    try:
        counts = sl.mine(db, **options).frame["count"]
    except LimitError as error:
        cause = str(error)
    else:
        cause = None
        assert (counts >= options.get("min_count", 1)).all()
    assert cause in (None, "work", "patterns", "items", "memory")


def test_each_suggestion_of_a_refusal_finishes():
    generator = random.Random(0)
    db = sl.Sequences([generator.choices(range(8), k=30) for _ in range(50)])
    options = {"min_count": 2, "max_patterns": 5000}
    with pytest.raises(LimitError) as refusal:
        sl.mine(db, **options)
    suggestions = re.findall(r"(\w+)=(\S+) \(([\d,]+) pattern", str(refusal.value))
    assert [name for name, *_ in suggestions] == ["min_count", "max_length"]
    for name, value, count in suggestions:
        assert f"{len(sl.mine(db, **options | {name: ast.literal_eval(value)})):,}" == count


FAILED_ALLOCATION = """
import random, re, resource
import silsilah as sl
from silsilah.errors import LimitError
db = sl.Sequences([random.Random(seed).choices(range(8), k=100) for seed in range(50)])
sl.mine(db, min_count=50, max_length=2).frame
size = 1024 * int(re.search(r"VmSize:\\s+(\\d+)", open("/proc/self/status").read())[1])
resource.setrlimit(resource.RLIMIT_AS, (size + 50_000_000,) * 2)
try:
    sl.mine(db, min_count=2, max_patterns=10**9)
except LimitError as error:
    print(error)
print(len(sl.mine(db, min_count=50, max_length=1)))
"""


@requires_linux
def test_a_failed_allocation_is_an_error():
    result = run_python(FAILED_ALLOCATION)
    assert re.fullmatch(r".*refused to allocate.*\n8\n", result.stdout), result.stderr


FORKED_WORKER = """
import multiprocessing
import silsilah as sl

def count_patterns():
    return len(sl.mine(sl.Sequences([["a", "b"]] * 2000), min_count=1).frame.sort("count"))

count_patterns()
with multiprocessing.get_context("fork").Pool(1) as pool:
    try:
        pool.apply(count_patterns)
    except sl.SilsilahError as error:
        print(error)
"""


@requires_linux
def test_a_forked_worker_is_told_the_start_method():
    result = run_python(FORKED_WORKER)
    assert re.search(r'"fork".*"spawn"', result.stdout), result.stderr
