"""Ising models and QUBOs beside dwave-samplers, on one core each."""

import time

import numba
import numpy as np
import qubos
from dimod import BQM
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler
from scipy import optimize, sparse

import planted
from benchmarks.measure import span, timed
from benchmarks.service import serving
from planted import anytime
from planted.core.history import History

COLUMNS = ["what", "planted", "peer", "times sooner"]


@numba.njit
def palubeckis(n, density, seed):
    """His own generator, so that the published values hold. They are of the greatest xᵀQx."""
    modulus = 2**31 - 1
    matrix = np.zeros((n, n), np.int64)
    for i in range(n):
        for j in range(i, n):
            if j > i:
                seed = 16807 * seed % modulus
                if 100 * seed / (modulus + 1) > density:
                    continue
            seed = 16807 * seed % modulus
            matrix[i, j] = (1 + (j > i)) * np.floor(201 * seed / (modulus + 1) - 100)
    return matrix


def as_model(matrix):
    rows, columns = np.nonzero(np.triu(matrix, 1))
    couplings = rows, columns, matrix[rows, columns].astype(float)
    return BQM.from_numpy_vectors(matrix.diagonal().astype(float), couplings, 0, "BINARY")


def mean_time(run, target, runs):
    """The time spent for each run that reaches the target."""
    outcomes = [timed(lambda: run(seed)) for seed in range(runs)]
    return sum(time for time, _ in outcomes) / max(sum(e <= target for _, e in outcomes), 1e-9)


def peer_time(model, target, budget):
    """The best of several settings of both of its samplers, each repeated for an equal time."""
    settings = [
        (SimulatedAnnealingSampler(), {"num_sweeps": sweeps, "num_reads": 4})
        for sweeps in (300, 3000)
    ]
    settings += [(TabuSampler(), {"timeout": 1000 * budget // 12, "energy_threshold": target})]
    times, lowest = [], np.inf
    for sampler, options in settings:
        began, hits, seed = time.perf_counter(), 0, 0
        while time.perf_counter() - began < budget / len(settings) and hits < 10:
            energies = sampler.sample(model, **options, seed=(seed := seed + 1)).record.energy
            hits += int((energies <= target).sum())
            lowest = min(lowest, energies.min())
        times.append((time.perf_counter() - began, hits))
    if reached := [seconds / hits for seconds, hits in times if hits]:
        return min(reached), ""
    return min(seconds for seconds, _ in times), f", still {lowest - target:,.0f} above"


def race(name, ours, peer):
    seconds, shortfall = peer
    bound = "> " * bool(shortfall)
    return [name, span(ours), f"{bound}{span(seconds)}{shortfall}", f"{bound}{seconds / ours:,.1f}"]


def through_dimod(model, target, runs=5):
    sampler = planted.PlantedSampler()
    run = lambda seed: sampler.sample(model, target=target, seed=seed).first.energy  # noqa: E731
    return mean_time(run, target, runs)


def families(settings):
    """Beasley's has our own draws, whose best known value is that of a run of five seconds."""
    rng = np.random.default_rng(1)
    cases = [
        (f"Beasley's family, n = {n:,}", qubos.random_dense(n, 0.1, rng), None, n // 80)
        for n in (1000, 2500)
    ]
    if not settings.quick:
        cases.append(("Palubeckis's p3000.1", -palubeckis(3000, 50, 31000), -3931583, 60))
        cases.append(("Palubeckis's p4000.5", -palubeckis(4000, 100, 44000), -8711822, 120))
    with serving() as (api, _), planted.Client(api.url, progress=False) as client:
        for name, matrix, target, budget in cases:
            model = as_model(matrix)
            instance = planted.read(model)
            target = (
                target
                or planted.solve(instance, target=-1e12, time_limit=5, seed=99).metrics.energy
            )
            peer = peer_time(model, target, budget)
            yield race(f"{name}, through dimod", through_dimod(model, target), peer)
            sending, stored = timed(lambda: client.upload(model))
            over_http = mean_time(
                lambda seed: client.solve(stored, target=target, seed=seed).metrics.energy,
                target,
                5,
            )
            yield race(f"the same over HTTP, after an upload of {span(sending)}", over_http, peer)


def penalties(settings):
    rng = np.random.default_rng(1)
    one_hot, costs = qubos.assignment(25, rng)
    for name, (matrix, target) in {
        "one-hot assignment, 25 × 25": (
            one_hot,
            costs[optimize.linear_sum_assignment(costs)].sum() - 5000,
        ),
        "3-colouring of 400 vertices": (qubos.colouring(400, 5, rng), -4000),
        "a knapsack of 25 items": qubos.knapsack(25, rng),
    }.items():
        model = as_model(matrix)
        yield race(name, through_dimod(model, target), peer_time(model, target, 9))


@numba.njit(fastmath=True)
def plain_tabu(couplings, steps, seed):
    """The textbook's, with a random start after each 20·n steps. Returns the least energy."""
    np.random.seed(seed)  # noqa: NPY002
    n = len(couplings)
    least = np.inf
    for _ in range(steps // (20 * n)):
        spins = np.where(np.random.random(n) < 0.5, -1.0, 1.0)  # noqa: NPY002
        fields = (couplings * spins).sum(axis=1)
        energy = (spins * fields).sum() / 2
        free_at = np.zeros(n, np.int64)
        for step in range(20 * n):
            best, gain = 0, -np.inf
            for i in range(n):
                if free_at[i] <= step and spins[i] * fields[i] > gain:
                    best, gain = i, spins[i] * fields[i]
            energy -= 2 * gain
            spins[best] = -spins[best]
            for i in range(n):
                fields[i] += 2 * spins[best] * couplings[best, i]
            free_at[best] = step + 5 + np.random.randint(10)  # noqa: NPY002
            least = min(least, energy)
    return least


def wishart(settings):
    """The energy above the planted one after equal times, in the mean over fresh instances."""
    count = 6 if settings.quick else 20
    plain_tabu(np.ones((4, 4)), 100, 0)
    ours, theirs = [], []
    for seed in range(count):
        instance = planted.generate(problem="ising", family="wishart", n=64, alpha=0.3, seed=seed)
        seconds, least = timed(lambda: plain_tabu(instance.to_numpy(), 10**7, seed))
        metrics = planted.solve(instance, time_limit=seconds).metrics
        ours.append(metrics.residual_energy)
        theirs.append(least - metrics.planted_energy)
    ahead, behind = (int((sign * np.subtract(theirs, ours) > 1e-9).sum()) for sign in (1, -1))
    name = f"Wishart, n = 64, α = 0.3: the energy left after {span(seconds)}"
    yield [
        name,
        f"{np.mean(ours):.4f}",
        f"a plain tabu search: {np.mean(theirs):.4f}",
        f"lower in {ahead} of {count}, higher in {behind}",
    ]


def fields(settings):
    """The same model as a Max-Cut graph, in which one more vertex stands for the fields."""
    rng = np.random.default_rng(1)
    for name, n, density in [("dense", 1000, 0.1), ("sparse", 1000, 0.006)]:
        upper = np.triu(rng.integers(-100, 101, (n, n)) * (rng.random((n, n)) < density), 1)
        own = rng.integers(-100, 101, n)
        ising = planted.read(sparse.coo_array(upper + np.diag(own)), "ising")
        graph = planted.read(
            sparse.coo_array(np.pad(np.c_[upper, own], ((0, 1), (0, 0)))), "maxcut"
        )
        energy = planted.solve(ising, target=-1e12, time_limit=2, seed=99).metrics.energy
        cut = (upper.sum() + own.sum() - energy) / 2
        times = [
            np.mean(
                [planted.solve(each, target=goal, seed=seed).metrics.seconds for seed in range(40)]
            )
            for each, goal in ((ising, energy), (graph, cut))
        ]
        yield [
            f"fields on a {name} model, n = {n:,}",
            span(times[0]),
            f"as Max-Cut: {span(times[1])}",
            f"{times[1] / times[0]:.2f}",
        ]


def keeping_the_best(settings):
    """The time within the calls that keep it, with a checkpoint for each two seconds."""
    spent = []

    class Timed(History):
        def improved(self, answer, value):
            spent.append(timed(lambda: History.improved(self, answer, value))[0])

    anytime.History = Timed
    instance = planted.generate(problem="ising", family="tile", n=90_000, p2=0.8, seed=1)
    solve = anytime.Solve(instance, anytime.SolveSettings(time_limit=4, target=-1e12))
    seconds = solve.run(anytime.Interrupt()).metrics.seconds
    anytime.History = History
    storing, _ = timed(lambda: solve.checkpoint().pack())
    yield [
        "keeping the best so far, n = 90,000",
        f"{sum(spent) / seconds + storing / 2:.2%} of the time",
        "",
        "",
    ]


CASES = [families, penalties, wishart, fields, keeping_the_best]
