"""Parses AR-Sanad's years, and estimates missing years from generations and teacher links."""

import polars as pl

from silsilah.hadith.narrators.knowledge_base.taqrib import TYPICAL_DEATH

_MAX_ALTERNATIVE_SPREAD = 12
_MAX_RANGE_WIDTH = 30
_MAX_YEAR = 900
_PROPAGATION_ROUNDS = 8
# Medians among people with known years: between a teacher's death and a student's, and a lifespan.
_GENERATION_GAP = 45
_COMPANION_ERA_END = 60
_MIN_HEARING_AGE = 5
_MIN_USUAL_LIFESPAN = 62
_MAX_UNHEARD_SHARE = 0.1
_LAST_SUCCESSOR_LAYER = 5
_MIN_LINK_COUNT = 3
# The median student dies between these numbers of years after the teacher.
_STUDENT_DEATH_GAPS = (-25, 85)
_LIFESPAN = 78
_EARLY_LIFESPAN = 70
_MAX_YEARS_FROM_LAYER = 20
_LAST_COMPANION_DEATH = 110


def parse_year(text: pl.Expr) -> pl.Expr:
    """Return the year that `text` states, or null for a range, a bound or a wide disagreement."""
    years = _extract_years(text)
    is_vague = text.str.contains(r"بين|بعد|قبل|حدود|بضع|نيف|تقريبا|نحو|قريب|إلى|\d\s*هـ*\s*:\s*\d")
    is_agreed = years.list.max() - years.list.min() <= _MAX_ALTERNATIVE_SPREAD
    is_before_hijra = text.str.contains("قبل الهجرة|ق ?هـ|البعثة|الفيل")
    return pl.when(~is_vague & is_agreed & ~is_before_hijra).then(years.list.first())


def parse_approximate_year(text: pl.Expr) -> pl.Expr:
    """Return the median of the years in `text`, if they are close together."""
    years = _extract_years(text)
    is_narrow = years.list.max() - years.list.min() <= _MAX_RANGE_WIDTH
    return pl.when(is_narrow).then(years.list.median()).cast(pl.Int16)


def _extract_years(text: pl.Expr) -> pl.Expr:
    numbers = text.str.extract_all(r"[0-9]{1,4}").cast(pl.List(pl.Int16))
    return numbers.list.filter(pl.element().is_between(1, _MAX_YEAR))


def estimate_death_years(people: pl.DataFrame, links: pl.DataFrame) -> pl.Series:
    """Return `died` where it is known, and otherwise an estimate, or null without evidence.

    `people` has id, died and layer, and `links` has teacher and student. The estimate is a
    generation from the median teacher and the median student, held near the layer's typical year.
    """
    typical = pl.col("layer").replace_strict(TYPICAL_DEATH, default=None, return_dtype=pl.Float64)
    people = people.select("id", "layer", pl.col("died").cast(pl.Float64), typical=typical)
    people = people.with_columns(estimate=pl.coalesce("died", "typical"))
    from_links = pl.mean_horizontal("teacher", "student")
    bounded = from_links.clip(
        pl.col("typical") - _MAX_YEARS_FROM_LAYER, pl.col("typical") + _MAX_YEARS_FROM_LAYER
    )
    for _ in range(_PROPAGATION_ROUNDS):
        table = people
        for side, other, gap in (("teacher", "student", 1), ("student", "teacher", -1)):
            neighbours = links.join(people, left_on=side, right_on="id").group_by(id=other)
            medians = neighbours.agg((pl.median("estimate") + gap * _GENERATION_GAP).alias(side))
            table = table.join(medians, on="id", how="left", maintain_order="left")
        estimate = pl.coalesce("died", (bounded + pl.col("typical")) / 2, "typical", from_links)
        people = table.with_columns(estimate=estimate).drop("teacher", "student")
    upper = pl.when(layer=1).then(_LAST_COMPANION_DEATH).otherwise(_MAX_YEAR)
    estimate = pl.coalesce("died", pl.col("estimate").round().clip(1, upper))
    return people.select(estimate.cast(pl.Int16)).to_series()


def correct_death_years(people: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Replace or remove each year of death that the person's links contradict.

    `died` is the first source's year and `died_about` is AR-Sanad's. Where they differ, the one
    nearer to the students' years wins. A year too early for the students to have heard is removed.
    """
    years = people.select(student="id", year=pl.coalesce("died", "died_about")).drop_nulls()
    students = (
        links.join(years, on="student")
        .group_by(id="teacher")
        .agg(pl.median("year"), student_count=pl.len())
    )
    died, other, year = pl.col("died"), pl.col("died_about"), pl.col("year")
    # The students of a Companion include many who never met him.
    is_testable = (
        (pl.col("student_count") >= _MIN_LINK_COUNT)
        & pl.col("layer").ne_missing(1)
        & (pl.coalesce(died, other) > _COMPANION_ERA_END)
    )
    expected = year - _GENERATION_GAP
    prefers_other = (
        is_testable
        & ((died - other).abs() > _MAX_ALTERNATIVE_SPREAD)
        & ((other - expected).abs() < (died - expected).abs())
    )
    people = people.join(students, on="id", how="left", maintain_order="left")
    people = people.with_columns(pl.when(~prefers_other.fill_null(False)).then(died))
    return people.with_columns(
        pl.when(
            ~(is_testable & ~(year - column).is_between(*_STUDENT_DEATH_GAPS)).fill_null(False)
        ).then(column)
        for column in (died, other)
    ).drop("year", "student_count")


def correct_birth_years(people: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Remove each year of birth that implies a short life, and is too late for many teachers.

    Successors are exempt, since they often cite people whom they never met.
    """
    is_unheard = pl.col("died") < pl.col("born") + _MIN_HEARING_AGE
    contradicted = (
        links.join(people.select("died", teacher="id").drop_nulls(), on="teacher")
        .join(people.select("born", student="id").drop_nulls(), on="student")
        .group_by("student")
        .agg(count=is_unheard.sum(), share=is_unheard.mean())
        .filter(pl.col("count") >= _MIN_LINK_COUNT, pl.col("share") > _MAX_UNHEARD_SHARE)
    )
    is_successor = (pl.col("layer") <= _LAST_SUCCESSOR_LAYER).fill_null(False)
    has_usual_lifespan = (pl.col("died") - pl.col("born") >= _MIN_USUAL_LIFESPAN).fill_null(False)
    is_kept = (
        is_successor | has_usual_lifespan | ~pl.col("id").is_in(contradicted["student"].implode())
    )
    return people.with_columns(pl.when(is_kept).then("born"))


def estimate_birth_year() -> pl.Expr:
    """Return `born` where it is known, and otherwise a typical lifespan before `died_estimate`."""
    lifespan = pl.when(pl.col("layer") == 1).then(_EARLY_LIFESPAN).otherwise(_LIFESPAN)
    estimate = pl.col("died_estimate") - lifespan
    # A Companion was born before the Prophet died in 11 AH.
    estimate = pl.when(pl.col("layer") == 1).then(estimate.clip(upper_bound=5)).otherwise(estimate)
    return pl.coalesce("born", estimate).cast(pl.Int16)
