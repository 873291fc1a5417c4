"""Every feature at a usual size and at ten times that, to find what grows faster than its job.

Each cell is the time and the extra peak memory of a process of its own.
"""

import bz2
import dataclasses
import io
import multiprocessing
import subprocess
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np
import openpyxl
from harness import environment

import planted
from benchmarks.measure import span, timed, untold
from benchmarks.service import serving
from planted.problems import PROBLEMS

COLUMNS = ["what", "usual", "ten times"]


def _kilobytes(name):
    return int(Path("/proc/self/status").read_text().split(name)[1].split()[0])


def _cell(prepare, size, sender):
    call = prepare(size)
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, (seconds, result) = _kilobytes("VmRSS:"), timed(call)
    cut_short = ", at its time limit" * (getattr(result, "stopped", None) == "time_limit")
    sender.send(f"{span(seconds)}, {(_kilobytes('VmHWM:') - before) / 1000:.0f} MB{cut_short}")


def compare(name, size, prepare, settings):
    """`prepare(size)` returns the call to measure."""
    context, cells = multiprocessing.get_context("fork"), []
    for each in (size // 10,) if settings.quick else (size, 10 * size):
        receiver, sender = context.Pipe(False)
        process = context.Process(target=_cell, args=(prepare, each, sender))
        process.start()
        sender.close()
        cells.append(receiver.recv())
        process.join()
    return [f"{name}, size {size // 10 if settings.quick else size:,}", *cells, "-"][:3]


# Each takes its size: the number of edges or equations, roughly.
MODELS = {
    "dense clique": lambda m: {"problem": "clique", "n": int((4 * m) ** 0.5) | 1, "c": 9},
    "near-complete clique": lambda m: {
        "problem": "clique",
        "n": int((2 * m) ** 0.5),
        "k": int(m**0.5),
        "p": 0.99,
    },
    "sparse clique": lambda m: {"problem": "clique", "n": m // 10, "k": 60, "p": 200 / m},
    "sparse bisection": lambda m: {"problem": "bisection", "n": m // 5, "degree": 10, "snr": 4},
    "near-empty bisection": lambda m: {"problem": "bisection", "n": m, "a": 0.2, "b": 0.1},
    "dense bisection": lambda m: {
        "problem": "bisection",
        "n": int((4 * m) ** 0.5),
        "p": 0.55,
        "q": 0.45,
    },
    "2XOR": lambda m: {"problem": "xor", "arity": 2, "n": m // 10, "m": m, "q": 0.1},
    "3XOR": lambda m: {"problem": "xor", "arity": 3, "n": int(m**0.5) // 2, "m": m, "q": 0.1},
    "5XOR without noise": lambda m: {
        "problem": "xor",
        "arity": 5,
        "n": m // 20,
        "m": m // 16,
        "q": 0,
    },
}


def generators(settings):
    for name, model in MODELS.items():
        yield compare(
            f"draw {name}", 10**6, lambda m: lambda: planted.generate(**model(m)), settings
        )


def solvers(settings):
    for name, model in MODELS.items():
        shape = model(10**6)
        for solver in PROBLEMS[shape["problem"]].solvers:
            if solver.arity not in (None, shape.get("arity")):
                continue

            def prepare(m):
                instance = planted.generate(**model(m), seed=1)
                return lambda: planted.solve(
                    instance, solver=solver.name, time_limit=0.3 if settings.quick else 3
                )

            yield compare(f"{solver.name} on {name}", 300_000, prepare, settings)


def hubs(m):
    rng = np.random.default_rng(1)
    pairs = (m // 5 * rng.random((m, 2)) ** 3).astype(int)
    pairs[:, 1] += pairs[:, 0] == pairs[:, 1]  # no loops
    return np.column_stack([pairs, rng.standard_normal(m)])


def odd_shapes(settings):
    for problem in ("maxcut", "clique", "bisection"):

        def prepare(m):
            instance = planted.read(
                hubs(m), problem, weight=None if problem == "maxcut" else "none"
            )
            return lambda: planted.solve(instance, time_limit=0.3 if settings.quick else 3)

        yield compare(f"{problem} with hubs", 300_000, prepare, settings)


def _by_networkx(write):
    def save(instance):
        write(nx.Graph(instance.data.edges.tolist()), file := io.BytesIO())
        return file.getvalue()

    return save


def _metis(instance):
    starts, neighbours, _ = instance.data.adjacency
    rows = (" ".join(map(str, row.tolist())) for row in np.split(neighbours + 1, starts[1:-1]))
    return "\n".join([f"{instance.n} {instance.m}", *rows]).encode()


def _records(instance):
    """As a database exports them, with the vertices in neither of the first two columns."""
    yield "id", "date", "caller", "callee", "minutes"
    for place, (u, v) in enumerate(instance.data.edges.tolist()):
        yield place, "2024-03-01", f"user {u}", f"user {v}", 0.5 + place % 9


def _export(instance):
    return "".join(",".join(map(str, record)) + "\n" for record in _records(instance)).encode()


def _workbook(instance):
    book = openpyxl.Workbook()
    for record in _records(instance):
        book.active.append(record)
    book.save(file := io.BytesIO())
    return file.getvalue()


def formats(settings):
    def graph(m):
        return untold(**MODELS["sparse bisection"](m))

    def named(m):
        return dataclasses.replace(graph(m), labels=[f"user {i}" for i in range(m // 5)])

    written = ("dimacs", "edgelist", "gset", "mtx", "json", "graphml")
    kinds = [("", graph, name) for name in written]
    kinds += [
        (" of names", named, "edgelist"),
        (" of 3XOR", lambda m: untold(**MODELS["3XOR"](m)), "dimacs"),
    ]
    kinds += [(" of real weights", lambda m: planted.read(hubs(m), "maxcut"), "gset")]
    for detail, make, name in kinds:

        def writing(m):
            instance = make(m)
            return lambda: planted.write(instance, name)

        def reading(m):
            instance = make(m)
            data = planted.write(instance, name)
            return lambda: planted.read(data, instance.problem)

        yield compare(f"write {name}{detail}", 300_000, writing, settings)
        yield compare(f"read {name}{detail}", 300_000, reading, settings)
    others = [
        ("metis", "metis", _metis, 300_000),
        ("gml", "gml", _by_networkx(nx.write_gml), 30_000),
        ("gexf", "gexf", _by_networkx(nx.write_gexf), 30_000),
        ("a CSV of five columns", None, _export, 300_000),
        ("the same in bzip2", None, lambda instance: bz2.compress(_export(instance), 1), 30_000),
        ("xlsx", None, _workbook, 10_000),
    ]
    for name, format, save, size in others:

        def reading(m):
            data = save(graph(m))
            return lambda: planted.read(data, "bisection", format=format)

        yield compare(f"read {name}", size, reading, settings)


def interfaces(settings):
    """One file read and solved, and one sweep's exports and pages."""
    with serving() as (api, _), tempfile.TemporaryDirectory() as folder:

        def solving(call):
            def prepare(m):
                path = Path(folder) / "graph"
                path.write_bytes(planted.write(untold(**MODELS["sparse bisection"](m))))
                return lambda: call(path)

            return prepare

        def command(*flags):
            line = ["planted", "solve", "--problem", "bisection", "--json", *flags]
            return lambda path: subprocess.run(
                [*line, path], env=environment(), capture_output=True, check=True
            )

        def by_client(path):
            client = planted.Client(api.url, progress=False)
            return client.solve(client.upload(path, "bisection"))

        ways = {
            "the library": lambda path: planted.solve(planted.read(path, "bisection")),
            "the client": by_client,
            "the command line": command(),
            "the command line with --url": command("--url", api.url),
        }
        for name, call in ways.items():
            yield compare(f"read and solve through {name}", 300_000, solving(call), settings)

        for ending in ("", "/points.csv", "/trials.csv", "/plot.svg", "/plot.png", "page"):
            cells = []
            for points in (10, 100) if settings.quick else (100, 1000):
                grid = {
                    "q": {"start": 0, "stop": 0.4, "count": 10},
                    "m": list(range(50, 50 + points // 10)),
                }
                model = {"problem": "xor", "arity": 2, "n": 40}
                job = api.ended(
                    api.submit("sweep", model=model, grid=grid, solvers=["alg_2lin"], trials=2)
                )
                path = f"/jobs/{job['id']}" if ending == "page" else f"/v1/jobs/{job['id']}{ending}"
                cells.append(span(timed(lambda: api.get(path).raise_for_status(), 2)[0]))
            yield [f"a sweep's {ending.strip('/') or 'JSON'}, {points // 10} points", *cells]


CASES = [generators, solvers, odd_shapes, formats, interfaces]
