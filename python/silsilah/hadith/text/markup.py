"""Markup in pasted texts: tags, page marks, footnote marks and a leading hadith number."""

import re

import polars as pl

_DIGIT = "[0-9٠-٩۰-۹]"
_SHORTCODES = "prematn|postmatn|matn|narrator|quran|place|verse|commentary|name|person|footnote"
_TAG = (
    rf"\[/?(?:{_SHORTCODES})(?: [a-z_]+=[^\[\]]{{0,400}})?\]"  # sunnah.com
    r"|</?[A-Za-z][A-Za-z0-9:-]{0,20}(?:\s[^<>]{0,600})?/?>"
    r"|&(?:[a-z]{2,8}|#[0-9]{2,5}|#x[0-9A-Fa-f]{2,4});"
)
_PAGE_MARK = (
    rf"[\[(]\s?(?:ج\s?:?\s?{_DIGIT}+\s?[،,/]?\s?)?ص\s?[:.]?\s?{_DIGIT}+\s?[\])]"
    rf"|⦗[^⦗⦘]{{0,20}}⦘|PageV[0-9]+P[0-9]+"
)
_FOOTNOTE_MARK = rf"[\[(]\s?[\^¬]?{_DIGIT}+(?:\s?/\s?(?:{_DIGIT}+|[أاب]))*\s?[\])]"
_LEADING_NUMBER = rf"^\s*{_DIGIT}+(?:\s?/\s?{_DIGIT}+)?\s?[-–—.)ـ]\s"
_MARKUP = f"{_TAG}|{_PAGE_MARK}|{_FOOTNOTE_MARK}"
# Digits are no words, so only markup that contains letters can disturb a tokenizer.
_LETTERED_MARKUP = f"{_TAG}|{_PAGE_MARK}|[\\[(]{_DIGIT}+\\s?/\\s?[أاب][\\])]"
_MARKUP_OPENING = r"[\[(<&⦗P]"


def clean_paste(text: pl.Expr) -> pl.Expr:
    """Remove tags, page marks, footnote marks and a leading number, and collapse the spaces left.

    The square brackets around names in an Indonesian text are kept.
    """
    cleaned = text.str.replace_all(_MARKUP, " ").str.replace(_LEADING_NUMBER, "")
    return cleaned.str.replace_all(" {2,}", " ").str.strip_chars()


def mask_markup(texts: pl.Series) -> pl.Series:
    """Overwrite tags and page marks with spaces, so that character offsets stay valid."""
    rows = texts.str.contains(_MARKUP_OPENING).arg_true()
    rows = rows.filter(texts.gather(rows).str.contains(_LETTERED_MARKUP))
    if rows.is_empty():
        return texts
    pattern = re.compile(_MARKUP)
    masked = [pattern.sub(lambda match: " " * len(match[0]), text) for text in texts.gather(rows)]
    return texts.clone().scatter(rows, masked)
