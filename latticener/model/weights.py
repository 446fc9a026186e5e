"""Saved weights, handed out by name and shape."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from latticener.files.storage import Arrays, MisfitError, under


@dataclass(frozen=True)
class Weights:
    """Named as in a module's `state_dict`."""

    arrays: Mapping[str, np.ndarray]

    def __call__(self, name: str, *shape: int) -> np.ndarray:
        """As float32. The kernels check no bounds, so the shape is checked here."""
        if name not in self.arrays or self.arrays[name].shape != shape:
            raise MisfitError("its weights do not fit its network")
        return self.arrays[name].astype(np.float32, copy=False)

    def as_saved(self) -> Arrays:
        """All of them, in float32: the models that ship hold float16."""
        return {name: self(name, *array.shape) for name, array in self.arrays.items()}

    def under(self, prefix: str) -> "Weights":
        return Weights(under(prefix, self.arrays))
