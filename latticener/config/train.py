"""The `train` block of a config."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from latticener.config.lexicon import PathOrName
from latticener.config.section import Section, UserPath

Rate = Annotated[float, Field(ge=0, lt=1)]


class TrainConfig(Section):
    """How the network learns. docs/config.md explains each key."""

    epochs: PositiveInt | None = None
    patience: PositiveInt | None = 10
    least_dev: NonNegativeInt = 200
    batch_size: PositiveInt | None = None
    accumulation: PositiveInt = 1
    bucket: PositiveInt | None = None
    max_length: Annotated[int, Field(ge=10)] = 250
    optimiser: Literal["adamw", "sgd"] = "adamw"
    learning_rate: PositiveFloat = 6e-3
    embedding_rate: NonNegativeFloat = 0.3
    schedule: Literal["linear", "exponential", "constant"] = "constant"
    decay: Annotated[float, Field(gt=0, le=1)] = 0.95
    warmup: NonNegativeInt = 80
    transformer_rate: NonNegativeFloat = 5e-5
    transformer_warmup: Rate = 0.1
    weight_decay: NonNegativeFloat = 0.05
    clip: PositiveFloat | None = 5.0
    averaging: Rate = 0.35
    dropout: Rate | None = None
    unknown_rate: Rate = 0.1
    margin: NonNegativeFloat = 1.5
    run_on_rate: Rate = 0.4
    added_words: bool = True
    base: PathOrName = "auto"
    anchor: NonNegativeFloat = 0
    start_from: UserPath | None = None
    tensorboard: bool = False

    @property
    def base_folder(self) -> str | None:
        return None if self.base in ("auto", "none") else self.base
