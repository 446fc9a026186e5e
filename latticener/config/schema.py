"""A whole config: for `train` and `distill`, or for `pretrain`."""

from typing import Annotated, Any, Self, TypeVar

from pydantic import Field, model_validator

from latticener.config.data import DataConfig
from latticener.config.distill import DistillConfig
from latticener.config.lexicon import LexiconConfig, TextConfig, VectorsConfig
from latticener.config.model import ModelConfig
from latticener.config.pretrain import PretrainConfig
from latticener.config.section import Section, UserPath
from latticener.config.train import TrainConfig


class Recipe(Section):
    """What every kind of run has: a network, and how it learns."""

    output: UserPath
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 1
    device: str = "auto"
    text: TextConfig = TextConfig()
    lexicon: LexiconConfig = LexiconConfig()
    vectors: VectorsConfig = VectorsConfig()
    model: ModelConfig = ModelConfig()
    train: TrainConfig = TrainConfig()

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if self.train.start_from and self.train.base_folder:
            raise ValueError("train.start_from and train.base are both set; leave one of them out")
        return self

    def with_values(self, block: str, **values: Any) -> Self:
        own = getattr(self, block)
        changed = type(own)(**own.model_dump(exclude_unset=True) | values)
        return self.model_copy(update={block: changed})

    def with_defaults(self, block: str, **values: Any) -> Self:
        """Set the keys of a block that the user left out."""
        given = getattr(self, block).model_dump(exclude_unset=True)
        return self.with_values(block, **values | given)


class Config(Recipe):
    """Only `data` and `output` are required."""

    data: DataConfig
    distill: DistillConfig = DistillConfig()

    @model_validator(mode="after")
    def _student_is_small(self) -> Self:
        if self.distill.teachers and self.model.transformer:
            raise ValueError("a student runs without a transformer; set model.transformer to null")
        return self


class PretrainRecipe(Recipe):
    """Only `pretrain.raw` and `output` are required. Any `data` is learned beside the raw text."""

    pretrain: PretrainConfig
    data: DataConfig | None = None

    @model_validator(mode="after")
    def _makes_a_base(self) -> Self:
        if self.model.transformer:
            raise ValueError("a base has no model.transformer; name it as pretrain.teacher")
        if self.model.word_table_per_direction:
            raise ValueError("a base has one word table; leave out model.word_table_per_direction")
        if self.model.nested:
            raise ValueError("a base serves flat and nested models alike; leave out model.nested")
        if self.train.start_from:
            raise ValueError("to continue a base, name it as train.base, not train.start_from")
        return self


AnyRecipe = TypeVar("AnyRecipe", bound=Recipe)
