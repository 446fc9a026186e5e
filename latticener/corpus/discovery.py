"""Telling train, dev and test apart by their names."""

import re
from collections.abc import Iterable
from pathlib import Path

from latticener.corpus.brat import holds_annotations, is_brat
from latticener.errors import InputError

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
