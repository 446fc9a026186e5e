"""Claiming the report's file before the work, so that a bad path costs neither time nor data."""

import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from latticener.errors import InputError
from latticener.files.storage import replacing

_REMEDY = "Give --report another path, such as report.html"
_DOCTYPE = b"<!doctype html>"


@contextmanager
def reserved(name: str, inputs: Iterable[str]) -> Iterator[Path]:
    """Yield a draft to write, which becomes the file `name` if all goes well."""
    with ExitStack() as stack:
        try:
            if fault := _fault(name, inputs):
                raise InputError(fault, _REMEDY, path=name)
            draft = stack.enter_context(replacing(Path(os.path.realpath(name))))
            draft.touch()
        except OSError as error:
            # Tidying up would fail the same way, and hide this message.
            with suppress(OSError):
                stack.close()
            cause = f"the report cannot be written ({error.strerror})"
            raise InputError(cause, _REMEDY, path=name) from error
        yield draft


def _fault(name: str, inputs: Iterable[str]) -> str | None:
    path = Path(name)
    if name == "-":
        return "the report cannot go to standard output, where the results go"
    if path.is_dir() or name.endswith(("/", os.sep)):
        return "this names a folder, and the report is one file"
    if not path.parent.is_dir():
        return f"there is no folder {path.parent} to write the report in"
    if not path.exists():
        return None
    if any(Path(source).exists() and path.samefile(source) for source in inputs):
        return "the report would replace one of the inputs"
    # This also guards inputs that no argument names: a model's files, and the texts of brat.
    if not path.is_file() or not _is_page(path):
        return "the report would replace a file that is not a web page"
    return None if os.access(path, os.W_OK) else "the file is read-only"


def _is_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm"):
        return True
    with path.open("rb") as file:
        return file.read(len(_DOCTYPE)).lower() in (_DOCTYPE, b"")
