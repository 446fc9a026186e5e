"""The findings. Their field names are the keys that `inspect --json` prints."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Place:
    path: str | None
    line: int | None


@dataclass(frozen=True)
class FileSummary:
    """`lengths` has the shortest, median and longest sentence, in characters."""

    path: str
    split: str
    format: str
    scheme: str | None
    sentences: int
    characters: int
    lengths: dict[str, int]
    entities: int
    labels: dict[str, int]


@dataclass(frozen=True)
class Problem:
    message: str
    places: list[Place]


@dataclass(frozen=True)
class SharedSentences:
    """The sentences of `path` that also stand in `also_in`."""

    path: str
    also_in: str
    sentences: int
    places: list[Place]


@dataclass(frozen=True)
class Conflict:
    """One string that has several types: how often it has each, and where it first does."""

    text: str
    labels: dict[str, int]
    places: dict[str, Place]


@dataclass(frozen=True)
class Coverage:
    """How many entities the lexicon holds. One of a single character can never be a word."""

    entities: int
    held: int
    share: float
    labels: dict[str, float]


@dataclass(frozen=True)
class Report:
    files: list[FileSummary]
    problems: list[Problem]
    missing_from_train: list[str]
    shared: list[SharedSentences]
    conflicts: list[Conflict]
    lexicon: Coverage
    next_steps: list[str] = field(default_factory=list)
