"""Reads the Lidwa encyclopedia's register and verdicts, without corrections."""

import re

import polars as pl

from silsilah.hadith.catalog import get_builtin_catalog, get_catalog
from silsilah.hadith.narrators.names.latin import NameTransliterator
from silsilah.hadith.narrators.names.parts import (
    NamePart,
    NameRole,
    build_parts_column,
    parse_byname,
    parse_name,
)
from silsilah.hadith.sources import load_archive_table

NAME_COLUMNS = ("full_name", "kunya", "nisba", "laqab")

# The encyclopedia's words for Ibn Hajar's twelve layers, of which it merges 4 and 5.
_LAYERS = {
    "Shahabat": 1,
    "Shahabiyah": 1,
    "Tabi'in kalangan tua": 2,
    "Tabi'in kalangan pertengahan": 3,
    "Tabi'in kalangan biasa": 4,
    "Tabi'in (tdk jumpa Shahabat)": 6,
    "Tabi'ut Tabi'in kalangan tua": 7,
    "Tabi'ut Tabi'in kalangan pertengahan": 8,
    "Tabi'ut Tabi'in kalangan biasa": 9,
    "Tabi'ul Atba' kalangan tua": 10,
    "Tabi'ul Atba' kalangan pertengahan": 11,
    "Tabi'ul Atba' kalangan biasa": 12,
}
IBN_HAJAR = "Ibn Hajar"

CRITIC_PATTERNS = {
    IBN_HAJAR: "hajar",
    "Ibn Hibban": "hibban",
    "al-Dhahabi": "dzahabi",
    "al-Nasa'i": "nasai",
    "Yahya ibn Ma'in": "yahya binj? main",
    "Ibn Abi Hatim": "ibnu ab. hatim",
    "Abu Hatim": "abu hatim",
    "al-Ijli": "ajli",
    "Ahmad ibn Hanbal": "^ahmad bin ha.bal",
    "Abu Zur'a": "abu zurah(?: arrazy)?$",
    "al-Daraqutni": "daruquthni",
    "Abu Dawud": "abu daw?ud",
    "al-Bukhari": "bukhari",
    "Ibn Sa'd": "(?:ibnu|muhammad bin) saa?d$",
    "al-Uqayli": "uqaili",
    "Ibn al-Qattan": "ibnul? (?:al ?)?qath",
    "Ibn al-Madini": "madini",
    "Ibn Adi": "(?:ibnu|bin) adi$",
    "Ya'qub ibn Sufyan": "ya.ub bin sufyan|fasawi",
    "Ya'qub ibn Shayba": "ya.ub (?:bin|ibnu) sy(?:ai|u)bah",
    "al-Saji": "as saa?ji",
    "al-Tirmidhi": "tirmidzi",
    "al-Hakim": "^(?:al )?hakim",
    "al-Khatib": "khatib",
    "al-Azdi": "azd[iy]",
    "al-Bazzar": "bazzar",
    "Ibn Hazm": "hazm",
    "Ibn Khirash": "kharasy",
    "Ibn Shahin": "syahin",
    "Ibn Abd al-Barr": "abdil barr",
    "Ibn Qani'": "ibnu q.ni",
    "Ibn Manda": "mand[ua]h",
    "al-Sulaymani": "sulaimani",
    "Maslama ibn Qasim": "^maslamah",
}


def _clean_text(column: str) -> pl.Expr:
    text = pl.col(column).str.replace_all(r'["_\s]+', " ").str.strip_chars()
    return text.replace("", None)


def _clean_name(column: str) -> pl.Expr:
    """Separate fused words ("binYahya"), and correct the misspellings of "bin"."""
    return (
        _clean_text(column)
        .str.replace_all(r" ?,(\S)", ", $1")
        .str.replace_all(r"\b(bin|Abu|Abi)('?[A-Z])", "$1 $2")
        .str.replace_all(r"\b(?:bi[a-z]n|bin[bma]|b[a-z]in|[a-z]bin|bi|ion|Bin|bin bin) ", "bin ")
    )


def read_lidwa_people() -> pl.DataFrame:
    """Return a row for each id, in order, from 1."""
    table = load_archive_table("daftarperawi", "daftarperawi")
    # The linker needs the counts of the built-in books even if the active catalog omits them.
    count_columns = {
        book: book.replace("-", "") for book in {**get_builtin_catalog(), **get_catalog()}
    }
    return table.select(
        id=pl.col("Kode_Rawi").cast(pl.Int64),
        full_name=_clean_name("Nama"),
        kunya=_clean_name("Kuniyah"),
        nisba=_clean_name("Nasab"),
        laqab=_clean_name("Laqob"),
        quality=pl.col("Quality").cast(pl.Int8),
        layer=pl.col("Kalangan").replace_strict(_LAYERS, default=None, return_dtype=pl.Int8),
        died=pl.col("Tahun_Wafat").str.extract(r"^\s*(\d{1,3})(?:\D|$)").cast(pl.Int16),
        lived_in=_clean_text("Negeri_Hidup"),
        died_in=_clean_text("Negeri_Wafat"),
        appearances=pl.struct(
            pl.col(column).cast(pl.Int32).alias(book)
            for book, column in count_columns.items()
            if column in table.columns
        ),
    ).sort("id")


def parse_lidwa_names(people: pl.DataFrame, transliterator: NameTransliterator) -> pl.Series:
    """Return the parts of each person's `NAME_COLUMNS`, in Arabic."""

    def parse_row(name: str, *bynames: str | None) -> list[NamePart]:
        main, *asides = re.split(r"[(),]", name)
        parts = parse_name(transliterator.split_name(main))
        for aside in asides:
            is_alias = aside.strip().startswith(("disebut", "atau"))
            for role, word in parse_name(transliterator.split_name(aside)):
                parts.append(NamePart(role if is_alias else NameRole.OTHER, word))
        for byname in filter(None, bynames):
            parts += parse_byname(transliterator.split_name(byname))
        return parts

    return build_parts_column(parse_row(*row) for row in people.select(NAME_COLUMNS).iter_rows())


def read_lidwa_verdicts() -> pl.DataFrame:
    """Return the columns narrator, critic (one spelling each, null if not given) and verdict."""
    table = load_archive_table("komentarimam", "komentarimam").select(
        narrator=pl.col("Kode_Rawi").cast(pl.Int64),
        critic=_clean_text("Ulama"),
        verdict=_clean_text("Koment"),
    )
    names = {
        written: _normalize_critic(written) for written in table["critic"].drop_nulls().unique()
    }
    return table.with_columns(pl.col("critic").replace(names)).drop_nulls("verdict")


def _normalize_critic(written: str) -> str:
    normalized = written.lower().replace("'", "")
    return next(
        (name for name, pattern in CRITIC_PATTERNS.items() if re.search(pattern, normalized)),
        written,
    )
