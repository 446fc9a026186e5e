"""How well predicted entities match gold ones."""

from latticener.data.scoring.spans import Counts, Scores, score

__all__ = ["Counts", "Scores", "score"]
