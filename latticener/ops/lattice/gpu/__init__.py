"""The lattice recurrence as Triton kernels. Importing this package imports Triton."""

from latticener.ops.lattice.gpu.recurrence import MAX_HIDDEN, scan

__all__ = ["MAX_HIDDEN", "scan"]
