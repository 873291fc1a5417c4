"""Union–find in which each vertex also has a sign, relative to the root of its tree."""

from typing import NamedTuple

import numpy as np

from planted.kernels.arrays import IndexRows, Int8s, Int32s, Singles
from planted.kernels.compiler import helper, kernel


class Forest(NamedTuple):
    parents: Int32s
    signs: Int8s  # relative to the parent


class Clusters(NamedTuple):
    size: int  # the number of clusters
    numbers: Int32s  # each vertex's cluster, in the order of their first vertices
    signs: Int8s  # each vertex's value where its cluster's is +1


def new_forest(n: int) -> Forest:
    return Forest(np.arange(n, dtype=np.int32), np.ones(n, np.int8))


@helper
def _root(forest: Forest, vertex: int) -> tuple[int, int]:
    """The vertex's root and its sign relative to that. The path is halved on the way."""
    parents, signs = forest
    sign = 1
    while parents[vertex] != vertex:
        parent = parents[vertex]
        signs[vertex] *= signs[parent]
        parents[vertex] = parents[parent]
        sign *= signs[vertex]
        vertex = parents[vertex]
    return vertex, sign


@helper
def _join(forest: Forest, u: int, v: int, sign: int) -> bool:
    """Ask that u·v = sign. Returns False if the earlier joins contradict that."""
    u_root, u_sign = _root(forest, u)
    v_root, v_sign = _root(forest, v)
    if u_root == v_root:
        return u_sign * v_sign == sign
    later = max(u_root, v_root)
    forest.parents[later] = min(u_root, v_root)
    forest.signs[later] = u_sign * v_sign * sign
    return True


@kernel
def _clusters(forest: Forest) -> Clusters:
    """A parent always precedes its children, so one pass in order settles every vertex."""
    parents, signs = forest
    numbers = np.empty(len(parents), np.int32)
    count = 0
    for vertex, parent in enumerate(parents):
        if parent == vertex:
            numbers[vertex] = count
            count += 1
        else:
            numbers[vertex] = numbers[parent]
            signs[vertex] *= signs[parent]
    return Clusters(count, numbers, signs)


@kernel
def _join_rows(forest: Forest, starts: Int32s, members: Int32s) -> None:
    for row in range(len(starts) - 1):
        for slot in range(starts[row] + 1, starts[row + 1]):
            _join(forest, members[slot - 1], members[slot], 1)


def components(n: int, starts: Int32s, members: Int32s) -> Clusters:
    """The connected components, where each row of a ragged table joins its members."""
    forest = new_forest(n)
    _join_rows(forest, starts, members)
    return _clusters(forest)


@kernel
def colour_apart(forest: Forest, edges: IndexRows) -> bool:
    """Give the ends of each edge opposite signs. Returns False at the first odd cycle."""
    for edge in range(len(edges)):  # noqa: SIM110
        if not _join(forest, edges[edge, 0], edges[edge, 1], -1):
            return False
    return True


@kernel
def _join_strongest(forest: Forest, pairs: IndexRows, scores: Singles) -> None:
    strongest = np.full(len(forest.parents), -1, np.int32)
    strengths = np.zeros(len(forest.parents), np.float32)
    for pair in range(len(pairs)):
        for vertex in pairs[pair]:
            if abs(scores[pair]) > strengths[vertex]:
                strengths[vertex] = abs(scores[pair])
                strongest[vertex] = pair
    for link in strongest:
        if link >= 0:
            _join(forest, pairs[link, 0], pairs[link, 1], 1 if scores[link] > 0 else -1)


def strongest_links(n: int, pairs: IndexRows, scores: Singles) -> Clusters:
    """Join each vertex along its pair of largest |score|, with that score's sign.

    This is one round of Borůvka's algorithm, so it at least halves the vertices that have a pair
    whose score is not zero.
    """
    forest = new_forest(n)
    _join_strongest(forest, pairs, scores)
    return _clusters(forest)
