"""Gradient steps, and the running average of the weights that they visit."""

import copy
import math
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from latticener.config.schema import Recipe
from latticener.data.example import Example
from latticener.errors import TrainingError
from latticener.files.storage import Arrays, prefixed, under
from latticener.model.features.batch import Batch
from latticener.model.head.flat import Targets
from latticener.model.network import Trainable
from latticener.ops.tensors import fits_kernels
from latticener.training.anchor import Anchor
from latticener.training.array_optimiser import ArrayOptimiser
from latticener.training.collator import Collator
from latticener.training.optimiser import Optimiser
from latticener.training.process_group import ProcessGroup
from latticener.training.rehearsal import Rehearsal
from latticener.training.sampler import Sampler
from latticener.training.schedule import Schedule

# Averaging touches every row of every table, so it samples the weights only this often.
_SAMPLES_PER_EPOCH = 8
# A new head finds entities everywhere, and `Repeats` would let it go on so. For its first steps,
# what the labels leave out costs so much that it learns that most text is no entity.
_STRICT_STEPS, _STRICT_SCALE = 60, 10.0
# On a CPU, each step pushes the collator out of the cache. A GPU would stand idle meanwhile.
_COLLATED_TOGETHER = 16


class Trainer:
    """Trains `model.network` in place. `averaged` is the network to score and to keep.

    `kept` are the types that it knows already, and must go on finding in text of any kind.
    """

    def __init__(
        self,
        model: Trainable,
        examples: Sequence[Example],
        config: Recipe,
        group: ProcessGroup,
        kept: Collection[str] = (),
    ) -> None:
        self._config, self._group = config, group
        self._network = model.network.to(group.device).train()
        transformer = self._network.trunk.transformer
        fine_tunes = transformer is not None and config.train.transformer_rate > 0
        shared = {}
        if transformer and not fine_tunes:
            transformer.freeze()
            shared[id(transformer)] = transformer
        self.sampler = sampler = Sampler(examples, config.train, group.size, fine_tunes)
        self.schedule = Schedule(
            config.train, sampler.steps, sampler.lengths.sum(), fine_tunes, model.pretrained
        )
        self._network.trunk.dropout.p = self.schedule.dropout
        # Random weights have nothing to keep.
        strength = config.train.anchor * bool(model.pretrained or config.train.start_from)
        self._anchor = Anchor(self._network.trunk, model.featuriser, strength) if strength else None
        self._model, lexicon = model, model.featuriser.lexicon
        self._rehearsal = Rehearsal(lexicon) if kept and len(lexicon) else None
        if kept:
            self._network.head.hold(list(map(model.labels.index, kept)))
        self.averaged = copy.deepcopy(self._network, shared).eval().requires_grad_(False)
        self._weights = {n: w for n, w in self._network.named_parameters() if w.requires_grad}
        self.averaged_weights = [self.averaged.get_parameter(name) for name in self._weights]
        in_arrays = all(map(fits_kernels, self._weights.values()))
        self._optimiser = (ArrayOptimiser if in_arrays else Optimiser)(self._network, config.train)
        self.collate = Collator(model, examples, config.train)

    def run_epoch(self, epoch: int, with_dev: bool = False) -> float:
        """Run the epoch of this number, from 0. Returns the mean loss of a sentence."""
        group = self._group
        # Seeded afresh, so that a checkpoint needs no generator's state.
        rng = np.random.default_rng([self._config.seed, epoch, 1 + group.rank])
        torch.manual_seed(rng.integers(2**63))
        batches = self.sampler.batches(self._config.seed, epoch, group.rank, with_dev)
        interval = -(-len(batches) // _SAMPLES_PER_EPOCH)
        total = torch.zeros((), device=group.device)
        name, hidden = f"epoch {epoch + 1}", not group.leads or None
        progress = tqdm(self.collated(batches, rng), name, len(batches), False, disable=hidden)
        for index, (batch, targets) in enumerate(progress):
            step = epoch * len(batches) + index
            if self.collate.repeats and step < min(_STRICT_STEPS, self.schedule.steps // 4):
                targets = targets._replace(scales=_STRICT_SCALE)
            total += self.backward(batch, targets)
            self._rehearse(rng)
            if (index + 1) % self._config.train.accumulation == 0 or index + 1 == len(batches):
                self.update(step)
            if (len(batches) - 1 - index) % interval == 0:
                self._average(step + 1, interval)
        return group.mean(total) / (len(batches) * self.sampler.batch_size)

    def collated(
        self, batches: Sequence[np.ndarray], rng: np.random.Generator
    ) -> Iterator[tuple[Batch, Targets]]:
        ahead = _COLLATED_TOGETHER if self._group.device.type == "cpu" else 1
        for first in range(0, len(batches), ahead):
            yield from [self.collate(own, rng) for own in batches[first : first + ahead]]

    def describe(self) -> str:
        sampler, schedule = self.sampler, self.schedule
        return (
            f"Training on {len(sampler.lengths):,} sentences ({schedule.characters:,} characters) "
            f"for up to {schedule.epochs} epochs, in batches of {sampler.batch_size}, "
            f"on {self._group.device}"
        )

    def check_finite(self, loss: float, epoch: int, saved: Path) -> None:
        if not math.isfinite(loss) or not all(w.isfinite().all() for w in self.averaged_weights):
            kept = f"{saved} holds the best so far" if epoch else "nothing was saved"
            raise TrainingError(
                f"the loss became NaN or infinite in epoch {epoch + 1}, and {kept}. "
                "Lower train.learning_rate, or set train.clip."
            )

    def backward(self, batch: Batch, targets: Targets) -> Tensor:
        """Add a batch's gradients to those so far. Returns its summed loss, still on the device."""
        loss = self._network(batch, targets, self._config.train.margin, self._anchor)
        loss.backward()
        return loss.detach()

    def _rehearse(self, rng: np.random.Generator) -> None:
        """Add the gradients of the trunk's drift on made-up text, which it reads with no noise."""
        if self._rehearsal and self._anchor:
            texts, trunk = self._rehearsal.sentences(rng), self._network.trunk
            batch = self._model.collate(texts)
            drift = self._anchor(trunk.eval()(batch), batch) / len(texts)
            (drift * self.sampler.batch_size).backward()
            trunk.train()

    def update(self, step: int) -> None:
        """Use up the gradients, at the rates of this step."""
        self._group.average_gradients(self._weights.values())
        rates = self.schedule.learning_rate(step), self.schedule.transformer_rate(step)
        sentences = self.sampler.batch_size * self._config.train.accumulation
        self._optimiser.step(*rates, scale=1 / sentences)

    @torch.no_grad()
    def _average(self, steps_taken: int, interval: int) -> None:
        """Keep a moving average over about the latest `averaging` share of the steps so far."""
        weight = interval / max(interval, self._config.train.averaging * steps_taken)
        for mean, latest in zip(self.averaged_weights, self._weights.values(), strict=True):
            mean.lerp_(latest, weight)

    def state(self) -> Arrays:
        """All that training changes, and the anchor. A frozen transformer stays with the model."""
        arrays = {name: weights.numpy(force=True) for name, weights in self._changing().items()}
        return arrays | prefixed("optimiser", self._optimiser.state())

    @torch.no_grad()
    def restore(self, state: Arrays) -> None:
        self._optimiser.restore(under("optimiser", state))
        for name, weights in self._changing().items():
            weights.copy_(torch.from_numpy(state[name]))

    def _changing(self) -> dict[str, Tensor]:
        latest = {f"network.{name}": weights for name, weights in self._weights.items()}
        means = zip(self._weights, self.averaged_weights, strict=True)
        anchor = self._anchor.state_dict(prefix="anchor.") if self._anchor else {}
        return {**latest, **{f"averaged.{name}": mean for name, mean in means}, **anchor}
