import pickle
import random
from xml.etree import ElementTree

import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import silsilah as sl
from silsilah.errors import ParameterError


def test_vectorizer_learns_an_order_under_cross_validation():
    generator = random.Random(0)
    rows = [generator.sample("abcdef", 6) for _ in range(90)]
    targets = [row.index("a") < row.index("b") for row in rows]
    pipeline = make_pipeline(sl.PatternVectorizer(0.2, max_length=2), LogisticRegression())
    for samples in (rows, pd.Series(rows, index=range(90, 0, -1))):
        assert cross_val_score(clone(pipeline), samples, targets, cv=3).min() > 0.85


def test_vectorizer_keeps_its_columns_and_no_training_data():
    vectorizer = sl.PatternVectorizer(min_count=2).fit([["a", "b", "secret"], ["a", "b"]])
    content = pickle.dumps(vectorizer)
    assert b"secret" not in content
    copy = pickle.loads(content)
    assert copy.get_feature_names_out().tolist() == ["<{a}>", "<{a},{b}>", "<{b}>"]
    assert copy.transform([["b", "new", "a"], []]).toarray().tolist() == [[1, 0, 1], [0, 0, 0]]
    assert sl.PatternVectorizer().fit_transform([list(range(12))]).shape == (1, 1000)


def test_predictor_uses_an_item_beyond_any_short_context():
    generator = random.Random(0)
    rows = [
        [f"open{x}", *generator.choices("abcdefgh", k=5), "end", f"close{x}"] for x in "xyz" * 130
    ]
    predictor = pickle.loads(pickle.dumps(sl.NextItemPredictor().fit(sl.Sequences(rows[:300]))))
    answers = predictor.predict([row[:-1] for row in rows[300:]])
    assert sum(answer == row[-1:] for answer, row in zip(answers, rows[300:], strict=True)) >= 80


def test_predictor_names_its_rules():
    predictor = sl.NextItemPredictor().fit([["a", "b", "c"]] * 3 + [["d", "b", ["e", "f"]]] * 2)
    prefixes = [["a", "b"], [], ["new", "d", "new"], ["new"]]
    table = predictor.explain(prefixes)
    assert predictor.predict(prefixes) == [[item] for item in table["item"]]
    assert table.drop("prefix", "probability").rows() == [
        ("c", [["a"], ["b"]], "suffix", 3, 1.0),
        ("a", [], "start", 3, 0.6),
        ("b", [["d"]], "window", 2, 0.5),
        ("b", [], "frequency", 5, 1 / 3),
    ]
    assert set(predictor.predict([["d", "b"]], k=2)[0]) == {"e", "f"}
    assert sorted(predictor.predict([["b"]], k=50)[0]) == list("abcdef")
    assert predictor.predict([]) == []
    assert sl.NextItemPredictor().fit([[1, 2]]).predict([[1]]) == [[2]]
    with pytest.raises(ParameterError, match="not fitted"):
        sl.NextItemPredictor().predict([["a"]])


def test_figures_keep_items_as_text():
    db = sl.Sequences([["<b>", "x", "x"], ["<b>", "x"]] * 3)
    patterns = sl.mine(db, min_count=2)
    comparison = sl.compare_groups(db, [0, 1] * 3, min_count=2, permutations=19)
    for figure, expected in (
        (sl.plot_patterns(patterns), "50.0% (3)"),
        (sl.plot_rules(patterns.rules()), "x (again)"),
        (sl.plot_groups(comparison), "100.0% 0"),
    ):
        assert {"<b>", expected} <= set(ElementTree.fromstring(figure._repr_svg_()).itertext())
