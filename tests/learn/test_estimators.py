import json
from collections import Counter
from math import log2
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.utils.estimator_checks import parametrize_with_checks

from silsilah.learn import C45Classifier, NaiveBayes, rank_attributes
from silsilah.learn.tree import Tree

# It is dry when the sky is clear, and under cloud while the pressure is above 1000.
SKY = ["clear"] * 6 + ["cloud"] * 6 + ["storm"] * 6
PRESSURE = [990, 995, 1000, 1010, 1015, 1020] * 3
WEATHER = ["dry"] * 6 + ["wet"] * 3 + ["dry"] * 3 + ["wet"] * 6
COLUMNS = {"sky": SKY, "pressure": PRESSURE}


@parametrize_with_checks([C45Classifier(), NaiveBayes()])
def test_scikit_learn_contract(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check is skipped
    check(estimator)


def test_rules_are_readable():
    rules = C45Classifier().fit(pl.DataFrame(COLUMNS), WEATHER).rules()
    assert rules.rows() == [
        ("sky = clear", "dry", 6, 0),
        ("sky = cloud and pressure <= 1000", "wet", 3, 0),
        ("sky = cloud and pressure > 1000", "dry", 3, 0),
        ("sky = storm", "wet", 6, 0),
    ]


TABLES = {
    "Polars": lambda columns: pl.DataFrame(columns),
    "Polars categories": lambda columns: pl.DataFrame(columns).cast({"sky": pl.Categorical}),
    "pandas": lambda columns: pd.DataFrame(columns),
    "pandas with NA": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas categories": lambda columns: pd.DataFrame(columns).astype({"sky": "category"}),
    "lists": lambda columns: list(zip(*columns.values(), strict=True)),
}


@pytest.mark.parametrize("table", TABLES.values(), ids=TABLES.keys())
def test_a_missing_or_new_value_follows_every_branch(table):
    tree = C45Classifier().fit(table(COLUMNS), WEATHER)
    asked = {"sky": [None, "fog", "cloud", "cloud"], "pressure": [990, 1020, None, 1001]}
    dry = tree.predict_proba(table(asked))[:, 0]
    assert dry == pytest.approx([1 / 3, 2 / 3, 1 / 2, 1])


def test_a_training_case_without_the_value_is_shared_out():
    tree = C45Classifier().fit([["a"]] * 6 + [["b"]] * 3 + [[None]], [0] * 6 + [1] * 4)
    assert tree.rules().rows() == [("x0 = a", "0", 6.67, 0.67), ("x0 = b", "1", 3.33, 0)]


def test_numbers_can_be_declared_nominal():
    table, classes = pl.DataFrame({"code": [1, 2, 3] * 4}), ["a", "b", "a"] * 4
    for tree, rows in [
        (C45Classifier(nominal=["code"]), table),
        (C45Classifier(), table.to_pandas().astype("category")),
    ]:
        assert tree.fit(rows, classes).rules()["rule"].to_list() == [f"code = {n}" for n in "123"]
    with pytest.raises(ValueError, match="kode"):
        C45Classifier(nominal=["kode"]).fit(table, classes)


def test_the_scale_of_a_number_does_not_matter():
    random = np.random.default_rng(0)
    table = random.normal(size=(200, 3))
    classes = table.sum(axis=1) > 0
    expected = C45Classifier().fit(table, classes).predict_proba(table)
    assert C45Classifier().fit(table * 1e-9, classes).predict_proba(table * 1e-9) == pytest.approx(
        expected
    )


def test_lower_confidence_prunes_more():
    random = np.random.default_rng(1)
    table = random.choice(list("abc"), size=(300, 5))
    classes = (table[:, 0] == "a") ^ (random.random(300) < 0.25)
    loose, strict = (C45Classifier(each).fit(table, classes).rules() for each in (0.5, 0.01))
    assert len(loose) > 10
    assert strict["rule"].to_list() == ["x0 = a", "x0 = b", "x0 = c"]


def entropy(values):
    return -sum(n / len(values) * log2(n / len(values)) for n in Counter(values).values())


@pytest.mark.parametrize("seed", range(20))
def test_gain_and_gain_ratio_match_their_definitions(seed):
    random = np.random.default_rng(seed)
    column = random.choice(["a", "b", "c", None], size=40).tolist()
    classes = random.integers(3, size=40).tolist()
    known = [pair for pair in zip(column, classes, strict=True) if pair[0]]
    groups = [[label for value, label in known if value == name] for name in "abc"]
    left = sum(len(group) * entropy(group) for group in groups) / len(known)
    gain = (entropy([label for _, label in known]) - left) * len(known) / len(column)
    ranking = rank_attributes([[value] for value in column], classes)
    assert ranking.row(0)[1:] == pytest.approx((gain, gain / entropy(column)), abs=1e-7)


def test_ranking_puts_the_telling_attribute_first():
    table = pl.DataFrame({"same": ["x"] * 18, "pressure": PRESSURE, "sky": SKY})
    assert rank_attributes(table, WEATHER).row(0)[:2] == ("sky", pytest.approx(2 / 3))


def test_naive_bayes_is_scikit_learns_and_skips_what_is_missing():
    random = np.random.default_rng(2)
    codes, numbers = random.integers(3, size=(90, 2)), random.normal(size=(90, 1))
    classes = random.integers(3, size=90)
    bayes = NaiveBayes(nominal=[0, 1]).fit(np.hstack([codes, numbers]), classes)
    assert bayes.predict_proba(np.hstack([codes, numbers * np.nan])) == pytest.approx(
        CategoricalNB().fit(codes, classes).predict_proba(codes)
    )
    assert bayes.predict_proba(np.hstack([codes * np.nan, numbers])) == pytest.approx(
        GaussianNB().fit(numbers, classes).predict_proba(numbers)
    )


def test_cross_validation_takes_a_mixed_frame():
    table = pl.concat([pl.DataFrame(COLUMNS)] * 3)
    assert cross_val_score(C45Classifier(), table, WEATHER * 3, cv=3).tolist() == [1, 1, 1]


def test_a_tree_survives_json():
    tree = C45Classifier().fit(pl.DataFrame(COLUMNS), WEATHER).tree_
    copy = Tree.from_data(json.loads(json.dumps(tree.to_data())))
    assert copy.rules().equals(tree.rules())
    assert copy.explain(np.array([1, 1005.0])) == "sky = cloud and pressure > 1000"
    assert copy.explain(np.array([1, np.nan])).startswith("sky = cloud and pressure is unknown")


def test_the_drawing_keeps_users_text_as_text():
    table = pl.DataFrame({"<b>&": ["</svg>\x01", "x"] * 4})
    svg = C45Classifier().fit(table, ['"yes"', "no"] * 4).to_svg()
    texts = {each.text for each in ElementTree.fromstring(svg).iter()}
    assert {"<b>&", "= </svg> ", '"yes"', "no", "4 cases"} <= texts


def test_an_endless_tree_is_refused():
    rows = np.arange(6000)
    with pytest.raises(ValueError, match='over 200 tests deep, last on "x0"'):
        C45Classifier().fit(rows[:, None], rows // 25 % 2)


def test_a_question_mark_is_missing_in_a_numeric_column():
    heights = pl.DataFrame({"height": ["1", "2", "3", "?", "7", "8", "9"]})
    model = C45Classifier().fit(heights, list("aaaabbb"))
    assert model.attributes_[0].values is None
    assert model.predict(pl.DataFrame({"height": ["2.5", "20"]})).tolist() == ["a", "b"]
