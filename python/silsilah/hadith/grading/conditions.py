"""The classical conditions of a sound chain, as named rules over described links.

Each link gets at most one `narrator_fault` and one `link_fault`: the first rule of each list that
applies. A fault is a defect, which makes the chain weak, or an unknown, which leaves it ungraded.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

import polars as pl

from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.link_features import MIN_ATTESTATIONS
from silsilah.hadith.schema import Grade, Rank, Route


class Severity(IntEnum):
    """How much a fault counts against its chain."""

    NONE = 0
    UNKNOWN = 1
    """Something could not be determined. This is not a defect."""
    WEAK = 2
    """A defect that a route with another defect can make up for."""
    SEVERE = 3
    """A defect that only a sound route can make up for."""


class Rule(NamedTuple):
    """A named condition on a link. `code` is also the code of its reason."""

    code: str
    severity: Severity
    condition: Callable[[], pl.Expr]


MIN_HEARING_AGE = 5
MAX_DEATH_GAP = 95
"""A student who died this many years after his teacher was at most a child when he died."""
MAX_ESTIMATED_DEATH_GAP = 130
"""`MAX_DEATH_GAP` where a year is an estimate, and may be wrong by decades."""
MAX_YEAR_ERROR = 20
MAX_REVERSE_DEATH_GAP = 70
"""Nobody narrates from a person who outlived him by this many years."""
FIRST_LAYER_WITHOUT_COMPANIONS = 6
"""Ibn Hajar's sixth generation is defined as those not known to have met a Companion."""
FIRST_COMPILER_LAYER = 7
"""The generation of Malik, the earliest compiler."""
FIRST_DOUBTED_MUDALLIS_TIER = 3
"""Critics disagree on accepting "from" in Ibn Hajar's third tier, so it is only an indication."""
FIRST_REJECTED_MUDALLIS_TIER = 4
"""From his fourth tier on, they accept only what a mudallis says that he heard."""
MIN_OVERRIDING_ATTESTATIONS = 4
"""This many records of a Sahih outweigh a date or a denial, which can be mistaken too."""
MIN_ATTESTED_SHARE = 0.04
"""Of the records of a common link, a smaller share than this can be misparses or slips."""
MIN_CERTAIN_PROBABILITY = 0.9
MIN_SAHIH_NARRATIONS = 5
"""A narrator with this many hadith in the Sahihs is relied on there, not only cited in support."""
_PRIOR_REJECTION_RATES = {
    Rank.TRUTHFUL: 0.1,
    Rank.ERRING: 0.4,
    Rank.ACCEPTABLE: 0.65,
    Rank.OBSCURE: 0.9,
}
"""About how often scholars reject a chain whose weakest narrator has each rank."""
_PRIOR_WEIGHT = 2
_MAX_FRAGMENT_LENGTH, _MIN_WHOLE_LENGTH = 2, 4

_rank = pl.col("rank")


def _is_supported_by(column: str, min_count: int = MIN_ATTESTATIONS) -> pl.Expr:
    """Match a link whose count in `column` is too high, absolutely and relatively, to be noise."""
    count = pl.col(column)
    is_enough = (count >= min_count) & (count >= MIN_ATTESTED_SHARE * pl.col("link_count"))
    return is_enough.fill_null(False)


def is_attested() -> pl.Expr:
    """Match a link that several other records say was heard, or that a Sahih uses repeatedly."""
    return _is_supported_by("heard_count") | _is_supported_by("sahih_count")


def _is_established() -> pl.Expr:
    return _is_supported_by("sahih_count", MIN_OVERRIDING_ATTESTATIONS)


def is_accused() -> pl.Expr:
    """Match a narrator whom a named critic accuses of lying or forging."""
    return pl.col("accusation_quote").is_not_null() & ~pl.col("is_companion")


def is_abandoned() -> pl.Expr:
    """Match a narrator ranked abandoned (matruk) or worse."""
    return _rank >= Rank.ABANDONED


def is_weak() -> pl.Expr:
    """Match a narrator ranked weak or unknown (majhul)."""
    return _rank >= Rank.WEAK


def is_criticised() -> pl.Expr:
    """Match a narrator with no rank whose name only weak narrators bear, or Ibn al-Jawzi blames."""
    return pl.col("name_quote").is_not_null() & _rank.is_null()


def is_unnamed() -> pl.Expr:
    """Match "a man", unless the text calls him a Companion."""
    return pl.col("is_unnamed")


def is_excepted() -> pl.Expr:
    """Match "trustworthy except from al-Zuhri" where the teacher is al-Zuhri."""
    return pl.col("exception_quote").is_not_null() & ~pl.col("is_in_sahih")


def _is_usually_rejected() -> pl.Expr:
    prior = _rank.replace_strict(_PRIOR_REJECTION_RATES, default=None, return_dtype=pl.Float64)
    prior = pl.when(prior.is_not_null()).then(pl.max_horizontal(prior, "mean_verdict"))
    rejected, judged = (pl.col(name).fill_null(0) for name in ("rejected_count", "judged_count"))
    rate = (rejected + _PRIOR_WEIGHT * prior) / (judged + _PRIOR_WEIGHT)
    return (rate > 0.5) & ~pl.col("is_companion") & ~pl.col("is_in_sahih")


def needs_corroboration() -> pl.Expr:
    """Match the ranks that Ibn Hajar defines as weak when alone: acceptable and obscure."""
    is_relied_on = pl.col("sahih_narration_count") >= MIN_SAHIH_NARRATIONS
    return (_rank >= Rank.ACCEPTABLE) & _is_usually_rejected() & ~is_relied_on


def is_weak_in_practice() -> pl.Expr:
    """Match a narrator such as Ibn Lahi'a, ranked truthful, whose chains scholars call weak."""
    is_mostly_rejected = 2 * pl.col("rejected_count") > pl.col("judged_count")
    return (_rank <= Rank.ERRING) & _is_usually_rejected() & is_mostly_rejected


def is_weakened_by_critics() -> pl.Expr:
    """Match a narrator who is ranked truthful, but whom most critics weaken."""
    is_mostly_blamed = 2 * pl.col("blame_count") > pl.col("critic_count")
    return (_rank <= Rank.ERRING) & _is_usually_rejected() & is_mostly_blamed


def is_unidentified() -> pl.Expr:
    """Match a name that fits nobody in the register, or several people."""
    return pl.col("narrator").is_null() & ~pl.col("is_companion")


def is_unranked() -> pl.Expr:
    """Match an identified narrator on whom no verdict is recorded."""
    return _rank.is_null() & ~pl.col("is_companion")


def is_suspended() -> pl.Expr:
    """Match the opening of a chain that the compiler cites but did not hear (mu'allaq)."""
    return pl.col("is_last") & (pl.col("route") == Route.SUSPENDED)


def is_hearsay() -> pl.Expr:
    """Match "it reached me from", which omits the intermediary (balagh)."""
    return pl.col("term") == "reached"


def _reports_prophet() -> pl.Expr:
    return (pl.col("position") == 1) & pl.col("is_raised") & ~pl.col("is_companion")


def is_disputed_companion() -> pl.Expr:
    """Match a chain that reaches the Prophet through a person who may not have heard him."""
    return _reports_prophet() & pl.col("is_disputed_companion") & ~pl.col("is_in_sahih")


def is_mursal() -> pl.Expr:
    """Match a chain that reaches the Prophet through an identified person who is no Companion."""
    return _reports_prophet() & _rank.is_not_null() & ~pl.col("is_disputed_companion")


def is_unheard() -> pl.Expr:
    """Match a link that the critics deny, such as al-Hasan from Abu Hurayra."""
    has_evidence = pl.col("is_heard") | _is_supported_by("sahih_count")
    is_overruled = (pl.col("is_disputed") & has_evidence) | _is_established()
    return pl.col("unheard_quote").is_not_null() & ~is_overruled


def is_marked_broken() -> pl.Expr:
    """Match a link that the reference chains mark as a gap known from biography."""
    is_overruled = pl.col("is_heard") | _is_supported_by("sahih_count")
    return (pl.col("broken_count") > 0) & ~is_overruled


def is_impossible_by_dates() -> pl.Expr:
    """Match a student who was born too late, or died too early, to have heard the narrator."""
    died, student_died = pl.col("died"), pl.col("student_died")
    estimated_gap = pl.coalesce(student_died, "student_died_estimate") - pl.col("died_estimate")
    is_too_late = pl.coalesce(
        pl.col("student_born") + MIN_HEARING_AGE > died,
        student_died - died >= MAX_DEATH_GAP,
        estimated_gap >= MAX_ESTIMATED_DEATH_GAP,
    )
    # Claims of hearing can correct a year by a little, but a gap of decades shows them to be slips.
    is_far_apart = pl.coalesce(
        pl.col("student_born") - died > MAX_YEAR_ERROR,
        student_died - died > MAX_DEATH_GAP + MAX_YEAR_ERROR,
        False,
    )
    is_often_heard = _is_supported_by("heard_count", MIN_OVERRIDING_ATTESTATIONS)
    is_overruled = _is_established() | (is_often_heard & ~is_far_apart)
    is_impossible = is_too_late | (died - student_died >= MAX_REVERSE_DEATH_GAP)
    return is_impossible & ~is_overruled & ~_is_own_opening()


def _is_own_opening() -> pl.Expr:
    return pl.col("is_last") & pl.col("is_heard")


def is_impossible_by_generation() -> pl.Expr:
    """Match a Companion whose student is of a generation that met none."""
    is_too_late = pl.col("student_layer") >= FIRST_LAYER_WITHOUT_COMPANIONS
    return pl.col("is_companion") & is_too_late & ~is_attested()


def is_heard_after_confusion() -> pl.Expr:
    """Match a student known to have heard a narrator after his memory became confused."""
    is_late = pl.col("is_confused") & (pl.col("hearing_period") == "after")
    return is_late & ~pl.col("is_in_sahih") & ~_is_supported_by("sahih_count")


def may_conceal_link() -> pl.Expr:
    """Match "from" by a doubted mudallis, outside the Sahihs and the links that are attested."""
    is_doubted = pl.col("student_mudallis") >= FIRST_DOUBTED_MUDALLIS_TIER
    is_excused = pl.any_horizontal("is_heard", "is_in_sahih", is_attested())
    return (is_doubted & ~is_excused) | is_rejected_mudallis()


def is_rejected_mudallis() -> pl.Expr:
    """Match "from" by a mudallis such as Ibn Ishaq, who must always say that he heard."""
    is_rejected = pl.col("student_mudallis") >= FIRST_REJECTED_MUDALLIS_TIER
    return is_rejected & ~pl.col("is_heard") & ~pl.col("is_in_sahih")


def is_probable_misreading() -> pl.Expr:
    """Match a break that more probably lies in our reading of a record than in the record.

    The compiler of a Sahih admitted no broken chain. In other collections, a student who says that
    he heard a person whom he cannot have met has usually been confused with a namesake.
    """
    is_impossible = is_impossible_by_dates() | is_impossible_by_generation()
    is_broken = is_impossible | is_mursal() | is_unheard() | is_marked_broken()
    probability = pl.min_horizontal("probability", "student_probability")
    is_uncertain = pl.col("is_heard") | (probability < MIN_CERTAIN_PROBABILITY)
    return (pl.col("is_in_sahih") & is_broken) | (
        pl.col("is_record") & is_impossible & is_uncertain
    )


NARRATOR_RULES = (
    Rule("accused", Severity.SEVERE, is_accused),
    Rule("abandoned", Severity.SEVERE, is_abandoned),
    Rule("weak_narrator", Severity.WEAK, is_weak),
    Rule("criticised", Severity.WEAK, is_criticised),
    Rule("unnamed", Severity.WEAK, is_unnamed),
    Rule("verdict_exception", Severity.WEAK, is_excepted),
    Rule("needs_corroboration", Severity.WEAK, needs_corroboration),
    Rule("weak_in_practice", Severity.WEAK, is_weak_in_practice),
    Rule("weakened_by_critics", Severity.WEAK, is_weakened_by_critics),
    Rule("unidentified", Severity.UNKNOWN, is_unidentified),
    Rule("unranked", Severity.UNKNOWN, is_unranked),
)
LINK_RULES = (
    Rule("suspended", Severity.WEAK, is_suspended),
    Rule("hearsay", Severity.WEAK, is_hearsay),
    Rule("doubtful_link", Severity.UNKNOWN, is_probable_misreading),
    Rule("disputed_companion", Severity.UNKNOWN, is_disputed_companion),
    Rule("mursal", Severity.WEAK, is_mursal),
    Rule("unheard", Severity.WEAK, is_unheard),
    Rule("gap_in_years", Severity.WEAK, is_impossible_by_dates),
    Rule("known_gap", Severity.WEAK, is_marked_broken),
    Rule("gap_in_generations", Severity.WEAK, is_impossible_by_generation),
    Rule("after_confusion", Severity.WEAK, is_heard_after_confusion),
    Rule("mudallis", Severity.WEAK, is_rejected_mudallis),
)
_UNKNOWN_CODES = [
    rule.code for rule in NARRATOR_RULES + LINK_RULES if rule.severity is Severity.UNKNOWN
]
BREAK_CODES = (
    *("suspended", "hearsay", "mursal", "unheard"),
    *("gap_in_years", "known_gap", "gap_in_generations"),
)
"""The link faults that mean that a narrator is certainly missing."""


def apply_rules(links: pl.DataFrame) -> pl.DataFrame:
    """Add `narrator_fault`, `link_fault` and the greater `severity` of the two to each link."""
    rules = {"narrator_fault": NARRATOR_RULES, "link_fault": LINK_RULES}
    severities = {rule.code: rule.severity for rule in NARRATOR_RULES + LINK_RULES}
    faults = {
        name: pl.coalesce(pl.when(rule.condition()).then(pl.lit(rule.code)) for rule in group)
        for name, group in rules.items()
    }
    return links.with_columns(**faults).with_columns(
        severity=pl.max_horizontal(
            pl.col(*rules).replace_strict(severities, default=Severity.NONE, return_dtype=pl.Int8)
        )
    )


def judge_chains(links: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each chain of `apply_rules`, with its `chain_grade` and a summary.

    `is_best` marks the soundest chain of each row.
    """
    narrator, severity = pl.col("narrator"), pl.col("severity")
    link_fault, narrator_fault = pl.col("link_fault"), pl.col("narrator_fault")
    # Somebody unidentified after the latest known narrator may well be a compiler's teacher.
    opens_early = (pl.col("layer").last() < FIRST_COMPILER_LAYER) | pl.col("is_companion").last()
    chains = links.group_by(CHAIN_KEY, maintain_order=True).agg(
        pl.first("is_raised", "is_doubtful", "is_in_sahih", "route"),
        length=pl.len(),
        severity=severity.max(),
        defect_count=(severity >= Severity.WEAK).sum(),
        has_unknown=(narrator_fault.is_in(_UNKNOWN_CODES) | link_fault.is_in(_UNKNOWN_CODES)).any(),
        has_unnamed=(narrator_fault == "unnamed").any(),
        has_accused=(narrator_fault == "accused").any(),
        has_break=link_fault.is_in(BREAK_CODES).any(),
        has_companion=pl.col("is_companion").first(),
        is_incomplete=opens_early.fill_null(False) & ~pl.col("is_record").first(),
        worst_rank=_rank.filter(~pl.col("is_companion")).max(),
        unreliability=pl.col("unreliability").max(),
        total_unreliability=pl.col("unreliability").sum(),
        source=narrator.first(),
        successor=narrator.slice(1, 1).first(),
        weakest=narrator.get(pl.col("unreliability").arg_max()),
        narrators=narrator.drop_nulls(),
        faulty_narrators=narrator.filter(narrator_fault.is_not_null()).drop_nulls(),
        faulty_links=_encode_pair().filter(link_fault.is_not_null()),
    )
    return _mark_best_chains(chains.with_columns(chain_grade=_grade_chain()))


def _encode_pair() -> pl.Expr:
    """Pack a link into one integer. A mursal link is between the Prophet and its narrator."""
    student = pl.when(pl.col("link_fault") != "mursal").then("student").fill_null(0)
    return pl.col("narrator").fill_null(0).cast(pl.Int64) * 2**32 + student


def _grade_chain() -> pl.Expr:
    severity = pl.col("severity")
    return (
        pl.when(pl.col("is_doubtful"))
        .then(None)
        .when(severity >= Severity.WEAK)
        .then(pl.lit(Grade.DAIF.value))
        .when((severity == Severity.UNKNOWN) | pl.col("is_incomplete"))
        .then(None)
        .when(pl.col("worst_rank") > Rank.TRUSTWORTHY)
        .then(pl.lit(Grade.HASAN.value))
        .otherwise(pl.lit(Grade.SAHIH.value))
    )


def _mark_best_chains(chains: pl.DataFrame) -> pl.DataFrame:
    """Mark the soundest chain of each row.

    A fragment beside a whole chain, such as a critic's remark and who related it, is skipped. Of
    the alternatives in "from A or B" only one is true, so the weakest stands for all.
    """
    length = pl.col("length")
    quality = ["severity", "is_doubtful", "defect_count", "unreliability", "total_unreliability"]
    is_fragment = (length <= _MAX_FRAGMENT_LENGTH) & (length.max().over("row") >= _MIN_WHOLE_LENGTH)
    is_alternative = pl.col("route") == Route.DOUBTFUL
    best = (
        chains.select(*CHAIN_KEY, *quality, "route", is_fragment=is_fragment)
        .sort("row", "is_fragment", *quality, "chain")
        .filter(~is_alternative | pl.struct("row", "route").is_last_distinct())
        .unique("row", keep="first")
        .select(*CHAIN_KEY, is_best=True)
    )
    marked = chains.join(best, on=CHAIN_KEY, how="left", maintain_order="left")
    return marked.with_columns(pl.col("is_best").fill_null(False))
