"""From declared vertices and edges, with their attributes, to `Edges`."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planted.core.attributes import choose_names, choose_weight, name_attributes, note_attributes
from planted.core.cells import describe
from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, counted, pair_up, require_size
from planted.formats.markup.tree import Tree, Values
from planted.formats.tables.columns import spread
from planted.kernels.arrays import Doubles, Int32s

_SAMPLE = 100  # values that tell an attribute of numbers from one of words


class Declared(NamedTuple):
    """The items of the vertices or of the edges, and their attributes by title."""

    items: Int32s
    attributes: dict[str, Values]
    defaults: Mapping[str, int]  # for an attribute, the item that holds its default


def one_graph(graphs: Int32s) -> Int32s:
    if len(graphs) != 1:
        raise InvalidInput(f"the file holds {len(graphs)} graphs, and must hold exactly one")
    return graphs


def edges_of(tree: Tree, nodes: Declared, edges: Declared) -> Edges:
    n = len(nodes.items)
    require_size(n, len(edges.items))
    ids = tree.child("id", nodes.items)
    tree.require(ids >= 0, nodes.items, "this node has no id")
    ends = pair_up(tree.child("source", edges.items), tree.child("target", edges.items))
    tree.require(
        np.minimum(ends[:, 0], ends[:, 1]) >= 0, edges.items, "this edge lacks a source or a target"
    )
    numbers, names = tree.distinct(np.concatenate([ids, ends.ravel()]))
    tree.require(numbers[:n] == np.arange(n), ids, "this node repeats the id {}")
    tree.require(numbers[n:] < n, ends.ravel(), "no node has the id {}")
    pairs = numbers[n:].reshape(-1, 2)
    return Edges(n, pairs, _weights(tree, edges), _labels(tree, nodes, names))


def _labels(tree: Tree, nodes: Declared, ids: list[str]) -> list[str]:
    asked = tree.reading.settings.labels
    candidates = {}
    for title in name_attributes(list(nodes.attributes), asked):
        owners, items = nodes.attributes[title]
        names: list[str | None] = [None] * len(ids)
        for owner, name in zip(owners.tolist(), tree.texts(items), strict=True):
            names[owner] = name
        candidates[title] = names
    return choose_names(ids, candidates, tree.reading.notes, is_asked=asked is not None)


def _weights(tree: Tree, edges: Declared) -> Doubles | None:
    reading = tree.reading
    nobody = Values(np.empty(0, np.int32), np.empty(0, np.int32))
    values = dict.fromkeys(edges.defaults, nobody) | edges.attributes
    attributes = []
    for title, (_, items) in values.items():
        sample = items[spread(len(items), _SAMPLE)].tolist()
        sample += [edges.defaults[title]] if title in edges.defaults else []
        attributes.append(describe(title, [tree.text(item) for item in sample]))
    place = choose_weight(
        attributes, reading.settings.weight, is_needed=reading.needs_exact_weights
    )
    note_attributes(attributes, place, reading.notes)
    if place is None:
        return None
    title = attributes[place].title
    owners, items = values[title]
    is_once = np.bincount(owners)[owners] == 1
    tree.require(is_once, items, f"this edge has several values of {title!r:.60}")
    weights = np.ones(len(edges.items))
    if title in edges.defaults:
        weights *= tree.weights(np.array([edges.defaults[title]], np.int32))
    elif missing := len(weights) - len(owners):
        reading.notes.append(f"{counted(missing, 'edge')} without a weight given 1")
    weights[owners] = tree.weights(items)
    return weights
