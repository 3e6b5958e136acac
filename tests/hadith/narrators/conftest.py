import polars as pl
import pytest

from silsilah import hadith


@pytest.fixture(scope="session")
def person(shared):
    """The register's row for an id."""
    return lambda id_: hadith.register().row(by_predicate=pl.col("id") == id_, named=True)
