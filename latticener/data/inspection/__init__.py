"""What is in annotated data, and what is wrong with it."""

from latticener.data.inspection.checks import inspect
from latticener.data.inspection.rendering import render
from latticener.data.inspection.report import Report
from latticener.data.inspection.soundness import warn_of_suspicions

__all__ = ["Report", "inspect", "render", "warn_of_suspicions"]
