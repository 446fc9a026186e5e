"""The `text`, `lexicon` and `vectors` blocks of a config."""

import os
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PositiveInt,
    SerializerFunctionWrapHandler,
    field_validator,
    model_serializer,
    model_validator,
)

from latticener.config.section import Section


def _path_as_text(value: Any) -> Any:
    return os.path.expanduser(value) if isinstance(value, str | os.PathLike) else value  # noqa: PTH111


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{name!r} is not an encoding. Try utf-8, gb18030 or utf-16") from None
    return name


PathOrName = Annotated[str, Field(min_length=1), BeforeValidator(_path_as_text)]
Encoding = Annotated[str, AfterValidator(_known_encoding)]
Column = Literal["word", "frequency", "tag", "skip"]


class TextConfig(Section):
    """How text, lexicon entries and the words of vector files are normalised.

    digits: read every digit as 0.
    width: read full-width letters, digits, punctuation and spaces as their ASCII forms.
    case: read capitals as small letters.
    variants: read Traditional characters, radicals and compatibility ideographs as Simplified.
    invisible: read past zero-width characters.
    """

    digits: bool = True
    width: bool = True
    case: bool = True
    variants: bool = True
    invisible: bool = True


class _Source(Section):
    """A block that may be written as the value of its first key alone."""

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, value: Any) -> Any:
        first_key = next(iter(cls.model_fields))
        return {first_key: value} if isinstance(value, str | os.PathLike) else value

    @model_serializer(mode="wrap")
    def _shorten(self, serialise: SerializerFunctionWrapHandler) -> Any:
        given = {key: value for key, value in serialise(self).items() if value is not None}
        return next(iter(given.values())) if len(given) == 1 else given


class LexiconSource(_Source):
    """One source of words.

    path: a word list, a vector file, `jieba`, `synonyms` or an installed spaCy model.
    label: the entity type of every word that does not name its own.
    encoding: the file's encoding, if it is not UTF-8.
    limit: keep only the first so many entries.
    columns: what each column holds, where the file leaves a doubt, as in `[word, frequency]`.
    """

    path: PathOrName
    label: str | None = Field(default=None, min_length=1)
    encoding: Encoding | None = None
    limit: PositiveInt | None = None
    columns: tuple[Column, ...] | None = None

    @model_validator(mode="after")
    def _check_columns(self) -> Self:
        if self.columns is not None:
            used = [column for column in self.columns if column != "skip"]
            if "word" not in used or len(set(used)) < len(used):
                raise ValueError("columns must name word once, and frequency and tag at most once")
        return self


class LexiconConfig(Section):
    """The words that become shortcuts in the lattice.

    sources: merged in order. With `[]` the model reads characters alone.
    """

    sources: tuple[LexiconSource, ...] = (LexiconSource(path="jieba"),)

    @field_validator("sources", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        if value is None:
            return ()
        if isinstance(value, str) and "," in value and not os.path.exists(value):  # noqa: PTH110
            items = ", ".join(item.strip() for item in value.split(","))
            raise ValueError(f"a list needs brackets: [{items}]")
        return (value,) if isinstance(value, str | os.PathLike | dict) else value


class VectorSource(_Source):
    """One table of pretrained vectors.

    source: a vector file, `synonyms`, an installed spaCy model, or a Hugging Face model's name or
        folder (characters only).
    limit: keep only the first so many rows.
    dimensions: reduce the vectors to this many dimensions, by PCA.
    encoding: the file's encoding, if it is not UTF-8.
    """

    source: PathOrName
    limit: PositiveInt | None = None
    dimensions: PositiveInt | None = None
    encoding: Encoding | None = None


class VectorsConfig(Section):
    """Pretrained vectors for `chars`, `bigrams` and `words`. Those left out start at random."""

    chars: VectorSource | None = None
    bigrams: VectorSource | None = None
    words: VectorSource | None = None
