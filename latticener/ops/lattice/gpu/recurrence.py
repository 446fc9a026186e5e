"""The host's side of the kernels: large products before and after, and one launch each way."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable

from latticener.ops.lattice.gpu import kernels
from latticener.ops.lattice.gpu.kernels import Gradients, Inputs, States, Trace
from latticener.ops.lattice.gpu.schedule import Schedule, plan
from latticener.ops.lattice.gpu.tiles import WARPS, Tiling, choose_tiling, interleave
from latticener.ops.lattice.graph import Lattice
from latticener.ops.lattice.weights import Affine, Weights

MAX_HIDDEN = 512


def scan(chars: Tensor, words: Tensor, lattice: Lattice, weights: Sequence[Weights]) -> Tensor:
    """The twin of `reference.scan`. It computes in float32, and returns the weights' dtype."""
    like = weights[0].char.weight_hh
    if len(like) > MAX_HIDDEN:
        raise ValueError(
            f"the triton backend takes a hidden size of up to {MAX_HIDDEN}, not {len(like)}: "
            "use a narrower model, or another backend"
        )
    # A kernel checks no bounds, and on a GPU a stray address ends the whole process.
    if (len(chars), words.shape[-2]) != (lattice.num_chars, lattice.num_words):
        raise ValueError(
            f"the lattice has {lattice.num_chars} characters and {lattice.num_words} words, "
            f"but chars is {list(chars.shape)} and words is {list(words.shape)}"
        )
    tiling = choose_tiling(len(like), readings=(len(lattice.offsets) - 1) * len(weights))
    schedule = plan(lattice, len(weights), tiling.lanes.value, chars.device)
    with torch.autocast(chars.device.type, enabled=False):
        inputs = _project(chars.float(), words.float(), weights)
        recurrent = torch.cat([affine.weight_hh for own in weights for affine in own], dim=1)
        h = _Recurrence.apply(schedule, tiling, *inputs, recurrent.float())
    return h.to(like.dtype)


def _project(chars: Tensor, words: Tensor, weights: Sequence[Weights]) -> Inputs:
    """Return [rows, directions * 4 * hidden] and [directions, words, 3 * hidden]."""
    of_chars = [affine for own in weights for affine in (own.char, own.alpha)]
    of_words = [own.word for own in weights]
    return Inputs(
        chars=torch.addmm(
            torch.cat([_bias(affine) for affine in of_chars]).float(),
            chars,
            torch.cat([affine.weight_ih for affine in of_chars], dim=1).float(),
        ),
        words=torch.baddbmm(
            torch.stack([_bias(affine) for affine in of_words]).float()[:, None],
            words.expand(len(weights), -1, -1),
            torch.stack([affine.weight_ih for affine in of_words]).float(),
        ),
    )


def _bias(affine: Affine) -> Tensor:
    weight, _, bias = affine
    return weight.new_zeros(weight.shape[1]) if bias is None else bias


def _launch(
    kernel: Any, schedule: Schedule, directions: int, *buffers: Any, tiling: Tiling
) -> None:
    grid = len(schedule.lengths) // tiling.lanes.value, directions
    with torch.cuda.device_of(schedule.lengths):
        # One stage: a pipelined loop could load a state before the step that stores it.
        kernel[grid](
            schedule, *buffers, tiling, num_warps=WARPS, num_stages=1, enable_fp_fusion=True
        )


class _Recurrence(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        schedule: Schedule,
        tiling: Tiling,
        chars: Tensor,
        words: Tensor,
        recurrent: Tensor,
    ) -> Tensor:
        """Takes `Inputs`, and every `weight_hh` side by side: [hidden, directions * 7 * hidden]."""
        directions, hidden = len(words), tiling.hidden.value
        nodes, edges = (len(chars), directions), words.shape[:2]
        squares = recurrent.unflatten(1, (-1, hidden)).transpose(0, 1)
        empty = chars.new_empty
        h = empty(len(chars), directions * hidden)
        states = States(h, c=empty(*nodes, hidden), cells=empty(*edges, hidden))
        trace = None
        if any(ctx.needs_input_grad):
            trace = Trace(
                char_gates=empty(*nodes, 4 * hidden),
                word_gates=empty(*edges, 4 * hidden),
                char_h=empty(*nodes, hidden),
                word_h=empty(*edges, hidden),
            )
            ctx.schedule, ctx.tiling = schedule, tiling
            ctx.save_for_backward(squares, states.c, states.cells, *trace)
        buffers = Inputs(chars, words), interleave(squares, tiling), states, trace
        _launch(kernels.forward, schedule, directions, *buffers, tiling=tiling)
        return h

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_h: Tensor) -> tuple[Tensor | None, ...]:
        squares, c, cells, *activations = ctx.saved_tensors
        trace = Trace(*activations)
        (rows, directions, hidden), words = c.shape, cells.shape[1]
        grad_chars = c.new_empty(rows, directions, 4 * hidden)
        grad_words = c.new_empty(directions, words, 3 * hidden)
        grads = Gradients(
            output=grad_h.contiguous(),
            inputs=Inputs(grad_chars, grad_words),
            alpha=torch.empty_like(cells),
            shortcuts=c.new_zeros(rows, directions, 2 * hidden),
        )
        buffers = interleave(squares.mT, ctx.tiling), c, cells, trace, grads
        _launch(kernels.backward, ctx.schedule, directions, *buffers, tiling=ctx.tiling)

        # Every step shares the weights, so their gradients are products over all nodes or edges.
        grad_char_hh = trace.char_h.permute(1, 2, 0) @ grad_chars[..., : 3 * hidden].transpose(0, 1)
        grad_word_hh, grad_alpha_hh = trace.word_h.mT @ grad_words, cells.mT @ grads.alpha
        by_direction = torch.cat([grad_char_hh, grad_word_hh, grad_alpha_hh], dim=2)
        return None, None, grad_chars.flatten(1), grad_words, torch.hstack(by_direction.unbind())
