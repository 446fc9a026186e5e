"""What the scripts share that print the manual's tables."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

import torch

IMAGES = Path(__file__).parents[1] / "docs/images"


def spread(values: Sequence[float], digits: int = 2) -> str:
    deviation = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{mean(values):.{digits}f}{deviation}"


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}"
    threads = torch.get_num_threads()
    return f"{threads} thread{'s' * (threads > 1)} of {processor()}, torch {torch.__version__}"


def processor() -> str:
    details = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", details.read_text() if details.exists() else "")
    name = found[1] if found else platform.processor()
    return f"{name} ({torch.backends.cpu.get_cpu_capability()})"


def table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
