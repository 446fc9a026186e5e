"""A transformer whose states a base learns to predict, and its entities if it finds any."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from latticener.distillation.cache import Cache, open_cache
from latticener.distillation.teacher import Teacher
from latticener.errors import InputError
from latticener.example import Example
from latticener.nn.transformer import Transformer
from latticener.nn.transformer.blueprint import open_pretrained
from latticener.tagging.folder import content_checksum, is_saved_model

logger = logging.getLogger("latticener")


class States:
    """The cached states of sentences. Each has one float32 scale, and then int8 [length, size]."""

    def __init__(self, cache: Cache, size: int) -> None:
        self._cache, self.size = cache, size

    @staticmethod
    def packed(states: np.ndarray) -> bytes:
        scale = np.abs(states).max(keepdims=True).astype("<f4") / 127
        return scale.tobytes() + np.rint(states / scale).astype(np.int8).tobytes()

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """The characters of all the sentences, end to end: float32 [rows, size]."""
        states, row = np.empty((sum(map(len, texts)), self.size), np.float32), 0
        for text in texts:
            packed = self._cache[text]
            steps = np.frombuffer(packed, np.int8, offset=4).reshape(len(text), self.size)
            np.multiply(steps, np.frombuffer(packed, "<f4", 1), out=states[row : row + len(text)])
            row += len(text)
        return states


class TransformerTeacher:
    """Opens a Hugging Face encoder, or a saved model that has one.

    Attributes:
        checksums: name the transformer and any tagger by their content.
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
        self._transformer = transformer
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
            drawn = self._tagger.label(texts, device) if self._tagger else [((),)] * len(texts)
            self._transformer.cpu()
            examples = [
                Example(text, draws, source="teacher")
                for text, draws in zip(texts, drawn, strict=True)
            ]
            yield examples, States(cache, self._transformer.output_size)

    def _read(self, texts: list[str]) -> list[bytes]:
        self._transformer.freeze()  # It remembers this batch, so that tagging needs no second pass.
        states = self._transformer(texts).numpy(force=True)
        if self._tagger:
            self._tagger.remember(texts)
        ends = np.cumsum(list(map(len, texts)))
        return list(map(States.packed, np.split(states, ends[:-1])))
