"""Sweeps over the user's own instances, over solvers' options, and with nothing told."""

import itertools
import math

import numpy as np
import pytest
from harness import timeless
from own import CLIQUE

import planted
from planted.plots.profiles import profile
from planted.specs.results import InstanceInfo
from planted.targets import match_targets, read_targets


def small_graph(seed):
    """Its instance, and its greatest cut by brute force."""
    rng = np.random.default_rng(seed)
    pairs = np.array(list(itertools.combinations(range(10), 2)))
    weights = rng.integers(1, 30, len(pairs)) / 10
    sides = np.array(list(itertools.product([0, 1], repeat=10)))
    best = ((sides[:, pairs[:, 0]] != sides[:, pairs[:, 1]]) @ weights).max()
    return planted.read(np.column_stack([pairs, weights]), "maxcut"), round(best, 6)


GRAPHS = {f"g{seed}.txt": small_graph(seed) for seed in range(3)}
INSTANCES = {name: instance for name, (instance, _) in GRAPHS.items()}


def coin(instance):
    return np.random.default_rng(instance.random_state).integers(2, size=instance.n)


def test_best_mean_gap_and_success_agree_with_the_trials():
    targets = {"g0": GRAPHS["g0.txt"][1], "g1.txt": GRAPHS["g1.txt"][1] + 1}
    result = planted.sweep(
        instances=INSTANCES, targets=targets, solvers=["auto", coin], trials=5, time_limit=0.2
    )
    assert result.success.model_dump() == {"metric": "cut", "at_least": "target"}
    assert [point.rate for point in result.points[::2]] == [1, 0, None]
    for point in result.points:
        name = point.params["name"]
        rows = [r for r in result.trial_rows() if (r["name"], r["solver"]) == (name, point.solver)]
        cuts = [row["cut"] for row in rows]
        reference = point.target or GRAPHS[name][1]
        assert (point.best, len({row["seed"] for row in rows})) == (max(cuts), 5)
        assert point.mean == pytest.approx(np.mean(cuts))
        assert point.gap == pytest.approx(reference - np.mean(cuts), abs=1e-6)
        assert point.relative_gap == pytest.approx(point.gap / reference)
    first = result.points[0]
    assert first.time_to_solution_low <= first.time_to_solution < first.time_to_solution_high
    assert [each.params["name"] for each in result.comparisons] == ["g0.txt", "g1.txt"]
    again = planted.sweep(
        instances=INSTANCES, targets=targets, success=result.success, trials=1, time_limit=0.2
    )
    assert [point.rate for point in again.points] == [1, 0, None]


def test_a_trial_on_a_file_replays_with_its_seed():
    instance = planted.generate(problem="xor", arity=3, n=200, m=400, q=0.5, seed=1)
    solver = {"solver": "anneal", "options": {"sweeps": 4}}
    result = planted.sweep(instances=[instance], targets={"1": 200}, solvers=[solver], trials=3)
    assert result.success.model_dump() == {"metric": "unsatisfied", "at_most": "target"}
    for row in result.trial_rows():
        alone = planted.solve(instance, **solver, seed=row["seed"], target=200)
        assert alone.metrics.unsatisfied == row["unsatisfied"]
    (point,) = result.points
    assert point.best == min(row["unsatisfied"] for row in result.trial_rows()) and point.gap < 0


def test_a_set_that_is_no_clique_is_not_the_best():
    def everything(instance):
        return range(instance.n)

    graph = planted.read(b"a b\nb c\nc a\nc d\n", "clique")
    result = planted.sweep(
        instances={"g": graph}, targets={"g": 3}, solvers=["auto", everything], trials=2
    )
    assert [(p.best, p.mean, p.rate) for p in result.points] == [(3, 3, 1), (0, 0, 0)]


def test_generated_instances_are_judged_by_their_truth():
    instances = [planted.generate(**CLIQUE, k=k, seed=1) for k in (3, 40)]
    result = planted.sweep(instances=instances, solvers=["amp"], trials=2)
    assert [point.rate for point in result.points] == [0, 1]


def test_a_performance_profile():
    targets = {name: best for name, (_, best) in GRAPHS.items()}
    result = planted.sweep(
        instances=INSTANCES, targets=targets, solvers=["auto", "anneal"], trials=1
    )
    times = [1, 4, 6, 2, None, None]
    points = [
        p.model_copy(update={"time_to_solution": t})
        for p, t in zip(result.points, times, strict=True)
    ]
    result = result.model_copy(update={"points": points})
    ratios, _ = profile(result, "time_to_solution")
    assert ratios == {"auto": [1, 3, math.inf], "anneal": [4, 1, math.inf]}
    line = result.plot().lines[1]
    assert line.get_xdata()[:2].tolist() == [1, 4] and line.get_ydata()[:2].tolist() == [
        1 / 3,
        2 / 3,
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"targets": {"g9": 1}}, "no instance of this sweep is called 'g9'"),
        ({"model": CLIQUE}, "either `model` or `instances`"),
        ({"grid": {"k": [1]}}, "only options.NAME"),
        ({"grid": {"options.rounds": [1]}}, "no solver has this option"),
        ({"instances": [*INSTANCES.values(), planted.read(b"a b", "clique")]}, "mix problems"),
        ({"instances": ["g0.txt"]}, "planted.read"),
        ({"instances": [planted.read(b"a b", "bisection")], "targets": {"1": 1}}, "likeliest"),
        ({"success": {"metric": "cut", "at_most": "target"}}, "only as"),
    ],
)
def test_bad_sweeps_over_instances_are_explained(change, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.sweep(**{"instances": INSTANCES} | change)


FILES = [
    InstanceInfo(id=str(place), name=name, problem="maxcut", n=1, m=0, format=None, notes=[])
    for place, name in enumerate(["G1.txt.gz", "C125.9.clq", "g05_60.0", "Zoë.csv"], 100)
]


@pytest.mark.parametrize(
    "text",
    [
        "G1,11624\nC125.9,34\nZoë,0.5\nG2,11620\n",
        "\ufeffname,n,m,best known\r\ng1.txt,800,19176,11624\r\n"
        "C125.9.clq,125,6963,34\r\nZoë,3,2,.5\r\n",
        "sep=;\nNr;Instanz;Optimum\n1;G1;11624\n2;C125.9;34\n3;Zoë;0,5\n4;g05_60.0;\n",
        "Best cuts\n,best,\nname,n,best\nG1,800,11624\nC125.9,125,34\nZoe\u0308,3,0.5\n",
        "# best cuts\nG1   11624\nC125.9 34\nZoë 0.5",
        'cut\tfile\tsource\n1.1624e4\t"G1"\tBLS, 2013\n34\tC125.9\t\n0.5\tZoë\t\n\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_targets_as_people_save_them(text, encoding):
    data = text.removeprefix("\ufeff" * (encoding == "utf-16")).encode(encoding)
    assert match_targets(read_targets(data, FILES), FILES) == {"100": 11624, "101": 34, "103": 0.5}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("G1,800,11624\n", "2 columns of numbers"),
        ("name,cut,optimal\nG1,40,1\nC125.9,350,0\n", "title the column"),
        ("name,weight,best\nG1,40,1\nC125.9,350,0\n", "title the column"),
        ("name,best,best bound\nG1,11624,12083\n", "title the column"),
        ('G1,"11,624"\n', "may group digits"),
        ("G1,11624\nC125.9,#N/A\n", "'#N/A', for C125.9"),
        ("G1,1\ng1,2\n", "two different values"),
        ("C125,34\ng05_60,5\n", "no row names"),
        ("", "no row names"),
    ],
)
def test_targets_that_are_not_plain_are_refused(text, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        read_targets(text.encode(), FILES)


def test_a_grid_varies_the_options_of_the_solvers_that_have_them():
    request = {"model": CLIQUE | {"k": 14}, "trials": 10, "seed": 1}
    fixed = {"solver": "amp", "options": {"rounds": 2}}
    grid = {"options.rounds": {"start": 1, "stop": 30, "count": 3, "scale": "log"}}
    points = planted.sweep(**request, grid=grid, solvers=["amp", fixed, "degree"]).points
    assert [point.params["options.rounds"] for point in points[::3]] == [1, 5, 30]
    for point in points[::3]:
        solver = {"solver": "amp", "options": {"rounds": point.params["options.rounds"]}}
        (alone,) = planted.sweep(**request, solvers=[solver]).points
        assert timeless(alone.means) == timeless(point.means)
    for others in (points[1::3], points[2::3]):
        assert len({point.means["overlap"] for point in others}) == 1


def test_a_threshold_of_an_option():
    model = {"problem": "clique", "n": 500, "k": 24}
    search = {"vary": "options.rounds", "range": [1, 30], "precision": 0.3, "level": 0.7}
    (found,) = planted.threshold(model=model, solvers=["amp"], **search, seed=1).thresholds
    assert found.outcome == "found" and 1 < found.value < 30


def test_with_nothing_told():
    model = CLIQUE | {"k": 30}
    for run in (
        planted.solve,
        lambda model, solver, tell: planted.sweep(model=model, solvers=[solver], tell=tell),
    ):
        with pytest.raises(planted.InvalidInput, match="must be told"):
            run(model, solver="amp", tell=False)
    assert planted.solve(model, tell=False).metrics.success
    assert planted.sweep(model=model, tell=False, trials=3).points[0].rate == 1


@pytest.mark.parametrize(
    "request_",
    [
        {
            "model": {"problem": "xor", "arity": 2, "n": 60, "m": 300, "q": 0.1},
            "solvers": ["bp", "auto"],
        },
        {
            "model": {"problem": "bisection", "n": 400, "a": 8, "b": 1},
            "solvers": ["bp", "spectral"],
        },
        {"instances": INSTANCES, "solvers": ["anneal"]},
    ],
)
def test_no_solver_finds_a_layout_that_another_has_built(request_, monkeypatch):
    """So the order of the solvers cannot shift their times."""
    found = []

    def watched(self):
        found.append(set(vars(self.data)))
        return objective_of(self)

    scorer = type(
        (
            planted.generate(**request_["model"]) if "model" in request_ else INSTANCES["g0.txt"]
        ).scorer
    )
    objective_of = scorer.objective
    monkeypatch.setattr(scorer, "objective", watched)
    planted.sweep(**request_, trials=2, workers=1)
    assert len(found) > 3 and all(layouts == found[0] for layouts in found)
    assert not found[0] & {"reduced", "adjacency"}
