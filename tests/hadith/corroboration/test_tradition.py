import networkx
import numpy as np
import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith.corroboration import (
    find_common_links,
    find_variants,
    load_routes,
    write_network,
)

WORDINGS = [
    "ازرعوا النخل واسقوا الزرع",
    "ازرعوا النخل واسقوا الزرع",
    "ازرعوا النخل في الشتاء واسقوا الزرع",
    "حدثنا هناد عن وكيع عن شعبة ازْرَعُوا النخل في الشتاء واسقوا الزرع",
    "ازرعوا الكرم واسقوا الزرع",
    "ازرعوا النخل",
    "حدثنا هناد عن وكيع عن شعبة بمثله",
]


def test_wordings_are_aligned_word_by_word():
    table = hadith.compare_matn(WORDINGS).pivot("position", index="row").drop("row")
    assert table.row(0) == ("ازرعوا", "النخل", None, None, "واسقوا", "الزرع")
    assert table.row(3) == ("ازرعوا", "النخل", "في", "الشتاء", "واسقوا", "الزرع")
    assert table.row(4)[1] == "الكرم"
    assert table.row(6) == (None,) * 6


@pytest.mark.parametrize("seed", range(10))
def test_an_alignment_keeps_every_word_in_order(seed):
    random = np.random.default_rng(seed)
    words = ["نخل", "زرع", "ماء", "قمح", "زيت", "ثم", "في"]
    texts = [["ازرعوا", *random.choice(words, random.integers(12))] for _ in range(6)]
    alignment = hadith.compare_matn([" ".join(text) for text in texts])
    restored = alignment.drop_nulls().group_by("row").agg("word").sort("row")
    assert restored["word"].to_list() == texts
    assert len(alignment) == 6 * alignment["position"].max()


def test_texts_that_cannot_be_aligned():
    assert hadith.compare_matn([]).is_empty()
    with pytest.raises(SilsilahError, match="one language"):
        hadith.compare_matn(["ازرعوا النخل", "plant the palm and water it"])


def test_a_variant_is_tied_to_the_earliest_narrator_who_has_only_it(make_links):
    links = make_links([["abc"], ["abd"], ["axyp"], ["axyq"], ["abe"], ["abc"], ["axz"]])
    variants = find_variants(hadith.compare_matn(WORDINGS), links)
    assert variants.select("kind", "words", "rows", "name").rows() == [
        ("substitution", "الكرم", [4], "e"),
        ("addition", "في الشتاء", [2, 3], "x"),
        ("omission", "واسقوا الزرع", [5], None),
    ]


def test_a_tradition_has_clusters_and_routes_that_can_be_changed():
    options = {"books": None, "identify": False}
    text = hadith.load("bukhari").head(1)
    tradition = hadith.find_tradition(text, **options)
    assert {"bukhari:1", "muslim:1907a"} <= set(tradition.filter(cluster=1)["citation"])
    changed = hadith.find_tradition(text, include=["bukhari:8"], exclude="muslim:1907", **options)
    assert set(changed["citation"]) ^ set(tradition["citation"]) == {"bukhari:8", "muslim:1907a"}
    assert changed.filter(citation="bukhari:8")["cluster"][0] > 1
    links = load_routes(changed, identify=False)
    assert (changed["number"].gather(links["row"]) == links["number"]).all()
    assert hadith.find_tradition("الباذنجان حاسوب", **options).is_empty()


def test_common_links_are_claimed_only_where_routes_converge(shared):
    def find(text):
        return find_common_links(load_routes(hadith.find_tradition(text, books=None)))

    intentions = find(hadith.load("bukhari").head(1))
    assert intentions.filter(role="common_link")["narrator"].to_list() == [8272]
    assert 6659 in intentions.filter(role="partial_common_link")["narrator"]
    lying = find("من كذب علي متعمدا فليتبوأ مقعده من النار")
    assert lying.filter(role="common_link", companion_id=4396).is_empty()
    assert not lying.filter(pl.col("narrator") == pl.col("companion_id")).height


@pytest.fixture
def network(make_links):
    links = make_links([[["a", "b", "b", "<c>\x01"]], ["abd", "abe"], ["ab"]])
    terms = ["from", "from", "told", "told"] + ["heard", "from", "told"] * 2 + ["said", "told"]
    return hadith.build_network(links.with_columns(term=pl.Series(terms)))


def test_edges_count_hadith_by_term_and_have_no_self_loops(network):
    nodes, edges = network
    assert nodes.select("id", "hadith_count").rows()[:2] == [("a", 3), ("b", 3)]
    assert edges.rows() == [
        ("a", "b", 3, 1, 1),
        ("b", "<c>\x01", 1, 1, 0),
        ("b", "d", 1, 0, 1),
        ("b", "e", 1, 0, 1),
    ]


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_a_network_is_read_back_by_networkx(network, tmp_path, suffix):
    write_network(*network, tmp_path / f"network.{suffix}")
    graph = getattr(networkx, f"read_{suffix}")(tmp_path / f"network.{suffix}")
    assert set(graph.successors("b")) == {"<c>", "d", "e"}
    assert [graph["a"]["b"][name] for name in ("weight", "heard", "from")] == [3, 1, 1]
    with pytest.raises(SilsilahError, match="graphml"):
        write_network(*network, tmp_path / "network.txt")


def test_the_command_exports_a_graph_or_its_edges(command, tmp_path):
    arguments = ["hadith", "network", "malik", "--min-count", 50]
    assert command(*arguments, "-o", tmp_path / "malik.graphml")[0] == 0
    graph = networkx.read_graphml(tmp_path / "malik.graphml")
    edges = pl.read_csv(command(*arguments)[1].encode())
    assert set(graph.edges) == set(edges.select("teacher", "student").rows())
    assert ("عبد الله بن عمر", "نافع") in graph.edges


def test_the_nodes_of_identified_links_are_people_with_dates(shared):
    nodes, _ = hadith.build_network(hadith.identify(hadith.chains(hadith.load("bukhari").head(1))))
    assert nodes.filter(narrator=5913).select("rank", "died").row(0) == (1, 23)
