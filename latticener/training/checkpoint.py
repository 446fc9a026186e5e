"""What a stopped run needs, beside its model folder, to go on exactly as it would have."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from latticener.config.schema import Config
from latticener.distillation.labelled import ModelLabelled
from latticener.document import Document
from latticener.errors import InputError
from latticener.storage import Arrays, check_version, read_arrays, write_arrays
from latticener.training.output import Record

FORMAT_VERSION = 1

# What may differ when a run goes on. The data may move too: its content is checked instead.
_FREE = {
    *("data", "distill.raw", "distill.encoding", "output", "device"),
    *("train.epochs", "train.patience", "train.tensorboard"),
}


class Checkpoint(NamedTuple):
    """The learner's state after the last epoch in `history`."""

    state: Arrays
    history: list[Record]


class Checkpoints:
    """Saves and reopens the one checkpoint of a run with this config and data."""

    def __init__(self, path: Path, config: Config, documents: Iterable[Document]) -> None:
        self._path = path
        inherited = {"model", "text"} if config.train.start_from else set()
        self._settings = dict(_flatten(config.model_dump(mode="json", exclude=inherited)))
        self._data = 0
        for document in documents:
            # A teacher may round otherwise on another machine, and draw other taggings.
            entities = () if isinstance(document, ModelLabelled) else document.entities
            content = ascii((document.text, [entity.span for entity in entities]))
            self._data = zlib.crc32(content.encode(), self._data)

    def save(self, checkpoint: Checkpoint) -> None:
        details = {
            "format_version": FORMAT_VERSION,
            "settings": self._settings,
            "data": self._data,
            "history": checkpoint.history,
        }
        write_arrays(self._path, checkpoint.state, details)

    def load(self) -> Checkpoint:
        state, details = read_arrays(self._path)
        check_version(details, FORMAT_VERSION, self._path)
        for key, then in details["settings"].items():
            if (now := self._settings.get(key)) != then:
                cause = f"this run began with {key}={then}, and now has {now}"
                remedy = "Resume with the config.yaml beside it, or start again with --overwrite"
                raise InputError(cause, remedy, path=self._path)
        if details["data"] != self._data:
            cause = "the train, dev or raw data has changed since this run began"
            remedy = "Put it back, or start again with --overwrite"
            raise InputError(cause, remedy, path=self._path)
        return Checkpoint(state, details["history"])


def _flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if prefix + key in _FREE:
            continue
        if isinstance(value, dict) and not prefix:
            yield from _flatten(value, f"{key}.")
        else:
            yield prefix + key, value
