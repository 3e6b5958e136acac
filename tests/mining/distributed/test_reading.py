"""Files that are read in blocks mean what they would mean if read whole."""

import gzip
from datetime import datetime, timedelta

import polars as pl
import pytest

import silsilah as sl
from silsilah.errors import InputError, ParameterError, SilsilahWarning, StorageError

HEADER = "sequence,time,item\n"


@pytest.fixture
def check_texts(tmp_path, check_result):
    def check(parts, reading=None, partition_size=200, **options):
        """Compare one CSV file for each of `parts` with a single file that has all of them."""
        (tmp_path / "parts").mkdir()
        for index, part in enumerate(parts):
            (tmp_path / "parts" / f"{index}.csv").write_text(HEADER + part)
        (tmp_path / "whole.csv").write_text(HEADER + "".join(parts))
        db = sl.read_sequences(tmp_path / "whole.csv", **(reading or {}))
        options = {"min_count": 1, "max_length": 2} | options
        return check_result(tmp_path / "parts", db, partition_size, reading, **options)

    return check


@pytest.mark.parametrize(
    "parts",
    [
        ["7,1,1\n8,1,2\n", "007,2,3\n7,2,x\n"],
        ["7.0,1,1.0\n", "7,2,2\n"],
        ["7.0,1,1.0\n", "7,2,1\nann,1,x\n"],
        ["1,,\n", "", "2,1,5\n2,2,6\n"],
        ["1,,\n", "2,,\n"],
        ["", ""],
        ["1,1,a\n", "1,1.5,b\n1,1,c\n"],
        ["1,2024-01-02,a\n", "1,2024-01-02 00:00:00,b\n1,2024-01-01 23:00:00,c\n"],
        ["1,01/02/2024,a\n1,02/01/2024,b\n", "2,13/01/2024,a\n"],
        ["1,01/02/2024,a\n1,02/01/2024,b\n", "2,01/13/2024,a\n"],
        ["1,1.250,a\n1,2,b\n", "2,1.5,a\n"],
        [" 1 , 1 , a \n", "1,2,a\n"],
    ],
)
def test_types_are_inferred_from_all_files(parts, check_texts):
    check_texts(parts)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (["1,13/01/2024,a\n", "1,01/13/2024,b\n"], "not a valid date"),
        (["1,01/02/2024,a\n", "1,02/01/2024,b\n"], "ambiguous"),
        (["1,5,a\n", "1,2024-01-01,b\n"], "cannot be compared"),
        (["1,2024-01-01 10:00Z,a\n", "1,2024-01-01 11:00,b\n"], "cannot be compared"),
        (["1,20240131,a\n", "1,20240201,b\n"], "dates or integers"),
        (["1,1,a\n" * 40 + ",2,b\n"], r"0\.csv, line 42: .* is empty"),
        (["1,1,a\n" * 90 + "1,2,b,c\n"], r"0\.csv, line 92: .* beyond"),
    ],
)
def test_invalid_input(parts, message, client, tmp_path):
    for index, part in enumerate(parts):
        (tmp_path / f"{index}.csv").write_text(HEADER + part)
    with pytest.raises(InputError, match=message):
        sl.mine_distributed(tmp_path, client, min_count=1, max_gap=1, partition_size=900)


def test_integers_that_resemble_dates_in_one_partition(check_texts):
    check_texts(["1,20240131,a\n1,20240201,b\n", "2,5,a\n3,6,a\n"], partition_size=24, max_gap=80)


def test_row_order_follows_file_numbers(check_texts):
    check_texts([f"1,0,{n}\n2,0,{-n}\n" for n in range(12)], {"time": None}, max_gap=1)


def test_null_ids_warn_once(check_texts):
    with pytest.warns(SilsilahWarning, match="dropped 2") as caught:
        check_texts([",1,a\n1,1,b\n", " ,1,a\n1,2,c\n"], {"drop_null_ids": True})
    assert len(caught) == 2  # One from each reader.


@pytest.mark.parametrize(
    ("name", "encoding", "line_end", "item"),
    [
        ("a.csv", "utf-8-sig", "\r\n", '"two\nlines, ""quoted"""'),
        ("a.csv", "utf-8", "\n", '5" disk'),
        ("a.csv", "utf-8", "\r", "é"),
        ("a.csv.gz", "utf-16", "\n", "é"),
    ],
)
def test_text_as_people_save_it(name, encoding, line_end, item, tmp_path, check_result):
    rows = [f"{n % 9};{n};{item if n % 4 else n % 3}" for n in range(70)]
    data = line_end.join(["Export", "", "Sequence;Time;Item", *rows]).encode(encoding)
    path = tmp_path / name
    path.write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    reading = {"encoding": encoding} if encoding == "utf-16" else {}
    db = sl.read_sequences(path, **reading)
    check_result(path, db, 900, reading, min_count=4, max_length=2)


def test_skewed_files_of_different_types(generate_rows, tmp_path, check_result):
    rows = generate_rows(0).with_columns(time=datetime(2024, 1, 1) + pl.duration(days="time"))
    (tmp_path / "day=1").mkdir()
    (tmp_path / "_SUCCESS").touch()
    rows[:1].cast({"time": pl.Date, "item": pl.Int8}).write_parquet(tmp_path / "a.parquet")
    rows[1:5].write_csv(tmp_path / "b.csv")
    rows[:0].write_parquet(tmp_path / "c.parquet")
    rows[5:].cast({"sequence": pl.String, "time": pl.Datetime("ns")}).write_parquet(
        tmp_path / "day=1" / "d.parquet"
    )
    options = {"min_count": 5, "max_gap": timedelta(days=2), "max_window": "3d"}
    check_result([tmp_path, tmp_path / "b.csv"], sl.Sequences(rows), 7000, **options)


@pytest.mark.parametrize(
    "reading",
    [
        {"events": "list", "time": None},
        {"events": "list", "sequence": "unique"},
        {"sequence": ["group", "half"], "time": "unique", "item": ["half", "page"]},
        {"sequence": "group", "time": None, "item": "list"},
    ],
)
def test_table_layouts(reading, tmp_path, check_result):
    rows = [(n, n % 3, n % 2, f"p{n % 5}", [n % 4, n % 7][: n % 5]) for n in range(60)]
    table = pl.DataFrame(rows, ["unique", "group", "half", "page", "list"], orient="row")
    table.write_parquet(path := tmp_path / "a.parquet")
    db = sl.read_sequences(path, **reading)
    assert len(check_result(path, db, 600, reading, min_count=2, max_length=2, max_gap=6))


def test_repeated_id_of_whole_sequences(client, tmp_path):
    for name in "ab":
        pl.DataFrame({"sequence": [1], "list": [[1]]}).write_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(InputError, match="several rows"):
        sl.mine_distributed(tmp_path, client, min_count=1, events="list")


def test_prepare(generate_rows, tmp_path, check_result):
    def prepare(db):
        return db.split_sessions(2).collapse_repeats()

    rows = generate_rows(0)
    rows.write_parquet(path := tmp_path / "a.parquet")
    check_result(path, prepare(sl.Sequences(rows)), 7000, {"prepare": prepare}, min_support=0.02)


def test_invalid_paths(client, tmp_path):
    with pytest.raises(ParameterError, match="no Parquet or CSV"):
        sl.mine_distributed(tmp_path, client, min_count=1)
    with pytest.raises(StorageError, match="cannot read"):
        sl.mine_distributed(tmp_path / "absent.csv", client, min_count=1)
    (tmp_path / "a.parquet").write_text("text")
    with pytest.raises(InputError, match="not a readable Parquet"):
        sl.mine_distributed(tmp_path, client, min_count=1)
    (tmp_path / "b.xlsx").touch()
    with pytest.raises(ParameterError, match=r"b\.xlsx"):
        sl.mine_distributed(tmp_path, client, min_count=1)
