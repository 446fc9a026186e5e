"""A model behind HTTP. Needs the `serve` extra."""
