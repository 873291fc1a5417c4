import hashlib
import itertools
import math
from collections import Counter

import numpy as np
import plain
import pytest
from scipy import stats

import planted
from planted.methods.source import Source

# A change to any of these changes what users' seeds stand for.
PINNED = {
    "xor n=100 arity=3 m=400 q=0.1": "5aa9717b8167d779",
    "xor n=300 arity=2 c=5 q=0.25": "5f8c5b3bdde4067d",
    "xor n=12 arity=4 p=0.9 q=0.5": "f8560f91337fd9ed",
    "xor n=100000 arity=5 m=300 q=0.1": "bf72f48e1a5d92a6",
    "xor n=1000000 arity=3 p=1e-15 q=0": "814b799ff6dcca25",
    "clique n=1100 k=30": "74f0c9a8febfdc08",
    "clique n=200 k=10 p=0.3": "f39cfdc04fcb46c1",
    "clique n=2000 c=0.2 p=0.01": "d79050cdecf779b6",
    "bisection n=301 p=0.4 q=0.2": "53cc53f4d416093d",
    "bisection n=5000 degree=4 snr=2": "52f4ee4101c7c213",
    "bisection n=1000 a=1 b=6": "fea375464b7fe670",
}


def fields_of(text):
    problem, *settings = text.split()
    return {"problem": problem} | {k: float(v) for k, v in (s.split("=") for s in settings)}


def checksum(text):
    instance = planted.generate(**fields_of(text), seed=7)
    content = planted.write(instance) + str(instance.hidden.tolist()).encode()
    return hashlib.sha256(content).hexdigest()[:16]


@pytest.mark.parametrize("model", PINNED)
def test_a_seed_gives_the_same_instance_forever(model):
    assert checksum(model) == PINNED[model]


def assert_binomial(count, trials, p):
    assert stats.binomtest(int(count), trials, p).pvalue > 1e-4


@pytest.mark.parametrize(
    ("form", "p"),
    [("arity=3 p=0.01", 0.01), ("arity=2 c=30", 0.15), ("arity=3 c=8", 8 / 200 / math.log2(200))],
)
def test_equations_are_present_and_flipped_at_their_rates(form, p):
    instance = planted.generate(**fields_of(f"xor n=200 q=0.2 {form}"), seed=1)
    system, arity = instance.data, instance.model.arity
    assert_binomial(system.m, math.comb(200, arity), p)
    assert_binomial(system.unsatisfied(instance.hidden), system.m, 0.2)
    assert_binomial((instance.hidden > 0).sum(), 200, 0.5)
    assert len(np.unique(system.rows(arity), axis=0)) == system.m
    assert (np.diff(system.rows(arity)) > 0).all()


@pytest.mark.parametrize("m", [3, 17])
def test_left_hand_sides_are_uniform(m):
    systems = (
        planted.generate(problem="xor", arity=3, n=6, m=m, q=0, seed=s).data for s in range(600)
    )
    counts = Counter(tuple(row) for system in systems for row in system.rows(3).tolist())
    assert set(counts) == set(itertools.combinations(range(6), 3))
    assert stats.chisquare(list(counts.values())).pvalue > 1e-3


def test_wide_equations_cost_only_their_number():
    system = planted.generate(problem="xor", arity=30, n=200, degree=300, q=0, seed=1).data
    assert system.m == 2000 and (np.diff(system.rows(30)) > 0).all()
    assert stats.chisquare(system.degrees).pvalue > 1e-3


@pytest.mark.parametrize("p", [0.5, 0.3, 0.97, 0.02, 0, 1])
def test_planted_clique(p):
    instance = planted.generate(problem="clique", n=700, c=1, p=p, seed=2)
    assert len(instance.hidden) == 26 and instance.data.is_clique(instance.hidden)
    inside = math.comb(26, 2)
    assert_binomial(instance.m - inside, math.comb(700, 2) - inside, p)
    degrees = np.delete(instance.data.degrees, instance.hidden)
    assert degrees.var() == pytest.approx(699 * p * (1 - p), rel=0.2)


@pytest.mark.parametrize(
    ("form", "p", "q"),
    [
        ("p=0.3 q=0.1", 0.3, 0.1),
        ("a=4 b=12", 0.004, 0.012),
        ("degree=8 snr=2", 0.012, 0.004),
        ("p=0.01 q=0", 0.01, 0),
    ],
)
def test_planted_bisection(form, p, q):
    instance = planted.generate(**fields_of(f"bisection n=1000 {form}"), seed=3)
    same = np.equal.outer(instance.hidden, instance.hidden)
    matrix = plain.matrix_of(instance.data)
    assert instance.hidden.sum() == 0 and abs(instance.hidden[:500].mean()) < 0.15
    assert_binomial(matrix[same].sum() // 2, 2 * math.comb(500, 2), p)
    assert_binomial(matrix[~same].sum() // 2, 500**2, q)


@pytest.mark.parametrize(("total", "p"), [(10, 0.3), (10**18, 4e-18), (1000, 0.9)])
def test_binomial_counts(total, p):
    counts = [Source(seed).binomial(total, p) for seed in range(2000)]
    spread = total * p * (1 - p)
    assert np.mean(counts) == pytest.approx(total * p, abs=4 * math.sqrt(spread / 2000))
    assert np.var(counts) == pytest.approx(spread, rel=0.15)


def test_a_dense_graph_takes_a_bit_for_each_pair():
    graph = planted.generate(problem="clique", n=2048, k=0).data
    assert graph.bits.nbytes == 2048**2 // 8


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("xor n=50 arity=3 q=0.1", "exactly one of"),
        ("xor n=50 arity=3 q=0.1 m=5 p=0.1", "exactly one of"),
        ("xor n=5 arity=3 q=0.1 m=11", "10 left-hand sides"),
        ("xor n=5 arity=4 q=0.1 c=1", "arity 2 and 3"),
        ("xor n=1e6 arity=3 q=0 p=0.5", "too many equations"),
        ("xor n=50 arity=3 q=0.7 m=5", "q: "),
        ("clique n=5 k=6", "more than n"),
        ("clique n=1e7 k=6", "too many edges"),
        ("bisection n=10 a=3", "a and b"),
        ("bisection n=10 a=30 b=1", "above 1"),
        ("bisection n=100 degree=2 snr=3", "more than degree"),
    ],
)
def test_bad_models_are_explained(model, cause):
    with pytest.raises(planted.InvalidInput, match=cause):
        planted.generate(**fields_of(model))
