"""Offsets as Java, JavaScript and C# count them: a character past U+FFFF takes two."""

import re
from bisect import bisect_left

_WIDE = re.compile("[\U00010000-\U0010ffff]")


class Utf16:
    """Converts the offsets of one text."""

    def __init__(self, text: str) -> None:
        self._wide = [found.start() for found in _WIDE.finditer(text)]

    def from_code_points(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def to_code_points(self, offset: int) -> int:
        return offset - bisect_left(self._wide, offset, key=self.from_code_points)
