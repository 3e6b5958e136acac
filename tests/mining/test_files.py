"""Reading and writing SPMF, basket and table files."""

import datetime as dt
import os
import random
import re
from zoneinfo import ZoneInfo

import polars as pl
import pytest

import silsilah as sl

FORMATS = ["spmf", "basket", "csv", "tsv", "xlsx", "parquet", "jsonl"]
SPECIAL_TEXTS = [
    "a,b",
    "{x}",
    "New York",
    "NA",
    "007",
    "7",
    "=1+1",
    "'=1",
    '"q"',
    "#",
    "a=b",
    "a\nb",
    "عن",
]
DAY = dt.date(2024, 2, 29)
MOMENT = dt.datetime(2024, 2, 29, 13, 5, 7)
DATABASES = {
    "plain": [(0, 1, [1, 2]), (0, 2, [3]), (1, 1, [10])],
    "awkward items": [(1, time, [item, "z"]) for time, item in enumerate(SPECIAL_TEXTS, 1)],
    "awkward ids": [(id, 1, ["A"]) for id in [*SPECIAL_TEXTS, "Émile"]],
    "ids like zero": [("+0", 1, ["+0"]), ("1", 1, ["0"])],
    "any integers": [(-3, -(2**62), [0, -1]), (-3, 2**62, [-2, 2**40]), (2**60, 0, [5])],
    "dates": [("a", DAY, ["A"]), ("a", dt.date(1890, 1, 1), ["B"]), ("b", None, [])],
    "datetimes": [(1, MOMENT, ["A"]), (1, MOMENT + dt.timedelta(microseconds=1), ["B"])],
    "empty sequences": [(1, 1, []), (2, 4, ["A"]), (3, 1, [])],
    "only empty sequences": [(1, 1, []), (2, 1, [])],
}


@pytest.fixture
def read(tmp_path):
    def write_and_read(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return sl.read_sequences(tmp_path / name, **options)

    return write_and_read


def get_content(db):
    return db.frame["sequence"].unique().sort().to_list(), db.frame.drop_nulls("item").rows()


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("events", DATABASES.values(), ids=DATABASES.keys())
def test_what_is_written_reads_back(tmp_path, from_events, events, format):
    db = from_events(events)
    db.write(tmp_path / f"db.{format}")
    assert get_content(sl.read_sequences(tmp_path / f"db.{format}")) == get_content(db)


@pytest.mark.parametrize("format", FORMATS)
def test_no_sequences_read_back(tmp_path, format):
    sl.Sequences([]).write(tmp_path / f"db.{format}")
    assert len(sl.read_sequences(tmp_path / f"db.{format}")) == 0


@pytest.mark.parametrize("format", FORMATS)
def test_zoned_times_keep_their_instant(tmp_path, from_events, format):
    moment = MOMENT.replace(tzinfo=ZoneInfo("Asia/Jakarta"))
    sl.Sequences(pl.DataFrame({"sequence": [1], "time": pl.Series([moment]), "item": ["A"]})).write(
        tmp_path / f"db.{format}"
    )
    assert sl.read_sequences(tmp_path / f"db.{format}").frame["time"].item() == moment


def test_durations_survive_or_are_refused(tmp_path, from_events):
    db = from_events([(1, dt.timedelta(hours=3), "A")])
    db.write(tmp_path / "db.spmf")
    assert sl.read_sequences(tmp_path / "db.spmf").frame.equals(db.frame)
    with pytest.raises(sl.SilsilahError, match="durations"):
        db.write(tmp_path / "db.basket")


@pytest.mark.parametrize("item", ["", " ", "\r"])
def test_blank_edges_survive_or_are_refused(tmp_path, item):
    db = sl.Sequences([[item, "A"]])
    for name in ("db.spmf", "db.basket"):
        db.write(tmp_path / name)
        assert get_content(sl.read_sequences(tmp_path / name)) == get_content(db)
    with pytest.raises(sl.SilsilahError, match="would not read back"):
        db.write(tmp_path / "db.csv")


def test_files_are_written_as_r_and_spmf_expect(tmp_path, from_events):
    def write_events(events, name):
        from_events(events).write(tmp_path / name)
        return (tmp_path / name).read_text()

    plain = [(0, 1, [10, 2]), (0, 2, [3]), (1, None, [])]
    assert write_events(plain, "db.spmf") == "2 10 -1 3 -1 -2\n-2\n"
    assert write_events(plain, "db.basket") == "+0 1 2 2 10\n+0 2 1 3\n1 1 0\n"
    for ids in (["+0", "10", "2"], ["a_1", "a1", "bob", "Bob", "Émile", "Eve"]):
        typed = [int(id) if ids[0] == "+0" else id for id in ids]
        assert write_events([(id, 1, ["A"]) for id in typed], "db.basket").split()[::4] == ids
    named = [("x", 5, ["New York"]), ("x", 9, ["A"])]
    lines = write_events(named, "db.spmf").splitlines()
    assert [line for line in lines if line[0] != "#"] == [
        "@CONVERTED_FROM_TEXT",
        "@ITEM=1=A",
        "@ITEM=2=New York",
        "2 -1 1 -1 -2",
    ]
    assert [len(line.split()) for line in write_events(named, "db.basket").splitlines()] == [4, 4]


def test_spmf_names_comments_and_time_stamps(read):
    text = (
        "\ufeff@CONVERTED_FROM_TEXT\r\n@ITEM=1=green apple\r\n@ITEM=-1=|\r\n% a note\r\n\r\n"
        "1  2 -1\t1 -2\r\n# another\r\n-2\r\n<3> 1 -1 <8> 2 -1 -2 "
    )
    assert get_content(read("db.txt", text)) == (
        [0, 1, 2],
        [
            (0, 1, "2"),
            (0, 1, "green apple"),
            (0, 2, "green apple"),
            (2, 3, "green apple"),
            (2, 8, "2"),
        ],
    )


def test_spmf_comments_of_format_version_1_stay_readable(read):
    text = (
        "@ITEM=1=0\n"
        '# silsilah {"version": 1, "sequence": "text", "item": "integer", "time": "date"}\n'
        '# next {"sequence":"x","times":[19782]}\n1 -1 -2\n'
    )
    assert read("db.spmf", text).frame.rows() == [("x", DAY, 0)]
    with pytest.raises(sl.SilsilahError, match="line 3: this comment"):
        read("db.spmf", text.replace("1 -1 -2", "1 -1 1 -1 -2"))
    with pytest.raises(sl.SilsilahError, match="line 2: the comments"):
        read("db.spmf", text + "1 -1 -2\n")
    with pytest.raises(sl.SilsilahError, match="later silsilah"):
        read("db.spmf", text.replace('"version": 1', '"version": 99'))


@pytest.mark.parametrize(
    "text",
    [
        "7 1 2 A B\n007 2 1 C\n",
        "sequenceID eventID SIZE items\r\n\r\n  007\t2\t1\tC \r\n7 1 2 B A",
        "# a note\n7;1;2;A;B\n007; 2; 1; C;\n",
        "7,1,2,A,B\n007,2,1,C,\n",
    ],
)
def test_basket_as_people_save_it(read, text):
    assert read("db.txt", text).frame.rows() == [("007", 2, "C"), ("7", 1, "A"), ("7", 1, "B")]


def test_columns_are_chosen_by_name_in_any_case(read):
    text = "Visits\n\nPage;User ID;When\nB;u;2\nA;u;1\n"
    columns = {"sequence": "user_id", "item": "page"}
    assert read("db.csv", text, time="when", **columns).frame["item"].to_list() == ["A", "B"]
    assert read("db.csv", text, time=None, **columns).frame["item"].to_list() == ["B", "A"]


def test_a_txt_file_may_be_a_table_under_a_title(read):
    assert read("db.txt", "Sales for 2024\nsequence\ttime\titem\n1\t2\t3\n").frame.rows() == [
        (1, 2, 3)
    ]


HEADER = "sequence,time,item\n"
ERRORS = {
    "size too large": ("db.basket", "1 1 1 A\n\n1 2 3 A B\n", 'line 3: the size field holds "3"'),
    "size too small": ("db.basket", "1 1 1 New York\n", 'line 1: the size field holds "1"'),
    "no size": ("db.basket", "1 1 A B\n", 'line 1: the size field holds "A"'),
    "short line": ("db.basket", "1 1 1 A\n2 1\n", 'line 2: "2 1" has too few'),
    "basket time": ("db.basket", "1 1 1 A\n1 x 1 A\n", 'line 2: column "time" holds "x"'),
    "negative item": ("db.spmf", "-3 -1 -2\n", 'line 1: "-3" is not an item'),
    "cut short": ("db.spmf", "1 -1 -2\n2 -1 3", 'line 2: the line ends in "3"'),
    "two on a line": ("db.spmf", "1 -1 -2 4 -1 -2\n", 'line 1: "4" follows'),
    "two names": ("db.spmf", "@ITEM=1=a\n@ITEM=1=b\n1 -2\n", 'line 2: "@ITEM=1=b"'),
    "shared name": ("db.spmf", "@ITEM=1=a\n@ITEM=2=a\n1 2 -2\n", "line 2: items 1 and 2"),
    "no id": ("db.csv", HEADER + "1,1,A\n\n,2,B\n", 'line 4: column "sequence" is empty'),
    "no time": ("db.csv", HEADER + "1,1,A\n1,,B\n", 'line 3: column "time" is empty'),
    "total row": ("db.csv", HEADER + "1,1,A\nTotal,1,\n", 'line 3: .* holds "Total"'),
    "footnote": ("db.csv", HEADER + "1,1,A\n\nExported today\n", 'line 4: .* "Exported today"'),
    "bad time": ("db.csv", HEADER + "1,1,A\n1,2 h,B\n", 'line 3: column "time" holds "2 h"'),
    "no column": ("db.csv", "id,time,item\n1,1,A\n", '"id", "time", "item". .* sequence='),
    "extension": ("db.docx", "", r"\.spmf, \.basket, .*\.csv"),
}


@pytest.mark.parametrize(("name", "text", "message"), ERRORS.values(), ids=ERRORS.keys())
def test_an_error_names_file_line_and_value(read, name, text, message):
    with pytest.raises(sl.SilsilahError, match=f"{re.escape(name)}.*{message}"):
        read(name, text)


# Raise it for a longer fuzzing run.
ROUNDS = int(os.environ.get("SILSILAH_TEST_SEEDS", "200"))
FRAGMENTS = [
    *re.split(
        " ", '-1 -2 0 007 - # @ITEM=1= <5> < " "" , ; \' = { } [ null é 2024-01-02 1/2/03 T25:00 Z'
    ),
    *["9" * 19, "9" * 40, " ", "\t", "\n", "\r", "\0", "\ufeff", '"\\ud800"', "# silsilah {"],
]


@pytest.mark.parametrize("format", FORMATS)
def test_a_damaged_file_is_read_or_refused(tmp_path, from_events, format):
    generator = random.Random(format)
    path = tmp_path / f"db.{format}"
    originals = []
    for events in DATABASES.values():
        from_events(events[:4]).write(path)
        originals.append(path.read_bytes())
    messages = []
    for _ in range(ROUNDS):
        data = bytearray(generator.choice(originals))
        for _ in range(generator.randint(1, 3)):
            offset = generator.randrange(len(data) + 1)
            fragment = generator.choice(
                [generator.choice(FRAGMENTS).encode(), generator.randbytes(1), b""]
            )
            data[offset : offset + generator.choice([0, 1, 1, 4])] = fragment
        path.write_bytes(data)
        try:
            sl.read_sequences(path)
        except sl.SilsilahError as error:
            messages.append(str(error))
    assert messages
    assert all(path.name in message for message in messages)


def test_values_that_differ_only_in_case_are_named(tmp_path):
    (tmp_path / "typed.csv").write_text("sequence,time,item\nann,1,home\nAnn,2,pay\n")
    with pytest.warns(UserWarning, match='"Ann" and "ann"'):
        assert len(sl.read_sequences(tmp_path / "typed.csv")) == 2


def test_a_ruled_line_below_the_rows_is_no_sequence(tmp_path):
    (tmp_path / "pasted.csv").write_text("sequence,time,item\nann,1,home\n---\n")
    with pytest.raises(sl.SilsilahError, match="line 3"):
        sl.read_sequences(tmp_path / "pasted.csv")
