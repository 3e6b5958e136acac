import os
import tempfile
from pathlib import Path

import pytest

from silsilah import hadith

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The directory of third-party data beside the checkout; a test that asks for it may skip."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def sample_data(tmp_path_factory):
    """A small data directory of invented collections. tests/sample_data has its tables."""
    from tests.sample_data import write_sample_data

    data_directory = tmp_path_factory.mktemp("sample-data")
    write_sample_data(data_directory)
    return data_directory


@pytest.fixture(scope="session")
def sample_workspace(sample_data, tmp_path_factory):
    """A workspace on `sample_data`, with a cache directory of its own."""
    return hadith.Workspace(sample_data, tmp_path_factory.mktemp("sample-cache"))


def pytest_configure(config):
    # Tests never download: the data comes from ../shared or is absent.
    os.environ["SILSILAH_DATA"] = str(SHARED / "data")
    # One cache for the whole run, so that each index is built once. It is never the user's own.
    if "SILSILAH_CACHE" not in os.environ:
        cache = tempfile.TemporaryDirectory(prefix="silsilah-tests-")
        config.add_cleanup(cache.cleanup)
        os.environ["SILSILAH_CACHE"] = cache.name
