"""The one vector layer: 512-bit values of integer lanes, for use inside kernels.

It emits only portable LLVM instructions, which become one AVX-512 operation, two of AVX2 or four
of SSE or NEON. The width is the same everywhere, so that a seed gives the same answer on any CPU.

A vector takes its lane type from the array that it is loaded from. `+ - * & | ^ << >> ~` work lane
by lane, and a plain integer on the right is spread over the lanes. Offsets count elements from the
start of the array, whatever its shape, and nothing checks them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from planted.kernels.compiler import primitive

BYTES = 64
WORDS = 8
BITS = 512

Vector: TypeAlias = Any
_Definition: TypeAlias = tuple[Any, Callable[..., Any]]  # a signature, and what emits its code
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


def aligned_zeros(shape: int | tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line: a load that straddles two lines costs double."""
    size = (shape if isinstance(shape, int) else math.prod(shape)) * np.dtype(dtype).itemsize
    raw = np.zeros(size + BYTES, np.uint8)
    skip = -raw.__array_interface__["data"][0] % BYTES
    return raw[skip : skip + size].view(dtype).reshape(shape)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any) -> None:
        self.lane = lane
        super().__init__(name=f"Vector({lane})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _VectorType) -> None:
        width = kind.lane.bitwidth
        super().__init__(manager, kind, ir.VectorType(ir.IntType(width), BITS // width))


def _spread(context: Any, builder: Any, value: Any, kind: Any, vector: _VectorType) -> Any:
    if isinstance(kind, _VectorType):
        return value
    layout = context.get_value_type(vector)
    lane = context.cast(builder, value, kind, vector.lane)
    first = builder.insert_element(layout(ir.Undefined), lane, _INT32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT32, layout.count)(None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    data = arguments[0]
    if isinstance(kind, types.Array):
        data = context.make_array(kind)(context, builder, data).data
    layout = context.get_value_type(_VectorType(kind.dtype))
    return builder.bitcast(builder.gep(data, [arguments[1]]), layout.as_pointer())


def _call(builder: Any, name: str, result: Any, vector: Any) -> Any:
    name = f"llvm.{name}.v{vector.type.count}i{vector.type.element.width}"
    kind = ir.FunctionType(result, [vector.type])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [vector])


@primitive
def load(_: Any, array: Any, offset: Any) -> _Definition:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _VectorType(array.dtype)(array, types.int64), emit


@primitive
def store(_: Any, array: Any, offset: Any, vector: Any) -> _Definition:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.none(array, types.int64, _VectorType(array.dtype)), emit


@primitive
def splat(_: Any, array: Any, value: Any) -> _Definition:
    """`value` in every lane of a vector of the array's type."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(context, builder, arguments[1], signature.args[1], signature.return_type)

    return _VectorType(array.dtype)(array, types.unliteral(value)), emit


@primitive
def registers(_: Any, count: Any) -> _Definition:
    """Room on the stack for a constant number of word vectors, which unrolled loops keep in
    registers."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = ir.ArrayType(ir.VectorType(_INT64, WORDS), count.literal_value)
        return builder.bitcast(cgutils.alloca_once(builder, room), _INT64.as_pointer())

    return types.CPointer(types.uint64)(count), emit


@primitive
def greater(_: Any, left: Any, right: Any) -> _Definition:
    """All ones in the lanes where left > right as signed numbers, and zero in the rest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sext(builder.icmp_signed(">", *arguments), arguments[0].type)

    return left(left, left), emit


@primitive
def nonzero_lanes(_: Any, vector: Any) -> _Definition:
    """A word whose bit i says whether lane i is not zero."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        layout = arguments[0].type
        flags = builder.icmp_unsigned("!=", arguments[0], layout(None))
        return builder.zext(builder.bitcast(flags, ir.IntType(layout.count)), _INT64)

    return types.uint64(vector), emit


@primitive
def lane_sum(_: Any, vector: Any) -> _Definition:
    """The sum of a vector of words."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.add", _INT64, arguments[0])

    return types.int64(vector), emit


@primitive
def lane_max(_: Any, vector: Any) -> _Definition:
    """The largest lane, as a signed number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.smax", arguments[0].type.element, arguments[0])

    return vector.lane(vector), emit


@primitive
def popcount(_: Any, value: Any) -> _Definition:
    """The number of set bits in a word, or in each lane of a vector."""
    is_vector = isinstance(value, _VectorType)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (bits,) = arguments
        return _call(builder, "ctpop", bits.type, bits) if is_vector else builder.ctpop(bits)

    return (value(value) if is_vector else types.int64(types.uint64)), emit


@primitive
def lowest_bit(_: Any, word: Any) -> _Definition:
    """The position of a word's lowest set bit, or 64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), emit


def _define_operator(instruction: str, *symbols: Callable[..., Any]) -> None:
    def typer(left: Any, right: Any) -> Any:
        fits = isinstance(left, _VectorType) and (right == left or isinstance(right, types.Integer))
        return left if fits else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        right = _spread(context, builder, arguments[1], signature.args[1], signature.args[0])
        return getattr(builder, instruction)(arguments[0], right)

    for symbol in symbols:
        type_callable(symbol)(lambda _: typer)
        lower_builtin(symbol, _VectorType, _VectorType)(emit)
        lower_builtin(symbol, _VectorType, types.Integer)(emit)


_define_operator("add", operator.add, operator.iadd)
_define_operator("sub", operator.sub, operator.isub)
_define_operator("mul", operator.mul)
_define_operator("and_", operator.and_, operator.iand)
_define_operator("or_", operator.or_, operator.ior)
_define_operator("xor", operator.xor, operator.ixor)
_define_operator("shl", operator.lshift)
_define_operator("lshr", operator.rshift)


def _type_invert(vector: Any) -> Any:
    return vector if isinstance(vector, _VectorType) else None


def _emit_invert(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.not_(arguments[0])


type_callable(operator.invert)(lambda _: _type_invert)
lower_builtin(operator.invert, _VectorType)(_emit_invert)
