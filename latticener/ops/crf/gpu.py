"""The CRF's log Z and its gradient as Triton kernels. Importing this module imports Triton.

A *message* into a character is the log-score, for each of its tags, of everything on one side of
it. The forward pass sends messages both ways at once, so the backward pass has no recurrence.

Messages are logarithms, so no score is too large, and each is shifted to lie near zero, so a long
sentence is as accurate as a short one. The shifts add up to log Z and cancel in every probability.
"""

from typing import Any

import numpy as np
import torch
import triton
import triton.language as tl
from torch import Tensor
from torch.autograd.function import once_differentiable

from latticener.ops.crf.chain import Chain
from latticener.ops.tensors import to_device

MAX_TAGS = 512
TRANSITIONS_AT_ONCE = 4096
FORBIDDEN = tl.constexpr(float("-inf"))


def log_partition(emissions: Tensor, offsets: np.ndarray, chain: Chain) -> Tensor:
    """The twin of `reference.log_partition`. It computes in float32, whatever it is given."""
    tags = len(chain.start)
    if tags > MAX_TAGS:
        raise ValueError(
            f"the triton backend takes up to {MAX_TAGS} tags, not {tags}: "
            "use fewer entity types, or another backend"
        )
    # A kernel checks no bounds, and on a GPU a stray address ends the whole process.
    if emissions.shape != (offsets[-1], tags):
        raise ValueError(f"emissions must be [{offsets[-1]}, {tags}], not {list(emissions.shape)}")
    scores = [tensor.float().contiguous() for tensor in (emissions, *chain)]
    both_ways = torch.is_grad_enabled() and any(tensor.requires_grad for tensor in scores)
    bounds = to_device(offsets.astype(np.int64), emissions.device)
    log_z = _LogPartition.apply(bounds, both_ways, *scores)
    return log_z.to(torch.promote_types(emissions.dtype, chain.transitions.dtype))


def _tiling(tags: int) -> dict[str, int]:
    """A tile of transitions is [block, chunk]: from every tag, to as many as fit in registers."""
    block = max(triton.next_power_of_2(tags), 16)
    chunk = min(block, TRANSITIONS_AT_ONCE // block)
    warps = max(block * chunk // 512, 1)
    # One stage: a pipelined loop could load a message before the step that stores it.
    options = {"num_warps": warps, "num_stages": 1, "enable_fp_fusion": True}
    return {"tags": tags, "block": block, "chunk": chunk, **options}


class _LogPartition(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, offsets: Tensor, both_ways: bool, emissions: Tensor, *chain: Tensor
    ) -> Tensor:
        sentences, (rows, tags) = len(offsets) - 1, emissions.shape
        directions = 2 if both_ways else 1
        messages, log_z = (
            emissions.new_empty(rows, directions, tags),
            emissions.new_empty(sentences),
        )
        with torch.cuda.device_of(emissions):
            send_messages[sentences, directions](
                offsets, emissions, Chain(*chain), messages, log_z, **_tiling(tags)
            )
        ctx.save_for_backward(offsets, emissions, Chain(*chain).transitions, messages)
        return log_z

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_log_z: Tensor) -> tuple[Tensor | None, ...]:
        offsets, emissions, transitions, messages = ctx.saved_tensors
        sentences, tags, tiling = len(grad_log_z), len(transitions), _tiling(len(transitions))
        grad_emissions = torch.empty_like(emissions)
        # Each sentence gets its own counts: a sum afterwards is repeatable, and atomics are not.
        counts = emissions.new_empty(sentences, tags + 2, tags)
        buffers = offsets, emissions, transitions, messages, grad_log_z.contiguous()
        with torch.cuda.device_of(emissions):
            count_expected[sentences, triton.cdiv(tags, tiling["chunk"])](
                *buffers, grad_emissions, counts, **tiling
            )
        total = counts.sum(dim=0)
        return None, None, grad_emissions, *Chain(total[tags], total[:tags], total[tags + 1])


@triton.jit
def _finite(peak: tl.tensor) -> tl.tensor:
    """A shift that is safe to subtract: where all is forbidden, -inf minus -inf would be NaN."""
    return tl.where(peak == FORBIDDEN, 0.0, peak)


@triton.jit
def _exponentiate(scores: tl.tensor) -> tl.tuple:
    """The parts of a softmax over the first axis: the peak, the terms, and their total.

    Where all is forbidden the terms are 0 and the total is 1, so that the softmax is 0, and
    `peak + log(total)` is -inf.
    """
    peak = tl.max(scores, axis=0)
    terms = tl.exp(scores - _finite(peak))
    total = tl.sum(terms, axis=0)
    return peak, terms, tl.where(total == 0, 1.0, total)


@triton.jit
def _load(scores: tl.tensor, tag: tl.tensor, tags: tl.constexpr) -> tl.tensor:
    return tl.load(scores + tag, tag < tags, other=FORBIDDEN)


@triton.jit
def send_messages(
    offsets: tl.tensor,
    emissions: tl.tensor,
    chain: Chain,
    messages: tl.tensor,
    log_z: tl.tensor,
    tags: tl.constexpr,
    block: tl.constexpr,
    chunk: tl.constexpr,
) -> None:
    """Fill messages [rows, directions, tags] and log_z. A program reads one sentence one way."""
    sentence, direction, directions = tl.program_id(0), tl.program_id(1), tl.num_programs(1)
    first, stop = tl.load(offsets + sentence), tl.load(offsets + sentence + 1)
    tag = tl.arange(0, block)

    # Right to left is the same walk, with the ends swapped and the transitions transposed.
    rightwards = direction == 0
    start, end = _load(chain.start, tag, tags), _load(chain.end, tag, tags)
    opening, closing = tl.where(rightwards, start, end), tl.where(rightwards, end, start)
    from_stride, to_stride = tl.where(rightwards, tags, 1), tl.where(rightwards, 1, tags)
    row, stride = tl.where(rightwards, first, stop - 1), tl.where(rightwards, 1, -1)

    total = tl.zeros([], tl.float64)
    if first < stop:
        tl.store(messages + (row * directions + direction) * tags + tag, opening, tag < tags)
        scores = opening + _load(emissions + row * tags, tag, tags)
        for _ in range(stop - first - 1):
            shift = _finite(tl.max(scores, axis=0))
            scores -= shift
            total += shift.to(tl.float64)
            row += stride
            message = messages + (row * directions + direction) * tags
            for first_tag in range(0, tags, chunk):
                to_tag = first_tag + tl.arange(0, chunk)
                moves = chain.transitions + tag[:, None] * from_stride + to_tag[None, :] * to_stride
                inside = (tag[:, None] < tags) & (to_tag[None, :] < tags)
                paths = scores[:, None] + tl.load(moves, inside, other=FORBIDDEN)
                peaks, _terms, sums = _exponentiate(paths)
                tl.store(message + to_tag, peaks + tl.log(sums), to_tag < tags)
            tl.debug_barrier()  # other threads than those that stored the message now load it
            scores = _load(message, tag, tags) + _load(emissions + row * tags, tag, tags)
        peak, _last_terms, last_sum = _exponentiate(scores + closing)
        total += (peak + tl.log(last_sum)).to(tl.float64)
    tl.store(log_z + sentence, total.to(tl.float32), rightwards)


@triton.jit
def count_expected(
    offsets: tl.tensor,
    emissions: tl.tensor,
    transitions: tl.tensor,
    messages: tl.tensor,
    grad_log_z: tl.tensor,
    grad_emissions: tl.tensor,
    counts: tl.tensor,
    tags: tl.constexpr,
    block: tl.constexpr,
    chunk: tl.constexpr,
) -> None:
    """A score's gradient is how often a path is expected to use it, times that of log Z.

    A program takes one chunk of tags in one sentence. It fills those columns of grad_emissions
    and of counts [sentences, tags + 2, tags], whose rows are the transitions, start and end.
    """
    sentence = tl.program_id(0).to(tl.int64)
    first, stop = tl.load(offsets + sentence), tl.load(offsets + sentence + 1)
    weight = tl.load(grad_log_z + sentence)
    tag, own_tag = tl.arange(0, block), tl.program_id(1) * chunk + tl.arange(0, chunk)
    move = tag[:, None] * tags + own_tag[None, :]
    inside = (tag[:, None] < tags) & (own_tag[None, :] < tags)
    move_scores = tl.load(transitions + move, inside, other=FORBIDDEN)

    moves = tl.zeros([block, chunk], tl.float32)
    starts = tl.zeros([chunk], tl.float32)
    marginals = starts
    before = tl.full([block], FORBIDDEN, tl.float32)  # no move leads to the first character
    for row in range(first, stop):
        left, emission = messages + row * 2 * tags, emissions + row * tags
        right = left + tags
        so_far = _load(left, tag, tags) + _load(emission, tag, tags)
        peak, _, total = _exponentiate(so_far + _load(right, tag, tags))
        own = _load(left, own_tag, tags) + _load(emission, own_tag, tags)
        marginals = weight * tl.exp(own + _load(right, own_tag, tags) - _finite(peak)) / total
        tl.store(grad_emissions + row * tags + own_tag, marginals, own_tag < tags)
        starts = tl.where(row == first, marginals, starts)

        # P(move) = P(the tag before | this tag) * P(this tag)
        _peaks, paths, totals = _exponentiate(before[:, None] + move_scores)
        moves += paths * (marginals / totals)[None, :]
        before = so_far

    own_counts = counts + sentence * (tags + 2) * tags
    tl.store(own_counts + move, moves, inside)
    tl.store(own_counts + tags * tags + own_tag, starts, own_tag < tags)
    tl.store(own_counts + (tags + 1) * tags + own_tag, marginals, own_tag < tags)
