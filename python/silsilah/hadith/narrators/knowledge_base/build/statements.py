"""Locates the critics' verdicts within the prose of the Lisan and the Ta'jil."""

import re
from collections.abc import Iterator

import polars as pl

from silsilah.hadith.narrators.criticism.terms import parse_verdicts, starts_with_term
from silsilah.hadith.schema import Rank

CRITICS = {
    "Ibn Abi Hatim": "ا?بن أب[يى] حاتم",
    "Abu Hatim": "أبو حاتم",
    "Abu Zur'a": "أبو زرعة",
    "Abu Dawud": "أبو داود",
    "Abu Nu'aym": "أبو نعيم",
    "Abu Ahmad al-Hakim": "أبو أحمد الحاكم",
    "Ahmad ibn Hanbal": "(?:الإمام )?أحمد(?: بن حنبل)?(?! بن)",
    "Yahya al-Qattan": "يحيى (?:بن سعيد )?القطان|يحيى بن سعيد",
    "Yahya ibn Ma'in": "(?:يحيى )?ا?بن معين|يحيى(?! بن)",
    "Ibn al-Madini": "(?:علي )?ا?بن المديني",
    "al-Bukhari": "البخاري",
    "Muslim": "مسلم(?! بن)",
    "Shu'ba": "شعبة",
    "al-Tirmidhi": "الترمذي",
    "al-Nasa'i": "النسائي",
    "al-Daraqutni": "الدارقطني",
    "Ibn Hibban": "ا?بن حبان",
    "Ibn Adi": "ا?بن عدي",
    "al-Uqayli": "العقيلي",
    "al-Azdi": "(?:أبو الفتح )?الأزدي",
    "al-Ijli": "العجلي",
    "al-Saji": "الساجي",
    "al-Hakim": "الحاكم",
    "al-Khatib": "الخطيب",
    "al-Bayhaqi": "البيهقي",
    "al-Dhahabi": "الذهبي",
    "al-Husayni": "الحسيني",
    "al-Fallas": "الفلاس",
    "al-Juzajani": "الجوزجاني|السعدي",
    "al-Barqani": "البرقاني",
    "al-Khalili": "الخليلي",
    "Ibn Sa'd": "ا?بن سعد",
    "Ibn Yunus": "ا?بن يونس",
    "Ibn Hazm": "ا?بن حزم",
    "Ibn al-Qattan": "ا?بن القطان",
    "Ibn al-Jawzi": "ا?بن الجوزي",
    "Ibn Asakir": "ا?بن عساكر",
    "Ibn Manda": "ا?بن مند[هة]",
    "Ibn Abd al-Barr": "ا?بن عبد البر",
    "Maslama ibn Qasim": "مسلمة(?: بن قاسم)?",
}
"""A regex for the Arabic name of each critic."""
_CRITIC = "|".join(CRITICS.values())
_CRITIC_GROUPS = re.compile("|".join(rf"\b({pattern})\b" for pattern in CRITICS.values()))
# A verdict runs to the end of its sentence or, in unpunctuated text, to the next statement.
_CLAUSE = (
    r"(?:(?! (?:و?قال|قلت|و?ذكره?|و?روى|و?عنه|وأخرج|انتهى|حدثنا|و?مات|ثم)\b)[^.\n:,]){3,90}"
    r"(?<=\w)\b"
)
_ANCHORS = [
    re.compile(rf"(?=\b[وف]?قال (?P<critic>[^.\n:]{{0,50}}): ?(?P<verdict>{_CLAUSE}))"),
    re.compile(rf"(?=\bو?قال (?P<critic>{_CRITIC}) (?P<verdict>{_CLAUSE}))"),
    re.compile(
        rf"\bو?(?P<verdict>(?:ضعفه|كذبه|اتهمه|وثقه|لينه|ذكره) (?P<critic>{_CRITIC})"
        r"(?: في (?:الثقات|الضعفاء)| بالكذب| بالوضع)?)\b"
    ),
]
_SENTENCE = re.compile(rf"(?:^|[.\n])\s*(?:قلت: )?(?P<verdict>{_CLAUSE})")
_UNPUNCTUATED_VERDICT = re.compile(r"\b(?P<verdict>مجهول|لا يعرف|لا يدرى من هو|له صحبة|صحابي)\b")
_REFUTATION = re.compile("كافرا|لا صحبة له|ليست له صحبة")
_FILLER = re.compile(r"(?:(?:و?كان|و?هو|شيخ|رجل|عندي|رافضي|شيعي|وهذا شيخ|حافظا?|شيخا) )*")
# Al-Dhahabi's way to name the culprit of a forged report, in the opening of an entry.
_SUSPICION = re.compile(
    r"\b(?P<verdict>(?:بخبر|بحديث|بأحاديث|بنسخة|خبرا|حديثا|أحاديث|نسخة) (?:موضوع[ةا]?|كذب"
    r"|مكذوب[ةا]?)"
    r"|ب?الموضوعات(?= عن)|(?<=الثقات )ب?الموضوعات|(?<=يروي )الموضوعات|بموضوعات|(?:ف?هو|لعله"
    r"|كأنه) (?:آفته|الآفة|المتهم به))\b"
)
_FALSE_REPORT = re.compile(r"\b(?P<verdict>(?:بخبر|بحديث|خبرا|حديثا) باطلا?|بالبواطيل|بالأباطيل)\b")
# Al-Dhahabi opens an entry with his own praise, or the mark صح, when he rejects the criticism.
_ENDORSEMENT = re.compile(
    r"^(?:(?!قال|ليس|غير|\bلا\b|\bلم\b|\bعن\b|\bروى\b).){0,130}?\b(?P<verdict>(?:ال)?(?:ثبت"
    r"|ثقة|صدوق)|^صح)\b",
    re.DOTALL,
)
_OPENING_CHARACTERS = 260
_IMPLIED_GLOSSES = {
    Rank.TRUTHFUL: "sound, in the author's own judgement",
    Rank.ABANDONED: "transmitted a false report",
    Rank.ACCUSED: "transmitted a forged report",
}
_MIN_ACCUSATION_SHARE = 0.3


def find_statements(entries: pl.DataFrame, *, is_punctuated: bool) -> pl.DataFrame:
    """Return each verdict's section, start, length, critic, wording, rank, english, is_implied."""
    rows = [
        (section, *statement)
        for section, text, body in entries.select("section", "text", "body").iter_rows()
        for statement in _scan_entry(text, body, is_punctuated)
    ]
    schema = {
        "section": pl.Int32,
        "start": pl.Int32,
        "wording": pl.String,
        "critic": pl.String,
        "implied_rank": pl.Int8,
    }
    statements = pl.DataFrame(rows, schema, orient="row")
    statements = statements.unique(["section", "start"], keep="first", maintain_order=True)
    implied_rank = pl.col("implied_rank")
    statements = statements.hstack(parse_verdicts(statements["wording"]).select("rank", "english"))
    return (
        statements.with_columns(
            # "He called him lax" is milder than the other reported verdicts of weakness.
            rank=pl.when(pl.col("wording").str.contains("^و?لينه"))
            .then(Rank.ACCEPTABLE)
            .otherwise(pl.coalesce(implied_rank, "rank"))
            .cast(pl.Int8),
            english=implied_rank.replace_strict(_IMPLIED_GLOSSES, default=pl.col("english")),
            length=pl.col("wording").str.len_chars().cast(pl.Int32),
            is_implied=implied_rank.is_not_null(),
        )
        .drop("implied_rank")
        .drop_nulls("english")
        .sort("section", "start")
    )


def find_critic(text: str, *, is_first: bool = False) -> str | None:
    """Return the English name of the first critic in `text`, or the last, as in "A from B"."""
    names = [list(CRITICS)[(match.lastindex or 1) - 1] for match in _CRITIC_GROUPS.finditer(text)]
    return names[0 if is_first else -1] if names else None


def _scan_entry(
    text: str, body: int, is_punctuated: bool
) -> Iterator[tuple[int, str, str | None, int | None]]:
    """Yield the offset, wording, critic and implied rank of each verdict on the entry's subject."""
    opening_end = body + _OPENING_CHARACTERS
    if is_punctuated and (endorsement := _ENDORSEMENT.match(text)):
        yield endorsement.start("verdict"), endorsement["verdict"], None, Rank.TRUTHFUL
    matches = [match for anchor in _ANCHORS for match in anchor.finditer(text, body)]
    if is_punctuated:
        # Later bare sentences are often about another narrator in a quoted chain.
        matches += [m for m in _SENTENCE.finditer(text) if body <= m.start() < opening_end]
    else:
        # An entry may quote a claim of companionship only to refute it.
        if not _REFUTATION.search(text):
            matches += _UNPUNCTUATED_VERDICT.finditer(text, body, opening_end)
    for match in matches:
        wording = match["verdict"]
        filler = _FILLER.match(wording)
        # "So-and-so is a liar" starts with another name, and "this hadith is false" with a noun.
        if starts_with_term(wording[filler.end() if filler else 0 :]) or starts_with_term(wording):
            critic = find_critic(match.groupdict().get("critic") or "")
            yield match.start("verdict"), wording, critic, None
    for pattern, rank in ((_SUSPICION, Rank.ACCUSED), (_FALSE_REPORT, Rank.ABANDONED)):
        if suspicion := pattern.search(text, body, opening_end):
            yield suspicion.start(), suspicion[0], None, rank


def summarize_ranks(statements: pl.DataFrame) -> pl.DataFrame:
    """Return a rank for each `narrator`: the median, unless accusations outweigh the praise."""
    rank, is_direct = pl.col("rank"), ~pl.col("is_implied")
    # A critic who does not know a narrator does not contradict one who does.
    is_informed = ~rank.is_in([Rank.OBSCURE, Rank.UNKNOWN])
    informed = rank.filter(is_informed)
    praise_count = (rank <= Rank.ERRING).sum()
    accusation_count = (rank >= Rank.ACCUSED).sum()
    is_accused = (accusation_count >= _MIN_ACCUSATION_SHARE * informed.len()) & (
        accusation_count > praise_count
    )
    is_liar = ((rank == Rank.LIAR) & is_direct).sum() * 2 >= informed.len()
    return (
        statements.drop_nulls("rank")
        .group_by("narrator")
        .agg(
            rank=pl.when((rank == Rank.COMPANION).all())
            .then(Rank.COMPANION)
            .when((~is_direct & (rank == Rank.TRUTHFUL)).any() & (accusation_count <= 1))
            .then(
                pl.when(praise_count * 3 >= informed.len())
                .then(Rank.TRUTHFUL)
                .otherwise(Rank.ERRING)
            )
            .when(is_accused)
            .then(pl.when(is_liar).then(Rank.LIAR).otherwise(Rank.ACCUSED))
            .when(praise_count * 2 > informed.len())
            .then(rank.filter(rank.is_between(Rank.FIRM, Rank.ERRING)).quantile(0.5, "higher"))
            .when((praise_count > 0) & (praise_count * 2 == informed.len()))
            .then(Rank.ERRING)
            .otherwise(pl.coalesce(informed.quantile(0.5, "lower"), rank.min()))
            .cast(pl.Int8)
        )
    )
