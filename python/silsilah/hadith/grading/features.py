"""The model's inputs: the best chain's narrators and links, its parallels, and others' verdicts.

No feature is the length of a chain, its compiler or its wording. A late narrator counts only
through a defect, so that a late opening cannot stand for a grade.
"""

import polars as pl

from silsilah.hadith.grading.conditions import LINK_RULES, NARRATOR_RULES, Severity
from silsilah.hadith.grading.evidence import Evidence
from silsilah.hadith.grading.link_features import PAIR
from silsilah.hadith.grading.support import CLOSE_SIMILARITY
from silsilah.hadith.schema import Rank

LAST_EARLY_TEACHER_YEAR = 228
"""The students of a narrator who died after this year are mostly later than the six books."""
_LAST_SAHIH_NARRATOR_YEAR = 215
"""A narrator who died later may be absent from the Sahihs only because he was too late."""
_MAX_EARLY_POSITION = 3
"""Above this position, a chain is the compiler's own route to a well-known narrator."""
_SOUND_UNRELIABILITY, _FAIR_UNRELIABILITY = 0.2, 0.45
_RATE_PRIORS = {"weak": 0.12, "hasan": 0.12}
_RATE_PRIOR_WEIGHT = 3


def select_model_links(evidence: Evidence) -> pl.DataFrame:
    """Return the links of the best chains, without the late narrators who have no defect."""
    teacher_died = pl.col("died_estimate").fill_null(0).shift().cum_max().over("row").fill_null(0)
    is_early = teacher_died < LAST_EARLY_TEACHER_YEAR
    return evidence.best_links.filter(is_early | (pl.col("severity") >= Severity.WEAK))


def compute_chain_features(evidence: Evidence) -> pl.DataFrame:
    """Return `row` and the features that read no recorded grade. Unknown values are null."""
    chain = (
        select_model_links(evidence)
        .group_by("row", maintain_order=True)
        .agg(**_describe_narrators(), **_describe_weakest(), **_describe_links(), **_count_faults())
    )
    support = evidence.parallels.group_by("row").agg(**_describe_support())
    chain_counts = evidence.chains.group_by("row").agg(chain_count=pl.len())
    return (
        chain.join(chain_counts, on="row", maintain_order="left")
        .join(support, on="row", how="left", maintain_order="left")
        .with_columns(pl.col(*_describe_support()).fill_null(0))
    )


def _get_weakest(values: pl.Expr, index: int = 0) -> pl.Expr:
    """Select the value at the weakest narrator of a chain, or at the next weakest."""
    ordered = values.sort_by("unreliability", "position", descending=[True, False])
    return ordered.slice(index, 1).first()


def _describe_narrators() -> dict[str, pl.Expr]:
    def after_companion(name: str) -> pl.Expr:
        return pl.col(name).filter(~pl.col("is_companion"))

    rank, unreliability = pl.col("rank"), pl.col("unreliability")
    is_upper = ~pl.col("is_companion") & (pl.col("died_estimate") <= _LAST_SAHIH_NARRATOR_YEAR)
    sahih_narrations = pl.col("sahih_narration_count").filter(is_upper)
    opinions = [f"{name}_verdict" for name in ("mean", "worst", "best", "ibn_hajar", "dhahabi")]
    remarks = ["errs", "bad_memory", "confused", "is_only_listed", "skips"]
    return {
        "unreliability": unreliability.max(),
        "second_unreliability": _get_weakest(unreliability, 1),
        "upper_unreliability": unreliability.filter(is_upper).max(),
        **{
            f"max_{name}": after_companion(name).max()
            for name in ("rank", "blame_count", "accuser_count", *opinions)
        },
        **{f"total_{name}": after_companion(name).sum() for name in remarks},
        **{
            f"{each.name.lower()}_count": (rank == each).sum()
            for each in (Rank.TRUTHFUL, Rank.ERRING, Rank.ACCEPTABLE)
        },
        "min_narration_count": pl.col("narration_count").filter(is_upper).min(),
        "min_book_count": pl.col("book_count").filter(is_upper).min(),
        "source_narration_count": pl.col("narration_count").first(),
        "min_sahih_narration_count": sahih_narrations.min(),
        "outside_sahih_count": (sahih_narrations == 0).sum(),
        "min_probability": pl.col("probability").filter(is_upper).min(),
    }


def _describe_weakest() -> dict[str, pl.Expr]:
    columns = (
        *("rank", "layer", "narration_count", "sahih_narration_count"),
        *("critic_count", "praise_count", "blame_count", "mean_verdict"),
    )
    return {f"weakest_{name}": _get_weakest(pl.col(name)) for name in columns}


def _describe_links() -> dict[str, pl.Expr]:
    is_early = pl.col("position") <= _MAX_EARLY_POSITION
    is_inner = is_early & ~pl.col("is_last")
    is_outside_sahih = pl.col("sahih_count") == 0
    is_open = ~pl.col("is_heard") & is_outside_sahih
    is_never_heard = is_open & (pl.col("heard_count") == 0)
    layer_gap = (pl.col("student_layer") - pl.col("layer")).filter(is_inner)
    death_gap = (pl.col("student_died") - pl.col("died")).filter(is_inner)
    share = (pl.col("link_count") + 1) / (pl.col("student_narration_count") + 3)
    is_alone = pl.col("agreeing_count") == 0
    counts = ("link_count", "sahih_count", "heard_count")
    return {
        "has_companion": pl.col("is_companion").first(),
        "is_raised": pl.col("is_raised").first(),
        "successor_layer": pl.col("layer").slice(1, 1).first(),
        **{f"first_{name}": pl.col(name).first() for name in counts},
        **{f"min_{name}": pl.col(name).filter(is_inner).min() for name in counts},
        "min_link_share": share.filter(is_inner).min(),
        "links_outside_sahih": is_outside_sahih.filter(is_inner).sum(),
        "never_heard_count": is_never_heard.filter(is_inner).sum(),
        "max_never_heard": pl.col("link_count").filter(is_never_heard).max(),
        "denied_count": pl.col("unheard_quote").is_not_null().sum(),
        "max_layer_gap": layer_gap.max(),
        "first_layer_gap": layer_gap.first(),
        "max_death_gap": death_gap.max(),
        "mudallis_tier": pl.col("student_mudallis").filter(~pl.col("is_heard")).max(),
        "mudallis_tier_outside_sahih": pl.col("student_mudallis").filter(is_open).max(),
        "skipping_count": (pl.col("student_skips") & is_open).sum(),
        "agreeing_count": pl.col("agreeing_count").max(),
        "differing_count": pl.col("differing_count").filter(is_alone).max(),
        "stopping_count": pl.col("stopping_count").max(),
        "unopposed_stopping_count": pl.col("stopping_count").filter(is_alone).max(),
    }


def _count_faults() -> dict[str, pl.Expr]:
    rules = {"narrator_fault": NARRATOR_RULES, "link_fault": LINK_RULES}
    return {
        "severity": pl.max("severity"),
        "defect_count": (pl.col("severity") >= Severity.WEAK).sum(),
        **{
            f"has_{rule.code}": (pl.col(name) == rule.code).any()
            for name, group in rules.items()
            for rule in group
        },
    }


def _describe_support() -> dict[str, pl.Expr]:
    similarity, coverage = pl.col("similarity"), pl.col("coverage")
    unreliability, in_sahih = pl.col("route_unreliability"), pl.col("route_is_in_sahih")
    same_source, is_sound = pl.col("has_same_source"), pl.col("is_sound")
    is_apart = ~pl.col("has_weakest") & ~pl.col("shares_fault")
    is_complete = pl.col("route_is_raised") & pl.col("route_has_companion")
    is_usable = is_apart & is_complete & (pl.col("route_severity") < Severity.SEVERE)
    is_close = similarity >= CLOSE_SIMILARITY
    strength = similarity * (1 - unreliability) ** 2
    route = pl.struct("route_source", "route_successor")
    selections = {
        "any": similarity > 0,
        "sahih": in_sahih,
        "sahih_same_source": in_sahih & same_source,
        "sound": is_sound & is_complete,
        "sound_apart": is_sound & is_usable,
        "usable": is_usable,
        "bypass": pl.col("is_bypass"),
    }
    similarity_selections = selections | {
        "sahih_same_successor": in_sahih & pl.col("has_same_successor"),
        "sahih_with_weakest": in_sahih & ~is_apart,
        "sound_follower": is_sound & is_apart & same_source,
        "sound_witness": is_sound & is_usable & ~same_source,
        "trustworthy_apart": (unreliability < _SOUND_UNRELIABILITY) & is_usable,
        "fair_apart": (unreliability < _FAIR_UNRELIABILITY) & is_usable,
        "independent": ~pl.col("shares_narrator") & is_usable,
        "stopped": ~pl.col("route_is_raised") & pl.col("shares_narrator"),
        "mursal": ~pl.col("route_has_companion") & pl.col("shares_narrator"),
    }
    return {
        **{f"coverage_{name}": coverage.filter(each).max() for name, each in selections.items()},
        **{
            f"similarity_{name}": similarity.filter(each).max()
            for name, each in similarity_selections.items()
        },
        **{f"total_{name}": similarity.filter(each).sum() for name, each in selections.items()},
        "total_with_weakest": similarity.filter(~is_apart).sum(),
        "total_strength": strength.filter(is_usable).sum(),
        "max_strength": strength.filter(is_usable).max(),
        "source_count": pl.col("route_source").filter(is_usable).n_unique(),
        "close_source_count": pl.col("route_source").filter(is_usable & is_close).n_unique(),
        "route_count": route.filter(is_usable & is_close).n_unique(),
        "sound_route_count": route.filter(is_usable & is_sound).n_unique(),
        "bypass_route_count": route.filter("is_bypass").n_unique(),
        "stopped_share": similarity.filter(~is_complete).sum() / similarity.sum(),
        "same_source_share": similarity.filter(same_source).sum() / similarity.sum(),
        "apart_share": similarity.filter(is_apart).sum() / similarity.sum(),
        "mean_soundness": ((1 - unreliability) * similarity).sum() / similarity.sum(),
    }


def select_verdict_keys(evidence: Evidence) -> pl.DataFrame:
    """Return the narrators (with `student` 0) and the links that a verdict is counted for.

    A verdict says little about a narrator if another in the chain has a defect, and that is marked
    by `has_other_defect`. Links that a Sahih uses are not in question.
    """
    has_defect = (pl.col("severity") >= Severity.WEAK).cast(pl.Int32)
    links = select_model_links(evidence).with_columns(
        has_other_defect=has_defect.sum().over("row") > has_defect
    )
    is_in_question = (pl.col("position") <= _MAX_EARLY_POSITION) & (pl.col("sahih_count") == 0)
    narrators = links.filter(~pl.col("is_companion")).with_columns(student=pl.lit(0, pl.Int32))
    keys = pl.concat([narrators, links.filter(is_in_question, ~pl.col("is_last"))])
    return keys.select("row", *PAIR, "has_other_defect", "unreliability", "position").drop_nulls()


def compute_verdict_features(
    evidence: Evidence, verdict_counts: pl.DataFrame, without: str | None = None
) -> pl.DataFrame:
    """Return `row` and what scholars said of other hadith with these narrators or this wording.

    In-sample counts leak labels, so neither a text's own collection nor `without` is read.
    """
    own_books = evidence.retrieval.own_records.select("row", own_book="book")
    keys = select_verdict_keys(evidence).with_row_index("key")
    is_permitted = pl.col("book").ne_missing(pl.lit(without, pl.String))
    counts = (
        keys.join(own_books, on="row", how="left")
        .join(verdict_counts.filter(is_permitted), on=PAIR)
        .filter(pl.col("book").ne_missing(pl.col("own_book")))
        .group_by("key")
        .agg(pl.sum("graded_count", "weak_count", "hasan_count"))
    )
    rates = (
        keys.join(counts, on="key", how="left", maintain_order="left")
        .with_columns(pl.col("^.*_count$").fill_null(0))
        .group_by("row")
        .agg(**_describe_rates())
    )
    parallels = evidence.parallels.filter(is_permitted).drop_nulls("recorded_weak")
    verdicts = parallels.group_by("row").agg(**_describe_parallel_verdicts())
    rows = evidence.best_chains.select("row")
    return rows.join(rates, "row", "left", maintain_order="left").join(
        verdicts, "row", "left", maintain_order="left"
    )


def _describe_rates() -> dict[str, pl.Expr]:
    graded_count, is_narrator = pl.col("graded_count"), pl.col("student") == 0
    features = {"weakest_graded_count": _get_weakest(graded_count)}
    for name, prior in _RATE_PRIORS.items():
        count = pl.col(f"{name}_count") + _RATE_PRIOR_WEIGHT * prior
        rate = count / (graded_count + _RATE_PRIOR_WEIGHT)
        features |= {
            f"narrator_{name}_rate": rate.filter(is_narrator).max(),
            f"link_{name}_rate": rate.filter(~is_narrator).max(),
            f"weakest_{name}_rate": _get_weakest(pl.when(graded_count > 0).then(rate)),
        }
    return features


def _describe_parallel_verdicts() -> dict[str, pl.Expr]:
    similarity, weak = pl.col("similarity"), pl.col("recorded_weak")
    same_route = pl.col("has_same_successor")
    selections = {
        "any": similarity > 0,
        "same_route": same_route,
        "with_weakest": pl.col("has_weakest") & pl.col("has_same_source"),
        "target_scholar": pl.col("recorded_by_target") & pl.col("has_same_source"),
    }
    features = {
        "similarity_recorded_weak": similarity.filter(weak > 0).max(),
        "similarity_recorded_accepted": similarity.filter(weak < 1).max(),
        "coverage_recorded_accepted": pl.col("coverage").filter(weak < 1).max(),
    }
    for name, selection in selections.items():
        weight = (similarity**2).filter(selection)
        features[f"recorded_weight_{name}"] = weight.sum()
        for verdict in ("weak", "hasan"):
            total = (pl.col(f"recorded_{verdict}").filter(selection) * weight).sum()
            features[f"recorded_{verdict}_{name}"] = (total / weight.sum()).fill_nan(None)
    return features


def compute_forgery_features(evidence: Evidence) -> pl.DataFrame:
    """Return `row` and what separates forged from weak, for the chains with an accused narrator."""
    is_accused = pl.col("narrator_fault") == "accused"
    narrators = (
        evidence.best_links.filter(is_accused)
        .group_by("row", maintain_order=True)
        .agg(
            rank=pl.col("rank").fill_null(Rank.ACCUSED).max(),
            accusers=pl.max("accuser_count").fill_null(1).log1p(),
        )
    )
    similarity = pl.col("similarity")
    is_usable = ~pl.col("shares_fault") & (pl.col("route_severity") < Severity.SEVERE)
    support = evidence.parallels.group_by("row").agg(
        usable_similarity=similarity.filter(is_usable).max(),
        sound_similarity=similarity.filter(is_usable & pl.col("is_sound")).max(),
    )
    return narrators.join(support, "row", "left", maintain_order="left").fill_null(0)
