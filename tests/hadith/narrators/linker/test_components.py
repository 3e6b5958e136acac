import numpy as np
import polars as pl
import pytest

from silsilah import hadith
from silsilah.hadith.evaluation.narrators import score_links
from silsilah.hadith.narrators.linker.arrays import KeyIndex, expand_ranges, select_top_rows
from silsilah.hadith.narrators.linker.mentions import add_forms, build_mention_graph
from silsilah.hadith.narrators.linker.name_index import parse_form
from silsilah.hadith.narrators.linker.network import Network, fit_network
from silsilah.hadith.narrators.linker.parameters import PARAMETER_PATH
from silsilah.hadith.narrators.linker.training.labels import align_mentions


def test_expand_ranges_lists_every_index():
    random = np.random.default_rng(0)
    starts, counts = random.integers(50, size=30), random.integers(4, size=30)
    expected = [
        (group, starts[group] + step) for group in range(30) for step in range(counts[group])
    ]
    assert list(zip(*expand_ranges(starts, counts), strict=True)) == expected


def test_select_top_rows_matches_sorting():
    random = np.random.default_rng(1)
    groups, scores = random.integers(20, size=300), random.integers(9, size=300) / 7
    expected = [
        row
        for group in range(20)
        for row in sorted(np.flatnonzero(groups == group), key=lambda row: -scores[row])[:3]
    ]
    assert select_top_rows(groups, scores, 3).tolist() == expected


@pytest.mark.parametrize("key_count", [0, 1, 500])
def test_key_index_matches_a_dict(key_count):
    random = np.random.default_rng(2)
    keys = np.unique(random.integers(2000, size=key_count)) << 30
    queries = random.integers(2000, size=3000) << 30
    indices = {key: index for index, key in enumerate(keys.tolist())}
    expected = [(row, indices[key]) for row, key in enumerate(queries.tolist()) if key in indices]
    assert list(zip(*KeyIndex(keys).find_keys(queries), strict=True)) == expected


def test_posting_lists_retrieve_everyone_by_full_name(world, knowledge):
    names = knowledge.name_index.encode_names([parse_form(f[-1]) for f in world.forms.values()])
    retrieved = set(zip(*knowledge.name_index.retrieve_people(names), strict=True))
    assert set(enumerate(world.forms)) <= retrieved


def test_a_name_on_two_routes_is_one_mention():
    text = "حدثنا قتيبة وهناد عن هشام عن أبيه عن جده أن النبي صلى الله عليه وسلم توضأ"
    graph, node = build_mention_graph(add_forms(hadith.chains(pl.DataFrame({"text": [text]}))))
    assert node.tolist() == [0, 1, 2, 3, 0, 1, 2, 4]
    edges = list(zip(graph.teacher.tolist(), graph.student.tolist(), strict=True))
    assert edges == [(0, 1), (1, 2), (2, 3), (2, 4)]
    assert graph.nodes["depth"].to_list() == [3, 2, 1, 0, 0]
    assert [*map(list, graph.relatives)] == [[0, 1], [1, 2], ["father's father", "father"]]


def test_alignment_follows_names_and_then_neighbors(world, knowledge):
    links = world.draw_links(50, seed=3)
    is_relative = pl.col("position") == 2
    links = links.with_columns(kind=pl.when(is_relative).then(pl.lit("relative")).otherwise("kind"))
    graph, _ = build_mention_graph(add_forms(links))
    reference = links.select(pl.col("row").cast(pl.UInt32).alias("text"), "chain", "position")
    reference = reference.with_columns(narrator=links["expected"])
    labels = align_mentions(graph, reference, knowledge.name_index)
    assert labels.tolist() == links["expected"].to_list()


def test_gradients_match_finite_differences():
    random = np.random.default_rng(1)
    layers = [random.normal(size=(4, 5)), random.normal(size=(6, 1))]
    features, groups = random.normal(size=(6, 3)), np.array([0, 0, 0, 1, 1, 2])
    targets = np.array([0.0, 1, 0, 0, 0, 1])

    def compute_loss():
        predicted = Network(layers).predict_probabilities(features, groups).astype(float)
        return -np.log([predicted[1], 1 - predicted[3] - predicted[4], predicted[5]]).sum()

    gradients = Network(layers).compute_gradients(features, groups, targets, np.ones(6))
    for layer, gradient in zip(layers, gradients, strict=True):
        for index in np.ndindex(layer.shape):
            layer[index] += 1e-2
            above = compute_loss()
            layer[index] -= 2e-2
            below = compute_loss()
            layer[index] += 1e-2
            assert gradient[index] == pytest.approx((above - below) / 2e-2, abs=0.02)


def test_a_network_learns_true_probabilities_with_a_share_for_nil():
    random = np.random.default_rng(2)
    features = random.normal(size=(4000, 2, 1)).astype(np.float32)
    odds = np.column_stack([np.exp(2 * features[:, :, 0]), np.ones(4000)])
    expected = odds / odds.sum(axis=1, keepdims=True)
    targets = random.multinomial(1, expected)[:, :2].ravel().astype(np.float32)
    rows, groups = features.reshape(-1, 1), np.repeat(np.arange(4000), 2)
    network = fit_network(rows, groups, targets, np.ones_like(targets), step_count=300, seed=0)
    errors = network.predict_probabilities(rows, groups) - expected[:, :2].ravel()
    assert np.abs(errors).mean() < 0.03


def test_the_shipped_parameters_fit_their_size_budget():
    assert PARAMETER_PATH.stat().st_size <= 1_800_000


def test_a_null_lowers_recall_only_and_placeholders_do_not_count():
    hadith_id = {"book": "b", "number": 1, "chain": 1}
    reference = pl.DataFrame({**hadith_id, "narrator": [1, 2, 3, 1131, 5]})
    links = pl.DataFrame(
        {**hadith_id, "narrator": [1, 2, None, None, 9], "probability": [1, 0.7, None, None, 1]},
        strict=False,
    )
    assert score_links(links, reference) == pytest.approx(
        {
            "narrators_f1": 2 * 2 / (3 + 4),
            "links_f1": 2 * 1 / (1 + 2),
            "answered": 3 / 5,
            "mean_probability": 0.9,
            "right": 2 / 3,
            "right_when_sure": 1 / 2,
        }
    )
