"""METIS: `N M [FMT [NCON]]`, then one row of neighbours for each vertex."""

import numpy as np

from planted.core import limits
from planted.data.graph import pair_keys
from planted.formats.contract import Edges, Reading, pair_up, require_size
from planted.formats.table import Table


def read(reading: Reading) -> Edges:
    table = Table(reading, comments=b"%", keeps_blank_rows=True)
    filled = np.flatnonzero(table.widths)
    if not len(filled) or not 2 <= table.widths[filled[0]] <= 4:
        raise table.error(0, "a METIS file starts with `N M`; if this is not one, give `format=`")
    n, m, *extras = table.counts(filled[0])
    flags = f"{extras[0] if extras else 0:03}"
    constraints = extras[1] if len(extras) > 1 else 1
    if len(flags) > 3 or set(flags) - {"0", "1"}:
        raise table.error(0, f"FMT is {flags}, and should be up to three binary digits")
    require_size(n, m)
    skip = int(flags[0]) + int(flags[1]) * min(constraints, limits.FIELDS)
    step = 1 + int(flags[2])
    if skip:
        reading.notes.append("vertex weights ignored")
    # Blank rows at the end are isolated vertices, whether or not an editor has dropped them.
    rows = slice(filled[0] + 1, filled[-1] + 1)
    firsts = table.firsts[rows]
    widths = table.widths[rows]
    if len(firsts) > n:
        raise table.error(firsts[n], f"there are more rows than the {n:,} vertices declared")
    table.require((widths >= skip) & ((widths - skip) % step == 0), firsts, "a number is missing")
    degrees = (widths - skip) // step
    owners, fields = table.rows(filled[0] + 1).cells_after(skip, degrees, step)
    pairs = pair_up(owners, table.vertices(fields, n))
    weights = table.weights(fields + 1) if step == 2 else np.ones(len(pairs))
    is_forward, is_backward = pairs[:, 0] < pairs[:, 1], pairs[:, 0] > pairs[:, 1]
    loops = len(pairs) - int(is_forward.sum() + is_backward.sum())
    if len(pairs) not in (2 * m, 2 * m - loops):
        cause = "is cut short" if len(pairs) < 2 * m else "runs on"
        raise table.error(
            0, f"the file {cause}: {m:,} edges need {2 * m:,} entries, not {len(pairs):,}"
        )
    _require_symmetry(table, fields, pair_keys(pairs), weights, is_forward, is_backward)
    return Edges(n, pairs[~is_backward], weights[~is_backward] if step == 2 else None)


def _require_symmetry(
    table: Table,
    fields: np.ndarray,
    keys: np.ndarray,
    weights: np.ndarray,
    is_forward: np.ndarray,
    is_backward: np.ndarray,
) -> None:
    forward, backward = (
        np.flatnonzero(side)[np.lexsort((weights[side], keys[side]))]
        for side in (is_forward, is_backward)
    )
    shared = min(len(forward), len(backward))
    ahead = forward[:shared]
    back = backward[:shared]
    message = "neighbour {} does not list this vertex back, with the same weight"
    matches = (keys[ahead] == keys[back]) & (weights[ahead] == weights[back])
    table.require(matches, fields[np.where(keys[ahead] <= keys[back], ahead, back)], message)
    extra = np.concatenate([forward[shared:], backward[shared:]])
    table.require(np.zeros(len(extra), bool), fields[extra], message)
