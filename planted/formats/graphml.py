"""GraphML, with the labels that yEd draws. Nested graphs are read as one."""

import re
from collections.abc import Iterator
from dataclasses import replace
from xml.sax.saxutils import escape, quoteattr

import numpy as np

from planted.core.errors import InvalidInput
from planted.data.system import XorSystem
from planted.formats.contract import Edges, Reading
from planted.formats.markup import xml
from planted.formats.markup.graph import Declared, edges_of, one_graph
from planted.formats.markup.tree import Values
from planted.formats.writing import BATCH, edge_batches, lines, numbers
from planted.instance import Instance
from planted.kernels.arrays import Int32s

_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
"""
_WEIGHT_KEY = '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>\n'
_VALUE_KEY = '<key id="value" for="node" attr.name="value" attr.type="int"/>\n'
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def recognises(data: bytes) -> bool:
    return xml.has_root(data, b"graphml")


def read(reading: Reading) -> Edges:
    tree = xml.XmlTree(reading)
    root = tree.named("graphml")[:1]
    one_graph(tree.named("graph", root))
    graphs = tree.named("graph")
    if len(hyperedges := tree.named("hyperedge", graphs)):
        raise tree.error(hyperedges[0], "hyperedges are not supported")
    nodes = _declared(tree, "node", root, graphs, drawn_label="NodeLabel")
    return edges_of(tree, nodes, _declared(tree, "edge", root, graphs, drawn_label="EdgeLabel"))


def _declared(
    tree: xml.XmlTree, kind: str, root: Int32s, graphs: Int32s, *, drawn_label: str
) -> Declared:
    items = tree.named(kind, graphs)
    keys = tree.named("key", root)
    titles = {}
    defaults = {}
    for key, domain, title, default in zip(
        *(tree.child_texts(name, keys) for name in ("id", "for", "attr.name")),
        tree.child("default", keys).tolist(),
        strict=True,
    ):
        if domain in (kind, "all", None):
            titles[key] = title or key or ""
            if default >= 0:
                defaults[titles[key]] = default
    data = tree.named("data", items)
    data = data[tree.ends[data] > tree.starts[data]]
    owners = tree.places(items, tree.parents[data])
    attributes = tree.keyed(owners, tree.child("key", data), data, titles)
    # A drawn label lies deep inside the last vertex or edge that began before it.
    labels = tree.named(drawn_label)
    labels = labels[tree.ends[labels] > tree.starts[labels]]
    owners, firsts = np.unique(np.searchsorted(items, labels) - 1, return_index=True)
    if len(owners) and owners[0] >= 0:
        attributes.setdefault("label", Values(owners.astype(np.int32), labels[firsts]))
    return Declared(items, attributes, defaults)


def write(
    instance: Instance, values: list[int] | None = None, description: str = ""
) -> Iterator[bytes]:
    """Each vertex's id is its name. With `values`, longer equations than pairs are left out."""
    if values is not None and isinstance(system := instance.data, XorSystem):
        rows = XorSystem(system.n, system.starts, system.variables, system.weights)
        instance = replace(instance, data=rows.select(system.arities == 2))
    batches = edge_batches(instance, "graphml") if instance.m else ()
    names = instance.names(np.arange(instance.n))
    if _NOT_IN_XML.search("".join(names)):
        raise InvalidInput("format: XML cannot hold the control characters in a name; use json")
    key = _WEIGHT_KEY if isinstance(instance.data, XorSystem) else ""
    key += _VALUE_KEY * (values is not None)
    described = f"<desc>{escape(description)}</desc>\n" * bool(description)
    yield f'{_HEAD}{described}{key}<graph edgedefault="undirected">\n'.encode()
    ids = np.array([quoteattr(name) for name in names], object)
    for first in range(0, instance.n, BATCH):
        some = ids[first : first + BATCH].tolist()
        if values is None:
            yield lines("<node id=%s/>\n", some)
        else:
            template = '<node id=%s><data key="value">%d</data></node>\n'
            yield lines(template, some, values[first : first + BATCH])
    for pairs, weights in batches:
        ends = ids[pairs.T].tolist()
        if weights is None:
            yield lines("<edge source=%s target=%s/>\n", *ends)
        else:
            template = '<edge source=%s target=%s><data key="weight">%s</data></edge>\n'
            yield lines(template, *ends, numbers(weights))
    yield b"</graph>\n</graphml>\n"
