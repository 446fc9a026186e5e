"""The file that a reader is working on, and the flaws that it finds there."""

from dataclasses import dataclass, field
from typing import Any

from latticener.config.data import ReadOptions
from latticener.document import Document
from latticener.errors import InputError
from latticener.flaws import Flaw, Flaws


class UnlabelledError(InputError):
    """The file has texts and nothing else, as a competition's test file does."""


@dataclass
class Source:
    """One file or brat folder. Its reader fills in the fields after `options`."""

    path: str
    options: ReadOptions
    format: str = ""
    scheme: str | None = None
    documents: list[Document] = field(default_factory=list)
    flaws: Flaws = field(default_factory=Flaws)

    def error(self, line: int | None, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, path=self.path, line=line)

    def warn(self, line: int | None, message: str) -> None:
        self.flaws.append(Flaw(message, self.path, line))


def place(path: str | None, line: int | None) -> str:
    return f"{path}, line {line}" if line else str(path)


def quoted(value: Any, limit: int = 40) -> str:
    """Show a piece of the user's file in a message, however long it is."""
    shown = repr(value[: limit + 1] if isinstance(value, str) else value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}…"
