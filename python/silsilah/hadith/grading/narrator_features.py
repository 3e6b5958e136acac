"""What grading reads about each narrator: rank, dates, the critics' consensus and their words."""

import polars as pl

from silsilah.hadith.catalog import CATALOG_PATH, get_catalog
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.narrators import (
    QUALIFIERS,
    load_accusations,
    load_confusions,
    load_people,
    load_verdicts,
    parse_verdicts,
)
from silsilah.hadith.schema import Rank
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

IBN_HAJAR = "Ibn Hajar"

# Ranks are ordinal. These rough probabilities that a narrator spoils a report can be averaged.
_UNRELIABILITY = dict(
    zip(Rank, [0.0, 0.0, 0.03, 0.12, 0.3, 0.45, 0.6, 0.75, 0.7, 0.9, 0.97, 1.0], strict=True)
)
_PAPER_RELIABILITY = dict(
    zip(
        Rank, [*["True"] * 3, *["False"] * 3, *["Daeef"] * 3, "Matrook", *["Liar"] * 2], strict=True
    )
)
_MIN_DISSENT = 0.4
"""A verdict that differs from the narrator's rank by this much unreliability is a dissent."""
_MAX_AGREEMENT = 0.2
_TAQRIB_BIOGRAPHY = r" (?:من (?:كبار |صغار )?ال\S+ة|من الحادية|مات) ?.*"
_QUOTATION = pl.struct("critic", "verdict")


def compute_unreliability(rank: pl.Expr) -> pl.Expr:
    """Map a rank to a score from 0 (faultless) to 1 (liar)."""
    return rank.replace_strict(_UNRELIABILITY, default=None, return_dtype=pl.Float32)


def get_paper_reliability(rank: pl.Expr) -> pl.Expr:
    """Map a rank to the words of the classifier paper's Table 4."""
    return rank.replace_strict(_PAPER_RELIABILITY, default=None)


@define_artifact(
    "narrator-features",
    version=2,
    upstream=[load_people, load_verdicts, load_accusations, load_confusions, CATALOG_PATH],
    codec=FRAME,
)
def load_narrator_features() -> pl.DataFrame:
    """Return a row for each person of the register, keyed by `narrator`.

    The columns that end in `_quote` are structs of a `critic` and his `verdict`.
    """
    people = load_people().drop_nulls("id").rename({"id": "narrator"})
    verdicts = _collect_verdicts(people)
    appearances = {
        field.name: pl.col("appearances").struct.field(field.name)
        for field in people["appearances"].struct.unnest().iter_columns()
    }
    sahih_books = [book for book, collection in get_catalog().items() if collection.is_sahih]
    features = people.select(
        *("narrator", "rank", "layer", "place", "mudallis", "is_companion"),
        "is_disputed_companion",
        *("born", "died", "died_estimate"),
        narration_count=pl.sum_horizontal(appearances.values()),
        book_count=pl.sum_horizontal(count > 0 for count in appearances.values()),
        sahih_narration_count=pl.sum_horizontal(
            0, *(count for book, count in appearances.items() if book in sahih_books)
        ),
    )
    ranked = verdicts.drop_nulls("rank").join(
        features.select("narrator", register_rank="rank"), on="narrator", maintain_order="left"
    )
    confusions = (
        load_confusions()
        .group_by("narrator")
        .agg(is_confused=(pl.col("severity") == "confused").any())
    )
    for part in (
        _summarize_remarks(verdicts),
        _summarize_critics(ranked),
        _select_quotes(ranked),
        _summarize_accusations(),
        confusions,
    ):
        features = features.join(part, on="narrator", how="left", maintain_order="left")
    is_companion, rank = pl.col("is_companion"), pl.col("rank")
    return features.with_columns(
        pl.col(*QUALIFIERS, "is_only_listed", "is_confused").fill_null(False),
        pl.col("critic_count", "praise_count", "blame_count", "accuser_count").fill_null(0),
        unreliability=pl.when(is_companion)
        .then(0)
        .otherwise(pl.mean_horizontal(compute_unreliability(rank), "mean_verdict")),
        reliability=pl.when(~is_companion)
        .then("reliability")
        .fill_null(get_paper_reliability(rank)),
        preservation=pl.when(is_companion).then(pl.lit("True")).otherwise("preservation"),
        # One critic's charge against a narrator whom the others accept is not an accusation.
        accusation_quote=pl.when(rank.fill_null(Rank.WEAK) >= Rank.WEAK).then("accusation_quote"),
    )


def _collect_verdicts(people: pl.DataFrame) -> pl.DataFrame:
    """Return every verdict with its parse, Ibn Hajar's Arabic before the translated ones."""
    taqrib = people.select(
        "narrator",
        critic=pl.lit(IBN_HAJAR),
        verdict=pl.col("taqrib_verdict").str.replace(_TAQRIB_BIOGRAPHY, ""),
        is_translated=False,
    )
    translated = load_verdicts().select(
        "narrator",
        "critic",
        pl.col("verdict").str.strip_chars(' "'),
        is_translated=pl.col("language") != ARABIC.name,
    )
    verdicts = pl.concat([taqrib, translated], how="vertical_relaxed").drop_nulls("verdict")
    return verdicts.hstack(parse_verdicts(verdicts["verdict"]))


def _summarize_remarks(verdicts: pl.DataFrame) -> pl.DataFrame:
    preservation, critic = pl.col("preservation"), pl.col("critic")
    is_listing = (critic == "Ibn Hibban") & pl.col("verdict").str.contains("(?i)tsiq")
    return verdicts.group_by("narrator").agg(
        pl.col(*QUALIFIERS).any(),
        # Ibn Hajar weighs the others, so he decides. Otherwise a remark on errors does.
        preservation=pl.coalesce(
            preservation.filter(critic == IBN_HAJAR).drop_nulls().first(),
            preservation.filter(pl.col("bad_memory") | pl.col("errs")).drop_nulls().first(),
            preservation.drop_nulls().first(),
        ),
        memory_quote=_QUOTATION.filter("bad_memory").first(),
        is_only_listed=is_listing.any() & ~(pl.col("rank") <= Rank.ERRING).any(),
    )


def _summarize_critics(ranked: pl.DataFrame) -> pl.DataFrame:
    """Aggregate the verdicts on each narrator, counting each critic once."""
    rank, critic = pl.col("rank"), pl.col("critic")
    score = compute_unreliability(rank)
    return (
        ranked.unique(["narrator", "critic"], keep="first", maintain_order=True)
        .group_by("narrator")
        .agg(
            critic_count=pl.len(),
            praise_count=(rank <= Rank.TRUTHFUL).sum(),
            blame_count=(rank >= Rank.WEAK).sum(),
            mean_verdict=score.mean(),
            worst_verdict=score.max(),
            best_verdict=score.min(),
            ibn_hajar_verdict=score.filter(critic == IBN_HAJAR).first(),
            dhahabi_verdict=score.filter(critic == "al-Dhahabi").first(),
        )
    )


def _select_quotes(ranked: pl.DataFrame) -> pl.DataFrame:
    """Select the verdict closest to each narrator's rank, and the one furthest from it."""
    scores = [compute_unreliability(pl.col(name)) for name in ("rank", "register_rank")]
    distance, critic = pl.col("distance"), pl.col("critic")
    is_dissent = distance >= _MIN_DISSENT
    return (
        ranked.drop_nulls("critic")
        .with_columns(distance=(scores[0] - scores[1]).abs())
        .sort(
            is_dissent,
            "is_translated",
            distance,
            pl.col("verdict").str.len_chars(),
            maintain_order=True,
        )
        .group_by("narrator")
        .agg(
            rank_quote=_QUOTATION.filter(~is_dissent).first(),
            dissent_quote=_QUOTATION.filter(is_dissent & (critic != critic.first())).last(),
            reliability=pl.col("reliability").filter(distance < _MAX_AGREEMENT).first(),
        )
    )


def _summarize_accusations() -> pl.DataFrame:
    return (
        load_accusations()
        .filter(~pl.col("is_disputed"))
        .sort(pl.col("critic").is_null(), maintain_order=True)
        .select("narrator", critic=pl.coalesce("critic", "source"), verdict="wording")
        .group_by("narrator")
        .agg(accusation_quote=_QUOTATION.first(), accuser_count=pl.col("critic").n_unique())
    )
