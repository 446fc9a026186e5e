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
    max_of_lanes,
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
def minimum(x: Vector, y: Vector) -> Vector:
    """Keeps a NaN in `x`."""
    return if_less(y, x, y, x)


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
def tanh(x: Vector, rough: bool = False) -> Vector:
    return _scaled_tanh(x, 1.0, rough)


@inline
def sigmoid(x: Vector, rough: bool = False) -> Vector:
    return 0.5 + _scaled_tanh(x, 0.5, rough)


@inline
def _scaled_tanh(x: Vector, k: float, rough: bool) -> Vector:
    """k * tanh(k * x), as the nearest ratio of polynomials. A `rough` one is within 0.0008."""
    limit, q = (4.4 if rough else 8.0) / k, k * k
    x = minimum(maximum(x, -limit), limit)
    s = x * x
    if rough:  # With `k` in the coefficients, it costs nothing.
        above = 0.998160002 * q + s * (0.0789554259 * q * q)
        return x * above / (1 + s * (0.407832449 * q + s * (0.00595076145 * q * q)))
    s *= q
    above = 0.999999362 + s * (0.129136391 + s * (2.93882546e-3 + s * 1.13102019e-5))
    below = 1 + s * (0.462467378 + s * (2.37638176e-2 + s * (2.37028167e-4 + s * 2.42383475e-7)))
    return q * x * above / below


@inline
def exp_of_gate(x: Vector) -> Vector:
    """For x from 0 to 1, by the polynomial that meets it at Chebyshev's nodes."""
    upper = 0.170312055 + x * (0.0349035112 + x * 0.0138624969)
    return 0.99999895 + x * (1.00007546 + x * (0.49912814 + x * upper))


@inline
def largest(row: np.ndarray, at_least: float) -> float:
    peaks = vector(at_least)
    for u in lanes(len(row)):
        peaks = maximum(peaks, row[u])
    return max_of_lanes(peaks)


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
