"""Claiming an output's name, so that no command writes over a file that it reads.

Python reports each file that is opened, so an input need not be listed to be safe.
"""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from latticener.errors import InputError
from latticener.files import AnyPath

Identity = tuple[int, int]  # The same under each name of a file, links and hard links too

_IS_INPUT = "the output would replace one of the inputs"
_inputs: set[Identity] = set()
_claims: dict[Identity, InputError] = {}
_is_watching = False


@contextmanager
def watching_inputs() -> Iterator[None]:
    """For the length of a command or a run, count every file that is opened to read as an input."""
    global _is_watching
    _listen()
    was_watching, _is_watching = _is_watching, True
    try:
        yield
    finally:
        if not (_is_watching := was_watching):
            _inputs.clear()


def will_read(paths: Iterable[AnyPath]) -> None:
    """Name files and folders before they are opened, so that a refusal comes before any work."""
    for path in paths:
        if identity := _identity(0 if str(path) == "-" else path):
            _inputs.add(identity)
            if identity in _claims:
                raise _claims[identity]


def is_input(path: AnyPath) -> bool:
    return _identity(path) in _inputs


def check_output(name: AnyPath, flag: str = "--output") -> None:
    """Refuse a name that cannot or must not be written. Its folder need not exist yet."""
    path, fault = Path(os.path.realpath(name)), None
    if path.is_dir() or str(name).endswith(("/", os.sep)):
        fault = "this names a folder, and the output is one file"
    elif path.exists() and not path.is_file():
        fault = "this is not a plain file"
    elif is_input(path):
        fault = _IS_INPUT
    elif any(map(is_input, {*path.parents, *Path(os.path.abspath(name)).parents})):  # noqa: PTH100
        fault = "the output would lie among the inputs"
    elif path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        fault = "the file is read-only"
    if fault:
        raise InputError(fault, f"Give {flag} another path", path=name)


@contextmanager
def claimed(name: AnyPath, flag: str = "--output") -> Iterator[Path]:
    """Yield a draft to write, which becomes the file `name` if all goes well."""
    from latticener.files.storage import replacing  # It imports numpy, which --help can spare.

    path, remedy = Path(os.path.realpath(name)), f"Give {flag} another path"
    with ExitStack() as stack:
        try:
            check_output(name, flag)
            if not path.parent.is_dir():
                raise InputError(f"there is no folder {Path(name).parent}", remedy, path=name)
            draft = stack.enter_context(replacing(path))
        except OSError as error:
            cause = f"the file cannot be written ({error.strerror})"
            raise InputError(cause, remedy, path=name) from error
        if identity := _identity(path):
            _claims[identity] = InputError(_IS_INPUT, remedy, path=name)
            stack.callback(_claims.pop, identity, None)
        try:
            yield draft
        finally:
            if identity and identity in _inputs:  # A reader may have caught the refusal.
                raise _claims[identity]


@cache
def _listen() -> None:
    sys.addaudithook(_note_opening)


def _note_opening(event: str, details: tuple[Any, ...]) -> None:
    if event == "open" and _is_watching and not details[2] & (os.O_WRONLY | os.O_RDWR):
        path = details[0]
        if isinstance(path, str) and path.endswith(".pyc"):
            with suppress(ValueError):
                path = source_from_cache(path)  # Python imports a file without opening it.
        if os.path.isfile(path):  # noqa: PTH113 (never raises)
            will_read([path])


def _identity(path: AnyPath | int) -> Identity | None:
    with suppress(OSError, ValueError):
        found = os.stat(path)  # noqa: PTH116 (takes a descriptor too)
        if stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode):
            return found.st_dev, found.st_ino
    return None
