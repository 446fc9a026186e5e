"""Trains the general model's teacher, and has it complete the corpora that label three types.

The teacher is the first layers of BERT, frozen, under a lattice. BERT reads each sentence once,
into the cache from which `latticener pretrain general` then learns, so this can be stopped and
run again.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
import transformers
from contenders import THREE_TYPES
from general_data import FOLDER, write

from latticener.config.loading import load_config
from latticener.data import load_splits, read_documents
from latticener.data.example import Example
from latticener.data.scoring import score
from latticener.document import Document
from latticener.model.folder import is_saved_model, load_model, save_model
from latticener.model.network import for_tagging
from latticener.tagging.decoding import tag_documents
from latticener.text.split import without_overlaps
from latticener.training.new_model import starting_model
from latticener.training.pretraining.teacher import TransformerTeacher
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer

BERT = "google-bert/bert-base-chinese"
# The upper third mostly guesses masked characters, and its time buys half as much text again.
_LAYERS = 8


def save_first_layers(folder: str) -> None:
    transformers.AutoModel.from_pretrained(BERT, num_hidden_layers=_LAYERS).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(BERT).save_pretrained(folder)


def completed(given: Document, found: Document) -> Document:
    """With the teacher's other types. As in the convention, the 北京 of 北京奥运会 gives way."""
    others = [replace(e, score=None) for e in found.entities if e.label not in THREE_TYPES]
    return replace(given, entities=without_overlaps([*given.entities, *others]))


def texts_of(documents: Sequence[Document]) -> list[str]:
    return list(dict.fromkeys(document.text for document in documents))


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    config, cpu = load_config("general-teacher"), torch.device("cpu")
    assert config.model.transformer
    if not Path(config.model.transformer).exists():
        save_first_layers(config.model.transformer)
    splits = load_splits(config.data, config.seed)
    others = read_documents(FOLDER / "three-types.jsonl")
    texts, folder = texts_of([*splits.train, *splits.dev, *others]), config.output / "model"
    with TransformerTeacher(config.model.transformer).lessons(texts, cpu) as (_, states):
        if not is_saved_model(folder):
            examples = list(map(Example.of, splits.train))
            model = starting_model(config, examples)
            assert model.network.trunk.transformer
            model.network.trunk.transformer.recall = states.recall
            trainer = Trainer(model, examples, config, ProcessGroup(cpu))
            for epoch in range(trainer.schedule.epochs):
                loss, teacher = trainer.run_epoch(epoch), model.with_network(trainer.averaged)
                dev = score(splits.dev, tag_documents(for_tagging(teacher), splits.dev))
                logging.info(f"epoch {epoch + 1}  loss {loss:.3f}  dev F1 {100 * dev.f1:.2f}")
            save_model(for_tagging(teacher), folder)
        saved = load_model(folder)
        saved.network.trunk.transformer.freeze()
        saved.network.trunk.transformer.recall = states.recall
        write(map(completed, others, tag_documents(saved, others)), FOLDER / "completed.jsonl")


if __name__ == "__main__":
    main()
