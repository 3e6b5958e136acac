"""The grades of one hadith: those on record, then the prediction and its reasons."""

import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from silsilah.hadith import grading
from silsilah.hadith.schema import Grade
from silsilah.web.context import RequestContext

# A critic's words get a span of their own, since they may run from right to left.
_QUOTATION = "“[^”]+”"


def describe_grades(context: RequestContext, frame: pl.DataFrame) -> dict[str, object]:
    context.state.prepare_grader()
    context.state.prepare_search(frame["language"].item())
    assessment = grading.assess(frame, tongue=context.locale)
    context.register_table("grade", lambda: assessment.grades)
    graded = assessment.grades.row(0, named=True)
    return {
        "records": assessment.records.to_dicts(),
        "grade": graded["grade"],
        "chain_grade": graded["chain_grade"],
        "probabilities": {grade.value: graded[f"p_{grade}"] for grade in Grade},
        "reasons": [
            reason | {"spans": list(_link_reason(context, reason))}
            for reason in assessment.reasons.to_dicts()
        ],
        "notice": context.gettext(grading.NOTICE),
    }


def _link_reason(
    context: RequestContext, reason: dict[str, Any]
) -> Iterator[tuple[str, str | None]]:
    """Split a reason's sentence into spans, each with the URL of the person or record it names."""
    urls: dict[str, str | None] = {
        reason[name]: context.build_url(f"/narrator/{reason[person]}")
        for name, person in [("person", "narrator"), ("student_person", "student")]
        if reason[name] and reason[person]
    }
    if citation := reason["citation"]:
        urls[citation] = context.build_record_url(reason["book"], reason["number"], citation)
    # A father's name can be part of his son's, so the longest is tried first.
    names = [re.escape(name) for name in sorted(urls, key=len, reverse=True)]
    for span in re.split(f"({'|'.join([*names, _QUOTATION])})", reason["text"]):
        yield span, urls.get(span)
