"""The `pretrain` block of a config."""

from typing import Annotated

from pydantic import Field

from latticener.config.data import KeyRole, Name, Paths
from latticener.config.lexicon import Encoding, PathOrName
from latticener.config.section import Section


class PretrainConfig(Section):
    """Raw text, and the transformer whose view of it a base learns.

    raw: Files of text, or folders of them.
    teacher: A Hugging Face encoder, or a saved model that has one and teaches its entities too.
    encoding: Of the raw text, if it is not UTF-8.
    keys: The column or JSON key that holds the text, as in `{text: body}`.
    """

    raw: Annotated[Paths, Field(min_length=1)]
    teacher: PathOrName = "google-bert/bert-base-chinese"
    encoding: Encoding | None = None
    keys: dict[KeyRole, Name] = {}  # noqa: RUF012 (pydantic copies defaults)
