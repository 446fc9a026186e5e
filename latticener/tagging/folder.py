"""A model on disk: `model.json` says what it is, and `model.safetensors` holds the rest.

Whatever training or `add_words` changes is in the second file, so that one rename updates it.
"""

import hashlib
import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch

from latticener.config.lexicon import TextConfig
from latticener.config.model import ModelConfig
from latticener.errors import InputError
from latticener.features.batch import KINDS
from latticener.features.featuriser import Featuriser
from latticener.features.gazetteer import Gazetteer
from latticener.features.vocabulary import FixedVectors, Index, Vocabulary
from latticener.head.flat import Bonus
from latticener.lexicon import Lexicon
from latticener.nn.transformer import Transformer
from latticener.nn.transformer.blueprint import Blueprint
from latticener.storage import (
    Arrays,
    check_version,
    checksum,
    damaged,
    prefixed,
    read_arrays,
    replacing,
    under,
    write_arrays,
    write_json,
)
from latticener.tagging.calibration import Calibration
from latticener.tagging.migrations import MIGRATIONS, MisfitError
from latticener.tagging.model import Model
from latticener.tagging.network import Network
from latticener.text.normalise import Normaliser, name_normaliser
from latticener.text.windows import Windowing

logger = logging.getLogger("latticener")

FORMAT_VERSION = 1 + len(MIGRATIONS)
MANIFEST, CONTENTS = "model.json", "model.safetensors"
_LEXICONS = "lexicon", "listed"


def save_model(model: Model, folder: Path, overwrite: bool = False) -> None:
    """Write the folder, or update this model's own. Replacing another takes `overwrite`."""
    arrays, details = _contents(model)
    if folder.exists() and any(folder.iterdir()):
        if not (folder / MANIFEST).exists():
            raise InputError("the folder holds other files", "Name a new one", path=folder)
        if not overwrite:
            raise InputError("a model is there already", "Pass overwrite=True", path=folder)
        _write(folder, arrays, details)
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with replacing(folder) as draft:
        draft.mkdir()
        _write(draft, arrays, details)


def _write(folder: Path, arrays: Arrays, details: dict[str, Any]) -> None:
    write_arrays(folder / CONTENTS, arrays, details)
    write_json(folder / MANIFEST, details["manifest"])


def load_model(folder: Path) -> Model:
    """Open a model folder, or the output folder of the run that made it."""
    folder = _model_folder(folder)
    if not (folder / MANIFEST).is_file() and not (folder / CONTENTS).is_file():
        cause = f"there is no {MANIFEST} in it" if folder.is_dir() else "there is no such folder"
        raise InputError(cause, "Name the `model` folder in a run's output", path=folder)
    check_version(shown := _read_json(folder / MANIFEST), FORMAT_VERSION, folder / MANIFEST)
    arrays, details = read_arrays(folder / CONTENTS)
    manifest = details.get("manifest", {}) if isinstance(details, dict) else {}
    version = check_version(manifest, FORMAT_VERSION, folder / CONTENTS)
    # No error, since a kill between the writes of the two files leaves the same difference.
    if edited := [key for key in shown | manifest if shown.get(key) != manifest.get(key)]:
        logger.warning(
            f"{folder / MANIFEST}: the change to {', '.join(edited)} has no effect, since this "
            "file only describes the model. To change a model, train it again."
        )
    try:
        for migrate in MIGRATIONS[version - 1 :]:
            arrays = migrate(arrays, details)
        return _model(arrays, details)
    except MisfitError as error:
        raise damaged(folder / CONTENTS, str(error)) from error


def _model_folder(folder: Path) -> Path:
    return folder / "model" if (folder / "model" / MANIFEST).is_file() else folder


def fingerprint(folder: Path) -> str:
    """Names a saved model by its bytes, wherever it lies. Saving it again changes them."""
    with (_model_folder(folder) / CONTENTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_checksum(folder: Path) -> str:
    """The same for as long as the model's output is."""
    arrays, details = read_arrays(_model_folder(folder) / CONTENTS)
    return checksum(arrays, json.dumps(details | {"history": None}))


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise damaged(path, str(error)) from error


def _manifest(model: Model) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "labels": list(model.labels),
        "text": model.featuriser.normaliser.config.model_dump(mode="json"),
        "model": model.featuriser.config.model_dump(mode="json"),
        "windowing": asdict(model.windowing),
        "word_budget": model.featuriser.word_budget,
        "loose_names": model.gazetteer.loose,
        "name_bonus": model.network.head.bonus._asdict(),
    }


def _contents(model: Model) -> tuple[Arrays, dict[str, Any]]:
    featuriser, weights = model.featuriser, model.network.state_dict()
    arrays = {f"network.{name}": own.numpy(force=True) for name, own in weights.items()}
    arrays["seen"] = model.seen.keys
    for kind, vocabulary in featuriser.vocabularies.items():
        arrays[f"{kind}.learned"] = vocabulary.learned.keys
        arrays[f"{kind}.fixed"] = vocabulary.fixed.index.keys
        arrays[f"{kind}.vectors"] = vocabulary.fixed.table
    details: dict[str, Any] = {
        "manifest": _manifest(model),
        "parts_of_speech": featuriser.parts_of_speech,
        "added_words": dict(model.gazetteer.added),
        "calibration": model.calibration,
        "history": model.history,
    }
    for name, lexicon in zip(_LEXICONS, (featuriser.lexicon, model.gazetteer.listed), strict=True):
        own, details[name] = lexicon.to_arrays()
        arrays |= prefixed(name, own)
    if transformer := model.network.trunk.transformer:
        details["transformer"] = transformer.blueprint._asdict()
    return arrays, details


def _model(arrays: Arrays, details: dict[str, Any]) -> Model:
    def vocabulary(own: Arrays) -> Vocabulary:
        return Vocabulary(Index(own["learned"]), FixedVectors(Index(own["fixed"]), own["vectors"]))

    manifest = details["manifest"]
    text, labels = TextConfig(**manifest["text"]), tuple(manifest["labels"])
    lexicon, listed = (Lexicon.from_arrays(under(n, arrays), details[n]) for n in _LEXICONS)
    added, loose = details["added_words"], manifest["loose_names"]
    gazetteer = Gazetteer(labels, name_normaliser(text), listed, added, loose)
    featuriser = Featuriser(
        ModelConfig(**manifest["model"]),
        Normaliser(text),
        lexicon,
        {kind: vocabulary(under(kind, arrays)) for kind in KINDS},
        tuple(details["parts_of_speech"]),
        manifest["word_budget"],
    )
    with torch.random.fork_rng(devices=[]):  # Loading must not move the caller's random numbers.
        blueprint = details.get("transformer")
        transformer = Transformer(Blueprint(**blueprint)) if blueprint else None
        network = Network(featuriser, transformer, len(labels), Bonus(**manifest["name_bonus"]))
    weights = {name: torch.from_numpy(array) for name, array in under("network", arrays).items()}
    if any(weights[name].shape != own.shape for name, own in network.state_dict().items()):
        raise MisfitError("its weights do not fit its network")
    network.load_state_dict(weights)
    return Model(
        featuriser,
        gazetteer,
        network.eval(),
        Windowing(**manifest["windowing"]),
        Index(arrays["seen"]),
        Calibration(*details["calibration"]),
        tuple(details["history"]),
    )
