"""Normalizes the forms under which AR-Sanad's chains cite each narrator."""

import polars as pl

from silsilah.hadith.narrators.names.parts import split_arabic_name

# A relative word names a different person in every chain, so it is no form of anybody's name.
_RELATIVE = (
    r"^(?:أب[ىي]|أبت|أب[وياى](?:ه|ها|هما?|ك|نا)|(?:جد|جدت|عم|عمت|أم|أخ|أخو|أخي|أخا|أخت|خال|خالت|ابن|ابنت"
    r"|مولا|مولات|والد|زوج|امرأت)(?:ي|ى|ه|ها|هما?|ك|نا)|رجلا?|امرأة|شيخ)$"
)


def normalize_forms(forms: pl.DataFrame) -> pl.DataFrame:
    """Add `form`, the normalized words of `written`, and drop relative words and repeats."""
    forms = forms.filter(~pl.col("written").str.contains(_RELATIVE))
    normalized = [" ".join(split_arabic_name(written)) for written in forms["written"].to_list()]
    return (
        forms.with_columns(form=pl.Series(normalized, dtype=pl.String))
        .filter(pl.col("form") != "")
        .unique(["id", "form"], keep="first", maintain_order=True)
    )


def extract_forms(narrators: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """Return id, written and form for the `narrators` of AR-Sanad, given their register `ids`."""
    known_as = pl.col("shuhra").fill_null("").str.extract_all(r"[^،:\s][^،:]*[^،:\s]")
    written = narrators.select("ar_sanad_id", written=pl.concat_list("forms", known_as))
    written = ids.join(written, on="ar_sanad_id", maintain_order="left").explode("written")
    return normalize_forms(written.select("id", "written").drop_nulls())


def extract_links(narrators: pl.DataFrame, ids: pl.DataFrame) -> pl.DataFrame:
    """Return the distinct teacher and student pairs of AR-Sanad, as register `ids`."""
    ids = ids.drop_nulls("ar_sanad_id")
    convert = pl.all().replace_strict(ids["ar_sanad_id"], ids["id"], default=None)
    links = pl.concat(
        [
            narrators.select(teacher="teachers", student="ar_sanad_id").explode("teacher"),
            narrators.select(teacher="ar_sanad_id", student="students").explode("student"),
        ]
    )
    links = links.select(convert).drop_nulls().filter(pl.col("teacher") != pl.col("student"))
    return links.unique().sort("teacher", "student")
