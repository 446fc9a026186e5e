"""What is in annotated data, and what is wrong with it."""

from latticener.inspection.checks import inspect, read_splits
from latticener.inspection.rendering import render
from latticener.inspection.report import Report
from latticener.inspection.soundness import warn_of_suspicions

__all__ = ["Report", "inspect", "read_splits", "render", "warn_of_suspicions"]
