"""How kernels are compiled and cached.

A kernel is compiled, or read from the cache, when its module is imported, for the types that its
annotations name. So no solve ever spends its time limit in the compiler.

numba notices only changes to a kernel's own file. A kernel may therefore call helpers from its own
file or from this package, whose text names the cache folder, and no others.
"""

import functools
import hashlib
import os
import sys
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_OPTIONS = {"nogil": True, "error_model": "numpy"}


@functools.cache
def cache_folder() -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    root = Path(os.environ.get("PLANTED_CACHE_DIR") or home / "planted")
    shared = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return root / hashlib.sha256(shared).hexdigest()[:12]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause, once, when the cache turns out to be cold."""

    announced = False

    def on_start(self, _: object) -> None:
        if not self.announced:
            self.announced = True
            print(f"Compiling kernels, once, into {cache_folder()} ...", file=sys.stderr)

    def on_end(self, _: object) -> None:
        pass


_ANNOUNCER = _Announcer()


def _numba_type(hint: Any, chosen: Any) -> Any:
    if isinstance(hint, TypeVar):
        return _numba_type(chosen, None)
    if hint in _SCALARS:
        return _SCALARS[hint]
    if typing.get_origin(hint) is None:  # a NamedTuple
        fields = typing.get_type_hints(hint, include_extras=True).values()
        return numba.types.BaseTuple.from_types([_numba_type(f, chosen) for f in fields], hint)
    mark = None
    if typing.get_origin(hint) is typing.Annotated:
        hint, mark = typing.get_args(hint)
    scalar = typing.get_args(hint)[-1]
    (scalar,) = typing.get_args(scalar) or (scalar,)  # numpy may wrap it as dtype[scalar]
    element = numba.from_dtype(np.dtype(scalar))
    return numba.types.Array(element, 2 if mark == 2 else 1, "C", readonly=mark == "readonly")


def _compile(function: Function, *, fastmath: bool) -> Function:
    hints = typing.get_type_hints(function, include_extras=True)
    del hints["return"]
    variants = next((h.__constraints__ for h in hints.values() if isinstance(h, TypeVar)), [None])
    signatures = [tuple(_numba_type(h, chosen) for h in hints.values()) for chosen in variants]
    # The setting is read here and now; the rest of the process keeps its own.
    previous = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_folder())
    try:
        with event.install_listener("numba:compile", _ANNOUNCER):
            compiler = numba.njit(signatures, cache=True, fastmath=fastmath, **_OPTIONS)
            return cast(Function, compiler(function))
    finally:
        numba.config.CACHE_DIR = previous


def kernel(function: Function) -> Function:
    """Compile with exact IEEE arithmetic. The kernel runs without the interpreter's lock."""
    return _compile(function, fastmath=False)


def fast_kernel(function: Function) -> Function:
    """As `kernel`, but the compiler may reorder floating-point sums to vectorise them."""
    return _compile(function, fastmath=True)


def helper(function: Function) -> Function:
    """A function that only kernels call; it is inlined, and takes any types.

    It neither allocates nor returns an array, and so need not count references in inner loops.
    """
    return cast(Function, numba.njit(forceinline=True, _nrt=False, **_OPTIONS)(function))


def primitive(definition: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM's own instructions, for kernels to call."""
    return cast(Callable[..., Any], numba.extending.intrinsic(prefer_literal=True)(definition))
