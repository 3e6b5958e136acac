"""The accuracy that the manual states, on a sample of each book.

A record of a graded book is predicted by the shipped member that was fitted without that book.
"""

import math
import re
from pathlib import Path

import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.evaluation.grades import score_grades
from silsilah.hadith.sources import load_forged_reports, load_target_grades

pytestmark = pytest.mark.usefixtures("shared")

ROOT = Path(__file__).parents[3]
SAMPLE_SIZE = 400
ACCEPTED = ["sahih", "hasan"]


def read_stated_accuracy(title):
    manual = (ROOT / "docs/grading.md").read_text(encoding="utf-8")
    return float(
        re.search(rf"^\| {title} \| [\d,]+ \| [\d.]+ \| ([\d.]+) ", manual, re.MULTILINE)[1]
    )


@pytest.mark.parametrize(("book", "title"), [("tirmidzi", "Tirmidhi"), ("ibnu-majah", "Ibn Majah")])
def test_the_stated_accuracy_holds(book, title):
    labelled = hadith.load(book).join(load_target_grades(), on=["book", "number"])
    sample = labelled.sort("number").gather_every(len(labelled) // SAMPLE_SIZE)
    graded = hadith.grade(sample).drop_nulls("grade")
    scores, stated = score_grades(graded), read_stated_accuracy(title)
    standard_error = math.sqrt(stated * (1 - stated) / len(graded))
    assert len(graded) > 0.9 * len(sample)
    assert scores["accuracy"] > stated - 2 * standard_error
    assert scores["roc_area"] > 0.9
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    headline = re.search(r"grading\.md#accuracy.*", readme)[0]
    assert any(abs(float(each) - 100 * stated) < 0.6 for each in re.findall(r"([\d.]+)%", headline))


def test_the_sahihs_are_accepted():
    graded = hadith.grade(hadith.load(["bukhari", "muslim"]).gather_every(50))
    assert graded["grade"].is_in(ACCEPTED).sum() >= 0.97 * len(graded)
    assert graded["chain_grade"].eq("daif").sum() <= 0.02 * len(graded)


def test_forged_reports_are_not_accepted():
    graded = hadith.grade(load_forged_reports().select("text").gather_every(8))
    assert graded["grade"].is_in(ACCEPTED).sum() <= 0.015 * len(graded)
    forged = graded.filter(pl.col("grade") == "mawdu")
    assert len(forged) > 0.4 * len(graded)
    assert forged["reasons"].list.join("\n").str.contains("is accused of lying").all()
