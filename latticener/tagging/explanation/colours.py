"""A colour for each entity type."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple


class Colour(NamedTuple):
    """A dark ink that is easy to read on its pale tint."""

    ink: str
    tint: str


# Any two tints differ by over 13 in CIEDE2000, and each is the furthest from those before it.
_PALETTE = (
    Colour("#1d5c0b", "#c0ffa5"),
    Colour("#6f073a", "#ff93b7"),
    Colour("#00476d", "#66d2ff"),
    Colour("#632800", "#f6a566"),
    Colour("#4d4e65", "#e4e4ff"),
    Colour("#3a3b24", "#b7b79c"),
    Colour("#392a75", "#c0a5ff"),
    Colour("#614c36", "#ffe4c9"),
    Colour("#006147", "#66ffdb"),
    Colour("#06413a", "#8ac0b7"),
    Colour("#6b464e", "#ffd2db"),
    Colour("#535300", "#f6ed8a"),
    Colour("#34555d", "#d2f6ff"),
    Colour("#004411", "#66c98a"),
    Colour("#6c1c15", "#ff9c8a"),
    Colour("#45543e", "#e4f6db"),
    Colour("#503a00", "#dbb766"),
    Colour("#323a41", "#aeb7c0"),
    Colour("#6f3971", "#ffc0ff"),
    Colour("#47322b", "#c9aea5"),
    Colour("#003974", "#8ab7ff"),
    Colour("#005f68", "#66f6ff"),
    Colour("#254100", "#a5c066"),
    Colour("#403248", "#c0aec9"),
)


def colours_of(labels: Iterable[str]) -> dict[str, Colour]:
    """Deal the colours out in order of first mention."""
    return dict(zip(dict.fromkeys(labels), cycle(_PALETTE)))
