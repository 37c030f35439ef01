"""Vectors of 32 16-bit integers for compiled code. LLVM maps them to whatever the processor has."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function

from taxbench.sequences.compiling import compiled

intrinsic: Any = extending.intrinsic

WIDTH = 32
_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)
_LANE = ir.IntType(32)


class _Lanes(types.Type):
    pass


@extending.register_model(_Lanes)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


_LANES = _Lanes("Lanes")


@compiled
def vectors(count: int) -> np.ndarray:
    """Room for vectors, not cleared. Each fills one cache line, which doubles the speed of storing it."""
    room = np.empty((count + 1) * WIDTH, np.int16)
    start = -np.int64(room.ctypes.data) % (2 * WIDTH) // 2
    return room[start : start + count * WIDTH].reshape(count, WIDTH)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _VECTOR.as_pointer()), [args[1]])


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """Vector number `row` of a contiguous int16 array. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=2)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, row: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=2)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def fill(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], _LANE(0))
        return builder.shuffle_vector(first, first, ir.VectorType(_LANE, WIDTH)(None))

    return _LANES(types.int16), emit


@intrinsic
def add(_: Any, left: Any, right: Any) -> Any:
    return _LANES(left, right), lambda context, builder, signature, args: builder.add(*args)


@intrinsic
def larger(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *args), *args)

    return _LANES(left, right), emit


@intrinsic
def add_where(_: Any, vector: Any, bits: Any, term: Any) -> Any:
    """Add `term` in the lanes whose bit is set."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.bitcast(args[1], ir.VectorType(ir.IntType(1), WIDTH))
        return builder.select(chosen, builder.add(args[0], args[2]), args[0])

    return _LANES(vector, types.uint32, term), emit


@intrinsic
def if_equal(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.icmp_signed("==", *args[:2]), *args[2:])

    return _LANES(left, right, then, otherwise), emit


@intrinsic
def highest(_: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(_VECTOR.element, [_VECTOR])
        return builder.call(
            get_or_insert_function(builder.module, kind, "llvm.vector.reduce.smax.v32i16"), args
        )

    return types.int16(vector), emit


@intrinsic
def first_equal(_: Any, left: Any, right: Any) -> Any:
    """The first lane in which two vectors agree, or WIDTH."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(builder.bitcast(builder.icmp_signed("==", *args), _LANE), ir.IntType(1)(0))

    return types.int32(left, right), emit


@intrinsic
def eight_bytes(_: Any, array: Any, start: Any) -> Any:
    """Bytes of a contiguous array as one number, the first lowest. Bounds are not checked."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.load(
            builder.bitcast(builder.gep(data, [args[1]]), ir.IntType(64).as_pointer()), align=1
        )

    return types.int64(array, types.intp), emit


@intrinsic
def bits_below(_: Any, left: Any, right: Any) -> Any:
    """A bit for each lane in which the first vector is the smaller."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("<", *args), _LANE)

    return types.uint32(left, right), emit


@intrinsic
def count_bits(_: Any, bits: Any) -> Any:
    return types.int32(types.uint32), lambda context, builder, signature, args: builder.ctpop(*args)
