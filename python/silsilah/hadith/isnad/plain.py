"""What can be settled for all mentions at once, so that the rules see only the rest.

Inert mentions and plain texts change no result: a test compares them with the rules alone.
"""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl

from silsilah.hadith.isnad.arrays import Indices, find_next
from silsilah.hadith.isnad.connectors import Lead, Sequel, Signal, match_tokens
from silsilah.hadith.isnad.mentions import Marking, Mentions
from silsilah.hadith.isnad.segments import SHORTEST_CHAIN
from silsilah.hadith.isnad.speakers import OPENING_DEPTH, Speakers
from silsilah.hadith.languages import Mask


class PlainRuns(NamedTuple):
    """Masks over the mentions, as bytes for quick indexing, and the texts that need no rules."""

    is_plain_link: bytes
    """The mention continues a chain whose last link is the mention before it."""
    is_inert: bytes
    """No rule consumes the mention once the report has come to the Prophet."""
    may_be_comment: bytes
    """The mention is a speaker of the book, or "did not trace it further" follows it."""
    opening_lengths: list[int]
    """For each text, how many mentions form a plain chain from a bare "told us" at its start."""
    chain_starts: Indices
    chain_stops: Indices
    """For a text that is one plain chain and an inert report, the chain's mentions; else empty."""


def find_plain_runs(mentions: Mentions, speakers: Speakers) -> PlainRuns:
    """Find the plain links, the inert mentions and the plain texts."""
    test_connectors, test_names = mentions.test_connectors, mentions.test_names
    is_certain = test_names(attrgetter("is_certain"))
    is_certain &= mentions.markings != Marking.UNBRACKETED
    is_speaker = test_names(speakers.get_route)
    may_be_companion = test_names(attrgetter("may_be_companion"))

    is_plain = test_connectors(pl.col("is_plain"))
    follows_companion = np.roll(test_names(attrgetter("is_companion")), 1)
    # Someone whom a Companion "heard" may belong to his story.
    is_plain_link = is_plain & is_certain
    is_plain_link &= ~(test_connectors(pl.col("lead") != Lead.FROM) & follows_companion)

    is_unraised = np.roll(test_connectors(match_tokens("^ NOT_RAISED")), -1)
    is_silent = _find_silent_mentions(mentions) & ~is_speaker & ~is_unraised
    is_active = pl.col("lead").is_in([Lead.TOLD, Lead.HEARD, Lead.CITED])
    is_inert = is_silent & ~test_connectors(is_active)
    is_inert &= ~(may_be_companion & test_connectors(pl.col("lead") == Lead.ASKED))

    firsts, sentinels = mentions.boundaries[:-1], mentions.boundaries[1:] - 1
    stops = np.minimum(find_next(~is_plain_link, firsts + 1), sentinels)
    starts = _skip_opening(mentions, speakers, firsts, stops)
    opens_at_teacher = (test_connectors(match_tokens("^ SAID? TOLD $")) & is_certain)[firsts]
    is_plain_text = (test_connectors(match_tokens("^ AND? SAID? TOLD $")) & is_certain)[firsts]
    is_plain_text &= stops - starts >= SHORTEST_CHAIN
    is_plain_text &= ~test_connectors(pl.col("is_back_reference"))[stops]
    if speakers.compiler_relation:
        is_relative = test_names(lambda name: name.relation == speakers.compiler_relation)
        is_plain_text &= ~(is_speaker | is_relative)[firsts]

    # Up to the Prophet every mention must be a bystander, and from there on inert.
    prophets = find_next(test_connectors(pl.col("signals") & Signal.PROPHET != 0), stops)
    prophets = np.minimum(prophets, sentinels)
    is_first_hand = may_be_companion[stops - 1].take(mentions.text_indices)
    is_bystander = is_silent & _find_bystanders(mentions, is_first_hand & ~may_be_companion)
    is_plain_text &= find_next(~is_bystander, stops) >= prophets
    is_plain_text &= find_next(~is_inert, prophets) >= sentinels
    return PlainRuns(
        is_plain_link.tobytes(),
        is_inert.tobytes(),
        (is_speaker | is_unraised).tobytes(),
        ((stops - firsts) * opens_at_teacher).tolist(),
        starts,
        np.where(is_plain_text, stops, starts),
    )


def _find_silent_mentions(mentions: Mentions) -> Mask:
    """Return the unmarked mentions that relate nothing, and follow no switch or omission."""
    asks = (pl.col("lead") == Lead.ASKED) & match_tokens("^ SAID")
    is_silent_after = pl.col("sequel").is_in([Sequel.NONE, Sequel.SAYS])
    is_silent_after &= ~asks
    is_silent = np.roll(mentions.test_connectors(is_silent_after), -1)
    is_silent &= mentions.test_connectors(
        pl.col("signals") & (Signal.OMISSION | Signal.SWITCH) == 0
    )
    is_silent &= ~(
        mentions.test_connectors(pl.col("lead") == Lead.SAID)
        & np.roll(mentions.test_connectors(pl.col("lead") == Lead.ASKED), -1)
    )
    return is_silent & (mentions.markings != Marking.BRACKETED)


def _find_bystanders(mentions: Mentions, is_in_first_hand_story: Mask) -> Mask:
    """Return the mentions without a term that no rule of a story takes for a source.

    These are people without a name other than relatives, and later people in a Companion's story.
    """
    is_anonymous = mentions.test_names(
        lambda name: not name.relation and not (name.is_named and name.is_certain)
    )
    may_be_witness = np.roll(mentions.test_connectors(match_tokens("HEARD PROPHET")), -1)
    has_no_term = mentions.test_connectors((pl.col("lead") == Lead.NONE) & (pl.col("tokens") != ""))
    introduces_chain = np.roll(mentions.test_connectors(pl.col("is_quoted")), -1)
    is_unimportant = is_anonymous | (is_in_first_hand_story & ~may_be_witness)
    return has_no_term & ~introduces_chain & is_unimportant


def _skip_opening(
    mentions: Mentions, speakers: Speakers, firsts: Indices, stops: Indices
) -> Indices:
    """Apply `Speakers.drop_opening` to the plain chains from `firsts` up to `stops`."""
    if not speakers.opening_compiler:
        return firsts
    compilers = find_next(
        mentions.test_names(lambda name: name.text in speakers.opening_compiler), firsts
    )
    is_opening: Mask = compilers < np.minimum(firsts + OPENING_DEPTH, stops)
    if (transmitters := speakers.opening_transmitters) is not None:
        is_other = mentions.test_names(lambda name: name.text not in transmitters)
        is_opening &= find_next(is_other, firsts) >= compilers
    return np.where(is_opening, compilers + 1, firsts)
