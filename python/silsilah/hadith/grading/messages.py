"""The sentence of each reason, in the order in which reasons are shown."""

from typing import NamedTuple

from silsilah.hadith.schema import Rank
from silsilah.i18n import mark_translatable


class Message(NamedTuple):
    """`weight` is "for" or "against" acceptance, or "note". See also `CAUSE`."""

    weight: str
    template: str


CAUSE = "cause"
"""The weight of a condition that failed. It is shown as "abstain" where there is no grade, and as
"against" where the grade is weak."""

NOTICE = mark_translatable(
    "A predicted grade is a model's estimate of what al-Albani would say. It is not a ruling."
)
NO_GRADE_PREFIX = mark_translatable("No grade:")
THE_COMPILER = mark_translatable("the compiler")
REJECTION_PREFIX = mark_translatable("Not accepted:")

RANK_LABELS = {
    Rank.COMPANION: mark_translatable("Companion"),
    Rank.FIRM: mark_translatable("most trustworthy"),
    Rank.TRUSTWORTHY: mark_translatable("trustworthy"),
    Rank.TRUTHFUL: mark_translatable("truthful"),
    Rank.ERRING: mark_translatable("truthful with errors"),
    Rank.ACCEPTABLE: mark_translatable("acceptable"),
    Rank.OBSCURE: mark_translatable("obscure"),
    Rank.WEAK: mark_translatable("weak"),
    Rank.UNKNOWN: mark_translatable("unknown"),
    Rank.ABANDONED: mark_translatable("abandoned"),
    Rank.ACCUSED: mark_translatable("accused of lying"),
    Rank.LIAR: mark_translatable("liar"),
}

RECORD_ACCEPTED = mark_translatable("Sahih: accepted by its compiler, %(scholar)s")
RECORD_DIFFERENCES = mark_translatable("This text differs from that record: %(differences)s")
RECORD_DISPUTED = mark_translatable("The graders disagree")
RECORD_SUMMARY = mark_translatable("A one-phrase grade is a summary, and can omit an exception")
RECORD_FORGERY = mark_translatable(
    "%(scholar)s lists a report with this wording as forged: “%(wording)s”"
)

MESSAGES = {
    "no_chain": Message(
        CAUSE, mark_translatable("no chain of narrators could be read in this text")
    ),
    "defect": Message(
        CAUSE,
        mark_translatable(
            "the chain has a defect, and no parallel with this wording makes up for it"
        ),
    ),
    "unattested": Message(
        CAUSE, mark_translatable("this wording is not attested in any collection")
    ),
    "incomplete_chain": Message(
        CAUSE,
        mark_translatable(
            "the chain opens with %(person)s, and omits the later narrators who carried the "
            "report to a compiler"
        ),
    ),
    "doubtful_parse": Message(
        CAUSE,
        mark_translatable(
            "the reading of the chain is doubtful, and no sound parallel has this wording"
        ),
    ),
    "unknown": Message(
        CAUSE,
        mark_translatable(
            "part of the chain could not be assessed, and no sound parallel with this wording "
            "bypasses it"
        ),
    ),
    "listed_as_forged": Message(
        CAUSE,
        mark_translatable(
            "Ibn al-Jawzi lists this wording as forged, and no other acceptable record of it was "
            "found in an early collection"
        ),
    ),
    "no_witness": Message(
        CAUSE,
        mark_translatable(
            "no early collection has an acceptable record of this wording, and a sound chain can "
            "be put before any words"
        ),
    ),
    "compiler": Message(
        "for",
        mark_translatable(
            "Accepted: the conditions hold, and the compiler admitted only sound hadith "
            "(%(citation)s)"
        ),
    ),
    "model_accepts": Message(
        "for",
        mark_translatable(
            "Accepted: the conditions hold, and the model finds the evidence sufficient"
        ),
    ),
    "model_rejects": Message(
        "against", mark_translatable("Not accepted: the model finds the evidence too weak")
    ),
    "rule": Message("note", mark_translatable("Your model's rule: %(detail)s")),
    "negated": Message(
        "against",
        mark_translatable(
            "The text adds or drops a negation, compared with %(citation)s: %(detail)s"
        ),
    ),
    "altered": Message(
        "against",
        mark_translatable(
            "The text differs in meaning from the closest record, %(citation)s: %(detail)s"
        ),
    ),
    "closest_record": Message(
        "note", mark_translatable("The closest record of this wording is %(citation)s")
    ),
    "accused": Message("against", mark_translatable("%(person)s is accused of lying or forging")),
    "abandoned": Message(
        "against",
        mark_translatable("%(person)s is ranked %(rank)s, so his reports support no other"),
    ),
    "weak_narrator": Message("against", mark_translatable("%(person)s is ranked %(rank)s")),
    "criticised": Message(
        "against", mark_translatable("%(person)s is criticised as weak or unknown")
    ),
    "unnamed": Message(
        "against",
        mark_translatable(
            "Narrator %(count)s from the source is unnamed, so nothing is known of him"
        ),
    ),
    "verdict_exception": Message(
        "against",
        mark_translatable("The verdict on %(person)s makes an exception that covers this chain"),
    ),
    "needs_corroboration": Message(
        "against",
        mark_translatable("%(person)s is ranked %(rank)s, which is weak without corroboration"),
    ),
    "weak_in_practice": Message(
        "against",
        mark_translatable(
            "%(person)s is ranked %(rank)s, but scholars call %(count)s of %(total)s chains weak "
            "in which he is the only doubtful narrator"
        ),
    ),
    "weakened_by_critics": Message(
        "against",
        mark_translatable(
            "%(person)s is ranked %(rank)s, but %(count)s of %(total)s critics weaken him"
        ),
    ),
    "suspended": Message(
        "against",
        mark_translatable(
            "The text cites %(person)s without saying who heard it from him (mu'allaq)"
        ),
    ),
    "hearsay": Message(
        "against",
        mark_translatable(
            "The report from %(person)s only “reached” the next narrator, through an unnamed "
            "source (balagh)"
        ),
    ),
    "mursal": Message(
        "against",
        mark_translatable(
            "The chain reaches the Prophet through %(person)s, who is no Companion (mursal)"
        ),
    ),
    "unheard": Message(
        "against",
        mark_translatable(
            "The chain is broken: critics say that %(student_person)s did not hear %(person)s"
        ),
    ),
    "gap_in_years": Message(
        "against",
        mark_translatable(
            "The chain is broken: by their dates, %(student_person)s (d. %(student_died)s) cannot"
            " have heard %(person)s (d. %(died)s)"
        ),
    ),
    "known_gap": Message(
        "against",
        mark_translatable(
            "The link from %(person)s to %(student_person)s is marked as broken in the Lidwa "
            "encyclopedia"
        ),
    ),
    "gap_in_generations": Message(
        "against",
        mark_translatable(
            "The chain is broken: %(student_person)s is of a generation too late to have met "
            "%(person)s"
        ),
    ),
    "after_confusion": Message(
        "against",
        mark_translatable(
            "%(student_person)s heard %(person)s after his memory had become confused"
        ),
    ),
    "mudallis": Message(
        "against",
        mark_translatable(
            "%(student_person)s, in tier %(count)s of Ibn Hajar's mudallisun, does not say that "
            "he heard %(person)s, and may conceal a link"
        ),
    ),
    "unidentified": Message(
        "note", mark_translatable("%(person)s could not be identified, so his rank is not known")
    ),
    "unranked": Message("note", mark_translatable("The register has no verdict on %(person)s")),
    "disputed_companion": Message(
        "note",
        mark_translatable(
            "It is disputed whether %(person)s heard the Prophet, so the chain may be mursal"
        ),
    ),
    "doubtful_link": Message(
        "note",
        mark_translatable(
            "The reading of the chain at %(person)s is doubtful: a name was probably missed or "
            "mistaken"
        ),
    ),
    "bypass": Message(
        "for",
        mark_translatable(
            "%(citation)s has this wording by a sound route that bypasses each fault of this chain"
        ),
    ),
    "weak_bypass": Message(
        "for",
        mark_translatable(
            "%(citation)s has this wording by a route that bypasses each fault of this chain, "
            "though it has a weakness of its own"
        ),
    ),
    "all_sound": Message(
        "for",
        mark_translatable(
            "Every narrator is sound, and the least of them is %(person)s, ranked %(rank)s"
        ),
    ),
    "weakest": Message(
        "note", mark_translatable("The weakest narrator is %(person)s, ranked %(rank)s")
    ),
    "dissent": Message("note", mark_translatable("The critics disagree about %(person)s")),
    "listed_only": Message(
        "note",
        mark_translatable(
            "Ibn Hibban lists %(person)s among the trustworthy, which alone is no praise"
        ),
    ),
    "bad_memory": Message("against", mark_translatable("%(person)s had a poor memory")),
    "unnamed_companion": Message(
        "note", mark_translatable("The Companion is unnamed, which is no defect")
    ),
    "connected": Message(
        "for",
        mark_translatable(
            "The chain is connected: each student says, here or in other hadith, that he heard "
            "his teacher, or a Sahih uses the link"
        ),
    ),
    "seems_connected": Message(
        "for",
        mark_translatable(
            "The chain seems connected: hearing is attested for %(count)s of its %(total)s "
            "narrators, and the rest fit by dates and by other hadith or places"
        ),
    ),
    "link_unknown": Message(
        "note", mark_translatable("Nothing here shows whether %(student_person)s met %(person)s")
    ),
    "before_confusion": Message(
        "for",
        mark_translatable("%(student_person)s heard %(person)s before his memory became confused"),
    ),
    "lone_route": Message(
        "against",
        mark_translatable(
            "An indication of irregularity: %(student_person)s alone gives this route from "
            "%(person)s, and %(count)s sounder students give another, as in %(citation)s"
        ),
    ),
    "stops_short": Message(
        "against",
        mark_translatable(
            "An indication of a hidden defect: another route through %(person)s stops short of "
            "the Prophet or lacks the Companion, as in %(citation)s"
        ),
    ),
    "in_sahih": Message(
        "for", mark_translatable("A parallel from the same source is in %(citation)s")
    ),
    "witness": Message(
        "for", mark_translatable("An acceptable record of this wording is %(citation)s")
    ),
    "route_count": Message(
        "for",
        mark_translatable(
            "This wording has %(count)s other independent routes, which differ in the Companion "
            "or in his student"
        ),
    ),
    "only_route": Message(
        "against", mark_translatable("Every parallel that was found shares a fault of this chain")
    ),
    "no_parallel": Message(
        "note", mark_translatable("No other narration of these words was found in the collections")
    ),
    "not_raised": Message(
        "note",
        mark_translatable("The report seems to stop at %(person)s and not to reach the Prophet"),
    ),
    "best_of": Message(
        "note",
        mark_translatable("These reasons are for chain %(count)s, the soundest of %(total)s"),
    ),
    "not_in_books": Message(
        "note",
        mark_translatable(
            "No collection has this text with this chain, so the chain is taken on trust"
        ),
    ),
}
