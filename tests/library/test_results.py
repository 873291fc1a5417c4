"""From a result to a paper: resuming, saving, tables and plots."""

import csv
import json
import math
import pickle

import pandas as pd
import pytest
from harness import timeless
from matplotlib.figure import Figure
from own import CLIQUE, SWEEP, by_degree

import planted
from planted.sweeps.export import points_csv, thresholds_csv

SEARCH = {"model": CLIQUE, "vary": "k", "range": [8, 90], "precision": 0.1, "seed": 1}


def whole(result):
    return timeless([result.model_dump(), result.trial_rows()])


def counted(calls):
    def mine(instance):
        calls.append(instance.random_state)
        return by_degree(instance)

    return mine


@pytest.mark.parametrize(
    ("run", "request_"),
    [(planted.sweep, SWEEP | {"trials": 60, "width": 0.3}), (planted.threshold, SEARCH)],
)
def test_a_run_goes_on_from_any_part_of_its_results(run, request_, tmp_path):
    path = tmp_path / "results.jsonl"
    calm = run(**request_, solvers=["spectral", counted([])], results=path, workers=3)
    assert whole(planted.load(path)) == whole(calm)
    header, *lines = path.read_bytes().splitlines(keepends=True)
    for kept in (0, len(lines) // 3, len(lines) - 1):
        path.write_bytes(b"".join([header, *lines[:kept], lines[kept][:20]]))
        done = sum(point.trials for point in planted.load(path).points if point.external)
        calls = []
        unseeded = request_ | {"seed": None}
        resumed = run(**unseeded, solvers=["spectral", counted(calls)], results=path, workers=1)
        assert whole(resumed) == whole(calm) == whole(planted.load(path))
        assert done + len(calls) == sum(point.trials for point in calm.points if point.external)


def test_trials_may_grow_and_nothing_else_may_change(tmp_path):
    path = tmp_path / "results.jsonl"
    calls = []
    request = SWEEP | {"solvers": [counted(calls)], "workers": 1}
    planted.sweep(**request, results=path)
    longer = planted.sweep(**request | {"trials": 10}, title="More", results=path)
    assert len(calls) == 30 and planted.load(path).request["trials"] == 10
    assert whole(longer) == whole(planted.sweep(**request | {"trials": 10}, title="More"))
    before = path.read_bytes()
    for change in ({"seed": 4}, {"time_limit": 5}, {"grid": {"k": [8]}}, {"trials": 9}):
        with pytest.raises(planted.InvalidInput, match=next(iter(change))):
            planted.sweep(**request | {"trials": 10} | change, results=path)
    assert path.read_bytes() == before


def test_a_changed_instance_or_a_foreign_file_is_refused(tmp_path):
    path = tmp_path / "results"
    planted.sweep(instances={"g": planted.read(b"a b", "clique")}, trials=1, results=path)
    with pytest.raises(planted.InvalidInput, match="other `instances`"):
        planted.sweep(instances={"g": planted.read(b"a b\nb c", "clique")}, trials=1, results=path)
    path.write_text("my thesis")
    with pytest.raises(planted.InvalidInput, match="no results file"):
        planted.sweep(**SWEEP, results=path)
    assert path.read_text() == "my thesis"
    with pytest.raises(planted.InvalidInput, match="no result of a sweep"):
        planted.load(path)


def test_a_mended_solver_inherits_no_errors(tmp_path):
    request = SWEEP | {"results": tmp_path / "results"}
    with pytest.raises(planted.SolverFailed):
        planted.sweep(**request, solvers=[{"solver": lambda _: None, "label": "mine"}])
    few = request | {"results": tmp_path / "few", "trials": 3}
    planted.sweep(**few, solvers=[{"solver": lambda _: None, "label": "mine"}])
    assert not any(point.errors for point in planted.sweep(**few, solvers=[counted([])]).points)
    result = planted.sweep(**request, solvers=[counted([])])
    assert [point.errors for point in result.points] == [0, 0, 0]


def test_a_result_is_saved_pickled_and_run_again(tmp_path):
    result = planted.sweep(**SWEEP | {"seed": None}, solvers=["spectral"], tell=True)
    result.save(tmp_path / "saved.json")
    for copy in (planted.load(tmp_path / "saved.json"), pickle.loads(pickle.dumps(result))):
        assert copy.model_dump() == result.model_dump() and copy.trial_rows() == result.trial_rows()
    assert (result.version, result.seed) == (planted.__version__, result.request["seed"])
    assert whole(planted.sweep(**result.request)) == whole(result)
    frame = pd.DataFrame(result.trial_rows())
    assert frame.groupby("k")["success"].mean().tolist() == [p.rate for p in result.points]
    assert frame["seed"].dtype == "int64"


def test_a_solve_records_how_to_run_it_again():
    result = planted.solve(CLIQUE | {"k": 20}, solver="amp")
    request = dict(result.request)
    again = planted.solve(request.pop("model"), **request)
    assert timeless(again.model_dump()) == timeless(result.model_dump())


def test_every_export_records_its_origin(tmp_path):
    result = planted.threshold(**SEARCH, solvers=["spectral"])
    for text in (points_csv(result), thresholds_csv(result)):
        first, *_ = csv.DictReader(text.splitlines())
        assert (first["version"], first["job_seed"]) == (planted.__version__, "1")
        assert json.loads(first["request"]) == result.request
    assert float(first["value"]) == result.thresholds[0].value
    for suffix in ("png", "svg", "pdf"):
        result.save_plot(path := tmp_path / f"plot.{suffix}")
        data = path.read_bytes()
        assert planted.__version__.encode() in data and b"max_trials" in data
    assert b"Type3" not in data


def test_a_file_name_stays_text():
    name = '=HYPERLINK("x"), $a$'
    result = planted.sweep(instances={name: planted.read(b"a b", "maxcut")}, trials=1)
    assert next(csv.DictReader(points_csv(result).splitlines()))["name"] == f"'{name}"
    assert result.trial_rows()[0]["name"] == name
    axes = result.plot(Figure().subplots(), metric="cut")
    assert [(t.get_text(), t.get_parse_math()) for t in axes.get_xticklabels()] == [(name, False)]


PAIRS = {"problem": "xor", "arity": 2, "n": 100}
TRIPLES = {"problem": "xor", "arity": 3, "q": 0}


@pytest.mark.parametrize(
    ("model", "grid", "formulas", "title", "places"),
    [
        (
            {"problem": "clique"},
            {"n": [25, 100, 400], "k": [5, 20]},
            ["k/sqrt(n)", "k/√n"],
            "k/√n",
            [[1, 4], [0.5, 2], [0.25, 1]],
        ),
        (
            PAIRS,
            {"c": [4, 8, 16], "q": [0, 0.25]},
            ["c*delta^2", "cδ²"],
            "cδ²",
            [[1, 2, 4], [0.25, 0.5, 1]],
        ),
        (
            TRIPLES,
            {"n": [25, 100], "degree": [3, 6]},
            ["m/n^1.5", "m/n**1.5"],
            "m/n^1.5",
            [[0.2, 0.4], [0.1, 0.2]],
        ),
    ],
)
def test_an_axis_may_be_a_formula(model, grid, formulas, title, places):
    solver = "degree" if model["problem"] == "clique" else "bp"
    result = planted.sweep(model=model, grid=grid, solvers=[solver], trials=1)
    for formula in formulas:
        axes = result.plot(Figure().subplots(), x=formula)
        curves = [
            list(line.get_xdata()) for line in axes.lines if line.get_label().startswith(solver)
        ]
        assert curves == [pytest.approx(each) for each in places]
        assert axes.get_xlabel() == title


def test_landmarks_collapse_with_the_sizes():
    grid = {"n": [100, 400], "k": [5, 50]}
    result = planted.sweep(model={"problem": "clique"}, grid=grid, solvers=["degree"], trials=1)
    lines = result.plot(Figure().subplots(), x="k/sqrt(n)").lines
    marks = {line.get_label(): line.get_xdata()[0] for line in lines}
    assert marks["2√n"] == 2 and marks["√(n/e)"] == pytest.approx(math.e**-0.5, rel=1e-3)


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        ("k/", "nor a formula"),
        ("k/size", "there is no 'size'"),
        ("__import__('os')", "a formula may have"),
        ("k.real", "a formula may have"),
        ("9^9^9^9", "no value"),
        ("log(k-k)", "no value"),
        ("n", "does not vary"),
    ],
)
def test_a_bad_formula_is_explained(x, cause):
    result = planted.sweep(**SWEEP | {"trials": 1}, solvers=["degree"])
    with pytest.raises(planted.InvalidInput, match=cause):
        result.plot(Figure().subplots(), x=x)


def test_a_plot_for_a_paper_marks_whose_times_it_shows():
    result = planted.sweep(**SWEEP, solvers=["degree", by_degree])
    left, right = Figure().subplots(1, 2)
    assert result.plot(left) is left and result.plot(ax=right, metric="time_to_solution") is right
    assert (left.get_xlabel(), left.get_ylabel()) == ("clique size k", "success rate")
    legends = [[text.get_text() for text in axes.get_legend().texts][:2] for axes in (left, right)]
    assert legends == [["degree", "by_degree"], ["degree", "by_degree (self-timed)"]]
