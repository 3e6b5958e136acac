import csv
import datetime as dt
import errno
import json
import zipfile

import polars as pl
import pytest

from silsilah import SilsilahError
from silsilah.storage.atomic import atomic_path
from silsilah.tables import format_table, read_table, write_table

TEXTS = ["=1+1", "'=1+1", "@x", "+a", "-5", "'", "007", "NA", "a,b", '"', "a\nb", "<r>x</r>", "عن"]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet", "jsonl"])
def test_text_reads_back_unchanged(tmp_path, extension):
    table = pl.DataFrame({"text": TEXTS, "*": [None, *TEXTS[1:]]})
    write_table(table, tmp_path / f"out.{extension}")
    assert read_table(tmp_path / f"out.{extension}").equals(table)


def test_csv_holds_no_formula(tmp_path):
    write_table(pl.DataFrame({"=a": ["=1+1", "-5"], "list": [["@x", "y"], []]}), tmp_path / "o.csv")
    assert list(csv.reader((tmp_path / "o.csv").read_text().splitlines())) == [
        ["'=a", "list"],
        ["'=1+1", "'@x; y"],
        ["-5", ""],
    ]


def test_workbook_holds_no_formula_or_link(tmp_path):
    write_table(pl.DataFrame({"text": ["=1+1", "mailto:x", "007"]}), tmp_path / "out.xlsx")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert sheet.count('t="s"') == 4
    assert "<f>" not in sheet
    assert "hyperlink" not in sheet


def test_workbook_rounds_nothing(tmp_path):
    table = pl.DataFrame({"id": [2**62 + 1], "day": [dt.date(1850, 1, 2)], "n": [3]})
    write_table(table, tmp_path / "out.xlsx")
    assert read_table(tmp_path / "out.xlsx").row(0) == (str(2**62 + 1), "1850-01-02", "3")


def test_workbook_refuses_more_rows_than_a_sheet_holds(tmp_path):
    with pytest.raises(SilsilahError, match=r"\.csv or \.parquet"):
        write_table(pl.DataFrame({"a": range(1_100_000)}), tmp_path / "out.xlsx")
    assert not list(tmp_path.iterdir())


def test_text_too_long_for_a_cell_continues_in_the_next(tmp_path):
    texts = ["x" * 70_000, "; ".join(["book:123"] * 5000), "short", None]
    table = pl.DataFrame({"a": texts, "b": list("wxyz")})
    write_table(table, tmp_path / "out.xlsx")
    assert pl.read_excel(tmp_path / "out.xlsx")[1, "a (continued 2)"].startswith("book:123;")
    assert read_table(tmp_path / "out.xlsx").equals(table)


def test_json_lines_keep_lists(tmp_path):
    write_table(pl.DataFrame({"a": [[["x"], ["y", "z"]]]}), tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {"a": [["x"], ["y", "z"]]}


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space"), SilsilahError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_alone(tmp_path, failure, raised):
    def write_half():
        with atomic_path(path) as draft:
            draft.write_text("half")
            raise failure

    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(raised):
        write_half()
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_replacing_a_file_keeps_its_mode_and_links(tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    write_table(pl.DataFrame({"a": [1]}), link)
    assert link.is_symlink()
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("a\n1\n", 0o600)


def test_terminal_table_wraps_isolates_and_disarms():
    table = pl.DataFrame({"name": ["أبو هريرة " * 8, "\x1b[2Jx"], "count": [12, 3]})
    lines = format_table(table, width=40).splitlines()
    assert "\x1b" not in "".join(lines)
    assert "".join(lines).count("هريرة") == 8
    for line in lines[2:-1]:
        assert line.count("\u2068") == line.count("\u2069") == 1
        assert len(line) <= 40 + 4
    assert lines[2].endswith(" 12")


def test_csv_with_other_characters_than_ascii_has_a_byte_order_mark(tmp_path, monkeypatch):
    monkeypatch.setattr("silsilah.tables.writing._ROWS_PER_CHUNK", 1)
    for text, expected in ("éx", "\ufeffa\né\nx\n"), ("xé", "\ufeffa\nx\né\n"), ("x", "a\nx\n"):
        write_table(pl.DataFrame({"a": list(text)}), tmp_path / "out.csv")
        assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_workbook_refuses_more_columns_than_a_sheet_holds(tmp_path):
    with pytest.raises(SilsilahError, match="16,384 columns"):
        write_table(pl.DataFrame({str(n): [True] for n in range(16_385)}), tmp_path / "out.xlsx")
