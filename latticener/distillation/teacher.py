"""A saved model that draws taggings of raw text from its own distribution."""

import logging
import os
from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from platformdirs import user_cache_path
from tqdm import tqdm

from latticener.distillation.cache import key_of, open_cache
from latticener.distillation.labelled import DRAWS
from latticener.errors import InputError
from latticener.ops.crf.sampling import draw_paths
from latticener.tagging.decoding import batch_limit, emissions_of, similar_lengths
from latticener.tagging.folder import fingerprint, load_model

logger = logging.getLogger("latticener")

_DROPPED = -1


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
        own = self._model.featuriser.labels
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
        self._numbers = np.array([labels.index(x) if x in labels else _DROPPED for x in renamed])

    def label(self, texts: Sequence[str], device: torch.device) -> list[np.ndarray]:
        """For each text, its `ModelLabelled.spans`. Work that was done before is not repeated."""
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
                for batch in similar_lengths(lengths, batch_limit(device)) if waiting else []:
                    new = self._draw([waiting[index] for index in batch])
                    cache.add(new)
                    drawn |= new
                    bar.update(sum(map(len, new)))
            self._model.network.cpu()
        return [self._for_student(drawn[text]) for text in texts]

    @torch.inference_mode()
    def _draw(self, texts: Sequence[str]) -> dict[str, np.ndarray]:
        model = self._model
        emissions, offsets = emissions_of(model, texts)
        # Seeded by the text, so that a pass that was stopped ends as it would have.
        generators = (np.random.default_rng(int.from_bytes(key_of(text))) for text in texts)
        uniforms = [g.random((DRAWS, len(text))) for g, text in zip(generators, texts, strict=True)]
        paths = draw_paths(emissions, offsets, model.network.head._chain(), np.hstack(uniforms))
        drawn = {}
        for text, (first, stop) in zip(texts, pairwise(offsets), strict=True):
            starts, ends, labels = model.tags.decode(paths[:, first:stop].ravel())
            draws, places = np.divmod(starts, len(text))
            spans = [draws, places, places + ends - starts, labels]
            drawn[text] = np.stack(spans, axis=1, dtype=np.int32)
        return drawn

    def _for_student(self, spans: np.ndarray) -> np.ndarray:
        renumbered = spans.copy()
        renumbered[:, 3] = self._numbers[spans[:, 3]]
        return renumbered[renumbered[:, 3] != _DROPPED]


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
