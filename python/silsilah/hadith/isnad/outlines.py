"""The outline of each text: where its isnad and its report end, and whose word the report is."""

from functools import cache
from operator import attrgetter
from re import Pattern

import numpy as np
import polars as pl

from silsilah.hadith.isnad.arrays import Indices, compute_ranks, factorize_strings, find_next
from silsilah.hadith.isnad.assembly import ROUTES, Assembly
from silsilah.hadith.isnad.connectors import Lead, Signal, match_tokens
from silsilah.hadith.isnad.mentions import Mentions
from silsilah.hadith.isnad.speakers import OPENING_DEPTH, Speakers
from silsilah.hadith.languages import Grammar, Mask, Token, compile_matcher, is_any_of
from silsilah.hadith.schema import Route

PROPHET, COMPANION, LATER = "prophet", "companion", "later"
"""The values of `stops_at`."""
OUTLINE_SCHEMA = pl.Schema(
    {
        "row": pl.UInt32(),
        "isnad_end": pl.Int32(),
        "matn_end": pl.Int32(),
        "stops_at": pl.String(),
        "is_doubtful": pl.Boolean(),
        "doubtful_chains": pl.List(pl.Int32),
        "refers_to_previous": pl.Boolean(),
        "has_gap": pl.Boolean(),
        "is_dependent": pl.Boolean(),
    }
)

_CLOSING_TOKENS = 12
"""Tokens after the last narrator in which the closing words of an isnad lie."""
_OPENING_TOKENS = 4
"""Tokens before a chain or a comment that introduce it, as in "ح and he said: told us"."""
_OPENING_KINDS = "AND SAID TOLD SWITCH CITED FROM THAT_REPORT"
_NO_MATN = """^ [SAID THAT THAT_HE FROM PROPHET WORD BOTH_OF_THEM ALL_OF_THEM AND]{0,5}
    BACK_REFERENCE"""
_GAP = "^ [THAT_HE SAID AND WORD]{0,3} REACHED"
# The punctuation that closes an isnad. A quotation mark opens the matn.
_CLOSING_PUNCTUATION = r"^[\s\]).,:;،؛ـ\u200e\u200f-]*"
_MAX_PUNCTUATION_LENGTH = 40


def build_outlines(
    texts: pl.DataFrame,
    mentions: Mentions,
    assembly: Assembly,
    grammar: Grammar,
    speakers: Speakers,
) -> pl.DataFrame:
    """Return a row of `OUTLINE_SCHEMA` for each of a batch of `texts`."""
    test_connectors = mentions.test_connectors
    firsts, sentinels = mentions.boundaries[:-1], mentions.boundaries[1:] - 1
    isnad_stops = assembly.isnad_stops
    has_isnad = isnad_stops > firsts
    chain_counts = np.bincount(assembly.text_indices, minlength=len(texts)).astype(np.int32)

    is_comment = test_connectors(pl.col("lead") == Lead.SAID) & mentions.test_names(
        speakers.get_route
    )
    may_be_companion = mentions.test_names(attrgetter("may_be_companion"))
    is_comment &= test_connectors(pl.col("word_count") > 0) & ~may_be_companion
    report_stops = np.minimum(assembly.report_stops, find_next(is_comment, isnad_stops))
    remarks = find_next(test_connectors(pl.col("signals") & Signal.REMARK != 0), isnad_stops)
    prophets = find_next(_find_prophet_references(mentions), isnad_stops)
    is_unraised = test_connectors(match_tokens("^ .{0,7} NOT_RAISED"))[isnad_stops]
    reports_prophet = (prophets <= np.minimum(report_stops, remarks)) & ~is_unraised
    is_back_reference = test_connectors(pl.col("is_back_reference"))[isnad_stops]
    inherits_stop = (is_back_reference | ~has_isnad) & ~is_unraised & ~reports_prophet

    is_companion = np.zeros(len(texts), np.bool_)
    first_chains = compute_ranks(chain_counts) == 0
    earliest = assembly.mention_indices[
        (np.cumsum(assembly.lengths) - assembly.lengths)[first_chains]
    ]
    resolved = assembly.resolved_names
    may_be_companion[list(resolved)] = [name.may_be_companion for name in resolved.values()]
    is_companion[chain_counts > 0] = may_be_companion[earliest]

    # The compiler's own name may stand before the gap, and is no part of the isnad.
    gap_limits = np.where(has_isnad, isnad_stops, np.minimum(firsts + OPENING_DEPTH, sentinels))
    has_chain = pl.col("has_chain")
    stops_at = (
        pl.when(pl.col("inherits_stop") & pl.col("follows_previous") & has_chain.shift())
        .then(None)
        .when("reports_prophet")
        .then(pl.lit(PROPHET))
        .when("is_companion")
        .then(pl.lit(COMPANION))
        .otherwise(pl.lit(LATER))
        .forward_fill()
    )
    return (
        texts.select("row", "follows_previous")
        .with_columns(
            has_chain=chain_counts > 0,
            inherits_stop=inherits_stop,
            reports_prophet=reports_prophet,
            is_companion=is_companion,
            isnad_end=_find_isnad_ends(mentions, grammar, isnad_stops) * has_isnad,
            matn_end=_find_matn_ends(mentions, isnad_stops, report_stops),
            refers_to_previous=test_connectors(match_tokens(_NO_MATN))[isnad_stops],
            is_dependent=assembly.lacks_head | (is_back_reference & has_isnad),
            has_gap=find_next(test_connectors(match_tokens(_GAP)), firsts) <= gap_limits,
        )
        .with_columns(stops_at=pl.when(has_chain).then(stops_at))
        .hstack(_list_doubtful_chains(assembly, chain_counts))
        .select(OUTLINE_SCHEMA.names())
        .cast(OUTLINE_SCHEMA)
    )


def _find_prophet_references(mentions: Mentions) -> Mask:
    """Return whether the Prophet acts or is addressed in the connector before each mention.

    The mention before that connector can absorb him, as in "a man asked the Prophet" and "one who
    heard the Prophet". In "the Companions of the Prophet" he only describes others.
    """
    kinds, stops = mentions.tokens.kinds, mentions.token_stops
    is_described = mentions.test_names(attrgetter("is_companion"))
    is_described &= ~is_any_of(kinds[stops - 2], "HEARD ASKED")
    absorbs_prophet = (kinds[stops - 1] == Token.PROPHET.value) & ~is_described
    return mentions.test_connectors(match_tokens("^ [^REMARK]* PROPHET")) | np.roll(
        absorbs_prophet, 1
    )


def _list_doubtful_chains(assembly: Assembly, chain_counts: Indices) -> pl.DataFrame:
    """Return `doubtful_chains`, and `is_doubtful` for a text with no other chain that was heard."""
    text_indices, is_doubtful = assembly.text_indices, assembly.is_doubtful
    is_firm = ~is_doubtful & (assembly.route_ids != ROUTES.index(Route.SUSPENDED))
    doubtful_counts = np.bincount(text_indices[is_doubtful], minlength=len(chain_counts))
    firm_counts = np.bincount(text_indices[is_firm], minlength=len(chain_counts))
    numbers = pl.Series((compute_ranks(chain_counts) + 1)[is_doubtful])
    offsets = np.cumsum(doubtful_counts) - doubtful_counts
    return pl.select(
        is_doubtful=pl.Series((doubtful_counts > 0) & (firm_counts == 0)),
        doubtful_chains=pl.int_ranges(
            pl.Series(offsets), pl.Series(offsets + doubtful_counts)
        ).list.eval(
            pl.element().replace_strict(
                pl.int_range(len(numbers), eager=True), numbers, return_dtype=pl.Int32
            )
        ),
    )


@cache
def _compile_closing(grammar: Grammar) -> Pattern[bytes]:
    return compile_matcher(grammar.closing_pattern)


def _find_isnad_ends(mentions: Mentions, grammar: Grammar, isnad_stops: Indices) -> Indices:
    """Return the character offset of the end of the words that close each isnad."""
    tokens = mentions.tokens
    starts = mentions.token_stops[np.maximum(isnad_stops - 1, 0)]
    starts = np.minimum(starts, len(tokens.kinds) - 1)
    windows = tokens.kinds.take(starts[:, None] + np.arange(_CLOSING_TOKENS), mode="clip")
    # Few windows are distinct once ordinary words count as one kind.
    windows[(windows > Token.WORD.value) & (windows != Token.CLOSE_BRACKET.value)] = Token.WORD
    distinct, ids = factorize_strings(pl.Series(windows.view(f"S{_CLOSING_TOKENS}").ravel()))
    match_closing = _compile_closing(grammar).match
    lengths = np.array(
        [match.end() if (match := match_closing(window)) else 0 for window in distinct.to_list()],
        np.int32,
    )
    return tokens.get_ends(starts + lengths[ids], np.arange(len(starts), dtype=np.int32))


def _find_matn_ends(mentions: Mentions, isnad_stops: Indices, report_stops: Indices) -> pl.Series:
    """Return the character offset at which a comment or a further chain starts, or null."""
    tokens = mentions.tokens
    text_ends = tokens.end_indices[1:]
    stops = mentions.token_starts[report_stops]
    is_inside = stops < text_ends
    for _ in range(_OPENING_TOKENS):
        stops = stops - (is_inside & is_any_of(tokens.kinds[stops - 1], _OPENING_KINDS))
    report_starts = np.insert(mentions.token_stops, 0, 1)[isnad_stops]
    stops = np.minimum(stops, find_next(tokens.kinds == Token.REMARK.value, report_starts))
    offsets = tokens.get_starts(stops, np.arange(len(stops), dtype=np.int32))
    return pl.select(pl.when(pl.Series(stops < text_ends)).then(pl.Series(offsets))).to_series()


def split_texts(texts: pl.Series, outlines: pl.DataFrame) -> pl.DataFrame:
    """Cut `texts` by their `outlines`, into the columns of `ParsedTexts.splits`."""
    text, isnad_end, matn_start = pl.col("text"), pl.col("isnad_end"), pl.col("matn_start")
    punctuation = text.str.slice(isnad_end, _MAX_PUNCTUATION_LENGTH).str.extract(
        _CLOSING_PUNCTUATION, 0
    )
    return (
        outlines.with_columns(text=texts.cast(pl.String))
        .with_columns(
            matn_start=pl.when(isnad_end > 0)
            .then(isnad_end + punctuation.str.len_chars())
            .otherwise(0)
            .cast(pl.Int32)
        )
        .select(
            "row",
            text.str.slice(0, matn_start).str.strip_chars().alias("isnad"),
            text.str.slice(matn_start).str.strip_chars().alias("matn"),
            pl.exclude("row", "text", "isnad_end", "matn_start", "matn_end"),
            matn_start,
            pl.max_horizontal(pl.coalesce("matn_end", text.str.len_chars()), matn_start).cast(
                pl.Int32
            ),
        )
    )
