"""`pytest benches`: silsilah and arulesSequences' cspade() on the same sequences, in one run."""

import pytest

from benches import compare, datasets
from benches.inputs import Input
from benches.peers import CSPADE, NotInstalledError
from benches.rows import MAIN_JOB, PUBLIC_FILES
from benches.runner import run_peer
from benches.timed.timed_silsilah import mine_frame


@pytest.fixture(scope="module", params=[MAIN_JOB, *PUBLIC_FILES], ids=lambda row: row.name)
def row(request):
    if not datasets.is_available(request.param.data):
        pytest.skip(f"{request.param.data} is not in {datasets.FILES}")
    return request.param


@pytest.fixture(scope="module")
def data(row, tmp_path_factory):
    return Input(datasets.load(row.data), tmp_path_factory.mktemp("input"))


@pytest.fixture(scope="module")
def cspade(row, data):
    """The time of cspade(), or why there is none. Raises if its patterns are not ours."""
    try:
        CSPADE.get_version()
    except NotInstalledError as reason:
        return {"missing": str(reason)}
    ours = compare.convert_patterns(mine_frame(data.frame, row.options), data)
    timing = run_peer(CSPADE, data, row.options, ours, limit=None)
    assert timing["status"] == "finished", timing["output"]
    return timing


def test_silsilah(benchmark, row, data, cspade):
    benchmark.group = row.name
    benchmark.extra_info["compared_with_cspade"] = "missing" not in cspade
    assert not benchmark(mine_frame, data.frame, row.options).is_empty()


# R times the call itself, so that starting R and loading the data are not held against it.
CLOCK = {"now": 0.0}


@pytest.mark.benchmark(timer=lambda: CLOCK["now"])
def test_cspade(benchmark, row, cspade):
    if "missing" in cspade:
        pytest.skip(f"{cspade['missing']}. Our times stand alone and uncompared.")

    def replay():
        CLOCK["now"] += cspade["seconds"]

    benchmark.group = row.name
    benchmark.pedantic(replay, rounds=1)
