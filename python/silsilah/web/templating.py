"""The Jinja environment of each locale."""

import re
from functools import cache

import jinja2

from silsilah import __version__
from silsilah.hadith.languages import LANGUAGES
from silsilah.i18n import LOCALES, Translator

_STARTS_IN_ARABIC = re.compile(r"[\W\d]*[\u0600-\u06ff]")


@cache
def get_environment(translator: Translator) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("silsilah.web"),
        extensions=["jinja2.ext.i18n"],
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # The extension's `_` calls this. It returns plain text, which is then escaped as a whole.
    environment.globals.update(
        gettext=translator.gettext, LOCALES=LOCALES, LANGUAGES=LANGUAGES, VERSION=__version__
    )
    environment.filters.update(
        number=translator.format_number, probability=translator.format_probability
    )
    environment.tests["arabic"] = lambda text: bool(_STARTS_IN_ARABIC.match(text))
    return environment
