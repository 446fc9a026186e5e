"""What a base learns from: raw sentences for its teacher to read, and any labelled ones."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple, Self

from latticener.config.data import ReadOptions
from latticener.config.schema import PretrainRecipe
from latticener.data import Splits
from latticener.data.example import Example, labels_of, training_examples
from latticener.document import Document
from latticener.errors import InputError
from latticener.text.layout import read_document
from latticener.text.normalise import Normaliser
from latticener.training.distillation.leaks import HeldOut
from latticener.training.distillation.sentences import distinct_sentences, read_texts

logger = logging.getLogger("latticener")

_LEAST_SENTENCES = 20


class Material(NamedTuple):
    raw: list[str]
    gold: list[Example]
    dev: list[Document]

    @classmethod
    def read(cls, config: PretrainRecipe, splits: Splits, normaliser: Normaliser) -> Self:
        """In plain forms, so that the teacher sees no more of a difference than the base does."""

        def plain(document: Document) -> Document:
            shown = read_document(document, config.text.invisible, config.model.layout)
            return replace(shown, text=normaliser.plain(shown.text))

        block, length = config.pretrain, config.train.max_length
        options = ReadOptions(encoding=block.encoding, keys=block.keys)
        texts = [plain(Document(text)).text for text in read_texts(block.raw, options, "pretrain")]
        gold = training_examples(map(plain, splits.train), length)
        if scored := [plain(own).text for own in (*splits.dev, *splits.test)]:
            texts = HeldOut(scored).cut_from(texts)[0]
        if any(example.labelled is not None for example in gold):
            cause = "pretrain cannot learn from partial labels"
            raise InputError(cause, "Leave those records out, and give them to train afterwards")
        if len(raw := distinct_sentences(texts, length)) < _LEAST_SENTENCES:
            cause = f"the raw text has only {len(raw)} distinct sentences"
            remedy = f"Give at least {_LEAST_SENTENCES}, and many thousands for a useful base"
            raise InputError(cause, remedy, path=block.raw[0])
        return cls(raw, gold, splits.dev)

    def check_types(self, theirs: Collection[str]) -> None:
        """Refuse a teacher that finds other types than the gold labels."""
        if self.gold and set(ours := labels_of(self.gold)) != set(theirs):
            raise InputError(
                f"the data labels {', '.join(ours)}, but the teacher finds "
                f"{', '.join(theirs) or 'no entities'}, and each would unteach the other",
                "Name a pretrain.teacher that was trained on the same types, or leave data out",
            )

    def without_gold(self, taught: Sequence[Example]) -> list[Example]:
        labelled = {example.text for example in self.gold}
        return [example for example in taught if example.text not in labelled]
