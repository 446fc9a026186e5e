"""Every config key, with its default."""

from pathlib import Path

from latticener.config.data import DataConfig
from latticener.config.lexicon import LexiconConfig, TextConfig, VectorsConfig
from latticener.config.section import Section


class TrainConfig(Section):
    epochs: int = 15
    learning_rate: float = 4e-3


class Config(Section):
    data: DataConfig
    output: Path
    seed: int = 1
    text: TextConfig = TextConfig()
    lexicon: LexiconConfig = LexiconConfig()
    vectors: VectorsConfig = VectorsConfig()
    train: TrainConfig = TrainConfig()
