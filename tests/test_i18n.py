import re

import pytest

from scripts.update_catalogs import extract_messages, list_catalogs, read_catalog
from silsilah.i18n import Translator

CATALOGS = pytest.mark.parametrize(
    "path", list_catalogs(), ids=lambda path: f"{path.parent.name}/{path.stem}"
)


@CATALOGS
def test_a_catalog_translates_exactly_the_messages_of_the_source(path):
    translated = {message.id for message in read_catalog(path) if message.id and message.string}
    assert len(translated) > 10
    assert translated == set(extract_messages(path.stem))


@CATALOGS
def test_a_translation_keeps_its_placeholders(path):
    for message in read_catalog(path):
        placeholders = [
            sorted(re.findall(r"%\(\w+\)s", text)) for text in (message.id, message.string)
        ]
        assert placeholders[0] == placeholders[1], message.id


def test_an_arabic_value_is_isolated_from_its_sentence():
    sentence = Translator("id").gettext("Wording %(label)s", label="نص")
    assert re.fullmatch("Lafaz \u200e?\u2068نص\u2069\u200e?", sentence)


def test_numbers_follow_the_locale():
    assert Translator("en").format_number(1234.5, 1) == "1,234.5"
    assert Translator("id").format_number(1234.5, 1) == "1.234,5"


def test_a_probability_never_rounds_to_certainty():
    formatted = [Translator().format_probability(value) for value in (0.999, 0.62, 0.001)]
    assert formatted == ["> 99%", "62%", "< 1%"]
