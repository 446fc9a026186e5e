"""Elementary functions on vectors, to float32 rounding, and loops over whole rows."""

import math

import numpy as np

from latticener.ops.cpu.compiling import inline
from latticener.ops.cpu.simd import (
    FRACTION_BITS,
    Vector,
    if_less,
    lanes,
    lower_bits,
    or_bits,
    raise_bits,
    vector,
)

_LN2 = math.log(2)
_EXPONENT_BIAS = 127
# Floats of this size are whole numbers, whose value stands in their lowest bits.
_WHOLE = 2.0**FRACTION_BITS
# Far enough out to vanish beside 1, and near enough that a product of two is no slow denormal.
_EXP_LIMIT = 40.0


@inline
def maximum(x: Vector, y: Vector) -> Vector:
    """Keeps a NaN in `x`."""
    return if_less(x, y, y, x)


@inline
def exp_in_range(x: Vector) -> Vector:
    """e^x = 2^n * e^r, where n is whole and r is small enough for a short Taylor series."""
    biased = x * (1 / _LN2) + (_WHOLE + _EXPONENT_BIAS)
    r = x - (biased - (_WHOLE + _EXPONENT_BIAS)) * _LN2
    series = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720))))))
    return series * raise_bits(biased)


@inline
def exp(x: Vector) -> Vector:
    """For x up to 88. Exactly 0 below -40."""
    return if_less(x, -_EXP_LIMIT, 0.0, exp_in_range(maximum(x, -_EXP_LIMIT)))


@inline
def log(x: Vector) -> Vector:
    """For x of 1 or more. With x = 2^n * m, log m is a short series in (m - 1) / (m + 1)."""
    exponent = lower_bits(x * math.sqrt(2))
    n = or_bits(exponent, _WHOLE) - (_WHOLE + _EXPONENT_BIAS)
    power = raise_bits(exponent)
    s = (x - power) / (x + power)
    square = s * s
    return n * _LN2 + s * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@inline
def sigmoid(x: Vector) -> Vector:
    negated = maximum(0 - maximum(x, -_EXP_LIMIT), -_EXP_LIMIT)
    return 1 / (1 + exp_in_range(negated))


@inline
def tanh(x: Vector) -> Vector:
    return 2 * sigmoid(2 * x) - 1


@inline
def copy(source: np.ndarray, target: np.ndarray) -> None:
    """Fill the start of `target`."""
    for u in lanes(len(source)):
        target[u] = source[u]


@inline
def add(source: np.ndarray, target: np.ndarray) -> None:
    for u in lanes(len(source)):
        target[u] += source[u]


@inline
def clear(target: np.ndarray) -> None:
    for u in lanes(len(target)):
        target[u] = vector(0)
