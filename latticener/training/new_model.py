"""The model that a run starts from: a new one, a base under a new head, or a saved one grown."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch

from latticener.config.schema import Recipe
from latticener.data.example import Example, labels_of
from latticener.lexicon import Lexicon, build_lexicons
from latticener.lexicon.coverage import log_lexicon_coverage
from latticener.model.features.fitting import LEAST_COUNTS, extended, new_featuriser
from latticener.model.features.gazetteer import Gazetteer
from latticener.model.features.vocabulary import Index, keys_of
from latticener.model.head.flat import Bonus
from latticener.model.model import Model
from latticener.model.network import Network, Trainable
from latticener.model.rules import Rules
from latticener.model.trunk.transformer import Transformer
from latticener.model.trunk.transformer.blueprint import open_pretrained
from latticener.tagging.forms import find_forms
from latticener.text.normalise import Normaliser
from latticener.text.windows import Windowing

# Training adds wrong words and misses right ones far more often than users do, and sees few names
# of a rare type. Left alone, a model may take an added ORG for a sign of any entity at all.
_BONUS = Bonus(for_own_type=6.0, against_others=9.0, against_parts=3.0)


def starting_model(
    config: Recipe,
    examples: Sequence[Example],
    origin: Trainable | None = None,
    least_counts: Mapping[str, int] = LEAST_COUNTS,
) -> Trainable:
    """`config` and `origin` are as `find_origin` gives them."""
    torch.manual_seed(config.seed)
    texts, labels = [example.text for example in examples], labels_of(examples)
    gold = [example for example in examples if example.source != "teacher"]
    names = [(example.text[a:b], label) for example in gold for a, b, label in example.spans]
    windowing = Windowing.learned_from(names, config.train.max_length)
    seen, bonus, rules = keys_of([]), _BONUS, Rules()
    if origin and config.train.start_from:
        featuriser, seen = replace(origin.featuriser, config=config.model), origin.seen.keys
        gazetteer = replace(origin.gazetteer, labels=tuple(dict.fromkeys(origin.labels + labels)))
        if not set(origin.labels) <= set(labels):  # The new data cannot speak for every type.
            windowing = windowing.sparing(origin.windowing)
        bonus = origin.network.head.bonus if origin.pretrained else bonus
        windowing = windowing.keeping_whole(gazetteer.added.forced)
        rules = replace(origin.rules, forms=_unclaimed(origin.rules.forms, gold))
    else:
        normaliser = origin.featuriser.normaliser if origin else Normaliser.of(config.text)
        lexicon, listed = _lexicons(config, normaliser, labels, texts)
        gazetteer = Gazetteer(labels, normaliser.for_names(), listed)
        featuriser = (
            replace(origin.featuriser, config=config.model, lexicon=lexicon)
            if origin
            else new_featuriser(config, lexicon, texts)
        )

    featuriser = extended(featuriser, texts, least_counts)
    transformer = origin.network.trunk.transformer if origin else _transformer(config)
    network = Network(featuriser, transformer, len(gazetteer.labels), bonus)
    if origin:
        network.trunk.inherit(origin.network.trunk)
        if config.train.start_from:
            network.head.inherit(origin.network.head)
    seen = np.union1d(seen, keys_of(featuriser.normaliser.each([name for name, _ in names])))
    pretrained = bool(origin and origin.pretrained)
    parts = featuriser, gazetteer, network, windowing, Index(seen)
    return Model(*parts, pretrained=pretrained, rules=rules)


def _unclaimed(forms: Sequence[str], gold: Sequence[Example]) -> tuple[str, ...]:
    """Without the forms that the data mostly gives a type of its own, as they would hide it."""
    claims = Counter[str]()
    for example in gold if forms else ():
        for found in find_forms(example.text):
            labels = {own for a, b, own in example.spans if a < found.end and found.start < b}
            claims[found.label] += 1 if labels - {found.label} else -1
    return tuple(form for form in forms if claims[form] <= 0)


def _lexicons(
    config: Recipe, normaliser: Normaliser, labels: tuple[str, ...], texts: list[str]
) -> tuple[Lexicon, Lexicon]:
    """The words and the typed names, as far as this network reads them."""
    model = config.model
    if not model.has_encoder or not (
        model.reads_words or model.segment_size or model.char_profiles
    ):
        return Lexicon(), Lexicon()
    lexicon, listed = build_lexicons(config.lexicon, normaliser, labels)
    log_lexicon_coverage(lexicon, texts)
    return lexicon, listed if model.reads_words else Lexicon()


def _transformer(config: Recipe) -> Transformer | None:
    source, frozen = config.model.transformer, not config.train.transformer_rate
    return Transformer(*open_pretrained(source, frozen)) if source else None
