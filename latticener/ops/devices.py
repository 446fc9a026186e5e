"""Where to tag. torch is asked only if the answer could be other than the CPU."""

import ctypes
import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from latticener.errors import require_torch


def device_name(wanted: object) -> str:
    """As `choose_device`, for a name or a `torch.device`."""
    name = str(wanted)
    if name == "cpu" or (name == "auto" and not _may_have_gpu()):
        return "cpu"
    require_torch(f"the device {name!r}")
    from latticener.ops.backends import choose_device

    device = choose_device(wanted)  # type: ignore[arg-type]
    return "cpu" if device.type == "cpu" else str(device)


def _may_have_gpu() -> bool:
    if sys.modules.get("torch"):
        return True
    if not find_spec("torch") or os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return False
    with suppress(OSError):
        return bool(ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1"))
    return Path("/dev/kfd").exists()  # AMD's
