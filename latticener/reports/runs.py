"""Reading back the predictions that training left in an output folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from latticener.document import Document, Entity
from latticener.errors import InputError
from latticener.files import read_lines, read_text
from latticener.files.storage import damaged


@dataclass(frozen=True)
class Run:
    """What the user named, and the output folder of each of its seeds."""

    name: str
    folders: tuple[Path, ...]

    @classmethod
    def find(cls, name: str) -> Self:
        folder = Path(name)
        remedy = "Name the output folder of a finished `latticener train`"
        if not folder.is_dir():
            raise InputError("there is no such folder or file", remedy, path=name)
        summary = folder / "summary.json"
        if summary.exists() and (folder / "predictions").is_dir():
            cause = "the folder holds both a single run and a run with --seeds"
            raise InputError(cause, "Move one of them to a folder of its own", path=name)
        seeds = [folder / f"seed-{seed}" for seed in _seeds(summary)] if summary.exists() else []
        for own in seeds or [folder]:
            if not (own / "predictions").is_dir():
                if (own / "metrics.json").exists():
                    cause = "this run had no complete dev or test set, so it has no scores"
                    raise InputError(cause, "Score its model with evaluate", path=own)
                if (folder.parent / "predictions").is_dir():
                    remedy = f"Name the folder above it, {folder.parent}"
                raise InputError("there is no finished run in the folder", remedy, path=own)
        return cls(name, tuple(seeds or [folder]))

    def has(self, split: str) -> bool:
        return all(prediction_files(folder, split)[1].exists() for folder in self.folders)


def prediction_files(folder: Path, split: str) -> tuple[Path, Path]:
    """The gold file and the predicted one."""
    return folder / f"predictions/{split}.gold.jsonl", folder / f"predictions/{split}.jsonl"


def read_predictions(folder: Path, split: str) -> tuple[list[Document], list[Document]]:
    """The gold documents and the predicted ones."""
    gold_file, predicted_file = prediction_files(folder, split)
    gold, predicted = _read(gold_file), _read(predicted_file)
    if [document.text for document in gold] != [document.text for document in predicted]:
        raise damaged(predicted_file, f"its texts are not those of {gold_file.name}")
    return gold, predicted


def _seeds(summary: Path) -> list[int]:
    try:
        listed = json.loads(read_text(summary))
    except (json.JSONDecodeError, RecursionError) as error:
        raise damaged(summary, "it is not JSON") from error
    match listed:
        case {"seeds": [_, *_] as seeds} if all(isinstance(seed, int) for seed in seeds):
            return list(dict.fromkeys(seeds))
    raise damaged(summary, "it lists no seeds")


def _read(path: Path) -> list[Document]:
    """Exactly as written. The readers of users' files mend spans, which would change the score."""
    documents = []
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            text = record["text"]
            spans = [(int(e["start"]), int(e["end"]), str(e["label"])) for e in record["entities"]]
            entities = tuple(Entity(*span, text[span[0] : span[1]]) for span in spans)
            labelled = tuple(record.get("labelled", ()))
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise damaged(path, f"line {number} is not a text with its entities") from error
        documents.append(
            Document(text, entities, str(path), number, partial=bool(labelled), labelled=labelled)
        )
    if not documents:
        raise damaged(path, "it is empty")
    return documents
