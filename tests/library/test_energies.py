"""Ising models and QUBOs: their files, their planted models, and dimod."""

import itertools
import json
import unittest
import zlib

import dimod
import numpy as np
import pandas as pd
import pytest
import qubos
from scipy import optimize, sparse, stats

import planted
from planted.methods.source import Source

VALUES = {"ising": [-1, 1], "qubo": [0, 1]}
# In bits it is least at (1, 0, 1, 1).
UPPER = np.array([[-3, 4, 0, -2], [0, -5, 6, 0], [0, 0, 1, -4], [0, 0, 0, 2]])
SYMMETRIC = (UPPER + UPPER.T) // 2


def states(problem, n):
    return np.array(list(itertools.product(VALUES[problem], repeat=n)))


def energies(problem, upper, offset=0):
    x = states(problem, len(upper))
    return ((x @ np.triu(upper, 1)) * x).sum(axis=1) + x @ upper.diagonal() + offset


def scored(instance):
    return [
        planted.score(instance, assignment=x).energy for x in states(instance.problem, instance.n)
    ]


def rows(matrix, first=1):
    return "".join(f"{i + first} {j + first} {matrix[i, j]}\n" for i, j in np.argwhere(matrix))


def table(matrix):
    return "".join(" ".join(map(str, row)) + "\n" for row in matrix)


@pytest.mark.parametrize("problem", VALUES)
@pytest.mark.parametrize("sense", ["min", "max"])
@pytest.mark.parametrize("solver", ["auto", "anneal", "tabu"])
def test_the_optimum_is_that_of_brute_force(problem, sense, solver):
    rng = np.random.default_rng(1)
    for n in (1, 2, 5, 13):
        upper = np.triu(rng.normal(size=(n, n)) * (rng.random((n, n)) < 0.7))
        instance = planted.read(sparse.coo_array(upper), problem, sense=sense)
        wanted = getattr(energies(problem, upper), sense)()
        result = planted.solve(instance, solver=solver)
        assert result.metrics.energy == pytest.approx(wanted) == result.trace[-1][1]
        assert set(result.assignment) <= set(VALUES[problem])
        assert planted.solve(instance, solver=solver, target=wanted).stopped == "target"
        beyond = wanted + (0.01 if sense == "max" else -0.01)
        assert planted.solve(instance, target=beyond, time_limit=0.05).stopped != "target"


MARKET = "%%MatrixMarket matrix coordinate real "
HALVED = np.triu(SYMMETRIC)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (rows(UPPER), "each row is one term"),
        ("i,j,weight\n" + rows(UPPER, 0).replace(" ", ","), "each row is one term"),
        (rows(SYMMETRIC), "both rows count"),
        ("4 8\n" + rows(HALVED), "Biq Mac"),
        ("4 12\n" + rows(SYMMETRIC), "both triangles"),
        ("c a comment\np qubo 0 4 4 4\n" + rows(UPPER, 0), "each row is one term"),
        (table(UPPER), "each entry of the matrix"),
        (table(SYMMETRIC), "both triangles"),
        ("4\n" + table(SYMMETRIC), "both triangles"),
        (MARKET + "general\n4 4 8\n" + rows(UPPER), "each entry of the matrix"),
        (MARKET + "symmetric\n4 4 8\n" + rows(HALVED.T), "counts twice"),
    ],
)
def test_one_qubo_in_every_convention(text, note):
    instance = planted.read(text.encode(), "qubo")
    assert scored(instance) == energies("qubo", UPPER).tolist()
    assert note in " ".join(instance.notes) and "least energy" in instance.notes[-1]


@pytest.mark.parametrize(
    "source",
    [
        rows(UPPER).encode(),
        ("4 8\n" + rows(UPPER)).encode(),
        table(UPPER + np.triu(UPPER, 1).T).encode(),
        (MARKET + "symmetric\n4 4 8\n" + rows(UPPER.T)).encode(),
        UPPER,
        UPPER + np.triu(UPPER, 1).T,
    ],
)
def test_an_ising_model_has_each_coupling_once(source):
    assert scored(planted.read(source, "ising")) == energies("ising", UPPER).tolist()


def test_arrays_are_x_q_x_and_convert_back():
    for source in (UPPER, SYMMETRIC, sparse.csr_array(SYMMETRIC)):
        instance = planted.read(source, "qubo")
        assert scored(instance) == energies("qubo", UPPER).tolist()
        assert np.array_equal(instance.to_numpy(), SYMMETRIC)


def test_or_library_is_maximised_and_its_problems_are_chosen():
    file = f"2\n2 1\n1 2 5\n 4 8\n{rows(-HALVED)}".encode()
    with pytest.raises(planted.InvalidInput, match="member=` from 1 to 2"):
        planted.read(file, "qubo")
    assert planted.solve(planted.read(file, "qubo", member="1")).metrics.energy == 10
    result = planted.solve(planted.read(file, "qubo", member="2"))
    assert (result.metrics.energy, result.assignment) == (
        -energies("qubo", UPPER).min(),
        [1, 0, 1, 1],
    )
    assert planted.solve(planted.read(file, "qubo", member="1", sense="min")).metrics.energy == 0


@pytest.mark.parametrize(
    ("text", "problem", "settings", "cause"),
    [
        ("p qubo 0 2 1 0\n0 0 1\n", "ising", {}, "problem `qubo`"),
        ("p qubo 0 2 1 0\n0 0 1\n", "maxcut", {}, "problem `qubo`"),
        ("p qubo 0 2 2 1\n0 0 1\n", "qubo", {}, "cut short"),
        ("p qubo 0 2 1 0\n0 2 1\n", "qubo", {}, "line 2"),
        ("1\n3 5\n1 1 2\n1 2 3\n", "qubo", {}, "cut short"),
        ("1 2 3\n0 4 5\n0 0 6\n", "qubo", {}, "format=matrix"),
        ("# planted offset: many\n1 2 3\n", "qubo", {}, "is no offset"),
        ("1 0 0\n2 3 0\n1 4 -5\n", "qubo", {}, "format=matrix"),
        ("-1 2 0 0\n0 #REF! 2 0\n0 0 -1 0\n0 0 0 -1\n", "qubo", {}, "line 2"),
        ("0,1,2\n0,0,-1\n0,1,4\n1,1,-2\n1,2,3\n", "qubo", {}, "header="),
        ("# vartype=SPIN\n1 2 3\n", "qubo", {}, "problem `ising`"),
        ("2 3\n0 0 -3\n1 1 -3\n0 1 2\n", "qubo", {}, "format=edgelist"),
        ("0,10000001\n10000000,0\n", "ising", {}, "nearly symmetric"),
        ("1 2 3\n", "qubo", {"loops": "drop"}, "would change the energy"),
        ("1 2 3\n", "maxcut", {"sense": "max"}, "is for `ising`"),
        ("p cnf 3 1\nx1 2 3 0\n", "ising", {}, "equations"),
    ],
)
def test_what_is_not_plain_is_refused(text, problem, settings, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.read(text.encode(), problem, **settings)


def test_only_a_problems_own_values_are_scored():
    with pytest.raises(planted.InvalidInput, match="0 and 1"):
        planted.score(planted.read(UPPER, "qubo"), assignment=[1, -1, 1, 1])
    with pytest.raises(planted.InvalidInput, match="0 is neither"):
        planted.score(planted.read(UPPER, "ising"), assignment=[1, 0, 1, 1])


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_a_dimod_model_keeps_its_energies_through_every_format(vartype):
    linear = {"a": 1.5, (0, 1): 0, 7: -2, "alone": 0}
    bqm = dimod.BQM(linear, {("a", 7): 3, (7, (0, 1)): -0.25}, 10.125, vartype)
    instance = planted.read(bqm, sense="max")
    names = {str(variable): variable for variable in bqm.variables}
    serialised = json.dumps(bqm.to_serializable()).encode()
    files = [planted.write(instance, format) for format in ("edgelist", "json", "dimacs")]
    copies = [planted.read(file, instance.problem) for file in files]
    for copy in [instance, *copies, planted.read(serialised, instance.problem, sense="max")]:
        order = [names[label] for label in copy.labels or instance.labels]
        assert scored(copy) == bqm.energies((states(copy.problem, 4), order)).tolist()
        assert copy.sense == 1
    assert scored(planted.read(planted.write(instance, "qbsolv"), "qubo")) == scored(instance)
    lowest = dimod.ExactSolver().sample(instance.to_dimod()).first.energy
    assert -lowest == max(scored(instance))
    with pytest.raises(planted.InvalidInput, match="holds no energy"):
        planted.write(instance, "gset")


@dimod.testing.load_sampler_bqm_tests(planted.PlantedSampler)
class TestDimodsOwnChecks(unittest.TestCase):
    def test_interface(self):
        dimod.testing.assert_sampler_api(planted.PlantedSampler())


def test_the_sampler_lists_the_lowest_and_takes_anothers_keywords():
    bqm = dimod.generators.gnp_random_bqm([1, "1", *"abcdefgh"], 0.6, "BINARY", random_state=1)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning):
        samples = planted.PlantedSampler().sample(bqm, num_reads=5, num_sweeps=9)
    exact = np.sort(dimod.ExactSolver().sample(bqm).record.energy)
    assert samples.record.energy == pytest.approx(exact[:5])


@pytest.mark.parametrize(
    "model",
    [
        {"family": "wishart", "alpha": 0.25},
        {"family": "wishart", "alpha": 2},
        {"family": "tile", "p1": 0.2, "p2": 0.5, "p3": 0.1},
        {"family": "tile", "p3": 0},
    ],
)
def test_the_planted_state_is_a_ground_state_in_a_random_gauge(model):
    instances = [planted.generate(problem="ising", n=16, **model, seed=seed) for seed in range(5)]
    for instance in instances:
        lowest = energies("ising", np.triu(instance.to_numpy())).min()
        metrics = planted.solve(instance).metrics
        assert metrics.planted_energy == pytest.approx(lowest) and metrics.success
        assert instance.data.rows(2).tolist() == sorted(instance.data.rows(2).tolist())
    assert len({instance.truth.tobytes() for instance in instances}) == 5


@pytest.mark.parametrize("ground_states", [1, 2, 3, 4])
def test_a_tile_has_its_number_of_ground_states(ground_states):
    shares = {f"p{kind}": float(kind == ground_states) for kind in (1, 2, 3)}
    matrix = planted.generate(problem="ising", family="tile", n=36, **shares).to_numpy()
    assert (np.count_nonzero(matrix, axis=0) == 4).all()
    tile = energies("ising", np.triu(matrix[np.ix_([0, 1, 6, 7], [0, 1, 6, 7])]))
    assert (tile.min(), (tile == tile.min()).sum()) == (ground_states - 6, 2 * ground_states)


def test_a_model_and_its_seed_give_the_same_instance_forever():
    models = [{"family": "wishart", "alpha": 0.5}, {"family": "tile", "p2": 0.5}, {"family": "sk"}]
    instances = [planted.generate(problem="ising", n=36, **model, seed=1) for model in models]
    instances.append(planted.generate(problem="xor", arity=3, n=36, q=0, regular=True, seed=1))
    assert [zlib.crc32(planted.write(each, "json")) for each in instances] == [
        2576071396,
        720069186,
        3698653723,
        1590751476,
    ]


def test_normals_are_normal():
    assert stats.kstest(Source(1).normals(200_001), "norm").pvalue > 0.01


def test_a_trial_succeeds_at_the_planted_energy_and_stops_there():
    def told(instance):
        return planted.solve(instance, target=instance.target, time_limit=100)

    model = {"problem": "ising", "family": "tile", "n": 36}
    result = planted.sweep(
        model=model, grid={"p3": [0, 1]}, solvers=["auto", told], trials=10, seed=1
    )
    assert result.success.model_dump() == {"metric": "energy", "at_most": "planted"}
    assert [point.rate for point in result.points] == [1] * 4
    assert result.points[0].means["overlap"] < 0.9  # another of its many ground states
    assert all(p.means["energy"] == p.theory["planted_energy"] for p in result.points)
    seen = []
    planted.sweep(model=model | {"p1": 1}, solvers=[seen.append], tell=False, trials=1, workers=1)
    assert seen[0].target is None


def test_a_threshold_of_hardness_and_a_model_with_nothing_planted():
    model = {"problem": "ising", "family": "wishart", "n": 32}
    short = {"solver": "anneal", "options": {"sweeps": 4}}
    search = {"vary": "alpha", "range": [0.1, 4], "precision": 0.3, "seed": 1}
    sampler = {
        "solver": dimod.SimulatedAnnealingSampler(),
        "options": {"num_reads": 1, "num_sweeps": 20},
    }
    (found,) = planted.threshold(model=model, solvers=[sampler], **search).thresholds
    assert (found.outcome, found.solver) == ("found", "SimulatedAnnealingSampler")
    sk = {"problem": "ising", "family": "sk", "n": 60}
    (point,) = planted.sweep(model=sk, trials=10, seed=1).points
    assert point.rate is None and 0.88 < point.means["energy"] / point.theory["energy"] < 1
    with pytest.raises(planted.InvalidInput, match="nothing is planted"):
        planted.threshold(model=sk, vary="n", range=[10, 20], solvers=[short])


def test_instances_to_be_maximised_have_their_own_best():
    instance = planted.read(UPPER, "qubo", sense="max")
    most = energies("qubo", UPPER).max()
    result = planted.sweep(
        instances=[instance], targets={"1": most}, solvers=["auto", lambda _: [0] * 4], trials=2
    )
    assert [(p.rate, p.best, p.gap) for p in result.points] == [(1, most, 0), (0, 0, most)]


def test_a_regular_system_and_its_two_body_form():
    for degree in (None, 6):
        extra = {"degree": degree} if degree else {}
        system = planted.generate(problem="xor", arity=3, n=90, q=0, regular=True, **extra).data
        assert set(system.degrees) == {degree or 3} and system.reduced.distinct_arities == (3,)
        assert system.reduced.m == system.m
    instance = planted.generate(problem="xor", arity=3, n=10, q=0.3, regular=True, seed=4)
    two_body = planted.read(planted.write(instance, "two-body"), "ising")
    result = planted.solve(two_body)
    least = planted.solve(instance).metrics.unsatisfied
    assert (two_body.n, result.metrics.energy) == (20, -40 + 2 * least)
    assert planted.score(instance, assignment=result.assignment[:10]).unsatisfied == least
    plain = {"problem": "xor", "arity": 3, "n": 9, "m": 9, "q": 0, "seed": 1}
    assert planted.generate(**plain, regular=False).model == planted.generate(**plain).model


def test_penalties():
    """With no target, so that stopping too soon fails too."""
    rng = np.random.default_rng(1)
    matrix, costs = qubos.assignment(12, rng)
    cases = [
        (matrix, costs[optimize.linear_sum_assignment(costs)].sum() - 200 * 12),
        (qubos.colouring(60, 5, rng), -600),
        qubos.knapsack(20, rng),
    ]
    for matrix, least in cases:
        assert planted.solve(planted.read(matrix, "qubo"), time_limit=4).metrics.energy == least


def test_a_large_dense_qubo_is_solved_alike_by_two_methods():
    instance = planted.read(qubos.random_dense(450, 0.5, np.random.default_rng(1)), "qubo")
    least = planted.solve(instance, solver="anneal", time_limit=1).metrics.energy
    for solver in ("tabu", "auto"):
        assert (
            planted.solve(instance, solver=solver, target=least, time_limit=100).stopped == "target"
        )


def test_tabu_search_takes_no_rounding_error_for_a_gain():
    for seed in range(5):
        instance = planted.generate(problem="ising", family="sk", n=13, seed=seed)
        assert planted.solve(instance, solver="tabu", time_limit=100).stopped == "finished"


@pytest.mark.parametrize("penalty", [1e3, 1e6, 1e10])
def test_small_costs_count_beside_large_penalties(penalty):
    costs = np.random.default_rng(0).random(40)
    bqm = dimod.BQM(dict(enumerate(costs)), {}, 0, "BINARY")
    bqm.add_linear_equality_constraint([(i, 1) for i in range(40)], penalty, -10)
    least = np.sort(costs)[:10].sum()
    result = planted.solve(planted.read(bqm), target=least, time_limit=100)
    assert result.stopped == "target"
    assert result.metrics.energy == pytest.approx(least, abs=1e-11 * penalty)


@pytest.mark.parametrize("n", [2, 3, 4, 6, 30])
@pytest.mark.parametrize("titles", [None, "x"])
@pytest.mark.parametrize(("index", "header"), list(itertools.product([True, False], repeat=2)))
def test_a_matrix_as_pandas_saves_it_is_read_right_or_refused(n, titles, index, header):
    matrix = np.triu(np.random.default_rng(n).integers(1, 9, (n, n)))
    names = [f"x{i}" for i in range(n)] if titles else range(n)
    frame = pd.DataFrame(matrix, names, names)
    wanted = (matrix + matrix.T) / 2
    assert np.array_equal(
        planted.read(frame.iloc[::-1], "qubo", format="mtx").to_numpy().trace(), wanted.trace()
    )
    if (n, index, header) == (2, True, False):  # which is plainly two terms
        return
    try:
        instance = planted.read(frame.to_csv(index=index, header=header).encode(), "qubo")
    except planted.InvalidInput as error:
        assert n == 3 and "format=matrix" in str(error)
    else:
        assert np.array_equal(instance.to_numpy(), wanted)


def test_other_ways_to_give_the_same_qubo():
    terms = {(i, j): UPPER[i, j] for i, j in np.argwhere(UPPER).tolist()}
    typeset = table(UPPER).replace("-", "−").replace(" ", ",").encode()
    for source in (
        pd.DataFrame(UPPER).iloc[::-1],
        typeset,
        b"# vartype=BINARY\n" + rows(UPPER).encode(),
    ):
        assert scored(planted.read(source, "qubo")) == energies("qubo", UPPER).tolist()
    assert sorted(scored(planted.read(terms, "qubo"))) == sorted(energies("qubo", UPPER))
    late = rows(UPPER) + "# padding\n" * 999 + "#planted offset: 5 # the constant\n"
    assert scored(planted.read(late.encode(), "qubo")) == energies("qubo", UPPER, 5).tolist()
    assert scored(planted.read(b"2 2\n1 2 1.5\n2 1 0.5\n", "qubo"))[-1] == 2
