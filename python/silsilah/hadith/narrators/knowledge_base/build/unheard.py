"""Extracts "A did not hear B" from Jami' al-Tahsil and from the notes of the Taqrib."""

import math
import re
from collections.abc import Iterator
from enum import StrEnum

import polars as pl

from silsilah.hadith.narrators.knowledge_base.build.mentions import MentionFinder
from silsilah.hadith.narrators.knowledge_base.build.statements import find_critic
from silsilah.hadith.narrators.names.parts import SON, NameRole, split_arabic_name


class Claim(StrEnum):
    """What one statement says about a student's hearing of a teacher."""

    DENIED = "denied"
    QUALIFIED = "qualified"  # "It is said that he did not hear him", or "except three hadith".
    AFFIRMED = "affirmed"


_SUBJECT = r"(?P<subject>(?: (?!من\b)\w+){0,4}?)"
# The names follow these.
_DENIAL_BEFORE_NAMES = re.compile(
    rf"\b[وف]?(?:(?:لم يسمع|لم تسمع|ما سمع|(?:ما|لا) (?:أراه|أظنه|أعلمه) سمع){_SUBJECT} من"
    r"|(?:لا|لم|ولا) (?:يصح|يثبت|يعرف|نعرف|أعرف|نعلم|أعلم|يذكر) (?:(?:له|لها|ل\w+) )?"
    r"(?:ال)?سماع\w*(?: \w+)?? من"
    r"|لم [يت](?:درك|لق)|ما أراه (?:لقي|أدرك)|(?:أرسل|أرسلت|يرسل)(?: أيضا)? عن) "
)
# The names lie between "from" or "he saw" and one of these.
_NAMES_BEFORE_DENIAL = re.compile(r"\bو?(?:عن|رأى|أدرك) ")
_DENIAL_AFTER_NAMES = re.compile(
    r"(?:(?! (?:و?عن|و?روى|و?سمع|حديث|لقي)\b)[^\n]){0,48}?\b"
    r"(?:مرسلة?|مرسلا|مراسيل|و?لم [يت](?:سمع من|درك|لق)(?:ه|ها|هم|هما)|ولم يره)\b(?! إلا)"
)
_LIKEWISE = re.compile(r"\b(?:مرسل\w?|يدركه|يسمع منه)(?: \w+){0,4}? وكذلك عن ")
_AFFIRMATION = re.compile(
    r"(?<!لا )(?<!لم )(?<!ما )(?<!ولا )(?<!هل )(?<!أراه )(?<!أعلمه )(?<!أظنه )\b(?:(?:و?صح"
    r"|و?ثبت|و?صحح(?: \w+){1,3}|و?أثبت(?: \w+){1,4}) سماع\w*(?: \w+)?? من|(?:و?قد|بل) سمع"
    r"(?: \w+)?? من) "
)
_REBUTTAL = re.compile(
    r"(?: \w+){0,14}? قلت(?: \w+){0,7}? (?:في (?:الصحيحين|صحيح)|ثابتة|أخرج له (?:البخاري|مسلم))"
)
_HEDGE = re.compile(r"\b[وف]?(?:قيل|يقال|بعضهم|اختلف|زعم|يزعم|يقولون)\b(?! له)(?: \w+){0,3} ?$")
_EXCEPTION = re.compile(r"(?: شيئا)? (?:إلا|غير|سوى)\b")
_SINGLE_REPORT = re.compile(r" (?:هذا|حديث|حديثه|الحديث)\b")
_ASIDE = re.compile(r" رض[يى] الله (?:تعالى )?عن\w+| شيئا(?= ولا)| أيضا")
_CONJUNCTION = re.compile(r" (?:ولا من |ولا |وعن |ومن |و(?!قال|كان|هو|قد|لم|روى|ذلك))")
_TOKEN = re.compile(r"\w+")
_SPEAKER = re.compile(r"\bو?(?:قال|ذكر) ((?:\w+ ){1,4})")
_MAX_NAME_TOKENS = 9
_MAX_SPEAKER_DISTANCE = 160
# A link that the two Sahihs use this often is established, whatever one critic said of it.
_ESTABLISHED_SAHIH_COUNT = 20
_MIN_SHARE = 0.7
_LINK_WEIGHT = 30
_COMPANION_WEIGHT = 4
# A teacher died between these numbers of years before the student.
_DEATH_GAPS = (-25, 170)


def find_claims(entries: pl.DataFrame, finder: MentionFinder) -> pl.DataFrame:
    """Return student, teacher, claim, critic, section, start and length for each statement.

    `entries` has narrator, section, text and the offset of the `body`.
    """
    rows = []
    for student, section, text, body in entries.select(
        "narrator", "section", "text", "body"
    ).iter_rows():
        reader = _EntryReader(text.replace("\n", " "), student, finder)
        for teacher, claim, start, end in reader.read_claims(body):
            rows.append(
                (
                    student,
                    teacher,
                    claim.value,
                    reader.find_speaker(start, end),
                    section,
                    start,
                    end - start,
                )
            )
    schema = {
        **dict.fromkeys(["student", "teacher"], pl.Int64),
        **dict.fromkeys(["claim", "critic"], pl.String),
        **dict.fromkeys(["section", "start", "length"], pl.Int32),
    }
    return pl.DataFrame(rows, schema, orient="row")


def summarize_claims(claims: pl.DataFrame, sahih_links: pl.DataFrame) -> pl.DataFrame:
    """Return one row for each denied link, with its first denial and whether it is disputed.

    `sahih_links` has teacher, student and `sahih_count`, the hadith of the two Sahihs that use it.
    """
    claim, keys = pl.col("claim"), ["student", "teacher"]
    counts = claims.group_by(keys).agg(
        denial_count=(claim == Claim.DENIED).sum(), objection_count=(claim != Claim.DENIED).sum()
    )
    objections = pl.col("objection_count") + pl.col("sahih_count")
    return (
        claims.filter(claim != Claim.AFFIRMED)
        .sort(claim, pl.col("critic").is_null(), "source", "start")
        .unique(keys, keep="first", maintain_order=True)
        .join(counts, on=keys)
        .join(sahih_links, on=keys, how="left")
        .with_columns(pl.col("sahih_count").fill_null(0))
        .with_columns(is_disputed=objections >= pl.col("denial_count"))
        .filter(pl.col("sahih_count") < _ESTABLISHED_SAHIH_COUNT)
        .drop("claim", "objection_count")
        .sort(keys)
    )


class _EntryReader:
    """Reads the statements in the entry `text` about `student`."""

    def __init__(self, text: str, student: int, finder: MentionFinder) -> None:
        self._text, self._student, self._finder = text, student, finder

    def read_claims(self, body: int) -> Iterator[tuple[int, Claim, int, int]]:
        """Yield the teacher, the claim and the span of each statement after the offset `body`."""
        text = self._text
        for pattern in (_DENIAL_BEFORE_NAMES, _LIKEWISE):
            for match in pattern.finditer(text, body):
                if self._is_student(match.groupdict().get("subject") or ""):
                    for teacher, end in self._read_names(match.end()):
                        if not _SINGLE_REPORT.match(text, end):
                            yield teacher, self._classify(match.start(), end), match.start(), end
        for match in _NAMES_BEFORE_DENIAL.finditer(text, body):
            names = list(self._read_names(match.end()))
            # "From A from B" quotes a chain, in which the gap may be anywhere.
            is_chain = (
                " عن " in text[max(match.start() - 14, body) : match.start()] and match[0] == "عن "
            )
            if names and not is_chain and (denial := _DENIAL_AFTER_NAMES.match(text, names[-1][1])):
                claim = self._classify(
                    denial.end() - len(denial[0].split()[-1]),
                    denial.end(),
                    hedge_start=names[-1][1],
                )
                is_singular = denial[0].endswith(("ه", "ها"))
                for teacher, _ in names[-1:] if is_singular else names:
                    yield teacher, claim, match.start(), denial.end()
        for match in _AFFIRMATION.finditer(text, body):
            for teacher, end in self._read_names(match.end()):
                yield teacher, Claim.AFFIRMED, match.start(), end

    def find_speaker(self, start: int, end: int) -> str | None:
        """Return the critic last named as a speaker before `end`, if he is near `start`."""
        speakers = _SPEAKER.findall(self._text, max(start - _MAX_SPEAKER_DISTANCE, 0), end)
        return find_critic(speakers[-1], is_first=True) if speakers else None

    def _classify(self, start: int, end: int, hedge_start: int = 0) -> Claim:
        text = self._text
        is_hedged = _HEDGE.search(text, max(start - 40, hedge_start), start) or (
            hedge_start and "قيل" in text[hedge_start:end]
        )
        is_qualified = is_hedged or _EXCEPTION.match(text, end) or _REBUTTAL.match(text, end)
        return Claim.QUALIFIED if is_qualified else Claim.DENIED

    def _is_student(self, subject: str) -> bool:
        return self._finder.has_words(self._student, split_arabic_name(subject))

    def _read_names(self, offset: int) -> Iterator[tuple[int, int]]:
        """Yield each person in the list of names at `offset`, and the offset after the name."""
        while True:
            teacher, end = self._read_name(offset)
            if end == offset:
                return
            while aside := _ASIDE.match(self._text, end):
                end = aside.end()
            if teacher is not None:
                yield teacher, end
            if (conjunction := _CONJUNCTION.match(self._text, end)) is None:
                return
            offset = conjunction.end()

    def _read_name(self, offset: int) -> tuple[int | None, int]:
        tokens = list(_TOKEN.finditer(self._text, offset, offset + 10 * _MAX_NAME_TOKENS))
        words = [" ".join(split_arabic_name(token[0])) for token in tokens]
        if words[:1] == ["ابيه"]:
            return self._find_father(), tokens[0].end()
        end, holders = self._finder.match_longest(words, 0)
        if not holders and words and words[0].endswith("ا"):  # The accusative, as in "Anasan".
            end, holders = self._finder.match_longest([words[0][:-1], *words[1:]], 0)
        if not holders:
            return None, offset
        if words[end : end + 1] == [SON] or words[end : end + 1] == ["مولي"]:
            return None, offset  # The name continues, so its holders are namesakes.
        return self._choose_holder(holders), tokens[end - 1].end()

    def _find_father(self) -> int | None:
        finder = self._finder
        names = finder.get_words(self._student, NameRole.FATHER)
        grandfathers = finder.get_words(self._student, NameRole.GRANDFATHER)
        fathers = [
            teacher
            for teacher in finder.teachers[self._student]
            if names & finder.get_words(teacher, NameRole.GIVEN, NameRole.KUNYA)
            and (not grandfathers or grandfathers & finder.get_words(teacher, NameRole.FATHER))
        ]
        return fathers[0] if len(fathers) == 1 else None

    def _choose_holder(self, holders: list[int]) -> int | None:
        """Return the holder who is by far the likeliest, by fame, dates and recorded links."""
        finder, weights = self._finder, {}
        student_death = finder.people[self._student]["died_estimate"]
        for holder in set(holders) - {self._student}:
            person = finder.people[holder]
            if (
                student_death
                and person["died_estimate"]
                and not _DEATH_GAPS[0] <= student_death - person["died_estimate"] <= _DEATH_GAPS[1]
            ):
                continue
            weights[holder] = (
                math.pow(1 + finder.get_degree(holder), 1.5)
                * (_LINK_WEIGHT if holder in finder.teachers[self._student] else 1)
                * (_COMPANION_WEIGHT if person["layer"] == 1 else 1)
            )
        best = max(weights, key=weights.__getitem__, default=None)
        return (
            best
            if best is not None and weights[best] >= _MIN_SHARE * sum(weights.values())
            else None
        )
