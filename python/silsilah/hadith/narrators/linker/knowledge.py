"""The register as arrays indexed by id, with its name forms and its teacher links."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from silsilah.hadith.narrators.linker.arrays import Bools, Floats, Ints
from silsilah.hadith.narrators.linker.name_index import NameIndex, build_name_arrays
from silsilah.hadith.narrators.names.parts import NameRole
from silsilah.storage.codecs import Arrays

LINEAGE_ROLES = (
    *(NameRole.GIVEN, NameRole.FATHER, NameRole.GRANDFATHER, NameRole.ANCESTOR),
    *(NameRole.KUNYA, NameRole.EPITHET),
)
"""The rows of `KnowledgeBase.lineage`."""

_DEFAULT_ERA = 200
_COMPANION_ERA = 55
_ESTIMATE_MARGIN_YEARS = 30
_NO_DEATH_YEAR = 9999


@dataclass(frozen=True, eq=False)
class KnowledgeBase:
    """What the register says of each person. Nothing in it is fitted."""

    name_index: NameIndex
    name_forms: pl.DataFrame
    """The columns id and form."""
    teacher_links: pl.DataFrame
    """The columns teacher and student."""
    era: Floats
    """The year of death, or an estimate. A Companion's is shrunk towards that of his generation."""
    has_era: Bools
    latest_death: Ints
    """The year of death, or the latest that its estimate allows."""
    is_heading_only: Bools
    """Whether the person is known only from a dictionary's heading, with no forms or links."""
    location: Ints
    traits: Floats
    lineage: Ints
    """The term of each person's first word in each of `LINEAGE_ROLES`."""
    books: list[str]
    appearances: Floats
    """The register's count of each person in each of `books`."""

    def __len__(self) -> int:
        return len(self.era)


def build_knowledge_arrays(
    people: pl.DataFrame, name_forms: pl.DataFrame, teacher_links: pl.DataFrame
) -> Arrays:
    """Do the slow part of indexing a register. The row index of `people` is the id."""
    appearances = people["appearances"].struct.unnest().fill_null(0).cast(pl.Float32)
    ends = pl.concat([teacher_links["teacher"], teacher_links["student"]]).to_numpy()
    popularity = appearances.sum_horizontal().to_numpy() + np.bincount(ends, minlength=len(people))
    arrays = build_name_arrays(people, name_forms.select("id", "form").unique(), popularity)
    parts = people.select("id", "parts").explode("parts").unnest("parts").drop_nulls()
    parts = parts.unique(["id", "role"], keep="first")
    lineage = np.zeros((len(NameRole), len(people)), np.int32)
    terms = NameIndex(arrays).encode_words(parts["word"].to_list())
    lineage[parts["role"].to_numpy(), parts["id"].to_numpy()] = terms
    death = pl.col("died_estimate")
    companion_era = (death.fill_null(_COMPANION_ERA) + _COMPANION_ERA) / 2
    era = pl.when("is_companion").then(companion_era).otherwise(death)
    columns = people.select(
        era=era.fill_null(_DEFAULT_ERA).cast(pl.Float32),
        has_era=era.is_not_null(),
        latest_death=pl.coalesce("died", death + _ESTIMATE_MARGIN_YEARS, _NO_DEATH_YEAR),
        is_heading_only=pl.col("source").eq_missing("lisan"),
        location=pl.col("place").rank("dense").fill_null(0).cast(pl.Int32),
    )
    traits = people.select(
        "is_companion",
        "woman",
        has_death_year=pl.col("died").is_not_null(),
        has_era=era.is_not_null(),
        is_in_core_books=pl.col("source") == "lidwa",
        is_heading_only=pl.col("source") == "lisan",
        name_length=pl.col("parts").list.len().log1p() / 2,
    )
    return {
        **arrays,
        **{column.name: column.to_numpy() for column in columns},
        "traits": traits.cast(pl.Float32).fill_null(0).to_numpy(order="c"),
        "lineage": lineage[list(LINEAGE_ROLES)],
        "books": np.array(appearances.columns),
        "appearances": appearances.to_numpy(order="c"),
    }


def create_knowledge_base(
    arrays: Arrays, name_forms: pl.DataFrame, teacher_links: pl.DataFrame
) -> KnowledgeBase:
    """Combine the result of `build_knowledge_arrays` with the frames that it was built from."""
    fields = ("era", "has_era", "latest_death", "is_heading_only", "location", "traits")
    return KnowledgeBase(
        name_index=NameIndex(arrays),
        name_forms=name_forms.select("id", "form").unique(maintain_order=True),
        teacher_links=teacher_links.select("teacher", "student"),
        books=arrays["books"].tolist(),
        **{field: arrays[field] for field in (*fields, "lineage", "appearances")},
    )
