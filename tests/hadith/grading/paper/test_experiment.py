import polars as pl
import pytest

from silsilah.cli import main
from silsilah.hadith.grading.paper import run_experiment
from silsilah.hadith.grading.paper.experiment import compare_stages
from silsilah.hadith.grading.paper.table import ATTRIBUTES

KINDS = [  # source, reliability, class, hadith
    ("one", "True", "sahih", 30),
    ("one", "False", "hasan", 12),
    ("two", "Daeef", "daif", 15),
    ("two", "Daeef", "mawdu", 3),
]


def test_learners_and_baselines_on_a_table_with_known_answers():
    rows = [kind[:3] for kind in KINDS for _ in range(kind[3])]
    missing = dict.fromkeys(ATTRIBUTES, pl.lit(None, pl.String))
    table = pl.DataFrame(rows, ["source", "detected", "class"], orient="row")
    before = table.with_columns(**missing, test=pl.int_range(pl.len()) % 3 == 2)
    experiment = compare_stages(before, before.with_columns(reliability="detected"))

    results = experiment.results()
    averages = results.filter(pl.col("class") == "average")
    assert averages["stage"].to_list() == ["before", "before", "after", "after"]
    assert averages["ccr"].to_list() == pytest.approx([0.5, 0.5, 0.95, 0.95])
    assert results.filter(learner="C4.5", stage="after")["sensitivity"][:4].to_list() == [
        1,
        1,
        1,
        0,
    ]
    assert experiment.baselines["ccr"].to_list() == pytest.approx([0.5, 0.75, 0.95])
    assert experiment.ranking.filter(stage="after")["attribute"][0] == "reliability"


@pytest.fixture(scope="module")
def experiment(shared):
    return run_experiment()


def test_the_sample_is_the_papers_size_and_the_detector_helps(experiment):
    sample = experiment.sample
    assert sample.select("book", "number").n_unique() == len(sample) == 999
    assert sample["test"].sum() == 333
    assert sample["source"].value_counts()["count"].to_list() == [333] * 3
    assert sample["class"].n_unique() == 4
    before, after = (experiment.assessments["C4.5", stage] for stage in ("before", "after"))
    assert after.ccr > experiment.baselines["ccr"][0] + 0.1
    assert after.average["roc_area"] > before.average["roc_area"]


def test_the_command_prints_results_and_draws(experiment, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr("silsilah.hadith.grading.paper.run_experiment", lambda seed: experiment)
    monkeypatch.chdir(tmp_path)
    assert main(["hadith", "experiment"]) == 0
    captured = capfd.readouterr()
    assert len(pl.read_csv(captured.out.encode())) == 2 * 2 * 5
    assert "97.597%" in captured.err
    file_names = {path.name for path in (tmp_path / "experiment").iterdir()}
    assert file_names == {"roc.svg", "classes.svg", "tree.svg"}
