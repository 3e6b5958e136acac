"""Writes the collections, with their grades and reference chains, and the forged reports."""

import json
import shutil
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from tests.sample_data.formats import write_archive, write_lines, write_openiti
from tests.sample_data.tables import (
    NARRATORS,
    RECORDS,
    WORDINGS,
    format_hadith,
    get_chain_ids,
    get_matn,
)

FORGED_TEXT = format_hadith("qutayba ibn-al-fadl zayd ibn-umar", f'"{get_matn("rocket")}"')
FORGED_VERDICT = "هذا حديث موضوع صنع للاختبار والمتهم به محمد بن الفضل"
_MAX_CHAIN_LENGTH = 10


def write_collections(directory):
    formatters = {"arabic": _format_arabic, "bahasa": _format_bahasa, "english": _format_english}
    for book, group in groupby(RECORDS, itemgetter("book")):
        records = list(group)
        for language, format_text in formatters.items():
            write_lines(directory / f"{book}.{language}.txt", _format_book(records, format_text))
        grades = {row["number"]: [["Al-Albani", row["grade"]]] for row in records if row["grade"]}
        write_lines(directory / f"{book}.grades.json", [json.dumps(grades)])
        write_archive(directory, book, "sanad", map(_format_reference_chain, records))
    write_openiti(
        directory, "Mawducat", ["### | كتاب المطبخ", f"# {FORGED_TEXT}.", f"# {FORGED_VERDICT}."]
    )
    shutil.copy(Path(__file__).with_name("collections.toml"), directory)


def _format_book(records, format_text):
    for theme, group in groupby(records, lambda record: WORDINGS[record["wording"]]["theme"]):
        yield f"book||كتاب {theme}"
        yield from (f"hadith|{record['number']}|{format_text(record)}" for record in group)


def _format_arabic(record):
    return format_hadith(record["chain"], get_matn(record["wording"]))


def _format_bahasa(record):
    first, *others = (f"[{NARRATORS[key]['indonesian']}]" for key in record["chain"].split())
    return (
        f"Telah menceritakan kepada kami {first} dari {' dari '.join(others)} bahwa Rasulullah "
        f'shallallahu \'alaihi wasallam bersabda: "{WORDINGS[record["wording"]]["bahasa"]}."'
    )


def _format_english(record):
    return WORDINGS[record["wording"]]["english"]


def _format_reference_chain(record):
    ids = get_chain_ids(record["chain"])
    ids += [0] * (_MAX_CHAIN_LENGTH - len(ids))
    links = {f"J{position}": narrator for position, narrator in enumerate(ids, start=1)}
    return {"NoHdt": record["number"], **links, "Skema": "Mutashil", "Kedudukan": "Marfu'"}
