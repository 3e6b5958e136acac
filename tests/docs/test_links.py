import re


def read_prose(page):
    text = page.read_text(encoding="utf-8")
    return re.sub(r"^```.*?^```$", "", text, flags=re.DOTALL | re.MULTILINE)


def list_links(page):
    """The (file, anchor) of each link or picture that points into the repository."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", read_prose(page)))
    parts = [target.partition("#") for target in targets if "://" not in target]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in parts]


def list_anchors(page):
    headings = re.findall(r"^#+ (.*)$", read_prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in list_links(page)
        if not file.exists() or (anchor and anchor not in list_anchors(file))
    ]
    assert not broken


def test_the_readme_links_to_every_page(root):
    linked = {file for file, _ in list_links(root / "README.md")}
    assert not set(root.glob("docs/*.md")) - linked


def test_every_picture_is_shown(root):
    pages = [root / "README.md", *root.glob("docs/*.md")]
    linked = {file for page in pages for file, _ in list_links(page)}
    assert not set(root.glob("docs/images/*")) - linked
