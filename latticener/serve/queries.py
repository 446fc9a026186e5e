"""What a request may ask, and the refusal of anything else."""

import codecs
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from latticener.errors import InputError
from latticener.explanation.glyphs import shortened

# The gates come from the plain PyTorch cell, which is far slower than the kernels.
MAX_EXPLAINED = 500


class Query(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)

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


class PredictQuery(Query):
    usage = '{"text": "..."} or {"texts": ["..."]}, with a "threshold" from 0 to 1 if you wish'

    text: str | None = None
    texts: list[str] | None = None
    threshold: float = Field(0.0, ge=0, le=1, allow_inf_nan=False)

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("Exactly one of text and texts is needed")
        return self

    @property
    def inputs(self) -> list[str]:
        return (self.texts or []) if self.text is None else [self.text]


class ExplainQuery(Query):
    usage = '{"text": "..."}'

    text: str = Field(max_length=MAX_EXPLAINED)
