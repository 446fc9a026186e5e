"""Tagging a column's cells on a cluster's workers."""

import pickle
import uuid
from collections.abc import Iterable, Sequence
from datetime import date
from os import PathLike
from typing import Any

from latticener.errors import InputError
from latticener.ops.cpu.threads import one_thread
from latticener.tagging.tagger import Tagger, Types, load

AnyModel = str | PathLike[str] | Tagger

# A worker outlives its jobs, so it keeps only the models of the latest few.
_MOST_OPEN = 4
_open: dict[uuid.UUID, Tagger] = {}


class CellTagger:
    """Carries its model, so that workers need no file. A process opens it once."""

    def __init__(
        self, model: AnyModel, threshold: float, types: Types = None, today: date | None = None
    ) -> None:
        tagger = (model if isinstance(model, Tagger) else load(model, "cpu")).only(types)
        self._options: dict[str, Any] = {"threshold": threshold, "today": today}
        tagger.predict([], **self._options)  # Refuses bad ones before any job starts.
        self._name, self._packed = uuid.uuid4(), pickle.dumps(tagger)

    def __call__(self, cells: Iterable[str | None]) -> list[list[dict[str, Any]] | None]:
        """Each cell's entities, or None for None."""
        if not (tagger := _open.get(self._name)):
            tagger = _open[self._name] = pickle.loads(self._packed)
        if len(_open) > _MOST_OPEN:
            del _open[next(iter(_open))]
        cells = list(cells)
        with one_thread():  # The cluster has given this worker one core.
            texts = [cell for cell in cells if cell is not None]
            found = iter(tagger.predict(texts, **self._options))
        return [None if cell is None else [e.to_json() for e in next(found)] for cell in cells]


def check_columns(columns: Sequence[str], column: str, output: str) -> None:
    if column not in columns:
        raise InputError(f"the table has no column {column!r}", f"Name one of {', '.join(columns)}")
    if output.lower() in map(str.lower, columns):  # Spark would replace it, whatever its case.
        raise InputError(f"the table has a column {output!r} already", "Give another as output=")
