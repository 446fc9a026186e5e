"""Where the annotated text is, and how to read it."""

from os import PathLike
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, StringConstraints, model_validator

from latticener.config.section import Section, UserPath

Format = Literal[
    "conll", "jsonl", "cluener", "doccano", "label-studio", "tokens", "brat", "peoples-daily",
    "inline", "chip", "uie",
]  # fmt: skip
Unit = Literal["code-points", "utf-16", "graphemes"]
KeyRole = Literal["text", "entities", "start", "end", "label", "surface", "tokens", "tags"]
DatasetName = Literal["resume", "weibo", "msra", "cluener", "peoples-daily"]


def _as_list(value: Any) -> Any:
    if value is None:
        return ()
    return (value,) if isinstance(value, str | PathLike) else value


Paths = Annotated[tuple[UserPath, ...], BeforeValidator(_as_list)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class ReadOptions(Section):
    """What an annotated file cannot say for itself. Most files need none of it.

    format: Settles a doubt about the format, which is otherwise told from the content.
    encoding: The files' encoding, if it is not UTF-8.
    columns: The token's column and the tag's, counted from 1.
    keys: The JSON key that plays each role, as in `{text: body, label: kind}`.
    inclusive_end: Whether the `end` of a JSON span is its last character, not the one after.
    offsets: What offsets count, where no entity's text settles it. With `ignore`, each entity
        is found by its text.
    tag_names: The tags that the integer tags 0, 1, 2 and so on stand for.
    labels: Entity types to rename, or with null to drop, as in `{NR: PER, TIME: null}`.
    skip_bad: Leave out the records that cannot be read, and count them in a warning.
    """

    format: Format | None = None
    encoding: str | None = None
    columns: tuple[PositiveInt, PositiveInt] | None = None
    keys: dict[KeyRole, Name] = {}  # noqa: RUF012 (pydantic copies defaults)
    inclusive_end: bool | None = None
    offsets: Unit | Literal["tokens", "ignore"] | None = None
    tag_names: tuple[Name, ...] = ()
    labels: dict[Name, Name | None] = {}  # noqa: RUF012
    skip_bad: bool = False


class DataConfig(ReadOptions):
    """The splits of a run. Each is one path or a list of paths, in any mix of formats.

    name: A dataset under $LATTICENER_DATA, in place of `train`.
    train: The text to learn from.
    dev: The text that picks the best epoch. Left out, it is a seeded share of train.
    test: The text that is scored once, at the end. It may be left out.
    dev_share: The share of train that stands in for a missing dev. Left out, it is a tenth, up
        to 2,000 documents or 100,000 characters.
    limit: Train on a seeded sample of this many documents.
    partial: Every train record may hold entities besides those that it lists.
    labelled: Every train record is complete for these types, and says nothing of others.
    """

    name: DatasetName | None = None
    train: Paths = ()
    dev: Paths = ()
    test: Paths = ()
    dev_share: Annotated[float, Field(gt=0, lt=1)] | None = None
    limit: PositiveInt | None = None
    partial: bool = False
    labelled: Annotated[tuple[Name, ...], BeforeValidator(_as_list)] = ()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.name and self.train:
            raise ValueError("data.name and data.train are both set; set one of them to null")
        if not self.name and not self.train:
            raise ValueError("there is nothing to train on; set data.train or data.name")
        if self.partial and self.labelled:
            raise ValueError("data.partial and data.labelled are both set; leave one of them out")
        return self


def option(key: str, value: str = "") -> str:
    """Name a read option in a message, as both the flag and the config key."""
    flag = f"--{key.replace('_', '-')} {value}".strip()
    return f"{flag} (data.{key} in a config)"
