"""`silsilah hadith narrator`: one narrator's biography, verdicts, teachers and students."""

import argparse
import shutil
import textwrap
from typing import TYPE_CHECKING

from silsilah import tables
from silsilah.cli.output import add_output, emit, note
from silsilah.errors import quote_value
from silsilah.hadith import narrators, reports
from silsilah.i18n import Translator

if TYPE_CHECKING:
    import polars as pl

_MAX_NAMESAKES = 5
_MAX_SECTION_ROWS = 9
_SCORE_TOLERANCE = 0.1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        nargs="+",
        metavar="NAME",
        help="a name in Arabic or in any usual English or Indonesian spelling, or an id",
    )
    add_output(parser)


def run(args: argparse.Namespace) -> None:
    import polars as pl

    name = " ".join(args.name)
    narrator = narrators.resolve_narrator(name)
    profile = reports.build_profile(narrator, Translator())
    table = profile.select(pl.lit(narrator).alias("narrator"), pl.all())
    emit(table, args.output, view=_format_profile, rows=None)
    matches = narrators.find_narrators(name, limit=None)
    best_name, best_score = matches["english", "score"].row(0)
    if best_score < 1 - _SCORE_TOLERANCE:
        note(f"No name matches {quote_value(name)} exactly. The nearest is {best_name}.")
    min_score = max(best_score - _SCORE_TOLERANCE, narrators.MIN_MATCH_SCORE)
    namesakes = matches[1:].filter(pl.col("score") >= min_score)
    if len(namesakes):
        note(f"{quote_value(name)} may also mean (give the id as NAME):")
        for person in namesakes.head(_MAX_NAMESAKES).to_dicts():
            description = reports.describe_person(person, Translator())
            note(f"  {person['id']:>5}  {person['english']}, {description}")
    if len(namesakes) > _MAX_NAMESAKES:
        note(f"  and {len(namesakes) - _MAX_NAMESAKES:,} more. A fuller name narrows them.")


def _format_profile(profile: pl.DataFrame) -> str:
    width = shutil.get_terminal_size((100, 24)).columns
    lines = [f"Narrator {profile['narrator'][0]}"]
    for (section,), rows in profile.group_by("section", maintain_order=True):
        heading = str(section).capitalize()
        if rows["hadith"].has_nulls():
            pairs = rows["entry", "text"].fill_null("").rows()
            indent = max(len(entry) for entry, _ in pairs)
            pairs = [(entry.ljust(indent), text) for entry, text in pairs]
        else:
            is_truncated = len(rows) > _MAX_SECTION_ROWS
            extent = f", the first {_MAX_SECTION_ROWS} of {len(rows):,}" if is_truncated else ""
            heading += f" (by number of hadith{extent})"
            indent = len("1,000")
            pairs = [
                (f"{count:>{indent},}", f"{entry} ({detail})" if detail else entry)
                for count, entry, detail in rows["hadith", "entry", "text"][
                    :_MAX_SECTION_ROWS
                ].rows()
            ]
        lines += ["", heading]
        for label, text in pairs:
            wrapped = map(tables.isolate_text, textwrap.wrap(text, max(width - indent - 5, 20)))
            lines.append(f"  {label}  " + f"\n{'':{indent + 4}}".join(wrapped))
    return "\n".join([*lines, ""])
