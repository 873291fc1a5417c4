"""The largest clique so far, shared by all the searches of one solve."""

import threading

import numpy as np

from planted import chance
from planted.arrays import Int32s
from planted.graph import Graph
from planted.solvers.contract import Answer
from planted.solvers.stopping import Confirmation
from planted.specs.success import RECOVERED_OVERLAP


class Best:
    def __init__(self, graph: Graph, goal: float | None) -> None:
        self.clique: Int32s = np.zeros(1, np.int32)
        self.optimal = False
        self.confirmation = Confirmation()
        self._graph = graph
        self._goal = goal
        self._lock = threading.Lock()

    @property
    def size(self) -> int:
        return len(self.clique)

    def offer(self, clique: Int32s, *, is_fresh: bool = False) -> bool:
        """Keep the clique if it is larger. Returns whether it counts as an arrival.

        A mere tie counts for nothing here: a random graph has thousands of cliques of the sizes
        just below a hidden one.
        """
        with self._lock:
            if len(clique) > self.size:
                self.clique = clique
                self.confirmation.improve()
            if not is_fresh or self._goal is not None or len(clique) < self.size:
                return False
            is_same = len(np.intersect1d(clique, self.clique)) >= RECOVERED_OVERLAP * self.size
            has_arrived = is_same and chance.clique_is_significant(self._graph, clique)
            if has_arrived:
                self.confirmation.arrive()
            return has_arrived

    def is_over(self) -> bool:
        if self._goal is None:
            return self.optimal or self.confirmation.holds
        return self.optimal or self.size >= self._goal

    def answer(self) -> Answer:
        return Answer(self.clique, self.optimal)
