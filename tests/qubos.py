"""QUBOs of the kinds that people bring, as upper triangles whose xᵀQx is to be least."""

import itertools

import numpy as np


def random_dense(n, density, rng):
    """The families of Beasley (a density of 0.1) and of Palubeckis (0.5 to 1)."""
    entries = rng.integers(-100, 101, (n, n)) * (rng.random((n, n)) < density)
    return 2 * np.triu(entries, 1) + np.diag(entries.diagonal())


def add_square(matrix, variables, coefficients, total, penalty):
    """penalty·(Σ c·x − total)², less its constant."""
    coefficients = np.asarray(coefficients)
    block = 2 * np.triu(np.outer(coefficients, coefficients), 1)
    block += np.diag(coefficients * (coefficients - 2 * total))
    matrix[np.ix_(variables, variables)] += penalty * block


def assignment(size, rng):
    """Each worker gets one task, and each task one worker. Returns the matrix and the costs."""
    costs = rng.integers(1, 100, (size, size))
    matrix = np.diag(costs.ravel())
    places = np.arange(size * size).reshape(size, size)
    for line in [*places, *places.T]:
        add_square(matrix, line, np.ones(size, int), 1, 100)
    return matrix, costs


def colouring(vertices, degree, rng, colours=3):
    """A graph with a planted colouring. A proper one has the energy −10 for each vertex."""
    hidden = rng.integers(colours, size=vertices)
    pairs = [
        pair for pair in itertools.combinations(range(vertices), 2) if np.ptp(hidden[list(pair)])
    ]
    matrix = np.zeros((vertices * colours,) * 2, int)
    places = np.arange(vertices * colours).reshape(vertices, colours)
    for own in places:
        add_square(matrix, own, np.ones(colours, int), 1, 10)
    for u, v in rng.permutation(pairs)[: int(degree * vertices / 2)]:
        matrix[places[u], places[v]] += 1
    return matrix


def knapsack(items, rng):
    """With its slack in binary. Returns the matrix, and its least energy by dynamic programming."""
    weights, values = rng.integers(1, 30, (2, items))
    capacity = int(weights.sum() // 2)
    slack = 2 ** np.arange(capacity.bit_length())
    matrix = np.diag(np.r_[-values, 0 * slack])
    penalty = int(values.max()) + 1
    add_square(matrix, np.arange(len(matrix)), np.r_[weights, slack], capacity, penalty)
    most = np.zeros(capacity + 1, int)
    for weight, value in zip(weights, values, strict=True):
        most[weight:] = np.maximum(most[weight:], most[:-weight] + value)
    return matrix, -int(most[-1]) - penalty * capacity**2
