import bz2
import gzip
import lzma

import networkx as nx
import numpy as np
import pandas as pd
import plain
import pytest
import scipy.io
from files import content, edges, read, saved, tarred, zipped
from hypothesis import given, settings
from hypothesis import strategies as st

import planted
from planted import archive
from planted.data.graph import graph_from_pairs
from planted.formats.registry import FORMATS
from planted.formats.writing import numbered_lines
from planted.instance import Instance

PATH = (["1", "2", "3"], [(["1", "2"], 2.5), (["2", "3"], -1)])
GRAPHML = """<?xml version="1.0"?><!DOCTYPE graphml SYSTEM "absent.dtd"><graphml>
<key id="w" for="edge" attr.name="weight"><default>-1</default></key><graph>
<node id="1"/><node id="2"/><node id="3"/>
<edge source="1" target="2"><data key="w"> 2.5 </data></edge>
<edge source="2" target="3"/></graph></graphml>"""
SAME_PATH = [
    "1 2 2.5\n2 3 -1",
    "\ufeff1\t2\t2.5\r\n\r\n2\t3\t-1\r\n",
    "1 2 2.5\r2 3 -1\r",
    "# a comment\n  1   2  2.5 # another\n% a third\n2\t3 −1\n",
    "1 2 2,5\n2 3 -1\n",
    "from;to;weight\n1;2;2,5\n2;3;-1\n;;\n",
    'Exported today,,\n\n"a","b","c"\n"1","2","2,5"\n"2","3","-1"\n',
    "sep=;\nSource;Target;Type;Weight\n1;2;Undirected;2.5\n2;3;Undirected;-1\n",
    "My little network of three\n1 2 25e-1\n2 3 -\n",
    "weight,target,source\n2.5,2,1\n-1,3,2\n",
    ",0,1,2\n0,1,2,2.5\n1,2,3,-1.0\n",
    '"from" "to" "weight"\n"1" 1 2 2.5\n"2" 2 3 -1\n',
    "1, 2, 2.5, 1407470400,\n2, 3, -1, 1407470401,\n",
    "1 2 {'colour': 'a, b', 'weight': 2.5}\n2 3 {'weight': np.int64(-1)}\n",
    "1E+00,2,2.5\n2.0E+00,3,-1\n",
    "Our report\t\t\n\t\t\n1\t2\t2.5\n2\t3\t-1\n",
    "1.0 2 2.5\n2.0 3 -1\n",
    "3 2\n1 2 2.5\n2 3 -1\n",
    "c note\np edge 3 2\ne 1 2 2.5\nc more\ne 2 3 -1\n",
    "%MatrixMarket MATRIX coordinate real symmetric\n%\n\n 3 3 3\n2 1 2.5\n3 2 -1\n3 1 0\n",
    "%%MatrixMarket matrix array real symmetric\n3 3\n0\n2.5\n0\n0\n-1\n0\n",
    'Creator "me" graph [ node [ id 7 label "1" x [ id 0 ] ] \n'
    'node [ id 8 label "2" ] node [ id 9 label "3" ]\n'
    "edge [ source 7 target 8 value 2.5 ] edge [ source 8 target 9 value -1 ] ]",
    GRAPHML,
    '{"n": 3, "edges": [[1, 2], [2, 3]], "weights": [2.5, -1]}',
    '{\n "edges": [\n  [ 1,\n 2 ] ,\n[2, 3]\n ],\n "weights": [ 25E-1 ,\n-1 ], "n": 3\n}',
    ";1;2;3\n1;0;2,5;0\n2;2,5;0;-1\n3;0;-1;0\n",
    "% made by hand\n*Network x\n*vertices 3\n*Arcs\n1 2 2.5 c Blue\n*Edges\n2 3 -1\n",
    "*Vertices 3\n1 1 0.5 0.5\n*Matrix\n0 2.5 0\n0 0 -1\n0 0 0\n"
    "*Partition p\n*Vertices 3\n1\n2\n1\n",
    '<gexf><graph><attributes class="edge"><attribute id="0" title="sign"><default>-1</default>'
    '</attribute></attributes><nodes><node id="a" label="1"/><node id="b" label="2"/>'
    '<node id="c" label="3"/></nodes><edges><edge source="a" target="b"><attvalues>'
    '<attvalue for="0" value="2.5"/></attvalues></edge><edge source="b" target="c"/></edges>'
    "</graph></gexf>",
]


@pytest.mark.parametrize("text", SAME_PATH)
def test_one_graph_in_many_spellings(text):
    assert content(read(text)) == content(read(gzip.compress(text.encode()))) == PATH


def test_metis():
    text = "% sizes, two weights\n3 2 111 2\n1 5 5 2 2.5\n1 5 5 1 2.5 3 -1\n1 5 5 2 -1\n"
    assert content(read(text, filename="a.graph.gz")) == PATH
    assert read("4 1\n\n3\n2", "clique", filename="b.metis").n == 4


def test_what_other_libraries_write():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda vertex: vertex + 1)
    wanted = content(planted.read(graph, "maxcut"))
    table, matrix = nx.to_pandas_edgelist(graph), nx.to_scipy_sparse_array(graph)
    writers = [nx.write_edgelist, nx.write_weighted_edgelist, nx.write_gml, nx.write_graphml]
    writers += [nx.write_gexf, nx.write_pajek]
    files = [saved(lambda file, write=write: write(graph, file)) for write in writers]
    files += [table.to_csv(), table.to_csv(sep="\t", index=False), table.to_string(index=False)]
    files += [table.astype(float).to_csv(sep=";", decimal=",").replace(",0;", ";")]
    files += [saved(lambda file: np.savetxt(file, table.to_numpy()))]
    files += [saved(lambda file: np.savetxt(file, matrix.toarray()))]
    files += [nx.to_pandas_adjacency(graph).to_csv(), saved(table.to_excel)]
    files += [saved(lambda file: scipy.io.mmwrite(file, matrix, symmetry="symmetric"))]
    for file in files:
        assert content(read(file)) == wanted
    assert isinstance(table, pd.DataFrame) and len(wanted[1]) == 78


@pytest.mark.parametrize("n", [1, 9, 63, 200])
def test_packed_formats(n):
    matrix = plain.random_matrix(np.random.default_rng(n), n, 0.4)
    preamble = f"c made up\np edge {n} {matrix.sum() // 2}\n".encode()
    rows = (np.packbits(matrix[i, : i + 1]).tobytes() for i in range(n))
    binary = b"%d\n" % len(preamble) + preamble + b"".join(rows)
    six = nx.to_graph6_bytes(nx.from_numpy_array(matrix))
    for file, name in ((binary, ""), (six, ""), (six[10:], "g.g6")):
        assert np.array_equal(plain.matrix_of(read(file, "clique", filename=name).data), matrix)
    with pytest.raises(planted.InvalidInput, match="cut short"):
        read(binary[:-1], "clique")


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("5 70\n70 9007199254740993\n", ["5", "70", "9007199254740993"]),
        ("007 7\n7 123456789012345678901234\n", ["007", "7", "123456789012345678901234"]),
        ("1.1 1.10\n-1 +1\n", ["1.1", "1.10", "-1", "+1"]),
        ("c#1 b\nb NA\n", ["c#1", "b", "NA"]),
        ('From,To\n"Ng, A ""B""",Åsa\nÅsa,"two\nlines"\n', ['Ng, A "B"', "Åsa", "two\nlines"]),
        ("New York\tSan José\nSan José\tLima\n", ["New York", "San José", "Lima"]),
        ("node_1,node_2\nx,y\ny,z\n", ["x", "y", "z"]),
        ("8 8\n1 2\n", ["1", "2", "8"]),
        ('graph [ node [ id 1 label "a&amp;b&c" ] node [ id 2 label "&#233;" ] ]', ["a&b&c", "é"]),
        ('graph [ node [ id 1 label "a" ] node [ id 2 label "a" ] ]', ["1", "2"]),
    ],
)
def test_names_come_back_as_written(text, names):
    assert read(text, "clique").labels == names


def test_notes_list_what_was_changed():
    notes = read("a b 3\nb a 4\nc c 1\n", "bisection").notes
    assert notes == (
        "1 loop dropped",
        "the sizes of the weights are ignored",
        "1 repeated or reversed edge merged",
    )
    assert read("p edge 3 4\ne 1 2\ne 2 3\n", "clique").notes == (
        "the header counts each edge twice",
    )


def test_a_column_of_remarks_is_no_weight():
    instance = read("from,to,remarks\nAda,ada,checked\n")
    assert instance.data.weights.tolist() == [-1]
    assert "differ only in case" in instance.notes[1] and "remarks" in instance.notes[2]


def test_signs_and_repeats():
    network = read("a b 5\nb a -2\nb c 0\nc c -1\n", "xor", weights="sign")
    assert network.data.weights.tolist() == [1, -1, 0, -1]
    assert planted.solve(network).metrics.unsatisfied == 2


@pytest.mark.parametrize(
    ("body", "assignment", "unsatisfied"),
    [
        ("p cnf 3 3\nx3 0\nx-1 0\nx 1 2 -3 0\n", [1, -1, -1], 0),
        ("p xnf 2 3\nx 2 2 1 0\nx -2 0\nx 2 2 0\n", [-1, 1], 1),
        ("p cnf 2 3\n1 0 -1\n2 0 1 -2 0\n0\n", [-1, -1], 0),
        ("p cnf 3 6\n1 2 3 0\n-3 1 -2 0\n-1 2 -3 0\n-1 -2 3 0\n-1 0\nx-2 0\n%\n0\n", [1, 1, -1], 0),
    ],
)
def test_parities(body, assignment, unsatisfied):
    result = planted.solve(read(body, "xor"))
    assert (result.assignment, result.metrics.unsatisfied) == (assignment, unsatisfied)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("# only this\n", "no edges"),
        ("p edge 3 2\ne 1 2\ne 1 x\n", "line 3: 'x' is not a whole number"),
        ("p edge 3 1\r\n\r\ne 0 2\r\n", "line 3: vertex '0' is not within 1 to 3"),
        ("p edge 9 7\ne 1 2\n", "cut short"),
        ("p edge 3 2e 1 2e 2 3", "--data-binary"),
        ("e 1 2\ne 2 3\n", "p edge"),
        ("p sp 3 1\na 1 2 3\n", "not supported"),
        ("p edge 99999999999 1\ne 1 2\n", "too many vertices"),
        ("p cnf 3 1\nx1 2\n", "cut short"),
        ("p cnf 3 2\nx1 2\nx2 3 0\n", "line 3: the equation before"),
        ("p cnf 3 3\n1 2 0\n-1 -2 0\n1 -2 0\n", "line 4: this clause is left over"),
        ("3 3\n1 2 1\n2 3 1\n", "cut short"),
        ("3 1\n1 2 inf\n", "line 2: the weight 'inf'"),
        ("a b 1_0\n", "not a number"),
        ("1;2;1,250\n2;3;3,500\n", "decimals or thousands"),
        ("1 2\n2 3\n3", "line 3: expected two names"),
        ("1 2 3\n2 1\n3 1 4 5\n", "format="),
        ("a,b\nc,\n", "line 2: a name is missing"),
        ('a,b\nc,"d\n', "line 2: a quote is never closed"),
        ("person,friend\nAda,Bo\nBo,Cy\nCy,Ada\n", "header=true"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3: the header's words"),
        ("1 2\n2 3\n3 4\n4 5\n5 NA\n", "missing name"),
        ("1 2\n2 3\n3 4\n4 5\nTotal: 4\n", "footer"),
        ("from,to\n-,-\n1,2\n2,3\n3,4\n", "line 2: '-' among numbers"),
        ("1,2\n#DIV/0!,3\n2,3\n", "line 2: #DIV/0! is a spreadsheet's error"),
        ("node_1,node_2\n", "no edges"),
        ("a #b\n#b c\n", "line 2: this may be a comment or an edge"),
        ("0 1 1\n1 0 0\n1 0 0\n", "adjacency matrix"),
        ("# Nodes: 9 Edges: 7\n1 2\n", "cut short"),
        ("% bip unweighted\n1 1\n", "bipartite"),
        ("%%MatrixMarket matrix coordinate real general\n2 3 0\n", "square"),
        ("%%MatrixMarket matrix coordinate complex general\n2 2 0\n", "not supported"),
        ("graph [ node [ id 1 ]\nedge [ source 1 target 2 ] ]", "line 2: no node has the id '2'"),
        ("graph [ node [ id 1 ]", "cut short"),
        (
            '<!DOCTYPE g [<!ENTITY e "x">]><graphml><graph><node id="&e;"/></graph></graphml>',
            "entities",
        ),
        (GRAPHML.replace('id="3"', 'id="3&e;"'), "entities"),
        (GRAPHML[:-5], "bad XML"),
        ('{"nodes": [], "links": []}', "not supported"),
        ("p edge 3 1\ne 1 4\n", "vertex '4' is not within 1 to 3"),
        ("p wcnf 2 1 9\n3 1 2 0\n", "WCNF"),
        ("c new style\n3 1 2 0\nh 1 -2 0\n", "WCNF"),
        ("# a\nb 2.5\nc 1\n# b\nc 3\n", "LGL"),
        ("1 a\n2 b\n3 c\n#\n1 2\n2 3\n", "TGF"),
        ("&DI?AO?\n", "digraph6"),
        ("DQc\nDQc\n", "exactly one graph"),
        ('{"problem": "\\ud800", "n": 2, "edges": []}', "bad JSON"),
        ('{"n": 2, "edges": [[1, 2], [1, [2]]]}', r"edges\[1\]"),
        ('{"n": 2, "edges": [[1, 2], [], [1, 3]]}', r"edges\[1\]"),
        ('{"n": 2, "edges": [[1, 2], 1, [2]]}', r"edges\[0\]"),
        ('{"n": 2, "edges": [[1, 2]], "weights": ["1"]}', "weights: expected 1"),
        ('{"n": 2, "edges": [[1, 2]], "weights": [1e99]}', "weights: expected 1"),
        ('{"n": 2,\n"edges": [[1, 2],]}', "line 2: bad JSON"),
        ("digraph g {\n a -> b\n}", "DOT is not supported"),
        ("a b\n".encode("utf-16-le"), "encoding="),
        (b"a b\n\x81\xe9 c\n", "encoding="),
        (gzip.compress(b"1 2\n" * 99, mtime=0)[:-9], "cut short"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        read(text, "xor")


def test_the_header_option_settles_doubt():
    text = "person,friend\nAda,Bo\nBo,Cy\nCy,Ada\n"
    assert [read(text, header=header).n for header in (True, False)] == [3, 5]


@st.composite
def instances(draw):
    problem, n = draw(st.sampled_from(["xor", "maxcut", "clique"])), draw(st.integers(1, 12))
    name = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=4)
    name |= st.sampled_from(["source", "target", "1.0", "1", "#", "p", "{", "NA", "#N/A"])
    name |= st.sampled_from(
        ["a\nb", "\r\n", " a ", "(a", "b)", "&amp;", "]]>", '\n# isolated: "x"\n']
    )
    labels = draw(st.none() | st.lists(name, min_size=n, max_size=n, unique=True))
    low, high = draw(st.sampled_from([(2, 2), (0, 5)])) if problem == "xor" else (2, 2)
    rows = draw(st.lists(st.lists(st.integers(0, n - 1), min_size=low, max_size=high), max_size=12))
    if problem == "clique":
        return Instance(
            problem, graph_from_pairs(n, np.array(rows, np.int32).reshape(-1, 2)), labels
        )
    weight = draw(st.sampled_from([st.sampled_from([-1, 1]), st.floats(-1e15, 1e15)]))
    weights = draw(st.lists(weight, min_size=len(rows), max_size=len(rows)))
    # Loops of differing weights would be a QUBO, which no upload can have become.
    weights = [1 if len(set(row)) == 1 else w for row, w in zip(rows, weights, strict=True)]
    if draw(st.booleans()):
        rows, weights = rows + [row[::-1] for row in rows], weights * 2
    return Instance(problem, plain.system_of(n, rows, weights), labels)


@settings(max_examples=500)
@given(instances())
def test_what_is_written_or_stored_reads_back(instance):
    stored = archive.unpack(archive.describe(instance, "id"), bytes(archive.pack(instance)))
    assert content(stored) == content(instance)
    of_energies = ("qbsolv", "two-body")  # which tests/library/test_energies.py reads back
    for name in (name for name in FORMATS if FORMATS[name].write and name not in of_energies):
        try:
            file = planted.write(instance, name)
        except planted.InvalidInput:
            assert name != "json" and (instance.problem != "clique" or name == "graphml")
            continue
        again = read(file, instance.problem, format=None if instance.m else name)
        keeps_names = name in ("json", "edgelist", "graphml")
        if name == "dimacs" and instance.problem == "xor":  # an empty equation gains x₁·x₁
            rows = [row or [0, 0] for row in plain.rows_of(instance.data)]
            wanted = Instance("xor", plain.system_of(instance.n, rows, instance.data.weights))
            assert content(again) == content(wanted)
        else:
            assert content(again, keeps_names) == content(instance, keeps_names)


SEEDS = [text.encode() for text in SAME_PATH] + [
    b":Fa@x^\n",
    b"p td 3 2\n1 2\n2 3\n",
    b"4 3\n0 1\n1 2\n2 3\n",
    b"a\tpp\tb\tc\nd\n",
    b"% sym unweighted\n% 2 4 4\n1 2\n2 3\n",
    b"id,date,gene_a,gene_b,score\n1,2024-01-01,x,y,1\n2,2024-01-02,y,z,2\n",
    b"(0, 0) (0, 1) {'sign': -1}\n(0, 1) (1, 1) {}\n",
    *(pack({"a/g.txt": b"1 2\n2 3\n", "a/README": b"hi"}) for pack in (zipped, tarred)),
    *(module.compress(b"1 2\n2 3\n") for module in (gzip, bz2, lzma)),
    b"p cnf 3 3\nx1 2 0\n1 3 0\n-1 -3 0\n%\n0\n",
    b"3 2 1\n2 5\n1 5 3 1\n2 1\n",
    b"11\np edge 3 1\n\0\x80\0",
    b">>graph6<<DQc\n",
    b'# planted edge list. Nodes: 3 Edges: 1\n# isolated: "c"\na b\n',
    b'{"n": 2, "labels": ["a", "b"], "equations": [[1], [1, 2]], "weights": [1, -1]}',
]
SCRAPS = [bytes([byte]) for byte in b' \t\n\r,;"#%-.09xpe[]{}<>&\xff\0'] + [
    b"9" * 25,
    b"1e999",
    b"",
]


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_any_bytes_give_an_instance_or_a_clear_error(seed):
    rng, outcomes = np.random.default_rng(seed), set()
    for _ in range(600):
        data = bytearray(SEEDS[seed])
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(data) + 1)
            data[at : at + rng.choice([0, 1, 1, 5, 99])] = SCRAPS[rng.integers(len(SCRAPS))]
        format = rng.choice([None, None, None, "metis", "sif", rng.choice(list(FORMATS))])
        try:
            instance = read(bytes(data), rng.choice(["xor", "clique"]), format=format)
        except planted.InvalidInput as error:
            outcomes.add(str(error))
            continue
        names, rows = content(instance)
        assert len(set(names)) == instance.n and len(rows) == instance.m
    assert len(outcomes) > 2


@pytest.mark.parametrize("n", [1, 2, 4, 8, 16, 17, 63, 64, 300, 5000])
def test_sparse6_and_graph6_need_no_header(n):
    for seed in range(8):
        graph = nx.gnm_random_graph(n, seed * n // 3, seed)
        wanted = sorted(map(list, map(sorted, graph.edges)))
        writers = [nx.to_sparse6_bytes] + [nx.to_graph6_bytes] * (n < 100)
        for write in writers:
            instance = read(write(graph, header=seed % 2), "clique")
            assert (instance.n, instance.data.edges.tolist()) == (n, wanted)


@pytest.mark.parametrize(
    ("text", "name", "n", "wanted"),
    [
        ("a pp b c\nd\nb pd c\n", "x.sif", 4, "a-b a-c b-c"),
        ("red oak\tbinds to\telm\nyew\t\t\n", "x.SIF", 3, "elm-red oak"),
        ("a -1 b\nb 1 c\n", "x.sif", 3, "a-b:-1 b-c"),
        ("A INTERACTION_TYPE B\nx pp y\n", "x.sif", 2, "x-y"),
        ("a interaction b\nb interaction c\n", "x.sif", 3, "a-b b-c"),
        ("c PACE\np tw 4 2\n1 2\nc more\n2 3\n", "", 4, "1-2 2-3"),
        (
            '*Vertices 4\n1 "a b"\n3 c\n*Edgeslist\n1 2 3\n*arcslist\n4 1\n',
            "",
            4,
            "2-a b 4-a b a b-c",
        ),
        ("*Vertices 3 1\n*Matrix\n0 2\n", "", 3, "1-3:2"),
        ("3 2\n0 1 5\n1 2 7\n", "", 3, "0-1:5 1-2:7"),
    ],
)
def test_formats_of_lines(text, name, n, wanted):
    instance = read(text, filename=name)
    assert (instance.n, edges(instance)) == (n, wanted)


@pytest.mark.parametrize(("n", "p"), [(1, 0), (70, 0.5), (513, 0.01), (100, 0.99)])
def test_a_complement(n, p):
    matrix = plain.random_matrix(np.random.default_rng(n), n, p)
    file = planted.write(Instance("clique", plain.graph_of(matrix)))
    graph = read(file, "clique", complement=True).data
    assert np.array_equal(plain.matrix_of(graph), 1 - matrix - np.eye(n))
    with pytest.raises(planted.InvalidInput, match="complement"):
        read(file, "maxcut", complement=True)


@pytest.mark.parametrize("choice", ["columns", "weight", "labels", "member"])
def test_a_choice_that_the_format_lacks_is_refused(choice):
    with pytest.raises(planted.InvalidInput, match=f"{choice}: .* dimacs"):
        read("p edge 2 1\ne 1 2\n", **{choice: "x"})


def test_the_preview_is_the_file_as_it_was_read():
    text = "weight,to,from\n" + "".join(f"{i / 2},b{i},a\n" for i in range(9))
    wanted = [["a", f"b{i}", i / 2] for i in range(5)]
    assert read(text, "clique").preview == read(text, "maxcut").preview == wanted
    assert read("p cnf 3 1\nx1 -2 3 0\n", "xor").preview == [["1", "2", "3", 1]]
    assert read("A_", "maxcut").preview == read("A_", "clique").preview == [["1", "2", 1]]


def test_whole_numbers_are_written_as_python_writes_them():
    weights = np.array([0, -1, 9, 10, -99, 100, 10**15, -(10**15)], float)
    pairs = np.array([[0, 8], [9, 98], [99, 19_999_999], [5, 5]] * 2, np.int32)
    rows = zip(pairs + 1, weights.astype(int), strict=True)
    assert numbered_lines("e ", pairs, weights).decode() == "".join(
        f"e {u} {v} {w}\n" for (u, v), w in rows
    )
    assert numbered_lines("", pairs[:0], None) == b""
