"""Turn the evidence and the decision into findings: reasons with a code but no sentence."""

import polars as pl

from silsilah.hadith.grading.chain_links import CHAIN_KEY
from silsilah.hadith.grading.conditions import Severity, may_conceal_link
from silsilah.hadith.grading.evidence import Evidence
from silsilah.hadith.grading.recorded import WEAK_GRADES
from silsilah.hadith.grading.support import CLOSE_SIMILARITY
from silsilah.hadith.schema import HADITH_ID, Rank

FINDING_SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "chain": pl.Int32(),
        "code": pl.String(),
        **dict.fromkeys(["narrator", "student"], pl.Int64()),
        **dict.fromkeys(["name", "student_name", "critic", "verdict", "detail"], pl.String()),
        **dict.fromkeys(["rank", "count", "total"], pl.Int64()),
        **dict.fromkeys(["died", "student_died", "book"], pl.String()),
        "number": pl.Int64(),
    }
)
_LINK_COLUMNS = (*CHAIN_KEY, "narrator", "student", "name", "student_name", "rank")
_MIN_CITED_ROUTES = 2


def create_findings(
    frame: pl.DataFrame, code: str | pl.Expr, *parts: str, **fields: pl.Expr
) -> pl.DataFrame:
    """Return a finding for each row of `frame`. `parts` name struct columns that hold fields."""
    fields |= {name: pl.col(name) for name in _LINK_COLUMNS if name in frame.columns}
    fields["code"] = pl.lit(code) if isinstance(code, str) else code
    for part in parts:
        fields |= {name: pl.col(part).struct.field(name) for name in frame[part].struct.fields}
    return frame.select(
        fields.get(name, pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in FINDING_SCHEMA.items()
    )


def explain_chains(examined: pl.DataFrame, parallels: pl.DataFrame) -> list[pl.DataFrame]:
    """Return the findings on each chain of `examine_links`."""
    certain = examined.filter(~pl.col("is_doubtful"))
    return [
        *_explain_narrators(certain),
        *_explain_links(certain),
        *_explain_rivals(certain, parallels),
    ]


def explain_decisions(evidence: Evidence, decided: pl.DataFrame) -> list[pl.DataFrame]:
    """Return the rule that decided each text, and the findings on its wording and parallels."""
    retrieval, rule = evidence.retrieval, pl.col("rule")
    openings = evidence.best_links.filter("is_last").select("row", "narrator", "name")
    own_records = retrieval.own_records.select("row", own_record=pl.struct(HADITH_ID))
    rules = decided.join(openings, on="row", how="left").join(own_records, on="row", how="left")
    by_model = _choose_code(pl.col("grade").is_in(WEAK_GRADES), "model_rejects", "model_accepts")
    named_rules = rules.filter(~rule.is_in(["incomplete_chain", "compiler"])).drop(
        "narrator", "name"
    )
    with_chain = rules.drop_nulls("chain").drop("narrator", "name")
    chain_counts = evidence.chains.group_by("row").agg(total=pl.len()).filter(pl.col("total") > 1)
    sources = evidence.best_links.filter(~pl.col("is_raised"), ~pl.col("is_doubtful"), position=1)
    return [
        create_findings(named_rules, pl.when(rule == "model").then(by_model).otherwise(rule)),
        create_findings(rules.filter(rule="incomplete_chain"), "incomplete_chain"),
        create_findings(with_chain.filter(rule="compiler"), "compiler", "own_record"),
        *_explain_wording(evidence, decided),
        *_explain_support(evidence, with_chain),
        create_findings(sources, "not_raised"),
        create_findings(
            with_chain.join(chain_counts, on="row"),
            "best_of",
            count=pl.col("chain"),
            total=pl.col("total"),
        ),
        create_findings(with_chain.filter(pl.col("own_record").is_null()), "not_in_books"),
    ]


def _choose_code(condition: str | pl.Expr, code: str, other_code: str) -> pl.Expr:
    return pl.when(condition).then(pl.lit(code)).otherwise(pl.lit(other_code))


def _explain_wording(evidence: Evidence, decided: pl.DataFrame) -> list[pl.DataFrame]:
    retrieval = evidence.retrieval
    columns = [
        "row",
        pl.struct(HADITH_ID).alias("record"),
        "differences",
        pl.col("change").cast(pl.String),
    ]
    closest = retrieval.attestations.drop_nulls("book")
    changed = pl.concat(
        [
            retrieval.own_records.drop_nulls("change").select(columns),
            closest.filter(~pl.col("is_attested")).drop_nulls("change").select(columns),
        ]
    ).unique("row", keep="first")
    ungraded = decided.filter(pl.col("rule").is_in(["no_chain", "incomplete_chain"]))
    suggested = closest.filter("is_attested").join(ungraded, on="row", how="semi")
    code = _choose_code(pl.col("change") == "negation", "negated", "altered")
    return [
        create_findings(changed, code, "record", detail=pl.col("differences")),
        create_findings(suggested.select(columns), "closest_record", "record"),
    ]


def _explain_support(evidence: Evidence, texts: pl.DataFrame) -> list[pl.DataFrame]:
    parallels = evidence.parallels
    texts = texts.filter("is_attested")
    has_fault = (pl.col("severity") > Severity.NONE) | pl.col("is_doubtful")
    in_sahih = pl.col("route_is_in_sahih") & pl.col("has_same_source")
    is_independent = (
        pl.col("has_same_wording")
        & ~pl.col("shares_fault")
        & ~pl.col("has_same_successor")
        & (pl.col("route_severity") < Severity.SEVERE)
    )
    routes = pl.struct("route_source", "route_successor").filter(
        is_independent
        & pl.col("route_source").is_not_null()
        & pl.col("route_successor").is_not_null()
    )
    summaries = parallels.group_by("row").agg(
        sahih_record=pl.struct(HADITH_ID)
        .filter(in_sahih & (pl.col("similarity") >= CLOSE_SIMILARITY))
        .first(),
        route_count=routes.n_unique(),
        is_only_route=pl.col("shares_fault").all(),
    )
    supported = texts.join(summaries, on="row")
    bypassed = supported.filter(has_fault).drop_nulls("bypass")
    is_uncited = pl.col("sahih_record").is_null() & pl.col("witness").ne_missing(pl.col("bypass"))
    needs_witness = ~pl.col("is_early_record") | pl.col("is_listed")
    return [
        create_findings(
            bypassed, _choose_code("is_bypass_sound", "bypass", "weak_bypass"), "bypass"
        ),
        create_findings(supported.drop_nulls("sahih_record"), "in_sahih", "sahih_record"),
        create_findings(
            supported.filter(needs_witness, is_uncited | ~has_fault).drop_nulls("witness"),
            "witness",
            "witness",
        ),
        create_findings(
            supported.filter(pl.col("route_count") >= _MIN_CITED_ROUTES),
            "route_count",
            count=pl.col("route_count"),
        ),
        create_findings(supported.filter("is_only_route"), "only_route"),
        create_findings(
            texts.filter("is_early_record").join(evidence.retrieval.matches, "row", "anti"),
            "no_parallel",
        ),
    ]


def _explain_narrators(links: pl.DataFrame) -> list[pl.DataFrame]:
    rank, fault = pl.col("rank"), pl.col("narrator_fault")
    by_rank = links.sort(
        "rank", "unreliability", descending=True, nulls_last=True, maintain_order=True
    )
    ranked = by_rank.with_columns(
        is_weakest=pl.struct(CHAIN_KEY).is_first_distinct(),
        is_chain_faultless=fault.is_null().all().over(CHAIN_KEY),
    )
    weakest = ranked.filter("is_weakest", rank.is_not_null())
    is_sound = rank <= Rank.TRUTHFUL
    is_by_critics = fault == "weakened_by_critics"
    quotes = {
        "accused": "accusation_quote",
        "criticised": "name_quote",
        "verdict_exception": "exception_quote",
    }
    faulty = ranked.drop_nulls("narrator_fault").with_columns(
        quote=pl.coalesce(
            *(pl.when(fault == code).then(name) for code, name in quotes.items()), "rank_quote"
        )
    )
    return [
        create_findings(
            faulty,
            fault,
            "quote",
            count=pl.when(fault == "unnamed")
            .then("position")
            .when(is_by_critics)
            .then("blame_count")
            .otherwise("rejected_count"),
            total=pl.when(is_by_critics).then("critic_count").otherwise("judged_count"),
        ),
        create_findings(
            weakest.filter("is_chain_faultless"),
            _choose_code(is_sound, "all_sound", "weakest"),
            "rank_quote",
        ),
        create_findings(
            weakest.filter(~is_sound).drop_nulls("dissent_quote"), "dissent", "dissent_quote"
        ),
        create_findings(ranked.filter(~is_sound, "is_only_listed"), "listed_only"),
        create_findings(
            links.filter(~pl.col("is_in_sahih"), preservation="Poor"), "bad_memory", "memory_quote"
        ),
        create_findings(links.filter("is_companion", kind="unnamed"), "unnamed_companion"),
    ]


def _format_year(prefix: str) -> pl.Expr:
    estimate = pl.format("c. {}", f"{prefix}died_estimate")
    return pl.coalesce(pl.col(f"{prefix}died").cast(pl.String), estimate, pl.lit("?"))


def _explain_links(links: pl.DataFrame) -> list[pl.DataFrame]:
    continuity, fault = pl.col("continuity"), pl.col("link_fault")
    attested_count, length = pl.col("attested_count"), pl.col("length")
    connected = (
        links.group_by(CHAIN_KEY)
        .agg(
            is_connected=continuity.is_not_null().all()
            & fault.is_null().all()
            & ~may_conceal_link().any(),
            attested_count=(continuity == "attested").sum(),
            length=pl.len(),
        )
        .filter("is_connected", length > 1)
    )
    faulty = links.drop_nulls("link_fault").with_columns(
        quote=pl.when(fault == "unheard").then("unheard_quote")
    )
    identified = links.drop_nulls(["narrator", "student"]).filter(fault.is_null())
    return [
        create_findings(
            faulty,
            fault,
            "quote",
            count=pl.col("student_mudallis"),
            died=_format_year(""),
            student_died=_format_year("student_"),
        ),
        create_findings(
            connected,
            _choose_code(attested_count == length, "connected", "seems_connected"),
            count=attested_count,
            total=length,
        ),
        create_findings(identified.filter(continuity.is_null()), "link_unknown"),
        create_findings(
            identified.filter(may_conceal_link()), "mudallis", count=pl.col("student_mudallis")
        ),
        create_findings(
            identified.filter("is_confused", hearing_period="before"), "before_confusion"
        ),
    ]


def _explain_rivals(links: pl.DataFrame, parallels: pl.DataFrame) -> list[pl.DataFrame]:
    records = parallels.unique("record").select("record", rival=pl.struct(HADITH_ID))
    irregular = links.filter("is_irregular").join(
        records, left_on="differing_record", right_on="record"
    )
    stopped = links.filter("stops_short").join(
        records, left_on="stopping_record", right_on="record"
    )
    return [
        create_findings(irregular, "lone_route", "rival", count=pl.col("differing_count")),
        create_findings(stopped, "stops_short", "rival"),
    ]
