"""The grader's fitted parameters, stored as the columns of a few tables in one NumPy archive."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import polars as pl

from silsilah.errors import StorageError
from silsilah.hadith.grading.link_features import CorpusStatistics
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.atomic import atomic_path

PARAMETER_PATH = Path(__file__).with_name("grader.npz")
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Parameters:
    """The grader has one member for each graded collection, which was fitted `without` it."""

    statistics: CorpusStatistics
    verdict_counts: pl.DataFrame
    """For each `book` and key of `select_verdict_keys`: graded_count, weak_count, hasan_count."""
    features: pl.DataFrame
    """The `name` of each column that the trees read, in order."""
    trees: pl.DataFrame
    """The nodes of `export_trees`, for each `without` and `target` (weak or hasan)."""
    forgery_weights: pl.DataFrame
    """For each `without`, the `intercept` and a weight for each of `compute_forgery_features`."""

    def select_member(self, without: str) -> Parameters:
        """Return only what was fitted without the collection `without`."""
        return replace(
            self,
            verdict_counts=self.verdict_counts.filter(pl.col("book") != without),
            trees=self.trees.filter(without=without),
            forgery_weights=self.forgery_weights.filter(without=without),
        )

    def save(self, path: Path) -> None:
        """Write the archive atomically."""
        tables = vars(self.statistics) | {
            name: table for name, table in vars(self).items() if name != "statistics"
        }
        arrays = {
            f"{name}.{column.name}": column.to_numpy().astype(
                np.bytes_ if column.dtype == pl.String else column.to_numpy().dtype
            )
            for name, table in tables.items()
            for column in table
        }
        with atomic_path(path) as temporary, open(temporary, "wb") as file:
            np.savez_compressed(file, allow_pickle=False, version=FORMAT_VERSION, **arrays)


def read_parameters(path: Path) -> Parameters:
    """Read an archive that `Parameters.save` wrote."""
    columns: dict[str, list[pl.Series]] = {}
    with np.load(path) as archive:
        if (version := int(archive["version"])) != FORMAT_VERSION:
            raise StorageError(
                f"the format version is {version}; expected {FORMAT_VERSION}.", location=str(path)
            )
        for key in archive.files:
            table, _, name = key.partition(".")
            if name:
                column = pl.Series(name, archive[key])
                is_text = column.dtype == pl.Binary
                columns.setdefault(table, []).append(column.cast(pl.String) if is_text else column)
    tables = {name: pl.DataFrame(series) for name, series in columns.items()}
    statistics = CorpusStatistics(tables.pop("link_counts"), tables.pop("chain_verdicts"))
    return Parameters(statistics, **tables)


@define_artifact("grader-parameters", upstream=[PARAMETER_PATH])
def load_parameters() -> Parameters:
    """Return the parameters that ship with the package."""
    return read_parameters(PARAMETER_PATH)
