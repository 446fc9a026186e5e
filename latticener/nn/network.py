"""The whole tagger: embedder, encoder, a linear layer and a head."""

import torch
from torch import Tensor, nn

from latticener.config.model import ModelConfig
from latticener.nn.bptt import BPTTLSTM
from latticener.nn.dropout import Dropout
from latticener.nn.embedder import Embedded, Embedder
from latticener.nn.heads import CRF, Head, Softmax
from latticener.nn.inputs import Batch, InputShapes
from latticener.nn.lattice import LatticeLSTM
from latticener.nn.lstm import TorchLSTM
from latticener.nn.tags import TagSet
from latticener.nn.transformer import Transformer
from latticener.storage import Arrays


class Network(nn.Module):
    def __init__(
        self,
        config: ModelConfig,
        shapes: InputShapes,
        tags: TagSet,
        transformer: Transformer | None,
    ) -> None:
        super().__init__()
        self.transformer = transformer
        self.encoder: nn.Module | None = None
        size = transformer.output_size if transformer else 0
        if config.encoder != "none":
            self.embedder = Embedder(config, shapes)
            self.encoder = _encoder(config, self.embedder.output_size + size)
            self.upper_layers = nn.ModuleList(
                _encoder(config, 2 * config.hidden_size) for _ in range(config.layers - 1)
            )
            size += 2 * config.hidden_size
        self.dropout = Dropout(0.0)  # The rate belongs to a run, which sets it.
        self.output = nn.Linear(size, len(tags))
        self.head: Head = (CRF if config.head == "crf" else Softmax)(tags.names())

    def forward(self, batch: Batch) -> Tensor:
        """The emissions, [rows, tags]."""
        if self.encoder is None:
            assert self.transformer is not None
            return self.output(self.dropout(self.transformer(batch.texts)))
        inputs, words = self.embed(batch)
        chars = self.dropout(inputs)
        reads_lattice = isinstance(self.encoder, LatticeLSTM)
        others = (self.dropout(words), batch.lattice) if reads_lattice else (batch.lattice,)
        states = self.encoder(chars, *others)
        for layer in self.upper_layers:
            states = states + layer(self.dropout(states), *others)
        if self.transformer:  # The head sees it directly too, so the encoder need only add to it.
            states = torch.cat([states, inputs[:, self.embedder.output_size :]], dim=1)
        return self.output(self.dropout(states))

    def embed(self, batch: Batch) -> Embedded:
        """What the encoder reads."""
        chars, words = self.embedder(batch)
        if self.transformer:
            chars = torch.cat([chars, self.transformer(batch.texts)], dim=1)
        return Embedded(chars, words)

    def to_arrays(self) -> Arrays:
        return {name: weights.numpy(force=True) for name, weights in self.state_dict().items()}

    def load_arrays(self, arrays: Arrays) -> None:
        self.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})


def _encoder(config: ModelConfig, input_size: int) -> nn.Module:
    if config.encoder == "lattice":
        return LatticeLSTM(input_size, config.word_size, config.hidden_size)
    if config.encoder == "bptt":
        return BPTTLSTM(input_size, config.hidden_size, bidirectional=True)
    return TorchLSTM(input_size, config.hidden_size)
