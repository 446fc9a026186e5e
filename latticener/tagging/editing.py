"""What a user can tell a model with no training. Each function gives a new model."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.features.added import Name
from latticener.model.rules import Pattern
from latticener.tagging.patterns import compiled
from latticener.text.normalise import plain_spaces
from latticener.text.schemes import fold_label

logger = logging.getLogger("latticener")


def with_words(
    model: Loaded, given: Mapping[str, str | None], force: bool = False, is_owner: bool = True
) -> Loaded:
    """Add names, with their types or None. Only the model's owner can retype a forced one."""
    config, gazetteer = model.featuriser.config, model.gazetteer
    if not config.reads_words:
        raise InputError(
            f"this model reads no words, since its encoder is {config.encoder}",
            "Train one with model.encoder: lattice",
        )
    known, new = gazetteer.added.names, dict[str, Name]()
    for word, (name, label) in zip(_as_read(model, given), given.items(), strict=True):
        if word != word.strip():  # Without its emoji, 🍎公司 would match every 公司.
            cause = f"{name} cannot be an entity, since it has an emoji or markup at an end"
            if force:
                raise InputError(cause, "Leave that out")
            logger.warning(f"{cause}. It is not added.")
            continue
        old, label = known.get(word, Name(None)), label and _learned_type(model, label)
        if word and (is_owner or not old.forced):
            new[word] = Name(label or old.label, force or old.forced)
    if untyped := [word for word, own in new.items() if own.forced and not own.label]:
        cause = f"{untyped[0]} has no type, so it cannot be forced"
        raise InputError(cause, f"Give it one of {', '.join(model.labels)}")
    edited = replace(gazetteer, added=gazetteer.added.adding(new, gazetteer.normaliser))
    windowing = model.windowing.keeping_whole(name for name in given if force)
    return replace(model, gazetteer=edited, windowing=windowing)


def with_pattern(model: Loaded, expression: str, label: str) -> Loaded:
    if not expression or not label.strip():
        raise InputError("a pattern needs both an expression and a type", "Give both")
    compiled(expression)
    pattern = Pattern(expression, spelt_as(label, model.all_labels) or label.strip())
    patterns = tuple(dict.fromkeys([*model.rules.patterns, pattern]))
    return replace(model, rules=replace(model.rules, patterns=patterns))


def ignoring(model: Loaded, words: Iterable[str]) -> Loaded:
    names = dict.fromkeys(filter(None, map(str.strip, _as_read(model, words))), Name(None))
    ignored = model.rules.ignored.adding(names, model.gazetteer.normaliser)
    return replace(model, rules=replace(model.rules, ignored=ignored))


def spelt_as(label: str, labels: Sequence[str]) -> str | None:
    """The one of `labels` that the user means, in whatever case or width."""
    if label in labels:
        return label
    return next((own for own in labels if fold_label(own) == fold_label(str(label).strip())), None)


def known_type(label: str, labels: Sequence[str]) -> str:
    if known := spelt_as(label, labels):
        return known
    raise InputError(
        f"this model has no entity type {label!r}",
        f"Use one of {', '.join(labels)}, or teach it the type with train.start_from",
    )


def _learned_type(model: Loaded, label: str) -> str:
    if spelt_as(label, model.rules.labels) and not spelt_as(label, model.labels):
        raise InputError(f"{label} is found by its form, and not by name", "Add a pattern for it")
    return known_type(label, model.labels)


def _as_read(model: Loaded, names: Iterable[str]) -> list[str]:
    shown = [plain_spaces(model.featuriser.read(name).text) for name in names]
    return model.gazetteer.normaliser.each(shown)
