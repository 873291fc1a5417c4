"""Solvers such as users bring, for the tests of every interface."""

import numpy as np

CLIQUE = {"problem": "clique", "n": 120}
SWEEP = {"model": CLIQUE, "grid": {"k": [8, 36, 70]}, "trials": 6, "seed": 3}

# The same answer as `by_degree`, from a DIMACS file.
AWK = """awk '$1 == "e" {d[$2]++; d[$3]++} END {for (v in d) print d[v], v}'"""
SCRIPT = f'#!/bin/sh\n{AWK} "$1" | sort -k1,1nr -k2,2n | head -n "$2" | cut -d\' \' -f2\n'


def by_degree(instance):
    return np.argsort(-instance.to_numpy().sum(axis=1), kind="stable")[: instance.params["k"]]


def degree_line(folder):
    (script := folder / "by degree.sh").write_text(SCRIPT)
    script.chmod(0o755)
    return f"'{script}' {{file}} {{k}}"
