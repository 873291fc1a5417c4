"""Functions and commands in a sweep on this machine."""

import functools
import os
import random
import signal
import subprocess
import sys
import time

import networkx as nx
import numpy as np
import psutil
import pytest
from harness import ROOT, environment, is_alive, timeless, until
from own import CLIQUE, SWEEP, by_degree, degree_line

import planted
from planted.external import output
from planted.specs.claims import Briefing

ONE = {"model": CLIQUE | {"k": 70}, "trials": 2, "seed": 1}


def test_a_function_a_command_and_ours_meet_the_same_instances(tmp_path):
    command = planted.Command("script", degree_line(tmp_path))
    result = planted.sweep(**SWEEP, solvers=["degree", by_degree, command])
    rows = result.trial_rows()
    for ours, function, script in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        assert ours["seed"] == function["seed"] == script["seed"]
        instance = planted.generate(**CLIQUE, k=ours["k"], seed=ours["seed"])
        top = np.argsort(-instance.to_numpy().sum(axis=1), kind="stable")[: ours["k"]]
        overlap = planted.score(instance, vertices=top + 1).overlap
        assert function["overlap"] == script["overlap"] == overlap
    assert [point.rate for point in result.points[-2:]] == [1, 1]
    assert [point.external for point in result.points[:3]] == [False, True, True]
    assert result.failures == [] and len(result.comparisons) == 9


@pytest.mark.parametrize("kind", ["sweep", "threshold"])
def test_any_number_of_workers_gives_the_same(kind):
    def noisy(instance):
        return by_degree(instance) if np.random.random() < 0.9 else 1 / 0  # noqa: NPY002

    search = {"model": CLIQUE, "vary": "k", "range": [8, 90], "precision": 0.2, "seed": 1}
    request = SWEEP | {"trials": 40, "width": 0.3} if kind == "sweep" else search
    results = [
        getattr(planted, kind)(**request, solvers=["spectral", noisy], workers=workers)
        for workers in (1, 2, 5)
    ]
    first, *others = (timeless([each.model_dump(), each.trial_rows()]) for each in results)
    assert others == [first, first] and results[0].failures


@pytest.mark.parametrize("tell", [True, False])
def test_a_function_sees_no_truth_and_no_seed(tell):
    seen = []
    grid = {"options.heat": [0.5]}
    request = {"model": CLIQUE | {"c": 2}, "grid": grid, "trials": 2, "tell": tell, "workers": 1}
    result = planted.sweep(**request, solvers=[lambda instance: seen.append(instance) or [0]])
    told = {"n": 120, "c": 2, "k": 22, "p": 0.5} if tell else {}
    for instance, row in zip(seen, result.trial_rows(), strict=True):
        assert (instance.truth, instance.model, instance.labels) == (None, None, None)
        assert instance.params == told | {"options.heat": 0.5}
        assert instance.random_state not in (row["seed"], row["seed"] % 2**31)
    assert result.points[0].solver == "lambda" and seen[0].random_state != seen[1].random_state


@pytest.mark.parametrize("p", [0.01, 0.5])
def test_a_graph_converts(p):
    instance = planted.generate(problem="clique", n=70, k=5, p=p, seed=1)
    lines = planted.write(instance).decode().splitlines()[1:]
    edges = {tuple(int(end) - 1 for end in line.split()[1:]) for line in lines}
    graph = instance.to_networkx()
    assert set(graph.edges) == edges and list(graph) == list(range(70))
    assert np.array_equal(instance.to_numpy(), nx.to_numpy_array(graph))
    assert np.array_equal(instance.to_numpy(), instance.to_scipy().toarray())


def test_equations_convert():
    pairs = planted.generate(problem="xor", arity=2, n=30, m=80, q=0, seed=1)
    assert pairs.truth @ pairs.to_numpy() @ pairs.truth == 160
    triples = planted.generate(problem="xor", arity=3, n=30, m=80, q=0, seed=1)
    variables, right_sides = triples.to_equations()
    assert np.array_equal(triples.truth[variables].prod(axis=1), right_sides)
    with pytest.raises(planted.InvalidInput, match="to_equations"):
        triples.to_numpy()
    assert planted.read(b"a b 2\n", "maxcut").to_networkx().nodes[1] == {"name": "b"}


def briefing(problem):
    return Briefing(problem=problem, n=4, params={}, time_limit=1, random_state=0)


@pytest.mark.parametrize(
    "text",
    [
        "1 -1 -1 1",
        "+1\r\n-1\r\n-1\r\n+1\r\n",
        "0,1,1,0",
        "0110",
        "1.000000000000000000e+00 -1.0 -1. 1",
        "c my solver\no 7\ns SATISFIABLE\nv -1 2\nv 3 -4 0\n",
        "starting\nv 0110\n",
        "v 0 1 1 0",
        "v 1 2 3 4 0\nv -1 2 3 -4 0\n",
        "o 3\nv 1111\no 2\nv 0110\ns UNKNOWN\n",
        "-4 -1 3 2",
        "[1, -1, -1, 1]",
        '# log\n{"assignment": [false, true, true, false],\n "energy": 3}',
    ],
)
def test_every_way_to_print_an_assignment(text):
    assert output.from_text(text, briefing("xor"), 0).assignment == [1, -1, -1, 1]


@pytest.mark.parametrize("text", ["2 4", "v 2 4 0", "v -1 2 -3 4 0", '{"vertices": ["2", 4]}'])
def test_every_way_to_print_a_clique(text):
    assert output.from_text(text, briefing("clique"), 0).vertices == ["2", "4"]


@pytest.mark.parametrize(
    "value",
    [
        [1, 3],
        ["2", "4"],
        (row for row in (1, 3)),
        np.array([1.0, 3.0]),
        np.array([False, True, False, True]),
        [0, 1, 0, 1],
        {"vertices": ["2", "4"]},
    ],
)
def test_every_way_to_return_a_clique(value):
    assert output.from_value(value, briefing("clique"), 0).vertices == ["2", "4"]


@pytest.mark.parametrize(
    ("problem", "true", "false"), [("xor", -1, 1), ("ising", 1, -1), ("qubo", 1, 0)]
)
def test_what_a_bit_stands_for(problem, true, false):
    assert output.from_text("1111", briefing(problem), 0).assignment == [true] * 4
    assert output.from_value([1, 0, 0, 1], briefing(problem), 0).assignment == [
        true,
        false,
        false,
        true,
    ]


def test_bits_in_a_file_mean_what_they_mean_in_an_answer():
    """An XOR clause of DIMACS holds when an odd number of its literals are true."""
    instance = planted.read(b"p cnf 4 2\nx1 2 4 0\nx3 0\n", "xor")
    answer = output.from_text("v -1 2 3 -4 0", briefing("xor"), 0)
    assert planted.score(instance, assignment=answer.assignment).unsatisfied == 0


def dies(_):
    os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize(
    ("solver", "reason"),
    [
        (lambda _: 1 / 0, r"ZeroDivisionError: division by zero (line"),
        (lambda _: sys.exit(3), "SystemExit: 3"),
        (dies, "signal 9"),
        (lambda _: None, "expected a list or an array, not None"),
        (lambda _: [120], "a row from 0 to 119"),
        (lambda _: [1, 1], "repeated"),
        ("sh -c 'echo first >&2; echo no luck >&2; exit 7'", "exit code 7: no luck"),
        ("sh -c 'kill -SEGV $$'", "signal 11"),
        ("true", "printed nothing"),
        ("echo best: 1 2", "'best:' is no whole number"),
        ("printf '2\\n5 6'", "looks like a count"),
        (lambda _: (1 / 0 for _ in "x"), "ZeroDivisionError"),
        ("echo 0 1", "no vertex is named '0'"),
        ("echo {snr}", "{snr}, which this trial lacks"),
        ("yes 1", "too many bytes printed"),
    ],
)
def test_a_failure_is_a_counted_miss_with_its_reason(solver, reason):
    solver = planted.Command("mine", solver) if isinstance(solver, str) else solver
    result = planted.sweep(**ONE, solvers=["degree", solver], time_limit=100)
    ours, own = result.points
    assert (own.trials, own.errors, own.timeouts, own.rate, ours.rate) == (2, 2, 0, 0, 1)
    assert result.comparisons[0].only_first == 2
    assert [reason in failure.reason for failure in result.failures] == [True, True]


def test_a_solver_that_only_fails_stops_the_sweep_and_one_that_has_worked_does_not():
    with pytest.raises(planted.SolverFailed, match=r"mine .* first 10 trials: .*exit code 1"):
        planted.sweep(**ONE | {"trials": 10**6}, solvers=[planted.Command("mine", "false")])
    calls = iter([[0]])
    result = planted.sweep(**ONE | {"trials": 30}, solvers=[lambda _: next(calls)], workers=1)
    assert result.points[0].errors == 29 and len(result.failures) == 5


@pytest.mark.parametrize("workers", [1, 3])
def test_which_trials_are_first_depends_on_no_worker_and_no_resume(workers, tmp_path):
    def large_only(instance):
        return by_degree(instance) if instance.params["k"] > 15 else None

    request = {"model": CLIQUE, "solvers": [large_only], "trials": 1, "workers": workers}
    with pytest.raises(planted.SolverFailed):
        planted.sweep(**request, grid={"k": range(25)})
    request |= {"grid": {"k": range(20, 0, -1)}, "results": tmp_path / "kept"}
    planted.sweep(**request)
    assert sum(point.errors for point in planted.sweep(**request | {"trials": 2}).points) == 30


def test_the_callers_random_numbers_are_left_alone():
    random.seed(1)
    wanted = random.random()
    random.seed(1)
    planted.sweep(**ONE, solvers=[by_degree], workers=1)
    assert random.random() == wanted


def started(pid_file):
    return [
        psutil.Process(int(pid))
        for pid in pid_file.read_text().split()
        if psutil.pid_exists(int(pid))
    ]


def test_a_hang_is_ended_with_its_children(tmp_path):
    pids = tmp_path / "pids"
    line = f"sh -c '(sleep 900 & echo $! >> {pids}); setsid sleep 900 & echo $! $$ >> {pids}; wait'"

    def spins(_):
        child = subprocess.Popen(["sleep", "900"])
        with pids.open("a") as file:
            print(child.pid, os.getpid(), file=file)
        while True:
            pass

    result = planted.sweep(**ONE, solvers=[planted.Command("hangs", line), spins], time_limit=1)
    assert [(point.timeouts, point.errors, point.rate) for point in result.points] == [
        (2, 0, 0)
    ] * 2
    assert len(pids.read_text().split()) == 10
    until(lambda: not any(map(is_alive, started(pids))))


def test_what_a_command_leaves_running_neither_delays_it_nor_lives_on(tmp_path):
    line = f"sh -c 'sleep 900 & echo $! >> {tmp_path}/pids; echo 1; exit 10'"
    (point,) = planted.sweep(**ONE, solvers=[planted.Command("x", line)], time_limit=300).points
    assert (point.timeouts, point.errors, point.means["size"]) == (0, 0, 1)
    until(lambda: not any(map(is_alive, started(tmp_path / "pids"))))


def test_nothing_outlives_a_sweep_that_is_killed(tmp_path):
    line = f"sh -c 'echo $$ >> {tmp_path}/pids; exec sleep 900'"
    solvers = f"[planted.Command('x', {line!r})]"
    code = f"import planted; planted.sweep(**{ONE}, solvers={solvers}, time_limit=900)"
    with psutil.Popen(
        [sys.executable, "-c", code], env=environment(TMPDIR=str(tmp_path))
    ) as process:
        until((tmp_path / "pids").exists)
        family = process.children(recursive=True)
        process.kill()
    until(lambda: not any(map(is_alive, family)))


def test_a_late_answer_is_a_miss_even_where_nothing_can_end_it():
    def slow(instance):
        time.sleep(0.02)
        return by_degree(instance)

    result = planted.sweep(**ONE, solvers=[slow], time_limit=0.001, workers=1)
    assert (result.points[0].rate, result.points[0].timeouts) == (0, 2)
    assert "past the time limit" in result.failures[0].reason


def test_placeholders_are_filled_and_no_shell_runs(tmp_path):
    log = tmp_path / "log"
    record = f"""sh -c 'echo "$@" $(head -c 6) >> {log}; echo 1' -"""
    line = record + " {seed} {time_limit} k={k} {options.heat} {print} '$HOME;' '|'"
    request = ONE | {"trials": 1, "grid": {"options.heat": [2.5]}}
    planted.sweep(**request, solvers=[planted.Command("x", line)], time_limit=30)
    seed, *rest = log.read_text().split()
    assert rest == ["30", "k=70", "2.5", "{print}", "$HOME;", "|", "p", "edge"]
    assert int(seed) < 2**31


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "empty"),
        ("no-such-program", "no program"),
        ("cat {file} | wc", "no shell"),
        ("echo '", "quot"),
    ],
)
def test_a_bad_command_is_refused_before_any_trial(line, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.Command("mine", line)


def test_how_functions_are_named():
    def _sized(instance, size):
        return range(size)

    solvers = [functools.partial(_sized, size=1), {"solver": by_degree, "label": "degré"}]
    result = planted.sweep(**ONE, solvers=solvers)
    assert [point.solver for point in result.points] == ["sized", "degré"]
    with pytest.raises(planted.InvalidInput, match="same name"):
        planted.sweep(**ONE, solvers=[by_degree, by_degree])
    with pytest.raises(planted.InvalidInput, match="no command or function"):
        planted.sweep(**ONE, solvers=[{"external": "elsewhere"}])


def test_the_examples_in_python_and_in_c_agree(tmp_path):
    examples = ROOT / "examples/solvers"
    run = functools.partial(subprocess.check_output, cwd=tmp_path, env=environment(), text=True)
    printed = run([sys.executable, examples / "function.py"])
    run(["cc", "-O2", "-Wall", "-Werror", "-o", "peel", examples / "peel.c"])
    result = planted.sweep(
        model={"problem": "clique", "n": 300},
        grid={"k": [20, 40]},
        solvers=[planted.Command("peel", f"{tmp_path}/peel {{file}}")],
        trials=30,
        seed=1,
    )
    assert all(f"peel {point.params} {point.rate:.2f}" in printed for point in result.points)
    assert result.points[1].rate > 0.8 and (tmp_path / "peel.pdf").read_bytes()[:4] == b"%PDF"
