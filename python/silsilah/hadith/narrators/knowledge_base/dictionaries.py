"""Reads the entries of the biographical dictionaries, which are OpenITI files."""

from enum import StrEnum
from pathlib import Path

import polars as pl

from silsilah.hadith.sources import MANIFEST_PATH, get_data_file, read_openiti
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME


class Source(StrEnum):
    """A work that the register cites: the values of its `source` columns."""

    LIDWA = "Lidwa"
    AR_SANAD = "AR-Sanad"
    TAQRIB = "Taqrib al-Tahdhib"
    MUDALLISUN = "Ta'rif Ahl al-Taqdis"
    LISAN = "Lisan al-Mizan"
    TAJIL = "Ta'jil al-Manfa'a"
    JAMI = "Jami' al-Tahsil"
    KAWAKIB = "al-Kawakib al-Nayyirat"


_FILE_NAMES = {
    Source.TAQRIB: "0852IbnHajarCasqalani.TaqribTahdhib.JK000121-ara1.completed",
    Source.MUDALLISUN: "0852IbnHajarCasqalani.TacrifAhlTaqdis.Shia003340BK1-ara1.mARkdown",
    Source.LISAN: "0852IbnHajarCasqalani.LisanMizan.Shamela0036357-ara1.mARkdown",
    Source.TAJIL: "0852IbnHajarCasqalani.TacjilManfaca.Shamela0001893-ara1.mARkdown",
    Source.JAMI: "0761IbnKaykaldiCalai.JamicTahsil.Shamela0025864-ara1.completed",
    Source.KAWAKIB: "0939IbnKayyal.KawakibNayyirat.Shamela0000309-ara1.mARkdown",
}
_NUMBER_PREFIX = r"^\(?(\d+)\)?\s*-?\s*"
_EDITORIAL_MARKUP = r"(?:\[ص)?: \d+\]|</?span[^>]*>"


def get_source_path(source: Source) -> Path:
    """Return the path of the OpenITI file of `source`, downloading it if necessary."""
    return get_data_file(f"openiti/{_FILE_NAMES[source]}")


@define_artifact("dictionary-entries", upstream=[MANIFEST_PATH], codec=FRAME, keep_in_memory=False)
def load_entries(source: Source) -> pl.DataFrame:
    """Return the numbered entries of `source`: section, chapter, entry, is_woman, text.

    `entry` is the printed number, which can restart in a `chapter`. `section` is unique.
    Paragraphs are separated by line feeds.
    """
    tag, text = pl.col("tag"), pl.col("text")
    paragraphs = read_openiti(get_source_path(source))
    return (
        paragraphs.with_columns(
            text.str.replace_all(_EDITORIAL_MARKUP, "").str.strip_chars(),
            chapter=pl.when(tag == "|").then(text).forward_fill(),
        )
        .group_by("section", maintain_order=True)
        .agg(pl.first("chapter", "tag"), text.filter(text != "").str.join("\n"))
        .filter(tag.is_in(["$", "$$"]))
        .select(
            pl.col("section").cast(pl.Int32),
            "chapter",
            entry=text.str.extract(_NUMBER_PREFIX).cast(pl.Int64),
            is_woman=tag == "$$",
            text=text.str.replace(_NUMBER_PREFIX, ""),
        )
        .drop_nulls("entry")
    )


def quote_spans(spans: pl.DataFrame) -> pl.DataFrame:
    """Replace section, start and length with `entry` and `wording`, read from each `source`."""
    entries = pl.concat(
        load_entries(Source(source)).select("section", "entry", "text", source=pl.lit(source))
        for source in spans["source"].unique()
    )
    return (
        spans.join(entries, on=["source", "section"], maintain_order="left")
        .with_columns(wording=pl.col("text").str.slice(pl.col("start"), pl.col("length")))
        .drop("section", "start", "length", "text")
    )
