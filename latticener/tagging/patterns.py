"""The entities that a model's rules find: by their form, and by users' patterns."""

from collections.abc import Iterator
from functools import lru_cache

import regex

from latticener.document import Entity
from latticener.errors import InputError
from latticener.model.rules import Pattern, Rules
from latticener.tagging.forms import find_forms
from latticener.text.split import without_overlaps

# Seconds. An ordinary pattern needs under a hundredth of this.
_PATIENCE, _PATIENCE_PER_CHARACTER = 2.0, 1e-5
# To compile a pattern, `regex` writes out each counted repeat.
_MOST_WRITTEN_OUT = 100_000
_TOKEN = r"(?s)\\.|\[\^?\]?(?:\\.|[^\]])*\]|\{(\d+)(?:,\d*)?\}|."


def found_by_rule(rules: Rules, text: str) -> list[Entity]:
    """In order, and apart. A user's pattern goes before a form, and the longest match first."""
    formed = [e for e in find_forms(text) if e.label in rules.forms] if rules.forms else []
    if not rules.patterns:
        return formed
    matches = (entity for pattern in rules.patterns for entity in _matches(pattern, text))
    matched = without_overlaps(sorted(matches, key=lambda entity: entity.start))
    return beside(list(matched), formed)


def beside(first: list[Entity], others: list[Entity]) -> list[Entity]:
    """In order: `first`, and those of `others` that overlap none of them."""
    if not first or not others:
        return first or others
    taken = bytearray(max(entity.end for entity in first))
    for entity in first:
        taken[entity.start : entity.end] = b"\1" * (entity.end - entity.start)
    free = [entity for entity in others if taken.find(1, entity.start, entity.end) < 0]
    return sorted([*first, *free], key=lambda entity: entity.start)


@lru_cache(maxsize=4096)
def compiled(expression: str) -> regex.Pattern[str]:
    if _written_out(expression) > _MOST_WRITTEN_OUT:
        cause = f"the pattern {expression[:80]} comes to over {_MOST_WRITTEN_OUT:,} characters"
        raise InputError(cause, "Use + for a long repeat, and add_words for a long list")
    try:
        return regex.compile(expression)
    except (regex.error, RecursionError, OverflowError) as error:
        cause = f"the pattern {expression[:80]} is not a regular expression: {error}"
        raise InputError(cause, "Put a backslash before each of ()[]{}*+?. that is text") from error


def _written_out(expression: str) -> int:
    groups, last = [0], 0
    for token in regex.finditer(_TOKEN, expression):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            groups[-1] += last * max(0, int(token[1][:9]) - 1)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)


def _matches(pattern: Pattern, text: str) -> Iterator[Entity]:
    patience = _PATIENCE + _PATIENCE_PER_CHARACTER * len(text)
    try:
        for match in compiled(pattern.expression).finditer(text, timeout=patience):
            if match[0].strip():
                yield Entity(*match.span(), pattern.label, match[0], 1.0)
    except TimeoutError as error:
        raise InputError(
            f"the pattern {pattern.expression[:80]} took over {patience:.0f} seconds on the text "
            f"that begins {text[:20]!r}",
            "Write it so that a text can match in only one way, as a+ for (a|aa)+",
        ) from error
