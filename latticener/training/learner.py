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
from latticener.training.optimiser import Optimiser, own_tables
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
            handicap = emissions.new_full(tags.T.shape, -self.margin / len(tags))
            emissions = emissions.scatter_add(1, tags.T, handicap)
        # Over taggings drawn from a teacher, this is the cross-entropy with its distribution.
        offsets = lesson.batch.lattice.offsets
        return -self.network.head._log_likelihood(emissions, tags, offsets).sum()


class Learner:
    """Trains `model.network` in place. `averaged` is the network to score and to keep."""

    def __init__(
        self, model: Model, sentences: Sequence[Document], config: Config, team: Team
    ) -> None:
        self._config, self._team = config, team
        self._network = model.network.to(team.device).train()
        transformer = self._network.transformer
        fine_tunes = transformer is not None and config.train.transformer_rate > 0
        shared = {}
        if transformer and not fine_tunes:
            transformer.freeze()
            shared[id(transformer)] = transformer
        lengths = np.array([len(sentence.text) for sentence in sentences])
        self.plan = Plan(config.train, lengths, config.seed, team.size, fine_tunes)
        self._network.dropout.p = self.plan.dropout
        self.averaged = copy.deepcopy(self._network, shared).eval().requires_grad_(False)
        self._weights = {n: w for n, w in self._network.named_parameters() if w.requires_grad}
        self.averaged_weights = [self.averaged.get_parameter(name) for name in self._weights]
        for table in own_tables(self._network).values():
            # A GPU would stop to count a sparse gradient's rows, and NCCL cannot send one.
            table.sparse = team.device.type == "cpu"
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
            total += self.study(self.lessons(sentences, rng))
            if (index + 1) % self._config.train.accumulation == 0 or index + 1 == len(batches):
                self.update(step)
            if (len(batches) - 1 - index) % interval == 0:
                self._average(step + 1, interval)
        return team.mean(total) / len(batches)

    def study(self, lesson: Lesson) -> Tensor:
        """Add a batch's gradients to those so far. Returns its loss, still on the device."""
        accumulation = self._config.train.accumulation
        loss = self._loss(lesson) / (self.plan.batch_size * accumulation)
        loss.backward()
        return loss.detach() * accumulation

    def update(self, step: int) -> None:
        """Use up the gradients, at the rates of this step."""
        self._optimiser.step(self.plan.learning_rate(step), self.plan.transformer_rate(step))

    @torch.no_grad()
    def _average(self, steps_taken: int, interval: int) -> None:
        """Keep a moving average over about the latest `averaging` share of the steps so far."""
        weight = interval / max(interval, self._config.train.averaging * steps_taken)
        for mean, latest in zip(self.averaged_weights, self._weights.values(), strict=True):
            mean.lerp_(latest, weight)

    def state(self) -> Arrays:
        """All that training changes. A frozen transformer stays in the model folder."""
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
        return {**latest, **{f"averaged.{name}": mean for name, mean in means}}
