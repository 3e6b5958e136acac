"""Wordings aligned word by word, and the narrators at whom their differences enter."""

from collections import Counter
from http import HTTPStatus

import polars as pl
from starlette.responses import Response

from silsilah.hadith import corroboration, reports, sources
from silsilah.hadith.languages import ARABIC
from silsilah.hadith.schema import HADITH_ID
from silsilah.hadith.text import ArabicLevel, normalize_arabic
from silsilah.web.context import RequestContext
from silsilah.web.errors import HTTPError
from silsilah.web.pages.tradition import get_citations

MAX_RECORDS = 60


def compare_wordings(context: RequestContext) -> Response:
    citations = get_citations(context, "hadith", MAX_RECORDS)
    context.state.prepare_search(ARABIC.name)
    records = pl.concat(
        [context.state.get_texts(context.state.list_books()[0], ARABIC.name).clear()]
        + [sources.resolve_citation(citation) for citation in citations]
    ).unique(HADITH_ID, maintain_order=True)
    if not 2 <= len(records) <= MAX_RECORDS:
        raise HTTPError(
            HTTPStatus.BAD_REQUEST,
            "Choose from 2 to %(limit)s hadith to compare.",
            limit=MAX_RECORDS,
        )
    links = pl.concat(
        (
            context.state.get_links(book, ARABIC.name).filter(number=number).with_columns(row=row)
            for row, (book, number) in enumerate(records.select(HADITH_ID).iter_rows())
        ),
        how="vertical_relaxed",
    )
    with context.state.limiter.acquire():
        alignment = corroboration.compare_matn(records)
        variants = reports.list_variants(records, links, context.locale)
    cited_rows = records["citation"].gather(alignment["row"])
    context.register_table("alignment", lambda: alignment.with_columns(cited_rows))
    context.register_table("variants", lambda: variants)
    return context.build_response(
        "compare.html",
        records=records.to_dicts(),
        positions=_mark_differences(alignment),
        variants=variants.to_dicts(),
    )


def _mark_differences(alignment: pl.DataFrame) -> list[list[tuple[str | None, bool]]]:
    """Return each text's word at each position, and whether it departs from the commonest."""
    has_words = pl.col("word").count().over("row") > 0
    cells = alignment.with_columns(
        key=normalize_arabic(pl.col("word"), ArabicLevel.LOOSE), has_words=has_words
    ).sort("position", "row")
    positions = []
    for _, words, keys, is_compared in (
        cells.group_by("position", maintain_order=True).agg("word", "key", "has_words").iter_rows()
    ):
        readings = Counter(key for key, counts in zip(keys, is_compared, strict=True) if counts)
        commonest = readings.most_common(1)[0][0]
        positions.append(
            [
                (word, counts and key != commonest)
                for word, key, counts in zip(words, keys, is_compared, strict=True)
            ]
        )
    return positions
