"""The geometry of the report's line charts, which `charts.html` draws."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from latticener.reports.tables import ScoreBin

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]

    @classmethod
    def covering(cls, title: str, values: Sequence[float], smallest_step: float = 1e-6) -> Self:
        """An axis with a handful of ticks, at multiples of 1, 2 or 5 times a power of ten."""
        rough = max((max(values) - min(values)) / 6, smallest_step)
        power = 10 ** math.floor(math.log10(rough))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
        last = math.ceil(max(values) / step)
        first = min(math.floor(min(values) / step), last - 1)
        if first < 0 <= min(values):
            first, last = 0, 1
        return cls(title, [number * step for number in range(first, last + 1)])

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])


@dataclass(frozen=True)
class Chart:
    """Named lines. The first is the main one, and has its points marked."""

    x: Axis
    y: Axis
    lines: Mapping[str, Sequence[Point]]


def learning_curves(history: Sequence[Mapping[str, Any]]) -> list[Chart]:
    if not history:
        return []
    epochs = Axis.covering("epoch", [row["epoch"] for row in history], smallest_step=1)
    loss = [(row["epoch"], row["loss"]) for row in history]
    charts = [
        Chart(epochs, Axis.covering("training loss", [0, *(y for _, y in loss)]), {"loss": loss})
    ]
    scored = [row for row in history if "dev" in row and "dev_learned" not in row]
    dev = {
        name: [(row["epoch"], 100 * row["dev"][name.lower()]) for row in scored]
        for name in ("F1", "precision", "recall")
    }
    if percents := [y for line in dev.values() for _, y in line]:
        charts.append(
            Chart(epochs, Axis.covering("dev score, %", percents, smallest_step=0.1), dev)
        )
    return charts


def reliability(bins: Sequence[ScoreBin]) -> Chart:
    lines: dict[str, Sequence[Point]] = {
        "this model": [(100 * own.mean_score, 100 * own.accuracy) for own in bins],
        "perfect": [(0, 0), (100, 100)],
    }
    return Chart(Axis.covering("score, %", [0, 100]), Axis.covering("right, %", [0, 100]), lines)
