"""The critics' verdicts in their own words, read from the downloads."""

import polars as pl

from silsilah.hadith.languages import ARABIC, INDONESIAN
from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.narrators.knowledge_base.ar_sanad import load_ar_sanad
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, load_entries, quote_spans
from silsilah.hadith.narrators.knowledge_base.lidwa import (
    CRITIC_PATTERNS,
    IBN_HAJAR,
    read_lidwa_verdicts,
)
from silsilah.hadith.narrators.knowledge_base.shipped import STATEMENTS_PATH, read_shipped_table
from silsilah.hadith.narrators.knowledge_base.table import load_people
from silsilah.hadith.narrators.knowledge_base.vocabulary import convert_to_english
from silsilah.hadith.schema import Rank
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

_MAX_RANK_DISTANCE = 2
_FORGING = r"وضع|يضع|وضاع|palsu|waddha"
# Lidwa translates tadlis as "forging" in verdicts that open with praise.
_PRAISE = r"(?i)^(?:shaduu?q|tsiq[ao]h)"
_STEALING = r"يسرق|yasriq|curian"
_COLUMNS = (
    "narrator",
    "critic",
    "verdict",
    "contradicted",
    "english",
    "critic_english",
    "rank",
    "language",
    "source",
    "entry",
    "is_implied",
)


def verdicts() -> pl.DataFrame:
    """Return what the critics said: narrator, critic (null if not given), verdict and its source.

    Lidwa's verdicts are in Indonesian and the others in Arabic; `english` glosses them.
    `contradicted` marks words ascribed to Ibn Hajar that are far from his own Taqrib.
    """
    return load_verdicts().drop("is_implied")


@define_artifact(
    "verdicts",
    version=3,
    upstream=[load_people, load_entries, load_ar_sanad, STATEMENTS_PATH],
    codec=FRAME,
)
def load_verdicts() -> pl.DataFrame:
    """Return `verdicts` with `is_implied`, which marks words that blame a narrator's report."""
    statements = quote_spans(read_shipped_table(STATEMENTS_PATH)).rename({"wording": "verdict"})
    arabic = pl.concat([_read_ar_sanad_verdicts(), statements], how="diagonal_relaxed")
    table = pl.concat(
        [_read_lidwa_verdicts(), arabic.with_columns(language=pl.lit(ARABIC.name))],
        how="diagonal_relaxed",
    )
    critics = table["critic"].drop_nulls().unique()
    is_english = critics.is_in(list(CRITIC_PATTERNS)) | critics.is_in(
        table.filter(pl.col("source") != Source.LIDWA)["critic"].implode()
    )
    english = critics.zip_with(is_english, convert_to_english(critics))
    table = table.with_columns(critic_english=pl.col("critic").replace(critics, english))
    return table.with_columns(pl.col("contradicted", "is_implied").fill_null(False)).select(
        _COLUMNS
    )


def _read_lidwa_verdicts() -> pl.DataFrame:
    table = read_lidwa_verdicts()
    table = table.hstack(parse_verdicts(table["verdict"]).select("rank", "english"))
    people = load_people().select("rank", "taqrib_verdict")[table["narrator"]]
    is_far = ((table["rank"] - people["rank"]).abs() > _MAX_RANK_DISTANCE) & (
        table["critic"] == IBN_HAJAR
    )
    taqrib_verdicts = pl.select(pl.when(is_far).then(people["taqrib_verdict"])).to_series()
    distance = (table["rank"] - parse_verdicts(taqrib_verdicts)["rank"]).abs()
    return table.with_columns(
        contradicted=distance > _MAX_RANK_DISTANCE,
        language=pl.lit(INDONESIAN.name),
        source=pl.lit(Source.LIDWA),
    )


def _read_ar_sanad_verdicts() -> pl.DataFrame:
    """Return Ibn Hajar's verdict on the people whose Taqrib entry the register does not quote."""
    people = load_people().filter(pl.col("taqrib").is_null()).select("ar_sanad_id", narrator="id")
    table = (
        people.join(load_ar_sanad(), on="ar_sanad_id", maintain_order="left")
        .select(
            "narrator",
            critic=pl.lit(IBN_HAJAR),
            verdict="ibn_hajar_verdict",
            source=pl.lit(Source.AR_SANAD),
        )
        .drop_nulls("verdict")
    )
    return table.hstack(parse_verdicts(table["verdict"]).select("rank", "english"))


@define_artifact("accusations", version=2, upstream=[load_verdicts], codec=FRAME)
def load_accusations() -> pl.DataFrame:
    """Return the accusations of lying: narrator, kind, critic, wording, source, entry, is_disputed.

    `kind` is forging, lying, stealing or suspected (blamed for one forged report). `is_disputed`
    marks a narrator whose rank in the register is acceptable or better.
    """
    people = load_people().select(
        "taqrib_verdict", "taqrib_entry", narrator="id", overall_rank="rank"
    )
    taqrib = (
        people.filter(pl.col("overall_rank") >= Rank.ABANDONED)
        .drop_nulls("taqrib_verdict")
        .select(
            "narrator",
            critic=pl.lit(IBN_HAJAR),
            verdict="taqrib_verdict",
            entry="taqrib_entry",
            source=pl.lit(Source.TAQRIB),
        )
    )
    # "Abandoned, and Ibn Ma'in called him a liar" has the accusation after the deciding term.
    ranks = parse_verdicts(taqrib["verdict"]).select("rank")
    verdict = pl.col("verdict")
    return (
        pl.concat(
            [taqrib.hstack(ranks), load_verdicts().filter(~pl.col("contradicted"))],
            how="diagonal_relaxed",
        )
        .filter(pl.col("rank") >= Rank.ACCUSED)
        .join(people, on="narrator", maintain_order="left")
        .select(
            "narrator",
            kind=pl.when("is_implied")
            .then(pl.lit("suspected"))
            .when(verdict.str.contains(_FORGING))
            .then(pl.lit("forging"))
            .when(verdict.str.contains(_STEALING))
            .then(pl.lit("stealing"))
            .otherwise(pl.lit("lying")),
            critic="critic",
            wording=verdict,
            source="source",
            entry="entry",
            is_disputed=(pl.col("overall_rank") < Rank.OBSCURE).fill_null(False)
            | verdict.str.contains(_PRAISE),
        )
        .sort("narrator", maintain_order=True)
    )
