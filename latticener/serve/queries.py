"""What a request may ask, and the refusal of anything else."""

import codecs
from datetime import date
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    ValidationError,
    model_validator,
)

from latticener.errors import InputError
from latticener.tagging.explanation.drawing import COLUMNS, MIN_COLUMNS
from latticener.tagging.explanation.glyphs import shortened
from latticener.text.utf16 import Utf16

# An explanation reads its text some fifty times.
MAX_EXPLAINED = 500
MAX_WORDS = 10_000
_MAX_TYPES = 10_000
# To add a word takes about as long as to tag this many characters.
_WORD_SIZE = 2

_Words = Annotated[
    Annotated[list[str], Field(fail_fast=True), Tag("list")]
    | Annotated[dict[str, str | None], Tag("object")],
    Discriminator(lambda words: "object" if isinstance(words, dict) else "list"),
]


class Body(BaseModel):
    """No body makes many errors, since to build them would hold up the event loop."""

    model_config = ConfigDict(strict=True, frozen=True)

    usage: ClassVar[str]

    @classmethod
    def parse(cls, body: bytes) -> Self:
        """Pydantic's parser also refuses deep nesting, bad UTF-8 and lone surrogates."""
        try:
            return cls.model_validate_json(body.removeprefix(codecs.BOM_UTF8))
        except ValidationError as error:
            fault = error.errors(include_input=False, include_url=False)[0]
            place = shortened(".".join(map(str, fault["loc"])), 80) or "body"
            cause = fault["msg"].removeprefix("Value error, ")
            raise InputError(f"{place}: {cause}", f"Send {cls.usage}, as JSON in UTF-8") from error


class Query(Body):
    model_config = ConfigDict(extra="forbid")

    words: _Words = Field(
        [], description="Names to add for this request: a list, or each with its type or null."
    )
    types: Annotated[list[str], Field(fail_fast=True, max_length=_MAX_TYPES)] | None = Field(
        None, description="Only the entities of these types count."
    )

    @model_validator(mode="before")
    @classmethod
    def _is_bounded(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        for key, value in body.items():
            if key not in cls.model_fields:
                raise ValueError(f"The key {shortened(key, 40)!r} is unknown")
            if key == "words" and isinstance(value, list | dict) and len(value) > MAX_WORDS:
                raise ValueError(f"A request may bring {MAX_WORDS:,} words, and no more")
        # Java's libraries write a field that is not set as null.
        return {key: value for key, value in body.items() if value is not None}


class EntityQuery(Query):
    today: Annotated[date, BeforeValidator(lambda day: date.fromisoformat(str(day)))] | None = (
        Field(None, description="The day from which 昨天 and 去年 are counted, as in 2024-03-05.")
    )
    offsets: Literal["code-points", "utf-16"] = Field(
        "code-points", description="Java, JavaScript and C# count utf-16."
    )


class TextsQuery(Query):
    text: str | None = None
    texts: Annotated[list[str], Field(fail_fast=True)] | None = None

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("Exactly one of text and texts is needed")
        return self

    @property
    def inputs(self) -> list[str]:
        return (self.texts or []) if self.text is None else [self.text]

    @property
    def size(self) -> int:
        """Its cost, in characters."""
        return (
            sum(map(len, self.inputs)) + len(self.inputs) + _WORD_SIZE * sum(map(len, self.words))
        )


class PredictQuery(EntityQuery, TextsQuery):
    """Exactly one of `text` and `texts`."""

    usage = (
        '{"text": "..."} or {"texts": ["..."]}, '
        'with "types", "threshold", "words", "today" or "offsets" if you wish'
    )

    threshold: float = Field(
        0.0, ge=0, le=1, allow_inf_nan=False, description="Leaves out entities that score less."
    )


class NamesQuery(TextsQuery):
    """Exactly one of `text` and `texts`. By default, the types are people, places and bodies."""

    usage = '{"text": "..."} or {"texts": ["..."]}, with "types" or "words" if you wish'


class RedactQuery(TextsQuery):
    """Exactly one of `text` and `texts`. By default, names and personal numbers are hidden."""

    usage = '{"text": "..."} or {"texts": ["..."]}, with "style", "types" or "words" if you wish'

    style: Literal["label", "mask"] = Field(
        "label", description="Writes [PER1], with one number for each name, or * for a character."
    )


class ExplainQuery(EntityQuery):
    """A short text, or the stretch of a long one from `start` to `end`."""

    usage = '{"text": "..."}, with a "start" and an "end" if it is long'

    text: str
    start: int = Field(0, ge=0)
    end: int | None = Field(None, ge=0)
    columns: int = Field(
        COLUMNS, ge=MIN_COLUMNS, le=100, description="The most characters in a row of the picture."
    )
    focus: int | None = Field(
        None, ge=0, description="Draw only the influence on the answer's entity of this index."
    )

    @model_validator(mode="after")
    def _is_short(self) -> Self:
        stretch = self.stretch
        if not stretch.start <= stretch.stop <= len(self.text):
            raise ValueError("The start and the end must lie in the text, in that order")
        if len(stretch) > MAX_EXPLAINED:
            raise ValueError(f"At most {MAX_EXPLAINED} characters can be explained at a time")
        return self

    @property
    def stretch(self) -> range:
        """In code points."""
        place = Utf16(self.text if self.offsets == "utf-16" else "").to_code_points
        return range(place(self.start), len(self.text) if self.end is None else place(self.end))
