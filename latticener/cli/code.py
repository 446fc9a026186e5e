"""`--code`: a user's own Python files, which register encoders."""

import argparse
import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from latticener.errors import InputError


def add_code_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--code",
        action="append",
        default=[],
        type=Path,
        metavar="FILE.py",
        help="import this file first, so that it can register an encoder",
    )


def import_code(files: Iterable[Path]) -> None:
    """As modules of their own folders, so that they can import their neighbours and be pickled."""
    for file in (own.expanduser().resolve() for own in files):
        if file.suffix != ".py" or not file.is_file() or "." in file.stem:
            cause = "this is not the name of a Python module" if file.exists() else "no such file"
            raise InputError(cause, "Give --code a file such as mine.py", path=file)
        sys.path.append(str(file.parent))
        if Path(getattr(import_module(file.stem), "__file__", None) or "").resolve() != file:
            raise InputError(f"another module is called {file.stem}", "Rename this file", path=file)
