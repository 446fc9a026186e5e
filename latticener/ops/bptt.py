"""The four-gate LSTM, with back-propagation through time written out by hand.

    f, i, o = sigmoid(x @ weight_ih + h @ weight_hh + bias), each with its own columns
    g       = candidate(x @ weight_ih + h @ weight_hh + bias)
    c'      = f * c + i * g
    h'      = o * tanh(c')

`forward` and `backward` use no autograd, and `lstm` joins them to it. Time is the first axis.
There are no masks: padding comes after a sentence's end, so it cannot reach the sentence's states.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd.function import once_differentiable


class Activation(NamedTuple):
    """A squashing function, and its derivative as a function of its *output*."""

    apply: Callable[[Tensor], Tensor]
    slope: Callable[[Tensor], Tensor]


SIGMOID = Activation(torch.sigmoid, slope=lambda y: y * (1 - y))
TANH = Activation(torch.tanh, slope=lambda y: 1 - y * y)
CANDIDATES = {"tanh": TANH, "sigmoid": SIGMOID}


class Weights(NamedTuple):
    """[input, 4 * hidden], [hidden, 4 * hidden] and [4 * hidden], in the gate order f, i, o, g."""

    weight_ih: Tensor
    weight_hh: Tensor
    bias: Tensor


class Trace(NamedTuple):
    """What the forward pass leaves for the backward pass.

    Attributes:
        x: [time, batch, input].
        gates: [time, batch, 4 * hidden], after their activations.
        h, c: [1 + time, batch, hidden]. Step `t` reads row `t` and writes row `t + 1`.
    """

    x: Tensor
    gates: Tensor
    h: Tensor
    c: Tensor


@torch.no_grad()
def forward(x: Tensor, weights: Weights, candidate: Activation = TANH) -> tuple[Tensor, Trace]:
    """Read x [time, batch, input] from zero states. Return h [time, batch, hidden] and a trace."""
    time, batch, hidden = len(x), x.shape[1], len(weights.weight_hh)
    h, c = (x.new_zeros(1 + time, batch, hidden) for _ in range(2))
    # The inputs' part of the gates waits for no earlier step, so it is one large product.
    gates = x @ weights.weight_ih + weights.bias
    for t in range(time):
        f, i, o, g = gates[t].addmm(h[t], weights.weight_hh).chunk(4, dim=-1)
        f, i, o, g = f.sigmoid(), i.sigmoid(), o.sigmoid(), candidate.apply(g)
        torch.cat([f, i, o, g], dim=-1, out=gates[t])
        c[t + 1] = f * c[t] + i * g
        h[t + 1] = o * c[t + 1].tanh()
    return h[1:].clone(), Trace(x, gates, h, c)


@torch.no_grad()
def backward(
    grad_states: Tensor, trace: Trace, weights: Weights, candidate: Activation = TANH
) -> tuple[Tensor, Weights]:
    """Turn the gradient of h [time, batch, hidden] into those of x and of the weights."""
    x, gates, h, c = trace
    grad_gates = torch.empty_like(gates)  # before their activations
    grad_h, grad_c = torch.zeros_like(h[0]), torch.zeros_like(c[0])
    for t in reversed(range(len(x))):
        f, i, o, g = gates[t].chunk(4, dim=-1)
        squashed = c[t + 1].tanh()

        # h' goes to the loss and to the next step, and c' goes to h' and to the next step.
        grad_h = grad_h + grad_states[t]
        grad_c = grad_c + grad_h * o * TANH.slope(squashed)

        grad_f = grad_c * c[t] * SIGMOID.slope(f)
        grad_i = grad_c * g * SIGMOID.slope(i)
        grad_o = grad_h * squashed * SIGMOID.slope(o)
        grad_g = grad_c * i * candidate.slope(g)
        torch.cat([grad_f, grad_i, grad_o, grad_g], dim=-1, out=grad_gates[t])

        # The step before is reached through the recurrent weights, and through the forget gate.
        grad_h = grad_gates[t] @ weights.weight_hh.T
        grad_c = grad_c * f

    # Every step shares the weights, so their gradients are sums over time and batch.
    all_steps = grad_gates.flatten(0, 1)
    return grad_gates @ weights.weight_ih.T, Weights(
        weight_ih=x.flatten(0, 1).T @ all_steps,
        weight_hh=h[:-1].flatten(0, 1).T @ all_steps,
        bias=all_steps.sum(dim=0),
    )


def lstm(x: Tensor, weights: Weights, candidate: Activation = TANH) -> Tensor:
    """x [time, batch, input] -> h [time, batch, hidden], as one node in autograd's graph."""
    # Rounding errors add up over time, so the recurrence keeps the precision of its weights.
    if torch.is_autocast_enabled(x.device.type):
        with torch.autocast(x.device.type, enabled=False):
            return lstm(x.to(weights.bias.dtype), weights, candidate)
    return _LSTM.apply(candidate, x, *weights)


class _LSTM(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, candidate: Activation, x: Tensor, *weights: Tensor) -> Tensor:
        states, trace = forward(x, Weights(*weights), candidate)
        ctx.candidate = candidate
        ctx.save_for_backward(*trace, *weights)
        return states

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, grad_states: Tensor) -> tuple[Tensor | None, ...]:
        x, gates, h, c, *weights = ctx.saved_tensors
        trace = Trace(x, gates, h, c)
        grad_x, grad_weights = backward(grad_states, trace, Weights(*weights), ctx.candidate)
        return None, grad_x, *grad_weights
