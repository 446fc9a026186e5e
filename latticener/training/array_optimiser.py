"""The twin of `optimiser` for a CPU. Its cost follows the batch, and not the tables' sizes."""

import math

import numpy as np
from torch import Tensor, nn

from latticener.config.train import TrainConfig
from latticener.files.storage import Arrays, prefixed, under
from latticener.ops import rows
from latticener.ops.cpu.threads import in_parallel
from latticener.training.optimiser import BETAS, EPSILON, PRETRAINED, own_tables

# Threads would spend longer on passing the GIL about than on fewer weights than this.
_WORTH_THREADS = 4_000_000


class ArrayOptimiser:
    """For float32 weights. The embedder's tables are made to give sparse gradients."""

    def __init__(self, network: nn.Module, config: TrainConfig) -> None:
        self._clip, tables = config.clip, own_tables(network)
        for table in tables.values():
            table.sparse = True
        self._parts = {
            name: (_Table if name.removesuffix(".weight") in tables else _Dense)(weights, config)
            for name, weights in network.named_parameters()
            if weights.requires_grad
        }

    def step(self, learning_rate: float, transformer_rate: float = 0.0, scale: float = 1.0) -> None:
        """Use up the gradients, times `scale`."""
        jobs = [
            (own, *own.take(), transformer_rate if name.startswith(PRETRAINED) else learning_rate)
            for name, own in self._parts.items()
            if own.weights.grad is not None
        ]
        gradients = [gradient for _, _, gradient, _ in jobs]
        each = in_parallel if sum(own.size for own in gradients) > _WORTH_THREADS else map
        if self._clip and (squares := sum(each(rows.sum_of_squares, gradients))):
            scale = min(self._clip / math.sqrt(squares), scale)
        list(each(lambda job: job[0].update(*job[1:], scale), jobs))

    def state(self) -> Arrays:
        """As `Optimiser` has it."""
        states = (prefixed(name, own.state()) for name, own in self._parts.items())
        return {key: array for state in states for key, array in state.items()}

    def restore(self, state: Arrays) -> None:
        for name, own in self._parts.items():
            if fields := under(name, state):
                own.restore(fields)


class _Dense:
    """A parameter as a matrix, and for Adam its two moments."""

    fields: tuple[str, str, str] = "exp_avg", "exp_avg_sq", "step"

    def __init__(self, weights: Tensor, config: TrainConfig) -> None:
        weights.data = weights.data.contiguous()
        self.weights, self._config, self._steps = weights, config, 0
        matrix = weights.data.numpy().reshape(-1, max([1, *weights.shape[-1:]]))
        moments = [np.zeros_like(matrix) for _ in range(2) if config.optimiser == "adamw"]
        self._arrays, self._rows = (matrix, *moments), np.arange(len(matrix))

    def take(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows that have a gradient, and that gradient."""
        gradient, self.weights.grad = self.weights.grad, None
        assert gradient is not None
        return self._rows, gradient.numpy().reshape(self._arrays[0].shape)

    def update(self, used: np.ndarray, gradient: np.ndarray, rate: float, scale: float) -> None:
        self._steps += 1
        warmth = math.sqrt(1 - BETAS[1] ** self._steps)
        rate, kept, epsilon = self._terms(rate, warmth)
        if len(self._arrays) == 1:
            rows.descend(self._arrays[0], used, gradient, rate * scale, kept)
        else:
            rate *= warmth / (1 - BETAS[0] ** self._steps)
            rows.adam(self._arrays, used, gradient, rate, kept, scale, BETAS, epsilon)

    def _terms(self, rate: float, warmth: float) -> tuple[float, float, float]:
        """Its own rate, the share that weight decay leaves, and Adam's epsilon."""
        return rate, 1 - rate * self._config.weight_decay, EPSILON * warmth

    def _count(self) -> np.ndarray | None:
        return np.array(self._steps, np.float32) if self._steps else None

    def state(self) -> Arrays:
        moments = [own.reshape(self.weights.shape) for own in self._arrays[1:]]
        if not moments or (count := self._count()) is None:
            return {}
        return dict(zip(self.fields, [*moments, count], strict=True))

    def restore(self, state: Arrays) -> None:
        *moments, count = map(state.__getitem__, self.fields)
        self._steps = int(count.item())
        for own, saved in zip(self._arrays[1:], moments, strict=True):
            own[:] = saved.reshape(own.shape)


class _Table(_Dense):
    """A row that a batch did not use is left alone, moments and all. `_rows` is only scratch."""

    fields = "mean", "square", "count"

    def take(self) -> tuple[np.ndarray, np.ndarray]:
        gradient, self.weights.grad = self.weights.grad, None
        assert gradient is not None
        gradient = gradient if gradient.is_sparse else gradient.to_sparse(1)
        ids, values = gradient._indices().numpy()[0], gradient._values().numpy()
        return rows.sum_repeats(np.ascontiguousarray(ids), np.ascontiguousarray(values), self._rows)

    def _terms(self, rate: float, warmth: float) -> tuple[float, float, float]:
        return rate * self._config.embedding_rate, 1.0, EPSILON

    def _count(self) -> np.ndarray:
        return np.array(self._steps, np.int64)
