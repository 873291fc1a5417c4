"""Short parity checks derived from a sparse 3XOR system.

The XOR of L equations holds with bias θᴸ, and is short when most of their variables cancel:

    {a,b,x} + {a,b,y} = {x,y}        {a,b,x} + {a,c,y} + {b,c,z} = {x,y,z}

Triples grow by two equations a level. At the end all checks that share two variables are joined,
which gives the pairs and singles.

A check is one number: three sorted variables, padded with n, then its length L, then its parity.
Sorting therefore puts the shortest derivation of each set of variables first.
"""

from typing import NamedTuple

import numpy as np

from planted.kernels.arrays import IndexRows, Int32s, Int64s, unsigned
from planted.kernels.compiler import helper, kernel
from planted.kernels.deadline import Deadline, has_expired
from planted.kernels.sparse import bucket_starts

# The layout of a check's 63 bits.
_WIDTH = 19  # for each variable
_TAIL = 5  # four for the length, and one for the parity
_MASK = (1 << _WIDTH) - 1
MOST_VARIABLES = _MASK  # a system this size needs more equations than any instance may have
_LONGEST = 15  # which is all ones, and so also the length's mask

# Bounds on the memory and time of deriving, chosen on the systems of benchmarks/reach.py. A level
# may have `most` times as many checks as it starts from, but past `checks` only `least` times.
_WIDEST_FRONT = {"least": 3, "most": 8, "checks": 2_000_000}  # against the original equations
_ROOM_FOR_LEVEL = {"least": 4, "most": 12, "checks": 4_000_000}  # against the last level
# With m = c·n^1.5 random equations there are 36c²·m triples of length 3, and 9c²·n pairs of length
# 2. From these c on, that is several times more triples, and then more pairs, than chains can use.
_TOO_DENSE_TO_GROW = 1
_TOO_DENSE_TO_JOIN = 5
_JOINS_PER_HALF = 4  # on average
_MOST_PARTNERS = 63  # of one half; a hub would otherwise have a quadratic number
_SPARE_ROOM = 1000
_FIRST_ROOM_DIVISOR = 4  # a level's first variables may run this share ahead of the rest


class Checks(NamedTuple):
    """Checks of one arity, each the XOR of `length` equations."""

    arity: int
    length: int
    variables: IndexRows  # three to a row, padded with n
    odd: Int32s


class _Links(NamedTuple):
    """For each a, sorted by c: the equations {a, c, y}, once in each order of c and y."""

    starts: Int32s
    middles: Int32s  # c
    ends: Int32s  # 2y + parity


def derive(n: int, triples: IndexRows, odd: Int32s, deadline: Deadline) -> list[Checks]:
    """Levels of derived checks, shortest first. Each triple's variables must be sorted."""
    equations = _shortest(np.sort(_encode_all(triples, odd)), np.empty(0, np.int64))
    density = len(equations) / n**1.5
    if density > _TOO_DENSE_TO_JOIN:
        return []
    halves = [_halves(n, equations)]
    levels = [] if density > _TOO_DENSE_TO_GROW else _grow(n, equations, halves, deadline)
    if has_expired(deadline):
        return []
    joined = _shortest(np.sort(_join(n, np.sort(np.concatenate(halves)))), np.empty(0, np.int64))
    lengths = joined >> 1 & _LONGEST
    levels += [_decode(2 - L % 2, L, joined[lengths == L]) for L in range(2, _LONGEST + 1)]
    return sorted((level for level in levels if len(level.odd)), key=lambda level: level.length)


def _grow(n: int, equations: Int64s, halves: list[Int64s], deadline: Deadline) -> list[Checks]:
    """The levels of longer triples. The halves of all that is derived are added to `halves`."""
    # `front` holds the triples that the next level grows from.
    front = seen = equations
    links = _link(n, equations)
    levels = []
    widest = _bounded(len(front), **_WIDEST_FRONT)

    def unseen(keys: Int64s) -> Int64s:
        nonlocal seen
        if has_expired(deadline):  # sorting is most of the work
            return keys[:0]
        keys = _shortest(np.sort(keys), seen)
        seen = np.sort(np.concatenate([seen, keys]))
        return keys

    def triples_of(keys: Int64s) -> Int64s:
        return np.asarray(keys[keys >> _TAIL & _MASK < n])

    for length in range(3, _LONGEST + 1, 2):
        if not 0 < len(front) <= widest or has_expired(deadline):
            break
        room = _bounded(len(front), **_ROOM_FOR_LEVEL) + _SPARE_ROOM
        pairs, grown = _grow_triples(n, np.sort(_halves(n, front)), links, room, deadline)
        pairs = unseen(pairs)
        # These are only grown further: they share too much with their pair to count again.
        from_pairs = triples_of(unseen(_grow_pairs(n, pairs, links, room)))
        grown = triples_of(unseen(grown))
        levels.append(_decode(3, length, grown))
        front = np.concatenate([grown, from_pairs])
        halves += [_halves(n, pairs), _halves(n, front)]
    return levels


def _bounded(size: int, *, least: int, most: int, checks: int) -> int:
    return min(most * size, max(least * size, checks))


def _decode(arity: int, length: int, keys: Int64s) -> Checks:
    shifts = _TAIL + _WIDTH * np.arange(2, -1, -1)
    variables = (keys[:, None] >> shifts & _MASK).astype(np.int32)
    return Checks(arity, length, variables, (keys & 1).astype(np.int32))


@helper
def _key(a: int, b: int, c: int, length: int, odd: int) -> int:
    return ((((a << _WIDTH) | b) << _WIDTH | c) << _TAIL) | length << 1 | (odd & 1)


@helper
def _parts(key: int) -> tuple[int, int, int, int]:
    """Three variables and the length."""
    sets = key >> _TAIL
    return sets >> 2 * _WIDTH, sets >> _WIDTH & _MASK, sets & _MASK, key >> 1 & _LONGEST


@helper
def _check(n: int, x: int, y: int, z: int, length: int, odd: int) -> int:
    """The key of variables in any order, where equal ones cancel."""
    low, high = min(x, y, z), max(x, y, z)
    middle = x + y + z - low - high
    if low == middle:
        return _key(high, n, n, length, odd)
    if middle == high:
        return _key(low, n, n, length, odd)
    return _key(low, middle, high, length, odd)


@kernel
def _encode_all(triples: IndexRows, odd: Int32s) -> Int64s:
    keys = np.empty(len(odd), np.int64)
    for row in range(len(odd)):
        keys[row] = _key(triples[row, 0], triples[row, 1], triples[row, 2], 1, odd[row])
    return keys


@kernel
def _shortest(keys: Int64s, seen: Int64s) -> Int64s:
    """Of sorted keys, the first for each set of variables that the sorted `seen` lacks."""
    kept = np.empty_like(keys)
    count = 0
    place = 0
    last = -1
    for key in keys:
        variables = key >> _TAIL
        while place < len(seen) and seen[place] >> _TAIL < variables:
            place += 1
        if variables != last and (place == len(seen) or seen[place] >> _TAIL != variables):
            kept[count] = key
            count += 1
        last = variables
    return kept[:count]


@kernel
def _halves(n: int, keys: Int64s) -> Int64s:
    """Each check once for every two of its variables, which are put first."""
    halves = np.empty(3 * len(keys), np.int64)
    count = 0
    for key in keys:
        u, v, w, length = _parts(key)
        for a, b, rest in ((u, v, w), (u, w, v), (v, w, u)):
            if b < n:
                halves[count] = _key(a, b, rest, length, key)
                count += 1
    return halves[:count]


def _link(n: int, equations: Int64s) -> _Links:
    halves = _halves(n, equations)
    a = halves >> _TAIL + 2 * _WIDTH
    c = halves >> _TAIL + _WIDTH & _MASK
    swapped = halves ^ ((a ^ c) << _WIDTH | (a ^ c)) << _TAIL + _WIDTH
    both = _decode(3, 1, np.sort(np.concatenate([halves, swapped])))
    firsts, middles, ends = (column.copy() for column in both.variables.T)
    return _Links(bucket_starts(firsts, n), middles, 2 * ends + both.odd)


@kernel
def _grow_triples(
    n: int, halves: Int64s, links: _Links, room: int, deadline: Deadline
) -> tuple[Int64s, Int64s]:
    """From sorted halves {a,b,x}: the pairs one equation longer, and the triples two longer."""
    starts, middles, ends = links
    pairs = np.empty(len(halves) + _SPARE_ROOM, np.int64)
    triples = np.empty(room, np.int64)
    pair_count = triple_count = 0
    indexed = 0
    first_link = np.full(n, -1, np.int32)  # of variable `indexed` with each middle variable
    for turn, half in enumerate(halves):
        a, b, x, length = _parts(half)
        last = starts[a + 1]
        if a != indexed or turn == 0:
            if has_expired(deadline):
                break
            for link in range(starts[indexed], starts[indexed + 1]):
                first_link[middles[link]] = -1
            for link in range(last - 1, starts[a] - 1, -1):
                first_link[middles[link]] = link
            indexed = a
        link = first_link[b]
        while 0 <= link < last and middles[link] == b:
            if ends[link] >> 1 != x and pair_count < len(pairs):
                pairs[pair_count] = _check(n, x, ends[link] >> 1, n, length + 1, half ^ ends[link])
                pair_count += 1
            link += 1
        # Room is released evenly, so that a crowded level still covers every variable.
        lead = len(halves) // _FIRST_ROOM_DIVISOR
        allowed = room * (turn + 1 + lead) // (len(halves) + lead)
        if triple_count >= allowed:
            continue
        for onward in range(unsigned(starts[b]), unsigned(starts[b + 1])):
            c = middles[onward]
            link = first_link[unsigned(c)]
            if link < 0 or c == x or ends[onward] >> 1 == a:
                continue
            while link < last and middles[link] == c:
                if ends[link] >> 1 != b and triple_count < room:
                    y = ends[link] >> 1
                    z = ends[onward] >> 1
                    odd = half ^ ends[link] ^ ends[onward]
                    triples[triple_count] = _check(n, x, y, z, length + 2, odd)
                    triple_count += 1
                link += 1
    return pairs[:pair_count], triples[:triple_count]


@kernel
def _grow_pairs(n: int, pairs: Int64s, links: _Links, room: int) -> Int64s:
    """{a,x} + {a,c,y} = {x,c,y}."""
    starts, middles, ends = links
    triples = np.empty(room, np.int64)
    count = 0
    for pair in pairs:
        if count == room:
            break
        u, v, _, length = _parts(pair)
        for a, x in ((u, v), (v, u)):
            for link in range(starts[a], starts[a + 1]):
                c = middles[link]
                y = ends[link] >> 1
                if c < y and count < room:
                    triples[count] = _check(n, x, c, y, length + 1, pair ^ ends[link])
                    count += 1
    return triples[:count]


@kernel
def _join(n: int, halves: Int64s) -> Int64s:
    """{a,b,x} + {a,b,y} = {x,y}, over sorted halves."""
    joined = np.empty(_JOINS_PER_HALF * len(halves) + _SPARE_ROOM, np.int64)
    count = 0
    for place, half in enumerate(halves):
        _, _, x, length = _parts(half)
        for other in halves[place + 1 : place + 1 + _MOST_PARTNERS]:
            if (other ^ half) >> _TAIL + _WIDTH or count == len(joined):
                break
            _, _, y, other_length = _parts(other)
            if length + other_length <= _LONGEST:
                joined[count] = _key(x, y, n, length + other_length, half ^ other)
                count += 1
    return joined[:count]
