"""A small data directory in the formats of the real downloads, generated from the tables here.

The narrators' names and register ids are real, so that the shipped linker and grader apply. The
collections, wordings, grades and verdicts are invented for the tests. No wording is a hadith.
"""

from pathlib import Path

from tests.sample_data.collections import write_collections
from tests.sample_data.register import write_register


def write_sample_data(data_directory: Path) -> None:
    """Write every file that identification, grading and the explorer read."""
    write_collections(data_directory / "local")
    write_register(data_directory / "local")
