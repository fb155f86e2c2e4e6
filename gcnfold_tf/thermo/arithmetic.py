"""Two kinds of number for Numba code, both with `+` and `*`.

`Lanes` are 64 bytes of neighbouring floats, computed at once. The partition function's rows are
too short for the compiler's own vectorisation to pay.

A `Log` is a non-negative number kept as its logarithm: slow, and never out of range. Its lanes are
single numbers. Code written with the functions below runs on tables of either kind.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typeconv import Conversion
from numba.extending import intrinsic, lower_cast, models, overload, register_model

from gcnfold_tf.compiling import FAST_MATH


class _Number(types.Type):
    """A type to which plain numbers convert."""

    def can_convert_from(self, context: Any, other: types.Type) -> Conversion | None:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


class Lanes(_Number):
    """Numba's type for a vector of floats."""

    def __init__(self, dtype: types.Float) -> None:
        self.element = dtype
        self.width = 512 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


class Log(_Number):
    """Numba's type for a number kept as its logarithm."""

    def __init__(self) -> None:
        super().__init__("Log")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        element = manager.lookup(kind.element).get_value_type()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


@register_model(Log)
class _LogModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Log) -> None:
        super().__init__(manager, kind, ir.DoubleType())


@lower_cast(types.Number, Lanes)
def _broadcast(context: Any, builder: Any, source: types.Type, kind: Lanes, value: Any) -> Any:
    blank = context.get_value_type(kind)(ir.Undefined)
    element = context.cast(builder, value, source, kind.element)
    first = builder.insert_element(blank, element, cgutils.int32_t(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(cgutils.int32_t, kind.width)(None))


def _call(context: Any, builder: Any, function: Callable[..., float], *values: Any) -> Any:
    signature = types.float64(*[types.float64] * len(values))
    return context.compile_internal(builder, function, signature, values)


@lower_cast(types.Number, Log)
def _logarithm(context: Any, builder: Any, source: types.Type, kind: Log, value: Any) -> Any:
    number = context.cast(builder, value, source, types.float64)
    return builder.call(builder.module.declare_intrinsic("llvm.log", [number.type]), [number])


def _log_sum(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high + math.log1p(math.exp(low - high)) if low > high - 40 else high


def _exponential(x: float) -> float:
    return math.exp(max(x, -700.0) if x > -math.inf else x)


def _define(operators: list[Any], instruction: str, on_logs: Callable[..., float]) -> None:
    @intrinsic
    def apply(typing: Any, a: types.Type, b: types.Type) -> Any:
        kind = a if isinstance(a, _Number) else b

        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            if isinstance(kind, Log):
                return _call(context, builder, on_logs, *values)
            return getattr(builder, instruction)(*values, flags=FAST_MATH)

        return kind(kind, kind), generate

    def choose(a, b):  # type: ignore[no-untyped-def]  # Numba wants the lambda's signature
        if isinstance(a, _Number) or isinstance(b, _Number):
            return lambda a, b: apply(a, b)
        return None

    for each in operators:
        overload(each)(choose)


_define([operator.add, operator.iadd], "fadd", _log_sum)
_define([operator.mul, operator.imul], "fmul", lambda a, b: a + b)
_define([operator.truediv], "fdiv", lambda a, b: a - b)


def _lanes_of(table: types.Array) -> _Number:
    return table.dtype if isinstance(table.dtype, Log) else Lanes(table.dtype)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    table = signature.args[0]
    array = context.make_array(table)(context, builder, values[0])
    places = cgutils.unpack_tuple(builder, values[1]) if table.ndim > 1 else [values[1]]
    pointer = cgutils.get_item_pointer(context, builder, table, array, places)
    return builder.bitcast(pointer, context.get_value_type(_lanes_of(table)).as_pointer())


def _index_of(table: types.Array) -> types.Type:
    return types.UniTuple(types.intp, table.ndim) if table.ndim > 1 else types.intp


@intrinsic
def lanes(typing: Any, table: types.Array, index: types.Type) -> Any:
    """`lanes(table, index)` reads `table[index]` and the cells after it, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return _lanes_of(table)(table, _index_of(table)), generate


@intrinsic
def store(typing: Any, table: types.Array, index: types.Type, value: types.Type) -> Any:
    """`store(table, index, value)` writes where `lanes` reads."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(table, _index_of(table), _lanes_of(table)), generate


@intrinsic
def lane_count(typing: Any, table: types.Array) -> Any:
    """`lane_count(table)` is the number of cells that `lanes` reads."""
    count = getattr(_lanes_of(table), "width", 1)
    return types.intp(table), lambda context, *_: context.get_constant(types.intp, count)


@intrinsic
def zero_lanes(typing: Any, table: types.Array) -> Any:
    """`zero_lanes(table)` is a start for sums of the table's lanes."""
    kind = _lanes_of(table)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, ir.DoubleType()(0), types.float64, kind)

    return kind(table), generate


@intrinsic
def lane_sum(typing: Any, value: _Number) -> Any:
    """`lane_sum(value)` adds the lanes together."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(value, Log):
            return values[0]
        name = f"llvm.vector.reduce.fadd.v{value.width}f{value.element.bitwidth}"
        element = values[0].type.element
        reduce = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(element, [element, values[0].type]), name
        )
        return builder.call(reduce, [element(0), values[0]], fastmath=FAST_MATH)

    return (value if isinstance(value, Log) else value.element)(value), generate


@intrinsic
def plain(typing: Any, value: types.Type) -> Any:
    """`plain(value)` is a float or a `Log` as a float64, which is 0 for zero alone."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if isinstance(value, Log):
            return _call(context, builder, _exponential, *values)
        return context.cast(builder, values[0], value, types.float64)

    return types.float64(value), generate


@intrinsic
def as_logs(typing: Any, table: types.Array) -> Any:
    """`as_logs(table)` views a float64 array of logarithms as an array of `Log`."""
    kind = table.copy(dtype=Log())

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.nrt.incref(builder, kind, values[0])
        return values[0]

    return kind(table), generate


def zeros(like: Any, shape: Any) -> Any:
    """A table of zeros of the same kind of number as the table `like`."""
    return np.zeros(shape, like.dtype)


@overload(zeros, strict=False)
def _zeros(like: types.Array, shape: types.Type) -> Any:
    if isinstance(like.dtype, Log):
        return lambda like, shape: as_logs(np.full(shape, -np.inf))
    return zeros
