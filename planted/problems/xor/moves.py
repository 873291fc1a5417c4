"""Moves that are judged by the equations that they change, and by no others.

A total of 10¹² has no digits left for a gain of 10⁻⁵, but the sum of the changed terms does. It
is kept with its rounding error (Knuth's two-sum), so that heavy terms which cancel hide nothing.
"""

from typing import NamedTuple

import numpy as np

from planted.data.system import XorSystem
from planted.kernels.arrays import Bools, Doubles, Int8s, Int32s, unsigned
from planted.kernels.compiler import helper, kernel
from planted.kernels.sums import two_sum

# A gain below this share of the lightest changed weight is a tie, as in 0.1 + 0.2 − 0.3.
_TIE = 1e-13
# Two answers that differ in fewer than this share of their variables have no mirrored region.
_LEAST_MIRRORED_SHARE = 1 / 16
_MOST_PASSES = 30  # of a descent; what is left after these is left to the next anneal


class Recombined(NamedTuple):
    assignment: Int8s
    gained: bool  # the other answer was better in some region
    lost: bool  # it was worse in some region
    widest: int  # the variables in the largest region in which the two differed


class _Incidence(NamedTuple):
    """Each equation's variables and weight, and each variable's equations."""

    starts: Int32s
    variables: Int32s
    weights: Doubles
    holder_starts: Int32s
    holders: Int32s


def _incidence(system: XorSystem) -> _Incidence:
    return _Incidence(system.starts, system.variables, system.weights, *system.holders)


def recombine(system: XorSystem, own: Int8s, other: Int8s) -> Recombined:
    """The better of two answers in each connected region in which they differ.

    No equation touches two regions, so the result is at least as good as either answer. This is
    partition crossover (Tinós, Whitley and Chicano, 2015).
    """
    child = own.copy()
    if system.has_sign_symmetry and 2 * np.count_nonzero(own != other) > system.n:
        other = -other
    differs = own != other
    is_far = np.count_nonzero(differs) > _LEAST_MIRRORED_SHARE * system.n
    gained, lost, widest = _adopt(_incidence(system), child, differs)
    if system.has_sign_symmetry and lost and is_far:
        gained |= _adopt(_incidence(system), child, child == other)[0]
    return Recombined(child, gained, lost, widest)


def descend(system: XorSystem, start: Int8s) -> Int8s:
    """Flip single variables while that gains anything."""
    assignment = start.copy()
    terms = system.weights * system.products(assignment)
    _descend(*system.holders, terms, assignment)
    return assignment


@helper
def _sign_of_sum(total: float, error: float, lightest: float) -> int:
    exact = total + error
    return int(exact > _TIE * lightest) - int(exact < -_TIE * lightest)


@kernel
def _adopt(system: _Incidence, assignment: Int8s, differs: Bools) -> tuple[bool, bool, int]:
    """Flip each connected region of `differs` whose terms w·Πx of odd overlap add up below zero."""
    starts, variables, weights, holder_starts, holders = system
    is_reached = np.zeros(len(assignment), np.bool_)
    is_counted = np.zeros(len(weights), np.bool_)
    region = np.empty(len(assignment), np.int32)
    gained = lost = False
    widest = 0
    for root in range(len(assignment)):
        if not differs[root] or is_reached[root]:
            continue
        is_reached[root] = True
        region[0] = root
        size = 1
        visited = 0
        total = error = 0.0
        lightest = np.inf
        while visited < size:
            variable = region[visited]
            visited += 1
            for holder in range(holder_starts[variable], holder_starts[variable + 1]):
                equation = holders[holder]
                if is_counted[equation]:
                    continue
                is_counted[equation] = True
                term = weights[equation]
                is_flipped = False
                for slot in range(starts[equation], starts[equation + 1]):
                    member = variables[slot]
                    term *= assignment[member]
                    is_flipped ^= differs[member]
                    if differs[member] and not is_reached[member]:
                        is_reached[member] = True
                        region[size] = member
                        size += 1
                if is_flipped:
                    total, rounding = two_sum(total, term)
                    error += rounding
                    lightest = min(lightest, abs(term))
        worth = _sign_of_sum(total, error, lightest)
        if worth < 0:
            for variable in region[:size]:
                assignment[variable] = -assignment[variable]
        gained |= worth < 0
        lost |= worth > 0
        widest = max(widest, size)
    return gained, lost, widest


@kernel
def _descend(starts: Int32s, holders: Int32s, terms: Doubles, assignment: Int8s) -> None:
    """`terms` holds each equation's w·Πx. A variable flips if its own add up below zero."""
    for _ in range(_MOST_PASSES):
        has_moved = False
        for variable in range(len(assignment)):
            total = error = 0.0
            lightest = np.inf
            for holder in range(unsigned(starts[variable]), unsigned(starts[variable + 1])):
                term = terms[unsigned(holders[holder])]
                total, rounding = two_sum(total, term)
                error += rounding
                lightest = min(lightest, abs(term))
            if _sign_of_sum(total, error, lightest) < 0:
                has_moved = True
                assignment[variable] = -assignment[variable]
                for holder in range(starts[variable], starts[variable + 1]):
                    terms[holders[holder]] *= -1
        if not has_moved:
            return
