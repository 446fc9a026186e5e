"""Reading the files and folders that a user names, and sorting them into train, dev and test."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from latticener.config.data import ReadOptions
from latticener.data.discovery import find_splits, split_named
from latticener.data.formats.doccano import are_teammates, merge_files
from latticener.data.reading import read_files
from latticener.data.source import Source
from latticener.errors import InputError

logger = logging.getLogger("latticener")


def read_splits(paths: Sequence[str], options: ReadOptions) -> dict[str, list[Source]]:
    """A file with no labels gives an empty source, unless it merely lies beside the data."""
    given, refusals = set(map(Path, paths)), []
    splits: dict[str, list[Source]] = defaultdict(list)

    def is_meant(path: str) -> bool:
        return Path(path) in given or bool(split_named(Path(path)))

    for split, files in find_splits(paths).items():
        try:
            sources, unlabelled = read_files(files, options)
        except InputError as error:
            if is_meant(str(error.path)):
                raise
            remedy = f"{error.remedy.rstrip('.')}. If it is no data, name the files to read"
            raise InputError(error.cause, remedy, path=error.path, line=error.line) from error
        for source in sources:
            # A member of a doccano team may be called test.
            teams = (name for name in splits if name != split and _is_in_team(source, splits[name]))
            splits[next(teams, split)].append(source)
        for refusal in unlabelled:
            if is_meant(path := str(refusal.path)):
                splits[split].append(empty := Source(path, options, "jsonl"))
                empty.warn(refusal.line, "the file has no labels, so it was skipped")
            else:
                logger.warning(f"{path} has no labels, so it is left out.")
        refusals += unlabelled
    if not any(source.documents for sources in splits.values() for source in sources):
        raise refusals[0]
    for copy in _copies(splits, is_meant):
        logger.warning(f"{copy.path} only repeats the other files, so it is left out.")
        splits["train"].remove(copy)
    for sources in splits.values():
        merge_files(sources)
    return dict(splits)


def _copies(splits: Mapping[str, list[Source]], is_meant: Callable[[str], bool]) -> list[Source]:
    """Such as the file that the splits were cut from."""
    train = [source for source in splits.get("train", ()) if is_meant(source.path)]
    known = _texts([*train, *splits.get("dev", ()), *splits.get("test", ())])
    others = [own for own in splits["train"] if not is_meant(own.path)] if train else []
    return [own for own in others if _texts([own]) <= known and not _is_in_team(own, train)]


def _is_in_team(source: Source, others: Iterable[Source]) -> bool:
    return any(are_teammates(source, other) for other in others)


def _texts(sources: Iterable[Source]) -> set[str]:
    return {document.text for source in sources for document in source.documents}
