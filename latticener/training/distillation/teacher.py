"""A saved model that draws taggings of raw text from its own distribution."""

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch

from latticener.data.example import Draws
from latticener.document import Span
from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.folder import fingerprint, load_model
from latticener.model.network import for_tagging, for_training
from latticener.text.split import learnable
from latticener.training.distillation.cache import key_of, open_cache

logger = logging.getLogger("latticener")

# Answers that each teacher draws for a sentence.
DRAWS = 16


class Teacher:
    """Labels text with its own types, or with a student's."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._model = folder, for_training(load_model(folder))
        self._cache_name = f"{fingerprint(folder)}-{DRAWS}"
        self._labels: Sequence[str | None] = self._model.labels
        self._nested, self.labels = False, self._model.labels
        self.network, self.transformer = self._model.network, self._model.network.trunk.transformer

    def adopt(
        self, labels: Sequence[str], renames: Mapping[str, str | None], nested: bool = False
    ) -> None:
        """Give a student's types from now on. The teacher must know them all.

        Args:
            renames: as `data.labels`, for a teacher that learned the types under their old names.
            nested: whether the student learns entities inside others.
        """
        folder, own = self._folder, self._model.labels
        renamed = [label if label in labels else renames.get(label, label) for label in own]
        if missing := [label for label in labels if label not in renamed]:
            raise InputError(
                f"this teacher does not know {', '.join(missing)}, and would teach that they are "
                f"no entities. It knows {', '.join(own)}",
                "Rename or drop types with data.labels, or train the teacher on the same data",
                path=folder,
            )
        if nested and not self._model.featuriser.config.nested:
            cause = "this teacher is flat, and would teach that no entity lies inside another"
            raise InputError(cause, "Train it with model.nested=true", path=folder)
        self._nested = nested
        if extra := [label for label in renamed if label and label not in labels]:
            logger.warning(f"{folder}: types that train lacks are left out: {', '.join(extra)}.")
        self._labels = [label if label in labels else None for label in renamed]

    def label(self, texts: Sequence[str], device: torch.device) -> list[Draws]:
        """For each text, its `Example.draws`. Work that was done before is not repeated."""
        with open_cache(self._cache_name) as cache:
            self.network.to(device)
            cache.fill(texts, partial(_draw, for_tagging(self._model)), device, self._folder)
            self.network.cpu()
            return [self._for_student(cache[text]) for text in texts]

    def _for_student(self, drawn: bytes) -> Draws:
        draws: list[list[Span]] = [[] for _ in range(DRAWS)]
        for draw, start, end, number in np.frombuffer(drawn, "<i4").reshape(-1, 4).tolist():
            if label := self._labels[number]:
                draws[draw].append((start, end, label))
        shared: dict[tuple[Span, ...], tuple[Span, ...]] = {}  # Most draws are alike.
        kept = (learnable(draw, self._nested) for draw in draws)
        return tuple(shared.setdefault(draw, draw) for draw in kept)


def _draw(model: Loaded, texts: Sequence[str]) -> list[bytes]:
    """For each text, int32 [spans, 4]: the draw, start, end and type of each span."""
    decoder = model.network.decoder(model.collate(texts))
    # Seeded by the text, so that a pass that was stopped ends as it would have.
    generators = (np.random.default_rng(int.from_bytes(key_of(text))) for text in texts)
    uniforms = [g.random((DRAWS, len(text))) for g, text in zip(generators, texts, strict=True)]
    draws = decoder.sample(np.hstack(uniforms))
    spans = np.hstack([[np.full_like(own.starts, n), *own] for n, own in enumerate(draws)]).T
    spans = spans[spans[:, 1].argsort(kind="stable")]
    firsts = decoder.offsets[:-1]
    parts = np.split(spans, spans[:, 1].searchsorted(firsts[1:]))
    return [
        (own - (0, first, first, 0)).astype("<i4").tobytes()
        for first, own in zip(firsts, parts, strict=True)
    ]
