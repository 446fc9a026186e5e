"""Moving packed batches between arrays, devices and padded tensors."""

import numpy as np
import torch
from torch import Tensor


def to_device(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy a host array to `device` without waiting for the work that is queued there."""
    tensor = torch.from_numpy(array)
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def padded_rows(offsets: np.ndarray, time: int) -> np.ndarray:
    """Return [rows]: where each packed row stands in a flattened [sentences * time] batch."""
    lengths = np.diff(offsets)
    shifts = np.arange(len(lengths)) * time - offsets[:-1]
    return np.arange(offsets[-1]) + np.repeat(shifts, lengths)


def pack(padded: Tensor, offsets: np.ndarray) -> Tensor:
    """[sentences, time, ...] -> [rows, ...]"""
    sentences, longest = len(offsets) - 1, np.diff(offsets).max(initial=0)
    if padded.shape[0] != sentences or padded.shape[1] < longest:
        raise ValueError(
            f"a padded batch of shape {list(padded.shape)} cannot hold {sentences} sentences "
            f"of up to {longest} characters"
        )
    rows = to_device(padded_rows(offsets, padded.shape[1]), padded.device)
    return padded.flatten(0, 1).index_select(0, rows)


def pad(packed: Tensor, offsets: np.ndarray, time: int) -> Tensor:
    """[rows, ...] -> [sentences, time, ...], with zeros past the end of each sentence."""
    sentences, rest = len(offsets) - 1, packed.shape[1:]
    rows = to_device(padded_rows(offsets, time), packed.device)
    padded = packed.new_zeros(sentences * time, *rest).index_copy(0, rows, packed)
    return padded.view(sentences, time, *rest)


def fits_kernels(tensor: Tensor) -> bool:
    return tensor.is_cpu and tensor.dtype == torch.float32


def to_floats(tensor: Tensor) -> np.ndarray:
    """A contiguous float32 array on the host, which shares the tensor's memory where it can."""
    if not fits_kernels(tensor):
        tensor = tensor.to("cpu", torch.float32)
    return np.ascontiguousarray(tensor.data.numpy())
