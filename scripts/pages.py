"""What the scripts that write the docs' figures share."""

import platform
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, stdev

import torch

DOCS = Path(__file__).parents[1] / "docs"


def fill(page: str, **fields: object) -> None:
    """Write docs/PAGE.md from scripts/PAGE.template.md."""
    template = Path(__file__).with_name(f"{page}.template.md").read_text(encoding="utf-8")
    (DOCS / f"{page}.md").write_text(template.format(**fields), encoding="utf-8")


def rewrite(page: Path, text: str) -> None:
    """Replace the section that has the same heading as `text`, up to the next of its level."""
    old = page.read_text(encoding="utf-8") if page.exists() else ""
    heading = text.partition("\n")[0]
    section = re.compile(rf"^{re.escape(heading)}\n.*?(?=^## |\Z)", re.MULTILINE | re.DOTALL)
    new, count = section.subn(lambda _: f"{text.strip()}\n\n", old)
    page.write_text((new if count else f"{old}\n{text}").strip() + "\n", encoding="utf-8")
    print(text)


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
