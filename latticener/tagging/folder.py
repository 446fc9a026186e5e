"""A model on disk: `model.json` says what it is, and `model.safetensors` holds the rest.

Whatever training or `add_words` changes is in the second file, so that one rename updates it.
"""

import hashlib
import json
import logging
import os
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
from latticener.lexicon.packaged import jieba_lexicon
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
from latticener.text.normalise import Normaliser
from latticener.text.windows import Windowing

logger = logging.getLogger("latticener")

FORMAT_VERSION = 1 + len(MIGRATIONS)
MANIFEST, CONTENTS = "model.json", "model.safetensors"
SHIPPED, GENERAL = Path(__file__).parents[1] / "shipped", Path("general")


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


def save_to_ship(model: Model, folder: Path) -> None:
    """Write a small folder: the network in float16, and no lexicon, which must be jieba's."""
    arrays, details = _contents(model)
    rebuilt, _ = jieba_lexicon(model.featuriser.normaliser).to_arrays()
    if checksum(rebuilt) != checksum(under("lexicon", arrays)):
        raise InputError("this model's lexicon cannot be rebuilt from jieba")
    kept = {
        name: array.astype("float16") if name.startswith("network.") else array
        for name, array in arrays.items()
        if not name.startswith("lexicon.")
    }
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder, kept, details | {"lexicon": None})


def _write(folder: Path, arrays: Arrays, details: dict[str, Any]) -> None:
    write_arrays(folder / CONTENTS, arrays, details)
    write_json(folder / MANIFEST, details["manifest"])


def load_model(folder: Path) -> Model:
    """Open a model folder, the output folder of the run that made it, or `general`."""
    try:
        return _model(*_read(folder))
    except MisfitError as error:
        raise damaged(model_folder(folder) / CONTENTS, str(error)) from error


def saved_settings(folder: Path) -> tuple[ModelConfig, TextConfig]:
    """A model's network and its normalising, without the cost of building it."""
    manifest = _read(folder)[1]["manifest"]
    return ModelConfig(**manifest["model"]), TextConfig(**manifest["text"])


def _read(folder: Path) -> tuple[Arrays, dict[str, Any]]:
    """The contents, in today's format."""
    folder = model_folder(folder)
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
    except MisfitError as error:
        raise damaged(folder / CONTENTS, str(error)) from error
    return arrays, details


def is_saved_model(folder: Path) -> bool:
    return os.path.isfile(folder / MANIFEST) or os.path.isfile(folder / "model" / MANIFEST)  # noqa: PTH113 (never raises)


def model_folder(folder: Path) -> Path:
    if folder == GENERAL and not is_saved_model(folder):
        return SHIPPED / GENERAL
    return folder / "model" if (folder / "model" / MANIFEST).is_file() else folder


def fingerprint(folder: Path) -> str:
    """Names a saved model by its bytes, wherever it lies. Saving it again changes them."""
    with (model_folder(folder) / CONTENTS).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def content_checksum(folder: Path) -> str:
    """The same for as long as the model's output is."""
    arrays, details = read_arrays(model_folder(folder) / CONTENTS)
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
        "pretrained": model.pretrained,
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
        "forced_words": sorted(model.gazetteer.forced),
        "variants": featuriser.normaliser.variants,
        "vector_scales": {kind: own.fixed.scale for kind, own in featuriser.vocabularies.items()},
        "calibration": model.calibration,
        "history": model.history,
    }
    for name, lexicon in ("lexicon", featuriser.lexicon), ("listed", model.gazetteer.listed):
        own, details[name] = lexicon.to_arrays()
        arrays |= prefixed(name, own)
    if transformer := model.network.trunk.transformer:
        details["transformer"] = transformer.blueprint._asdict()
    return arrays, details


def _model(arrays: Arrays, details: dict[str, Any]) -> Model:
    def vocabulary(kind: str) -> Vocabulary:
        own, scale = under(kind, arrays), details["vector_scales"][kind]
        fixed = FixedVectors(Index(own["fixed"]), own["vectors"], scale)
        return Vocabulary(Index(own["learned"]), fixed)

    def lexicon(name: str) -> Lexicon:
        return Lexicon.from_arrays(under(name, arrays), details[name])

    manifest = details["manifest"]
    labels = tuple(manifest["labels"])
    normaliser = Normaliser(TextConfig(**manifest["text"]), details["variants"])
    gazetteer = Gazetteer(
        labels,
        normaliser.for_names(),
        lexicon("listed"),
        details["added_words"],
        frozenset(details["forced_words"]),
        manifest["loose_names"],
    )
    featuriser = Featuriser(
        ModelConfig(**manifest["model"]),
        normaliser,
        lexicon("lexicon") if details["lexicon"] else jieba_lexicon(normaliser),
        {kind: vocabulary(kind) for kind in KINDS},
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
        manifest["pretrained"],
    )
