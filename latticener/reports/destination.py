"""Claiming the report's file before the work, so that a bad path costs neither time nor data."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from latticener.errors import InputError
from latticener.files.outputs import claimed, will_read

_REMEDY = "Give --report another path, such as report.html"
_DOCTYPE = b"<!doctype html>"


@contextmanager
def reserved(name: str, inputs: Iterable[str]) -> Iterator[Path]:
    """Yield a draft to write, which becomes the file `name` if all goes well."""
    if name == "-":
        raise InputError("the report cannot go to standard output, where the results go", _REMEDY)
    will_read(inputs)
    with claimed(name, "--report") as draft:
        if Path(name).exists() and not _is_page(Path(name)):
            cause = "the report would replace a file that is not a web page"
            raise InputError(cause, _REMEDY, path=name)
        yield draft


def _is_page(path: Path) -> bool:
    if path.suffix.lower() in (".html", ".htm"):
        return True
    with path.open("rb+") as file:  # Opened only to read, it would count as an input.
        return file.read(len(_DOCTYPE)).lower() in (_DOCTYPE, b"")
