"""What a stopped run needs, beside its model folder, to go on exactly as it would have."""

import zlib
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from latticener.config.schema import Recipe
from latticener.data.example import Example
from latticener.document import Document
from latticener.errors import InputError
from latticener.files.storage import (
    Arrays,
    check_version,
    damaged,
    prefixed,
    read_arrays,
    under,
    write_arrays,
)
from latticener.model.migrations import as_trunk_and_head
from latticener.model.model import Model
from latticener.training.output import Record
from latticener.training.sampler import epoch_of

# What may differ when a run goes on. Data and teachers may move: their content is checked instead.
_FREE = {
    *("data", "distill.raw", "distill.encoding", "output", "device", "model.bits"),
    *("pretrain.raw", "pretrain.encoding", "pretrain.keys", "pretrain.teacher"),
    *("train.epochs", "train.patience", "train.tensorboard"),
}


def _from_format_1(state: Arrays, details: dict[str, Any], model: Model) -> Arrays:
    settings = details["settings"]
    # It knew teachers only by their paths, which its settings hold. The first ones had no such key.
    details["teachers"] = None if settings.setdefault("distill.teachers", []) else []
    settings.update({"train.base": "none", "train.anchor": 0})
    # It held what was asked, which train.start_from may have overruled.
    network = {"model": model.featuriser.config, "text": model.featuriser.normaliser.config}
    settings.update(
        _flatten({block: own.model_dump(mode="json") for block, own in network.items()})
    )
    if settings["train.start_from"]:
        unused = ("lexicon.", "vectors.")
        details["settings"] = {k: v for k, v in settings.items() if not k.startswith(unused)}
    sizes, moved = (len(model.featuriser.parts_of_speech), len(model.labels)), Arrays()
    for part in "network", "averaged", "optimiser":
        moved |= prefixed(part, as_trunk_and_head(under(part, state), *sizes))
    return moved


def _from_format_2(state: Arrays, details: dict[str, Any], model: Model) -> Arrays:
    details["settings"].update({"model.nested": False, "train.least_dev": 0})
    details["completed"] = False
    return state


def _from_format_3(state: Arrays, details: dict[str, Any], model: Model) -> Arrays:
    then = {"layout": False, "capitals": False, "top_size": 0, "encoder_options": {}}
    details["settings"].update(_flatten({"model": then}))
    return state


_MIGRATIONS = (_from_format_1, _from_format_2, _from_format_3)
FORMAT_VERSION = 1 + len(_MIGRATIONS)


class Checkpoint(NamedTuple):
    """The trainer's state after the last epoch in `history`, and what its run began with."""

    state: Arrays
    history: list[Record]
    settings: dict[str, Any]
    teachers: list[str] | None
    data: int
    completed: bool


def read_checkpoint(path: Path, model: Model) -> Checkpoint:
    """`model` is the one that the same run saved."""
    state, details = read_arrays(path)
    for migrate in _MIGRATIONS[check_version(details, FORMAT_VERSION, path) - 1 :]:
        state = migrate(state, details, model)
    # The checksum of format 1 did not cover the arrays' types.
    if any(own.dtype != "float32" for n, own in state.items() if not n.endswith(".count")):
        raise damaged(path, "the type of an array has been changed")
    return Checkpoint(state, *(details[field] for field in Checkpoint._fields[1:]))


class Checkpoints:
    """Saves the one checkpoint of a run with this config, data and teachers' checksums."""

    def __init__(
        self,
        path: Path,
        config: Recipe,
        examples: Sequence[Example],
        teachers: list[str],
        dev: Sequence[Document] = (),
    ) -> None:
        self._path, self._teachers = path, teachers
        self.completed = False  # Whether the run needs the labels that it added to its examples
        inherited = {"lexicon", "vectors"} if config.train.start_from else set()
        self._settings = dict(_flatten(config.model_dump(mode="json", exclude=inherited)))
        self._data = 0
        for example in chain(map(examples.__getitem__, epoch_of(examples)), map(Example.of, dev)):
            # A teacher may round otherwise on another machine, and draw other spans.
            spans: list[Any] = list(example.spans) if example.source == "gold" else []
            spans += [] if example.labelled is None else ["partial", *sorted(example.labelled)]
            self._data = zlib.crc32(ascii((example.text, spans)).encode(), self._data)

    def save(self, state: Arrays, history: list[Record]) -> None:
        details = {
            "format_version": FORMAT_VERSION,
            "settings": {k: v for k, v in self._settings.items() if k != "distill.teachers"},
            "teachers": self._teachers,
            "data": self._data,
            "history": history,
            "completed": self.completed,
        }
        write_arrays(self._path, state, details)

    def check(self, earlier: Checkpoint) -> None:
        """Refuse to go on from the checkpoint of a run that was not this one."""
        for key, then in earlier.settings.items():
            if (now := self._settings.get(key)) != then:
                cause = f"this run began with {key}={then}, and now has {now}"
                remedy = "Resume with the config.yaml beside it, or start again with --overwrite"
                raise InputError(cause, remedy, path=self._path)
        remedy = "Put it back, or start again with --overwrite"
        if earlier.teachers not in (None, self._teachers):
            raise InputError("a teacher has changed since this run began", remedy, path=self._path)
        if earlier.data != self._data:
            cause = "the train, dev or raw data has changed since this run began"
            raise InputError(cause, remedy, path=self._path)


def _flatten(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if prefix + key in _FREE:
            continue
        if isinstance(value, dict) and not prefix:
            yield from _flatten(value, f"{key}.")
        else:
            yield prefix + key, value
