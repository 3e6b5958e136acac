"""A narrator's biography, the critics' verdicts, and what the chains show of him."""

import polars as pl

from silsilah.hadith import corroboration, mining, narrators
from silsilah.hadith.catalog import get_catalog
from silsilah.hadith.languages import ENGLISH, get_language
from silsilah.hadith.reports.people import Person, get_people
from silsilah.hadith.sources import translate_themes
from silsilah.i18n import Translator

PROFILE_SCHEMA = pl.Schema(
    {"section": pl.String, "entry": pl.String, "text": pl.String, "hadith": pl.Int64}
)
_MIN_RULE_COUNT = 2


def list_biography(person: Person, translator: Translator) -> list[tuple[str, str]]:
    """Return the heading and the value of each known fact about `person`."""
    gettext = translator.gettext
    is_english = translator.locale == ENGLISH.code
    # Lidwa's own columns have Indonesian spellings. `full_english` includes the same facts.
    names = (
        [(gettext("Full name"), person["full_english"] or person["full_name"])]
        if is_english
        else [
            (gettext("Full name"), person["full_name"] or person["full_english"]),
            (gettext("Kunya"), person["kunya"]),
            (gettext("Nisba"), person["nisba"]),
            (gettext("Laqab"), person["laqab"]),
        ]
    )
    rank = person["rank"] and gettext(
        "%(rank)s (%(number)s of 12)", rank=gettext(person["rank_word"]), number=person["rank"]
    )
    tier = person["mudallis"] and gettext(
        "tier %(number)s of 5 in Ibn Hajar's list", number=person["mudallis"]
    )
    facts = [
        *names,
        (gettext("In Arabic"), person["full_arabic"]),
        (gettext("Generation"), person["generation"] and gettext(person["generation"])),
        (gettext("Rank"), rank),
        (gettext("Conceals links"), tier),
        (gettext("Lived in"), person["place"] and gettext(person["place"])),
        (gettext("Born"), person["born"] and gettext("%(year)s AH", year=person["born"])),
        (gettext("Died"), person["died"] and gettext("%(year)s AH", year=person["died"])),
        (gettext("Died in"), person["died_in"] and gettext(person["died_in"])),
    ]
    return [(heading, value) for heading, value in facts if value]


def list_verdicts(narrator: int) -> pl.DataFrame:
    """Return the rows of `verdicts` on one narrator, without the column `narrator`."""
    return narrators.verdicts().filter(narrator=narrator).drop("narrator")


def count_transmission_terms(links: pl.DataFrame, narrator: int, side: mining.Side) -> pl.DataFrame:
    """Return item, heard and from for each teacher or student, as `build_network` counts them."""
    is_own = (pl.col("narrator") == narrator).fill_null(False)
    # Links are in chain order, so a narrator's neighbors are in the rows beside his.
    nodes, edges = corroboration.build_network(
        links.filter(is_own | is_own.shift() | is_own.shift(-1))
    )
    own, other = ("student", "teacher") if side == "teachers" else ("teacher", "student")
    own_edges = edges.join(nodes.filter(narrator=narrator), left_on=own, right_on="id", how="semi")
    return own_edges.select(pl.col(other).alias("item"), "heard", "from")


def build_profile(narrator: int, translator: Translator) -> pl.DataFrame:
    """Return the columns section, entry, text and hadith for an id of the register.

    The sections are biography and verdicts, and then what the identified chains of the nine books
    show: books, teachers, students, themes and rules, commonest first.
    """
    person = get_people([narrator], translator.locale)[narrator]
    facts = [(translator.gettext("Name"), person["display_name"])]
    facts += list_biography(person, translator)
    if person["taqrib"]:
        facts.append((f"Taqrib {person['taqrib_entry']}", person["taqrib"]))
    contradiction = pl.lit(translator.gettext("His own Taqrib says otherwise."))
    verdict = pl.concat_str(
        "verdict",
        pl.format("({})", "english"),
        pl.format("[{}]", pl.concat_str("source", "entry", separator=" ", ignore_nulls=True)),
        pl.when("contradicted").then(contradiction),
        separator=" ",
        ignore_nulls=True,
    )
    sections = {
        "biography": pl.DataFrame(facts, ["entry", "text"], orient="row"),
        "verdicts": list_verdicts(narrator).select(entry="critic", text=verdict),
        **_summarize_chains(narrator, translator),
    }
    tables = [table.with_columns(section=pl.lit(name)) for name, table in sections.items()]
    return pl.concat([PROFILE_SCHEMA.to_frame(), *tables], how="diagonal_relaxed")


def _summarize_chains(narrator: int, translator: Translator) -> dict[str, pl.DataFrame]:
    links = narrators.book_links(identified=True)
    links = links.join(links.filter(narrator=narrator), on="row", how="semi", maintain_order="left")
    if links.is_empty():
        return {}
    language = get_language(translator.locale).name
    prepared = mining.prepare_links(links)
    items = mining.count_names(prepared)
    people = get_people(items["narrator"], translator.locale)
    labels = {
        item: f"{people[person]['display_name']} #{person}" if person else item
        for item, person in items.select("item", "narrator").rows()
    }
    item = items.filter(narrator=narrator)["item"].item()
    records = mining.find_run_hadith(prepared, [item])
    titles = {book: collection.get_title(language) for book, collection in get_catalog().items()}
    books = records.group_by("book").len().sort("len", "book", descending=True)
    # Every hadith that supports such a rule includes the narrator, so no others are needed.
    min_support = min((_MIN_RULE_COUNT - 0.5) / len(records), 1)
    rules = mining.rules(links, min_support=min_support, min_confidence=0, narrator=narrator)
    rule_names = pl.concat_list("antecedent", "consequent").list.eval(
        pl.element().list.first().replace(labels)
    )

    def count_side(side: mining.Side) -> pl.DataFrame:
        counts = mining.count_neighbors(prepared, item, side).select("item", "hadith")
        terms = count_transmission_terms(links, narrator, side)
        terms = terms.select("item", text=pl.format("heard {}, from {}", "heard", "from"))
        return counts.join(terms, "item", how="left", maintain_order="left").select(
            "hadith", "text", entry=pl.col("item").replace(labels)
        )

    themes = mining.count_themes(translate_themes(records, language))
    return {
        "books": books.select(entry=pl.col("book").replace(titles), hadith="len"),
        "teachers": count_side("teachers"),
        "students": count_side("students"),
        "themes": themes.select(entry="theme", hadith="count"),
        "rules": rules.select(entry=rule_names.list.join(" → "), hadith="count"),
    }
