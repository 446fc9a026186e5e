"""The files under a folder."""

import os
import re
from pathlib import Path


def files_under(folder: Path) -> list[Path]:
    """In natural order, through links too. Hidden files and Office's locks are left out."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:  # A link may lead back up.
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found, key=natural_order)


def natural_order(path: Path) -> str:
    """Put 2 before 10."""
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.as_posix())
