import subprocess
import sys

import httpx
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from harness import ENDLESS, TINY, timeless

import planted

SWEEP = {
    "model": {"problem": "clique", "n": 80},
    "grid": {"k": range(10, 40, 10)},
    "trials": 5,
    "seed": 1,
}
SWEEP["solvers"] = ["spectral"]


@pytest.fixture
def client(api):
    with planted.Client(api.url) as opened:
        yield opened


def test_the_public_names():
    assert all(getattr(planted, name) for name in planted.__all__) and len(planted.__all__) == 17


def test_the_client_loads_no_numerical_library():
    code = "import planted, sys; planted.Client; print({'numba', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_objects_give_what_they_give_locally(client, tmp_path):
    graph = nx.les_miserables_graph()
    nx.write_gml(graph, tmp_path / "g.gml")
    edges = np.array([[0, 1], [1, 2], [0, 2], [2, 5]])
    frames = nx.to_pandas_edgelist(graph), nx.to_pandas_adjacency(graph)
    others = nx.to_scipy_sparse_array(graph), igraph.Graph.TupleList(graph.edges), edges
    for source in (graph, tmp_path / "g.gml", *frames, *others):
        remote, local = (
            client.solve(client.upload(source, "clique")),
            planted.solve(planted.read(source, "clique")),
        )
        assert timeless(remote.model_dump()) == timeless(local.model_dump())


def test_scoring_an_own_answer(client):
    instance = client.generate(problem="xor", arity=3, n=50, m=200, q=0)
    assert client.score(instance, assignment=np.array(client.truth(instance).assignment)).exact
    assert planted.read(client.download(instance), "xor").m == 200


def test_a_sweep_is_reattached_by_id_and_becomes_a_data_frame(api, client):
    job_id = client.submit("sweep", **SWEEP).id
    frame = pd.DataFrame(planted.Client(api.url).wait(job_id).result.rows())
    assert frame["k"].tolist() == [10, 20, 30] and frame["rate"].iloc[-1] == 1
    assert client.wait(client.extend(job_id, 5)).result.points[0].trials == 10


def test_errors_carry_the_explanation(client):
    with pytest.raises(planted.ServiceError, match="line 2") as caught:
        client.upload(b"p edge 2 1\ne 1 3\n", "clique")
    assert caught.value.status == 422
    with pytest.raises(planted.JobFailed, match="canceled"):
        client.wait(client.cancel(client.submit("solve", **ENDLESS)))


def test_a_lost_reply_makes_no_second_job(api, client):
    class Forgetful(httpx.HTTPTransport):
        calls = 0

        def handle_request(self, request):
            reply, self.calls = super().handle_request(request), self.calls + 1
            if self.calls <= 2:
                reply.close()
                raise httpx.ReadError("lost")
            return reply

    before = {job.id for job in client.jobs()}
    planted.Client(api.url, transport=Forgetful()).solve(TINY["model"])
    assert len({job.id for job in client.jobs()} - before) == 1
