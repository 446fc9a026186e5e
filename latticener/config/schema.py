"""A whole config."""

from typing import Annotated

from pydantic import Field

from latticener.config.data import DataConfig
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
