"""Normalising, splitting and tagging text."""
