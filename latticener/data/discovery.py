"""Finding the files in a folder, and telling train, dev and test apart by their names."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from latticener.data.formats.brat import holds_annotations, is_brat
from latticener.errors import InputError
from latticener.files import AnyPath
from latticener.files.folders import files_under

logger = logging.getLogger("latticener")

_NAMES = {
    "train": "train(?:ing)?|训练集?",
    "dev": "dev(?:el|elopment)?|val(?:id|idation)?|eval|testa|验证集?|开发集?",
    "test": "test(?:ing|b)?|测试集?",
}
_PATTERNS = {
    split: re.compile(rf"(?<![a-z])(?:{names})(?:set|data)?(?![a-z])")
    for split, names in _NAMES.items()
}
# What lies beside data and is none: notes, code, settings and pictures.
_NOT_DATA = re.compile(
    r"[.~].*|readme.*|licen[cs]e.*|thumbs\.db|.*\.(?:py|sh|ya?ml|conf|ini|css|js)"
    r"|.*\.(?:png|jpe?g|gif|svg|webp|ico)",
    re.IGNORECASE,
)
# Annotated text also lies among what other trainers keep: tables of tags, vocabularies and caches.
_NOT_ANNOTATED = re.compile(
    rf"{_NOT_DATA.pattern}|.*\.(?:md|log|zip|pkl|np[yz]|pt|bin|vec)"
    r"|(?:[a-z]+2idx?|idx?2[a-z]+|vocab)\..*",
    re.IGNORECASE,
)


def find_splits(paths: Iterable[str | Path]) -> dict[str, list[Path]]:
    """Sort files, and the contents of folders, into splits. One with no telling name is train."""
    found: dict[Path, str] = {}
    for path in map(Path, paths):
        if not (files := dict(_expanded(path, _split_of_folder(path.parent) or "train", set()))):
            remedy = "Name the files to read"
            raise InputError("the folder has no data files in it", remedy, path=path)
        found |= files
    splits = {split: [path for path in found if found[path] == split] for split in _NAMES}
    return {split: files for split, files in splits.items() if files}


def raw_files(path: AnyPath, suffixes: tuple[str, ...]) -> Sequence[AnyPath]:
    """A file itself, or those of these kinds under a folder. Any other kind may hold text too."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return [path]
    files = files_under(Path(path))
    found = [file for file in files if file.name.lower().removesuffix(".gz").endswith(suffixes)]
    found = [file for file in found if file.name.lower() != "readme.md" and not _serves_page(file)]
    others = sorted(set(files).difference(found))
    remedy = "Name the files to read, or move the others out"
    if not found:
        raise InputError(f"the folder has no {', '.join(suffixes)} files", remedy, path=path)
    unread = [own for own in others if own.suffix != ".ann" and may_be_data(own)]
    if unread:
        cause = f"{_some(unread)} would be left out, as only {', '.join(suffixes)} files are read"
        raise InputError(cause, remedy, path=path)
    _warn_of_skipped(path, others)
    return found


def may_be_data(file: Path) -> bool:
    return not (_NOT_DATA.fullmatch(file.name) or _serves_page(file))


def _serves_page(file: Path) -> bool:
    """Beside news.html, a browser saves its scripts and advertisements in news_files/."""
    page, is_so_named = re.subn(r"[_.]files\Z", "", str(file.parent))
    return bool(is_so_named) and any(Path(page + end).exists() for end in (".html", ".htm"))


def annotated_files(path: AnyPath) -> Sequence[AnyPath]:
    """A folder of brat's pairs is read as one. Any other gives its files."""
    if not os.path.isdir(path) or holds_annotations(Path(path)):  # noqa: PTH112
        return [path]
    found = files_under(Path(path))
    files = [file for file in found if not _NOT_ANNOTATED.fullmatch(file.name)]
    if not files:
        raise InputError("the folder has no data files", "Name the files to read", path=path)
    _warn_of_skipped(path, sorted(set(found).difference(files)))
    return _without_yeddas_texts(files)


def _warn_of_skipped(folder: AnyPath, files: Sequence[Path]) -> None:
    if files:
        logger.warning(f"{folder}: passed over {_some(files)}.")


def _some(files: Sequence[Path]) -> str:
    return files[0].name + (f" and {len(files) - 1:,} more" if files[1:] else "")


def _expanded(path: Path, outer: str, seen: set[Path]) -> Iterator[tuple[Path, str]]:
    """Each file or brat folder, with the split that its name says, or else its folder's."""
    if not path.is_dir():
        yield path, split_named(path) or outer
        return
    # Of a folder that the user names, only a name such as `test/` counts.
    split = (split_named(path) if seen else _split_of_folder(path)) or outer
    if (real := path.resolve()) in seen or (seen and _is_saved_by_us(path)):
        return
    seen.add(real)
    found = sorted(own for own in path.iterdir() if not own.name.startswith("."))
    children = [own for own in found if not _NOT_ANNOTATED.fullmatch(own.name)]
    if any(child.is_file() and is_brat(child) for child in children):
        yield path, split_named(path) or outer
        return
    _warn_of_skipped(path, sorted(set(found).difference(children)))
    for child in _without_yeddas_texts(children):
        yield from _expanded(child, split, seen)


def _is_saved_by_us(folder: Path) -> bool:
    is_run = all((folder / name).exists() for name in ("config.yaml", "log.jsonl"))
    return is_run or (folder / "model.safetensors").exists()


def _without_yeddas_texts(files: Sequence[Path]) -> list[Path]:
    """YEDDA saves its labels beside the text, as a.ann or a.txt.ann."""
    stems = {file.with_suffix("") for file in files if file.suffix == ".ann"}
    texts = stems | {stem.with_suffix(".txt") for stem in stems}
    return [file for file in files if file not in texts]


def split_named(path: Path) -> str | None:
    words = re.sub("(?<=[a-z])(?=[A-Z])", " ", path.name).lower()
    return next((split for split, pattern in _PATTERNS.items() if pattern.search(words)), None)


def _split_of_folder(folder: Path) -> str | None:
    """Only a folder named for nothing else counts: `dev/`, but not `ner-dev-notes/`."""
    name = folder.name.lower()
    return next((split for split, pattern in _PATTERNS.items() if pattern.fullmatch(name)), None)
