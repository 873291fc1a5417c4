import csv
import json
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from curves import CURVES, coverage
from harness import ROOT, timeless
from scipy import stats

import planted
from planted.methods.pair_theory import optimal_overlap
from planted.plots.charts import chart
from planted.plots.choices import ChartChoice
from planted.problems import PROBLEMS
from planted.problems.clique.model import CliqueModel
from planted.solving import Interrupt
from planted.specs.sweeps import SweepRequest, ThresholdRequest, kind_of
from planted.sweeps import statistics, tally
from planted.sweeps.export import trials_csv
from planted.sweeps.local_run import LocalRun
from planted.sweeps.plan import Plan

CLIQUE = {"problem": "clique", "n": 200}
SWEEP = {"model": CLIQUE, "grid": {"k": [10, 24, 90]}, "solvers": ["degree", "spectral"], "seed": 1}


def finished(request):
    run = LocalRun(request)
    list(run.steps(Interrupt()))
    return run


def test_points_agree_with_their_trials_and_each_trial_replays():
    run = finished(SweepRequest(**SWEEP, trials=30))
    result = run.result()
    rows = list(csv.DictReader("".join(trials_csv(run.plan, run.rows, result)).splitlines()))
    assert [row["k"] for row in rows[:6]] == ["10", "10", "24", "24", "90", "90"]
    for point in result.points:
        own = [r for r in rows if (int(r["k"]), r["solver"]) == (point.params["k"], point.solver)]
        sizes = [int(row["size"]) for row in own]
        assert point.successes == sum(int(row["success"]) for row in own)
        assert point.means["size"] == pytest.approx(np.mean(sizes))
        assert point.standard_errors["size"] == pytest.approx(stats.sem(sizes))
        model = CLIQUE | point.params | {"seed": int(own[7]["seed"])}
        assert planted.solve(model, solver=point.solver).metrics.size == sizes[7]
    middle = result.comparisons[1]
    assert (middle.only_first, middle.only_second) == (0, result.points[3].successes)
    assert middle.p_value == pytest.approx(2 / 2**middle.only_second)


def test_tallies_add_up_exactly_in_any_order():
    rng = np.random.default_rng(1)
    names = ["seconds", "success"]
    rows = rng.lognormal(0, 5, (5000, tally.row_width(names)))
    rows[:, : tally.FIRST_METRIC], rows[:, -1] = 0, rng.integers(2, size=5000)
    merged = {}
    for part in np.array_split(rng.permutation(rows), 37):
        tally.merge(merged, tally.count(part, 1, names))
    assert np.array_equal(merged[0, 0, 0.0], tally.count(rows, 1, names)[0, 0, 0.0])
    mean = tally.summarise(merged[0, 0, 0.0], names).means["seconds"]
    assert mean == pytest.approx(math.fsum(rows[:, tally.FIRST_METRIC]) / 5000, rel=1e-14)


# The fourth trial's seed, for a job's seed of 7. A change to any changes what users' seeds give.
TRIAL_SEEDS = [
    ({"problem": "xor", "arity": 3, "m": 400, "q": 0.1}, 6695016170744328),
    ({"problem": "xor", "arity": 2, "c": 5, "q": 0}, 3778196024224896),
    ({"problem": "xor", "arity": 2, "p": 1e-05, "q": 0.5}, 4323386822888548),
    ({"problem": "xor", "arity": 2, "degree": 3, "q": 0.25}, 4306395836908243),
    ({"problem": "clique", "k": 10}, 7112234950386743),
    ({"problem": "clique", "c": 1.5, "p": 1}, 6235942346697919),
    ({"problem": "bisection", "a": 3, "b": 1}, 2017713117450135),
    ({"problem": "bisection", "p": 0.3, "q": 0.1}, 122061377514854),
    ({"problem": "bisection", "degree": 8, "snr": 2}, 4376052629370424),
]


@pytest.mark.parametrize(("model", "seed"), TRIAL_SEEDS)
def test_a_trial_has_the_same_seed_forever(model, seed):
    plan = Plan(SweepRequest(model=model | {"n": 100}, seed=7))
    assert plan.trial(plan.next_stage({}), 3).source.seed == seed


def test_a_new_field_of_a_model_changes_no_seed():
    class Later(CliqueModel):
        regular: bool = False

    assert Later(**CLIQUE, k=5).fingerprint == CliqueModel(**CLIQUE, k=5).fingerprint


def test_a_clique_that_chance_gave_is_no_success():
    request = {"model": CLIQUE, "grid": {"k": [0, 4, 30]}, "solvers": ["exact"], "trials": 5}
    result = planted.sweep(**request, seed=1)
    assert [point.rate for point in result.points] == [0, 0, 1]
    assert result.success.model_dump() == {"metric": "overlap", "at_least": 0.9, "is_clique": True}
    again = planted.sweep(**request, seed=1, success=result.success)
    assert timeless(again.rows()) == timeless(result.rows())
    any_clique = {"metric": "size", "at_least": "k", "is_clique": True}
    assert {point.rate for point in planted.sweep(**request, success=any_clique).points} == {1}
    search = {"vary": "k", "range": [0, 40], "precision": 0.1}
    (found,) = planted.threshold(model=CLIQUE, **search, seed=1).thresholds
    assert found.outcome == "found" and 9 < found.value < 14


def test_a_set_that_is_no_clique_is_no_success():
    instance = planted.generate(**CLIQUE, k=30, seed=1)
    assert planted.score(instance, vertices=instance.truth).exact
    outsider = next(name for name in map(str, range(1, 200)) if name not in instance.truth)
    metrics = planted.score(instance, vertices=[*instance.truth, outsider])
    assert metrics.overlap > 0.9 and not metrics.success
    assert planted.score(planted.generate(**CLIQUE, k=0), vertices=[]).success is None


@pytest.mark.parametrize(
    ("success", "line", "most_ratio"),
    [
        (None, "overlap 0.9 possible", 1.1),
        ({"metric": "diff", "at_most": 0.5}, "overlap 0.5 possible", 1.15),
        (
            {"metric": "significant", "at_least": 1},
            "Kesten–Stigum",
            1.6,
        ),  # evidence takes a larger n
    ],
)
def test_the_line_that_is_drawn_belongs_to_the_rule(success, line, most_ratio):
    model = {"problem": "bisection", "n": 8000, "degree": 10}
    search = {"vary": "snr", "range": (0.5, 6), "solvers": ["bp"], "precision": 0.1, "seed": 1}
    request = ThresholdRequest(model=model, success=success, **search)
    result = finished(request).result()
    (landmark,) = (each for each in result.theory if each.for_success)
    assert landmark.name == line
    assert 0.9 < result.thresholds[0].value / landmark.value < most_ratio
    svg = chart(result, "svg", ChartChoice()).decode()
    assert f"success: {result.success.in_words()}" in svg
    assert [name for name in (each.name for each in result.theory) if name in svg] == [line]


def test_a_point_is_the_same_in_any_grid():
    alone = planted.sweep(model=CLIQUE | {"k": 24}, solvers=["spectral"], trials=20, seed=1)
    among = planted.sweep(**SWEEP, trials=20)
    assert timeless(alone.points[0].means) == timeless(among.points[3].means)


def test_ranges_options_and_own_success():
    result = planted.sweep(
        model={"problem": "clique"},
        grid={"n": {"start": 50, "stop": 200, "count": 3, "scale": "log"}, "c": np.array([3])},
        solvers=["amp", {"solver": "amp", "options": {"rounds": 1}}],
        success={"metric": "size", "at_most": 0},
        trials=2,
    )
    assert [point.params["n"] for point in result.points[::2]] == [50, 100, 200]
    assert [point.solver for point in result.points[:2]] == ["amp", "amp rounds=1"]
    assert {row["rate"] for row in result.rows()} == {0}


def test_points_stop_at_a_width():
    points = planted.sweep(**SWEEP | {"solvers": ["spectral"]}, trials=5000, width=0.15).points
    assert all(point.high - point.low <= 0.15 for point in points)
    assert points[0].trials == points[2].trials < 40 < points[1].trials < 300


def test_trials_cut_by_the_clock_are_counted():
    (point,) = planted.sweep(
        model=CLIQUE | {"k": 0}, solvers=["exact"], trials=3, time_limit=1e-9
    ).points
    assert point.timeouts == 3


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"grid": {"k": [10, 300]}}, r"at \{'k': 300\}.*more than n"),
        ({"grid": {"kk": [1]}}, "grid.kk"),
        ({"solvers": ["bp"]}, "does not solve clique"),
        ({"solvers": ["amp", "amp"]}, "same name"),
        ({"solvers": [{"solver": "amp", "label": "=1+1"}]}, "label"),
        ({"success": {"metric": "cut", "at_least": 1}}, "success.metric"),
        ({"model": CLIQUE | {"seed": 3}}, "model.seed"),
        ({"grid": {"k": list(range(200)), "n": list(range(200, 400))}}, "too many grid points"),
    ],
)
def test_bad_sweeps_are_explained(change, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.sweep(**SWEEP | change)


def test_intervals_match_scipy():
    for successes, trials in ((0, 7), (3, 10), (50, 50)):
        wanted = stats.binomtest(successes, trials).proportion_ci(method="wilson")
        assert statistics.wilson(successes, trials) == pytest.approx(wanted)
    assert statistics.mcnemar(2, 9) == pytest.approx(stats.binomtest(2, 11).pvalue)


@pytest.mark.parametrize("name", CURVES)
def test_threshold_intervals_are_honest(name):
    held, trials = coverage(name, 150)
    assert held >= 0.9 and trials < 600


def test_no_crossing_is_said_plainly():
    result = planted.threshold(model=CLIQUE, vary="k", range=[60, 90], solvers=["spectral"])
    (found,) = result.thresholds
    assert (found.outcome, found.value) == ("no_crossing", None)
    assert "above 0.5 at both ends" in found.message


def test_the_spectral_threshold_grows_as_a_square_root():
    search = {"vary": "k", "range": [8, 120], "solvers": ["spectral"], "seed": 1}
    result = planted.threshold(model={"problem": "clique"}, grid={"n": [200, 400, 800]}, **search)
    assert {found.outcome for found in result.thresholds} == {"found"}
    assert 0.25 < result.exponents[0].exponent < 0.55


def test_theory():
    def landmarks(fields, *span):
        return dict(PROBLEMS[fields["problem"]].load("theory").Theory().landmarks(fields, *span))

    # From population dynamics with a pool of 200,000.
    assert optimal_overlap(3, math.sqrt(0.5)) == pytest.approx(0.594, abs=0.004)
    assert optimal_overlap(10, math.sqrt(0.15)) == pytest.approx(0.570, abs=0.004)
    cliques = landmarks({"problem": "clique", "n": 1000}, "k", 10, 100)
    assert cliques["2√n"] == pytest.approx(2 * math.sqrt(1000), rel=1e-4)
    assert cliques["√(n/e)"] == pytest.approx(math.sqrt(1000 / math.e), rel=1e-4)
    assert 15 < cliques["first moment"] < 16
    halves = landmarks({"problem": "bisection", "n": 10**7, "b": 1}, "a", 2, 60)
    assert halves["Kesten–Stigum"] == pytest.approx(2 + math.sqrt(5), rel=1e-4)
    assert halves["exact recovery"] == pytest.approx(
        (1 + math.sqrt(2 * math.log(1e7))) ** 2, rel=1e-4
    )
    triples = landmarks({"problem": "xor", "arity": 3, "n": 999, "q": 0}, "c", 0.1, 3)
    assert triples["p = 1/(n log₂ n)"] == pytest.approx(1, rel=1e-4)


SEARCH = {"vary": "k", "range": [5, 45], "solvers": ["spectral"], "precision": 0.2, "seed": 1}
PLANE = {"k": [5, 10, 15, 20, 25], "p": [0.1, 0.2, 0.3, 0.4, 0.5]}


@pytest.mark.parametrize(
    "request_",
    [
        SweepRequest(**SWEEP, trials=3, title="<b> a $x^$ </b>"),
        SweepRequest(**SWEEP | {"grid": PLANE}, trials=1, metric="overlap"),
        SweepRequest(model=CLIQUE | {"k": 20}, trials=2, seed=1),
        ThresholdRequest(model=CLIQUE, **SEARCH),
        ThresholdRequest(model={"problem": "clique"}, grid={"n": [50, 100]}, **SEARCH),
    ],
)
def test_every_kind_of_chart_draws_before_and_after_its_trials(request_):
    for run in (LocalRun(request_), finished(request_)):
        svg = chart(run.result(), "svg", ChartChoice())
        assert ElementTree.fromstring(svg).tag.endswith("svg") and b"<b>" not in svg


@pytest.mark.parametrize(
    "path", sorted((ROOT / "examples").glob("*.json")), ids=lambda path: path.name
)
def test_the_examples_are_valid(path):
    spec = json.loads(path.read_text())
    if (kind := kind_of(spec)) == "solve":
        assert planted.solve(spec["model"] | {"seed": 1}, time_limit=300).metrics.significant
    else:
        assert Plan((SweepRequest if kind == "sweep" else ThresholdRequest)(**spec)).check()
