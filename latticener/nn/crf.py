"""From a score for each tag to a legal sequence of tags."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from latticener.nn.padding import Padding
from latticener.ops.backends import check_backend, implementation
from latticener.ops.crf.autograd import FusedLoss, partition_of, trellis_of
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.loss import Lesson
from latticener.ops.lattice.graph import Lattice
from latticener.ops.tensors import pad, to_device
from latticener.text.transitions import legal_moves

Sentences = ArrayLike | Lattice | None


class CRF(nn.Module):
    """A linear-chain conditional random field.

    Emissions are packed [rows, tags] or padded [batch, time, tags]. With no `lengths`, packed rows
    are one sentence, and every padded sentence is full.

    Args:
        tags: the tags' names in BIO, BIOES, BMES or BILOU, which forbid illegal sequences.
            Or just how many there are, to allow every sequence.
        backend: what computes the likelihood: `auto`, `reference`, `cpu` or `triton`.

    Attributes:
        start, end: [tags], the scores of a sentence's first and last tag.
        transitions: [tags, tags], from the row's tag to the column's.
    """

    _penalties: Tensor

    def __init__(self, tags: Sequence[str] | int, backend: str = "auto") -> None:
        super().__init__()
        self.num_tags = tags if isinstance(tags, int) else len(tags)
        if self.num_tags < 1:
            raise ValueError(f"there must be one tag or more, not {tags}")
        size = self.num_tags + 1  # The last row and column stand for the sentence's two ends.
        legal = np.ones((size, size), bool) if isinstance(tags, int) else legal_moves(tags)
        penalties = torch.zeros(size, size).masked_fill(~torch.from_numpy(legal), -torch.inf)
        self.register_buffer("_penalties", penalties, persistent=False)
        self.backend = check_backend(backend)
        self.start = nn.Parameter(torch.zeros(self.num_tags))
        self.transitions = nn.Parameter(torch.zeros(self.num_tags, self.num_tags))
        self.end = nn.Parameter(torch.zeros(self.num_tags))

    def forward(self, emissions: Tensor, tags: Tensor, lengths: Sentences = None) -> Tensor:
        """The same as `log_likelihood`."""
        return self.log_likelihood(emissions, tags, lengths)

    def log_likelihood(self, emissions: Tensor, tags: Tensor, lengths: Sentences = None) -> Tensor:
        """log P(tags) for each sentence, [sentences]. `tags` is [rows] or [batch, time]."""
        padding = Padding.of("emissions", emissions, self.num_tags, lengths)
        if tags.shape != emissions.shape[:-1]:
            raise ValueError(f"tags must be {list(emissions.shape[:-1])}, not {list(tags.shape)}")
        rows, offsets, chain = padding.pack(emissions), padding.offsets, chain_of(self)
        rows = rows.to(torch.promote_types(rows.dtype, torch.float32))
        gold = path_scores(rows, offsets, chain, padding.pack(tags).long()[:, None])
        return gold - log_partition(rows, offsets, chain, self.backend)

    def decode(self, emissions: Tensor, lengths: Sentences = None) -> Tensor:
        """The best legal tags: [rows], or [batch, time] with zeros for padding."""
        padding = Padding.of("emissions", emissions, self.num_tags, lengths)
        path = trellis_of(padding.pack(emissions), padding.offsets, chain_of(self)).best_path()
        return padding.unpack(torch.from_numpy(path).to(emissions.device))

    def marginals(self, emissions: Tensor, lengths: Sentences = None) -> Tensor:
        """The probability of each tag at each place, shaped like `emissions`. Has no gradient."""
        padding = Padding.of("emissions", emissions, self.num_tags, lengths)
        partition = partition_of(padding.pack(emissions), padding.offsets, chain_of(self))
        marginals, *_ = partition.gradients(np.ones_like(partition.log_z))
        return padding.unpack(torch.from_numpy(marginals).to(emissions))


def chain_of(crf: CRF) -> Chain:
    """Its scores, with `-inf` for the moves that the tag scheme forbids."""
    penalties = crf._penalties
    start, transitions, end = penalties[-1, :-1], penalties[:-1, :-1], penalties[:-1, -1]
    return Chain(start + crf.start, transitions + crf.transitions, end + crf.end)


def fused_loss(lesson: Lesson, states: Tensor, output: nn.Linear, crf: CRF) -> Tensor:
    """The summed cross-entropy of `crf` over `output(states)`, or NaN. For float32 on a CPU."""
    weights = output.weight, output.bias, crf.start, crf.transitions, crf.end
    return FusedLoss.apply(lesson, crf._penalties.numpy(), states, *weights)


def log_partition(
    emissions: Tensor, offsets: np.ndarray, chain: Chain, backend: str = "auto"
) -> Tensor:
    """[rows, tags] -> [sentences]"""
    kernels = implementation("crf", backend, emissions, emissions.shape[1])
    return kernels.log_partition(emissions, offsets, chain)


def path_scores(emissions: Tensor, offsets: np.ndarray, chain: Chain, tags: Tensor) -> Tensor:
    """Each sentence's mean score over several paths. `tags` is [rows, paths]."""
    boundaries, num_tags = np.zeros(len(tags) + 1, bool), emissions.shape[1]
    boundaries[offsets] = True
    at_boundary = to_device(boundaries, tags.device)[:, None]
    previous = tags.roll(1, dims=0).masked_fill(at_boundary[:-1], num_tags)
    arrivals = torch.cat([chain.transitions, chain.start[None]]).flatten()
    moves = _pick(arrivals, previous * num_tags + tags)
    moves = moves + _pick(chain.end, tags).where(at_boundary[1:], 0)
    if moves.is_cpu and moves.isneginf().any():  # A GPU would have to stop to check.
        row = int(moves.amin(dim=1).argmin())
        sentence = offsets.searchsorted(row, side="right") - 1
        place = row - offsets[sentence]
        raise ValueError(f"the tags of sentence {sentence} break the scheme at place {place}")
    rows = (moves + emissions.gather(1, tags)).mean(dim=1)
    return pad(rows, offsets, np.diff(offsets).max(initial=0)).sum(dim=1)


def _pick(scores: Tensor, indices: Tensor) -> Tensor:
    """`scores[indices]`, with a gradient that sums in the same order every time on a CPU."""
    return scores.gather(0, indices.flatten()).view(indices.shape)
