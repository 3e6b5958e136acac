"""Joins the shipped facts to the names in the downloads: the tables that the linker reads."""

import polars as pl

from silsilah.hadith.catalog import CATALOG_PATH
from silsilah.hadith.narrators.knowledge_base.ar_sanad import load_ar_sanad, parse_ar_sanad_names
from silsilah.hadith.narrators.knowledge_base.chains import correct_appearances
from silsilah.hadith.narrators.knowledge_base.dictionaries import load_entries
from silsilah.hadith.narrators.knowledge_base.forms import extract_forms, extract_links
from silsilah.hadith.narrators.knowledge_base.lidwa import (
    NAME_COLUMNS,
    parse_lidwa_names,
    read_lidwa_people,
)
from silsilah.hadith.narrators.knowledge_base.shipped import PEOPLE_PATH, read_shipped_table
from silsilah.hadith.narrators.knowledge_base.taqrib import read_taqrib
from silsilah.hadith.narrators.knowledge_base.vocabulary import load_transliterator
from silsilah.hadith.narrators.names.parts import (
    build_parts_column,
    merge_parts,
    parse_name,
    split_arabic_name,
)
from silsilah.hadith.schema import Rank
from silsilah.hadith.sources import load_archive_table
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME


@define_artifact(
    "people",
    version=3,
    upstream=[
        PEOPLE_PATH,
        CATALOG_PATH,
        load_ar_sanad,
        load_entries,
        load_archive_table,
        load_transliterator,
    ],
    codec=FRAME,
)
def load_people() -> pl.DataFrame:
    """Return a row for each id, which is also its row index. An unused id has a row of nulls.

    The id of a person whom no source names is unused, as happens if a local file replaces a source.
    """
    facts = read_shipped_table(PEOPLE_PATH)
    lidwa = read_lidwa_people()
    lidwa = lidwa.select(
        "id",
        *NAME_COLUMNS,
        correct_appearances(lidwa),
        parse_lidwa_names(lidwa, load_transliterator()),
    )
    narrators = load_ar_sanad()
    ar_sanad = parse_ar_sanad_names(narrators).with_columns(
        id=narrators["ar_sanad_id"], shuhra=narrators["shuhra"]
    )
    lisan_names = (split_arabic_name(name or "") for name in facts["lisan_name"].to_list())
    people = (
        facts.with_columns(lisan_parts=build_parts_column(map(parse_name, lisan_names)))
        .join(lidwa, on="id", how="left")
        .join(
            read_taqrib().select(pl.all().name.prefix("taqrib_")), on="taqrib_section", how="left"
        )
        .join(ar_sanad.select(pl.all().name.prefix("ar_sanad_")), on="ar_sanad_id", how="left")
    )
    people = people.select(
        *(name for name in facts.columns if name not in ("taqrib_section", "lisan_name")),
        *NAME_COLUMNS,
        "taqrib_entry",
        "taqrib_verdict",
        "taqrib_marks",
        taqrib="taqrib_text",
        known_as=pl.col("ar_sanad_shuhra").str.extract(r"^((?:ابن (?:أبي )?|أبو |ال)\w+) *(?:،|$)"),
        full_arabic=pl.coalesce("taqrib_name", "ar_sanad_name", "lisan_name"),
        parts=merge_parts("taqrib_parts", "parts", "ar_sanad_parts", "lisan_parts"),
        appearances=pl.struct(pl.col("appearances").struct.unnest().fill_null(0)),
        is_companion=pl.col("rank").eq_missing(Rank.COMPANION),
        source=pl.when(pl.col("full_name").is_not_null())
        .then(pl.lit("lidwa"))
        .when(pl.col("ar_sanad_id").is_not_null())
        .then(pl.lit("ar-sanad"))
        .otherwise(pl.lit("lisan")),
    )
    people = people.filter(pl.any_horizontal(pl.col("full_name", "full_arabic").is_not_null()))
    ids = pl.select(id=pl.int_range(facts["id"][-1] + 1))
    return ids.join(people, on="id", how="left", maintain_order="left")


@define_artifact("name-forms", upstream=[PEOPLE_PATH, load_ar_sanad], codec=FRAME)
def load_name_forms() -> pl.DataFrame:
    """Return the names that chains use for each person: id, written and its normalized form."""
    return extract_forms(
        load_ar_sanad(), read_shipped_table(PEOPLE_PATH).select("id", "ar_sanad_id")
    )


@define_artifact("teacher-links", upstream=[PEOPLE_PATH, load_ar_sanad], codec=FRAME)
def load_teacher_links() -> pl.DataFrame:
    """Return AR-Sanad's teacher and student pairs. A pair does not prove a hearing."""
    return extract_links(
        load_ar_sanad(), read_shipped_table(PEOPLE_PATH).select("id", "ar_sanad_id")
    )
