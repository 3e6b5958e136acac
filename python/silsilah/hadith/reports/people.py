"""How a narrator of the register is named and described for a reader."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from silsilah.hadith import narrators
from silsilah.hadith.languages import ARABIC, ENGLISH, INDONESIAN
from silsilah.i18n import Translator

type Person = dict[str, Any]
"""A row of the register, with `display_name` in the reader's language."""

_NAME_COLUMNS = {ENGLISH.code: "english", INDONESIAN.code: "name", ARABIC.code: "arabic"}


def get_people(ids: Iterable[int | None], locale: str) -> dict[int | None, Person]:
    """Return the register's rows for `ids`. The register is not read if all are None."""
    known_ids = [narrator for narrator in ids if narrator is not None]
    if not known_ids:
        return {}
    rows = narrators.load_register().filter(pl.col("id").is_in(known_ids))
    rows = rows.with_columns(display_name=pl.coalesce(_NAME_COLUMNS[locale], "english", "name"))
    return {row["id"]: row for row in rows.to_dicts()}


def describe_person(person: Person, translator: Translator) -> str:
    """Return the rank and the year of death, as in "trustworthy · d. 179"."""
    rank = person["rank_word"]
    parts = [translator.gettext(rank) if rank else translator.gettext("not ranked")]
    if person["died"]:
        parts.append(translator.gettext("d. %(year)s", year=person["died"]))
    return " · ".join(parts)
