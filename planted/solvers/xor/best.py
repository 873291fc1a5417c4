"""The best assignment so far, shared by all the searches of one system."""

import threading

import numpy as np

from planted import chance
from planted.arrays import Int8s
from planted.solvers.contract import Answer, Run
from planted.solvers.stopping import Confirmation
from planted.solvers.xor.moves import recombine
from planted.system import XorSystem

# Answers of equal worth are the same if they differ only in regions of at most this many
# variables: any search settles a region that small, so nothing better can hide in it.
_WIDEST_LOCAL_TIE = 24


class Best:
    def __init__(self, system: XorSystem, run: Run) -> None:
        self.system = system
        self.run = run
        self.assignment: Int8s = np.ones(system.n, np.int8)
        self.unsatisfied = system.unsatisfied(self.assignment)
        self.lower_bound = 0.0  # no assignment leaves less unsatisfied
        self.confirmation = Confirmation()
        self.metrics: dict[str, float | bool] = {}
        self._lock = threading.Lock()

    def offer(self, assignment: Int8s, *, fresh_starts: int = 0) -> bool:
        """Keep whatever parts of the assignment are better. Returns whether none was worse.

        `fresh_starts` is the number of independent searches that ended at this assignment.
        """
        with self._lock:
            child, gained, lost, widest = recombine(self.system, self.assignment, assignment)
            if gained:
                self.assignment = child
                self.unsatisfied = self.system.unsatisfied(child)
                self.confirmation.improve()
            if fresh_starts and not lost:
                is_same = gained or widest <= _WIDEST_LOCAL_TIE
                if is_same and self.is_significant:
                    self.confirmation.arrive(fresh_starts)
                else:
                    self.confirmation.tie(fresh_starts)
        return not lost

    def prove(self, optimum: Int8s) -> None:
        """Take an assignment that is known to be optimal."""
        with self._lock:
            self.assignment = optimum
            self.unsatisfied = self.lower_bound = self.system.unsatisfied(optimum)

    @property
    def is_significant(self) -> bool:
        return chance.fit_is_significant(self.system, self.unsatisfied)

    @property
    def optimal(self) -> bool:
        return self.unsatisfied <= self.lower_bound

    def is_over(self) -> bool:
        if self.run.target is None:
            return self.optimal or self.confirmation.holds
        return self.optimal or self.unsatisfied <= self.run.target

    def answer(self) -> Answer:
        return Answer(self.assignment, self.optimal, self.metrics)
