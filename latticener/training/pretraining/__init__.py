"""Makes a base: a trunk that has learned from raw text to predict what a transformer sees."""
