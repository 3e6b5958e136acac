"""Reads the narrators of AR-Sanad 280K."""

import re

import polars as pl

from silsilah.hadith.narrators.knowledge_base.headings import format_heading
from silsilah.hadith.narrators.names.parts import (
    NamePart,
    NameRole,
    build_parts_column,
    parse_byname,
    parse_name,
    split_arabic_name,
)
from silsilah.hadith.sources import MANIFEST_PATH, get_data_file
from silsilah.hadith.text import ArabicLevel, normalize_arabic
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

_RENAMED_COLUMNS = {
    "id": "ar_sanad_id",
    "namings": "forms",
    "Ibnhajar_rank": "ibn_hajar_verdict",
    "zahabi_rank": "dhahabi_verdict",
    "kunia": "kunya",
    "nasab": "nisba",
    "narrated_from": "teachers",
    "narrated_to": "students",
}
_RAW_COLUMNS = ["id", "narrated_from", "narrated_to", "death_year", "birth_year", "selat_karaba"]
_SEPARATOR = r"[،,:;؛.()]"
_FILLER_WORDS = r"\b(?:و?(?:يقال|قيل|قال|هو|له|لها|فيه|أيضا|ثم)|أو|مولاهم|الأصل|في التقريب)\b"
_MAX_BYNAME_WORDS = 3


@define_artifact("ar-sanad", version=2, upstream=[MANIFEST_PATH], codec=FRAME, keep_in_memory=False)
def load_ar_sanad() -> pl.DataFrame:
    """Return a row for each narrator, in order of `ar_sanad_id`, which starts at 0."""
    path = get_data_file("ar-sanad/narrators.csv")
    table = pl.read_csv(path.read_bytes(), null_values="-", infer_schema=False)
    unvowelled = normalize_arabic(pl.exclude(_RAW_COLUMNS), ArabicLevel.UNVOWELLED)
    return (
        table.with_columns(unvowelled)
        .rename(_RENAMED_COLUMNS)
        .with_columns(
            pl.col("ar_sanad_id").cast(pl.Int32),
            pl.col("teachers", "students").str.extract_all(r"\d+").cast(pl.List(pl.Int32)),
            pl.col("forms").str.extract_all(r"[^'\[\],\s][^'\[\],]*"),
        )
    )


def parse_ar_sanad_names(narrators: pl.DataFrame) -> pl.DataFrame:
    """Return the full Arabic `name` and the `parts` of each row of `load_ar_sanad`."""
    bynames = pl.concat_list(_split_bynames(name) for name in ("kunya", "nisba", "laqab", "shuhra"))
    fields = narrators.select(
        "name",
        forms=pl.col("forms").list.join(" "),
        bynames=bynames,
        kunya=_split_bynames("kunya").list.first(),
        nisba=_split_bynames("nisba").list.filter(pl.element().str.contains(r"^ال\w+$")),
    )
    parsed_bynames = {
        byname: parse_byname(split_arabic_name(byname))
        for byname in fields["bynames"].explode().drop_nulls().unique()
    }
    names, parts = [], []
    for name, forms, row_bynames, kunya, nisbas in fields.iter_rows():
        main, *alternatives = re.split(_SEPARATOR, name)
        # The nisba that the chains use most comes first, before titles such as al-Hafiz.
        nisbas.sort(key=lambda nisba: (nisba[-1] not in "يىة", -forms.count(nisba)))
        suffixes = [suffix for suffix in (kunya, *nisbas[:2]) if suffix and suffix not in main]
        names.append(" ".join([format_heading(main.split()), *suffixes]))
        parts.append(
            [
                *parse_name(split_arabic_name(main)),
                *(part for byname in row_bynames for part in parsed_bynames[byname]),
                *(part for text in alternatives for part in _parse_alternative(text)),
            ]
        )
    return pl.DataFrame({"name": names}).with_columns(build_parts_column(parts))


def _split_bynames(column: str) -> pl.Expr:
    byname = pl.element().str.strip_chars()
    word_count = byname.str.count_matches(r"\S+")
    text = pl.col(column).fill_null("").str.replace_all(f"{_SEPARATOR}|{_FILLER_WORDS}", "|")
    return text.str.split("|").list.eval(byname.filter(word_count.is_between(1, _MAX_BYNAME_WORDS)))


def _parse_alternative(text: str) -> list[NamePart]:
    """Parse a name that only some report. Its lineage must not compete with the main one."""
    parts = parse_name(split_arabic_name(text))
    if len(parts) > _MAX_BYNAME_WORDS or not parts:
        return []
    roles: dict[int, int] = {NameRole.GIVEN: NameRole.ALIAS, NameRole.KUNYA: NameRole.KUNYA}
    return [NamePart(roles.get(role, NameRole.OTHER), word) for role, word in parts]
