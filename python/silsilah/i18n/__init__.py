"""Translations. Messages are written in English; `locales/LOCALE/DOMAIN.po` holds the others."""

import gettext
import io
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from silsilah.errors import ParameterError, quote_value
from silsilah.tables import isolate_text

LOCALES = {"en": "English", "id": "Indonesia"}
"""Each locale of pages and reasons, with its name in its own language. Figures have Arabic too."""
SOURCE_LOCALE = "en"


def mark_translatable(message: str) -> str:
    """Mark `message` for extraction. It is translated later, when the locale is known."""
    return message


def validate_locale(locale: str, parameter: str = "locale") -> str:
    """Return `locale`, or raise an error that names `parameter` if it is not supported."""
    if locale not in LOCALES:
        raise ParameterError(
            f"{parameter} is {quote_value(locale)}; expected one of: {', '.join(LOCALES)}.",
            parameter=parameter,
            value=locale,
        )
    return locale


@cache
def load_translations(locale: str) -> gettext.NullTranslations:
    """Return the messages of every domain in `locale`, compiled in memory from the .po files."""
    translations = gettext.NullTranslations()
    if locale == SOURCE_LOCALE:
        return translations
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    for path in sorted((files(__name__) / "locales" / locale).iterdir(), key=str):
        compiled = io.BytesIO()
        write_mo(compiled, read_po(io.BytesIO(path.read_bytes()), locale))
        translations.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return translations


@dataclass(frozen=True)
class Translator:
    """Formats messages and numbers for one locale."""

    locale: str = SOURCE_LOCALE

    def gettext(self, message: str, /, **values: object) -> str:
        """Translate `message`, and fill in its `%(name)s` placeholders from `values`."""
        translated = load_translations(self.locale).gettext(message)
        # Without isolation, an Arabic value would reorder the words and punctuation around it.
        isolated = {name: isolate_text(str(value)) for name, value in values.items()}
        return translated % isolated if values else translated

    def format_number(self, value: float, decimals: int = 0) -> str:
        formatted = f"{value:,.{decimals}f}"
        if self.locale == SOURCE_LOCALE:
            return formatted
        from babel.numbers import get_decimal_symbol, get_group_symbol

        symbols = {",": get_group_symbol(self.locale), ".": get_decimal_symbol(self.locale)}
        return formatted.translate(str.maketrans(symbols))

    def format_probability(self, probability: float) -> str:
        """Format a model's probability as a percentage, which never rounds to a certainty."""
        percent = round(100 * probability)
        return "> 99%" if percent > 99 else "< 1%" if percent < 1 else f"{percent}%"
