"""A colour for each entity type."""

from collections.abc import Iterable
from itertools import cycle
from typing import NamedTuple


class Colour(NamedTuple):
    """A dark ink that is easy to read on its pale tint."""

    ink: str
    tint: str


_PALETTE = (
    Colour("#166534", "#dcfce7"),
    Colour("#6b21a8", "#f3e8ff"),
    Colour("#854d0e", "#fef3c7"),
    Colour("#9d174d", "#fce7f3"),
    Colour("#155e75", "#cffafe"),
    Colour("#3730a3", "#e0e7ff"),
    Colour("#9a3412", "#ffedd5"),
    Colour("#3f6212", "#ecfccb"),
    Colour("#991b1b", "#fee2e2"),
    Colour("#334155", "#e2e8f0"),
    Colour("#115e59", "#99f6e4"),
    Colour("#86198f", "#f5d0fe"),
    Colour("#1e40af", "#bfdbfe"),
    Colour("#713f12", "#fef08a"),
    Colour("#44403c", "#e7e5e4"),
)


def colours_of(labels: Iterable[str]) -> dict[str, Colour]:
    """Deal the colours out in order of first mention."""
    return dict(zip(dict.fromkeys(labels), cycle(_PALETTE)))
