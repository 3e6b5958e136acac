"""One hadith, from a collection or pasted: its citation, grades, text, chains and parallels."""

from functools import partial
from http import HTTPStatus
from typing import Any

import polars as pl
from starlette.responses import Response

from silsilah.errors import ParameterError, SilsilahError
from silsilah.hadith import catalog, mining, reports, sources
from silsilah.hadith.languages import ARABIC, LANGUAGES
from silsilah.hadith.schema import EXTRA_NUMBER_OFFSET
from silsilah.web.background import NotReadyError
from silsilah.web.context import RequestContext
from silsilah.web.errors import MAX_ECHO_LENGTH, HTTPError, convert_error
from silsilah.web.limits import MAX_PASTE_LENGTH, create_paste_error
from silsilah.web.pages.chain_sections import describe_chains, describe_parallels, mark_narrators
from silsilah.web.pages.grade_section import describe_grades
from silsilah.web.sections import Section, build_section
from silsilah.web.selection import CHAIN_LANGUAGES, resolve_book

_MAX_NUMBER_DIGITS = 9
_MAX_OTHER_PARTS = 30


def show_cited_record(context: RequestContext) -> Response:
    """Serve `/BOOK:NUMBER`, whose number is the printed editions'."""
    book, label = (
        resolve_book(context.request.path_params["book"]),
        context.request.path_params["label"],
    )
    citation = f"{book}:{label[:MAX_ECHO_LENGTH]}"
    try:
        records = sources.resolve_citation(citation)
    except ParameterError as error:
        raise HTTPError(
            HTTPStatus.NOT_FOUND,
            "%(book)s has no hadith “%(value)s”.",
            book=catalog.get_catalog()[book].get_title(context.language),
            value=label[:MAX_ECHO_LENGTH],
        ) from error
    records = records.sort(pl.col("citation") != citation, maintain_order=True)
    return _show_record(context, records.head(1), records[1 : 1 + _MAX_OTHER_PARTS].to_dicts())


def show_numbered_record(context: RequestContext) -> Response:
    """Serve `/hadith/BOOK/NUMBER`, whose number is the `number` column: Lidwa's in the nine."""
    book, number = (
        resolve_book(context.request.path_params["book"]),
        context.request.path_params["number"],
    )
    texts = context.state.get_texts(book, catalog.get_catalog()[book].languages[0])
    is_valid = number.isdecimal() and len(number) <= _MAX_NUMBER_DIGITS
    record = texts.filter(number=int(number)) if is_valid else texts.clear()
    if record.is_empty():
        raise HTTPError(
            HTTPStatus.NOT_FOUND,
            "%(book)s has the numbers 1 to %(size)s.",
            book=catalog.get_catalog()[book].get_title(context.language),
            size=texts.filter(pl.col("number") < EXTRA_NUMBER_OFFSET)["number"].max(),
        )
    return _show_record(context, record, [])


def show_pasted_text(context: RequestContext) -> Response:
    text = context.form.get("text", "").replace("\r\n", "\n").strip()
    form: dict[str, object] = {"text": text}
    if context.request.method != "POST":
        return context.render_page("paste.html", form)
    try:
        if len(text) > MAX_PASTE_LENGTH:
            raise create_paste_error()
        if not text:
            raise HTTPError(
                HTTPStatus.BAD_REQUEST, "The box is empty. Paste a hadith with its chain."
            )
        with context.state.limiter.acquire():
            frame = sources.make_pasted_part([text]).load_texts().drop("is_selected")
            links = _parse_links(context, frame)
            sections = _build_sections(context, frame, Section(links))
        texts = {frame["language"].item(): mark_narrators(context, text, links)}
        return context.build_response("paste.html", **form, texts=texts, **sections)
    except NotReadyError as exception:
        variables = form | {"pending_task": str(exception)}
        return context.render_page("paste.html", variables, HTTPStatus.ACCEPTED)
    except (HTTPError, SilsilahError) as exception:
        error = convert_error(exception)
        return context.render_page("paste.html", form | {"error": error}, error.status)


def _show_record(
    context: RequestContext, frame: pl.DataFrame, other_parts: list[dict[str, Any]]
) -> Response:
    book, number = frame["book"].item(), frame["number"].item()
    editions = _load_editions(context, frame)
    requested = context.get_choice("language", tuple(LANGUAGES))
    chain_languages = [language for language in CHAIN_LANGUAGES if language in editions]
    chain_language = requested if requested in chain_languages else frame["language"].item()
    # The Arabic stands beside one translation: the requested one, or else the reader's.
    translation = next(
        (
            each
            for each in (requested, context.language, *editions)
            if each in editions and each != ARABIC.name
        ),
        None,
    )
    displayed = [language for language in editions if language in (ARABIC.name, translation)]
    links = {
        language: build_section(partial(_load_links, context, editions[language]))
        for language in chain_languages
        if language in displayed
    }
    record = sources.translate_themes(frame, context.language)
    if sources.has_chapters(book, context.language):
        record = sources.add_chapters(record, context.language)
    row = record.row(0, named=True)
    bibtex = reports.format_bibtex(row)
    context.register_download("citation.bib", bibtex.encode)
    with context.state.limiter.acquire():
        sections = _build_sections(context, frame, links.get(chain_language, Section()))
    return context.build_response(
        "hadith.html",
        record=row,
        has_lidwa_number=catalog.get_catalog()[book].has_concordance
        and number < EXTRA_NUMBER_OFFSET,
        footnote=reports.format_footnote(row, context.language),
        bibtex=bibtex,
        other_parts=other_parts,
        neighbors=_find_neighbors(context, frame),
        texts={
            language: mark_narrators(
                context, editions[language]["text"].item(), links.get(language, Section()).content
            )
            for language in displayed
        },
        translations=[language for language in editions if language != ARABIC.name],
        chain_language=chain_language,
        **sections,
    )


def _load_editions(context: RequestContext, frame: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the record in each language whose text is present and has it."""
    book, number = frame["book"].item(), frame["number"].item()
    editions = {frame["language"].item(): frame}
    for language in catalog.get_catalog()[book].languages:
        if language not in editions and sources.is_book_available(book, language):
            editions[language] = context.state.get_texts(book, language).filter(number=number)
    return {language: edition for language, edition in editions.items() if len(edition)}


def _find_neighbors(context: RequestContext, frame: pl.DataFrame) -> list[dict[str, Any] | None]:
    """Return the previous and the next record of the book, each of which may be None."""
    texts = context.state.get_texts(frame["book"].item(), frame["language"].item())
    index = texts["number"].index_of(frame["number"].item())
    return [
        texts.row(index + step, named=True)
        if index is not None and 0 <= index + step < len(texts)
        else None
        for step in (-1, 1)
    ]


def _load_links(context: RequestContext, frame: pl.DataFrame) -> pl.DataFrame:
    book, number, language = frame.select("book", "number", "language").row(0)
    if number not in context.state.get_texts(book, language)["number"]:
        return _parse_links(context, frame)  # Only the printed edition has this record.
    return context.state.get_links(book, language).filter(number=number)


def _parse_links(context: RequestContext, frame: pl.DataFrame) -> pl.DataFrame:
    if is_identified := context.state.has_register:
        context.state.prepare_linker()
    part = sources.TextPart(frame=frame.with_columns(is_selected=True))
    return mining.load_selected_links([part], is_identified)


def _build_sections(
    context: RequestContext, frame: pl.DataFrame, links: Section[pl.DataFrame]
) -> dict[str, object]:
    content = links.content
    return {
        "chains": links if content is None else Section(describe_chains(context, content)),
        "grades": build_section(lambda: describe_grades(context, frame)),
        "parallels": build_section(lambda: describe_parallels(context, frame)),
    }
