"""A whole config."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from latticener.config.data import DataConfig
from latticener.config.distill import DistillConfig
from latticener.config.lexicon import LexiconConfig, TextConfig, VectorsConfig
from latticener.config.model import ModelConfig
from latticener.config.section import Section, UserPath
from latticener.config.train import TrainConfig


class Config(Section):
    """Only `data` and `output` are required."""

    data: DataConfig
    output: UserPath
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    device: str = "auto"
    text: TextConfig = TextConfig()
    lexicon: LexiconConfig = LexiconConfig()
    vectors: VectorsConfig = VectorsConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()
    distill: DistillConfig = DistillConfig()

    @model_validator(mode="after")
    def _student_is_small(self) -> Self:
        if self.distill.teachers and self.model.transformer:
            raise ValueError("a student runs without a transformer; set model.transformer to null")
        return self
