"""Finding the files in a folder, and telling train, dev and test apart by their names."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from latticener.data.formats.brat import holds_annotations, is_brat, natural_order
from latticener.errors import InputError
from latticener.files import AnyPath

_NAMES = {
    "train": "train(?:ing)?|训练集?",
    "dev": "dev(?:el|elopment)?|val(?:id|idation)?|eval|testa|验证集?|开发集?",
    "test": "test(?:ing|b)?|测试集?",
}
_PATTERNS = {
    split: re.compile(rf"(?<![a-z])(?:{names})(?:set|data)?(?![a-z])")
    for split, names in _NAMES.items()
}
_NOT_DATA = re.compile(
    r"[.~].*|readme.*|licen[cs]e.*|.*\.(?:md|py|sh|ya?ml|conf|log|zip|xlsx?)", re.IGNORECASE
)


def find_splits(paths: Iterable[str | Path]) -> dict[str, list[Path]]:
    """Sort files, and the contents of folders, into splits. One with no telling name is train."""
    splits: dict[str, list[Path]] = {split: [] for split in _NAMES}
    for path in dict.fromkeys(file for given in paths for file in _expanded(Path(given))):
        splits[_split_named(path) or _split_of_folder(path.parent) or "train"].append(path)
    return {split: files for split, files in splits.items() if files}


def files_in(path: AnyPath, suffixes: Sequence[str]) -> list[AnyPath]:
    """A file itself, or those of these kinds under a folder that are not hidden or locks."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return [path]
    found = [
        file
        for file in Path(path).rglob("*")
        if file.name.lower().removesuffix(".gz").endswith(tuple(suffixes)) and file.is_file()
        if not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    if not found:
        cause = f"the folder has no {', '.join(suffixes) or 'data'} files"
        raise InputError(cause, "Name the files themselves", path=path)
    return [*sorted(found, key=natural_order)]


def annotated_files(path: AnyPath) -> Sequence[AnyPath]:
    """A folder of brat's pairs is read as one. Any other gives its files."""
    if not os.path.isdir(path) or holds_annotations(Path(path)):  # noqa: PTH112
        return [path]
    files = [file for file in map(Path, files_in(path, [""])) if not _NOT_DATA.fullmatch(file.name)]
    # YEDDA saves its labels beside the text, as a.ann or a.txt.ann.
    stems = {file.with_suffix("") for file in files if file.suffix == ".ann"}
    texts = stems | {stem.with_suffix(".txt") for stem in stems}
    return [file for file in files if file not in texts] or [path]


def _expanded(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    children = sorted(child for child in path.iterdir() if not _NOT_DATA.fullmatch(child.name))
    named = [child for child in children if _split_named(child)]
    if any(child.is_file() and is_brat(child) for child in children):
        return [path]
    if any(_split_named(child) == "train" for child in named):
        return [file for child in named for file in _expanded(child)]
    if holds_annotations(path):
        return [path]
    if files := [child for child in children if child.is_file()]:
        return files
    raise InputError("the folder has no data files in it", "Name the files to read", path=path)


def _split_named(path: Path) -> str | None:
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", path.name).lower()
    return next((split for split, pattern in _PATTERNS.items() if pattern.search(words)), None)


def _split_of_folder(folder: Path) -> str | None:
    """Only a folder named for nothing else counts: `dev/`, but not `ner-dev-notes/`."""
    name = folder.name.lower()
    return next((split for split, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)
