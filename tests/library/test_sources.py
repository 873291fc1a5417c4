"""Python's own arrays, graphs and frames, as `planted.read` takes them."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from files import content, edges

import planted


def test_python_objects():
    matrix = np.array([[0, 2.5, 0, 0], [2.5, 0, -1, 0], [0, -1, 0, 0], [0, 0, 0, 0]])
    wanted = (["0", "1", "2", "3"], [(["0", "1"], 2.5), (["1", "2"], -1)])
    for source in (matrix, scipy.sparse.csr_array(matrix), nx.from_numpy_array(matrix)):
        assert content(planted.read(source, "maxcut")) == wanted
    path = (["1", "2", "3"], [(["1", "2"], 2.5), (["2", "3"], -1)])
    assert content(planted.read(np.array([[1, 2, 2.5], [2, 3, -1]]), "maxcut")) == path
    assert content(planted.read(([[0, 1, 2]], [-1]), "xor"))[1] == [(["0", "1", "2"], -1)]
    with pytest.raises(planted.InvalidInput, match="edges or a matrix"):
        planted.read(np.array([[0, 1], [1, 2]]), "clique")
    for source in ([[0, 1], [1]], np.array([[0, 1e19]]), nx.Graph([(1, 2, {"weight": "x"})])):
        with pytest.raises(planted.InvalidInput):
            planted.read(source, "clique")


def test_frames_and_igraph_keep_their_names():
    wanted = "Al Li-Bo:2.5 Bo-NA:-1"
    frame = pd.DataFrame(
        {"id": [7, 9], "who": ["Al Li", "Bo"], "whom": ["Bo", "NA"], "r": [2.5, -1]}
    )
    graph = igraph.Graph.DataFrame(frame[["who", "whom", "r"]], directed=False, use_vids=False)
    network = nx.from_pandas_edgelist(frame, "who", "whom", "r")
    matrix = nx.to_pandas_adjacency(network, weight="r")
    grouped = frame.groupby(["who", "whom"])[["r"]].sum()
    bare = frame.drop(columns="id").set_axis(range(3), axis=1)
    for source in (frame, graph, network, matrix, grouped, bare):
        assert edges(planted.read(source, "maxcut")) == wanted
    graph.es["km"] = [3, 4]
    with pytest.raises(planted.InvalidInput, match="'r', 'km'"):
        planted.read(graph, "maxcut")
    assert edges(planted.read(graph, "maxcut", weight="km", labels="id")) == "0-1:3 1-2:4"
