"""The model that ships is in every install, so a pickle holds only what was changed in it."""

from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from latticener.errors import InputError
from latticener.files.storage import checksum
from latticener.model.array_network import ArrayNetwork, Loaded
from latticener.model.folder import GENERAL, SHIPPED, load_model, model_folder
from latticener.model.model import Model


@dataclass(frozen=True, eq=False, kw_only=True)
class _Shipped(Model[ArrayNetwork]):
    """`replace` hands these fields on to each edited copy."""

    original: Loaded
    device: str

    def __reduce__(self) -> tuple[Any, ...]:
        before = _parts(self.original)
        changes = {name: own for name, own in _parts(self).items() if own is not before[name]}
        return _reopen, (_edition(self.original), self.device, changes)


def open_model(folder: Path, device: str) -> Loaded:
    """As `load_model`, but the one that ships will travel by name."""
    model = load_model(folder, device)
    if model_folder(folder) != SHIPPED / GENERAL:
        return model
    return _Shipped(**_parts(model), original=model, device=device)


def _reopen(edition: str, device: str, changes: dict[str, Any]) -> Loaded:
    model = open_model(SHIPPED / GENERAL, device)
    if _edition(model) != edition:
        raise InputError(
            "this tagger was pickled by a release of latticener that has another general model",
            "Install the same release in both places, or pass on a folder from Tagger.save",
        )
    return replace(model, **changes)


def _parts(model: Loaded) -> dict[str, Any]:
    return {field.name: getattr(model, field.name) for field in fields(Model)}


def _edition(model: Loaded) -> str:
    """The head is small, and any training changes it."""
    return checksum(model.network.head.weights())
