"""Connectors: what the words between two mentions say about them.

A connector's tokens exclude `Token.FILLER`, and every word that is no cue is `Token.WORD`.
`Lead`, `Sequel` and `Signal` hold plain integers, which the rules compare faster than enum members.
"""

from dataclasses import dataclass, fields
from functools import cache

import polars as pl

from silsilah.hadith.languages import Token, compile_pattern


class Lead:
    """How a connector introduces the mention after it."""

    NONE = 0
    TOLD = 1
    FROM = 2
    HEARD = 3
    AND = 4
    OR = 5
    THAT = 6
    SAID = 7
    THEN_SAID = 8
    CITED = 9
    ASKED = 10
    WORDING = 11
    GLOSS = 12
    ALL = range(13)


class Sequel:
    """What the mention before a connector goes on to do."""

    NONE = 0
    TELLS = 1  # "that A told him"
    RECEIVES = 2  # "A from B"
    SAYS = 3
    ADDS = 4  # "A said: and B told me"
    QUOTES = 5  # "A said: the Prophet said"
    CITES = 6  # "A related it from B"


class Signal:
    """Bits for what a connector contains. They accumulate from one link to the next."""

    SWITCH = 1
    PROPHET = 2
    BACK_REFERENCE = 4
    ALL_OF_THEM = 8
    BOTH_OF_THEM = 16
    SPEECH = 32
    OMISSION = 64
    COMMENT = 128
    REMARK = 256


ISNAD_ENDED = Signal.PROPHET | Signal.BACK_REFERENCE | Signal.COMMENT
"""Any of these signals ends an isnad."""

# In each table, the first pattern that matches decides.
_LEADS = (
    (Lead.WORDING, "WORDING WORD{0,3} FROM? $"),
    (Lead.OR, "^ WORD{0,2} OR SAID? [FROM THAT]? $"),
    (Lead.CITED, "(CITED WORD{0,3} [BACK_REFERENCE OTHERS]? WORD{0,2} FROM? | BY_WAY_OF) $"),
    (Lead.TOLD, "RECEIVED WORD? [SAME_MATN SAME_ISNAD THAT_REPORT]? FROM? $"),
    (Lead.HEARD, "HEARD FROM? $"),
    (Lead.NONE, "ASKED WORD{0,3} FROM $"),  # "was asked about"
    (Lead.FROM, "[FROM REACHED] $"),
    (Lead.AND, "[AND LIST_SEPARATOR] $"),
    (Lead.THAT, "THAT $"),
    (Lead.SAID, "[SAID BOTH_SAID] $"),
    (Lead.THEN_SAID, "THEN_SAID $"),
    (Lead.ASKED, "ASKED $"),
    (Lead.TOLD, "(POSTPOSED | SAID RELATES) $"),
    (Lead.GLOSS, "THAT_IS $"),
)
_SEQUELS = (
    (
        Sequel.TELLS,
        """^ WORD{0,4} [THAT_HE SAID]? POSTPOSED
        | ^ WORD? [RELATES TOLD]
            ([THAT_HE THAT PROPHET] | FROM PROPHET | SAID [WORD THAT_IS PROPHET])""",
    ),
    (Sequel.ADDS, "^ WORD{0,2} SAID? AND SAID? [TOLD HEARD] FROM? $ | ^ SAID? AND FROM $"),
    (Sequel.CITES, "^ (AND OTHERS)? WORD{0,2} CITED WORD{0,3} BACK_REFERENCE? FROM $"),
    (
        Sequel.RECEIVES,
        """^ (AND? OTHERS | WORDING | LICENSED)? (WORD{0,3} | [BACK_REFERENCE THAT_REPORT] WORD?)
        [SAID BOTH_SAID ALL_OF_THEM BOTH_OF_THEM THAT_HE RELATES]* [TERM READ_TO] FROM? $""",
    ),
    (
        Sequel.QUOTES,
        "^ WORD{0,2} THAT_HE? [SPEECH RELATES]* (WORD? HEARD | [FROM THAT SAID]) PROPHET",
    ),
    (Sequel.SAYS, "^ WORD{0,2} THAT_HE? SPEECH"),
)
_JOINT_TERM = "WORD? [SAID BOTH_SAID CITED RELATES]* [TERM READ_TO]"
_SIGNALS = (
    (
        Signal.SWITCH,
        """SWITCH [WORD OTHERS]{0,3} [FROM AND SAID SWITCH]* WORD{0,2}
        [TOLD READ_TO WROTE_TO HEARD CITED]? WORD? FROM? $""",
    ),
    (Signal.PROPHET, "PROPHET"),
    (Signal.BACK_REFERENCE, "(^ [^PROPHET]{0,5} | PROPHET .{0,3}) BACK_REFERENCE"),
    (Signal.ALL_OF_THEM, f"ALL_OF_THEM {_JOINT_TERM}"),
    (Signal.BOTH_OF_THEM, f"[BOTH_OF_THEM BOTH_SAID] {_JOINT_TERM}"),
    (Signal.SPEECH, "[SPEECH THAT THAT_HE ASKED] [AND BOTH_OF_THEM]? [WORD PROPHET ASKED]"),
    (Signal.OMISSION, "OMITTED WORD{0,3} FROM? $"),
    (Signal.COMMENT, "[REMARK OMITTED NOT_RAISED]"),
    (Signal.REMARK, "REMARK"),
)
_FLAGS = {
    "is_plain": """^ [POSTPOSED RELATES LICENSED]? [SAID THAT_HE THAT]* RELATES?
        [TERM READ_TO] FROM? $""",
    "is_coordinated": "AND SAID? [RECEIVED HEARD FROM SAID THAT CITED ASKED] WORD? FROM? $",
    "is_quoted": "[SPEECH THAT_HE] AND? [RECEIVED HEARD] WORD? FROM? $",
    "can_follow_teacher": """^ WORD? (
        [AND LIST_SEPARATOR SWITCH] $ | AND OTHERS | SAID? SWITCH | BACK_REFERENCE
        | WORD{0,4} [TOLD FROM] $)""",
    "is_back_reference": "^ [^PROPHET]{0,5} BACK_REFERENCE",
    "opens_with_prophet": """^ WORD{0,2} [THAT_HE SPEECH THAT HEARD FROM RELATES POSTPOSED]*
        WORD? PROPHET""",
}
_TERMS = {
    "told": (Token.TOLD_US, Token.TOLD_HIM),
    "informed": (Token.INFORMED_US, Token.INFORMED_HIM),
    "from": (Token.FROM,),
    "heard": (Token.HEARD,),
    "read": (Token.READ_TO,),
    "licensed": (Token.LICENSED,),
    "written": (Token.WROTE_TO,),
    "found": (Token.FOUND_IN_WRITING,),
    "reached": (Token.REACHED,),
    "asked": (Token.ASKED,),
    "said": (Token.SAID, Token.THEN_SAID),
    "that": (Token.THAT,),
    "cited": (Token.CITED, Token.BY_WAY_OF),
}
_TERMS_BY_KIND = {chr(kind): term for term, kinds in _TERMS.items() for kind in kinds}
_TERM_BEFORE = f"""[{" ".join(kind.name for kinds in _TERMS.values() for kind in kinds)}]
    (WORD? [SAME_MATN SAME_ISNAD THAT_REPORT]? FROM? | THAT) $"""
_TERM_AFTER = "^ WORD{0,3} [THAT_HE SAID]? [POSTPOSED READ_TO LICENSED]"
_EDGE_LENGTH = 12
"""Tokens at the end of a connector that can hold its term."""


@dataclass(slots=True)
class Connector:
    """The tokens between two mentions, and what they mean for the chain."""

    tokens: bytes
    lead: int
    """A `Lead`."""
    sequel: int
    """A `Sequel`."""
    signals: int
    """A union of `Signal` bits."""
    word_count: int
    """Words that are no cue."""
    is_plain: bool
    """It is only a term of transmission, so the next mention is the next link."""
    is_coordinated: bool
    """Its term follows "and"."""
    is_quoted: bool
    """Its term follows "he said"."""
    can_follow_teacher: bool
    """It can stand after the first name of a chain."""
    is_back_reference: bool
    """It opens with "with this chain" or "the like of it"."""
    opens_with_prophet: bool
    passes_on: bool
    """The mention before it receives from the mention after it."""

    def starts_with(self, *kinds: Token) -> bool:
        """Return whether the first token has one of `kinds`."""
        return bool(self.tokens) and self.tokens[0] in kinds

    def ends_with(self, *kinds: Token) -> bool:
        """Return whether the last token has one of `kinds`."""
        return bool(self.tokens) and self.tokens[-1] in kinds

    def equals(self, *kinds: Token) -> bool:
        """Return whether the tokens are exactly `kinds`."""
        return self.tokens == bytes(kinds)


@cache
def match_tokens(pattern: str) -> pl.Expr:
    """Test the `tokens` column of a connector table against a pattern over kinds."""
    return pl.col("tokens").str.contains(compile_pattern(pattern))


def build_connector_table(tokens: pl.Series) -> pl.DataFrame:
    """Return a row for each string of `tokens`, with the fields of `Connector` as columns."""

    passing_sequels = [Sequel.RECEIVES, Sequel.ADDS, Sequel.CITES]
    return (
        tokens.to_frame("tokens")
        .lazy()
        .with_columns(**_build_field_expressions())
        .with_columns(passes_on=pl.col("sequel").is_in(passing_sequels))
        .collect(engine="in-memory")
    )


@cache
def _build_field_expressions() -> dict[str, pl.Expr]:
    def select_first(table: tuple[tuple[int, str], ...]) -> pl.Expr:
        return pl.coalesce(*(pl.when(match_tokens(rule)).then(key) for key, rule in table), 0)

    return {
        "lead": select_first(_LEADS),
        "sequel": select_first(_SEQUELS),
        "signals": pl.sum_horizontal(match_tokens(rule) * bit for bit, rule in _SIGNALS),
        "word_count": pl.col("tokens").str.count_matches(chr(Token.WORD), literal=True),
        **{flag: match_tokens(pattern) for flag, pattern in _FLAGS.items()},
    }


def build_connectors(table: pl.DataFrame) -> list[Connector]:
    """Convert the rows of `build_connector_table` to objects."""
    table = table.with_columns(pl.col("tokens").cast(pl.Binary))
    columns = (table[field.name].to_list() for field in fields(Connector))
    return list(map(Connector, *columns, strict=True))


def extract_terms(table: pl.DataFrame) -> pl.DataFrame:
    """Return each connector's `term` for the mention after it, and `late_term` for the one before.

    After "and" or "or" the term is null, since the mention shares that of the one before it.
    """
    tokens = pl.col("tokens")
    before = tokens.str.tail(_EDGE_LENGTH).str.extract(compile_pattern(_TERM_BEFORE), 0).str.head(1)
    after = tokens.str.extract(compile_pattern(_TERM_AFTER), 0).str.tail(1)
    default = pl.when(~pl.col("lead").is_in([Lead.AND, Lead.OR])).then(pl.lit("said"))
    return table.select(
        term=pl.coalesce(before.replace_strict(_TERMS_BY_KIND, default=None), default),
        late_term=after.replace_strict(_TERMS_BY_KIND, default=None),
    )
