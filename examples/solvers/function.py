"""A solver as a Python function, beside `auto`: `python examples/solvers/function.py`."""

import numpy as np

import planted


def peel(instance):
    """Drop the vertex of least degree until a clique is left (Feige and Ron's first phase)."""
    matrix = instance.to_numpy()
    degrees = matrix.sum(axis=1)
    for left in range(instance.n, 0, -1):
        least = degrees.argmin()
        if degrees[least] == left - 1:
            return np.flatnonzero(np.isfinite(degrees))
        degrees -= matrix[least]
        degrees[least] = np.inf


result = planted.sweep(
    model={"problem": "clique", "n": 300},
    grid={"k": [10, 15, 20, 25, 30, 40]},
    solvers=["auto", peel],
    trials=30,
    seed=1,
)
for point in result.points:
    print(point.solver, point.params, f"{point.rate:.2f} ({point.low:.2f} to {point.high:.2f})")
result.save_plot("peel.pdf")
