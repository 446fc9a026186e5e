"""The file that a reader is working on, and the flaws that it finds there."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from latticener.config.data import ReadOptions
from latticener.document import Document
from latticener.errors import InputError


class UnlabelledError(InputError):
    """The file has texts and nothing else, as a competition's test file does."""


@dataclass(frozen=True, slots=True)
class Flaw:
    """Something that was read as well as it could be, and that the user should hear of."""

    message: str
    path: str
    line: int | None


@dataclass
class Source:
    """One file or brat folder. Its reader fills in the fields after `options`."""

    path: str
    options: ReadOptions
    format: str = ""
    scheme: str | None = None
    documents: list[Document] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)

    def error(self, line: int | None, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, path=self.path, line=line)

    def warn(self, line: int | None, message: str) -> None:
        self.flaws.append(Flaw(message, self.path, line))


def by_message(flaws: Iterable[Flaw]) -> dict[str, list[Flaw]]:
    groups = defaultdict(list)
    for flaw in flaws:
        groups[flaw.message].append(flaw)
    return groups


def place(path: str | None, line: int | None) -> str:
    return f"{path}, line {line}" if line else str(path)


def quoted(value: Any, limit: int = 40) -> str:
    """Show a piece of the user's file in a message, however long it is."""
    shown = repr(value[: limit + 1] if isinstance(value, str) else value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}…"
