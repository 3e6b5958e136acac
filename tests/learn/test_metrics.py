from xml.etree import ElementTree

import numpy as np
import pytest

from silsilah.learn import assess, class_chart, roc_chart

TRUTH = ["a", "a", "a", "b", "b"]
SHARES = np.array([[0.9, 0.1], [0.8, 0.2], [0.3, 0.7], [0.4, 0.6], [0.1, 0.9]])


def test_figures_of_a_worked_example():
    result = assess(TRUTH, SHARES, ["a", "b"])
    assert (result.ccr, result.error_rate) == pytest.approx((0.8, 0.2))
    assert result.confusion.tolist() == [[2, 1], [0, 2]]
    assert result.by_class.row(0)[1:] == pytest.approx((3, 2 / 3, 1, 5 / 6))
    assert result.by_class.row(1)[1:] == pytest.approx((2, 1, 2 / 3, 5 / 6))
    assert list(result.average.values()) == pytest.approx([0.8, 13 / 15, 5 / 6])


@pytest.mark.parametrize("seed", range(5))
def test_roc_area_is_the_share_of_pairs_in_order(seed):
    random = np.random.default_rng(seed)
    truth, score = random.integers(2, size=40), random.integers(6, size=40) / 5
    lead = score[truth == 1, None] - score[truth == 0]
    result = assess(truth, np.column_stack([1 - score, score]), [0, 1])
    assert result.by_class["roc_area"][1] == pytest.approx(np.mean((np.sign(lead) + 1) / 2))


def test_classes_absent_from_either_side():
    result = assess(["a", "c"], np.array([[1.0, 0.0], [0.0, 1.0]]), ["a", "b"])
    assert result.ccr == 0.5
    assert result.by_class.rows()[1:] == [("b", 0, None, 0.5, None), ("c", 1, 0, 1, 0.5)]


@pytest.mark.parametrize(("chart", "mark"), [(roc_chart, "1 − specificity"), (class_chart, "0.83")])
def test_charts_name_the_classifiers_and_classes(chart, mark):
    results = {"<one>": assess(TRUTH, SHARES, "ab"), "two": assess(["a"] * 5, SHARES, "ab")}
    texts = {each.text for each in ElementTree.fromstring(chart(results)).iter()}
    assert {"<one>", "two", "a", "b", mark} <= texts
