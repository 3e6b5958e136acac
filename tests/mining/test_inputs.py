"""The layouts of sequences that users have in memory and in files."""

import datetime as dt
import gzip
import io
import os
import pickle
import random
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest

import silsilah as sl
from silsilah.errors import SilsilahWarning

HEADER = "sequence,time,item\n"
VISITS = [("u", 1, "in"), ("u", 2, "out"), ("v", 1, "out")]
LISTS = {"user": ["u", "v"], "pages": [["in", "out"], ["out"]]}
BY_USER = {"sequence": "user", "events": "pages"}
XES = """<?xml version="1.0"?><log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="concept:name" value="UNKNOWN"/></global>
<trace><event><string key="concept:name" value="in"><string key="concept:name" value="meta"/>
</string><string key="org:resource" value="ann"/>
<date key="time:timestamp" value="2024-01-01T09:00:00.000+02:00"/></event>
<event><string key="concept:name" value="out"/><string key="org:resource" value="bob"/>
<date key="time:timestamp" value="2024-01-01T08:00:00Z"/></event>
<string key="concept:name" value="u"/></trace>
<trace><string key="concept:name" value="v"/></trace></log>"""


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return sl.read_sequences(tmp_path / name, **options)

    return write_and_read


OBJECTS = {
    "Polars": (pl.DataFrame(LISTS), BY_USER),
    "pandas": (pd.DataFrame(LISTS), BY_USER),
    "pandas index": (pd.DataFrame(LISTS).set_index("user"), {"events": "pages"}),
    "columns": (LISTS, BY_USER),
    "dict": ({"u": ["in", "out"], "v": ["out"]}, {}),
    "dict of times": ({"u": {2: "out", 1: "in"}, "v": {1: "out"}}, {}),
    "Series": (pd.Series([["out"], np.array(["in", "out"])], index=["v", "u"]), {}),
    "records": ([dict(zip(("sequence", "time", "item"), row, strict=True)) for row in VISITS], {}),
    "parallel lists": ({"u": ["out", "in"], "v": ["out"]}, {"time": [[2, 1], [1]]}),
    "parallel columns": (
        pd.DataFrame(
            {"sequence": ["u", "v"], "time": [[2, 1], [1]], "item": [["out", "in"], ["out"]]}
        ),
        {},
    ),
    "blanks": (
        pl.DataFrame(
            {"sequence": ["u", "u ", "v"], "time": [1, 2, 1], "item": ["in", "out", " out"]}
        ),
        {},
    ),
}


@pytest.mark.parametrize(("data", "options"), OBJECTS.values(), ids=OBJECTS.keys())
def test_object_layouts(data, options):
    db = sl.Sequences(data, **options)
    assert db.frame.rows() == VISITS
    assert pickle.loads(pickle.dumps(db)).frame.rows() == VISITS


VISITS_CSV = HEADER + "u,1,in\nu,2,out\nv,1,out\n"
FILES = {
    "a.csv.gz": (gzip.compress(VISITS_CSV.encode()), {}),
    "utf16.txt": (VISITS_CSV.replace(",", "\t").encode("utf-16"), {"encoding": "utf-16"}),
    "lists.jsonl": ('{"user":"u","pages":["in",["out"]]}\n{"user":"v","pages":["out"]}', BY_USER),
    "lists.csv": ("user,pages\nu,\"['in', 'out']\"\nv,['out']\n", BY_USER),
    "paths.csv": ("user,pages\nu,in > out\nv,out\n", BY_USER),
    "dict.json": ('{"u": ["in", "out"], "v": ["out"]}', {}),
    "unused key.jsonl": (
        '{"sequence":"u","time":1,"item":"in","x":{"a":1}}\n'
        '{"sequence":"u","time":2,"item":"out","x":[1,"b"]}\n'
        '{"sequence":"v","time":1,"item":"out","x":2}',
        {},
    ),
    "unsized.csv": ('u,1,"in"\nu,2,out\nv,1,out\n', {"format": "basket-no-size"}),
    "data[2027].csv": (VISITS_CSV, {}),
}


@pytest.mark.parametrize("name", FILES)
def test_file_layouts(read, name):
    content, options = FILES[name]
    assert read(name, content, **options).frame.rows() == VISITS


def test_file_objects_and_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(VISITS_CSV.encode())))
    for source in ("-", io.StringIO(VISITS_CSV), io.BytesIO(gzip.compress(VISITS_CSV.encode()))):
        assert sl.read_sequences(source).frame.rows() == VISITS


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("tea bun\n\ntea jam bun\n", {"format": "lines"}),
        ('tea, bun\ntea,"a, b",bun,\n', {"format": "lines"}),
        ("tea -> bun\ntea -> a, b -> bun", {"format": "lines", "separator": "->"}),
        ("# note\ntea -1 #1 bun -1 -2\n#1 -1 tea -1 bun -1 -2\n", {}),
        ("@ITEM=1=tea\n@ITEM=2=bun\n@ITEM=3=\n1 -1 2 -1 -2\n1 -1 2 3 -1 -2\n", {}),
    ],
)
def test_a_sequence_on_each_line(read, text, options):
    db = read("db.txt", text, **options)
    assert (len(db), db.count(["tea", "bun"]), db.count(["bun", "tea"])) == (2, 2, 0)


def test_xes(read):
    db = read("log.xes.gz", gzip.compress(XES.encode()))
    assert db.frame["sequence", "item"].rows() == [("u", "in"), ("u", "out"), ("v", None)]
    assert db.count(["in", "out"], min_gap="1h", max_gap="1h") == 1
    assert read("log.xes", XES, item=["concept:name", "org:resource"]).count(["in+ann"]) == 1
    assert len(read("log.xes", XES.replace('"v"', '"u"'))) == 2


ERRORS = {
    "lines": ("a.txt", "4 8 15\n16 23\n", {}, 'format="lines"'),
    "word lines": ("a.txt", "tea bun\njam\n", {}, 'format="lines"'),
    "unsized": ("a.csv", "1,5,tea\n1,9,bun\n", {}, 'format="basket-no-size"'),
    "two separators": ("a.txt", "a,b;c\n", {"format": "lines"}, "separator="),
    "list": ("a.jsonl", '{"sequence":1,"item":["a","b"]}', {"time": None}, 'events="item"'),
    "stray quotes": ("a.csv", HEADER + '1,1,"x\n1,2,y\n1,3,7"\n', {}, "line 2: a double quote"),
    "rounded id": ("a.csv", HEADER + "4.40012E+17,1,a\n", {}, "line 2.*rounded"),
    "century": ("a.csv", HEADER + "1,20/05/62,a\n1,20/05/88,b\n", {"date_order": "dmy"}, "century"),
    "encoding": ("a.csv", VISITS_CSV.encode("utf-16"), {}, 'encoding="utf-16"'),
    "truncated": ("a.csv.gz", gzip.compress(VISITS_CSV.encode())[:-9], {}, "truncated"),
    "entity": ("a.xes", '<!DOCTYPE log [<!ENTITY a "b">]><log/>', {}, "entity"),
    "null id": ("a.csv", HEADER + ",1,a\n", {}, "drop_null_ids=True"),
}


@pytest.mark.parametrize(("name", "content", "options", "message"), ERRORS.values(), ids=ERRORS)
def test_an_error_names_the_cause_or_option(read, name, content, options, message):
    with pytest.raises(sl.SilsilahError, match=f"{name}.*{message}"):
        read(name, content, **options)


def save_workbook(path, sheets):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this export"])
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in [("sequence", "time", "item"), *rows]:
            sheet.append([None, *row])
    workbook.save(path)
    return path


def test_several_sheets_need_a_choice(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", {"May": VISITS[:2], "June": VISITS[2:]})
    with pytest.raises(sl.SilsilahError, match=r'"May", "June".*sheet="all"'):
        sl.read_sequences(path)
    assert sl.read_sequences(path, sheet="all").frame.rows() == VISITS
    assert sl.read_sequences(path, sheet="June").frame.rows() == VISITS[2:]


@pytest.mark.parametrize("value", ["#DIV/0!", "#N/A", "=A1"])
def test_a_cell_without_a_value_is_named(tmp_path, value):
    path = save_workbook(tmp_path / "a.xlsx", {"May": [(1, 1, "a"), (1, 2, value)]})
    with pytest.raises(sl.SilsilahError, match='cell D3: column "item"'):
        sl.read_sequences(path)


def test_dropped_rows_are_counted(read):
    with pytest.warns(SilsilahWarning, match="dropped 2 of 3 rows"):
        db = read("a.csv", HEADER + ",1,a\n17.0,1,10.0\n ,x,b\n", drop_null_ids=True)
    assert (db.frame.rows(), db.dropped_row_count) == ([(17, 1, 10)], 2)


def test_ids_and_items_of_several_columns():
    table = {"user": ["u", "u"], "visit": [1, 2], "a": ["x+y", "x"], "b": ["z", "y+z"]}
    db = sl.Sequences(table, ["user", "visit"], None, ["a", "b"])
    assert db.frame["item"].to_list() == ['"x+y"+z', 'x+"y+z"']
    ids = sl.mine(db, min_count=1).occurrences()["sequence"].to_list()
    assert ids == [{"user": "u", "visit": 1}, {"user": "u", "visit": 2}]


def test_editing_a_pandas_table_changes_nothing():
    table = pd.DataFrame({"sequence": [1, 1], "time": [1, 2], "item": [5, 6]})
    db = sl.Sequences(table)
    table.loc[0, ["sequence", "time", "item"]] = 9
    assert db.frame.rows() == [(1, 1, 5), (1, 2, 6)]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "spmf", "basket", "jsonl", "parquet"])
@pytest.mark.parametrize(
    "ids",
    [
        pl.Series([2**100, 1], dtype=pl.UInt128),
        pl.Series([2**63, 1], dtype=pl.UInt64),
        pl.Series([b"\xff", b"\xfe"]),
    ],
    ids=["UInt128", "UInt64", "binary"],
)
def test_unusual_ids_stay_distinct(tmp_path, ids, extension):
    db = sl.Sequences(pl.DataFrame({"sequence": ids, "time": 1, "item": "a"}))
    assert set(sl.mine(db, min_count=1).occurrences()["sequence"]) == set(ids)
    db.write(tmp_path / f"a.{extension}")
    assert sl.read_sequences(tmp_path / f"a.{extension}").count(["a"]) == 2


@pytest.mark.parametrize("extension", ["csv", "xlsx", "spmf", "basket", "jsonl"])
@pytest.mark.parametrize("times", [[1.125, 1.225], [1700000000.1, 1700000000.2]])
def test_fractional_times_are_exact_in_decimal(tmp_path, extension, times):
    sl.Sequences([["a", "b"]], time=[times]).write(tmp_path / f"a.{extension}")
    db = sl.read_sequences(tmp_path / f"a.{extension}")
    assert [db.count(["a", "b"], max_gap=gap) for gap in (0.1, "0.1", 0.0999)] == [1, 1, 0]
    assert sl.mine(db, min_count=1, min_length=2).occurrences()["times"].to_list() == [times]


def test_durations_as_text_and_numpy():
    db = sl.Sequences([["a", "b"]], time=[[dt.date(2024, 1, 1), dt.date(2024, 1, 8)]])
    gaps = ["7d", np.timedelta64(7, "D"), np.timedelta64(7 * 86400 * 10**9, "ns"), "6d23h"]
    assert [db.count(["a", "b"], max_gap=gap) for gap in gaps] == [1, 1, 1, 0]


def test_compact_dates_need_a_choice_before_a_gap_is_measured(read):
    text = HEADER + "1,20231231,a\n1,20240101,b\n"
    assert read("a.csv", text).count(["a", "b"]) == 1
    with pytest.raises(sl.SilsilahError, match=r'date_order="ymd".*time_format="integer"'):
        read("a.csv", text).count(["a", "b"], max_gap=1)
    assert read("a.csv", text, date_order="ymd").count(["a", "b"], max_gap="1d") == 1
    assert read("a.csv", text, time_format="integer").count(["a", "b"], max_gap=8869) == 0


def test_spmf_timestamps(tmp_path):
    days = [[dt.datetime(2024, 1, 1), dt.datetime(2024, 1, 1, 0, 1)], []]
    for times, line in ([[3, 8], []], "<3> 1 -1 <8> 2 -1 -2"), (days, "<0> 1 -1 <60> 2 -1 -2"):
        db = sl.Sequences([[1, 2], []], time=times)
        db.write(tmp_path / "a.spmf", timestamps=True)
        assert line in (tmp_path / "a.spmf").read_text().splitlines()
        assert (
            sl.read_sequences(tmp_path / "a.spmf").frame.drop_nulls().equals(db.frame.drop_nulls())
        )


def test_count_in_matches_items_that_were_saved_differently():
    patterns = sl.mine(sl.Sequences([[10]]), min_count=1)
    assert patterns.count_in(sl.Sequences([["10.0", "x"], ["10.0 "]])).frame["count"].item() == 2


def get_events(db):
    rows = db.frame.drop_nulls("item").group_by("sequence", "time").agg("item").rows()
    return sorted((id, time, sorted(items)) for id, time, items in rows)


@pytest.mark.parametrize("seed", range(15))
def test_transformations_match_an_oracle(seed):
    generator = random.Random(seed)
    rows = [
        (generator.randrange(3), generator.randrange(-9, 9), generator.choice("ab"))
        for _ in range(30)
    ]
    db = sl.Sequences(pl.DataFrame(rows, ["sequence", "time", "item"], orient="row"))
    collapsed, sessions, previous, number = [], [], (None, None, None), 0
    for event in get_events(db):
        id, time, items = event
        number = 1 if id != previous[0] else number + (time - previous[1] > 2)
        sessions.append((f"{id}#{number}", time, items))
        collapsed += [event] * ((id, items) != previous[::2])
        previous = event
    assert get_events(db.collapse_repeats()) == collapsed
    assert get_events(db.split_sessions(2)) == sorted(sessions)
    assert db.round_times(4).frame.rows() == sorted({(id, t // 4 * 4, x) for id, t, x in rows})


def test_transformations_of_dates_fractions_and_positions():
    times = [dt.datetime(2024, 1, 31, 9, 10), dt.datetime(2024, 1, 31, 9, 50)]
    db = sl.Sequences([["a", "b"]], time=[times])
    assert [len(db.split_sessions(timeout)) for timeout in ("40min", "39min")] == [1, 2]
    assert db.round_times("1h").count([["a", "b"]]) == 1
    assert db.round_times("1mo").frame["time"][0] == dt.datetime(2024, 1, 1)
    fractions = sl.Sequences([["a", "b"]], time=[[0.3, 0.49]]).round_times(0.1)
    assert fractions.frame["time"].to_list() == [0.3, 0.4]
    assert sl.Sequences([list("aab"), []]).collapse_repeats().count(["a", "b"], max_gap=1) == 1
    with pytest.raises(sl.SilsilahError, match="timeout is"):
        db.split_sessions(30)


TEXT_FILES = {name: case for name, case in FILES.items() if isinstance(case[0], str)} | {
    "log.xes": (XES, {}),
    "lines.txt": ('tea, bun\ntea,"a, b",bun\n', {"format": "lines"}),
    "words.spmf": ("tea -1 jam bun -1 -2\n<4> tea -1 -2\n", {}),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_a_damaged_file_is_mined_or_refused(read, name):
    generator = random.Random(name)
    fragments = [*"\"',;\n\r\t#{}[]<>1. ", "", "null", "-1", "1e999", "\\ud800", "9" * 30]
    for _ in range(int(os.environ.get("SILSILAH_TEST_SEEDS", "15"))):
        content, options = TEXT_FILES[name]
        for _ in range(generator.randint(1, 2)):
            start = generator.randrange(len(content) + 1)
            stop = start + generator.choice([0, 1, 4, 30])
            content = content[:start] + generator.choice(fragments) + content[stop:]
        with suppress(sl.SilsilahError):
            db = read(name, content, **options)
            assert len(db) == db.frame["sequence"].n_unique()


@pytest.mark.parametrize(
    "rows",
    [
        "u,1,in\nu,2,out\nv,1,out\n",
        "u,1,in\nu , 2,out\n \nv,1, out\n",
        "u,1,in\nu, 2 ,out\nv,1,out",
    ],
)
def test_a_large_csv_follows_the_same_rules(read, monkeypatch, rows):
    monkeypatch.setattr("silsilah.tables.files._MIN_MAPPED_BYTES", 1)
    assert read("a.csv", " sequence ,time,item\n" + rows).frame.rows() == VISITS
