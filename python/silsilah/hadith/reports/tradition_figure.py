"""The figure of a tradition's routes, with its names and labels in one script."""

from collections.abc import Callable
from typing import Any

import polars as pl

from silsilah.errors import ParameterError
from silsilah.hadith import catalog, corroboration, narrators
from silsilah.hadith.figures import FigureLegend, RouteStep, TreeRoute, draw_route_tree
from silsilah.hadith.languages import ARABIC, ENGLISH, INDONESIAN, get_language
from silsilah.hadith.reports.people import Person, get_people
from silsilah.hadith.reports.tradition import TraditionStudy
from silsilah.hadith.schema import Route
from silsilah.hadith.text import ArabicLevel, Romanization, normalize_arabic
from silsilah.i18n import Translator, mark_translatable

_TERMS = {
    "told": mark_translatable("ḥaddatha"),
    "informed": mark_translatable("akhbara"),
    "heard": mark_translatable("samiʿa"),
    "from": mark_translatable("ʿan"),
    "read": mark_translatable("qaraʾa"),
    "written": mark_translatable("kataba"),
    "found": mark_translatable("wijāda"),
    "reached": mark_translatable("balagha"),
    "asked": mark_translatable("saʾala"),
    "said": mark_translatable("qāla"),
    "that": mark_translatable("anna"),
    "cited": mark_translatable("taʿlīq"),
    "licensed": mark_translatable("ijāza"),
}
_ROLES = {
    corroboration.COMMON_LINK: mark_translatable("CL"),
    corroboration.PARTIAL_COMMON_LINK: mark_translatable("PCL"),
}
_PROPHET_KEY = "prophet"

type Row = dict[str, Any]


def draw_tradition(
    study: TraditionStudy,
    language: str = ENGLISH.name,
    *,
    get_narrator_url: Callable[[int], str] | None = None,
    get_record_url: Callable[[str, int, str], str | None] | None = None,
) -> str:
    """Return the SVG of a tradition's routes, from the Prophet to the citations.

    `language` chooses the script and the spelling of names: "english", "bahasa" or "arabic". The
    two functions turn narrators (by id) and records (by book, number and citation) into links.
    """
    if study.links.is_empty():
        raise ParameterError("the tradition has no route to draw.", parameter="study")
    script = get_language(language)
    translator = Translator(script.code)
    people = get_people(study.links["narrator"].unique(), script.code)
    roles = {
        (companion, narrator): role
        for companion, narrator, role in study.common_links[
            "companion_id", "narrator", "role"
        ].rows()
    }
    links = study.links.sort("row", "chain", "position")
    if script is not ARABIC:
        links = links.with_columns(name=_romanize_names(links, translator))
    unnamed = pl.when(kind="unnamed").then(pl.lit(translator.gettext("unnamed narrator")))
    links = links.with_columns(name=unnamed.otherwise("name"))

    def create_step(link: Row, companion: int | None) -> RouteStep:
        person, role = people.get(link["narrator"]), roles.get((companion, link["narrator"]))
        return RouteStep(
            # Two unnamed narrators are never assumed to be one.
            link["narrator"] or (link["name"], link["row"] if link["kind"] == "unnamed" else None),
            person["display_name"] if person else link["name"],
            _format_note(person, role, translator),
            translator.gettext(_TERMS[link["term"]]) if link["term"] in _TERMS else None,
            get_narrator_url(person["id"]) if person and get_narrator_url else None,
            emphasis=role is not None,
        )

    prophet = RouteStep(_PROPHET_KEY, translator.gettext("The Prophet"), emphasis=True)
    narrations, routes = study.narrations.to_dicts(), []
    for (row, _), chain in links.partition_by("row", "chain", as_dict=True).items():
        narration, chain_links = narrations[row], chain.to_dicts()
        ids = (link["narrator"] for link in chain_links)
        companion = next((key for key in ids if key and people[key]["is_companion"]), None)
        steps = [create_step(link, companion) for link in chain_links]
        record = narration["book"], narration["number"], narration["citation"]
        routes.append(
            TreeRoute(
                [prophet, *steps] if narration["stops_at"] == _PROPHET_KEY else steps,
                catalog.format_citation(narration["citation"], script.name),
                narration["cluster"],
                get_record_url(*record) if get_record_url else None,
                dashed=chain_links[0]["route"] in (Route.SUSPENDED, Route.DOUBTFUL),
            )
        )
    legend = _create_legend(study, len(routes), translator)
    return draw_route_tree(routes, legend, script.is_right_to_left)


def _romanize_names(links: pl.DataFrame, translator: Translator) -> pl.Series:
    is_indonesian = translator.locale == INDONESIAN.code
    convention = Romanization.INDONESIAN if is_indonesian else Romanization.ENGLISH
    written = links.filter(pl.col("narrator").is_null()).select("name").unique()
    unvowelled = written.select(normalize_arabic(pl.col("name"), ArabicLevel.UNVOWELLED))
    romanized = narrators.romanize_names(unvowelled.to_series(), convention)
    return links["name"].replace(written["name"], romanized)


def _format_note(person: Person | None, role: str | None, translator: Translator) -> str | None:
    if person is None:
        return translator.gettext("(unidentified)")
    parts = [
        person["died"] and translator.gettext("d. %(year)s", year=person["died"]),
        role and translator.gettext(_ROLES[role]),
    ]
    return " · ".join(filter(None, parts)) or None


def _create_legend(study: TraditionStudy, route_count: int, translator: Translator) -> FigureLegend:
    title = translator.gettext(
        "Routes: %(routes)s. Narrations: %(narrations)s.",
        routes=route_count,
        narrations=len(study.narrations),
    )
    note = translator.gettext(
        "Years are AH. CL: common link. PCL: partial common link. A letter and a color mark each "
        "wording. The word above a name is the term by which he cites his teacher. A dashed "
        "route is suspended or doubtful. A narrator who is reached by two paths appears on both."
    )
    return FigureLegend(title, study.sample_wordings(), [note])
