"""Numbers that hold eight single-precision values, for compiled code that does the same small sums on many problems.

The compiler vectorises long loops by itself, but not the factoring of an 8 x 8 matrix. Written in lanes, that is done
for eight matrices at the price of one. Storage is a plain array from `lane_zeros`, whose last axis is the lanes.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, make_attribute_wrapper, models, overload, register_model
from numba.np.arrayobj import populate_array

from beamroom.numeric.compiling import numba_callable, numba_inner_loop

type Lanes = Any  # real or complex; it exists only in compiled code

LANES = 8
_BYTES = 4 * LANES
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(32), LANES)
_FUSED = ("contract",)  # and nothing that reorders, on which the series below depend
_LN2 = 0.6931471805599453


class _RealType(types.Type):
    def __init__(self) -> None:
        super().__init__("real_lanes")


class _ComplexType(types.Type):
    def __init__(self) -> None:
        super().__init__("complex_lanes")


_REAL = _RealType()
_COMPLEX = _ComplexType()


@register_model(_RealType)
class _RealModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


@register_model(_ComplexType)
class _ComplexModel(models.StructModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, [("real", _REAL), ("imag", _REAL)])


make_attribute_wrapper(_ComplexType, "real", "real")
make_attribute_wrapper(_ComplexType, "imag", "imag")


@numba_callable
def lane_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """Zeros of `shape` with the axis of lanes behind it, aligned as vector instructions need."""
    size = LANES
    for length in shape:
        size *= length
    spacious = np.zeros(size + LANES, np.float32)
    skipped = (-np.int64(spacious.ctypes.data) % _BYTES) // 4
    return spacious[skipped : skipped + size].reshape((*shape, LANES))


def _view(kind: Any, axes: int) -> Any:
    @intrinsic
    def view(_: Any, array: Any) -> Any:
        result = types.Array(kind, array.ndim - axes, "C")

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            source = context.make_array(array)(context, builder, arguments[0])
            target = context.make_array(result)(context, builder)
            populate_array(
                target,
                data=builder.bitcast(source.data, target.data.type),
                shape=cgutils.unpack_tuple(builder, source.shape)[:-axes],
                strides=cgutils.unpack_tuple(builder, source.strides)[:-axes],
                itemsize=_BYTES * axes,
                meminfo=None,  # the caller holds the storage
            )
            return target._getvalue()

        return (result(array), generate) if array.layout == "C" else None

    return view


real_lanes = _view(_REAL, 1)  # storage (..., LANES) as an array (...) of real lanes
complex_lanes = _view(_COMPLEX, 2)  # storage (..., 2, LANES) as an array (...) of complex lanes


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _REAL:
        return value
    scalar = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_VECTOR(ir.Undefined), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)([0] * LANES))


def _instruction(build: Callable[..., Any]) -> Any:
    """A function of two real lanes, of which either may be a plain number."""

    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return build(builder, *(_as_vector(context, builder, value, kind) for value, kind in pairs))

        return _REAL(left, right), generate

    return apply


def _call(builder: Any, name: str, value: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f32"), [value])


def _bits(builder: Any, value: Any) -> Any:
    return builder.bitcast(value, _INTEGERS)


def _times_power_of_two(builder: Any, value: Any, exponent: Any) -> Any:
    shifted = builder.shl(builder.fptosi(exponent, _INTEGERS), _INTEGERS([23] * LANES))
    return builder.bitcast(builder.add(_bits(builder, value), shifted), _VECTOR)


def _binades_over(builder: Any, value: Any, base: Any) -> Any:
    difference = builder.sub(_bits(builder, value), _bits(builder, base))
    return builder.sitofp(builder.ashr(difference, _INTEGERS([23] * LANES)), _VECTOR)


_add = _instruction(lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_subtract = _instruction(lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_multiply = _instruction(lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_divide = _instruction(lambda builder, a, b: builder.fdiv(a, b, flags=_FUSED))
_first = _instruction(lambda builder, a, _: a)
_root = _instruction(lambda builder, a, _: _call(builder, "sqrt", a))
_nearest = _instruction(lambda builder, a, _: _call(builder, "rint", a))
_scaled = _instruction(_times_power_of_two)
_binades = _instruction(_binades_over)
maximum = _instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
minimum = _instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def from_parts(_: Any, real: Any, imag: Any) -> Any:
    """Complex lanes, from real lanes or plain numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        number = cgutils.create_struct_proxy(_COMPLEX)(context, builder)
        number.real = _as_vector(context, builder, arguments[0], signature.args[0])
        number.imag = _as_vector(context, builder, arguments[1], signature.args[1])
        return number._getvalue()

    return _COMPLEX(real, imag), generate


def _operator(symbol: Any, real: Any, both_complex: Any = None, left_complex: Any = None) -> None:
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba compares this signature with the result's
        if a == _COMPLEX:
            return both_complex if b == _COMPLEX else left_complex
        if _REAL in (a, b) and b != _COMPLEX:
            return lambda a, b: real(a, b)
        return None

    for each in symbol:
        overload(each)(choose)


_operator((operator.add, operator.iadd), _add, lambda a, b: from_parts(a.real + b.real, a.imag + b.imag))
_operator((operator.sub, operator.isub), _subtract, lambda a, b: from_parts(a.real - b.real, a.imag - b.imag))
_operator((operator.truediv,), _divide)
_operator(
    (operator.mul, operator.imul),
    _multiply,
    lambda a, b: from_parts(a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real),
    lambda a, b: from_parts(a.real * b, a.imag * b),
)


@numba_inner_loop
def filled(number: float) -> Lanes:
    """The same real number in every lane."""
    return _first(number, 0.0)


@numba_inner_loop
def conjugate(z: Lanes) -> Lanes:
    return from_parts(z.real, z.imag * -1.0)


@numba_inner_loop
def times_conjugate(a: Lanes, b: Lanes) -> Lanes:
    """a conj(b)."""
    return from_parts(a.real * b.real + a.imag * b.imag, a.imag * b.real - a.real * b.imag)


@numba_inner_loop
def squared_size(z: Lanes) -> Lanes:
    return z.real * z.real + z.imag * z.imag


@numba_inner_loop
def sqrt(x: Lanes) -> Lanes:
    return _root(x, 0.0)


@numba_inner_loop
def exp(x: Lanes) -> Lanes:
    """For x between -30 and 30, to which it is clipped."""
    x = minimum(maximum(x, -30.0), 30.0)
    doublings = _nearest(x * (1 / _LN2), 0.0)
    rest = x - doublings * _LN2
    series = filled(1.0)
    for order in range(6, 0, -1):
        series = 1.0 + series * (rest * (1.0 / order))
    return _scaled(series, doublings)


@numba_inner_loop
def log1p(x: Lanes) -> Lanes:
    """log(1 + x), for x of 0 or more."""
    doublings = _binades(1.0 + x, 0.5**0.5)
    rest = _scaled(1.0 + x, 0.0 - doublings)
    unit = _scaled(1.0, 0.0 - doublings)
    ratio = (x * unit + (unit - 1.0)) / (rest + 1.0)  # rest - 1 would lose a small x
    series = filled(0.0)
    for order in range(7, 0, -2):  # of artanh
        series = 1.0 / order + series * (ratio * ratio)
    return 2.0 * ratio * series + doublings * _LN2


@numba_inner_loop
def phasor(angle: Lanes) -> Lanes:
    """exp(1j * angle)."""
    quarter = (angle - _nearest(angle * (0.5 / np.pi), 0.0) * (2 * np.pi)) * 0.25
    square = quarter * quarter
    cosine = filled(1.0)
    sine = filled(1.0)
    for order in range(8, 0, -2):
        cosine = 1.0 - cosine * (square * (1.0 / (order * (order - 1))))
        sine = 1.0 - sine * (square * (1.0 / (order * (order + 1))))
    root = from_parts(cosine, sine * quarter)
    half = root * root
    return half * half
