"""Rules for whether someone who appears in the report is its source, or is only mentioned.

The teller is the earliest narrator so far. A Companion needs no source, and a later teller does.
"""

from silsilah.hadith.isnad.connectors import Lead, Sequel, Signal
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import Mention, Outcome, ParserState
from silsilah.hadith.languages import Token, compile_matcher

STORY_RULES = RuleSet()

_SCENE_WORDS = 12
"""A person within this many ordinary words of a story's start is part of its opening scene."""
_COMPANION_SCENE_WORDS = 25
"""The same for a Companion, who is a likelier source."""
_SUBJECT_WORDS = 2
"""The subject of a story's first sentence stands within this many ordinary words of its start."""
_FULL_NAME_UNITS = 3
"""As in "A son of B"."""
_USUAL_CHAIN_LENGTH = 5
"""Levels. The teller of a chain this long is probably a Companion, even if he is not recognized."""
_HEARS_PROPHET = compile_matcher("[^PROPHET]* SPEECH WORD{0,2} HEARD PROPHET")
_QUOTES_PROPHET = compile_matcher("[^PROPHET]* SPEECH WORD{0,2} [SAID THAT] PROPHET")
_NARRATING_RELATIONS = ("father", "grandfather")


def relates_onward(state: ParserState, mention: Mention) -> bool:
    """Return whether `mention` receives from the next, and is not a report's last word."""
    after = mention.after
    precedes_chain = after.lead == Lead.TOLD and not after.is_quoted
    if precedes_chain and mention.lead not in (Lead.SAID, Lead.CITED):
        return False
    return state.leads_to_narrator(mention)


def _opens_report(state: ParserState) -> bool:
    return not state.word_count and not state.signals & Signal.PROPHET


def _is_in_chain(state: ParserState, mention: Mention) -> bool:
    # A Companion's name may be part of a later narrator's: Ali, and Ali ibn Husayn.
    location = state.find_narrator(mention.index, 1)
    return location is not None and (
        not mention.name.may_be_companion or state.names[location.mention_index].may_be_companion
    )


def _record_source(state: ParserState, mention: Mention) -> Outcome:
    resumes_isnad = mention.lead != Lead.ASKED and relates_onward(state, mention)
    state.story_source_index = -1 if resumes_isnad else mention.index
    return Outcome.CONSUMED


def _link_source(state: ParserState, mention: Mention) -> Outcome:
    """Make the person the teller's source."""
    if _is_in_chain(state, mention):
        return Outcome.SKIPPED
    state.append_link(mention.index)
    return _record_source(state, mention)


def _link_second_source(state: ParserState, mention: Mention) -> Outcome:
    """Make the person a second source of the teller's student."""
    if _is_in_chain(state, mention):
        return Outcome.SKIPPED
    levels = state.segment.levels
    if mention.name.may_be_companion:
        levels[-1].append(mention.index)
    else:
        state.start_segment([*levels[:-1], [mention.index]], state.segment.route)
    return _record_source(state, mention)


@STORY_RULES.add()
def link_bracketed_source(state: ParserState, mention: Mention) -> Outcome | None:
    """An editor's brackets say that a person of the story is some kind of source.

    Example: Telah menceritakan kepada kami [Musaddad] dari [Syu'bah] dari [Qatadah] ia berkata:
        pada suatu hari datang [Zurarah] ke masjid
    Chains:
        main: Musaddad < Syu'bah < Qatadah < Zurarah
    """
    if not mention.is_bracketed:
        return None
    lead, has_prophet = mention.lead, state.signals & Signal.PROPHET
    has_term = lead in (Lead.TOLD, Lead.HEARD, Lead.FROM)
    if has_term or not state.tail.may_be_companion or _opens_report(state):
        return _link_source(state, mention)
    speaks = lead in (Lead.SAID, Lead.THEN_SAID) or mention.after.sequel == Sequel.QUOTES
    if state.story_source_index >= 0 or (has_prophet and speaks):
        return _link_second_source(state, mention)
    is_source = mention.name.may_be_companion or not has_prophet
    return _link_source(state, mention) if is_source else Outcome.SKIPPED


@STORY_RULES.add(Lead.THAT)
def link_teller_of_report(state: ParserState, mention: Mention) -> Outcome | None:
    """A report that opens with "that A told him" comes from A, named or not.

    Example: حدثنا مسدد عن شعبة عن قتادة أن زرارة قال إن رجلا حدثه أن النبي صلى
    Chains:
        main: مسدد < شعبة < قتادة < زرارة < رجل (text 1)
    """
    is_teller = mention.after.sequel == Sequel.TELLS and _opens_report(state)
    return _link_source(state, mention) if is_teller else None


@STORY_RULES.add()
def read_unnamed_person(state: ParserState, mention: Mention) -> Outcome | None:
    """Of the people without a name, only the father or grandfather of a later teller is a source.

    Example: حدثنا مسدد عن شعبة عن هشام بن عروة قال كان أبي يصلي
    Chains:
        main: مسدد < شعبة < هشام بن عروة < عروة
    """
    name = mention.name
    if name.is_named:
        return None if name.is_certain else Outcome.SKIPPED
    is_source = (
        name.relation in _NARRATING_RELATIONS
        and mention.lead != Lead.AND
        and state.word_count <= _SUBJECT_WORDS + 1
        and not state.signals & Signal.PROPHET
        and not state.tail.may_be_companion
    )
    return _link_source(state, mention) if is_source else Outcome.SKIPPED


@STORY_RULES.add(Lead.ASKED)
def skip_questioner(state: ParserState, mention: Mention) -> Outcome | None:
    """Someone who only questions the Prophet, or whom a Companion only meets, is no source.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس قال سأل معاذ بن جبل النبي عن الصلاة
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    after, is_first_hand = mention.after, state.tail.may_be_companion
    asks_prophet = after.starts_with(Token.PROPHET) and (
        is_first_hand or len(state.segment.levels) >= _USUAL_CHAIN_LENGTH
    )
    is_only_met = is_first_hand and len(mention.name.units) == 1 and not after.sequel
    return Outcome.SKIPPED if asks_prophet or is_only_met else None


@STORY_RULES.add(excluding=Lead.AND)
def link_witness(state: ParserState, mention: Mention) -> Outcome | None:
    """The last person named before "he said: I heard the Prophet" is the source.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس قال مررت على حابس بن سعد يصلي فقال سمعت النبي يقول
        كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس < حابس بن سعد
    """
    if state.signals & Signal.PROPHET or state.story_source_index >= 0:
        return None
    after = mention.after
    if not after.signals & Signal.PROPHET:
        return None
    is_witness = _HEARS_PROPHET.match(after.tokens) or (
        not state.tail.may_be_companion and _QUOTES_PROPHET.match(after.tokens)
    )
    return _link_source(state, mention) if is_witness else None


@STORY_RULES.add(Lead.TOLD)
def link_source_of_source(state: ParserState, mention: Mention) -> Outcome | None:
    """A source inside a story may go on to say "a Companion told me".

    Example: حدثنا مسدد عن شعبة عن قتادة قال لقيت ابن عمر فذكر النبي ثم قال حدثني عمر بن الخطاب قال
        كذا
    Chains:
        main: مسدد < شعبة < قتادة < ابن عمر < عمر بن الخطاب
    """
    is_told = mention.before.is_quoted and mention.name.is_companion
    if not is_told or (state.story_source_index < 0 and state.signals & Signal.PROPHET):
        return None
    if mention.name.matches(state.tail):
        return None
    state.append_link(mention.index)
    return _record_source(state, mention)


@STORY_RULES.add()
def read_story_of_companion(state: ParserState, mention: Mention) -> Outcome | None:
    """In a Companion's story only another Companion counts, and only if he speaks.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أن النبي صلى وقال أبو هريرة سمعت النبي يقول كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: مسدد < شعبة < قتادة < أبو هريرة
    """
    if not state.tail.may_be_companion:
        return None
    if not mention.name.may_be_companion:
        return Outcome.SKIPPED
    lead, sequel = mention.lead, mention.after.sequel
    has_prophet, has_source = state.signals & Signal.PROPHET, state.story_source_index >= 0
    is_first = _opens_report(state)
    is_also_asked = mention.before.is_coordinated and lead in (Lead.HEARD, Lead.ASKED)
    also_quotes = lead in (Lead.SAID, Lead.THEN_SAID) and sequel == Sequel.QUOTES and not is_first
    if (has_prophet or has_source) and (is_also_asked or also_quotes):
        return _link_second_source(state, mention)
    if has_prophet:
        return Outcome.SKIPPED
    speaks = lead in (Lead.SAID, Lead.ASKED, Lead.HEARD) or sequel in (Sequel.QUOTES, Sequel.SAYS)
    if is_first and speaks:
        is_only_met = lead == Lead.ASKED and has_source and not sequel
        is_source = lead != Lead.NONE and not is_only_met
    else:
        is_source = sequel == Sequel.TELLS or (
            sequel == Sequel.QUOTES and lead in (Lead.TOLD, Lead.SAID, Lead.THEN_SAID)
        )
    return _link_source(state, mention) if is_source else Outcome.SKIPPED


@STORY_RULES.add(Lead.NONE)
def replace_questioner(state: ParserState, mention: Mention) -> Outcome | None:
    """The person first taken for the source only went to a Companion, who is the true source.

    Example: حدثنا مسدد عن شعبة عن قتادة أن زرارة جاء إلى ابن عمر فقال كذا
    Chains:
        main: مسدد < شعبة < قتادة < ابن عمر
    """
    is_opening_scene = state.word_count < _SCENE_WORDS and not state.signals & Signal.PROPHET
    if state.story_source_index < 0 or not mention.name.may_be_companion or not is_opening_scene:
        return None
    # One who speaks or is heard tells the story himself.
    if state.connectors[state.story_source_index].lead in (Lead.SAID, Lead.HEARD, Lead.TOLD):
        return None
    if _is_in_chain(state, mention):
        return Outcome.SKIPPED
    state.segment.levels[-1] = [mention.index]
    return _record_source(state, mention)


@STORY_RULES.add()
def read_story_of_later_teller(state: ParserState, mention: Mention) -> Outcome | None:
    """A later teller's source is the first who is heard, asked or quoted, or else a Companion.

    Example: حدثنا مسدد عن شعبة عن قتادة قال كان ابن عمر يصلي
    Chains:
        main: مسدد < شعبة < قتادة < ابن عمر
    """
    name, lead, after = mention.name, mention.lead, mention.after
    is_first, word_count = _opens_report(state), state.word_count
    has_prophet = state.signals & Signal.PROPHET
    only_visits_prophet = (
        is_first and lead == Lead.THAT and after.opens_with_prophet and not after.sequel
    )
    if only_visits_prophet and not name.is_companion:
        return None
    is_heard = lead in (Lead.TOLD, Lead.HEARD)
    relates = after.sequel in (Sequel.QUOTES, Sequel.TELLS)
    if has_prophet:
        is_source = name.may_be_companion and (relates or is_heard)
    else:
        is_asked = lead == Lead.ASKED and word_count < _SCENE_WORDS and len(name.units) > 1
        answers = state.story_source_index < 0 and (is_asked or lead == Lead.THEN_SAID)
        is_source = (
            relates
            or is_heard
            or answers
            or (is_first and lead in (Lead.SAID, Lead.ASKED, Lead.THAT))
            or (name.may_be_companion and word_count < _COMPANION_SCENE_WORDS)
        )
    return _link_source(state, mention) if is_source else None


@STORY_RULES.add(excluding=Lead.AND)
def link_subject_of_story(state: ParserState, mention: Mention) -> Outcome | None:
    """A later teller's story that opens with a full name probably comes from that person.

    Example: حدثنا مسدد عن شعبة عن قتادة قال قدم هشام بن عامر البصرة فنهى عن الصرف
    Chains:
        main: مسدد < شعبة < قتادة < هشام بن عامر
    """
    is_subject = (
        len(mention.name.units) >= _FULL_NAME_UNITS
        and state.word_count <= _SUBJECT_WORDS
        and state.story_source_index < 0
        and not (state.signals & Signal.PROPHET or mention.after.opens_with_prophet)
    )
    if not is_subject:
        return None
    state.doubtful_mentions.add(mention.index)
    return _link_source(state, mention)
