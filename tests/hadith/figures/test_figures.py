from xml.etree import ElementTree

import polars as pl
import pytest

from silsilah import SilsilahError, hadith
from silsilah.hadith import figures
from silsilah.svg import Edge, Mark, Node, export

SVG = "{http://www.w3.org/2000/svg}"


def get_texts(figure):
    return [text.text for text in ElementTree.fromstring(figure).iter(f"{SVG}text")]


def test_chains_join_at_shared_narrators(make_links):
    links = make_links([["ABC", "ABD", "EFE"]])
    route = pl.when(chain=2).then(pl.lit("suspended")).otherwise("route")
    nodes, edges = figures.chain_graph(links.with_columns(route=route))
    assert [node.label for node in nodes] == list("ABCDEFE")
    assert [(edge.source, edge.target) for edge in edges if edge.dashed] == [("B", "D")]
    assert len(edges) == 5


def test_text_stays_text():
    odd = '<b>"x" & y\x00'
    nodes = [Node(1, odd, odd, href='/?a="1"&b', mark=Mark.WEAK), Node(2, "z", emphasis=True)]
    graph = figures.draw_graph(nodes, [Edge(1, 2, odd), Edge(2, 2)], title=odd)
    assert get_texts(graph) == ['<b>"x" & y '] * 3 + ["z"]
    assert next(ElementTree.fromstring(graph).iter(f"{SVG}a")).get("href") == '/?a="1"&b'
    assert get_texts(figures.draw_theme_chart([(odd, 1200)])) == ["Hadith", '<b>"x" & y ', "1,200"]


def test_empty_figures_are_valid():
    assert get_texts(figures.draw_graph([], [])) == []
    assert get_texts(figures.draw_theme_chart([], axis="Hadis")) == ["Hadis"]


def test_a_rules_chart_accounts_for_every_hadith(make_links):
    themes = ["prayer"] * 3 + [f"theme {n}" for n in range(9)] + [None]
    links = make_links([[["نافع", "مالك"]]] * 13, themes)
    texts = get_texts(figures.rules_chart(hadith.rules(links), links))
    assert texts[3:8] == [
        "\u202bنافع\u202c",
        "\u202bمالك\u202c",
        "13 hadith · confidence 1.00 · lift 1.0",
        "prayer",
        "3",
    ]
    assert texts[-1] == "2 in other themes · 1 with no known theme"


@pytest.mark.parametrize(
    ("suffix", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("PDF", b"%PDF")]
)
def test_the_name_chooses_the_format(tmp_path, suffix, start):
    figures.save_figure(figures.draw_theme_chart([("الصلاة", 2)]), tmp_path / f"f.{suffix}")
    assert (tmp_path / f"f.{suffix}").read_bytes().startswith(start)


def test_images_name_their_extra(tmp_path, monkeypatch):
    monkeypatch.setattr(export, "find_spec", lambda _: None)
    with pytest.raises(SilsilahError, match=r'pip install "\.\[image\]"'):
        figures.save_figure("<svg/>", tmp_path / "f.png")
    assert list(tmp_path.iterdir()) == []
