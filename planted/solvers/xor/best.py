"""The best assignment so far, shared by all the searches of one solve."""

import threading

import numpy as np

from planted import chance
from planted.arrays import Int8s
from planted.solvers.contract import Answer, Run
from planted.system import XorSystem


class Best:
    def __init__(self, system: XorSystem, run: Run) -> None:
        self.system, self.run = system, run
        self.assignment: Int8s = np.ones(system.n, np.int8)
        self.unsatisfied = system.unsatisfied(self.assignment)
        self.floor = 0.0  # no assignment leaves less unsatisfied
        self.significant = False
        self.settled = False  # a search sees no more progress
        self.metrics: dict[str, float | bool] = {}
        self._lock = threading.Lock()

    def offer(self, assignment: Int8s) -> float:
        """Keep the assignment if it is better; return its unsatisfied weight."""
        unsatisfied = self.system.unsatisfied(assignment)
        with self._lock:
            if unsatisfied < self.unsatisfied:
                self.assignment, self.unsatisfied = assignment, unsatisfied
                self.significant |= chance.fit_is_significant(self.system, unsatisfied)
        return unsatisfied

    @property
    def optimal(self) -> bool:
        return self.unsatisfied <= self.floor

    def is_over(self) -> bool:
        if self.run.target is None:
            return self.optimal or self.settled
        return self.optimal or self.unsatisfied <= self.run.target

    def answer(self) -> Answer:
        return Answer(self.assignment, self.optimal, self.metrics)
