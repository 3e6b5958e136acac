import polars as pl
import pytest

from silsilah.hadith.narrators.criticism.terms import parse_verdicts
from silsilah.hadith.schema import Rank

CASES = [  # verdict, rank, the paper's reliability and preservation
    ("صحابي جليل", Rank.COMPANION, "True", "True"),
    ("Shohabiyah", Rank.COMPANION, "True", "True"),
    ("ثِقَةٌ ثَبْتٌ", Rank.FIRM, "True", "True"),
    ("tsiqoh hafidz", Rank.FIRM, "True", "True"),
    ("Tsiqah", Rank.TRUSTWORTHY, "True", "True"),
    ("thiqa", Rank.TRUSTWORTHY, "True", "True"),
    ("imam", Rank.TRUSTWORTHY, "True", "True"),
    ("'adl", Rank.TRUSTWORTHY, "True", "True"),
    ("ثقة ربما وهم", Rank.TRUSTWORTHY, "True", "False"),
    ("Shaduuq", Rank.TRUTHFUL, "False", "False"),
    ("لا بأس به", Rank.TRUTHFUL, "False", "False"),
    ("laisa bihi ba`s", Rank.TRUTHFUL, "False", "False"),
    ("la ba'sa bih", Rank.TRUTHFUL, "False", "False"),
    ("صدوق يخطىء", Rank.ERRING, "False", "False"),
    ("صدوق رمي بالقدر", Rank.ERRING, "False", "False"),
    ("صدوق سيء الحفظ", Rank.ERRING, "False", "Poor"),
    ("shaduuq, buruk hafalannya", Rank.ERRING, "False", "Poor"),
    ("مقبول من الثالثة", Rank.ACCEPTABLE, "False", None),
    ("layyinul hadits", Rank.ACCEPTABLE, "Daeef", None),
    ("مجهول الحال", Rank.OBSCURE, "Daeef", None),
    ("mastuur", Rank.OBSCURE, "Daeef", None),
    ("dla'if", Rank.WEAK, "Daeef", None),
    ("dhoif", Rank.WEAK, "Daeef", None),
    ("hafidz dha'if", Rank.WEAK, "Daeef", None),
    ("majhul", Rank.UNKNOWN, "Daeef", None),
    ("واهي الحديث", Rank.ABANDONED, "Matrook", None),
    ("saqith", Rank.ABANDONED, "Matrook", None),
    ("mungkarul hadits", Rank.ABANDONED, "Monker", None),
    ("منكر الحديث", Rank.ABANDONED, "Monker", None),
    ("متروك كذبه بن معين", Rank.ACCUSED, "Liar", None),
    ("tertuduh memalsukan hadits", Rank.ACCUSED, "Liar", None),
    ("kadzaab", Rank.LIAR, "Liar", None),
    # Denied praise is blame, and denied blame is nothing.
    ("ليس بثقة", Rank.WEAK, "Daeef", None),
    ("laisa bi tsiqah", Rank.WEAK, "Daeef", None),
    ("tidak tsiqah", Rank.WEAK, "Daeef", None),
    ("bukan termasuk ahli kadzb", None, None, None),
    ("tidak pernah berbohong", None, None, None),
    ("maqbul tidak matruk", Rank.ACCEPTABLE, "False", None),
    ("bukan shahabat", None, None, None),
    # A view that the critic reports and rejects is not his.
    ("صدوق ضعفه الأزدي بلا حجة", Rank.TRUTHFUL, "False", "False"),
    ("ضعيف أفرط بن معين فكذبه", Rank.WEAK, "Daeef", None),
    # Ibn Hibban's listing is no praise.
    ("disebutkan dalam 'ats tsiqaat", None, None, None),
    ("menyebutkan dalam ats tsiqah", None, None, None),
    ("ذكره ابن حبان في الثقات", None, None, None),
    ("diperselisihkan statusnya sebagai shahabat", None, None, None),
    ("", None, None, None),
    (None, None, None, None),
]


@pytest.mark.parametrize(("verdict", "rank", "reliability", "preservation"), CASES)
def test_reads_a_verdict(verdict, rank, reliability, preservation):
    reading = parse_verdicts(pl.Series([verdict], dtype=pl.String))
    assert reading.row(0)[:3] == (rank, reliability, preservation)


def test_rows_follow_the_verdicts():
    ranks = parse_verdicts(pl.Series(["matruk", None, "tsiqah", "matruk"]))["rank"]
    assert ranks.to_list() == [Rank.ABANDONED, None, Rank.TRUSTWORTHY, Rank.ABANDONED]


def test_remarks_beside_a_verdict_are_noted():
    read = parse_verdicts(pl.Series(["ثقة إلا أنه يرسل ويدلس", "tsiqah, tidak mudallis"]))
    assert read.select("skips", "conceals").rows() == [(True, True), (False, False)]
