from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(params=PAGES, ids=lambda page: page.name)
def page(request):
    return request.param
