import json
from pathlib import Path

import polars as pl
import pytest

from silsilah import SilsilahError
from silsilah.cli import main
from silsilah.hadith.grading.paper import TableModel, train
from silsilah.hadith.grading.paper.table import normalize_values

CASES = pl.DataFrame(
    {
        "link": [True] * 5,
        "irregular": [False] * 5,
        "defective": [None] * 5,
        "reliability": ["True", "True", "Daeef", "Liar", "True"],
        "preservation": ["True", "False", "True", "Poor", None],
    }
)

SPELLINGS = {
    ("class", "daif"): "Daee'f Da'eef Dae'f Da’if Daif Dhaif dha'if Ḍaʿīf Zaeef Dho'if ضَعِيف",
    ("class", "mawdu"): "Maudo' Mawdu' Maudhu' mawḍūʿ Maudu Mawdoo موضوع",
    ("class", "sahih"): "Sahih SHAHIH saheeh Ṣaḥīḥ shohih صحيح",
    ("reliability", "Daeef"): "Daee'f Daeef da'if",
    ("reliability", "Matrook"): "Matrook matruk",
    ("reliability", "Liar"): "Liar kadhdhab kadzdzab",
    ("link", "True"): "TRUE true Yes 1 1.0",
    ("link", "False"): "FALSE no 0",
    ("link", "Any"): "any ANY *",
    ("link", None): "Null NULL ? N/A -",
}


@pytest.mark.parametrize(("meaning", "spellings"), SPELLINGS.items(), ids=str)
def test_spellings(meaning, spellings):
    column, value = meaning
    assert set(normalize_values(pl.Series(column, spellings.split()), "here")) == {value}


def test_the_model_predicts_with_its_rule(table):
    predicted = train(table).model.predict(CASES)
    assert predicted["grade"].to_list()[:4] == ["sahih", "hasan", "daif", "mawdu"]
    assert predicted["rule"][1] == "reliability = True and preservation = False"
    assert predicted.row(4)[1:5] == pytest.approx((1 / 3, 1 / 3, 1 / 3, 0))
    assert "preservation is unknown" in predicted["rule"][4]


def test_any_stands_for_every_value_and_null_for_none(table):
    cases = train(table).cases
    assert cases.filter(line=6)["preservation"].to_list() == ["True", "False", "Poor"]
    assert cases.filter(line=5)["defective"].to_list() == [None]


def test_rows_that_one_any_stands_for_are_never_tested_on_each_other():
    # Each row is the only one of its kind, and so cannot be learned from the others.
    kinds = ["True", "False", "Daeef", "Matrook", "Monker"]
    table = pl.DataFrame(
        {
            "link": ["True"] * 5 + ["False"] * 5,
            "reliability": kinds * 2,
            "preservation": "Any",
            "irregular": "Any",
            "class": (["sahih", "hasan", "daif", "mawdu"] * 3)[:10],
        }
    )
    assert train(table).accuracy["ccr"][0] < 0.5


def test_a_table_as_people_save_it(table):
    untidy = table.with_name("untidy.csv")
    text = table.read_text().replace(",", ";").replace("Grade Of Rel", "Grdae Of Rel").upper()
    untidy.write_text(f"TABLE 1\n\n{text}\n:;:;:;:;:;:;:\n", encoding="utf-8-sig")
    assert train(untidy).model.rules().equals(train(table).model.rules())


FAULTS = {
    "unknown value": ("Liar", "Lair", 'line 6: reliability is "Lair". Write one of True'),
    "value of another column": ("3,True", "3,Poor", 'line 4: link is "Poor"'),
    "number": ("3,True", "3,10", 'line 4: link is "10"'),
    "no class": ("Hasan", "Null", "line 3: the class is missing"),
    "any class": ("Hasan", "Any", 'line 3: class is "Any"'),
    "no class column": ("Class", "Kind", 'a column "class"'),
    "two class columns": ("ID", "Grade", "both give the class"),
}


@pytest.mark.parametrize(("old", "new", "message"), FAULTS.values(), ids=FAULTS.keys())
def test_faults_are_named(table, old, new, message):
    table.write_text(table.read_text().replace(old, new))
    with pytest.raises(SilsilahError, match=message):
        train(table)


def test_a_version_1_model_still_opens():
    model = TableModel.load(Path(__file__).with_name("model-version-1.json"))
    assert model.predict(CASES)["grade"].to_list()[:4] == ["sahih", "hasan", "daif", "mawdu"]


DAMAGE = {
    "later version": (lambda data: data.update(version=2), "Upgrade"),
    "other format": (lambda data: data.update(format="x"), "not a model"),
    "no tree": (lambda data: data.pop("tree"), "not a model"),
    "lost branch": (lambda data: data["tree"]["root"]["children"].pop(), "one child for each"),
    "lost class": (lambda data: data["tree"]["classes"].pop(), "one weight for each"),
}


@pytest.mark.parametrize(("damage", "message"), DAMAGE.values(), ids=DAMAGE.keys())
def test_a_damaged_model_is_refused(table, damage, message):
    path = table.with_name("model.json")
    train(table).model.save(path)
    data = json.loads(path.read_text())
    damage(data)
    path.write_text(json.dumps(data))
    with pytest.raises(SilsilahError, match=message):
        TableModel.load(path)


def test_the_command_saves_a_model_and_a_drawing(table, monkeypatch, capfd):
    monkeypatch.chdir(table.parent)
    assert main(["hadith", "train", "table.csv", "--plot", "tree.svg"]) == 0
    captured = capfd.readouterr()
    assert "reliability = Liar,mawdu,12" in captured.out
    assert "naive Bayes" in captured.err
    assert TableModel.load("table.model.json").predict(CASES)["grade"][3] == "mawdu"
    assert "reliability" in Path("tree.svg").read_text()


def test_the_command_says_which_classes_the_tree_has_lost(table, monkeypatch, capfd):
    monkeypatch.chdir(table.parent)
    assert main(["hadith", "train", "table.csv", "--min-cases", "100"]) == 0
    assert "never predicts sahih, hasan or daif" in capfd.readouterr().err
