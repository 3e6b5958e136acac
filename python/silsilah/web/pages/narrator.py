"""A narrator's page: biography, verdicts, teachers, students and themes."""

from http import HTTPStatus

import polars as pl
from starlette.responses import Response

from silsilah.hadith import catalog, mining, reports
from silsilah.web.context import RequestContext
from silsilah.web.errors import MAX_ECHO_LENGTH, HTTPError
from silsilah.web.pages.evidence import build_theme_section
from silsilah.web.rule_index import NameEntry, RuleIndex
from silsilah.web.selection import Selection, parse_books

MAX_NEIGHBORS = 10
_MAX_ID_DIGITS = 9
_SIDES: tuple[mining.Side, mining.Side] = ("teachers", "students")


def show_narrator(context: RequestContext) -> Response:
    key = context.request.path_params["id"]
    context.state.prepare_register()
    narrator = int(key) if key.isdecimal() and len(key) <= _MAX_ID_DIGITS else None
    person = reports.get_people([narrator], context.locale).get(narrator)
    if person is None:
        raise HTTPError(
            HTTPStatus.NOT_FOUND,
            "The register has no narrator number “%(value)s”.",
            value=key[:MAX_ECHO_LENGTH],
        )
    verdicts = reports.list_verdicts(person["id"])
    context.register_table("verdicts", lambda: verdicts)

    selection = Selection(context, parse_books(context))
    index = selection.get_rule_index()
    name = index.get_name(str(person["id"]))
    sections: dict[str, object] = {}
    if name is not None:
        sections = {side: _list_neighbors(context, index, name, side, person) for side in _SIDES}
        records = mining.find_run_hadith(index.prepared, [name.item])
        sections["themes"] = build_theme_section(
            context, records, selection.build_evidence_url(name)
        )
    return context.build_response(
        "narrator.html",
        selection=selection,
        person=person,
        biography=reports.list_biography(person, context.translator),
        name=name,
        verdicts=verdicts.to_dicts(),
        core_books=catalog.resolve_books(),
        **sections,
    )


def _list_neighbors(
    context: RequestContext,
    index: RuleIndex,
    name: NameEntry,
    side: mining.Side,
    person: reports.Person,
) -> dict[str, object]:
    counts = mining.count_neighbors(index.prepared, name.item, side)
    terms = reports.count_transmission_terms(index.links, person["id"], side)
    counts = counts.filter(pl.col("item") != name.item)
    counts = counts.join(terms, "item", how="left", maintain_order="left")
    context.register_table(side, lambda: counts.rename({"item": "name"}))
    listed = counts if context.get_field("all") == side else counts.head(MAX_NEIGHBORS)
    names = index.get_names(listed["item"].to_list())
    people = reports.get_people([other.narrator for other in names.values()], context.locale)
    rows = []
    for row in listed.to_dicts():
        other = names[row["item"]]
        other_person = people.get(other.narrator)
        rows.append(
            {
                "name": other,
                "description": reports.describe_person(other_person, context.translator)
                if other_person
                else context.gettext("not identified"),
                "run": [other, name] if side == "teachers" else [name, other],
                "is_unattested": other_person is not None and other.narrator not in person[side],
                "counts": row,
            }
        )
    return {"total": len(counts), "rows": rows}
