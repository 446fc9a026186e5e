"""What both kernels are built from. A *tile* is [lanes, units]: one hidden vector for each lane.

`live` is [lanes, 1], and says which lanes have work. The others read zeros and write nothing.
"""

from typing import NamedTuple

import triton
import triton.language as tl
from torch import Tensor, nn

WARPS = 8
WEIGHTS_PER_LOAD = 4  # 16 bytes
# About as many programs as a large GPU has multiprocessors. Past that, programs would only compete
# for the same weights, so each takes several sentences and shares its loads among them.
SPARE_PROGRAMS = 128
MAX_LANES = 4
UNROLL = tl.constexpr(4)  # keeps several loads in flight, which hides their latency


class Tiling(NamedTuple):
    """The sizes that a kernel is compiled for.

    Attributes:
        hidden: the model's width.
        units: that width, rounded up to a power of two.
        lanes: how many sentences a program advances together.
        depth: how many rows of a weight matrix a product takes at once.
    """

    hidden: tl.constexpr
    units: tl.constexpr
    lanes: tl.constexpr
    depth: tl.constexpr


def choose_tiling(hidden: int, readings: int) -> Tiling:
    """The tiling for `readings` = sentences * directions. Each width has two at most."""
    units = max(triton.next_power_of_2(hidden), 32)
    # How many rows of `units` numbers the threads cover with one load each.
    rows = 32 * WARPS * WEIGHTS_PER_LOAD // units
    lanes = min(rows, MAX_LANES) if readings > SPARE_PROGRAMS else 1
    return Tiling(*map(tl.constexpr, (hidden, units, lanes, max(rows, WEIGHTS_PER_LOAD))))


def interleave(squares: Tensor, tiling: Tiling) -> Tensor:
    """Lay matrices [count, in, out] out for the products, as [count, in / depth, out, depth].

    Threads then load neighbouring addresses, and yet each holds one column. So a column's sum
    stays within a warp, and needs neither shared memory nor a barrier.
    """
    depth = tiling.depth.value
    padded = nn.functional.pad(squares, (0, 0, 0, -tiling.hidden.value % depth))
    return padded.unflatten(1, (-1, depth)).mT.contiguous()


@triton.jit
def load(rows: tl.tensor, live: tl.tensor, tiling: Tiling) -> tl.tensor:
    """The tile whose rows start at the pointers `rows` [lanes, 1]."""
    unit = tl.arange(0, tiling.units)[None, :]
    return tl.load(rows + unit, live & (unit < tiling.hidden), other=0.0)


@triton.jit
def store(rows: tl.tensor, tile: tl.tensor, live: tl.tensor, tiling: Tiling) -> None:
    unit = tl.arange(0, tiling.units)[None, :]
    tl.store(rows + unit, tile, live & (unit < tiling.hidden))


@triton.jit
def tanh(x: tl.tensor) -> tl.tensor:
    return 2 * tl.sigmoid(2 * x) - 1


@triton.jit
def square(squares: tl.tensor, index: tl.tensor, tiling: Tiling) -> tl.tensor:
    """Where one of the interleaved matrices starts."""
    rows: tl.constexpr = (tiling.hidden + tiling.depth - 1) // tiling.depth * tiling.depth
    return squares + index * rows * tiling.hidden


@triton.jit
def _entries(vectors: tl.tensor, first: tl.tensor, live: tl.tensor, tiling: Tiling) -> tl.tensor:
    """[lanes, 1, depth]: each lane's vector, from entry `first` on."""
    entry = first + tl.arange(0, tiling.depth)[None, None, :]
    inside = live[:, :, None] & (entry < tiling.hidden)
    return tl.load(vectors[:, :, None] + entry, inside, other=0.0)


@triton.jit
def _rows(matrix: tl.tensor, first: tl.tensor, tiling: Tiling) -> tl.tensor:
    """[1, units, depth]: an interleaved matrix, from row `first` on."""
    unit = tl.arange(0, tiling.units)[None, :, None]
    place = first * tiling.hidden + unit * tiling.depth + tl.arange(0, tiling.depth)[None, None, :]
    return tl.load(matrix + place, unit < tiling.hidden, other=0.0)


@triton.jit
def product(
    vectors: tl.tensor, matrices: tl.tensor, count: tl.constexpr, live: tl.tensor, tiling: Tiling
) -> tl.tensor:
    """[lanes, count * hidden] in memory, times `count` matrices one above the other."""
    sums = tl.zeros([tiling.lanes, tiling.units, tiling.depth], tl.float32)
    for first in tl.range(0, tiling.hidden, tiling.depth, loop_unroll_factor=UNROLL):
        for part in tl.static_range(count):
            entries = _entries(vectors + part * tiling.hidden, first, live, tiling)
            sums += entries * _rows(square(matrices, part, tiling), first, tiling)
    return tl.sum(sums, axis=2)


@triton.jit
def gate_products(
    vectors: tl.tensor, matrices: tl.tensor, live: tl.tensor, tiling: Tiling
) -> tl.tuple:
    """[lanes, hidden] in memory, times three matrices side by side: a tile for each."""
    left = tl.zeros([tiling.lanes, tiling.units, tiling.depth], tl.float32)
    middle, right = left, left
    for first in tl.range(0, tiling.hidden, tiling.depth, loop_unroll_factor=UNROLL):
        entries = _entries(vectors, first, live, tiling)
        left += entries * _rows(matrices, first, tiling)
        middle += entries * _rows(square(matrices, 1, tiling), first, tiling)
        right += entries * _rows(square(matrices, 2, tiling), first, tiling)
    return tl.sum(left, axis=2), tl.sum(middle, axis=2), tl.sum(right, axis=2)
