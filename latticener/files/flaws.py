"""What a reader skipped or mended in a user's file, and where."""

from collections import defaultdict
from typing import NamedTuple


class Flaw(NamedTuple):
    """Something that the user should hear of. It came `times` times, from this place on."""

    message: str
    path: str | None = None
    line: int | None = None
    times: int = 1


class Flaws(list[Flaw]):
    def add(self, message: str, line: int | None = None, times: int = 1) -> None:
        if times:
            self.append(Flaw(message, line=line, times=times))

    def by_message(self) -> dict[str, list[Flaw]]:
        groups = defaultdict(list)
        for flaw in self:
            groups[flaw.message].append(flaw)
        return groups

    def condense(self) -> None:
        """Keep the first flaw of each kind and the count, so that a stream's stay few."""
        groups = self.by_message().values()
        self[:] = [own[0]._replace(times=sum(flaw.times for flaw in own)) for own in groups]

    def summary(self, line: str) -> str:
        """A `line` for the log, with a count of each kind added to it."""
        for message, flaws in self.by_message().items():
            count, first = sum(flaw.times for flaw in flaws), flaws[0].line
            place = f" ({'first on ' if count > 1 else ''}line {first})" if first else ""
            line += f"; {count:,} {message}{place}"
        return line
