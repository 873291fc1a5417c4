"""The largest clique so far, shared by all the searches of one solve."""

import threading

import numpy as np

from planted.arrays import Int32s
from planted.solvers.contract import Answer


class Best:
    def __init__(self, goal: float | None) -> None:
        self.clique: Int32s = np.zeros(1, np.int32)
        self.optimal = False
        self._goal, self._lock = goal, threading.Lock()

    @property
    def size(self) -> int:
        return len(self.clique)

    def offer(self, clique: Int32s) -> None:
        with self._lock:
            if len(clique) > self.size:
                self.clique = clique

    def is_over(self) -> bool:
        return self.optimal or (self._goal is not None and self.size >= self._goal)

    def answer(self) -> Answer:
        return Answer(self.clique, self.optimal)
