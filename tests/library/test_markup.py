"""Weights and names in GML, GraphML and GEXF, and the scanners beneath them."""

from xml.etree import ElementTree

import igraph
import networkx as nx
import pytest
from files import edges, read, saved
from hypothesis import given
from hypothesis import strategies as st

import planted

WRITERS = [nx.write_gml, nx.write_graphml, nx.write_gexf]


def path_file(write, first, second, **vertex_attributes):
    graph = nx.Graph([(0, 1, first), (1, 2, second)])
    for title, values in vertex_attributes.items():
        nx.set_node_attributes(graph, dict(enumerate(values)), title)
    return saved(lambda file: write(graph, file))


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("title", ["weight", "Weight", "sign", "value", "strength", "km"])
def test_the_obvious_weight(write, title):
    others = {"year": 1999, "kind": "road", "edge_id": 7}
    file = path_file(write, {title: -2.5} | others, {title: 4.0} | others)
    assert edges(read(file)) == "0-1:-2.5 1-2:4"
    assert edges(read(file, weight="none")) == "0-1 1-2"


@pytest.mark.parametrize("write", WRITERS)
def test_several_numbers_are_asked_about(write):
    file = path_file(write, {"km": 4, "lanes": 0}, {"km": 9, "lanes": 1})
    with pytest.raises(planted.InvalidInput, match=r"'km'.*weight=none"):
        read(file)
    assert edges(read(file, weight="km")) == "0-1:4 1-2:9"
    assert read(file, "clique").m == 2  # which needs no weight
    with pytest.raises(planted.InvalidInput, match="nothing is called 'miles'"):
        read(file, weight="miles")


@pytest.mark.parametrize("write", WRITERS)
def test_names_in_attributes(write):
    file = path_file(write, {}, {}, name=["Zoë", "A & B", "<c>"], code="xyz", sex="ffm")
    assert read(file).labels == ["Zoë", "A & B", "<c>"]
    assert read(file, labels="code").labels == list("xyz")
    assert read(file, labels="id").labels == list("012")
    with pytest.raises(planted.InvalidInput, match="repeated"):
        read(file, labels="sex")
    repeated = read(path_file(write, {}, {}, name="aab"))
    assert repeated.labels == list("012") and "`name` is missing or repeated" in repeated.notes[0]


def test_two_attributes_of_names_are_asked_about():
    file = path_file(nx.write_graphml, {}, {}, name="abc", label="xyz")
    with pytest.raises(planted.InvalidInput, match="labels="):
        read(file)
    assert read(path_file(nx.write_graphml, {}, {}, name="abc", label="abc")).labels == list("abc")


@pytest.mark.parametrize("suffix", ["gml", "graphml", "net"])
def test_what_igraph_writes(tmp_path, suffix):
    graph = igraph.Graph([(0, 1), (1, 2)], edge_attrs={"weight": [2.5, -1]})
    graph.vs["name"] = ["red oak", "Ülm", "ash"]
    graph.write(str(path := tmp_path / f"g.{suffix}"))
    assert edges(planted.read(path, "maxcut")) == "ash-Ülm:-1 red oak-Ülm:2.5"


def test_the_labels_of_yed():
    def node(name, label):
        drawn = f'<y:NodeLabel x="1>2">{label}<y:LabelModel/></y:NodeLabel>'
        return f'<node id="{name}"><data key="g"><y:ShapeNode>{drawn}</y:ShapeNode></data></node>'

    nodes = node("n0", "oak") + node("n1", "<![CDATA[a<b>]]><!-- <c> -->")
    text = f'<graphml xmlns:y="y"><key id="g" for="node"/><graph>{nodes}'
    text += '<edge source="n0" target="n1"/>'
    assert edges(read(text + "</graph></graphml>")) == "a<b>-oak"


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("&notanentity;", "&notanentity;"),
        ("&not;&#x41;&#66;", "¬AB"),
        ("&#55296;&#0;", "&#55296;&#0;"),
    ],
)
def test_gml_entities(written, name):
    assert read(f'graph [ node [ id 1 label "{written}" ] ]').labels == [name]


def test_xml_may_declare_its_encoding():
    text = '<?xml version="1.0" encoding="%s"?><graphml><graph><node id="Łódź"/></graph></graphml>'
    for encoding in ("ISO-8859-2", "UTF-16", "UTF-8"):
        assert read((text % encoding).encode(encoding)).labels == ["Łódź"]


@pytest.mark.parametrize("text", ["<graphml><graph>" + "<a>" * 10**5, "graph [" + " a [" * 10**5])
def test_deep_nesting_is_refused(text):
    with pytest.raises(planted.InvalidInput, match="nested more than"):
        read(text)


SCRAPS = [
    "a",
    "é",
    " ",
    "\n",
    "\r\n",
    "\t",
    ">",
    "/",
    "=",
    "'",
    "&amp;",
    "&#10;",
    "&#x20AC;",
    "&quot;",
]


@given(
    st.lists(st.sampled_from(SCRAPS), max_size=6).map("".join),
    st.lists(
        st.sampled_from([*SCRAPS, '"', "<!-- <x> -->", "<![CDATA[<&]]>", "<?p >?>"]), max_size=6
    ),
)
def test_the_xml_scanner_agrees_with_elementtree(name, scraps):
    text = (
        "<!DOCTYPE graphml [<!ELEMENT a ANY><!-- ' --><!ATTLIST a b CDATA '>'>]><graphml>"
        f'<graph ><node\nid = "{name}"\t><data key="name">x{"".join(scraps)}x</data></node >'
        "</graph></graphml>"
    )
    node = ElementTree.fromstring(text).find("graph/node")
    assert read(text, labels="id").labels == [node.get("id")]
    assert read(text).labels == [node.find("data").text]


def test_every_cut_or_mismatch_of_xml_is_refused():
    file = path_file(nx.write_graphml, {"weight": 2}, {"weight": 3}).rstrip()
    damaged = [file[:end] for end in range(file.index(b"<graphml") + 9, len(file))]
    damaged += [file.replace(*change, 1) for change in ((b"</edge>", b""), (b'id="1"', b"id=1"))]
    damaged += [file.replace(b'"1"', b'"1'), file.replace(b'"1"', b'"a&b"'), file + b"<a/>"]
    for text in damaged:
        with pytest.raises(planted.InvalidInput, match="XML"):
            read(text)
