"""A run's output folder. Every file in it is replaced whole or not at all."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from latticener.config.loading import dump_config
from latticener.config.schema import Recipe
from latticener.data import write_jsonl
from latticener.data.example import Example
from latticener.document import Document, Entity, Span
from latticener.errors import InputError
from latticener.files.outputs import is_input
from latticener.files.storage import damaged, remove, replacing, write_text
from latticener.model.folder import model_folder

Record = dict[str, Any]
Stamp = list[tuple[str, int, int]]

_MODEL, _CHECKPOINT, _METRICS = "model", "checkpoint.safetensors", "metrics.json"
_CONFIG, _LOG, _UNFOLDED = "config.yaml", "log.jsonl", "checkpoint.model"
_COMPLETED = "completed.jsonl"
# In the order of removal: a checkpoint must never outlive its model.
_CONTENTS = _METRICS, _CHECKPOINT, _UNFOLDED, _COMPLETED, _MODEL, "predictions", "tensorboard"


@dataclass(frozen=True)
class Output:
    folder: Path

    @property
    def model(self) -> Path:
        return self.folder / _MODEL

    @property
    def checkpoint(self) -> Path:
        return self.folder / _CHECKPOINT

    @property
    def unfolded_model(self) -> Path:
        """What a checkpoint of `pretrain` goes on from, since its `model` is folded."""
        return self.folder / _UNFOLDED

    @property
    def completed(self) -> Path:
        return self.folder / _COMPLETED

    @property
    def metrics(self) -> Path:
        return self.folder / _METRICS

    def refuse_to_replace(self, roles: Mapping[Any, str]) -> None:
        """`roles` has the models and files that the run reads, and what it calls each."""
        for source, role in roles.items():
            if source and model_folder(Path(source)).resolve() in (
                self.folder.resolve(),
                self.model.resolve(),
                self.completed.resolve(),
            ):
                raise InputError(f"this would replace the {role}", "Set another output")

    def check(self, resume: bool, overwrite: bool) -> Stamp:
        """Refuse to replace anything that was not asked to be. Returns a stamp for `claimed`."""
        stamp = self._stamp()
        if resume and overwrite:
            raise InputError("--resume and --overwrite contradict each other", "Give one of them")
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError("output is a file", "Name a folder", path=self.folder)
        found = [name for name in _CONTENTS if (self.folder / name).exists()]
        log = self.folder / _LOG
        # A run writes its log first, so without one, whatever is here is the user's own.
        if not log.exists() and (found or (self.folder / _CONFIG).exists()):
            cause = f"{[*found, _CONFIG][0]} is there, but no {_LOG}, so it is not a run's folder"
            raise InputError(cause, "Set output to a folder of its own", path=self.folder)
        if found and not (resume or overwrite):
            raise InputError(
                f"a run is there already (it has {found[0]})",
                "Continue it with --resume, replace it with --overwrite, or set another output",
                path=self.folder,
            )
        if found and resume and not self.checkpoint.exists() and log.stat().st_size:
            raise InputError(
                f"there is no {_CHECKPOINT} to resume from",
                "Train further from its model with train.start_from and another output",
                path=self.folder,
            )
        return stamp

    @contextmanager
    def claimed(self, stamp: Stamp, overwrite: bool) -> Iterator[None]:
        """Lock the folder, which must still be as `check` found it."""
        for path in (self.folder / name for name in (_LOG, *_CONTENTS) if overwrite):
            if read := next(filter(is_input, [path, *path.rglob("*")]), None):
                cause = "--overwrite would delete this, which the run reads"
                raise InputError(cause, "Copy it elsewhere, or set another output", path=read)
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / ".lock").acquire(blocking=False)
        except Timeout as error:
            cause = "another process is training into this folder"
            raise InputError(cause, "Set another output", path=self.folder) from error
        with lock:
            if not overwrite and self._stamp() != stamp:
                cause = "another run wrote to this folder while this one was loading"
                remedy = "Set another output, or run the command again with --resume or --overwrite"
                raise InputError(cause, remedy, path=self.folder)
            yield

    def _stamp(self) -> Stamp:
        """A file that is written again is a new file, with a new time."""
        paths = (self.folder / name for name in (_CONFIG, _LOG, *_CONTENTS))
        return [(p.name, p.stat().st_ino, p.stat().st_mtime_ns) for p in paths if p.exists()]

    def open(self, config: Recipe, history: Sequence[Record]) -> None:
        """Begin to write. With no `history`, remove what a run has learned, and nothing else."""
        for name in () if history else _CONTENTS:
            remove(self.folder / name)
        self.write_log(history)
        unused = {"lexicon", "vectors"} if config.train.start_from else set()
        note = "# The lexicon and the vectors are those of train.start_from.\n" * bool(unused)
        write_text(self.folder / _CONFIG, note + dump_config(config, exclude=unused))

    def write_log(self, history: Sequence[Record]) -> None:
        write_text(self.folder / _LOG, "".join(f"{json.dumps(row)}\n" for row in history))

    def write_completed(self, examples: Sequence[Example]) -> None:
        """The train sentences with their model-labelled entities, to read and to resume from."""
        documents = [
            Document(
                own.text, tuple(Entity(a, b, label, own.text[a:b]) for a, b, label in own.spans)
            )
            for own in examples
        ]
        _write_documents(self.completed, documents)

    def read_completed(self, count: int) -> list[tuple[Span, ...]]:
        """The spans of each of the `count` sentences."""
        try:
            lines = self.completed.read_text(encoding="utf-8").split("\n")[:-1]
            found = [json.loads(line)["entities"] for line in lines]
            if len(found) == count:
                return [tuple((e["start"], e["end"], e["label"]) for e in own) for own in found]
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise damaged(self.completed, str(error)) from error
        raise damaged(self.completed, f"it does not have {count:,} sentences")

    def write_predictions(
        self, split: str, gold: Sequence[Document], predicted: Sequence[Document]
    ) -> None:
        """Both sides of a score, for `latticener compare` and `latticener score`."""
        folder = self.folder / "predictions"
        folder.mkdir(exist_ok=True)
        _write_documents(folder / f"{split}.gold.jsonl", gold)
        _write_documents(folder / f"{split}.jsonl", predicted)


def _write_documents(path: Path, documents: Sequence[Document]) -> None:
    with (
        replacing(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace") as file,
    ):
        for document in documents:
            write_jsonl(document, file)
