"""`silsilah mine` on a cluster prints what it prints for one file in memory."""

import pytest

from silsilah.cli import main


@pytest.fixture
def run_command(generate_rows, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = generate_rows(0)
    for name, part in {"all": rows, "a": rows[:9], "b": rows[9:]}.items():
        part.write_csv(f"{name}.csv")

    def run(arguments):
        return main(["mine", *arguments.split()]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "options",
    [
        "--min-support 5% --contains 1 --max-gap 3 --collapse-repeats",
        "--top-k 5 --min-confidence 0.1",
    ],
)
def test_scheduler(options, client, run_command):
    expected = run_command(f"all.csv {options}")
    cluster = f"--scheduler {client.scheduler.address} --partition-size 7kB"
    assert expected[0] == 0
    assert run_command(f"a.csv b.csv {cluster} {options}")[:2] == expected[:2]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv b.csv --occurrences", "--occurrences needs the sequences in memory"),
        ("a.csv --workers 0", "--workers is 0"),
        ("a.csv --memory-limit much", "--memory-limit is"),
        ("a.csv --temporary-directory absent", "cannot write in"),
    ],
)
def test_invalid_options(arguments, message, run_command):
    status, _, error = run_command(arguments)
    assert status == 2
    assert message in error
