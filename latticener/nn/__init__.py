"""Modules to use in your own PyTorch models."""

from latticener.nn.bptt import BPTTLSTM
from latticener.nn.cells import MultiInputLSTMCell, WordLSTMCell
from latticener.nn.crf import CRF
from latticener.nn.encoder import Encoder, register_encoder
from latticener.nn.lattice import LatticeLSTM
from latticener.ops.lattice.graph import Lattice

__all__ = [
    "BPTTLSTM",
    "CRF",
    "Encoder",
    "Lattice",
    "LatticeLSTM",
    "MultiInputLSTMCell",
    "WordLSTMCell",
    "register_encoder",
]
