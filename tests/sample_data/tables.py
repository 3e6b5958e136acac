"""The tables that the sample is generated from, and the Arabic text of a chain and a wording."""

import csv
from pathlib import Path


def read_table(name):
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="|"))


NARRATORS = {row["key"]: row for row in read_table("narrators.csv")}
WORDINGS = {row["key"]: row for row in read_table("wordings.csv")}
RECORDS = read_table("records.csv")
"""Each `chain` is keys of `NARRATORS`, from the compiler's teacher to the earliest narrator."""


def get_narrator_id(key):
    return int(NARRATORS[key]["id"])


def get_chain_ids(chain):
    """Return the register ids of `chain` in order of `position`: the earliest narrator first."""
    return [get_narrator_id(key) for key in reversed(chain.split())]


def get_matn(wording):
    return WORDINGS[wording]["arabic"]


def format_hadith(chain, matn):
    """Return the Arabic text of `matn` on `chain`, whose first two links state a hearing."""
    names = [NARRATORS[key]["cited_as"] for key in chain.split()]
    heard = " قال ".join(f"حدثنا {name}" for name in names[:2])
    cited = "".join(f" عن {name.replace('أبو ', 'أبي ')}" for name in names[2:])
    return f"{heard}{cited} أن رسول الله صلى الله عليه وسلم قال {matn}"
