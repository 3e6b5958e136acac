"""The types and frame schemas that every layer shares."""

from enum import IntEnum, StrEnum

import polars as pl


class Rank(IntEnum):
    """Ibn Hajar's twelve ranks, from the preface of his Taqrib. Up to TRUTHFUL is sound."""

    COMPANION = 1
    FIRM = 2
    TRUSTWORTHY = 3
    TRUTHFUL = 4
    ERRING = 5
    ACCEPTABLE = 6
    OBSCURE = 7
    WEAK = 8
    UNKNOWN = 9
    ABANDONED = 10
    ACCUSED = 11
    LIAR = 12


class Route(StrEnum):
    """How a chain is given in its text: the values of the `route` column."""

    MAIN = "main"
    INHERITED = "inherited"
    SUSPENDED = "suspended"
    DOUBTFUL = "doubtful"
    ADDITION = "addition"


class Grade(StrEnum):
    """The four classes of hadith, from the soundest."""

    SAHIH = "sahih"
    HASAN = "hasan"
    DAIF = "daif"
    MAWDU = "mawdu"


class Numbering(StrEnum):
    """Whose numbers a citation of the nine books uses."""

    STANDARD = "standard"
    LIDWA = "lidwa"


HADITH_ID = ("book", "number")
"""The columns that identify a record of a collection. `number` is an integer, unique in a book."""
TEXT_COLUMNS = ("book", "number", "theme", "language", "text", "citation")
"""The leading columns of a frame of texts."""
EXTRA_NUMBER_OFFSET = 1_000_000
"""A record with no usable integer of its own is numbered by its index in its file, plus this."""

RECORDED_GRADE_SCHEMA = pl.Schema(
    {
        "book": pl.String,
        "number": pl.Int64,
        "citation": pl.String,
        "scholar": pl.String,
        "wording": pl.String,
        "grade": pl.String,
        "chain_grade": pl.String,
        "is_chain_only": pl.Boolean,
        "is_verbatim": pl.Boolean,
    }
)
"""A scholar's verdict on a record.

`grade` is its class for the hadith, and `chain_grade` for the chain where it judges that apart.
`is_chain_only` marks a verdict that speaks only of the chain. `is_verbatim` is false where
`wording` is a source's one-phrase summary, which can omit the scholar's exceptions.
"""
