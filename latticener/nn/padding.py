"""Modules take a batch packed or padded, and answer in kind."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from torch import Tensor

from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import offsets_of
from latticener.ops.tensors import pack, pad


@dataclass(frozen=True)
class Padding:
    """Where a batch's sentences stand in a tensor. `time` is None if it is packed."""

    offsets: np.ndarray
    time: int | None

    @classmethod
    def of(cls, name: str, tensor: Tensor, width: int, lengths: ArrayLike | Lattice | None) -> Self:
        """Check a tensor of [rows, width] or [batch, time, width].

        With no `lengths`, packed rows are one sentence, and every padded sentence is full.
        """
        if tensor.dim() not in (2, 3) or tensor.shape[-1] != width:
            shapes = f"[rows, {width}] or [batch, time, {width}]"
            raise ValueError(f"{name} must be {shapes}, not {list(tensor.shape)}")
        time = tensor.shape[1] if tensor.dim() == 3 else None
        if lengths is None:
            lengths = [len(tensor)] if time is None else [time] * len(tensor)
        offsets = lengths.offsets if isinstance(lengths, Lattice) else offsets_of(lengths)
        if time is None and len(tensor) != offsets[-1]:
            raise ValueError(
                f"the lengths add up to {offsets[-1]}, but {name} has shape {list(tensor.shape)}"
            )
        return cls(offsets, time)

    def pack(self, tensor: Tensor) -> Tensor:
        """The caller's shape -> [rows, ...]"""
        return tensor if self.time is None else pack(tensor, self.offsets)

    def unpack(self, rows: Tensor) -> Tensor:
        """[rows, ...] -> the caller's shape, with zeros for padding"""
        return rows if self.time is None else pad(rows, self.offsets, self.time)
