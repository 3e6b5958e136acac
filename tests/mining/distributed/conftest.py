"""A cluster of threads, seeded event logs, and the comparison with `mine`."""

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import silsilah as sl


@pytest.fixture(scope="session")
def client(tmp_path_factory):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp://",
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("dask")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def generate_rows():
    def generate(seed, sequence_count=150, item_count=6, max_length=7):
        """Return shuffled rows with itemsets, repeated rows and some empty sequences."""
        random = np.random.default_rng(seed)
        ids = np.repeat(np.arange(sequence_count), random.integers(1, max_length, sequence_count))
        items = np.minimum(*random.integers(item_count, size=(2, len(ids))))
        rows = pl.DataFrame(
            {"sequence": ids, "time": random.integers(8, size=len(ids)), "item": items}
        )
        rows = rows.with_columns(item=pl.when(pl.col("sequence") % 17 > 0).then("item"))
        return rows.sample(fraction=1, shuffle=True, seed=seed)

    return generate


@pytest.fixture
def check_result(client, tmp_path_factory):
    def check(paths, db, partition_size, reading=None, **options):
        """Assert that mining `paths` equals mining `db`, and leaves no temporary file."""
        directory = tmp_path_factory.mktemp("spill")
        actual = sl.mine_distributed(
            paths,
            client,
            partition_size=partition_size,
            temporary_directory=directory,
            **(reading or {}),
            **options,
        )
        expected = sl.mine(db, **options)
        assert_frame_equal(actual.frame, expected.frame)
        assert_frame_equal(actual.rules(), expected.rules())
        assert actual.min_count == expected.min_count
        assert not list(directory.iterdir())
        return actual

    return check
