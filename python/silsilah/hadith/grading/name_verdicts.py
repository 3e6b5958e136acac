"""Verdicts that are matched by written name, for narrators whom the linker cannot identify."""

import polars as pl

from silsilah.hadith.grading.narrator_features import load_narrator_features
from silsilah.hadith.isnad import load_parsed_book, parse_texts
from silsilah.hadith.narrators import load_people
from silsilah.hadith.schema import Rank
from silsilah.hadith.sources import load_forged_reports
from silsilah.hadith.text import ArabicLevel, normalize_arabic
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME

FORGERY_CRITIC = "Ibn al-Jawzi"
NAME_VERDICT_SCHEMA = pl.Schema(
    {
        "name_quote": pl.Struct({"critic": pl.String, "verdict": pl.String}),
        "is_name_accused": pl.Boolean(),
    }
)
_MIN_DISTINCTIVE_WORDS = 4
"""A name of this many words, as in "A son of B al-C", identifies a person by itself."""
_MAX_RARE_NAME_BEARERS = 3
_MIN_FAMOUS_NARRATIONS = 30
"""The name of so prolific a narrator occurs in verdicts for many reasons other than blame."""
_SHORT_NAME = r"^(?:ابو \S+ )?((?:عبد )?\S+(?: بن (?:عبد |ابو )?\S+)?)"


def _normalize_name(name: pl.Expr) -> pl.Expr:
    loose = normalize_arabic(name, ArabicLevel.LOOSE)
    return loose.str.replace_all(r"\bابن\b", "بن").str.replace_all(r"\bاب[يا]\b", "ابو")


def _add_name_keys(links: pl.DataFrame) -> pl.DataFrame:
    """Add the `full_name`, and the given name and father of the narrator and of his teacher."""
    short_name = pl.col("full_name").str.extract(_SHORT_NAME)
    return links.with_columns(full_name=_normalize_name(pl.col("name"))).with_columns(
        short_name=short_name, teacher_name=pl.when(pl.col("position") > 1).then(short_name.shift())
    )


# `load_parsed_book` is upstream so that a new version of the parser rebuilds this table.
@define_artifact("forgery-verdicts", upstream=[load_forged_reports, load_parsed_book], codec=FRAME)
def load_forgery_verdicts() -> pl.DataFrame:
    """Return a row for each narrator whom a verdict blames, with the report's `number`."""
    reports = load_forged_reports().with_row_index("row")
    blamed = pl.concat(
        reports.select("row", "number", "verdict", written=name, is_name_accused=name == "accused")
        .explode("written")
        .drop_nulls()
        for name in ("accused", "criticised")
    )
    links = _add_name_keys(parse_texts(reports.select("text")).links)
    links = links.filter(kind="named").select("row", "full_name", "short_name", "teacher_name")
    # The quotation starts at the sentence that first names him.
    given_name = pl.col("written").str.extract(r"(?:^أب. \S+ )?((?:عبد )?\S+)").str.escape_regex()
    passage = pl.col("verdict").str.extract_all(pl.format(r"[^.]*{}.*", given_name)).list.first()
    return (
        blamed.with_columns(short_name=_normalize_name(pl.col("written")).str.extract(_SHORT_NAME))
        .join(links, on=["row", "short_name"], maintain_order="left_right")
        .select(
            *("number", "full_name", "short_name", "teacher_name"),
            name_quote=pl.struct(
                critic=pl.lit(FORGERY_CRITIC),
                verdict=pl.coalesce(passage, "verdict").str.strip_chars(),
            ),
            is_name_accused="is_name_accused",
        )
        .unique(maintain_order=True)
    )


@define_artifact(
    "namesakes", version=2, upstream=[load_people, load_narrator_features], codec=FRAME
)
def load_namesakes() -> pl.DataFrame:
    """Return the name and the verdicts of each person of the register who has an Arabic name."""
    name = pl.col("full_name")
    return (
        load_people()
        .select(narrator="id", full_name=_normalize_name(pl.col("full_arabic")))
        .drop_nulls()
        .join(load_narrator_features(), on="narrator", maintain_order="left")
        .select(
            short_name=name.str.extract(_SHORT_NAME),
            words=name.str.split(" "),
            is_weak=pl.col("rank") >= Rank.WEAK,
            accusation_quote="accusation_quote",
            rank_quote="rank_quote",
            narration_count="narration_count",
        )
    )


def add_name_verdicts(
    links: pl.DataFrame, forgeries: pl.DataFrame, forgery_verdicts: pl.DataFrame | None
) -> pl.DataFrame:
    """Add `NAME_VERDICT_SCHEMA` to `links`, from the register and from `load_forgery_verdicts`.

    `forgeries` has the `number` of each of Ibn al-Jawzi's reports that has a `row`'s wording.
    """
    indexed = links.with_row_index("link_index")
    ranks = load_narrator_features().select(pl.col("narrator").cast(pl.Int32), "rank")
    named = (
        _add_name_keys(indexed)
        .join(ranks, on="narrator", how="left")
        .filter(pl.col("rank").fill_null(Rank.ERRING) >= Rank.ERRING, kind="named")
        .with_columns(has_lineage=pl.col("short_name").str.contains(" بن "))
    )
    matches = [_match_namesakes(named, load_namesakes())]
    if forgery_verdicts is not None:
        matches += _match_forgery_verdicts(named, forgeries, forgery_verdicts, matches[0])
    matched = (
        pl.concat(
            each.select("link_index", *NAME_VERDICT_SCHEMA).cast(NAME_VERDICT_SCHEMA)
            for each in matches
        )
        .sort(~pl.col("is_name_accused"), pl.col("name_quote").struct.field("verdict"))
        .unique("link_index", keep="first")
    )
    return indexed.join(matched, "link_index", "left", maintain_order="left").drop("link_index")


def _match_namesakes(named: pl.DataFrame, namesakes: pl.DataFrame) -> pl.DataFrame:
    """Match an unidentified name if everybody in the register whom it fits is weak."""
    other_words = pl.col("full_name").str.replace(r"^ابو \S+ ", "").str.split(" ")
    accusation = pl.col("accusation_quote")
    is_accused = accusation.is_not_null().all()
    return (
        named.filter("has_lineage", pl.col("narrator").is_null())
        .join(namesakes, on="short_name", maintain_order="left_right")
        .filter(other_words.list.set_difference("words").list.len() == 0)
        .group_by("link_index")
        .agg(
            is_weak=pl.col("is_weak").fill_null(False).all(),
            name_quote=pl.when(is_accused)
            .then(accusation)
            .otherwise("rank_quote")
            .drop_nulls()
            .first(),
            is_name_accused=is_accused,
        )
        .filter("is_weak", pl.col("name_quote").is_not_null())
    )


def _match_forgery_verdicts(
    named: pl.DataFrame, forgeries: pl.DataFrame, verdicts: pl.DataFrame, weak: pl.DataFrame
) -> list[pl.DataFrame]:
    """Match a name that stands in a report with the same wording.

    In another report, it must also have the same teacher, or be long, or be a rare name of a
    narrator who is known to be weak.
    """
    full_name, other_name = pl.col("full_name"), pl.col("full_name_right")
    is_compatible = full_name.str.contains(other_name, literal=True) | other_name.str.contains(
        full_name, literal=True
    )
    bearers = (
        load_namesakes()
        .group_by("short_name")
        .agg(
            is_common=pl.len() > _MAX_RARE_NAME_BEARERS,
            is_famous=pl.max("narration_count") >= _MIN_FAMOUS_NARRATIONS,
        )
    )
    word_count = full_name.str.count_matches(r"\S+") - full_name.str.count_matches("عبد |ابو ")
    is_weak = (pl.col("rank") >= Rank.WEAK) | pl.col("link_index").is_in(
        weak["link_index"].implode()
    )
    is_corroborated = (
        (pl.col("teacher_name") == pl.col("teacher_name_right"))
        | ((word_count >= _MIN_DISTINCTIVE_WORDS) & (full_name == other_name))
        | (is_weak & ~pl.col("is_common"))
    )
    return [
        named.join(forgeries.select("row", "number"), on="row")
        .join(verdicts, on=["number", "short_name"])
        .filter(pl.col("has_lineage") | (full_name == other_name)),
        named.filter("has_lineage")
        .join(verdicts, on="short_name")
        .join(bearers, on="short_name", how="left")
        .filter(is_compatible, is_corroborated, pl.col("is_famous").ne_missing(True)),
    ]
