"""The `model` block of a config."""

from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from latticener.config.data import Name
from latticener.config.lexicon import PathOrName
from latticener.config.section import Section

BUILT_IN_ENCODERS = "lattice", "bptt", "lstm", "softlexicon", "none"

Size = Annotated[int, Field(ge=1, le=4096)]
OptionalSize = Annotated[int, Field(ge=0, le=4096)]


class ModelConfig(Section):
    """The network. docs/config.md explains each key."""

    encoder: Name = "lattice"
    encoder_options: dict[Name, JsonValue] = {}  # noqa: RUF012 (pydantic copies defaults)
    transformer: PathOrName | None = None
    head: Literal["crf", "softmax"] = "crf"
    nested: bool = False
    layout: bool = True
    char_size: Size = 96
    bigram_size: OptionalSize = 32
    segment_size: OptionalSize = 16
    word_size: Size = 48
    context_size: OptionalSize = 64
    hidden_size: Size = 128
    layers: Annotated[int, Field(ge=1, le=8)] = 1
    top_size: OptionalSize = 0
    word_features: bool = True
    char_profiles: bool = True
    capitals: bool = True
    word_table_per_direction: bool = False
    bits: Annotated[int, Field(ge=8, le=16, multiple_of=8)] = 8

    @model_validator(mode="after")
    def _encoder_has_input(self) -> Self:
        if self.encoder == "softlexicon" and not self.context_size:
            raise ValueError("softlexicon reads words only as context; raise model.context_size")
        if self.encoder == "none" and not self.transformer:
            raise ValueError("with no encoder the head reads a transformer; set model.transformer")
        if self.encoder_options and self.is_built_in:
            raise ValueError(f"{self.encoder} takes no options; leave model.encoder_options out")
        if self.word_table_per_direction and not self.is_built_in:
            raise ValueError(
                "your encoder reads one word table; leave out word_table_per_direction"
            )
        return self

    @property
    def is_built_in(self) -> bool:
        return self.encoder in BUILT_IN_ENCODERS

    @property
    def has_encoder(self) -> bool:
        return self.encoder != "none"

    @property
    def weighs_words(self) -> bool:
        """Whether the words around a character, single ones too, count by their frequency."""
        return self.encoder == "softlexicon"

    @property
    def reads_words(self) -> bool:
        return self.encoder not in ("bptt", "lstm", "none")
