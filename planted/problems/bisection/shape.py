"""What a graph's shape says about the methods that suit it."""

import math

import numpy as np

from planted.core import limits
from planted.data.graph import Graph
from planted.kernels.arrays import Singles
from planted.kernels.compiler import kernel
from planted.kernels.forest import colour_apart, new_forest
from planted.kernels.sparse import Adjacency

# Degrees are uneven if their variance is this much above G(n, p)'s, and this many standard errors.
_LEAST_EXCESS_VARIANCE = 0.5
_STANDARD_ERRORS = 4
# Where the dense limit overtakes belief propagation on planted bisections.
_DENSE = 0.3
_DENSE_WITH_MANY_EDGES = 0.02
_MANY_EDGES_PER_VERTEX = 15
MEAN_FIELD_DENSITY = 0.05  # above this, with uneven degrees, the mean field overstates evidence
# A ball this large, or this share of the graph, closes few cycles in a random graph.
_BALL = 1000
_BALL_SHARE = 0.02
_LEAST_BALL = 20
_ROOTS = 8
_MOST_CYCLES = 0.1  # for each vertex of the ball; a square grid has 0.9
_LEAST_FRONTIER = 0.2  # of the ball, which a mean of 1.25 children gives


def has_uneven_degrees(graph: Graph) -> bool:
    """Whether the degrees vary far more than they would in G(n, p)."""
    margin = max(_LEAST_EXCESS_VARIANCE, _STANDARD_ERRORS * math.sqrt(2 / graph.n))
    return bool(graph.degrees.var() > (1 + margin) * graph.degrees.mean() * (1 - graph.density))


def mean_field_degrees(graph: Graph) -> Singles:
    """The degrees that the model expects: each vertex's own, or their mean if they are even."""
    if has_uneven_degrees(graph):
        return graph.degrees.astype(np.float32)
    return np.full(graph.n, 2 * graph.m / graph.n, np.float32)


def is_dense(graph: Graph) -> bool:
    """Whether the absent edges matter too much for a mean field."""
    has_many_edges = graph.m > _MANY_EDGES_PER_VERTEX * graph.n
    is_crowded = graph.density > (_DENSE_WITH_MANY_EDGES if has_many_edges else _DENSE)
    return is_crowded and (graph.m > limits.EDGES or not has_uneven_degrees(graph))


def is_two_mode(graph: Graph) -> bool:
    """Whether it is bipartite, as people and the events that they attend are."""
    forest = new_forest(graph.n)
    return all(colour_apart(forest, edges) for edges in graph.edge_batches())


def is_locally_a_tree(graph: Graph, rng: np.random.Generator) -> bool:
    """Whether neighbourhoods branch and close few cycles, as belief propagation assumes."""
    size = min(int(_BALL_SHARE * graph.n), _BALL)
    if size < _LEAST_BALL:
        return False
    roots = graph.edges[rng.integers(graph.m, size=_ROOTS), 0]
    balls = [_ball(graph.adjacency, root, size) for root in roots.tolist()]
    full = [(cycles, frontier) for cycles, frontier in balls if frontier]
    if not full:
        return False
    cycles, frontier = np.mean(full, axis=0) / size
    return bool(cycles <= _MOST_CYCLES and frontier >= _LEAST_FRONTIER)


@kernel
def _ball(adjacency: Adjacency, root: int, size: int) -> tuple[int, int]:
    """Search breadth first until `size` vertices are met. Returns the edges that closed a cycle,
    and the vertices that were met but not yet expanded: none, if the component is smaller."""
    starts, neighbours, _ = adjacency
    turn_of = np.full(len(starts) - 1, -1, np.int32)
    queue = np.empty(size, np.int32)
    queue[0] = root
    turn_of[root] = 0
    met = 1
    cycles = 0
    for turn in range(size):
        if turn == met:
            break
        for other in neighbours[starts[queue[turn]] : starts[queue[turn] + 1]]:
            cycles += turn_of[other] > turn
            if turn_of[other] < 0:
                turn_of[other] = met
                queue[met] = other
                met += 1
                if met == size:
                    return cycles, size - turn
    return cycles, 0
