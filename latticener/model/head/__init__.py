"""Takes spans and gives spans. Tags exist nowhere else in a model."""
