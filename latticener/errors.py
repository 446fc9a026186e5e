"""The errors that a user can put right. The command line prints them without a traceback."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from os import PathLike
from types import ModuleType
from typing import Any


class LatticenerError(Exception):
    """The base of every error that latticener raises on purpose."""


class InputError(LatticenerError, ValueError):
    """A fault in a file, a config or an argument. Reads `path, line 3: cause. Remedy.`"""

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        *,
        path: str | PathLike[str] | None = None,
        line: int | None = None,
    ) -> None:
        self.cause, self.remedy, self.path, self.line = cause, remedy, path, line
        place = ", ".join(filter(None, [str(path or ""), f"line {line}" if line else ""]))
        sentences = " ".join(f"{part.rstrip('.')}." for part in (cause, remedy) if part)
        super().__init__(f"{place}: {sentences}" if place else sentences)

    def __reduce__(self) -> tuple[Any, ...]:
        # Processes pass errors to each other, and the default would repeat the place and remedy.
        return partial(InputError, path=self.path, line=self.line), (self.cause, self.remedy)


class EncodingError(InputError):
    """Bytes that do not decode. `setting` is how the user names this file's encoding."""

    def __init__(self, cause: str, setting: str = "--encoding ", **place: Any) -> None:
        remedy = (
            f"Give {setting}gb18030 for GBK, as Chinese Windows saves it, or {setting}utf-16 for "
            "what Excel and PowerShell call Unicode"
        )
        super().__init__(cause, remedy, **place)


@contextmanager
def encoding_set_by(setting: str) -> Iterator[None]:
    """For files whose encoding is not the one that `--encoding` names."""
    try:
        yield
    except EncodingError as error:
        raise EncodingError(error.cause, setting, path=error.path, line=error.line) from error


class TrainingError(LatticenerError):
    """A run that cannot go on. What it had saved is left as it was."""


def missing_extra(package: str, extra: str) -> InputError:
    return InputError(
        f"this needs the {package} package, which is not installed",
        f'In a clone of latticener, run: pip install ".[{extra}]"',
    )


def require_torch(job: str) -> None:
    """The install for tagging alone has none."""
    if not find_spec("torch"):
        cause = f"{job} needs PyTorch, which is not installed"
        raise InputError(cause, "In a clone of latticener, run: pip install .")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise missing_extra(error.name or module, extra) from error
