"""What the critics say about particular links: who did not hear whom, and who heard too late."""

import polars as pl

from silsilah.hadith.narrators.knowledge_base import shipped
from silsilah.hadith.narrators.knowledge_base.dictionaries import Source, load_entries, quote_spans
from silsilah.hadith.narrators.knowledge_base.lidwa import IBN_HAJAR
from silsilah.hadith.narrators.knowledge_base.shipped import read_shipped_table
from silsilah.hadith.narrators.knowledge_base.table import load_people
from silsilah.storage.artifacts import define_artifact
from silsilah.storage.codecs import FRAME


@define_artifact(
    "unheard-links",
    upstream=[load_entries, shipped.UNHEARD_LINKS_PATH, shipped.HEARING_RULINGS_PATH],
    codec=FRAME,
)
def load_unheard_links() -> pl.DataFrame:
    """Return the links that a critic denies: student, teacher, is_disputed, critic and wording.

    `is_disputed` marks a denial that is hedged, limited to some hadith, or opposed by another
    critic or by the two Sahihs. `source` and `entry` locate the wording.
    """
    links = quote_spans(read_shipped_table(shipped.UNHEARD_LINKS_PATH))
    rulings = read_shipped_table(shipped.HEARING_RULINGS_PATH)
    return links.update(rulings, on=["student", "teacher"]).select(
        "student", "teacher", "is_disputed", "critic", "wording", "source", "entry"
    )


@define_artifact("verdict-exceptions", upstream=[load_people, shipped.VERDICT_EXCEPTIONS_PATH])
def load_verdict_exceptions() -> pl.DataFrame:
    """Return the exceptions within Ibn Hajar's verdicts, such as "trustworthy except from X".

    `kind` is weak_from or sound_only_from (with `teacher`), weak_to (with `student`), or
    weak_to_place or sound_only_from_place (with the student's or the teacher's `place`). `is_mild`
    marks a remark that does not make the link weak, as the two Sahihs show by using it.
    """
    entries = load_people().select(narrator="id", wording="taqrib_verdict", entry="taqrib_entry")
    return (
        read_shipped_table(shipped.VERDICT_EXCEPTIONS_PATH)
        .join(entries, on="narrator", maintain_order="left")
        .with_columns(critic=pl.lit(IBN_HAJAR), source=pl.lit(Source.TAQRIB))
    )


@define_artifact(
    "confusions", upstream=[shipped.CONFUSED_NARRATORS_PATH, shipped.HEARING_TIMES_PATH]
)
def load_confusions() -> pl.DataFrame:
    """Return narrator, student, heard, severity, source and entry.

    Each narrator whose memory failed has a row with a null `student`, and one for each student
    known to have `heard` him "before" or "after". `severity` is "confused" (ikhtalata), or
    "changed" for a milder or doubtful change.
    """
    narrators = read_shipped_table(shipped.CONFUSED_NARRATORS_PATH)
    students = read_shipped_table(shipped.HEARING_TIMES_PATH).join(
        narrators.select("narrator", "severity"), on="narrator", maintain_order="left"
    )
    table = pl.concat(
        [narrators, students.with_columns(source=pl.lit(Source.KAWAKIB))], how="diagonal"
    )
    return table.select("narrator", "student", "heard", "severity", "source", "entry").sort(
        "narrator", maintain_order=True
    )
