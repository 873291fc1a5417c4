"""The same instances, given to planted and to each peer, on one core each."""

import contextlib
import math
import multiprocessing
import re
import shutil
import subprocess
import tempfile

import dimod
import igraph
import networkx as nx
import numpy as np
import pycryptosat
import pymetis
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sknetwork.embedding import Spectral

import planted
from benchmarks.measure import matrix_of, overlap, span, timed, untold

COLUMNS = ["task", "peer", "planted", "peer's", "times faster", "quality: planted / peer"]


def row(task, peer, ours, theirs, quality="", *, gave_up=False):
    more = "> " * gave_up
    ratio = f"{theirs / ours:,.0f}" if theirs >= 100 * ours else f"{theirs / ours:.3g}"
    return [task, peer, span(ours), more + span(theirs), more + ratio, quality]


def within(seconds, call):
    """(seconds, result) from a process of its own, or None: peers cannot all be stopped."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(False)
    process = context.Process(target=lambda: sender.send(timed(call)))
    process.start()
    outcome = receiver.recv() if receiver.poll(seconds) else None
    process.kill()
    process.join()
    return outcome


def files(settings, problem, formats):
    for path in sorted(settings.instances.rglob("*")) if settings.instances else []:
        with contextlib.suppress(planted.InvalidInput):
            if (instance := planted.read(path, problem)).format in formats and instance.n >= 400:
                yield path.name, instance


def numpy_graph(n):
    upper = np.triu(np.random.default_rng(1).random((n, n), np.float32) < 0.5, 1)
    return upper | upper.T


def drawing(settings):
    ours, _ = timed(lambda: planted.generate(problem="clique", n=10_000, k=200), 5)
    yield row("draw G(10⁴, ½)", "numpy", ours, timed(lambda: numpy_graph(10_000), 2)[0])
    n = 10**6
    rates = [[14 / n, 6 / n], [6 / n, 14 / n]]
    ours, _ = timed(lambda: planted.generate(problem="bisection", n=n, a=14, b=6), 3)
    theirs, _ = timed(lambda: igraph.Graph.SBM(rates, [n // 2] * 2))
    yield row("draw a bisection, n = 10⁶", "igraph", ours, theirs)


def spectral_clique(settings):
    for n, k in ((1000, 50), (10_000, 200)):
        instance = planted.generate(problem="clique", n=n, k=k, seed=1)
        edges = np.unpackbits(instance.data.bits.view(np.uint8), axis=1, count=n, bitorder="little")
        signs = 2 * edges.astype(np.float32) - 1
        start = signs.sum(axis=1)
        ours, result = timed(lambda: planted.solve(instance, solver="spectral"), 5)
        theirs, (values, _) = timed(lambda: eigsh(signs, 1, which="LA", tol=1e-2, v0=start), 3)
        quality = f"eigenvalue {result.metrics.operator_norm:.1f} / {values[0] + 2:.1f}"
        yield row(f"spectral clique, n = {n:,}", "eigsh, float32", ours, theirs, quality)


def pairwise(settings):
    """The peer gets its matrix ready made, and the loosest tolerance that keeps its overlap."""
    n = 10**5 if settings.quick else 10**6
    models = {"xor": {"arity": 2, "q": (1 - math.sqrt(0.15)) / 2}, "bisection": {"snr": 1.5}}
    for problem, form in models.items():
        instance = untold(problem=problem, n=n, degree=10, **form)
        data, count = instance.data, 1 + (problem == "bisection")
        matrix = (
            matrix_of(n, data.edges) if count == 2 else matrix_of(n, data.rows(2), data.weights)
        )
        ours, result = timed(lambda: planted.solve(instance, solver="bp", time_limit=100), 2)
        runs = []
        for tolerance in (0.03, 0.01, 0.003):
            seconds, (_, vectors) = timed(
                lambda: eigsh(matrix, count, which="LA", tol=tolerance, rng=1)
            )
            runs.append((seconds, overlap(vectors[:, 0], instance.hidden)))
        theirs, found = min(run for run in runs if run[1] >= runs[-1][1] - 0.02)
        quality = f"overlap {result.metrics.overlap:.3f} / {found:.3f}"
        yield row(
            f"{problem}, n = {n:,}, degree 10, SNR 1.5", "eigsh, float32", ours, theirs, quality
        )


def communities(settings):
    n = 20_000 if settings.quick else 10**5
    for degree in (3, 10):
        instance = untold(problem="bisection", n=n, degree=degree, snr=1.5)
        matrix, graph = matrix_of(n, instance.data.edges), igraph.Graph(n, instance.data.edges)
        lists = pymetis.CSRAdjacency(matrix.indptr, matrix.indices)
        peers = {
            "scikit-network": lambda: Spectral(1, regularization=degree).fit_transform(
                sparse.csr_matrix(matrix, dtype=float)
            )[:, 0],
            "igraph": lambda: leading_split(graph),
            "METIS": lambda: list(pymetis.part_graph(2, lists)[1]),
        }
        ours, result = timed(lambda: planted.solve(instance), 2)
        for name, call in peers.items():
            outcome = within(60, call)
            found = f"{overlap(outcome[1], instance.hidden):.3f}" if outcome else "none"
            quality = f"overlap {result.metrics.overlap:.3f} / {found}"
            task = f"bisection, n = {n:,}, degree {degree}, SNR 1.5"
            yield row(task, name, ours, outcome[0] if outcome else 60, quality, gave_up=not outcome)


def leading_split(graph):
    """igraph first splits by components, so it is given the giant one."""
    giant = max(graph.connected_components(), key=len)
    sides = np.zeros(graph.vcount())
    sides[giant] = graph.subgraph(giant).community_leading_eigenvector(2).membership
    return sides


def noise_free(settings):
    for n in (2000,) if settings.quick else (2000, 4000):
        instance = untold(problem="xor", arity=3, n=n, m=n, q=0)
        rows, weights = (instance.data.rows(3) + 1).tolist(), instance.data.weights.tolist()

        def peer():
            solver = pycryptosat.Solver()
            for variables, weight in zip(rows, weights, strict=True):
                solver.add_xor_clause(variables, weight < 0)
            return solver.solve()[0]

        ours, result = timed(lambda: planted.solve(instance), 3)
        outcome = within(60, peer)
        quality = f"solved: {result.metrics.optimal} / {bool(outcome and outcome[1])}"
        theirs = outcome[0] if outcome else 60
        yield row(
            f"3XOR without noise, n = m = {n:,}",
            "pycryptosat",
            ours,
            theirs,
            quality,
            gave_up=not outcome,
        )


def drawn_cuts():
    torus = nx.grid_2d_graph(20, 40, periodic=True)
    signs = np.random.default_rng(1).choice([-1, 1], len(torus.edges))
    nx.set_edge_attributes(torus, dict(zip(torus.edges, signs, strict=True)), "weight")
    yield "G(800, 0.06)", planted.read(nx.gnp_random_graph(800, 0.06, 1), "maxcut")
    yield "a ±1 torus of 800", planted.read(torus, "maxcut")


def annealer_time(instance, target, seconds):
    """dwave-samplers' mean time to the cut, and whether it never got there.

    It is tried at several run lengths, with its own schedule and with ours. The setting that comes
    near the cut most often is then measured afresh.
    """
    pairs, weights = instance.data.rows(2), -instance.data.weights
    model = dimod.BQM.from_numpy_vectors(np.zeros(instance.n), (*pairs.T, weights), 0, "SPIN")
    field, sampler = math.sqrt(2 * (weights**2).sum() / instance.n), SimulatedAnnealingSampler()

    def cuts(setting, seconds):
        spent, found, reads = 0, [], 2
        while spent < seconds:
            took, samples = timed(lambda: sampler.sample(model, num_reads=reads, **setting))
            found += list((weights.sum() - samples.record.energy) / 2)
            spent, reads = spent + took, max(1, int(reads * seconds / 2 / took))
        return spent, np.array(found)

    choices = []
    for sweeps in (100, 300, 1000, 3000, 10_000):
        ours = 1 / (field * np.linspace(0.66, 0.08, sweeps))
        choices += [{"num_sweeps": sweeps}, {"beta_schedule_type": "custom", "beta_schedule": ours}]
    trials = [cuts(choice, seconds) for choice in choices]
    near = min(target, np.sort(np.concatenate([found for _, found in trials]))[-20])
    rates = [(found >= near).sum() / spent for spent, found in trials]
    spent, found = cuts(choices[np.argmax(rates)], seconds * (3 if near == target else 30))
    hits = (found >= target).sum()
    return spent / max(hits, 1), not hits


def max_cut(settings):
    seconds = 0.5 if settings.quick else 2
    for name, instance in list(files(settings, "maxcut", {"gset"})) or drawn_cuts():
        target = planted.solve(instance, target=1e15, time_limit=3 * seconds, seed=99).metrics.cut
        spent, results = 0, []
        while len(results) < 50 and spent < 10 * seconds:
            took, result = timed(lambda: planted.solve(instance, target=target, seed=len(results)))
            spent, results = spent + took, [*results, result]
        ours = spent / max(sum(result.stopped == "target" for result in results), 1)
        theirs, gave_up = annealer_time(instance, target, seconds)
        yield row(
            f"Max-Cut of {name} to {target:,}", "dwave-samplers", ours, theirs, gave_up=gave_up
        )


def cliquer(instance, seconds):
    with tempfile.NamedTemporaryFile() as file, contextlib.suppress(subprocess.TimeoutExpired):
        file.write(planted.write(instance))
        file.flush()
        command = ["cliquer", "-q", "-q", "-u", file.name]
        took, text = timed(lambda: subprocess.check_output(command, timeout=seconds, text=True))
        return took, int(re.search(r"size=(\d+)", text)[1])


def cliques(settings):
    """With nothing told, until each stops by itself. cliquer and planted start from the file."""
    seconds = 5 if settings.quick else 20
    drawn = [
        ("G(200, ½)", untold(problem="clique", n=200, k=0)),
        ("G(600, ½)", untold(problem="clique", n=600, k=0)),
        ("G(2000, ½) with k = 24", untold(problem="clique", n=2000, k=24)),
        (
            "a clustered network of 20,000",
            planted.read(nx.powerlaw_cluster_graph(20_000, 8, 0.7, 1), "clique"),
        ),
    ]
    for name, instance in drawn + list(files(settings, "clique", {"dimacs", "dimacs-binary"})):
        text, graph = planted.write(instance), nx.Graph(instance.data.edges.tolist())
        ours, result = timed(
            lambda: planted.solve(planted.read(text, "clique"), time_limit=seconds)
        )
        peers = {"cliquer": lambda: cliquer(instance, seconds)} if shutil.which("cliquer") else {}
        if (name, instance) in drawn:
            peers["networkx"] = lambda: within(
                seconds, lambda: max(map(len, nx.find_cliques(graph)))
            )
        for peer, call in peers.items():
            theirs, size = call() or (seconds, None)
            proof = ", proved" * result.metrics.optimal
            quality = f"size {result.metrics.size}{proof} / {size or 'none'}"
            yield row(f"clique of {name}", peer, ours, theirs, quality, gave_up=not size)


def reading(settings):
    """A named, weighted graph, in the files that igraph itself writes."""
    m = 30_000 if settings.quick else 300_000
    graph = igraph.Graph.Erdos_Renyi(n=m // 5, m=m)
    graph.vs["label"] = [f"user {i}" for i in range(m // 5)]
    graph.es["weight"] = np.random.default_rng(1).integers(1, 100, m).tolist()
    for format in ("gml", "graphml", "pajek"):
        with tempfile.NamedTemporaryFile() as file:
            graph.write(file.name, format)
            ours, instance = timed(lambda: planted.read(file.name, "maxcut"), 3)
            theirs, loaded = timed(lambda: igraph.read(file.name, format), 3)
        quality = f"edges {instance.m:,} / {loaded.ecount():,}"
        yield row(f"read {format}", "igraph", ours, theirs, quality)


CASES = [drawing, spectral_clique, pairwise, communities, noise_free, max_cut, cliques, reading]
