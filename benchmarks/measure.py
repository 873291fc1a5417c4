"""Timing, and instances that tell a solver nothing."""

import dataclasses
import functools
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import sparse

import planted


def timed(call, repeats=1):
    """The least seconds over the repeats, and the last result."""
    least = float("inf")
    for _ in range(repeats):
        began = time.perf_counter()
        result = call()
        least = min(least, time.perf_counter() - began)
    return least, result


def span(seconds):
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def untold(seed=1, **model):
    return dataclasses.replace(planted.generate(**model, seed=seed), model=None)


def overlap(scores, truth):
    return abs(float(np.where(np.asarray(scores) > 0, 1, -1) @ truth)) / len(truth)


def matrix_of(n, pairs, weights=None):
    values = np.ones(len(pairs), np.float32) if weights is None else weights.astype(np.float32)
    upper = sparse.coo_matrix((values, tuple(pairs.T)), (n, n)).tocsr()
    return upper + upper.T


def edge_text(rows):
    return (("%d %d\n" * len(rows)) % tuple(rows.ravel().tolist())).encode()


def on_fresh_seeds(call, count, *arguments):
    """`call(*arguments, seed)` for so many new seeds, one at a time on each core."""
    seeds = np.random.default_rng().integers(2**53, size=count).tolist()
    with ProcessPoolExecutor(os.cpu_count(), multiprocessing.get_context("fork")) as pool:
        return list(pool.map(functools.partial(call, *arguments), seeds))
