"""From a score for each tag to a legal sequence of tags."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from latticener.nn.layout import Layout
from latticener.ops.backends import check_backend, implementation
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu import Trellis
from latticener.ops.lattice.graph import Lattice
from latticener.ops.packing import Lengths, pad, to_device
from latticener.text.transitions import legal_moves

Sentences = Lengths | Lattice | None


class Head(nn.Module):
    """What both heads share. Emissions are packed [rows, tags] or padded [batch, time, tags].

    With no `lengths`, packed rows are one sentence, and every padded sentence is full.
    """

    _penalties: Tensor

    def __init__(self, tags: Sequence[str] | int) -> None:
        super().__init__()
        self.num_tags = tags if isinstance(tags, int) else len(tags)
        if self.num_tags < 1:
            raise ValueError(f"there must be one tag or more, not {tags}")
        size = self.num_tags + 1  # The last row and column stand for the sentence's two ends.
        legal = np.ones((size, size), bool) if isinstance(tags, int) else legal_moves(tags)
        penalties = torch.zeros(size, size).masked_fill(~torch.from_numpy(legal), -torch.inf)
        self.register_buffer("_penalties", penalties, persistent=False)

    def forward(self, emissions: Tensor, tags: Tensor, lengths: Sentences = None) -> Tensor:
        """The same as `log_likelihood`."""
        return self.log_likelihood(emissions, tags, lengths)

    def log_likelihood(self, emissions: Tensor, tags: Tensor, lengths: Sentences = None) -> Tensor:
        """log P(tags) for each sentence, [sentences]. `tags` is [rows] or [batch, time]."""
        layout = self._layout(emissions, lengths)
        if tags.shape != emissions.shape[:-1]:
            raise ValueError(f"tags must be {list(emissions.shape[:-1])}, not {list(tags.shape)}")
        rows = layout.pack(emissions)
        rows = rows.to(torch.promote_types(rows.dtype, torch.float32))
        return self._log_likelihood(rows, layout.pack(tags).long()[None], layout.offsets)

    def decode(self, emissions: Tensor, lengths: Sentences = None) -> Tensor:
        """The best legal tags: [rows], or [batch, time] with zeros for padding."""
        layout = self._layout(emissions, lengths)
        path = Trellis(layout.pack(emissions), layout.offsets, self._chain()).best_path()
        return layout.unpack(torch.from_numpy(path).to(emissions.device))

    def marginals(self, emissions: Tensor, lengths: Sentences = None) -> Tensor:
        """The probability of each tag at each place, shaped like `emissions`. Has no gradient."""
        layout = self._layout(emissions, lengths)
        marginals = Trellis(layout.pack(emissions), layout.offsets, self._chain()).marginals()
        return layout.unpack(torch.from_numpy(marginals).to(emissions))

    def _layout(self, emissions: Tensor, lengths: Sentences) -> Layout:
        return Layout.of("emissions", emissions, self.num_tags, lengths)

    def _chain(self) -> Chain:
        return Chain(self._penalties[-1, :-1], self._penalties[:-1, :-1], self._penalties[:-1, -1])

    def _log_likelihood(self, emissions: Tensor, tags: Tensor, offsets: np.ndarray) -> Tensor:
        """The mean over several taggings: [rows, tags] and [taggings, rows] -> [sentences]."""
        raise NotImplementedError


class Softmax(Head):
    """Learns each tag on its own, and still decodes only legal sequences."""

    def _log_likelihood(self, emissions: Tensor, tags: Tensor, offsets: np.ndarray) -> Tensor:
        return _sentence_sums(emissions.log_softmax(dim=1).gather(1, tags.T).mean(dim=1), offsets)


class CRF(Head):
    """A linear-chain conditional random field.

    Args:
        tags: the tags' names in BIO, BIOES, BMES or BILOU, which forbid illegal sequences.
            Or just how many there are, to allow every sequence.
        backend: what computes the likelihood: `auto`, `reference`, `cpu` or `triton`.

    Attributes:
        start, end: [tags], the scores of a sentence's first and last tag.
        transitions: [tags, tags], from the row's tag to the column's.
    """

    def __init__(self, tags: Sequence[str] | int, backend: str = "auto") -> None:
        super().__init__(tags)
        self.backend = check_backend(backend)
        self.start = nn.Parameter(torch.zeros(self.num_tags))
        self.transitions = nn.Parameter(torch.zeros(self.num_tags, self.num_tags))
        self.end = nn.Parameter(torch.zeros(self.num_tags))

    def _chain(self) -> Chain:
        start, transitions, end = super()._chain()
        return Chain(start + self.start, transitions + self.transitions, end + self.end)

    def _log_likelihood(self, emissions: Tensor, tags: Tensor, offsets: np.ndarray) -> Tensor:
        chain = self._chain()
        backend = implementation("crf", self.backend, emissions, self.num_tags)
        gold = (self._moves(chain, tags.T, offsets) + emissions.gather(1, tags.T)).mean(dim=1)
        return _sentence_sums(gold, offsets) - backend.log_partition(emissions, offsets, chain)

    def _moves(self, chain: Chain, tags: Tensor, offsets: np.ndarray) -> Tensor:
        """The score of arriving at each row's tag, and of ending there: [rows, taggings]."""
        boundaries = np.zeros(len(tags) + 1, bool)
        boundaries[offsets] = True
        at_boundary = to_device(boundaries, tags.device)[:, None]
        previous = tags.roll(1, dims=0).masked_fill(at_boundary[:-1], self.num_tags)
        arrivals = torch.cat([chain.transitions, chain.start[None]]).flatten()
        moves = _pick(arrivals, previous * self.num_tags + tags)
        moves = moves + _pick(chain.end, tags).where(at_boundary[1:], 0)
        if moves.is_cpu and moves.isneginf().any():  # A GPU would have to stop to check.
            row = int(moves.amin(dim=1).argmin())
            sentence = offsets.searchsorted(row, side="right") - 1
            place = row - offsets[sentence]
            raise ValueError(f"the tags of sentence {sentence} break the scheme at place {place}")
        return moves


def _pick(scores: Tensor, indices: Tensor) -> Tensor:
    """`scores[indices]`, with a gradient that sums in the same order every time on a CPU."""
    return scores.gather(0, indices.flatten()).view(indices.shape)


def _sentence_sums(rows: Tensor, offsets: np.ndarray) -> Tensor:
    """[rows] -> [sentences]"""
    return pad(rows, offsets, np.diff(offsets).max(initial=0)).sum(dim=1)
