"""What GML and GraphML share: vertices declared by id, and edges that refer to them."""

import numpy as np

from planted.core import limits
from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, Reading, counted


class Declarations:
    """Each `offset` is where in the file a declaration stands, for the sake of errors."""

    def __init__(self, reading: Reading) -> None:
        limits.require_at_most(len(reading.data), limits.MARKUP_BYTES, "bytes for this format")
        self._reading = reading
        self.numbers: dict[str, int] = {}
        self._edges: list[tuple[str, str, str | None, int]] = []

    def add_vertex(self, name: str | None, offset: int) -> None:
        if name is None or name in self.numbers:
            cause = "has no id" if name is None else f"repeats the id {name!r:.60}"
            raise self._reading.error_at(offset, f"this node {cause}")
        self.numbers[name] = len(self.numbers)

    def add_edge(
        self, ends: tuple[str | None, str | None], weight: str | None, offset: int
    ) -> None:
        source, target = ends
        if source is None or target is None:
            raise self._reading.error_at(offset, "this edge lacks a source or a target")
        self._edges.append((source, target, weight, offset))

    def edges(self, labels: list[str], default_weight: str | None = None) -> Edges:
        pairs = np.empty((len(self._edges), 2), np.int32)
        for row, (source, target, _, offset) in enumerate(self._edges):
            try:
                pairs[row] = self.numbers[source], self.numbers[target]
            except KeyError as missing:
                raise self._reading.error_at(
                    offset, f"no node has the id {missing!s:.60}"
                ) from None
        unweighted = sum(weight is None for _, _, weight, _ in self._edges)
        has_weights = unweighted < len(pairs) or default_weight is not None
        if not has_weights or self._reading.settings.weight == "none":
            return Edges(len(labels), pairs, None, labels)
        if unweighted and default_weight is None:
            self._reading.notes.append(f"{counted(unweighted, 'edge')} without a weight given 1")
        fallback = default_weight or "1"
        weights = [self._number(fallback if w is None else w, at) for _, _, w, at in self._edges]
        return Edges(len(labels), pairs, np.array(weights, float), labels)

    def _number(self, text: str, offset: int) -> float:
        try:
            if abs(weight := float(text)) <= limits.WEIGHT:
                return weight
        except ValueError:
            pass
        if not self._reading.needs_exact_weights:
            return 1.0
        message = f"the weight {text!r:.40} is not a number within ±{limits.WEIGHT:g}"
        raise self._reading.error_at(offset, message)


def require_one_graph(count: int) -> None:
    if count != 1:
        raise InvalidInput(f"the file holds {count} graphs, and must hold exactly one")
