import io
import sys

import polars as pl
import pytest
from rich.cells import cell_len

from silsilah import hadith

BRANCHING = "حدثنا قتيبة ومسدد قالا حدثنا مالك عن نافع عن ابن عمر أن رسول الله ﷺ نهى عن النجش"


def strip_isolates(text):
    return text.translate(dict.fromkeys([0x200E, 0x2068, 0x2069]))


def test_a_pipe_gets_every_rule_and_the_notes_go_to_stderr(command):
    status, out, err = command("hadith", "mine", "Muwatta")
    table = pl.read_csv(out.encode())
    rules = hadith.rules(hadith.book_links("malik"))
    assert status == 0
    assert table.columns == rules.columns
    assert table["count"].to_list() == rules["count"].to_list()
    assert table["hadith"].str.split("; ").to_list() == rules["hadith"].to_list()
    assert "1,594 hadith" in err
    assert sum("as written" in line for line in err.splitlines()) == 1


def test_a_terminal_gets_figures_before_names(command):
    _, out, err = command(
        "hadith", "mine", "malik", "--narrator", "Nafi", "--min-support", "0", terminal=True
    )
    rows = [line for line in strip_isolates(out).splitlines() if "%" in line]
    assert len(rows) == 20
    assert rows[0].endswith("نافع")
    assert len({line.rindex("%") for line in rows}) == 1
    assert max(map(cell_len, out.splitlines())) <= 80
    assert "Only rules with نافع" in strip_isolates(err)


def test_options_filter_sort_and_plot(command, tmp_path):
    limits = ["--min-support", "0.005", "--min-confidence", "0.5", "--min-lift", "20"]
    files = ["-o", tmp_path / "r.parquet", "--plot", tmp_path / "r.svg"]
    assert command("hadith", "mine", "darimi", *limits, "--sort", "Lift", *files)[0] == 0
    rules = pl.read_parquet(tmp_path / "r.parquet")
    assert rules["support"].min() >= 0.005
    assert rules["confidence"].min() >= 0.5
    assert rules["lift"].min() >= 20
    assert rules["lift"].is_sorted(descending=True)
    assert rules["consequent"][0][0][0] in (tmp_path / "r.svg").read_text(encoding="utf-8")


def test_finding_no_rule_says_what_to_loosen(command):
    status, _, err = command("hadith", "mine", "malik", "--min-support", "0.9", terminal=True)
    assert status == 0
    assert "Lower --min-support" in err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["mine", "malik", "--min-support", "5"], "--min-support"),
        (["mine", "malik", "--plot", "figure.gif"], ".svg"),
        (["mine", "malik", "--narrator", "Napoleon"], '"Napoleon"'),
        (["mine", "--language", "urdu"], '"urdu"'),
        (["chains", "bukhari:7563", "--numbering", "lidwa"], "7008"),
        (["chains", "malik", "--plot", "figure.svg"], "1 to 50 hadith"),
        (["chains", "--text", " "], "empty"),
        (["evaluate", "ahmad", "--only", "chains"], "ahmad"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, words, message):
    status, out, err = command("hadith", *words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


def test_a_tree_shares_its_trunk(command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO(BRANCHING))
    _, out, err = command("hadith", "chains", "--text", "-", terminal=True)
    assert strip_isolates(out).splitlines()[:6] == [
        "text 1 · 2 chains",
        "ابن عمر  (from)",
        "└─ نافع  (from)",
        "   └─ مالك  (told)",
        "      ├─ قتيبة  (told)",
        "      └─ مسدد  (told)",
    ]
    assert "Lidwa" not in err


def test_texts_with_no_chain_are_counted_and_listed(command, tmp_path):
    file = tmp_path / "mine.csv"
    file.write_text(f"number,text\n1,{BRANCHING}\n5,الدين النصيحة\n", encoding="utf-8")
    assert "1 with no chain" in command("hadith", "mine", file)[2]
    assert "mine:5 · no chain found" in command("hadith", "chains", file, terminal=True)[1]
    _, out, _ = command("hadith", "chains", file, "--no-chain")
    assert pl.read_csv(out.encode())["number"].to_list() == [5]


def test_routes_can_be_left_out(command):
    def list_routes(*options):
        return set(
            pl.read_csv(command("hadith", "chains", "bukhari:1-40", *options)[1].encode())["route"]
        )

    assert "suspended" in list_routes()
    assert list_routes("--without", "suspended") == list_routes() - {"suspended"}


def test_evaluate_prints_a_row_for_each_book_and_language(shared, command):
    status, out, _ = command("hadith", "evaluate", "malik", "--only", "chains")
    assert status == 0
    assert sorted(pl.read_csv(out.encode())["evaluation", "book", "language"].rows()) == [
        ("chains", "malik", "arabic"),
        ("chains", "malik", "bahasa"),
    ]
