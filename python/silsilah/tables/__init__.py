"""Tables in files and terminals. Knows no sequences and no hadith."""

from typing import TYPE_CHECKING

from silsilah._lazy import lazy_exports

if TYPE_CHECKING:
    from silsilah.tables.display import format_table
    from silsilah.tables.files import atomic_path, read_bytes, read_text
    from silsilah.tables.header import find_column
    from silsilah.tables.reading import read_table
    from silsilah.tables.writing import csv_chunks, write_table

__all__ = [
    "atomic_path",
    "csv_chunks",
    "find_column",
    "format_table",
    "read_bytes",
    "read_table",
    "read_text",
    "write_table",
]

__getattr__, __dir__ = lazy_exports(
    __name__,
    {
        "atomic_path": ".files",
        "csv_chunks": ".writing",
        "find_column": ".header",
        "format_table": ".display",
        "read_bytes": ".files",
        "read_table": ".reading",
        "read_text": ".files",
        "write_table": ".writing",
    },
)
