"""What a run starts from, and the settings that follow from that."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, NamedTuple

from latticener.config.lexicon import LexiconConfig, TextConfig, VectorsConfig
from latticener.config.model import ModelConfig
from latticener.config.schema import AnyRecipe, Recipe
from latticener.document import Document
from latticener.errors import InputError
from latticener.files.storage import under
from latticener.model.folder import GENERAL, SHIPPED, load_model
from latticener.model.network import Trainable, for_training
from latticener.nn.encoder import checked_options
from latticener.text.layout import spoiled_type
from latticener.training.checkpoint import Checkpoint, read_checkpoint

logger = logging.getLogger("latticener")

# The defaults of `train` for a trunk that has something to lose.
WARM_START: dict[str, Any] = {"learning_rate": 3e-3, "dropout": 0.3, "anchor": 0.03}
# For one that keeps old types. Decay would wear them away, and a margin drop their doubtful names.
_KEEPING: dict[str, Any] = {"anchor": 0.1, "margin": 0, "weight_decay": 0}
WITHOUT_BASE = (
    "Without the pretrained base, F1 on a few hundred sentences is about ten points lower. Leave "
    "out the keys that do not fit it, or set train.base to none if you mean this."
)


class Beginning(NamedTuple, Generic[AnyRecipe]):
    """A config, the model whose network it has taken on, and the checkpoint if it resumes."""

    config: AnyRecipe
    origin: Trainable | None
    checkpoint: Checkpoint | None = None


def resumed(config: AnyRecipe, checkpoint: Path, folder: Path) -> Beginning[AnyRecipe]:
    """Keys that are left out keep their values, whatever the defaults and the base are now."""
    model = for_training(load_model(folder))
    earlier = read_checkpoint(checkpoint, model)
    if config.train.base == "auto":
        config = config.with_values("train", base=earlier.settings["train.base"])
    for block in "text", "lexicon", "vectors", "model", "train":
        config = config.with_defaults(block, **under(block, earlier.settings))
    return Beginning(_with_all_options(config), model, earlier)


def find_origin(config: AnyRecipe) -> Beginning[AnyRecipe]:
    """The saved model or the base, if there is one, and a config that has its network."""
    config = _with_all_options(config)
    if config.train.start_from:
        origin = for_training(load_model(config.train.start_from))
        if config.lexicon != LexiconConfig() or config.vectors != VectorsConfig():
            logger.warning(
                "The lexicon and the vectors come from train.start_from, not from the config."
            )
        model, text = origin.featuriser.config, origin.featuriser.normaliser.config
        # A flat model may learn to nest.
        nested = model.nested or config.model.nested
        asked = config.model.model_dump(include={"layout", "bits"}, exclude_unset=True)
        model = model.model_copy(update={"nested": nested, **asked})
        for misfit in _misfits(config, model, text, "the model in train.start_from"):
            raise InputError(misfit, "Leave the key out, or train a new model")
    elif base := _base(config):
        origin, model = base, config.model
    else:
        return Beginning(config.with_values("train", base="none"), None)
    featuriser = origin.featuriser
    inherited = {"model": featuriser.config, "text": featuriser.normaliser.config}
    free = _free_keys(model)
    return Beginning(config.model_copy(update=inherited).with_values("model", **free), origin)


def warmed(config: AnyRecipe, origin: Trainable | None, keeps_types: bool = False) -> AnyRecipe:
    if not origin or config.model.transformer:
        return config
    defaults = (WARM_START if origin.pretrained else {}) | (_KEEPING if keeps_types else {})
    return config.with_defaults("train", **defaults)


def has_lost_base(asked: Recipe, resolved: Recipe) -> bool:
    """A transformer knows more than the base does, so a run that has one loses nothing."""
    return (asked.train.base, resolved.train.base) == (
        "auto",
        "none",
    ) and not asked.model.transformer


def suiting(config: AnyRecipe, documents: Sequence[Document]) -> AnyRecipe:
    """Without `model.layout`, unless that is set, where entities hold what it reads past."""
    if "layout" in config.model.model_fields_set or not (label := spoiled_type(documents)):
        return config
    logger.info(f"model.layout is off, since {label} often holds tabs, emoji or markup")
    return config.with_values("model", layout=False)


def _with_all_options(config: AnyRecipe) -> AnyRecipe:
    """So that the saved model does not change with the defaults of a user's encoder."""
    if (model := config.model).is_built_in:
        return config
    options = checked_options(model.encoder, model.encoder_options)
    return config.with_values("model", encoder_options=options)


def _free_keys(model: ModelConfig) -> dict[str, Any]:
    """Those in which a run may differ from its base. The head is new, and the top can come off."""
    is_topless = "top_size" in model.model_fields_set and not model.top_size
    return model.model_dump(
        include={"head", "nested", "layout", "bits", *["top_size"] * is_topless}
    )


def _base(config: Recipe) -> Trainable | None:
    if (name := config.train.base) == "none":
        return None
    base = load_model(Path(config.train.base_folder or SHIPPED / GENERAL))
    model, text = base.featuriser.config, base.featuriser.normaliser.config
    misfits = _misfits(config, model.model_copy(update=_free_keys(config.model)), text, "the base")
    vectors = [
        f"vectors.{kind} is set, but the base has its own" for kind, v in config.vectors if v
    ]
    for misfit in *misfits, *vectors:
        if name != "auto":
            raise InputError(misfit, "Leave the key out, or set train.base to none", path=name)
        if config.model.transformer:
            logger.info(f"Starting from random weights, since {misfit}")
        else:
            logger.warning(f"Starting from random weights, since {misfit}. {WITHOUT_BASE}")
        return None
    logger.info(f"Starting from the base {'that ships' if name == 'auto' else f'in {name}'}")
    return replace(for_training(base), pretrained=True)


def _misfits(config: Recipe, model: ModelConfig, text: TextConfig, owner: str) -> Iterator[str]:
    """The settings that a saved network would silently overrule."""
    for block, asked, kept in ("model", config.model, model), ("text", config.text, text):
        for key in sorted(asked.model_fields_set):
            if (wanted := getattr(asked, key)) != (own := getattr(kept, key)):
                yield f"{block}.{key} is {wanted}, but {owner} has {own}"
