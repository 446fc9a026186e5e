"""A transformer whose states a base learns to predict, and its entities if it finds any."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from latticener.data.example import Example
from latticener.errors import InputError
from latticener.model.folder import content_checksum, is_saved_model
from latticener.model.trunk.transformer import Transformer
from latticener.model.trunk.transformer.blueprint import open_pretrained
from latticener.training.distillation.cache import open_cache
from latticener.training.distillation.teacher import Teacher
from latticener.training.pretraining.states import States

logger = logging.getLogger("latticener")


class TransformerTeacher:
    """Opens a Hugging Face encoder, or a saved model that has one.

    Attributes:
        checksums: name the transformer and any tagger by their content.
        labels: the types that it finds.
    """

    def __init__(self, source: str) -> None:
        self._source = source
        self._tagger = Teacher(Path(source)) if is_saved_model(Path(source)) else None
        transformer = (
            self._tagger.transformer
            if self._tagger
            else Transformer(*open_pretrained(source, frozen=True, key="pretrain.teacher"))
        )
        if transformer is None:
            raise InputError(
                "this model has no transformer, whose states are what a base learns",
                "Name a model that was trained with model.transformer, or one such as "
                "google-bert/bert-base-chinese",
                path=source,
            )
        self._transformer = transformer.eval().requires_grad_(False)
        self.labels = self._tagger.labels if self._tagger else ()
        digest = hashlib.sha256(json.dumps(transformer.blueprint[1:]).encode())
        for weights in transformer.state_dict().values():
            digest.update(weights.contiguous().numpy())
        self.checksums = [digest.hexdigest()[:32]]
        if self._tagger:
            self.checksums.append(content_checksum(Path(source)))

    @contextmanager
    def lessons(
        self, texts: Sequence[str], device: torch.device
    ) -> Iterator[tuple[list[Example], States]]:
        """Read whatever is not cached yet. Without a tagger, the examples have no spans."""
        size = sum(map(len, texts)) * self._transformer.output_size
        logger.info(f"The teacher's states take {size / 1e6:,.0f} MB on disk")
        with open_cache(f"{self.checksums[0]}-states") as cache:
            (self._tagger.network if self._tagger else self._transformer).to(device)
            self._transformer.quantise()
            cache.fill(texts, self._read, device, self._source)
            states = States(cache, self._transformer.output_size)
            self._transformer.freeze()
            self._transformer.recall = states.recall  # So that tagging needs no second pass.
            drawn = self._tagger.label(texts, device) if self._tagger else [((),)] * len(texts)
            self._transformer.cpu()
            examples = [
                Example(text, draws, source="teacher")
                for text, draws in zip(texts, drawn, strict=True)
            ]
            yield examples, states

    def _read(self, texts: list[str]) -> list[bytes]:
        states = self._transformer(texts).numpy(force=True)
        ends = np.cumsum(list(map(len, texts)))
        return list(map(States.packed, np.split(states, ends[:-1])))
