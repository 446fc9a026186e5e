"""The model that a run starts from: a new one, or a saved one grown to fit new data."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from latticener.config.lexicon import LexiconConfig, VectorsConfig
from latticener.config.schema import Config
from latticener.distillation.labelled import ModelLabelled
from latticener.document import Document
from latticener.errors import InputError
from latticener.features.featuriser import Featuriser
from latticener.features.fitting import extended, new_featuriser
from latticener.features.vocabulary import Index, keys_of
from latticener.nn.inputs import UNKNOWN
from latticener.nn.network import Network
from latticener.nn.tags import TagSet
from latticener.nn.transformer import Transformer
from latticener.nn.transformer.blueprint import open_pretrained
from latticener.tagging.folder import load_model
from latticener.tagging.model import Model, new_network
from latticener.text.windows import Windowing

logger = logging.getLogger("latticener")


def starting_model(config: Config, sentences: Sequence[Document]) -> Model:
    torch.manual_seed(config.seed)
    gold = [sentence for sentence in sentences if not isinstance(sentence, ModelLabelled)]
    windowing = Windowing.learned_from(gold, config.train.max_length)
    if config.train.start_from is None:
        source, frozen = config.model.transformer, not config.train.transformer_rate
        transformer = Transformer(*open_pretrained(source, frozen)) if source else None
        featuriser = new_featuriser(config, sentences)
        network = new_network(featuriser, transformer)
        return Model(featuriser, network, windowing, _names(featuriser, gold))

    saved = load_model(config.train.start_from)
    _check_inherited(config, saved.featuriser)
    featuriser = extended(saved.featuriser, sentences)
    windowing = replace(
        windowing,
        cuts_lines=windowing.cuts_lines and saved.windowing.cuts_lines,
        cuts_sentences=windowing.cuts_sentences and saved.windowing.cuts_sentences,
    )
    names = Index(np.union1d(saved.names.keys, _names(featuriser, gold).keys))
    return Model(featuriser, _grown(saved, featuriser), windowing, names)


def _names(featuriser: Featuriser, sentences: Sequence[Document]) -> Index:
    names = {entity.text for sentence in sentences for entity in sentence.entities}
    return Index(np.unique(keys_of([featuriser.normaliser(name) for name in names])))


def _check_inherited(config: Config, saved: Featuriser) -> None:
    """Refuse a setting that the saved model would silently overrule."""
    if config.distill.teachers and saved.config.transformer:
        cause = "a student runs without a transformer, and the model in train.start_from has one"
        raise InputError(cause, "Leave train.start_from out")
    if config.lexicon != LexiconConfig() or config.vectors != VectorsConfig():
        logger.warning(
            "The lexicon and the vectors come from train.start_from, not from the config."
        )
    blocks = ("model", config.model, saved.config), ("text", config.text, saved.normaliser.config)
    for block, asked, kept in blocks:
        for key in sorted(asked.model_fields_set):
            if getattr(asked, key) != getattr(kept, key):
                raise InputError(
                    f"{block}.{key} is {getattr(asked, key)}, but the model in train.start_from "
                    f"has {getattr(kept, key)}",
                    "Leave the key out, or train a new model",
                )


@torch.no_grad()
def _grown(saved: Model, featuriser: Featuriser) -> Network:
    """A network for more tokens and types, which at first behaves much like the saved one."""
    network = new_network(featuriser, saved.network.transformer)
    names = TagSet(len(featuriser.labels)).names()
    tags = torch.tensor([names.index(name) for name in saved.tags.names()])
    old = saved.network.state_dict()
    for name, weights in network.state_dict().items():
        if name == "head.transitions":
            weights[tags[:, None], tags] = old[name]
        elif name.startswith(("head.", "output.")):
            weights[tags] = old[name]
        elif not name.startswith("transformer."):
            if name.endswith("table.weight"):
                weights[:] = old[name][UNKNOWN]  # What each new token was read as until now.
            weights[: len(old[name])] = old[name]
    return network
