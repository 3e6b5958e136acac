"""Writes the sources of the register. Ranks, years and offsets come from the shipped tables."""

from itertools import pairwise

import polars as pl

from silsilah.hadith.narrators.knowledge_base import shipped
from silsilah.hadith.schema import Rank
from tests.sample_data.formats import write_archive, write_dictionary
from tests.sample_data.tables import NARRATORS, RECORDS, get_narrator_id

VERDICTS = {
    Rank.COMPANION: ("صحابي", "sahabat"),
    Rank.FIRM: ("ثقة ثبت", "tsiqah tsabat"),
    Rank.TRUSTWORTHY: ("ثقة", "tsiqah"),
    Rank.WEAK: ("ضعيف", "dla'if"),
    Rank.LIAR: ("كذاب", "kadzdzab"),
}
"""The technical term for each rank, in Arabic and in Indonesian."""
UNHEARD_STATEMENT = "لم يسمع من أبي هريرة"
"""What the sample's Jami' al-Tahsil says of `zayd`."""

_AR_SANAD_COLUMNS = [
    *("name", "namings", "Ibnhajar_rank", "shuhra", "laqab", "nasab", "selat_karaba", "mazhab"),
    *("kunia", "death_year", "tabaqa", "zahabi_rank", "living_city", "birth_year", "death_city"),
    *("journey_city", "id", "narrated_from", "narrated_to"),
]
_EMPTY_LIDWA_FIELDS = [
    *("Quality", "Kalangan", "Nasab", "Kuniyah", "Laqob"),
    *("Negeri_Hidup", "Negeri_Wafat", "Tahun_Wafat"),
]


def write_register(directory):
    facts = shipped.read_shipped_table(shipped.PEOPLE_PATH)
    people = {
        key: facts.filter(id=get_narrator_id(key)).row(0, named=True) | narrator
        for key, narrator in NARRATORS.items()
    }
    _write_lidwa(directory, people.values())
    _write_ar_sanad(directory, people)
    entries = {
        person["taqrib_section"]: f"{person['name']} {VERDICTS[person['rank']][0]}"
        for person in people.values()
    }
    write_dictionary(directory, "TaqribTahdhib", entries)
    write_dictionary(directory, "JamicTahsil", _build_unheard_entry())
    for title in ("LisanMizan", "TacjilManfaca", "TacrifAhlTaqdis", "KawakibNayyirat"):
        write_dictionary(directory, title, {})


def _write_lidwa(directory, people):
    rows = [
        {"Kode_Rawi": person["id"], "Nama": person["indonesian"]}
        | dict.fromkeys(_EMPTY_LIDWA_FIELDS, "")
        | dict.fromkeys(["sahih", "sunan"], int(person["narration_count"]) // 2)
        for person in people
    ]
    write_archive(directory, "daftarperawi", "daftarperawi", rows)
    verdicts = [
        {"Kode_Rawi": person["id"], "Ulama": critic, "Koment": VERDICTS[person["rank"]][1]}
        for person in people
        for critic in ("Yahya bin Ma'in", "Abu Hatim")
    ]
    write_archive(directory, "komentarimam", "komentarimam", verdicts)


def _write_ar_sanad(directory, people):
    """List as teachers the links of the Sahih and of the Musnad, none of which is broken."""
    chains = (record["chain"].split() for record in RECORDS if record["book"] != "sunan")
    links = sorted({link for chain in chains for link in pairwise(chain)})
    rows = [
        dict.fromkeys(_AR_SANAD_COLUMNS, "-")
        | {
            "id": person["ar_sanad_id"],
            "name": person["name"],
            "namings": str([person["cited_as"]]),
            "narrated_from": str(
                [people[teacher]["ar_sanad_id"] for student, teacher in links if student == key]
            ),
        }
        for key, person in people.items()
    ]
    (directory / "ar-sanad").mkdir()
    pl.DataFrame(rows).sort("id").write_csv(directory / "ar-sanad" / "narrators.csv")


def _build_unheard_entry():
    """Put `UNHEARD_STATEMENT` at the offset that the shipped table quotes."""
    links = shipped.read_shipped_table(shipped.UNHEARD_LINKS_PATH)
    link = links.filter(student=get_narrator_id("zayd"), teacher=get_narrator_id("abu-hurayra"))
    return {link["section"].item(): "ـ" * link["start"].item() + UNHEARD_STATEMENT}
