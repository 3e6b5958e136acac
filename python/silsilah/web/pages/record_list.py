"""A list of hadith, each with a few words of its text."""

import polars as pl

from silsilah.hadith import isnad, sources
from silsilah.hadith.schema import HADITH_ID
from silsilah.hadith.search import Piece, make_excerpt
from silsilah.web.context import RequestContext

RECORDS_PER_PAGE = 20


def list_records(
    context: RequestContext, records: pl.DataFrame, language: str, query: str = ""
) -> dict[str, object]:
    """Return one page of `records`, with the words around `query` or else each report's opening."""
    context.register_table("hadith", lambda: _load_texts(context, records, language))
    page = context.paginate_rows(records, RECORDS_PER_PAGE)
    texts = _load_texts(context, page.rows, language)
    if query:
        excerpts = [make_excerpt(text, query) for text in texts["text"]]
    else:
        excerpts = [truncate_matn(matn) for matn in isnad.split(texts)["matn"]]
    rows = list(zip(texts.to_dicts(), excerpts, strict=True))
    return {"total": len(records), "page": page, "rows": rows}


def truncate_matn(matn: str, word_count: int = 36) -> list[Piece]:
    words = matn.lstrip("]).,;:، ").split()
    return [Piece(word, False) for word in words[:word_count] + ["…"] * (len(words) > word_count)]


def _load_texts(context: RequestContext, records: pl.DataFrame, language: str) -> pl.DataFrame:
    books = records["book"].unique().to_list() or [context.state.list_books(language)[0]]
    texts = pl.concat(context.state.get_texts(book, language) for book in books)
    texts = records.select(HADITH_ID).join(texts, HADITH_ID, maintain_order="left")
    return sources.translate_themes(texts, context.language)
