"""Dropout by a hash of each element's place, so that no mask need be kept."""

import numpy as np

from latticener.ops.cpu.compiling import kernel


@kernel
def drop(values: np.ndarray, rate: float, seed: int, out: np.ndarray) -> None:
    """Fill the start of `out`. To go on along an array, add the place reached to its `seed`.

    The hash is MurmurHash3's finaliser. Casts keep it in 32 bits, which LLVM vectorises.
    """
    word = np.uint32
    threshold, scale = word(rate * 2**32), np.float32(1 / (1 - rate))
    for index in range(len(values)):
        noise = word(word(index) + word(seed))
        noise = word(word(noise ^ (noise >> word(16))) * word(0x85EBCA6B))
        noise = word(word(noise ^ (noise >> word(13))) * word(0xC2B2AE35))
        out[index] = values[index] * (scale if noise >= threshold else np.float32(0))
