"""Corrects Lidwa's ranks, generations, dates and places against the Taqrib and the critics."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base.lidwa import IBN_HAJAR
from silsilah.hadith.narrators.knowledge_base.taqrib import TYPICAL_DEATH
from silsilah.hadith.schema import Rank

# The register prints some towns under another's name: those of "Maru" (Merv) are Egyptians in the
# Taqrib, and those of "Marur Rawdz" Meccans. Names without support in the Taqrib are dropped.
_PLACES = {
    "Kufa": "kufah",
    "Medina": "madinah",
    "Basra": "bashrah",
    "Syria": "syam",
    "Egypt": "maru,mesir",
    "Mecca": "marur rawdz",
    "Baghdad": "baghdad",
    "Khurasan": "himsh,khurasan",
    "Hijaz": "hijaz",
    "Jazira": "jazirah",
    "Wasit": "hait",
    "Yemen": "yaman",
    "Rayy": "rayi",
    "Ta'if": "tha'if",
    "Yamama": "yamamah",
    "Mada'in": "mada'in",
    "Damascus": "dujail,damasqus",
    "Tarsus": "thabariyah,thursus",
    "Nishapur": "nihawand,naysabur",
    "Bukhara": "bukhara",
    "Massisa": "mashishah,mushayshah",
    "Isfahan": "ashpahan",
    "Mosul": "maushul",
    "Ahwaz": "ahwaz",
    "Qazwin": "qirqisiya",
    "Raqqa": "riqqah",
    "Ifriqiya": "ifriqiyah",
    "Harran": "harran",
    "Hims": "halwan",
    "Merv": "kafar jadiya",
    "Alexandria": "iskandariyah",
    "Ramla": "ramalah",
    "Ascalon": "abdasa",
    "Iraq": "iraq",
}
_PLACES_BY_SPELLING = {
    spelling: place for place, spellings in _PLACES.items() for spelling in spellings.split(",")
}
_MAX_YEARS_FROM_LAYER = 62
_AFFIRMED_COMPANION = r"^و?(?:صحابي|لها? صحبة)|\bصحابية? (?:مشهور|جليل|صغير|شهد|له)"
_DENIED_COMPANION = r"مخضرم|لا تثبت له صحبة|(?:على|والصواب) أنه تابعي"
_DISPUTED_COMPANION = r"(?:مختلف|اختلف) في صحبته|لها? رؤية|(?:قيل|يقال) (?:إن )?لها? صحبة"


def clean_lidwa_people(people: pl.DataFrame, verdicts: pl.DataFrame) -> pl.DataFrame:
    """Add rank and place, and correct layer, died and died_in.

    `people` has the register's columns and those of its entry, prefixed `taqrib_`.
    """
    people = realign_rows(people).join(
        _summarize_verdicts(verdicts), on="id", how="left", maintain_order="left"
    )
    rank = _select_rank()
    verdict = pl.col("taqrib_verdict")
    # Lidwa lists as Companions some whom Ibn Hajar counts among the Successors.
    is_successor = ~verdict.str.contains(_AFFIRMED_COMPANION) & (
        verdict.str.contains(_DENIED_COMPANION) | (pl.col("taqrib_layer") > 1)
    )
    successor_rank = (
        pl.when(pl.col("taqrib_rank") > Rank.COMPANION).then("taqrib_rank").otherwise(Rank.TRUTHFUL)
    )
    rank = (
        pl.when((rank == Rank.COMPANION) & is_successor)
        .then(successor_rank)
        .otherwise(rank)
        .cast(pl.Int8)
    )
    layer = pl.coalesce("taqrib_layer", "layer")
    return (
        people.with_columns(
            rank=rank,
            is_disputed_companion=is_disputed_companion(verdict),
            layer=pl.when(rank == Rank.COMPANION).then(1).otherwise(layer).cast(pl.Int8),
            place=_normalize_places(people["lived_in"]),
            died_in=_normalize_places(people["died_in"]),
        )
        .with_columns(died=_select_death_year())
        .drop("quality", "lived_in", "listed_rank", "critics_rank")
    )


def is_disputed_companion(verdict: pl.Expr) -> pl.Expr:
    """Return whether `verdict` doubts a companionship, or limits it to seeing the Prophet."""
    return verdict.str.contains(_DISPUTED_COMPANION) & ~verdict.str.contains(_AFFIRMED_COMPANION)


def realign_rows(people: pl.DataFrame) -> pl.DataFrame:
    """Find the run of ids whose rank and layer are offset by one row, and shift them back."""

    def count_agreements(shift: int) -> pl.Expr:
        return pl.sum_horizontal(
            pl.col("quality").shift(shift) == pl.col("taqrib_rank"),
            pl.col("layer").shift(shift) == pl.col("taqrib_layer"),
        ).cast(pl.Int32)

    gain = np.cumsum([0, *people.select(count_agreements(-1) - count_agreements(0)).to_series()])
    end = int(np.argmax(gain - np.minimum.accumulate(gain)))
    start = int(np.argmin(gain[: end + 1]))
    is_offset = pl.int_range(pl.len()).is_between(start, end, closed="left")
    return people.with_columns(
        pl.when(is_offset).then(pl.col(name).shift(-1)).otherwise(name).alias(name)
        for name in ("quality", "layer")
    )


def _summarize_verdicts(verdicts: pl.DataFrame) -> pl.DataFrame:
    rank = pl.col("rank")
    is_ibn_hajar = pl.col("critic").eq_missing(IBN_HAJAR)
    return (
        verdicts.with_columns(parse_verdicts(verdicts["verdict"])["rank"])
        .group_by(id="narrator")
        .agg(
            listed_rank=rank.filter(is_ibn_hajar).drop_nulls().first(),
            critics_rank=rank.filter(~is_ibn_hajar).median(),
        )
    )


def _select_rank() -> pl.Expr:
    """Keep Lidwa's rank unless Ibn Hajar's verdict differs and a second source confirms it."""
    quality = pl.when(pl.col("quality") <= Rank.LIAR).then("quality")
    taqrib, listed, critics = pl.col("taqrib_rank"), pl.col("listed_rank"), pl.col("critics_rank")
    verdict_rank = pl.coalesce(taqrib, listed)
    second = pl.coalesce(pl.when(taqrib.is_not_null()).then(listed), critics)
    # Ibn Hajar's preface puts "lax" with "acceptable", but he uses it for the weak.
    is_lax = (verdict_rank == Rank.ACCEPTABLE) & (quality == Rank.WEAK)
    is_far = ((verdict_rank - quality).abs() > 1) & ~is_lax
    is_confirmed = ((second - verdict_rank).abs() < (second - quality).abs()).fill_null(
        taqrib.is_not_null()
    )
    return pl.when(is_far & is_confirmed).then(verdict_rank).otherwise(quality).cast(pl.Int8)


def _select_death_year() -> pl.Expr:
    """Discard a year that is incompatible with the layer. Most are off by a century."""
    layer, listed = pl.col("layer"), pl.col("died")
    typical = layer.replace_strict(TYPICAL_DEATH, default=None, return_dtype=pl.Int16)
    taqrib = pl.col("taqrib_died")
    # For a Companion, a bare unit is more often one guess of several than a year.
    is_whole = (layer > 2) | (taqrib > 10)
    taqrib = pl.when(is_whole & ((taqrib - typical).abs() <= _MAX_YEARS_FROM_LAYER)).then(taqrib)
    max_distance = (
        pl.when(layer <= 2).then(_MAX_YEARS_FROM_LAYER).when(layer <= 6).then(40).otherwise(30)
    )
    fits_layer = ((listed - typical).abs() <= max_distance).fill_null(True)
    fits_taqrib = pl.when(layer > 2).then((listed - taqrib).abs() <= 10)
    return pl.coalesce(pl.when(pl.coalesce(fits_taqrib, fits_layer)).then(listed), taqrib)


def _normalize_places(written: pl.Series) -> pl.Series:
    def find_place(name: str) -> str | None:
        match = process.extractOne(
            name.lower(), list(_PLACES_BY_SPELLING), scorer=OSA.distance, score_cutoff=1
        )
        return _PLACES_BY_SPELLING[match[0]] if match else None

    names = {name: find_place(name) for name in written.drop_nulls().unique()}
    return written.replace_strict(names, default=None, return_dtype=pl.String)
