import re
from importlib import import_module

import pytest

from scripts.write_api import MODULES, format_page

REWRITE = "run `python scripts/write_api.py`"


@pytest.fixture
def reference(root):
    return (root / "docs" / "api.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("module", MODULES)
def test_every_public_name_has_an_entry(module, reference):
    section = reference.split(f"\n## {module}\n")[1].split("\n## ")[0]
    entries = re.findall(r"^### (\w+)$", section, flags=re.MULTILINE)
    assert set(entries) == set(import_module(module).__all__) - {"__version__"}, REWRITE


def test_signatures_and_members_are_current(reference):
    forms = re.compile(r"^`(\w+\(.*\))`$|^\| `([^`]+)` \|", re.MULTILINE)
    assert forms.findall(reference) == forms.findall(format_page()), REWRITE
