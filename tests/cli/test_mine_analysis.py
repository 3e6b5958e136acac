import io

import polars as pl
import pytest

import silsilah as sl
from silsilah.cli import main


@pytest.fixture
def run_mine(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    sl.Sequences([["a", "b", "c"]] * 20 + [["a", "d"]] * 15 + [["e", "f"]] * 5).write("log.csv")
    groups = {"id": range(40), "group": ["x"] * 20 + ["y"] * 20}
    pl.DataFrame(groups).write_csv("groups.csv")

    def run_command(options):
        assert main(["mine", "log.csv", *options.split()]) == 0
        return pl.read_csv(io.StringIO(capsys.readouterr().out))

    return run_command


def test_top_k_counts_the_rules_that_pass(run_mine):
    assert len(run_mine("--top-k 2 --rules --ties cut")) == 2
    rules = run_mine("--top-k 3 --min-confidence 0.9 --flags")
    assert rules["count"].to_list() == [20, 20, 5]
    assert rules["is_redundant"].sum() == 1


def test_significance_groups_and_plots(run_mine, tmp_path):
    table = run_mine("--min-count 5 --significance --permutations 39 --plot tree.svg")
    assert table["pattern"][0] == "<{a},{b},{c}>"
    assert (
        run_mine("--rules --significance --permutations 39 --plot rules.svg")["p_value"][0] < 0.05
    )
    table = run_mine("--min-support 0.5 --groups groups.csv --permutations 39 --plot groups.svg")
    assert table.select("support_x", "support_y").row(0) == (1, 0)
    assert len(list(tmp_path.glob("*.svg"))) == 3


def test_saved_and_typed_patterns(run_mine):
    assert run_mine("--min-count 5 --save-patterns saved").equals(run_mine("--patterns saved"))
    assert run_mine("--count <{e},{f}> --occurrences")["sequence"].to_list() == [35, 36, 37, 38, 39]
