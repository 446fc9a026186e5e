"""The `model` block of a config."""

from typing import Annotated, Literal

from pydantic import Field

from latticener.config.section import Section

Size = Annotated[int, Field(ge=1, le=4096)]
OptionalSize = Annotated[int, Field(ge=0, le=4096)]


class ModelConfig(Section):
    """The network. docs/config.md explains each key."""

    encoder: Literal["lattice", "bptt", "lstm", "softlexicon"] = "lattice"
    head: Literal["crf", "softmax"] = "crf"
    char_size: Size = 96
    bigram_size: OptionalSize = 32
    segment_size: OptionalSize = 16
    word_size: Size = 48
    context_size: OptionalSize = 64
    hidden_size: Size = 128
    word_features: bool = True
    char_profiles: bool = True
    word_table_per_direction: bool = False

    @property
    def reads_words(self) -> bool:
        return self.encoder in ("lattice", "softlexicon")
