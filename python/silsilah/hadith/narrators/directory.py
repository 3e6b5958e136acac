"""The public table of narrators."""

import polars as pl

from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.narrators.knowledge_base.chains import teaching
from silsilah.hadith.narrators.knowledge_base.display_names import add_display_names
from silsilah.hadith.narrators.knowledge_base.shipped import DISPLAY_NAMES_PATH, RESPELLINGS_PATH
from silsilah.hadith.narrators.knowledge_base.table import load_people, load_teacher_links
from silsilah.hadith.sources import load_archive_table
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

RANK_WORDS = {
    1: "Companion",
    2: "most trustworthy",
    3: "trustworthy",
    4: "truthful",
    5: "truthful with errors",
    6: "acceptable",
    7: "obscure",
    8: "weak",
    9: "unknown",
    10: "abandoned",
    11: "accused of lying",
    12: "liar",
}
GENERATIONS = {
    1: "Companion",
    2: "elder Successor",
    3: "middle Successor",
    4: "later Successor",
    5: "youngest Successor",
    6: "contemporary of the Successors",
    7: "elder follower of the Successors",
    8: "middle follower of the Successors",
    9: "younger follower of the Successors",
    10: "elder student of the followers",
    11: "middle student of the followers",
    12: "younger student of the followers",
}


def register() -> pl.DataFrame:
    """Return a row for each narrator, in order of `id`. docs/register.md describes the columns."""
    return load_register().clone()


@define_artifact(
    "register",
    upstream=[
        load_people,
        load_teacher_links,
        load_archive_table,
        DISPLAY_NAMES_PATH,
        RESPELLINGS_PATH,
    ],
    codec=FRAME,
)
def load_register() -> pl.DataFrame:
    """Build the table that `register` returns."""
    people = add_display_names(load_people().drop_nulls("source").drop("parts"))
    chain_links = pl.DataFrame(schema=dict.fromkeys(["teacher", "student", "hadith"], pl.Int64))
    if any(collection.reference_archive for collection in get_catalog().values()):
        chain_links = teaching().group_by("teacher", "student").agg(pl.col("hadith").sum())
    is_in_chains = (pl.col("source") == "lidwa") & (not chain_links.is_empty())
    chain_links = chain_links.sort("hadith", "teacher", "student", descending=[True, False, False])
    for side, other in [("student", "teacher"), ("teacher", "student")]:
        # Reference chains cover Lidwa's people. The others have AR-Sanad's lists.
        from_chains = chain_links.group_by(id=side).agg(from_chains=other)
        from_ar_sanad = load_teacher_links().group_by(id=side).agg(from_ar_sanad=other)
        for lists in (from_chains, from_ar_sanad):
            people = people.join(lists, on="id", how="left", maintain_order="left")
        ids = pl.when(is_in_chains).then("from_chains").otherwise("from_ar_sanad").fill_null([])
        people = people.with_columns(ids.alias(f"{other}s")).drop("from_chains", "from_ar_sanad")
    return people.select(
        *(
            "id",
            "name",
            "arabic",
            "full_name",
            "full_arabic",
            "kunya",
            "nisba",
            "laqab",
            "woman",
            "rank",
        ),
        pl.col("rank").replace_strict(RANK_WORDS, default=None).alias("rank_word"),
        "layer",
        pl.col("layer").replace_strict(GENERATIONS, default=None).alias("generation"),
        *("died", "place", "died_in", "mudallis"),
        *("taqrib_entry", "taqrib", "taqrib_verdict", "taqrib_marks", "teachers", "students"),
        pl.sum_horizontal(pl.col("appearances").struct.unnest()).alias("narrations"),
        *(
            "appearances",
            "english",
            "full_english",
            "verdict_english",
            "is_companion",
            "is_disputed_companion",
        ),
        *("born", "born_estimate", "died_estimate", "source", "rank_source", "ar_sanad_id"),
    )
