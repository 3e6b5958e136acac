"""Writers of the source formats."""

import zipfile
from xml.etree import ElementTree

from silsilah.hadith.sources import get_manifest


def write_lines(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_archive(directory, archive, table, rows):
    """Write an al-Mishbah archive whose one XML `table` has a record for each of `rows`."""
    root = ElementTree.Element("DataHadits")
    for row in rows:
        record = ElementTree.SubElement(root, table)
        for tag, value in row.items():
            ElementTree.SubElement(record, tag).text = str(value)
    path = directory / "al-mishbah" / f"{archive}.zip"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as files:
        files.writestr(f"{table}.xml", ElementTree.tostring(root, "utf-8"))


def write_openiti(directory, title, lines):
    """Write mARkdown in place of the pinned file whose name contains `title`."""
    [name] = [name for name in get_manifest().files if f".{title}." in name]
    write_lines(directory / name, ["######OpenITI#", "#META#Header#End#", *lines])


def write_dictionary(directory, title, entries):
    """Write a biographical dictionary from `entries`, a mapping of section numbers to texts.

    The shipped tables locate an entry by its section, so empty headings fill the other sections.
    """
    sections = range(1, max(entries, default=1) + 1)
    lines = (f"### $ {n} {entries[n]}" if n in entries else "### |" for n in sections)
    write_openiti(directory, title, lines)
