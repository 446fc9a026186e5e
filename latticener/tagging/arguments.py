"""Texts, names and patterns, out of the containers that callers hold them in."""

import logging
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any

from latticener.text.schemes import fold_label

logger = logging.getLogger("latticener")


def strings(texts: Any) -> list[str]:
    """One string or several. A dict or a table would give its keys, so it is refused."""
    if isinstance(texts, Mapping) or len(getattr(texts, "shape", ())) > 1:
        raise TypeError(
            f"expected strings, but got a {type(texts).__name__}: pass its values, or one column"
        )
    several = isinstance(texts, Iterable) and not isinstance(texts, str | bytes)
    listed = list(texts) if several else [texts]
    for index, text in enumerate(listed):
        if not isinstance(text, str):
            place = f" at index {index}" if several else ""
            raise TypeError(f"expected a string, but got {type(text).__name__}{place}")
    return listed


def day(today: date | None) -> date | None:
    if today is not None and not isinstance(today, date):
        raise TypeError(f"today must be a datetime.date, not {type(today).__name__}")
    return today and date(today.year, today.month, today.day)


def expression_of(pattern: str | re.Pattern[str]) -> str:
    """A compiled pattern's flags are written into it, so that they can be saved."""
    if not isinstance(pattern, re.Pattern):
        return strings([pattern])[0]
    flags = "".join(letter for letter in "aimsx" if pattern.flags & re.RegexFlag[letter.upper()])
    return f"(?{flags}){pattern.pattern}" if flags else pattern.pattern


def typed_names(words: Any, label: str | None, labels: Sequence[str]) -> dict[str, str | None]:
    """Each name with its own type, or else with `label`. `labels` are the model's types."""
    if _is_indexed_by_strings(words):
        values, types = words.dropna(), set(map(fold_label, labels))
        if 2 * sum(fold_label(str(value)) in types for value in values) > len(values):
            words = dict.fromkeys(words.index) | values.to_dict()
        else:
            logger.warning(
                "This Series does not hold the model's types, so its values are added as names. "
                "If its index holds the names, pass series.to_dict() or series.index."
            )
    own = words if isinstance(words, Mapping) else dict.fromkeys(strings(words))
    return {name.strip(): own[name] or label for name in strings(list(own)) if name.strip()}


def _is_indexed_by_strings(words: Any) -> bool:
    """Such a pandas Series may hold names, or the types of the names in its index."""
    is_series = getattr(words, "ndim", 0) == 1 and hasattr(words, "keys")
    return is_series and any(isinstance(key, str) for key in words.index)
