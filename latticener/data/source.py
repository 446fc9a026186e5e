"""The file that a reader is working on, and the flaws that it finds there."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from latticener.config.data import ReadOptions
from latticener.document import Document
from latticener.errors import EncodingError, InputError
from latticener.files.flaws import Flaw, Flaws

logger = logging.getLogger("latticener")


class UnlabelledError(InputError):
    """The file has texts and nothing else, as a competition's test file does."""


@dataclass
class Source:
    """One file or brat folder. Its reader fills in the fields after `options`.

    Attributes:
        sentences: the file of its sentences, if this one holds their tags alone.
        faults: one for each record that could not be read.
        repairs: for each kind of broken tag, its lines, by the index of the document and the
            start of the entity.
    """

    path: str
    options: ReadOptions
    format: str = ""
    scheme: str | None = None
    sentences: str | None = None
    documents: list[Document] = field(default_factory=list)
    flaws: Flaws = field(default_factory=Flaws)
    faults: list[InputError] = field(default_factory=list)
    repairs: dict[str, dict[tuple[int, int], int]] = field(default_factory=dict)

    def error(self, line: int | None, cause: str, remedy: str) -> InputError:
        return InputError(cause, remedy, path=self.path, line=line)

    def warn(self, line: int | None, message: str) -> None:
        self.flaws.append(Flaw(message, self.path, line))

    @contextmanager
    def record(self) -> Iterator[None]:
        """Read one record. A fault in it is put by, so that the others are still read."""
        try:
            yield
        except EncodingError:
            raise
        except InputError as fault:
            self.faults.append(fault.with_traceback(None))


def log_flaws(flaws: Flaws) -> None:
    for message, (first, *others) in flaws.by_message().items():
        more = sum(flaw.times for flaw in (first, *others)) - 1
        logger.warning(
            f"{place(first.path, first.line)}{f' and {more} more' * bool(more)}: {message}."
        )


def place(path: str | None, line: int | None) -> str:
    return f"{path}, line {line}" if line else str(path)


def quoted(value: Any, limit: int = 40) -> str:
    """Show a piece of the user's file in a message, however long it is."""
    shown = repr(value[: limit + 1] if isinstance(value, str) else value)
    return shown if len(shown) <= limit + 2 else f"{shown[:limit]}…"
