"""Rules that settle the kind of an ambiguous Arabic word by its neighbours."""

from silsilah.hadith.languages.tokens import Selection, Token, TokenArray, compile_matcher

_NAME_WORDS = "GIVEN_NAME LABEL SON FATHER_OF ABD ALLAH DHU TITLE NAME_OR_PARTICLE WORD VERB"
_NAME_OPENINGS = "GIVEN_NAME BYNAME FATHER_OF ABD SON NAME_OR_PARTICLE"
_LONGEST_NAME = 16
"""Tokens. A late name with kunya, four ancestors and nisbas stays below this."""
_LONGEST_CIRCUMSTANCE = 24
"""Tokens of a place and a date that is written in words."""

_TITLES = compile_matcher(
    f"""
    ([WORD VERB GIVEN_NAME]? TITLE) ([WORD VERB GIVEN_NAME DEFINITE_NOUN UNNAMED FILLER]? TITLE)*
    UNNAMED? (?=[{_NAME_OPENINGS}])
    """
)
_TEACHER = compile_matcher(f"[TOLD ANA ABNA] [{_NAME_WORDS} FILLER AND THAT_IS ASSOCIATE]+ $")
_CIRCUMSTANCE = compile_matcher(
    f"""
    [^TERM SPEECH ANA ABNA SWITCH PROPHET THAT END]{{1,{_LONGEST_CIRCUMSTANCE}}}?
    (?= [TERM SPEECH ANA ABNA SWITCH THAT] | AND [TOLD ANA {_NAME_OPENINGS}])
    """
)


def skip_titles(tokens: TokenArray) -> None:
    """Ignore the titles before a name: أخبرنا الشيخ الإمام ضياء الدين أبو عبد الله."""
    titles = Selection(tokens, "TITLE")
    openers = "TOLD ANA AND READ_TO HEARD"
    is_first = titles.follows(openers)
    is_second = titles.has(-2, "TOLD") & titles.follows("WORD VERB")
    if is_first.any() or is_second.any():
        kinds = tokens.tobytes()
        for start in [*titles.indices[is_first], *titles.indices[is_second] - 1]:
            if match := _TITLES.match(kinds, start):
                tokens[start : match.end()] = Token.FILLER
    tokens[titles.indices[tokens[titles.indices] == Token.TITLE]] = Token.DEFINITE_NOUN


def skip_circumstances(tokens: TokenArray) -> None:
    """Ignore the place, date and manner of a hearing: حدثنا فلان ببغداد سنة ثلاثمائة حدثنا."""
    openings = Selection(tokens, "CIRCUMSTANCE")
    kinds = tokens.tobytes() if len(openings.indices) else b""
    tokens[openings.indices] = Token.STOP_WORD
    for start in openings.indices.tolist():
        name_stop = start - (kinds[start - 1] in (Token.READ_TO, Token.LICENSED))
        match = _CIRCUMSTANCE.match(kinds, start)
        if match and _TEACHER.search(kinds, max(0, name_stop - 2 * _LONGEST_NAME), name_stop):
            span = tokens[start : match.end()]
            span[(span != Token.READ_TO) & (span != Token.LICENSED)] = Token.FILLER


def resolve_split_name(tokens: TokenArray) -> None:
    """One edition prints مالك as two words: عن ما لك بن أنس."""
    words = Selection(tokens, "SPLIT_NAME")
    is_name = words.follows("TERM ANA SON FATHER_OF") | words.precedes("BIN")
    words.assign(Token.GIVEN_NAME, where=is_name, otherwise=Token.STOP_WORD)


def resolve_ana(tokens: TokenArray) -> None:
    """أنا is "informed us" only between two narrators of an isnad, and "I" elsewhere."""
    words = Selection(tokens, "ANA")
    follows_said = words.follows("SAID")
    is_term = words.follows(
        "GIVEN_NAME WORD VERB LABEL ALLAH ABI SAID BOTH_SAID AND SWITCH END READ_TO LICENSED"
    ) | (words.follows("FILLER NAME_OR_PARTICLE") & ~words.has(-2, "PROPHET"))
    is_term &= ~(follows_said & words.has_within(range(-1, -4, -1), "PROPHET"))
    has_next_term = words.has_within(range(2, _LONGEST_NAME), "TERM ASKED ANA THAT SWITCH")
    is_term &= has_next_term | (~follows_said & words.has(2, "SAID"))
    is_term &= words.precedes(_NAME_OPENINGS) | (
        words.precedes("WORD DEFINITE_NOUN NISBA") & words.has(2, "BIN TOLD FROM ANA")
    )
    words.assign(Token.INFORMED_US, where=is_term, otherwise=Token.STOP_WORD)


def resolve_abna(tokens: TokenArray) -> None:
    """ابنا is "the two sons of" after "A and B", and else short for "informed us"."""
    words = Selection(tokens, "ABNA")
    follows_pair = words.has(-2, "AND") | (words.has(-2, "ABD KUNYA") & words.has(-3, "AND"))
    words.assign(Token.IBN, where=follows_pair, otherwise=Token.INFORMED_US)


def resolve_ubayy(tokens: TokenArray) -> None:
    """أبي before "son of" is the name Ubayy."""
    words = Selection(tokens, "ABI")
    words.assign(Token.GIVEN_NAME, where=words.precedes("BIN"))


def resolve_name_or_particle(tokens: TokenArray) -> None:
    """علي is Ali or "on", and مرة is Murra or "once"."""
    words = Selection(tokens, "NAME_OR_PARTICLE")
    is_name = words.precedes("BIN") | words.follows(
        "TERM READ_TO WROTE_TO ASKED THAT SAID THAT_IS THEN_SAID SON FATHER_OF TO"
    )
    is_name |= words.follows("AND OR") & words.precedes(
        "TOLD FROM BOTH_SAID BOTH_OF_THEM ALL_OF_THEM AND NISBA"
    )
    words.assign(Token.GIVEN_NAME, where=is_name, otherwise=Token.STOP_WORD)


def resolve_bare_abd(tokens: TokenArray) -> None:
    """عبد with no divine name is a name of its own: عبد بن حميد, عبد الرحمن بن عبد."""
    words = Selection(tokens, "ABD")
    is_father = words.follows("SON") & words.precedes("SAID FROM THAT")
    words.assign(Token.GIVEN_NAME, where=words.precedes("BIN TOLD") | is_father)


def resolve_dhu(tokens: TokenArray) -> None:
    """ذو opens a name after a term of transmission or "son of": عن ذي الجوشن."""
    words = Selection(tokens, "DHU")
    is_name = words.follows("TERM SON") | words.has(2, "POSTPOSED")
    is_name |= words.follows("GIVEN_NAME") & words.has(2, "TERM SAID") & words.has(-2, "TERM SON")
    is_name &= words.precedes("GIVEN_NAME LABEL WORD VERB")
    words.assign(Token.WORD, where=~is_name)


def resolve_associate(tokens: TokenArray) -> None:
    """امرأة between two names is "the wife of"."""
    words = Selection(tokens, "UNNAMED")
    is_associate = words.follows("GIVEN_NAME") & words.precedes("GIVEN_NAME ABD ABI")
    words.assign(Token.ASSOCIATE, where=is_associate)


def resolve_whoever(tokens: TokenArray) -> None:
    """من after a term of transmission is "one who": حدثني من سمع أنسا."""
    words = Selection(tokens, "AMONG")
    has_clause = words.precedes("HEARD ASKED POSTPOSED WORD VERB STOP_WORD")
    words.assign(Token.WHOEVER, where=words.follows("TOLD FROM") & has_clause)


def resolve_unnamed_associate(tokens: TokenArray) -> None:
    """An associate of nobody named is an unnamed narrator: عن عم له."""
    words = Selection(tokens, "ASSOCIATE IBN PEOPLE")
    is_alone = ~words.has(0, "PEOPLE") & words.precedes("STOP_WORD TOLD FROM SAID THAT TOLD_HIM")
    is_described = ~words.has(0, "IBN") & words.precedes("WORD DEFINITE_NOUN")
    words.assign(Token.UNNAMED, where=words.follows("TOLD FROM") & (is_alone | is_described))


def resolve_several_unnamed(tokens: TokenArray) -> None:
    """غير واحد between two terms of transmission is a link: عن أيوب عن غير واحد عن طاوس."""
    words = Selection(tokens, "OTHERS")
    words.assign(
        Token.UNNAMED, where=words.follows("TOLD FROM") & words.precedes("FROM AMONG THAT")
    )


def resolve_my_father(tokens: TokenArray) -> None:
    """In حدثني أبي شداد بن أوس the word is "my father": a kunya would be أبو."""
    words = Selection(tokens, "ABI")
    is_relative = words.follows("TOLD") & words.precedes("GIVEN_NAME") & words.has(2, "BIN")
    words.assign(Token.RELATIVE, where=is_relative)


def reject_trailing_noun(tokens: TokenArray) -> None:
    """A noun after a name is a byname only if the isnad continues after it."""
    words = Selection(tokens, "DEFINITE_NOUN")
    precedes_prose = words.precedes("WORD STOP_WORD VERB AMONG TO END PROPHET UNNAMED")
    is_required = words.follows("FATHER_OF SON ABD DHU ASSOCIATE PEOPLE AMONG")
    words.assign(Token.WORD, where=precedes_prose & ~is_required)


def infer_names(tokens: TokenArray) -> None:
    """Any word is a name in a position that only a name can have."""
    words = Selection(tokens, "WORD DEFINITE_NOUN NISBA VERB")
    is_verb, is_nisba = words.has(0, "VERB"), words.has(0, "NISBA")
    is_noun = words.has(0, "DEFINITE_NOUN")
    precedes_term = words.precedes("TOLD FROM BOTH_SAID ALL_OF_THEM BOTH_OF_THEM POSTPOSED")
    is_name = words.follows("TOLD KUNYA") | words.precedes("BIN")
    is_name |= words.follows("FROM HEARD ABI") & precedes_term
    is_name |= ~is_verb & words.follows("FROM HEARD READ_TO WROTE_TO ABI BY_WAY_OF")
    is_name |= ~is_verb & words.follows("AND OR CITED SAID THAT") & precedes_term
    is_name |= (
        is_verb
        & words.follows("FROM HEARD THAT")
        & words.precedes("DEFINITE_NOUN NISBA ASSOCIATE FATHER_OF SAID")
    )
    is_name |= is_nisba & words.follows("AND OR THAT_IS CITED SAID THAT ASKED WORDING TO")
    is_name |= is_noun & words.follows("AND THAT_IS") & words.precedes("AND TOLD FROM")
    is_name &= ~(words.follows("FATHER_OF SON") & (is_noun | is_nisba)) & ~words.follows("DHU")
    words.assign(Token.INFERRED_NAME, where=is_name)
    words.assign(Token.LEADING_NISBA, where=is_name & is_nisba)


CONTEXT_RULES = (
    resolve_split_name,
    skip_titles,
    skip_circumstances,
    resolve_ana,
    resolve_abna,
    resolve_ubayy,
    resolve_name_or_particle,
    resolve_bare_abd,
    resolve_dhu,
    resolve_associate,
    resolve_whoever,
    resolve_unnamed_associate,
    resolve_several_unnamed,
    resolve_my_father,
    reject_trailing_noun,
    infer_names,
)
