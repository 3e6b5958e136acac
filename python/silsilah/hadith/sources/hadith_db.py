"""A reader of hadith-db's text format, whose lines are `kind|number|text`."""

from pathlib import Path

import polars as pl

from silsilah.errors import InputError

_LINE_START = r"^[a-z_]+\|[^|]*\|"
_MARKUP = r"</?[a-z][^<>]{0,40}>|\\n|&(?:nbsp|amp);|\[/?commentary[^\]]*\]|\*"
_ARABIC_APPARATUS = "|".join(
    [
        r"\( \( \([^()]{0,80}\) \) \)",  # A variant reading.
        r"\[[^\[\]:]{2,20}: ?[0-9]+\]",  # A reference to a verse.
        r"[(\[] ?[0-9]+(?: [أب])? ?[)\]]",  # A footnote or folio.
        r"[0-9]+",  # A page number, or the serial number in `\ 8608 \`.
        r"[?/] <|> [?/]|[\\%$@#|<>]",
    ]
)


def read_hadith_db(path: Path) -> pl.DataFrame:
    """Return the hadith of a UTF-8 file, as `parse_hadith_db` does."""
    try:
        return parse_hadith_db(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError("the file is not UTF-8. Save it as UTF-8.", location=str(path)) from error
    except InputError as error:
        raise error.with_location(str(path)) from None


def parse_hadith_db(document: str) -> pl.DataFrame:
    """Return a row for each hadith: label, section_number, section, chapter, text.

    A section is a kitab and a chapter is a bab. `text` and the titles keep their markup.
    """
    lines = pl.Series("line", document.split("\n")).to_frame()
    line, kind = pl.col("line"), pl.col("kind")
    lines = lines.filter(line != "").with_columns(starts=line.str.contains(_LINE_START))
    if not lines["starts"].all():
        groups = lines.group_by(pl.col("starts").cum_sum(), maintain_order=True)
        lines = groups.agg(line).select(line.list.join(" "))
    records = (
        lines.select(line.str.splitn("|", 3).struct.rename_fields(["kind", "label", "text"]))
        .unnest("line")
        .with_columns(
            section_number=(kind == "book").cum_sum(),
            section=pl.when(kind == "book").then("text").forward_fill(),
            chapter=pl.when(kind == "book")
            .then(pl.lit(""))
            .when(kind == "chapter")
            .then("text")
            .forward_fill(),
        )
        .filter(kind == "hadith")
    )
    if records.is_empty():
        raise InputError("no line has the form hadith|NUMBER|TEXT.")
    return records.select(
        pl.col("label").str.strip_chars(), "section_number", "section", "chapter", "text"
    )


def remove_markup(text: pl.Expr, is_arabic: bool) -> pl.Expr:
    """Remove tags and, from Arabic, the editors' marks and numbers."""
    pattern = f"{_MARKUP}|{_ARABIC_APPARATUS}" if is_arabic else _MARKUP
    return text.str.replace_all(pattern, " ").str.replace_all("  +", " ").str.strip_chars()


def clean_titles(titles: pl.Series, is_arabic: bool) -> pl.Series:
    """As `remove_markup`, with null for a title that has no word."""
    title = remove_markup(pl.first(), is_arabic).str.replace(r"^(?:Chapter:|-) ?", "")
    distinct = titles.unique().drop_nulls()
    cleaned = distinct.to_frame().select(pl.when(title.str.contains(r"\pL\pM*\pL")).then(title))
    return titles.replace_strict(
        distinct, cleaned.to_series(), default=None, return_dtype=pl.String
    )
