"""What a format asks about its texts, and how it writes the answers into them."""

import re
from collections.abc import Container, Iterable, Sequence
from decimal import Decimal
from itertools import chain, count
from typing import NamedTuple, Protocol

# For a sheet, a bookmark or a file, which may hold neither brackets nor stars. PER1 is a cell.
IDENTIFIER = "_{}_"

_FIELD_NAME = re.compile(r"(?!.*\d{5})[-\w$]+", re.ASCII)
_TAG = re.compile(r"\[[^\s\[\]]+\d\]")
_NUMBER = re.compile(r"-?\d{1,30}(\.\d*)?([eE][-+]?0?\d{1,2})?")


class Edit(NamedTuple):
    """A span to hide. Its `tag` is such as PER1, or empty for the rest of a name that is cut."""

    start: int
    end: int
    tag: str
    is_mask: bool


class Hide(Protocol):
    def __call__(
        self, text: str, heading: str = "", *, guess: bool = True, is_copied: bool = True
    ) -> list[Edit]:
        """What to hide in one of a file's texts. Which texts are asked for must not depend on it.

        Args:
            heading: of the column, key or property that holds the text.
            guess: False for a program's own words, where only names from elsewhere are sought.
            is_copied: False for a part of another text, which is only to be learned from.
        """


def cover(chars: list[str], edits: Iterable[Edit], form: str | None = None) -> list[str]:
    """Change, in place, what stands for each character. With a `form`, a mask too is a tag."""
    for start, end, tag, is_mask in edits:
        if is_mask and not form:
            chars[start:end] = "*" * (end - start)
        else:
            chars[start:end] = [tag and (form or "[{}]").format(tag)] + [""] * (end - start - 1)
    return chars


def edited(text: str, edits: Sequence[Edit], form: str | None = None) -> str:
    return "".join(cover(list(text), edits, form)) if edits else text


def may_be_name(text: str, heading: str = "") -> bool:
    """A key or a heading such as Status is none, though a model often takes it for one."""
    return bool(heading) or not _FIELD_NAME.fullmatch(text)


def hidden_value(value: str, heading: str, hide: Hide) -> str:
    """A cell. A telephone that was stored as a number may have become 1.3800138E10."""
    if not _NUMBER.fullmatch(value):
        return edited(value, hide(value, heading, guess=may_be_name(value, heading)))
    if (number := Decimal(value)) != int(number) or abs(number) < 10_000:
        return value
    digits = value if value.isdecimal() else str(int(number))
    return edited(digits, edits) if (edits := hide(digits, heading)) else value


def fitted(text: str, longest: int) -> str:
    """Office calls a file damaged if some texts are too long. A star is no longer than any name."""
    return _TAG.sub("*", text) if len(text) > longest else text


def unused(name: str, taken: Container[str], longest: int) -> str:
    """The name, with a number after it if it is `taken`, which holds names in lower case."""
    endings = chain([""], (f"_{number}" for number in count(2)))
    names = (name[: longest - len(ending)] + ending for ending in endings)
    return next(own for own in names if own.lower() not in taken)
