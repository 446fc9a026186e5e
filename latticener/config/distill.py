"""The `distill` block of a config."""

from typing import Self

from pydantic import model_validator

from latticener.config.data import Paths
from latticener.config.lexicon import Encoding
from latticener.config.section import Section


class DistillConfig(Section):
    """Raw text to learn from beside the gold data, and the saved models that label it.

    teachers: One model folder, or several for an ensemble.
    raw: Files of text, or folders of them.
    encoding: Of the raw text, where it differs from `data.encoding`.
    """

    teachers: Paths = ()
    raw: Paths = ()
    encoding: Encoding | None = None

    @model_validator(mode="after")
    def _has_both_or_neither(self) -> Self:
        if self.teachers and not self.raw:
            raise ValueError("the teacher has no text to label; give --raw or set distill.raw")
        if self.raw and not self.teachers:
            raise ValueError("nothing labels the raw text; give --teacher or set distill.teachers")
        return self
