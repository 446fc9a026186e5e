"""From gradients to new weights, on any device. `array_optimiser` is its twin for a CPU."""

import torch
from torch import Tensor, nn

from latticener.config.train import TrainConfig
from latticener.files.storage import Arrays, under

BETAS, EPSILON = (0.9, 0.999), 1e-8
PRETRAINED = "trunk.transformer."
_WHOLE = PRETRAINED, "trunk.encoders.", "trunk.top."


def own_tables(network: nn.Module) -> dict[str, nn.Embedding]:
    """The embedder's tables by name. Any in a transformer or an encoder learn with the rest."""
    return {
        name: module
        for name, module in network.named_modules()
        if isinstance(module, nn.Embedding) and not name.startswith(_WHOLE)
    }


class Optimiser:
    """Clips the gradients, then takes a step of SGD or AdamW. Embeddings do not decay.

    Its gradients are dense: a GPU would stop to count a sparse one's rows, and NCCL cannot send it.
    """

    def __init__(self, network: nn.Module, config: TrainConfig) -> None:
        self._clip, adam = config.clip, config.optimiser == "adamw"
        self._embedding_rate = config.embedding_rate
        self._tables = {
            f"{name}.weight": _Table(module.weight, adam)
            for name, module in own_tables(network).items()
        }
        self._dense = {
            name: parameter
            for name, parameter in network.named_parameters()
            if parameter.requires_grad and name not in self._tables
        }
        groups = [
            {"params": [p for n, p in self._dense.items() if n.startswith(PRETRAINED) == chosen]}
            for chosen in (False, True)
        ]
        kind = torch.optim.AdamW if adam else torch.optim.SGD
        self._rule = kind(groups, weight_decay=config.weight_decay, fused=True)

    def step(self, learning_rate: float, transformer_rate: float = 0.0, scale: float = 1.0) -> None:
        """Use up the gradients, times `scale`."""
        gradients = [table.take_gradient() for table in self._tables.values()]
        gradients += [p.grad for p in self._dense.values() if p.grad is not None]
        if self._clip:
            norm = nn.utils.get_total_norm(gradients, foreach=True)
            torch._foreach_mul_(gradients, (self._clip / norm).clamp(max=scale))
        else:
            torch._foreach_mul_(gradients, scale)
        for table, gradient in zip(self._tables.values(), gradients, strict=False):
            table.update(gradient, learning_rate * self._embedding_rate)
        own, pretrained = self._rule.param_groups
        own["lr"], pretrained["lr"] = learning_rate, transformer_rate
        self._rule.step()
        for parameter in self._dense.values():
            parameter.grad = None

    def state(self) -> Arrays:
        """Every moment and step count, as `parameter name.field`."""
        states = {name: self._rule.state[parameter] for name, parameter in self._dense.items()}
        states |= {name: table.state for name, table in self._tables.items()}
        return {
            f"{name}.{field}": value.numpy(force=True)
            for name, state in states.items()
            for field, value in state.items()
        }

    def restore(self, state: Arrays) -> None:
        for name, parameter in self._dense.items():
            for field, value in under(name, state).items():
                self._rule.state[parameter][field] = torch.tensor(value, device=parameter.device)
        for name, table in self._tables.items():
            for field, value in under(name, state).items():
                table.state[field].copy_(torch.from_numpy(value))


class _Table:
    """An embedding table. A row that a batch did not use is left alone, moments and all.

    With Adam that is `torch.optim.SparseAdam`, which cannot take dense gradients.
    """

    def __init__(self, weights: Tensor, adam: bool) -> None:
        self._weights = weights
        self.state: dict[str, Tensor] = {}
        if adam:
            self.state = {"mean": torch.zeros_like(weights), "square": torch.zeros_like(weights)}
            self.state["count"] = torch.zeros((), dtype=torch.int64)

    def take_gradient(self) -> Tensor:
        gradient, self._weights.grad = self._weights.grad, None
        assert gradient is not None
        return gradient

    @torch.no_grad()
    def update(self, gradient: Tensor, rate: float) -> None:
        if self.state:
            count = int(self.state["count"].add_(1))
            self._adam(gradient, rate * (1 - BETAS[1] ** count) ** 0.5 / (1 - BETAS[0] ** count))
        else:
            self._weights.sub_(gradient, alpha=rate)

    def _adam(self, gradient: Tensor, rate: float) -> None:
        weights, mean, square = self._weights.detach(), self.state["mean"], self.state["square"]
        used = gradient.any(dim=1, keepdim=True).to(gradient.dtype)
        mean.lerp_(gradient, used * (1 - BETAS[0]))
        square.lerp_(gradient * gradient, used * (1 - BETAS[1]))
        weights.addcdiv_(mean * used, square.sqrt().add_(EPSILON), value=-rate)
