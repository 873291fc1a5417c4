"""Gephi's GEXF. The times of a dynamic graph are ignored, so it has every edge that it ever had."""

import numpy as np

from planted.formats.contract import Edges, Reading
from planted.formats.markup import xml
from planted.formats.markup.graph import Declared, edges_of, one_graph
from planted.kernels.arrays import Int32s

_OWN_ATTRIBUTES = {"node": ("label",), "edge": ("weight", "label")}


def recognises(data: bytes) -> bool:
    return xml.has_root(data, b"gexf")


def read(reading: Reading) -> Edges:
    tree = xml.XmlTree(reading)
    graph = one_graph(tree.named("graph", tree.named("gexf")[:1]))
    if tree.child_texts("mode", graph) == ["dynamic"]:
        reading.notes.append("the times of this dynamic graph are ignored")
    return edges_of(tree, _declared(tree, "node", graph), _declared(tree, "edge", graph))


def _declared(tree: xml.XmlTree, kind: str, graph: Int32s) -> Declared:
    items = tree.named(kind, tree.named(f"{kind}s"))
    groups = tree.named("attributes", graph)
    is_ours = np.array([each == kind for each in tree.child_texts("class", groups)], bool)
    keys = tree.named("attribute", groups[is_ours])
    ids = tree.child_texts("id", keys)
    titles = {
        key: title or key or ""
        for key, title in zip(ids, tree.child_texts("title", keys), strict=True)
    }
    defaults = {
        titles[key]: default
        for key, default in zip(ids, tree.child("default", keys).tolist(), strict=True)
        if default >= 0
    }
    values = tree.named("attvalue", tree.named("attvalues", items))
    owners = tree.places(items, tree.parents[tree.parents[values]])
    # Version 1.0 has `id` where later ones have `for`.
    references = np.maximum(tree.child("for", values), tree.child("id", values))
    attributes = tree.keyed(owners, references, tree.child("value", values), titles)
    children = tree.children(items)
    own = {name: children[name] for name in _OWN_ATTRIBUTES[kind] if name in children}
    return Declared(items, own | attributes, defaults)
