"""Where sentences end."""

import re
from functools import cache

SURE_MARKS = "。！？!?"
# These may stand inside a name, as in J. K. Rowling. They serve where the entities are known.
_ALL_MARKS = SURE_MARKS + "…\n."


def sentence_end(marks: str = _ALL_MARKS) -> re.Pattern[str]:
    """Matches a run of `marks`, with the quotes and brackets that close after it."""
    either = "|".join(r"\.(?=\s)" if mark == "." else re.escape(mark) for mark in marks)
    return re.compile(f"(?:{either})+[”’」』）)]*")


@cache
def sentence(marks: str = SURE_MARKS) -> re.Pattern[str]:
    """Matches each sentence in turn. Its group 1 leaves out the white space before it."""
    return re.compile(rf"\s*+(.+?(?:{sentence_end(marks).pattern}|\Z))", re.DOTALL)
