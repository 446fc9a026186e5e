"""What every part of the config has in common."""

import os
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, model_validator

# No shell expands the ~ in a config or in `output=~/runs`.
UserPath = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)))]  # noqa: PTH111


class Section(BaseModel):
    """A block of settings that refuses unknown keys and cannot change once it is read."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, value: Any) -> Any:
        """A block whose keys are all commented out has its defaults."""
        return {} if value is None else value


def keys_by_block(kind: Any, at: tuple[str, ...] = ()) -> dict[tuple[str, ...], list[str]]:
    """The keys of each block in a schema, or in a type such as `tuple[Source, ...] | None`."""
    blocks: dict[tuple[str, ...], list[str]] = {}
    for argument in get_args(kind):
        blocks |= keys_by_block(argument, at)
    if isinstance(kind, type) and issubclass(kind, Section):
        blocks[at] = list(kind.model_fields)
        for name, field in kind.model_fields.items():
            blocks |= keys_by_block(field.annotation, (*at, name))
    return blocks
