"""The train, dev and test documents of a run."""

import logging
import math
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from latticener.config.data import DataConfig
from latticener.data.datasets import read_dataset
from latticener.data.discovery import split_named
from latticener.data.labels import of_types, relabelled, within_scope
from latticener.data.reading import read_sources
from latticener.data.source import Source, place
from latticener.document import Document
from latticener.errors import InputError
from latticener.text.split import split_document

logger = logging.getLogger("latticener")

_DEV_SHARE = 0.1
# A larger dev picks no better an epoch, and is paid for after each one.
_MAX_DEV_DOCUMENTS, _MAX_DEV_CHARACTERS = 2000, 100_000
_PIECE_LENGTH = 200
_COPY = 0.9  # Splits share some texts by chance, but never this much of a file.


@dataclass(frozen=True)
class Splits:
    """Only train has documents that are complete for no type.

    Attributes:
        dev: empty if there is none and train is all partial.
        sources: the user's own files, as they were read.
        dev_is_share: whether dev was taken from train.
    """

    train: list[Document]
    dev: list[Document]
    test: list[Document]
    sources: tuple[Source, ...] = ()
    dev_is_share: bool = False


def read_train(config: DataConfig) -> list[Document]:
    """All of train, as its files hold it."""
    return _as_given(config.model_copy(update={"dev": [], "test": []}), continues=True).train


def load_splits(config: DataConfig, seed: int, continues: bool = False) -> Splits:
    """A run that `continues` a saved model knows types that its own data may lack."""
    given = _kept_apart(_as_given(config, continues))
    _check_train_folders(given, config)
    train, dev, test = given.train, scorable(given.dev), scorable(given.test)
    complete = list(filter(is_scorable, train))
    # The partial copy of a text that is labelled in full adds nothing, and may give dev away.
    known = {document.text for document in complete if not document.partial}
    known |= {document.text for document in (*dev, *test)}
    partial = [own for own in train if not is_scorable(own) and own.text not in known]
    if repeats := len(train) - len(complete) - len(partial):
        logger.info(f"Partial records left out, as their texts are labelled in full: {repeats:,}")
        train = complete + partial
    if not train:
        raise InputError("every train text is in dev or test", "Give other text to train on")
    can_share = not partial or len({own.text for own in complete if own.entities}) > 1
    if dev_is_share := not dev and can_share:
        complete, dev = hold_out(complete, config.dev_share, seed)
        held_out = {document.text for document in dev}
        train, dev = complete + [own for own in partial if own.text not in held_out], scorable(dev)
    if config.limit and config.limit < len(train):
        chosen = sorted(random.Random(seed).sample(range(len(train)), config.limit))
        train = [train[index] for index in chosen]
        if not _types(train):
            raise InputError("data.limit leaves no entities to train on", "Raise it")
    splits = Splits(train, dev, test, given.sources, dev_is_share)
    _check_types(splits, continues)
    return splits


def _as_given(config: DataConfig, continues: bool) -> Splits:
    read = read_dataset(config.name) if config.name else {}
    sources: list[Source] = []
    # Types are renamed below, once it is known which of them the data has.
    as_written = config.model_copy(update={"labels": {label: label for label in config.labels}})
    for split, paths in ("train", config.train), ("dev", config.dev), ("test", config.test):
        if paths:
            sources += (own := read_sources(paths, as_written))
            read[split] = [document for source in own for document in source.documents]
    unused = config.labels.keys() - set().union(*map(_types, read.values()))
    if unused and not continues:
        logger.warning("data.labels names types that the data lacks: %s.", _listed(unused))
    train, dev, test = (
        relabelled(read.get(split, []), config.labels) for split in ("train", "dev", "test")
    )
    if not _types(train):
        raise _no_entities(read["train"], config)
    if config.partial or config.labelled:
        train = [replace(own, partial=True, labelled=config.labelled) for own in train]
    return Splits(train, dev, test, tuple(sources))


def _kept_apart(given: Splits) -> Splits:
    """A file that is scored is taken out of the other splits, by whatever path it got there."""
    splits = {"train": given.train, "dev": given.dev, "test": given.test}
    for outer, inner in ("train", "test"), ("train", "dev"), ("dev", "test"), ("test", "dev"):
        # Partial copies are left out later, however few they are.
        texts = {document.text for document in splits[outer] if is_scorable(document)}
        by_file = defaultdict(set)
        for document in splits[inner]:
            by_file[document.path].add(document.text)
        paths = [path for path, own in by_file.items() if len(own & texts) > _COPY * len(own)]
        if not (repeated := {text for path in paths for text in by_file[path]}):
            continue
        if kept := [own for own in splits[outer] if own.text not in repeated]:
            count, splits[outer] = len(splits[outer]) - len(kept), kept
            logger.info(f"Records left out of {outer}, as they are in {inner}: {count:,}")
        elif (outer, inner) == ("train", "test"):
            remedy = "Give other text as data.test, or leave it out"
            raise InputError("every train text is in test", remedy, path=paths[0])
        elif outer == "train":
            logger.warning(
                "dev is the text that is trained on, so its scores say nothing of new text."
            )
    return replace(given, train=splits["train"], dev=splits["dev"], test=splits["test"])


def _check_train_folders(splits: Splits, config: DataConfig) -> None:
    """A folder that holds a whole dataset is not all train."""
    paths = sorted({Path(own.path) for own in splits.train if own.path}.difference(config.train))
    names = {split_named(path): path for path in paths if path.suffix != ".ann"}
    for split in ("test", "dev") if config.train and "train" in names else ():
        if split in names:
            remedy = f"Name it as data.{split}. To learn from it, list the files under data.train"
            raise InputError("it lies in the train folder", remedy, path=names[split])


def is_scorable(document: Document) -> bool:
    return not document.partial or bool(document.labelled)


def scorable(documents: Sequence[Document], required: bool = False) -> list[Document]:
    """Where a record is partial, nobody knows which of the other predictions are wrong."""
    if partial := [document for document in documents if not is_scorable(document)]:
        if required and len(partial) == len(documents):
            cause = "every record is partial, so there is no telling which predictions are wrong"
            raise InputError(
                cause, "Score on texts that are labelled in full", path=partial[0].path
            )
        logger.warning(
            f"{place(partial[0].path, partial[0].line)}: partial records cannot be scored, so "
            f"{len(partial):,} are left out."
        )
    return [within_scope(own, own) for own in documents if is_scorable(own)]


def gold_to_score(documents: Sequence[Document], types: Collection[str] | None) -> list[Document]:
    """What a model is scored against. Where `types` were chosen, the others do not count."""
    gold = scorable(documents, required=True)
    return gold if types is None else of_types(gold, types)


def hold_out(
    documents: Sequence[Document], share: float | None, seed: int
) -> tuple[list[Document], list[Document]]:
    """Split into train and dev, with no text on both sides and, if possible, entities on both."""
    budget = (share or _DEV_SHARE) * sum(len(document.text) for document in documents)
    budget = budget if share else min(budget, _MAX_DEV_CHARACTERS)
    room = math.inf if share else _MAX_DEV_DOCUMENTS
    # A document too large to fall on one side is shared out by its sentences.
    pieces = [
        piece
        for document in documents
        for piece in (
            split_document(document, _PIECE_LENGTH)
            if len(document.text) > budget / 2
            else [document]
        )
    ]
    copies = defaultdict(list)
    for piece in pieces:
        copies[piece.text].append(piece)
    texts = [text for text in copies if text]
    if len(texts) < 2:
        cause = "there is only one sentence to train on, so none can be held out as dev"
        raise InputError(cause, "Add more text, or set data.dev", path=documents[0].path)
    random.Random(seed).shuffle(texts)
    kept, *others = sorted(texts, key=lambda text: not _types(copies[text]))
    held_out = set()
    for text in dict.fromkeys([others[0], *texts]):
        if text != kept and budget > 0 and room > 0:
            held_out.add(text)
            budget -= len(text) * len(copies[text])
            room -= len(copies[text])
    train = [piece for piece in pieces if piece.text not in held_out]
    return train, [piece for piece in pieces if piece.text in held_out]


def _no_entities(as_written: Sequence[Document], config: DataConfig) -> InputError:
    cause, path = "the training data has no entities", as_written[0].path
    if _types(as_written):
        return InputError(f"{cause}, because data.labels drops every type", "Keep one", path=path)
    return InputError(
        f"{cause}: it may have been exported before it was labelled",
        "If it has labels, name their column with data.columns or their key with data.keys",
        path=path,
    )


def _check_types(splits: Splits, continues: bool) -> None:
    if splits.dev and not _types(splits.dev):
        logger.warning("dev has no entities, so it cannot tell epochs apart. Add labelled text.")
    learned = _types(splits.train)
    for name, documents in ("dev", splits.dev), ("test", splits.test):
        if (unseen := _types(documents) - learned) and not continues:
            logger.warning(
                "%s has types that train lacks, which will score 0: %s. "
                "If train calls them something else, rename them with data.labels.",
                name,
                _listed(unseen),
            )


def _types(documents: Sequence[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities}


def _listed(names: set[str]) -> str:
    return ", ".join(sorted(names))
