"""A model inside other frameworks. Each module needs its framework."""
