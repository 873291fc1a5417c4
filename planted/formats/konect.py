"""KONECT's edge lists, which declare their kind and size in two comments: `% sym unweighted`, and
then `% EDGES VERTICES VERTICES`."""

import re

from planted.core.errors import InvalidInput
from planted.formats.contract import Edges, Reading
from planted.formats.names import with_all_ids

_OPENING = re.compile(rb"% (a?sym|bip) (\w+)[^\r\n]*+\s++(?:% (\d{1,15}) (\d{1,15}) \d)?")
_WITHOUT_SIGNS = (b"unweighted", b"positive")


def complete(edges: Edges, reading: Reading) -> Edges:
    """Any table's edges, checked against those comments if it has them, with isolated vertices."""
    if not (found := _OPENING.match(reading.data)):
        return edges
    structure, kind, declared, n = found.groups()
    if structure == b"bip":
        raise InvalidInput("line 1: this bipartite file numbers both sides from 1; rename one side")
    if kind == b"dynamic" or (kind in _WITHOUT_SIGNS and (edges.all_weights < 0).any()):
        raise InvalidInput(
            "line 1: this KONECT file lists edges as they were added (+1) and removed (−1), so it"
            " is no plain edge list; keep the edges of one moment"
        )
    if declared is None:
        return edges
    if (listed := len(edges.pairs)) < int(declared) != 2 * listed:
        message = f"the file is cut short: this comment declares {int(declared):,} edges"
        raise reading.error_at(found.end(), f"{message}, and {listed:,} follow")
    return with_all_ids(edges, int(n), first=1) or edges
