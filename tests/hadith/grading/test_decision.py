"""Which parallels make up for a fault, and what the model may decide."""

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from silsilah.hadith.grading.decision import decide_grades
from silsilah.hadith.grading.model import PROBABILITY_COLUMNS, combine_probabilities
from silsilah.hadith.grading.support import compare_routes
from silsilah.hadith.grading.trees import export_trees, predict_log_odds

SUCCESSOR = {"is_companion": False, "rank": 3, "layer": 3}
CHAINS = {
    "sound": [{}, {"layer": 3}, {"narrator": 10}],
    "weak": [{}, {"layer": 3}, {"narrator": 11, "rank": 8}],
    "other weak": [{}, {"layer": 3}, {"narrator": 12, "rank": 8}],
    "abandoned": [{}, {"layer": 3}, {"narrator": 13, "rank": 10}],
    "unidentified": [{}, {"layer": 3}, {"narrator": None, "rank": None}],
    "mursal": [SUCCESSOR, {}, {"narrator": 14}],
    "other mursal": [SUCCESSOR | {"narrator": 15}, {}, {"narrator": 16}],
    "stopped": [{"is_raised": False}, {"layer": 3}, {"narrator": 17}],
}


@pytest.mark.parametrize(
    ("text", "parallel", "coverage", "expected"),
    [
        ("weak", "sound", 0.9, True),
        ("weak", "sound", 0.2, False),
        ("weak", "weak", 0.9, False),
        ("weak", "other weak", 0.9, True),
        ("weak", "abandoned", 0.9, False),
        ("weak", "stopped", 0.9, False),
        ("abandoned", "weak", 0.9, False),
        ("abandoned", "sound", 0.9, True),
        ("unidentified", "weak", 0.9, False),
        ("unidentified", "sound", 0.9, True),
        ("mursal", "other mursal", 0.9, False),
        ("mursal", "sound", 0.9, True),
    ],
)
def test_which_parallel_bypasses_a_fault(make_chains, text, parallel, coverage, expected):
    match = pl.DataFrame(
        {"row": [0], "book": "b", "number": 1, "coverage": coverage, "similarity": coverage}
    )
    routes = make_chains(CHAINS[parallel]).with_columns(
        record=0, book=pl.lit("b"), number=pl.lit(1, pl.Int64)
    )
    assert compare_routes(match, routes, make_chains(CHAINS[text]))["is_bypass"].item() is expected


def create_random_facts(random, row_count):
    def draw_flags(probability):
        return random.random(row_count) < probability

    severity, cited = pl.col("severity"), pl.lit("a record")
    flags = ["is_incomplete", "is_doubtful", "is_vouched", "is_listed", "is_early_record"]
    return pl.DataFrame(
        {
            "row": range(row_count),
            "chain": 1,
            "severity": random.integers(4, size=row_count),
            "is_attested": draw_flags(0.8),
            **{name: draw_flags(0.2) for name in flags},
            **{name: draw_flags(0.5) for name in ("bypass", "witness", "has_accused")},
        }
    ).with_columns(
        *(pl.when(name).then(cited).alias(name) for name in ("bypass", "witness")),
        has_accused=pl.col("has_accused") & (severity == 3),
        chain_grade=pl.when(~pl.col("is_doubtful")).then(
            severity.replace_strict({0: "sahih", 1: None, 2: "daif", 3: "daif"})
        ),
    )


@pytest.fixture(scope="module")
def decided():
    random = np.random.default_rng(0)
    facts = create_random_facts(random, 5000)
    predictions = combine_probabilities(*random.random((3, len(facts))))
    return decide_grades(facts, predictions.with_columns(facts["row"]))


def test_acceptance_needs_both_conditions(decided):
    accepted = decided.filter(pl.col("grade").is_in(["sahih", "hasan"]))
    assert len(accepted) > 300
    assert accepted["is_attested"].all()
    assert (accepted["chain_grade"].eq_missing("sahih") | accepted["bypass"].is_not_null()).all()


def test_a_failed_condition_gives_weak_with_a_defect_and_null_without(decided):
    is_unsupported = pl.col("chain_grade").ne_missing("sahih") & pl.col("bypass").is_null()
    failed = decided.filter(is_unsupported | ~pl.col("is_attested"))
    has_defect = failed["chain_grade"].eq_missing("daif")
    assert set(failed.filter(has_defect)["grade"]) == {"daif", "mawdu"}
    assert set(failed.filter(~has_defect)["grade"]) == {None}


def test_mawdu_needs_an_accused_narrator(decided):
    assert set(decided.filter(grade="mawdu")["has_accused"]) == {True}


def test_probabilities_agree_with_the_grade(decided):
    graded = decided.drop_nulls("grade")
    probabilities = graded.select(PROBABILITY_COLUMNS).to_numpy()
    likeliest = np.array(PROBABILITY_COLUMNS)[probabilities.argmax(axis=1)]
    assert likeliest.tolist() == [f"p_{grade}" for grade in graded["grade"]]
    assert probabilities.sum(axis=1) == pytest.approx(1)
    is_weak = graded["grade"].is_in(["daif", "mawdu"]).to_numpy()
    assert ((probabilities[:, 2:].sum(axis=1) > 0.5) == is_weak).all()
    assert decided["p_sahih"].is_null().equals(decided["grade"].is_null())


def test_exported_trees_predict_as_scikit_learn_does():
    random = np.random.default_rng(0)
    features = random.integers(10, size=(3000, 4)).astype(np.float32)
    labels = features[:, 0] * features[:, 1] + 5 * random.random(3000) > 20
    features[random.random(features.shape) < 0.1] = np.nan
    classifier = HistGradientBoostingClassifier(max_iter=20).fit(features, labels)
    log_odds = predict_log_odds(export_trees(classifier), features)
    assert log_odds == pytest.approx(classifier.decision_function(features), abs=0.01)
