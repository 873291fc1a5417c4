"""The one line that `planted/problems/__init__.py` would have, and the toy's case for the tests.

Import it before `planted.specs`, which is built from the register.
"""

import toy
from planted.problems import PROBLEMS

PROBLEMS["toy"] = toy.PROBLEM


def pytest_configure():
    import cases
    import numpy as np
    import plain

    def count(instance, result):
        rows = zip(plain.rows_of(instance.data), instance.data.weights, strict=True)
        values = np.array(result.assignment)
        return {"margin": sum(np.sign(weight) * values[row].prod() for row, weight in rows)}

    cases.CASES["toy"] = cases.Case(
        easy=lambda _: cases.drawn("toy", n=50, readings=21, q=0.1),
        hard=lambda _: cases.drawn("toy", n=500, readings=3, q=0.4),
        from_graph=lambda solver, graph: cases.equations_from_graph("toy", solver, graph),
        count=count,
    )
