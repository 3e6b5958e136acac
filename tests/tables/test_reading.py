import csv
import datetime as dt
import random

import pytest
import xlsxwriter

from silsilah import SilsilahError
from silsilah.tables import find_column, read_table

CLEAN = [("007", "a, b"), ("NA", None)]
SAVED = {  # name: (text, line of the last row)
    "clean": ('id,text\n007,"a, b"\nNA,\n', 3),
    "no final newline, short row": ('id,text\n007,"a, b"\nNA', 3),
    "semicolons, BOM, CRLF": ("\ufeffid;text\r\n007;a, b\r\nNA;\r\n", 3),
    "tabs and CR": ("id\ttext\r007\ta, b\rNA\t\r", 3),
    "all quoted": ('"id","text"\n"007","a, b"\n"NA",""\n', 3),
    "title and empty rows": ("Text, by id\n\nID;Text\n\n007;a, b\n;\n  \nNA;\n\n", 8),
    "sep line": ("sep=|\nid|text\n007|a, b\nNA|\n", 4),
    "spaces": (' id , text\n 007, "a, b" \nNA , \n', 3),
    "last separator": ('id,text\n007,"a, b",\nNA,,\n', 3),
    "empty first column": (',id,text\n,007,"a, b"\n,NA,\n', 3),
    "joined files": ('id,text\n007,"a, b"\nid,text\nNA,\n', 4),
}
BAD = {
    "extra field": (b"id,text\n1,a\n2,b,c\n", r'line 3: "c" lies beyond'),
    "open quote": (b'id,text\n1,"a\nb"\n2,"c\n3,d\n', "line 4: a double quote"),
    "not UTF-8": ("id,text\n1,a\n2,é\n".encode("cp1252"), "line 3: .* UTF-8"),
    "UTF-16": ("id,text\n".encode("utf-16-le"), "line 1: .* UTF-8"),
    "one name twice": (b"id,text,text\n1,a,b\n", 'two columns are named "text"'),
}


@pytest.mark.parametrize(("text", "line"), SAVED.values(), ids=SAVED.keys())
def test_csv_as_people_save_it(tmp_path, text, line):
    path = tmp_path / "table.CSV"
    path.write_bytes(text.encode())
    table = read_table(path, ["id", "text"], line_column="line")
    assert table.columns == ["id", "text", "line"]
    assert table.drop("line").rows() == CLEAN
    assert table["line"][-1] == line


@pytest.mark.parametrize(("data", "message"), BAD.values(), ids=BAD.keys())
def test_bad_csv_names_its_line(tmp_path, data, message):
    (tmp_path / "bad.csv").write_bytes(data)
    with pytest.raises(SilsilahError, match=f"bad.csv.*{message}"):
        read_table(tmp_path / "bad.csv", ["id", "text"])


def test_quotes_inside_values_and_line_breaks_inside_quotes(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text('id,text\n1,"two\nlines"\n2,5" disk\n3,8" disk\n')
    assert read_table(path, line_column="line").rows() == [
        ("1", "two\nlines", 2),
        ("2", '5" disk', 4),
        ("3", '8" disk', 5),
    ]


def test_one_column_may_hold_any_separator(tmp_path):
    (tmp_path / "table.csv").write_text('text\na, b; c\n"d, e"\n')
    assert read_table(tmp_path / "table.csv", ["text"])["text"].to_list() == ["a, b; c", "d, e"]


def test_workbook_with_a_cover_sheet_and_a_title(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["notes", "about", "this"])
        sheet = book.add_worksheet()
        sheet.write(1, 1, "A title")
        sheet.write_row(3, 1, ["ID", "When"])
        sheet.write_row(4, 1, ["007", "soon"])
        sheet.write(6, 1, 7)
        sheet.write(6, 2, dt.date(2024, 1, 2), book.add_format({"num_format": "d/m/yy"}))
    assert read_table(tmp_path / "book.xlsx", ["id"], line_column="row").rows() == [
        ("007", "soon", 5),
        ("7", "2024-01-02 00:00:00", 7),
    ]


@pytest.mark.parametrize("name", ["x.xlsx", "x.parquet", "x.jsonl", "x.pdf", "absent.csv"])
def test_unreadable_file_is_named(tmp_path, name):
    if name != "absent.csv":
        (tmp_path / name).write_text("id,text\n1,a\n")
    with pytest.raises(SilsilahError, match=name):
        read_table(tmp_path / name)


def test_find_column_prefers_the_exact_name_and_never_guesses():
    assert find_column(["Order ID", "x"], "order_id") == "Order ID"
    assert find_column(["Time", "time"], "time") == "time"
    assert find_column(["Time", "TIME"], "time") is None


def test_a_column_named_like_a_pattern_is_kept(tmp_path):
    (tmp_path / "odd.csv").write_text("item,*,^a$\nx,y,z\n")
    table = read_table(tmp_path / "odd.csv", ["item"])
    assert table.to_dicts() == [{"item": "x", "*": "y", "(^a$)": "z"}]


@pytest.mark.parametrize("seed", range(40))
def test_csv_matches_the_standard_library(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("silsilah.tables.files._MIN_MAPPED_BYTES", 1 if seed % 2 else 2**30)
    generator = random.Random(seed)
    rows = [
        tuple(
            "x" + "".join(generator.choices(['"', ", ", "\n", "é", "y"], k=2)) + "z" for _ in "ab"
        )
        for _ in range(generator.randint(1, 6))
    ]
    path = tmp_path / "table[1].csv"
    with path.open("w", encoding=generator.choice(["utf-8", "utf-8-sig"]), newline="") as file:
        quoting = generator.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(file, quoting=quoting).writerows([("id", "text"), *rows])
    assert read_table(path, ["id", "text"]).rows() == rows
