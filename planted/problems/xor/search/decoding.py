"""Information-set decoding (Lee and Brickell, 1988; walk by Canteaut and Chabaud, 1998).

An assignment is fixed by n independent equations that it satisfies. If at most two of those are
noisy, flipping them gives the planted solution. The set changes by one pivot at a time.

Row i of the tableau is a change of assignment that breaks the set's i-th equation and no other of
the set: first the equations that it flips, then the variables. Row n is the present
assignment, with the equations that it breaks, and row n + 1 is zero.
"""

import math

import numpy as np

from planted.core.run import Run, kernel_seed
from planted.core.stopping import Search
from planted.data.system import XorSystem
from planted.kernels import bits
from planted.kernels.arrays import BitMatrix, Int32s, Int64s, Words
from planted.kernels.compiler import helper, kernel
from planted.kernels.congruential import below, next_state
from planted.kernels.vector import WORDS, aligned_zeros, lane_sum, load, popcount, splat, store
from planted.problems.xor.search.annealer import Polish
from planted.problems.xor.significance import fit_is_significant

# Chosen on dense parities and on sparse systems with very low noise.
MOST_VARIABLES = 12_000  # the tableau then takes about 100 MB
_SAMPLE_PER_VARIABLE = 4  # equations; more only slow each pivot
_SAMPLE_SPARE = 256  # and these besides, so that a small system's best answer stands out
_SLICES_PER_SAMPLE = 400  # after which a fresh sample brings in what the last one missed
_WINDOW = 12  # equations, so that the hash table has about one row in each slot
_PIVOTS_PER_SEARCH = 4  # successive sets differ too little for each to be searched
_MOST_PARTNERS = 8  # that are tried for one row
_MOST_DRAWS = 64  # of a row and an equation, to find one pivot
_NEAR = 1.25  # times the fewest broken equations so far; polishing closes a gap that small
_PIVOTS_TO_FORGET = 2  # for each variable; e⁻² of a set outlasts them
_PIVOTS_TO_RENEW = 1 / 8  # for each variable, after which a set is as good as a new draw

# Costs, measured on one AVX-512 core.
_SECONDS_PER_VECTOR = 1e-9
_SECONDS_PER_ROW = 1e-8
_SLICE_SECONDS = 0.003
_MOST_SLICE_PIVOTS = 200
_EQUATIONS_PER_PIVOT = 4  # that a slice may offer to the first set


def log_pivots_needed(n: int, q: float) -> float:
    """Roughly, the log of the pivots until a set holds at most two noisy equations."""
    errors = n * q
    log_sets = -n * math.log1p(-q) - math.log(1 + errors + errors**2 / 3)
    return log_sets + math.log(n * _PIVOTS_TO_RENEW + 1)


def decode(whole: XorSystem, run: Run, rng: np.random.Generator, polish: Polish) -> Search:
    """Walk among the information sets of a sample of the equations, without end."""
    used = np.flatnonzero(whole.degrees)
    sample_size = _SAMPLE_PER_VARIABLE * len(used) + _SAMPLE_SPARE
    slices = math.inf if whole.m <= sample_size else _SLICES_PER_SAMPLE
    while True:
        system = whole.select(rng.permutation(whole.m) < sample_size)
        split = bits.row_words(system.m)  # the word at which a row's variables begin
        tableau = _tableau(system, used, split)
        order = rng.permutation(system.m).astype(np.int32)
        basis = np.full(len(used), -1, np.int32)
        pivot_seconds = tableau.size / WORDS * _SECONDS_PER_VECTOR + _SECONDS_PER_ROW * len(used)
        pivots = max(1, min(int(_SLICE_SECONDS / pivot_seconds), _MOST_SLICE_PIVOTS))
        batch = _EQUATIONS_PER_PIVOT * pivots
        for first in range(0, system.m, batch):
            _choose_basis(tableau, order[first : first + batch], basis)
            yield pivots * pivot_seconds
        least = system.m + 1
        turn = 0
        fresh_from = 0.0  # the turn by which the walk has left its last answer's set behind
        while turn < slices:
            found = np.empty(tableau.shape[1], np.uint64)
            broken = _walk(tableau, split, system.m, basis, pivots, kernel_seed(rng), found)
            assignment = np.ones(whole.n, np.int8)
            assignment[used[bits.members(found[split:])]] = -1
            is_fresh = turn >= fresh_from and broken <= _NEAR * least
            if is_fresh and fit_is_significant(whole, whole.unsatisfied(assignment)):
                yield from polish(assignment)
            elif broken <= least:
                run.offer(assignment, fresh_starts=is_fresh)
            if is_fresh:
                fresh_from = turn + _PIVOTS_TO_FORGET * len(used) / pivots
            least = min(least, broken)
            turn += 1
            yield pivots * pivot_seconds


def _tableau(system: XorSystem, used: Int64s, split: int) -> BitMatrix:
    n = len(used)
    tableau = aligned_zeros((n + 2, split + bits.row_words(n)), np.uint64)
    odd = np.flatnonzero(system.weights < 0)
    rows = [np.searchsorted(used, system.variables), np.arange(n), np.full(len(odd), n)]
    columns = [np.repeat(np.arange(system.m), system.arities), 64 * split + np.arange(n), odd]
    for row, column in zip(rows, columns, strict=True):
        np.bitwise_or.at(tableau, (row, column >> 6), bits.ONE << (column & 63).astype(np.uint64))
    return tableau


@helper
def _pivot(tableau: BitMatrix, row: int, equation: int) -> None:
    """Make `row` the only one that touches the equation."""
    words = tableau.shape[1]
    for other in range(len(tableau)):
        mask = -(bits.entry(tableau, other, equation) & (other != row))
        for word in range(0, words, WORDS):
            at = other * words + word
            store(tableau, at, load(tableau, at) ^ (load(tableau, row * words + word) & mask))


@kernel
def _choose_basis(tableau: BitMatrix, equations: Int32s, basis: Int32s) -> None:
    """Add to the set each of these equations that is independent of it."""
    for equation in equations:
        for row in range(len(basis)):
            if basis[row] < 0 and bits.entry(tableau, row, equation):
                _pivot(tableau, row, equation)
                basis[row] = equation
                break


@helper
def _broken(tableau: BitMatrix, split: int, first: int, second: int, third: int) -> int:
    """The number of equations that the sum of three rows breaks."""
    words = tableau.shape[1]
    total = splat(tableau, 0)
    for word in range(0, split, WORDS):
        flips = load(tableau, first * words + word) ^ load(tableau, second * words + word)
        total += popcount(flips ^ load(tableau, third * words + word))
    return int(lane_sum(total))


@helper
def _window(basis: Int32s, m: int, word: int) -> np.uint64:
    """A mask of `_WINDOW` equations in this word that are outside the set."""
    outside = ~np.uint64(0) >> np.uint64(max(64 * word + 64 - m, 0))
    for equation in basis:
        if equation >> 6 == word:
            outside &= ~bits.bit(equation)
    while popcount(outside) > _WINDOW:
        outside &= outside - bits.ONE
    return outside


@helper
def _slot(pattern: np.uint64) -> np.int64:
    """A linear hash: the slot of a XOR is the XOR of the slots."""
    folded = np.uint64(0)
    for shift in range(0, 64, _WINDOW):
        folded ^= pattern >> np.uint64(shift)
    return np.int64(folded & np.uint64((1 << _WINDOW) - 1))


@kernel
def _walk(
    tableau: BitMatrix, split: int, m: int, basis: Int32s, pivots: int, seed: int, found: Words
) -> int:
    """Pivot at random, trying flips of up to two rows. Leaves the best row sum in `found`.

    Only pairs that break nothing in a random window of equations are counted in full. They meet
    in a hash table, so all n²/2 cost about as much as n (Stern, 1988).
    """
    n = len(basis)
    state = np.uint64(seed)
    present = n
    zero = n + 1
    least = _broken(tableau, split, present, zero, zero)
    for at in range(len(found)):
        found[at] = tableau[present, at]
    heads = np.empty(1 << _WINDOW, np.int32)
    chain = np.empty(n, np.int32)
    for step in range(pivots):
        for _ in range(_MOST_DRAWS):
            state = next_state(state)
            row = below(state, n)
            state = next_state(state)
            equation = below(state, m)
            if basis[row] >= 0 and equation != basis[row] and bits.entry(tableau, row, equation):
                _pivot(tableau, row, equation)
                basis[row] = equation
                break
        if step % _PIVOTS_PER_SEARCH:
            continue
        word = int(below(next_state(state), (m + 63) >> 6))
        window = _window(basis, m, word)
        wanted = _slot(tableau[present, word] & window)
        heads[:] = -1
        for row in range(n):
            slot = _slot(tableau[row, word] & window)
            chain[row] = heads[slot]
            heads[slot] = row
            partner = zero
            next_partner = heads[slot ^ wanted]
            for _ in range(_MOST_PARTNERS):
                broken = _broken(tableau, split, present, row, partner)
                if broken < least:
                    least = broken
                    for at in range(len(found)):
                        found[at] = tableau[present, at] ^ tableau[row, at] ^ tableau[partner, at]
                if next_partner < 0:
                    break
                partner = next_partner
                next_partner = chain[next_partner]
    return least
