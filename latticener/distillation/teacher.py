"""A saved model that draws taggings of raw text from its own distribution."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from tqdm import tqdm

from latticener.distillation.cache import key_of, open_cache
from latticener.document import Span
from latticener.errors import InputError
from latticener.example import Draws
from latticener.tagging.decoding import batch_limit, similar_lengths
from latticener.tagging.folder import fingerprint, load_model

logger = logging.getLogger("latticener")

# Answers that each teacher draws for a sentence.
DRAWS = 16


class Teacher:
    """Labels text with a student's types.

    Args:
        labels: the student's types. The teacher must know them all.
        renames: as `data.labels`, for a teacher that learned the types under their old names.
    """

    def __init__(
        self, folder: Path, labels: Sequence[str], renames: Mapping[str, str | None]
    ) -> None:
        self._folder, self._model = folder, load_model(folder)
        self._cache_name = f"{fingerprint(folder)}-{DRAWS}.sqlite"
        own = self._model.labels
        renamed = [label if label in labels else renames.get(label, label) for label in own]
        if missing := [label for label in labels if label not in renamed]:
            raise InputError(
                f"this teacher does not know {', '.join(missing)}, and would teach that they are "
                f"no entities. It knows {', '.join(own)}",
                "Rename or drop types with data.labels, or train the teacher on the same data",
                path=folder,
            )
        if extra := [label for label in renamed if label and label not in labels]:
            logger.warning(f"{folder}: types that train lacks are left out: {', '.join(extra)}.")
        self._labels = [label if label in labels else None for label in renamed]

    def label(self, texts: Sequence[str], device: torch.device) -> list[Draws]:
        """For each text, its `Example.draws`. Work that was done before is not repeated."""
        root = os.environ.get("LATTICENER_CACHE") or user_cache_path("latticener")
        path = Path(root, "teachers", self._cache_name).expanduser()
        with open_cache(path) as cache:
            drawn = cache.find(texts)
            waiting = [text for text in texts if text not in drawn]
            logger.info(
                f"{self._folder} has {len(waiting):,} sentences to label, and {len(drawn):,} "
                f"cached in {path}"
            )
            self._model.network.to(device)
            lengths = [len(text) for text in waiting]
            with _progress(sum(lengths), sum(map(len, drawn))) as bar:
                for batch in (
                    similar_lengths(lengths, batch_limit(device.type == "cpu")) if waiting else []
                ):
                    new = self._draw([waiting[index] for index in batch])
                    cache.add(new)
                    drawn |= new
                    bar.update(sum(map(len, new)))
            self._model.network.cpu()
        return [self._for_student(drawn[text]) for text in texts]

    def _draw(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        decoder = self._model.network.decoder(self._model.collate(texts))
        # Seeded by the text, so that a pass that was stopped ends as it would have.
        generators = (np.random.default_rng(int.from_bytes(key_of(text))) for text in texts)
        uniforms = [g.random((DRAWS, len(text))) for g, text in zip(generators, texts, strict=True)]
        draws = decoder.sample(np.hstack(uniforms))
        spans = np.hstack([[np.full_like(own.starts, n), *own] for n, own in enumerate(draws)]).T
        spans = spans[spans[:, 1].argsort(kind="stable")]
        firsts = decoder.offsets[:-1]
        parts = np.split(spans, spans[:, 1].searchsorted(firsts[1:]))
        return {
            text: (own - (0, first, first, 0)).astype(np.int32)
            for text, first, own in zip(texts, firsts, parts, strict=True)
        }

    def _for_student(self, spans: np.ndarray) -> Draws:
        draws: list[list[Span]] = [[] for _ in range(DRAWS)]
        for draw, start, end, number in spans.tolist():
            if label := self._labels[number]:
                draws[draw].append((start, end, label))
        shared: dict[tuple[Span, ...], tuple[Span, ...]] = {}  # Most draws are alike.
        return tuple(shared.setdefault(draw, draw) for draw in map(tuple, draws))


def _progress(waiting: int, done: int) -> tqdm:
    return tqdm(
        desc="labelling",
        total=done + waiting,
        initial=done,
        unit=" characters",
        unit_scale=True,
        leave=False,
        disable=None,
    )
