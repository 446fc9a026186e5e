"""What `/openapi.json` says of the bodies. The routes read and write the bytes themselves."""

from typing import Any

from pydantic import BaseModel

from latticener.document import Entity
from latticener.tagging.explanation import WordWeight


class Record(BaseModel):
    """A text with its entities. Offsets are half-open."""

    text: str
    entities: list[Entity]


class Explained(Record):
    """The stretch that was asked for, with offsets into it, and its lattice."""

    words: list[WordWeight]
    svg: str


class Redacted(BaseModel):
    text: str


class Health(BaseModel):
    status: str = "ok"
    version: str
    labels: tuple[str, ...]
    waiting: int
    max_queue: int
    max_body: int


class Refusal(BaseModel):
    """The cause and the remedy."""

    detail: str


_REFUSALS = {
    408: "The body was too slow to arrive.",
    413: "The body is too large.",
    422: "The body is not as described.",
    503: "The queue is full.",
}


def described(body: type[BaseModel], answer: Any) -> dict[str, Any]:
    """The arguments of a route that takes `body`."""
    content = {"application/json": {"schema": body.model_json_schema()}}
    refusals = {code: {"model": Refusal, "description": why} for code, why in _REFUSALS.items()}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {200: {"model": answer}, **refusals},
    }
