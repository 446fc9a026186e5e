"""What a run starts from, and the settings that follow from that."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, NamedTuple

from latticener.config.lexicon import LexiconConfig, TextConfig, VectorsConfig
from latticener.config.model import ModelConfig
from latticener.config.schema import AnyRecipe, Recipe
from latticener.errors import InputError
from latticener.storage import under
from latticener.tagging.folder import SHIPPED, load_model, saved_settings
from latticener.tagging.network import Trainable, for_training
from latticener.training.checkpoint import Checkpoint, read_checkpoint

logger = logging.getLogger("latticener")

# The defaults of `train` for a trunk that has something to lose.
WARM_START: dict[str, Any] = {"learning_rate": 3e-3, "dropout": 0.3, "anchor": 0.03}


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
    return Beginning(config, model, earlier)


def find_origin(config: AnyRecipe) -> Beginning[AnyRecipe]:
    """The saved model or the base, if there is one, and a config that has its network."""
    if config.train.start_from:
        origin = for_training(load_model(config.train.start_from))
        if config.lexicon != LexiconConfig() or config.vectors != VectorsConfig():
            logger.warning(
                "The lexicon and the vectors come from train.start_from, not from the config."
            )
        model, text = origin.featuriser.config, origin.featuriser.normaliser.config
        # A flat model may learn to nest.
        model = model.model_copy(update={"nested": model.nested or config.model.nested})
        for misfit in _misfits(config, model, text, "the model in train.start_from"):
            raise InputError(misfit, "Leave the key out, or train a new model")
    elif base := _base(config):
        origin, model = base, config.model
    else:
        return Beginning(config.with_values("train", base="none"), None)
    featuriser = origin.featuriser
    inherited = {"model": featuriser.config, "text": featuriser.normaliser.config}
    head = _head_of(model)
    return Beginning(config.model_copy(update=inherited).with_values("model", **head), origin)


def warmed(config: AnyRecipe, origin: Trainable | None) -> AnyRecipe:
    is_warm = origin and origin.pretrained and not config.model.transformer
    return config.with_defaults("train", **WARM_START) if is_warm else config


def _head_of(model: ModelConfig) -> dict[str, Any]:
    return model.model_dump(include={"head", "nested"})


def _base(config: Recipe) -> Trainable | None:
    if (name := config.train.base) == "none":
        return None
    folder = Path(config.train.base_folder or SHIPPED / "base")
    model, text = saved_settings(folder)
    # The head is made anew, so it may be of any kind.
    misfits = _misfits(config.with_values("model", **_head_of(model)), model, text, "the base")
    vectors = [
        f"vectors.{kind} is set, but the base has its own" for kind, v in config.vectors if v
    ]
    for misfit in *misfits, *vectors:
        if name != "auto":
            raise InputError(misfit, "Leave the key out, or set train.base to none", path=name)
        logger.info(f"Starting from random weights, since {misfit}")
        return None
    logger.info(f"Starting from the base {'that ships' if name == 'auto' else f'in {name}'}")
    return replace(for_training(load_model(folder)), pretrained=True)


def _misfits(config: Recipe, model: ModelConfig, text: TextConfig, owner: str) -> Iterator[str]:
    """The settings that a saved network would silently overrule."""
    for block, asked, kept in ("model", config.model, model), ("text", config.text, text):
        for key in sorted(asked.model_fields_set):
            if (wanted := getattr(asked, key)) != (own := getattr(kept, key)):
                yield f"{block}.{key} is {wanted}, but {owner} has {own}"
