import pytest

from silsilah.cli import main

VISITS = """User;Day;Page
ann;01.03.2024;home
ann;02.03.2024;cart
ann;20.03.2024;pay
bob;01.03.2024;home
bob;05.03.2024;cart
bob;06.03.2024;pay
007;03.03.2024;home
"""


@pytest.fixture
def visits(tmp_path, monkeypatch):
    """The words that mine a small file in a fresh working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "visits.csv").write_text(VISITS)
    return ["mine", "visits.csv", "--sequence", "user", "--time", "day", "--item", "page"]


@pytest.fixture
def run(capsys):
    """Run a command line in this process, and return its status, stdout and stderr."""

    def run(*words):
        try:
            status = main(list(words))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
