"""The `model` block of a config."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from latticener.config.lexicon import PathOrName
from latticener.config.section import Section

Size = Annotated[int, Field(ge=1, le=4096)]
OptionalSize = Annotated[int, Field(ge=0, le=4096)]


class ModelConfig(Section):
    """The network. docs/config.md explains each key."""

    encoder: Literal["lattice", "bptt", "lstm", "softlexicon", "none"] = "lattice"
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

    @model_validator(mode="after")
    def _encoder_has_input(self) -> Self:
        if self.encoder == "softlexicon" and not self.context_size:
            raise ValueError("softlexicon reads words only as context; raise model.context_size")
        if self.encoder == "none" and not self.transformer:
            raise ValueError("with no encoder the head reads a transformer; set model.transformer")
        return self

    @property
    def has_encoder(self) -> bool:
        return self.encoder != "none"

    @property
    def state_size(self) -> int:
        """Of the encoders' output."""
        return 2 * (self.hidden_size + self.top_size)

    @property
    def weighs_words(self) -> bool:
        """Whether the words around a character, single ones too, count by their frequency."""
        return self.encoder == "softlexicon"

    @property
    def reads_words(self) -> bool:
        return self.encoder in ("lattice", "softlexicon")
