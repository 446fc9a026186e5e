"""Gradient steps, and the running average of the weights that they visit."""

import copy
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from latticener.config.schema import Config
from latticener.document import Document
from latticener.nn.network import Network
from latticener.ops.packing import to_device
from latticener.storage import Arrays, prefixed, under
from latticener.tagging.model import Model
from latticener.training.lessons import Lesson, Lessons
from latticener.training.optimiser import Optimiser
from latticener.training.plan import Plan
from latticener.training.team import Team

# Averaging touches every row of every table, so it samples the weights only this often.
_SAMPLES_PER_EPOCH = 8


class _Loss(nn.Module):
    """The summed loss of a lesson. A module, so that DistributedDataParallel can wrap it."""

    def __init__(self, network: Network, margin: float) -> None:
        super().__init__()
        self.network, self.margin = network, margin

    def forward(self, lesson: Lesson) -> Tensor:
        emissions = self.network(lesson.batch)
        tags = to_device(lesson.tags, emissions.device)
        if self.margin:  # Softmax-margin: the gold tags must win even with a handicap.
            handicap = emissions.new_full((len(tags), 1), -self.margin)
            emissions = emissions.scatter_add(1, tags[:, None], handicap)
        return -self.network.head(emissions, tags, lesson.batch.lattice).sum()


class Learner:
    """Trains `model.network` in place. `averaged` is the network to score and to keep."""

    def __init__(
        self, model: Model, sentences: Sequence[Document], config: Config, team: Team
    ) -> None:
        self._config, self._team = config, team
        self.plan = Plan(
            config.train, np.array([len(s.text) for s in sentences]), config.seed, team.size
        )
        self._network = model.network.to(team.device).train()
        self._network.dropout.p = self.plan.dropout
        self.averaged = copy.deepcopy(self._network).eval().requires_grad_(False)
        for module in self._network.modules():
            if isinstance(module, nn.Embedding):
                # A GPU would stop to count a sparse gradient's rows, and NCCL cannot send one.
                module.sparse = team.device.type == "cpu"
        self._loss = team.share_gradients(_Loss(self._network, config.train.margin))
        self._optimiser = Optimiser(self._network, config.train)
        self.lessons = Lessons(model.featuriser, sentences, config.train)

    def run_epoch(self, epoch: int) -> float:
        """Run the epoch of this number, from 0. Returns the mean loss of a sentence."""
        plan, team = self.plan, self._team
        # Seeded afresh, so that a checkpoint needs no generator's state.
        rng = np.random.default_rng([self._config.seed, epoch, 1 + team.rank])
        torch.manual_seed(rng.integers(2**63))
        batches = plan.batches(epoch, team.rank)
        interval = -(-len(batches) // _SAMPLES_PER_EPOCH)
        total = torch.zeros((), device=team.device)
        progress = tqdm(batches, f"epoch {epoch + 1}", leave=False, disable=not team.leads or None)
        for index, sentences in enumerate(progress):
            step = epoch * len(batches) + index
            total += self.step(self.lessons(sentences, rng), plan.learning_rate(step))
            if (len(batches) - 1 - index) % interval == 0:
                self._average(step + 1, interval)
        return team.mean(total) / len(batches)

    def step(self, lesson: Lesson, learning_rate: float) -> Tensor:
        """Returns the loss, still on the device."""
        loss = self._loss(lesson) / self.plan.batch_size
        loss.backward()
        self._optimiser.step(learning_rate)
        return loss.detach()

    @torch.no_grad()
    def _average(self, steps_taken: int, interval: int) -> None:
        """Keep a moving average over about the latest `averaging` share of the steps so far."""
        weight = interval / max(interval, self._config.train.averaging * steps_taken)
        for mean, latest in zip(
            self.averaged.parameters(), self._network.parameters(), strict=True
        ):
            mean.lerp_(latest, weight)

    def state(self) -> Arrays:
        arrays = prefixed("optimiser", self._optimiser.state())
        for name, network in ("network", self._network), ("averaged", self.averaged):
            arrays |= prefixed(name, network.to_arrays())
        return arrays

    def restore(self, state: Arrays) -> None:
        self._optimiser.restore(under("optimiser", state))
        self._network.load_arrays(under("network", state))
        self.averaged.load_arrays(under("averaged", state))
