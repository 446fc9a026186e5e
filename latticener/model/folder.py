"""A model on disk: `model.json` says what it is, and `model.safetensors` holds the rest.

Whatever training or `add_words` changes is in the second file, so that one rename updates it.
"""

import hashlib
import json
import logging
import os
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from latticener.config.lexicon import TextConfig
from latticener.config.model import ModelConfig
from latticener.errors import InputError, require_torch
from latticener.files.storage import (
    Arrays,
    MisfitError,
    check_version,
    checksum,
    damaged,
    json_array,
    prefixed,
    read_arrays,
    replacing,
    under,
    write_arrays,
    write_json,
)
from latticener.lexicon import Lexicon
from latticener.model.array_network import ArrayNetwork, Loaded
from latticener.model.calibration import Calibration
from latticener.model.features.added import AddedNames, Name
from latticener.model.features.batch import KINDS
from latticener.model.features.featuriser import Featuriser
from latticener.model.features.gazetteer import Gazetteer
from latticener.model.features.vocabulary import FixedVectors, Index, Vocabulary
from latticener.model.head.array_head import ArrayHead, Bonus
from latticener.model.migrations import MIGRATIONS
from latticener.model.model import Model
from latticener.model.rules import Pattern, Rules
from latticener.model.trunk.array_trunk import ArrayTrunk, TaggingTrunk
from latticener.model.weights import Weights
from latticener.text.normalise import Normaliser
from latticener.text.windows import Windowing

logger = logging.getLogger("latticener")

FORMAT_VERSION = 1 + len(MIGRATIONS)
MANIFEST, CONTENTS = "model.json", "model.safetensors"
SHIPPED, GENERAL = Path(__file__).with_name("shipped"), Path("general")
# jieba's dictionary as a trie, which would take a second to build.
SHIPPED_LEXICON = SHIPPED / "jieba" / "lexicon.npz"


def save_model(model: Loaded, folder: Path, overwrite: bool = False) -> None:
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


def save_to_ship(model: Loaded, folder: Path) -> None:
    """Write a small folder: the network in float16, without the lexicon, which is shared."""
    arrays, details = _contents(model)
    shared, _ = shipped_lexicon().to_arrays()
    if checksum(shared) != checksum(under("lexicon", arrays)):
        raise InputError(f"this model's lexicon is not that of {SHIPPED_LEXICON}")
    kept = {
        name: array.astype("float16") if name.startswith("network.") else array
        for name, array in arrays.items()
        if not name.startswith("lexicon.")
    }
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder, kept, details | {"lexicon": None})


def ship_lexicon(lexicon: Lexicon) -> None:
    arrays, details = lexicon.to_arrays()
    np.savez_compressed(SHIPPED_LEXICON, details=np.bytes_(json.dumps(details)), **arrays)  # type: ignore[arg-type]
    shipped_lexicon.cache_clear()


def _write(folder: Path, arrays: Arrays, details: dict[str, Any]) -> None:
    write_arrays(folder / CONTENTS, arrays, details)
    write_json(folder / MANIFEST, details["manifest"])


def load_model(folder: Path, device: str = "cpu") -> Loaded:
    """Open a model folder, the output folder of the run that made it, or `general`."""
    try:
        return _model(*_read(folder), device)
    except MisfitError as error:
        raise damaged(model_folder(folder) / CONTENTS, str(error)) from error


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


@cache
def shipped_lexicon() -> Lexicon:
    with np.load(SHIPPED_LEXICON) as file:
        return Lexicon.from_arrays(file, json.loads(file["details"].tobytes()))


def _manifest(model: Loaded) -> dict[str, Any]:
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
        "repeats": model.rules.repeats,
        "forms": list(model.rules.forms),
        "patterns": [pattern._asdict() for pattern in model.rules.patterns],
    }


def _contents(model: Loaded) -> tuple[Arrays, dict[str, Any]]:
    featuriser, arrays = model.featuriser, prefixed("network", model.network.weights())
    arrays["seen"], added = model.seen.keys, model.gazetteer.added
    arrays["users_words"] = json_array(
        {
            "added": {word: own.label for word, own in added.names.items()},
            "forced": sorted(added.forced),
            "ignored": sorted(model.rules.ignored.names),
        }
    )
    for kind, vocabulary in featuriser.vocabularies.items():
        arrays[f"{kind}.learned"] = vocabulary.learned.keys
        arrays[f"{kind}.fixed"] = vocabulary.fixed.index.keys
        arrays[f"{kind}.vectors"] = vocabulary.fixed.table
    details: dict[str, Any] = {
        "manifest": _manifest(model),
        "parts_of_speech": featuriser.parts_of_speech,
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


def _model(arrays: Arrays, details: dict[str, Any], device: str) -> Loaded:
    def vocabulary(kind: str) -> Vocabulary:
        own, scale = under(kind, arrays), details["vector_scales"][kind]
        if len(own["vectors"]) != 1 + len(own["fixed"]):  # The kernels check no bounds.
            raise MisfitError(f"the vectors of its {kind} do not fit their keys")
        fixed = FixedVectors(Index(own["fixed"]), own["vectors"], scale)
        return Vocabulary(Index(own["learned"]), fixed)

    def lexicon(name: str) -> Lexicon:
        return Lexicon.from_arrays(under(name, arrays), details[name])

    manifest = details["manifest"]
    labels = tuple(manifest["labels"])
    normaliser = Normaliser(TextConfig(**manifest["text"]), details["variants"])
    for_names, words = normaliser.for_names(), json.loads(arrays["users_words"].tobytes())
    forced = set(words["forced"])
    names = {word: Name(label, word in forced) for word, label in words["added"].items()}
    added = AddedNames().adding(names, for_names)
    ignored = AddedNames().adding(dict.fromkeys(words["ignored"], Name(None)), for_names)
    patterns = tuple(Pattern(**pattern) for pattern in manifest["patterns"])
    gazetteer = Gazetteer(labels, for_names, lexicon("listed"), added, manifest["loose_names"])
    featuriser = Featuriser(
        ModelConfig(**manifest["model"]),
        normaliser,
        lexicon("lexicon") if details["lexicon"] else shipped_lexicon(),
        {kind: vocabulary(kind) for kind in KINDS},
        tuple(details["parts_of_speech"]),
        manifest["word_budget"],
    )
    config, shapes, trunk_weights = (
        featuriser.config,
        featuriser.shapes,
        under("network.trunk", arrays),
    )
    trunk: TaggingTrunk
    if (blueprint := details.get("transformer")) or device != "cpu" or not config.is_built_in:
        require_torch(
            "a model with a transformer" if blueprint else f"the encoder {config.encoder}"
        )
        from latticener.model.trunk.bridge import TorchTrunk

        trunk = TorchTrunk.of(trunk_weights, config, shapes, blueprint, device)
    else:
        trunk = ArrayTrunk(Weights(trunk_weights), config, shapes)
    weights, bonus = Weights(under("network.head", arrays)), Bonus(**manifest["name_bonus"])
    head = ArrayHead(weights, config, trunk.output_size, len(labels), bonus)
    return Model(
        featuriser,
        gazetteer,
        ArrayNetwork(trunk, head),
        Windowing(**manifest["windowing"]),
        Index(arrays["seen"]),
        Calibration(*details["calibration"]),
        tuple(details["history"]),
        manifest["pretrained"],
        Rules(manifest["repeats"], tuple(manifest["forms"]), patterns, ignored),
    )
