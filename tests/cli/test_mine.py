import csv
import sys
from pathlib import Path

import polars as pl
import pytest

from silsilah.tables import read_table

CASES = {  # options: patterns
    "--min-support 1": ["home"],
    "--min-support 70%": ["home"],
    "--top-k 1": ["home"],
    "--split-sessions 5d --collapse-repeats --min-count 2 --min-length 2": ["home cart"],
    "--round-times 1mo --min-length 2": [],
    "--min-count 2 --min-length 2 --max-gap 7d": ["home cart"],
    "--min-count 2 --min-length 2 --max-window 4d12h": ["home cart"],
    "--min-count 2 --min-length 2 --min-gap 100h": ["home pay"],
    "--min-count 2 --max-length 1 --max-size 1 --threads 1": ["home", "cart", "pay"],
    "--min-count 1 --keep closed": ["home", "home cart pay"],
    "--min-count 1 --keep maximal": ["home cart pay"],
    "--contains home --contains pay --exclude cart": ["home pay"],
    "--starts-with cart --ends-with pay": ["cart pay"],
    "--time None --max-gap 1 --min-length 2 --max-length 2": ["home cart", "cart pay"],
}
MISTAKES = {
    "--min-support 5": "use --min-count 5.",
    "--min-support 0,5": "Write 0.05",
    "--min-confidence 80": "--min-confidence is 80,",
    "--min-count 1 --min-support 1": "not allowed with",
    "--max-gap 7": "--max-gap",
    "--split-sessions 5": "--split-sessions is",
    "--encoding utf-99": "--encoding is",
    "--max-gap 1mo": "such as 7d",
    "--max-gap 1M": "such as 7d",
    "--min-gap 5d --max-gap 2d": "--min-gap",
    "--keep maximal": "--min-support or --min-count",
    "--min-count 1 --max-patterns 2": "--max-patterns",
    "--item url": '"url". The header has',
    "--time page": 'visits.csv, line 2: column "page" holds "home"',
    "--format pdf": "spmf, basket, basket-no-size",
    "--summary --max-gap 1d": "--max-gap has no effect",
    "--occurrences --min-lift 2": "--min-lift has no effect",
    "--count <{home": "<{home",
    "--count-in absent.csv": "cannot read absent.csv",
    "-o out.pdf": ".csv, .tsv, .xlsx",
    "-o absent/out.csv": "does not exist",
    "-o ./visits.csv": "also an input",
}


def rows(output):
    return list(csv.reader(output.splitlines()))


@pytest.mark.parametrize(("options", "patterns"), CASES.items(), ids=CASES.keys())
def test_options(run, visits, options, patterns):
    status, output, _ = run(*visits, *options.split())
    header, *found = rows(output)
    assert (status, header) == (0, ["pattern", "count", "support"])
    assert {row[0] for row in found} == {
        "<{" + text.replace(" ", "},{") + "}>" for text in patterns
    }


@pytest.mark.parametrize(("options", "message"), MISTAKES.items(), ids=MISTAKES.keys())
def test_a_mistake_exits_2_with_one_message(run, visits, options, message):
    before = Path("visits.csv").read_text()
    status, output, errors = run(*visits, *options.split())
    assert (status, output, errors.count("error: ")) == (2, "", 1)
    assert message in errors
    assert [path.read_text() for path in Path().iterdir()] == [before]


def test_rules(run, visits):
    _, output, _ = run(*visits, "--min-count", "2", "--min-confidence", "1", "--drop-redundant")
    header, rule = rows(output)
    assert header == ["antecedent", "consequent", "count", "support", "confidence", "lift"]
    assert rule[:3] == ["<{cart}>", "<{pay}>", "2"]
    assert [float(figure) for figure in rule[3:]] == pytest.approx([2 / 3, 1, 1.5])
    assert len(rows(run(*visits, "--rules")[1])) == 1 + 4


def test_occurrences(run, visits):
    _, output, _ = run(*visits, "--min-length", "3", "--max-gap", "1w", "--occurrences")
    assert rows(output)[1:] == [
        ["<{home},{cart},{pay}>", "bob", "2024-03-01; 2024-03-05; 2024-03-06"]
    ]


def test_count_of_typed_patterns(run, visits):
    _, output, _ = run(*visits, "--count", "<{cart},{pay}>", "--count", "<{x}>", "--max-gap", "2d")
    assert [row[1] for row in rows(output)] == ["count", "1", "0"]


def test_count_in_another_file(run, visits):
    Path("other.csv").write_text("user,day,page\nx,2024-01-01,home\ny,2024-01-01,pay\n")
    _, output, _ = run(*visits, "--min-support", "1", "--count-in", "other.csv")
    assert rows(output) == [
        ["pattern", "count", "support", "other_count", "other_support"],
        ["<{home}>", "3", "1.0", "1", "0.5"],
    ]


def test_summary(run, visits):
    assert run(*visits, "--summary")[1].startswith("3 sequences, 7 events, 3 distinct items")
    assert rows(run(*visits, "--summary", "gaps")[1])[1:] == [
        ["1d", "2"],
        ["4d", "1"],
        ["18d", "1"],
    ]


@pytest.mark.usefixtures("visits")
def test_integer_items_in_filters_and_patterns(run):
    Path("db.txt").write_text("1 -1 2 -1 -2\n1 -1 -2\n")
    assert rows(run("mine", "db.txt", "--starts-with", "2")[1])[1:] == [["<{2}>", "1", "0.5"]]
    assert rows(run("mine", "db.txt", "--count", "<{1},{2}>")[1])[1][1] == "1"
    assert "whole numbers" in run("mine", "db.txt", "--exclude", "1,2")[2]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_output_files(run, visits, extension):
    status, output, errors = run(*visits, "--min-length", "3", "-o", f"out.{extension}")
    assert (status, output) == (0, "")
    assert f"wrote 1 row to out.{extension}" in errors
    pattern = read_table(f"out.{extension}")["pattern"]
    nested = [["home"], ["cart"], ["pay"]]
    assert pattern.to_list() == ["<{home},{cart},{pay}>" if pattern.dtype == pl.String else nested]


@pytest.mark.usefixtures("visits")
def test_a_terminal_gets_the_commonest_rows(run, monkeypatch):
    Path("db.spmf").write_text("1 -1 2 -1 3 -1 4 -1 5 -1 -2\n5 -1 -2\n")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    _, output, errors = run("mine", "db.spmf", "--min-support", "0.1")
    lines = output.splitlines()
    assert (len(lines), lines[2].split()) == (22, ["<{5}>", "2", "1.000"])
    assert "count of at least 1 in 2 sequences" in errors
    assert "20 of 31 rows" in errors
