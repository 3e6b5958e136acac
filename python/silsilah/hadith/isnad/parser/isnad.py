"""Rules for a mention inside an isnad. One that no rule decides goes to the rules of the report."""

from silsilah.hadith.isnad.connectors import Lead, Sequel
from silsilah.hadith.isnad.mentions import Marking
from silsilah.hadith.isnad.parser.peers import PEER_RULES
from silsilah.hadith.isnad.parser.report import REPORT_RULES
from silsilah.hadith.isnad.parser.rules import RuleSet
from silsilah.hadith.isnad.parser.state import (
    RECENT_SEGMENTS,
    Location,
    Mention,
    Outcome,
    ParserState,
)
from silsilah.hadith.isnad.segments import SEARCH_LIMIT, SHORTEST_CHAIN, Head
from silsilah.hadith.languages import NameKind, Token
from silsilah.hadith.schema import Route

ISNAD_RULES = RuleSet()
TERM_RULES = RuleSet()
"""For a mention after a term of transmission. The last of them always applies."""

_MAX_WORDS_BEFORE_TERM = 3
"""More ordinary words between a long chain and a bare "told us" are a short report."""


@ISNAD_RULES.add()
def skip_unbracketed_name(state: ParserState, mention: Mention) -> Outcome | None:
    """Where an editor brackets narrators, another name is a link only between two plain terms.

    Example: Telah menceritakan kepada kami [Musaddad] dari [Syu'bah] dan Abu Bakar dari [Anas]
    Chains:
        main: Musaddad < Syu'bah < Anas
    """
    if mention.marking != Marking.UNBRACKETED:
        return None
    name, after = mention.name, mention.after
    is_linked = (
        after.is_plain
        or name.kind is NameKind.RELATIVE
        or name.text in state.speakers.opening_compiler
    )
    is_name = name.is_certain or state.last_index == mention.index - 1
    if mention.before.is_plain and is_linked and is_name:
        return None
    speaks = mention.lead != Lead.WORDING and (mention.lead == Lead.SAID or after.is_quoted)
    return (state.recall_narrator(mention.index) if speaks else None) or Outcome.SKIPPED


@ISNAD_RULES.add(Lead.WORDING, Lead.GLOSS)
def skip_wording_owner(state: ParserState, mention: Mention) -> Outcome | None:
    """ "The wording is A's" is no link: the chain continues from where it stood.

    Example: حدثنا مسدد وهناد واللفظ لمحمد بن بشار عن هشيم عن قتادة قال كذا
    Chains:
        main: مسدد < هشيم < قتادة
        main: هناد < هشيم < قتادة
    """
    has_term = mention.before.ends_with(Token.FROM) or (
        mention.is_bracketed and mention.after.passes_on
    )
    if has_term and not state.find_narrator(mention.index):
        return TERM_RULES.apply(state, mention)
    levels = state.segment.levels
    state.recalled = Location(state.segment, len(levels) - 1, levels[-1][-1])
    return Outcome.CONSUMED


@ISNAD_RULES.add(Lead.AND)
def read_name_after_comma(state: ParserState, mention: Mention) -> Outcome | None:
    """A bracketed name after only a comma is a speaker or a person of the story, unless listed.

    Example: Telah menceritakan kepada kami [Musaddad] dari [Syu'bah] dari [Qatadah], [Anas] shalat
    Chains:
        main: Musaddad < Syu'bah < Qatadah < Anas
    """
    if not mention.before.equals(Token.LIST_SEPARATOR):
        return None
    after = mention.after
    if after.sequel != Sequel.NONE and state.recall_narrator(mention.index):
        return Outcome.CONSUMED
    if after.passes_on or after.lead == Lead.AND or Token.BOTH_SAID in after.tokens[:2]:
        return None
    return REPORT_RULES.apply(state, mention) or Outcome.SKIPPED


@ISNAD_RULES.add(Lead.AND, Lead.OR, Lead.FROM)
def read_coordinated_name(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A and B", "A or B" and "from A and from B" go to the rules for peers.

    Example: حدثنا مسدد عن شعبة عن قتادة وعن ثابت عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: مسدد < شعبة < ثابت < أنس
    """
    if mention.lead == Lead.FROM and not mention.before.is_coordinated:
        return None
    return PEER_RULES.apply(state, mention)


@ISNAD_RULES.add(Lead.TOLD, Lead.FROM, Lead.HEARD, Lead.CITED)
def read_name_after_term(state: ParserState, mention: Mention) -> Outcome | None:
    """A name after a term of transmission goes to the rules for terms.

    Example: حدثنا مسدد وهناد جميعا عن زنجويه عن أنس قال كذا
    Chains:
        main: مسدد < زنجويه < أنس
        main: هناد < زنجويه < أنس
    """
    if mention.lead == Lead.CITED and not mention.before.ends_with(Token.FROM):
        return None
    return TERM_RULES.apply(state, mention)


@ISNAD_RULES.add(excluding=Lead.THAT)
def read_speaker(state: ParserState, mention: Mention) -> Outcome | None:
    """ "A said" names again a narrator of the chain, or opens a route that is only cited.

    Example: حدثنا مسدد وهناد قال مسدد حدثنا الليث عن نافع عن ابن عمر قال كذا
    Chains:
        main: مسدد < الليث < نافع < ابن عمر
        main: هناد < الليث < نافع < ابن عمر
    """
    before, after, segment = mention.before, mention.after, state.segment
    if not (
        mention.lead in (Lead.SAID, Lead.THEN_SAID)
        or after.is_quoted
        or (mention.is_bracketed and before.word_count <= 1)
    ):
        return None
    may_be_earlier = (
        before.is_coordinated
        or state.has_reached_companion(segment)
        or state.segments[-2:][0].is_interrupted
    )
    if state.recall_narrator(mention.index, RECENT_SEGMENTS if may_be_earlier else 1):
        return Outcome.CONSUMED
    if not after.passes_on:
        return None
    levels = segment.levels
    if before.is_coordinated and len(levels) > 1 and not before.starts_with(Token.SAID):
        return state.start_segment([[mention.index]], Route.SUSPENDED, Head.SPEAKER, True)
    # One of several teachers, under a name that is not recognized.
    return Outcome.CONSUMED if len(levels) == 1 and len(levels[0]) > 1 else None


@ISNAD_RULES.add(Lead.SAID)
def skip_name_supplement(state: ParserState, mention: Mention) -> Outcome | None:
    """In "from A (B said: son of C)" the teacher B only completes A's name.

    Example: حدثنا موسى بن داود وهناد عن يعلى عن وكيع قال موسى ابن عدس عن أبي رزين قال كذا
    Chains:
        main: موسى بن داود < يعلى < وكيع < أبو رزين
        main: هناد < يعلى < وكيع < أبو رزين
    """
    units = mention.name.units
    teachers = [
        index
        for segment in state.segments[-RECENT_SEGMENTS:]
        for index in segment.levels[0][:SEARCH_LIMIT]
    ]
    if len(teachers) == 1 or len(units) == 1 or mention.after.lead == Lead.TOLD:
        return None
    is_teacher = any(state.names[index].units[:1] == units[:1] for index in teachers)
    return Outcome.CONSUMED if is_teacher and not mention.name.is_companion else None


@ISNAD_RULES.add(Lead.SAID, Lead.THAT)
def link_subject_of_verb(state: ParserState, mention: Mention) -> Outcome | None:
    """In "that A told him" and "A said: B told me" the term follows the name.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أن زرارة بن أوفى قال حدثني عمر قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس < زرارة بن أوفى < عمر
    """
    name, after = mention.name, mention.after
    # An unlisted word or "a man" after "said" is more likely the first word of the report.
    is_name = (name.is_certain and name.is_named) or (
        state.names[mention.index + 1].is_certain and after.lead != Lead.HEARD
    )
    relates = (
        after.sequel == Sequel.TELLS
        or (is_name and state.leads_to_narrator(mention))
        or name.text in state.speakers.opening_compiler
    )
    return state.append_link(mention.index) if name.is_plausible and relates else None


@ISNAD_RULES.add(Lead.NONE)
def link_object_of_verb(state: ParserState, mention: Mention) -> Outcome | None:
    """In "A heard B" and "I read to A: B" the two names follow the verb with nothing between them.

    Example: قرأت على عبد الرحمن: مالك عن نافع عن ابن عمر قال كذا
    Chains:
        main: عبد الرحمن < مالك < نافع < ابن عمر
    """
    previous_index = mention.index - 1
    if mention.before.tokens or state.last_index != previous_index or not mention.name.is_certain:
        return None
    has_verb = state.connectors[previous_index].ends_with(Token.HEARD, Token.READ_TO)
    return state.append_link(mention.index) if has_verb and mention.after.sequel else None


@ISNAD_RULES.add(Lead.NONE)
def skip_name_without_term(state: ParserState, mention: Mention) -> Outcome | None:
    """A name with no term before it only describes the narrator before it.

    Example: حدثنا مسدد عن شعبة عن قتادة وكان جارا لزيد بن ثابت عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    return None if mention.is_bracketed else Outcome.SKIPPED


@TERM_RULES.add()
def skip_topic(state: ParserState, mention: Mention) -> Outcome | None:
    """An unlisted word after عن is a topic, unless a chain or a report follows it.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس عن صيام يوم عرفة
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    name, after = mention.name, mention.after
    if name.is_certain or after.passes_on:
        return None
    is_possible = name.is_plausible and not state.word_count
    is_followed = after.sequel or after.can_follow_teacher or after.opens_with_prophet
    is_link = is_possible and is_followed and not state.has_reached_companion(state.segment)
    return None if is_link else Outcome.SKIPPED


@TERM_RULES.add(Lead.HEARD)
def skip_overheard_person(state: ParserState, mention: Mention) -> Outcome | None:
    """Someone who is heard, and neither speaks nor relates, belongs to the story.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس أنه سمع رجلا يلبي بالحج
    Chains:
        main: مسدد < شعبة < قتادة < أنس
    """
    if mention.after.sequel != Sequel.NONE or mention.is_bracketed:
        return None
    name = mention.name
    is_in_story = not name.is_named or (state.tail.is_companion and not name.may_be_companion)
    return Outcome.SKIPPED if is_in_story else None


@TERM_RULES.add(Lead.CITED)
def open_cited_route(state: ParserState, mention: Mention) -> Outcome | None:
    """ "And it is related from A" after a chain opens a suspended route.

    Example: حدثنا مسدد عن شعبة عن قتادة عن أنس وروي عن ثابت عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        suspended: ثابت < أنس
    """
    is_new = mention.before.is_coordinated or state.tail.may_be_companion
    return state.start_segment([[mention.index]], Route.SUSPENDED) if is_new else None


@TERM_RULES.add(excluding=Lead.FROM)
def switch_without_mark(state: ParserState, mention: Mention) -> Outcome | None:
    """ "And A told us" in mid-chain starts another branch, although no ح marks it.

    Example: حدثنا مسدد عن شعبة عن قتادة وحدثنا هناد عن سعيد عن قتادة عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < قتادة < أنس
        main: هناد < سعيد < قتادة < أنس
    """
    before = mention.before
    if not before.is_coordinated or state.last_index != state.segment.levels[-1][-1]:
        return None
    if not before.starts_with(Token.AND, Token.SAID, Token.WORD):
        return None
    # In "A said: and B told me" the quoted words are A's, so B is his source.
    is_quoted = before.is_quoted or state.connectors[state.last_index].lead == Lead.SAID
    head = Head.QUOTED if is_quoted else Head.ADDED
    return state.start_segment([[mention.index]], Route.MAIN, head, True)


@TERM_RULES.add(Lead.TOLD)
def return_to_compiler(state: ParserState, mention: Mention) -> Outcome | None:
    """A bare "A told us" is the compiler again, after a cited route or a short report.

    Example: وروى وكيع عن الأعمش عن أبي صالح حدثنا بذلك هناد حدثنا وكيع
    Chains:
        main: هناد < وكيع < الأعمش < أبو صالح
    """
    before, segment = mention.before, state.segment
    if before.is_quoted:
        return None
    length = len(segment.levels)
    follows_citation = segment.route is Route.SUSPENDED and (
        Token.THAT_REPORT in before.tokens
        or state.tail.may_be_companion
        or (before.word_count and length > 1)
    )
    follows_report = (
        state.word_count > _MAX_WORDS_BEFORE_TERM
        and length > SHORTEST_CHAIN
        and mention.after.is_plain
    )
    is_new = follows_citation or follows_report
    return state.start_segment([[mention.index]], Route.MAIN) if is_new else None


@TERM_RULES.add()
def restart_after_companion(state: ParserState, mention: Mention) -> Outcome | None:
    """A later narrator after a Companion cannot be his source, and starts another branch.

    Example: حدثنا مسدد عن قتادة عن أنس حدثنا هناد عن وكيع عن ابن عمر قال كذا
    Chains:
        main: مسدد < قتادة < أنس
        main: هناد < وكيع < ابن عمر
    """
    if not mention.after.passes_on or mention.name.may_be_companion:
        return None
    if not state.has_reached_companion(state.segment, certainly=True):
        return None
    before, levels = mention.before, [[mention.index]]
    if mention.lead == Lead.TOLD and not before.is_quoted:
        return state.start_segment(levels, Route.MAIN, Head.TEACHER, True)
    if before.is_plain:
        return None
    return state.start_segment(levels, state.segment.route, Head.MIDDLE, not before.word_count)


@TERM_RULES.add()
def restate_after_aside(state: ParserState, mention: Mention) -> Outcome | None:
    """After an aside, the last link may be said again under another form of his name.

    Example: حدثنا مسدد عن شعبة عن حميد وقال غيره عن حميد بن هلال عن أنس قال كذا
    Chains:
        main: مسدد < شعبة < حميد بن هلال < أنس
    """
    before, levels = mention.before, state.segment.levels
    follows_aside = (
        before.word_count
        or Token.OTHERS in before.tokens
        or not state.last_index == levels[-1][-1] == mention.index - 1
    )
    return state.restate_link(mention.index) if follows_aside and len(levels) > 1 else None


@TERM_RULES.add()
def link_after_term(state: ParserState, mention: Mention) -> Outcome:
    """Otherwise the name after a term of transmission is the next link.

    Example: حدثنا مسدد وهناد قالا حدثنا زنجويه بهذا
    Chains:
        main: مسدد < زنجويه
        main: هناد < زنجويه
    """
    return state.append_link(mention.index)
