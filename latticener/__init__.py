"""Chinese named-entity recognition with a Lattice LSTM."""

__version__ = "0.1.0"
