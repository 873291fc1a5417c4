"""The spectral algorithm (Moitra, 2016, section 5, after Alon, Krivelevich and Sudakov).

T is the top k coordinates of the top eigenvector of the ±1 matrix, and the answer is every vertex
with at least 4k/5 neighbours in T. Our reading: the eigenvector has the sign that makes Σu³
positive, and a member of T counts itself. For other p the matrix is (A + I − p)/√(p(1 − p)), and
the vote lies the same 3/5 of the way from pk to k.
"""

import math

import numpy as np

from planted.arrays import Singles
from planted.graph import Graph
from planted.kernels.eigen import extreme_pair
from planted.solvers.clique.rates import size_and_density
from planted.solvers.contract import Answer, Run
from planted.specs.options import CliqueOptions

TOLERANCE = 1e-2


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)

    def multiply(x: Singles) -> Singles:
        product = graph.multiply(x, precision_bits=8)
        product += x
        product -= p * np.add.reduce(x)
        return product

    # The degrees already lean towards the clique. The noise keeps a regular graph from starting
    # on some other eigenvector.
    start = (graph.degrees - p * (graph.n - 1)).astype(np.float32)
    start += run.rng.standard_normal(graph.n, np.float32)
    _, vector, norm = extreme_pair(
        multiply, start, which="largest", tolerance=TOLERANCE, alarm=run.alarm
    )
    metrics = {"operator_norm": norm / math.sqrt(p * (1 - p))}
    if not k:
        return Answer(np.empty(0, np.int32), metrics=metrics)
    if (vector * vector * vector).sum() > 0:
        vector = -vector
    top = graph.indicator(np.argpartition(vector, k - 1)[:k])
    votes = graph.neighbours_in(top) + top
    return Answer(np.flatnonzero(votes >= (p + 0.6 * (1 - p)) * k - 1e-9), metrics=metrics)
