"""Where the copies go: one file, or a folder in whose paths the names are hidden too."""

import gzip
import os
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from latticener.errors import InputError
from latticener.files import suffix_of
from latticener.files.outputs import check_output, claimed
from latticener.files.prose import KINDS
from latticener.files.rewriting import COPIED_AS_TEXT, Original
from latticener.files.rewriting.edits import IDENTIFIER, Hide, edited, may_be_name, unused
from latticener.files.workbooks import SUFFIXES

_NO_TEXT = *SUFFIXES, *(suffix for suffix, kind in KINDS.items() if kind != "md")


class Destination:
    def __init__(self, name: str, sources: Mapping[Original, Path]) -> None:
        """`sources` gives the file or the folder by which each original was named."""
        self._path = Path(name)
        self._places = {own: _place(own, source) for own, source in sources.items()}
        self._chosen: dict[Path, Path] = {}
        self._taken = defaultdict[tuple[Path, str], set[str]](set)
        (original, place), *others = self._places.items()
        self._is_folder = bool(others or sources[original].is_dir()) or self._names_folder(
            name, place
        )
        if self._is_folder and (name == "-" or self._path.is_file()):
            raise InputError("the copies need a folder", "Give --output a folder", path=name)
        if name != "-":
            for place in self._places.values():
                check_output(self._path / place if self._is_folder else name)
            if not self._is_folder:
                _check_suffix(name, original, suffix_of(place))

    def names(self, original: Original, hide: Hide) -> list[tuple[Path, str, str]]:
        """Each step of its path in the folder, with that step's new stem and its suffix."""
        place, steps = self._places[original], []
        for step in [*reversed(place.parents), place][1:] if self._is_folder else ():
            suffix = "".join(step.suffixes[-2 if step.suffix == ".gz" else -1 :]) * (step == place)
            stem = step.name.removesuffix(suffix)
            edits = hide(stem, guess=may_be_name(stem))
            steps.append((step, edited(stem, edits, IDENTIFIER), suffix))
        return steps

    def choose(self, steps: Sequence[tuple[Path, str, str]]) -> Path:
        """A path that no other copy has. A folder keeps the name that its first file gave it."""
        path = self._path
        for step, stem, suffix in steps:
            if step not in self._chosen or step == steps[-1][0]:
                stem = unused(stem, taken := self._taken[path, suffix.lower()], len(stem) + 9)
                taken.add(stem.lower())
                self._chosen[step] = path / (stem + suffix)
            path = self._chosen[step]
        return path

    @contextmanager
    def opened(self, path: Path) -> Iterator[Callable[[bytes], object]]:
        """The copy appears only once it is whole."""
        if self._is_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            if str(path) == "-":
                file = sys.stdout.buffer
            else:
                file = stack.enter_context(stack.enter_context(claimed(path)).open("wb"))
            is_packed = path.suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", fileobj=file) if is_packed else nullcontext(file) as own:
                yield own.write

    def _names_folder(self, name: str, place: Path) -> bool:
        lacks_suffix = name != "-" and bool(place.suffix) and not self._path.suffix
        return self._path.is_dir() or name.endswith(("/", os.sep)) or lacks_suffix


def _place(original: Original, source: Path) -> Path:
    place = original.path.relative_to(source if source.is_dir() else source.parent)
    return place.with_suffix(".txt") if original.kind in COPIED_AS_TEXT else place


def _check_suffix(name: str, original: Original, own: str) -> None:
    wanted, is_office = suffix_of(name), original.kind in ("docx", "xlsx")
    own = own or (f".{original.kind}" if is_office else ".txt")
    if wanted != own and (is_office or wanted in _NO_TEXT):
        cause = f"the copy of {original.path} is no {wanted} file"
        raise InputError(cause, f"End its name in {own}", path=name)
