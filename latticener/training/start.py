"""The model that a run starts from: a new one, or a saved one grown to fit new data."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from latticener.config.lexicon import LexiconConfig, VectorsConfig
from latticener.config.schema import Config
from latticener.errors import InputError
from latticener.example import Example, labels_of
from latticener.features.featuriser import Featuriser
from latticener.features.fitting import extended, new_featuriser
from latticener.features.gazetteer import Gazetteer
from latticener.features.vocabulary import Index, keys_of
from latticener.head.flat import Bonus
from latticener.lexicon import Lexicon, build_lexicons
from latticener.lexicon.coverage import log_lexicon_coverage
from latticener.nn.transformer import Transformer
from latticener.nn.transformer.blueprint import open_pretrained
from latticener.tagging.folder import load_model
from latticener.tagging.model import Model
from latticener.tagging.network import Network
from latticener.text.normalise import name_normaliser
from latticener.text.windows import Windowing

logger = logging.getLogger("latticener")

# Training adds wrong words and misses right ones far more often than users do, and sees few names
# of a rare type. Left alone, a model may take an added ORG for a sign of any entity at all.
_BONUS = Bonus(for_own_type=6.0, against_others=9.0, against_parts=3.0)


def starting_model(config: Config, examples: Sequence[Example]) -> Model:
    torch.manual_seed(config.seed)
    texts, labels = [example.text for example in examples], labels_of(examples)
    gold = [example for example in examples if example.source == "gold"]
    windowing = Windowing.learned_from(gold, config.train.max_length)
    if config.train.start_from:
        saved = load_model(config.train.start_from)
        _check_inherited(config, saved.featuriser)
        model = _grown(saved, texts, labels, windowing)
    else:
        model = _new(config, texts, labels, windowing)
    names = [example.text[start:end] for example in gold for start, end, _ in example.spans]
    keys = keys_of(model.featuriser.normaliser.each(names))
    return replace(model, seen=Index(np.union1d(model.seen.keys, keys)))


def _new(config: Config, texts: list[str], labels: tuple[str, ...], windowing: Windowing) -> Model:
    model, source = config.model, config.model.transformer
    frozen = not config.train.transformer_rate
    transformer = Transformer(*open_pretrained(source, frozen)) if source else None
    lexicon = listed = Lexicon()
    if model.has_encoder and (model.reads_words or model.segment_size or model.char_profiles):
        lexicon, listed = build_lexicons(config.lexicon, config.text, labels)
        log_lexicon_coverage(lexicon, texts)
    featuriser = new_featuriser(config, lexicon, texts)
    listed = listed if model.reads_words else Lexicon()
    gazetteer = Gazetteer(labels, name_normaliser(config.text), listed)
    network = Network(featuriser, transformer, len(labels), _BONUS)
    return Model(featuriser, gazetteer, network, windowing, Index(keys_of([])))


def _grown(saved: Model, texts: list[str], labels: tuple[str, ...], windowing: Windowing) -> Model:
    """A model for more tokens and types, which at first behaves much like the saved one."""
    featuriser, old = extended(saved.featuriser, texts), saved.network
    gazetteer = replace(saved.gazetteer, labels=tuple(dict.fromkeys([*saved.labels, *labels])))
    network = Network(featuriser, old.trunk.transformer, len(gazetteer.labels), _BONUS)
    network.trunk.inherit(old.trunk)
    network.head.inherit(old.head)
    if not set(saved.labels) <= set(labels):  # The new data cannot speak for every type.
        windowing = windowing.sparing(saved.windowing)
    return Model(featuriser, gazetteer, network, windowing, saved.seen)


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
