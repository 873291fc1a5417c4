"""The spectral algorithm (Moitra, 2016, section 5, after Alon, Krivelevich and Sudakov).

T is the top k coordinates of the top eigenvector of the ±1 matrix, and the answer is every vertex
with at least 4k/5 neighbours in T. Our reading: the eigenvector has the sign that makes Σu³
positive, and a member of T counts itself. For other p the matrix is (A + I − p)/√(p(1 − p)), and
the vote lies the same 3/5 of the way from pk to k.
"""

import math

import numpy as np

from planted.core.run import Answer, Run
from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.kernels.eigen import extreme_pair
from planted.problems.clique.options import CliqueOptions
from planted.problems.clique.search.rates import size_and_density

# Only the order of the top coordinates matters, so the eigenvector may be rough.
_TOLERANCE = 1e-2
_PRECISION_BITS = 8
_VOTE = 3 / 5  # of the way from pk to k: the lecture's 4k/5 at p = 1/2
_ROUNDING = 1e-9  # so that a whole threshold is met by as many votes


def solve(graph: Graph, options: CliqueOptions, run: Run) -> Answer:
    k, p = size_and_density(graph, options)

    def multiply(x: Singles) -> Singles:
        product = graph.multiply(x, precision_bits=_PRECISION_BITS)
        product += x
        product -= p * np.add.reduce(x)
        return product

    # The degrees already lean towards the clique. The noise keeps a regular graph from starting
    # on some other eigenvector.
    start = (graph.degrees - p * (graph.n - 1)).astype(np.float32)
    start += run.rng.standard_normal(graph.n, np.float32)
    _, vector, norm = extreme_pair(
        multiply, start, which="largest", tolerance=_TOLERANCE, deadline=run.deadline
    )
    metrics = {"operator_norm": norm / math.sqrt(p * (1 - p))}
    if not k:
        return Answer(np.empty(0, np.int32), metrics=metrics)
    if (vector * vector * vector).sum() > 0:
        vector = -vector
    top = graph.indicator(np.argpartition(vector, k - 1)[:k])
    votes = graph.neighbours_in(top) + top
    return Answer(np.flatnonzero(votes >= (p + _VOTE * (1 - p)) * k - _ROUNDING), metrics=metrics)
