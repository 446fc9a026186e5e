"""A transformer's states on disk, and their principal components."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from latticener.training.distillation.cache import Cache

# Each component is divided by this power of its variance. With 0, a few would drown the others
# out, and with a half, the faintest would count as much as they do.
_WHITENING = 0.25


class States:
    """The cached states of sentences. Each has one float32 scale, and then int8 [length, size]."""

    def __init__(self, cache: Cache, size: int) -> None:
        self._cache, self.size = cache, size

    @staticmethod
    def packed(states: np.ndarray) -> bytes:
        scale = np.abs(states).max(keepdims=True).astype("<f4") / 127
        return scale.tobytes() + np.rint(states / scale).astype(np.int8).tobytes()

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """The characters of all the sentences, end to end: float32 [rows, size]."""
        states, row = np.empty((sum(map(len, texts)), self.size), np.float32), 0
        for text in texts:
            packed = self._cache[text]
            steps = np.frombuffer(packed, np.int8, offset=4).reshape(len(text), self.size)
            np.multiply(steps, np.frombuffer(packed, "<f4", 1), out=states[row : row + len(text)])
            row += len(text)
        return states

    def recall(self, text: str) -> np.ndarray | None:
        return self([text]) if text in self._cache else None


def principal_axes(sample: np.ndarray, count: int) -> tuple[Tensor, Tensor]:
    """The centre [size] of `sample` [rows, size], and up to `count` axes [size, components].

    The components have a mean variance of 1.
    """
    states = torch.from_numpy(sample).double()
    variances, axes = torch.linalg.eigh(states.T.cov(correction=0))
    variances, axes = variances[-count:], axes[:, -count:]
    scales = variances.clamp(min=1e-6 * variances.max() + 1e-12) ** -_WHITENING
    axes = axes * scales / (variances * scales**2).mean().clamp(min=1e-12).sqrt()
    return states.mean(dim=0).float(), axes.float()
