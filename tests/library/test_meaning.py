"""What a file's edges are taken to mean, for each problem."""

import io

import networkx as nx
import numpy as np
import pytest
import scipy.io

import planted

BOTH_WAYS = b"a b 5\nb a 5\nb c 7\nc b 7\na c 1\nc a 1\n"
TRIANGLE = np.array([[0, 5, 1, 0], [5, 0, 7, 0], [1, 7, 0, 0], [0, 0, 0, 0]], float)


def best_cut(source, **options):
    return planted.solve(planted.read(source, "maxcut", **options)).metrics.cut


def general_matrix_market(matrix):
    file = io.BytesIO()
    scipy.io.mmwrite(file, scipy.sparse.coo_array(matrix), symmetry="general")
    return file.getvalue()


@pytest.mark.parametrize(
    "source",
    [
        BOTH_WAYS,
        general_matrix_market(TRIANGLE),
        TRIANGLE + np.triu(np.full((4, 4), 1e-15), 1),
        TRIANGLE * (1 + np.tril(np.full((4, 4), 1e-7), -1)),
        nx.from_numpy_array(TRIANGLE).to_directed(),
    ],
)
def test_an_edge_listed_in_both_directions_counts_once(source):
    assert best_cut(source) == pytest.approx(12)
    assert "both directions" in planted.read(source, "xor").notes[0]
    assert best_cut(source, repeats="sum") == pytest.approx(24)


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        (b"a b 5\nb a 4\nb c 4\nc b 5\n", 18),  # the totals agree, and the pairs do not
        (b"a b 5\nb a 5\nb c 7\n", 17),
        (b"a b 1\na b 1\n", 2),
        (b"a b 1\nb c 1\nc d 1\nb a 3\n", 6),
    ],
)
def test_ratings_that_differ_by_direction_all_count(text, cut):
    assert best_cut(text) == cut


@pytest.mark.parametrize("format", ["dimacs", "edgelist", "gset", "json", "mtx"])
def test_summed_directions_survive_a_download(format):
    summed = planted.read(BOTH_WAYS, "maxcut", repeats="sum")
    assert best_cut(planted.write(summed, format)) == 24


def spellings(weight):
    """A triangle whose third edge has this weight."""
    graph = nx.Graph([(1, 2, {"weight": 1}), (2, 3, {"weight": 2}), (1, 3, {"weight": weight})])
    yield graph
    yield f"p edge 3 3\ne 1 2 1\ne 2 3 2\ne 1 3 {weight}\n".encode()
    yield f"from,to,weight\n1,2,1\n2,3,2\n1,3,{weight}\n".encode()
    for write in (nx.write_edgelist, nx.write_weighted_edgelist, nx.write_gml, nx.write_graphml):
        write(graph, file := io.BytesIO())
        yield file.getvalue()


@pytest.mark.parametrize("problem", ["clique", "bisection"])
def test_only_a_positive_weight_is_an_edge(problem):
    for source in spellings(0):
        assert planted.read(source, problem).m == 2
        assert planted.read(source, problem, weight="none").m == 3
        assert planted.read(source, problem, min_weight=2).m == 1
    for source in spellings(-1):
        with pytest.raises(planted.InvalidInput, match=r"`xor`.*min_weight"):
            planted.read(source, problem)
        assert planted.read(source, problem, min_weight=0).m == 2


def test_a_matrix_market_file_is_read_by_its_pattern():
    laplacian = np.diag(TRIANGLE.sum(axis=1)) - TRIANGLE
    assert planted.read(general_matrix_market(laplacian), "clique").m == 3


def test_a_graph_needs_no_numbers_in_its_third_column():
    for text in (b"a b friend\nb c foe\n", b"a b 2\nb c NA\n", b"a;b;1,250\nb;c;3,500\n"):
        assert planted.read(text, "clique").m == 2


@pytest.mark.parametrize(("text", "problem"), [(b"a b\n", "clique"), (b"p cnf 1 1\nx1 0\n", "xor")])
def test_a_cut_off_needs_weights(text, problem):
    with pytest.raises(planted.InvalidInput, match="min_weight"):
        planted.read(text, problem, min_weight=1)


@pytest.mark.parametrize("problem", ["maxcut", "xor"])
def test_a_qubo_is_not_solved_as_a_cut(problem):
    ring = "".join(f"{i} {(i + 1) % 100} 1\n" for i in range(100))
    qubo = (ring + "".join(f"{i} {i} {-i}\n" for i in range(1, 11))).encode()
    with pytest.raises(planted.InvalidInput, match=r"`qubo`.*loops=drop"):
        planted.read(qubo, problem)
    assert planted.read(qubo, problem, loops="drop").m == 100
    few_loops = ring + "1 1 5\n2 2 7\n3 3 1\n"
    unit_diagonal = ring + "".join(f"{i} {i} {1 + i % 2 * 2e-16}\n" for i in range(100))
    assert [planted.read(text.encode(), problem).m for text in (few_loops, unit_diagonal)] == [
        103,
        200,
    ]
