"""What the benchmarks share: real batches, things to time, and a fair way to time them."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from latticener.config.data import DataConfig
from latticener.config.lexicon import LexiconConfig, TextConfig
from latticener.config.loading import load_config
from latticener.data import load_splits
from latticener.data.example import Example, training_examples
from latticener.lexicon import Lexicon, build_lexicons
from latticener.model.network import for_tagging
from latticener.nn import BPTTLSTM, Lattice, LatticeLSTM
from latticener.tagging.tagger import Tagger
from latticener.text.normalise import Normaliser
from latticener.training.new_model import starting_model
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer

THREADS = torch.get_num_threads()
INPUT_SIZE, HIDDEN_SIZE, BATCH_SIZE = 50, 100, 32
# The paper's network, which is the one that the encoder's figures are for.
PLAIN_MODEL = {
    **dict.fromkeys(["char_size", "word_size"], INPUT_SIZE),
    **dict.fromkeys(["bigram_size", "segment_size", "context_size"], 0),
    "hidden_size": HIDDEN_SIZE,
    "word_features": False,
    "char_profiles": False,
    "layout": False,
}
ENCODERS = FUSED, LSTM, BPTT, REFERENCE = (
    "lattice, fused",
    "nn.LSTM",
    "BPTTLSTM",
    "lattice, reference",
)
MODES = TRAINING, INFERENCE = "training", "inference"


class Work(NamedTuple):
    """Something to time, with its real characters and useful arithmetic."""

    run: Callable[[], object]
    characters: int
    flops: float = 0
    threads: int = THREADS


class Speed(NamedTuple):
    """Characters a second, in each round."""

    rounds: list[float]

    @property
    def median(self) -> float:
        return statistics.median(self.rounds)

    def against(self, other: "Speed") -> float:
        return statistics.median(a / b for a, b in zip(self.rounds, other.rounds, strict=True))

    def __str__(self) -> str:
        low, _, high = statistics.quantiles(self.rounds)
        return f"{self.median:,.0f} ± {(high - low) / 2 / self.median:.0%}"


@dataclass(frozen=True)
class Bench:
    dataset: str
    device: torch.device
    rounds: int

    @cached_property
    def sentences(self) -> list[Example]:
        splits = load_splits(DataConfig.model_validate({"name": self.dataset}), seed=1)
        return training_examples(splits.train, 250)[:4096]

    @cached_property
    def lexicon(self) -> Lexicon:
        return build_lexicons(LexiconConfig(), Normaliser.of(TextConfig()))[0]

    def trainer(self, model: Mapping[str, object], **blocks: object) -> tuple[Trainer, Tagger]:
        settings = {"data": {"name": self.dataset}, "output": "unused", "model": model, **blocks}
        config = load_config(settings)
        start = starting_model(config, self.sentences)
        trainer = Trainer(start, self.sentences, config, ProcessGroup(self.device))
        return trainer, Tagger(for_tagging(start.with_network(trainer.averaged)))

    def batches(self, size: int, characters: int) -> list[np.ndarray]:
        """Length-sorted batches, spread evenly from the shortest to the longest."""
        lengths = np.array([len(sentence.text) for sentence in self.sentences])
        count = max(1, round(characters / lengths.mean() / size))
        middles = (np.arange(count) + 0.5) / count * len(lengths)
        return [lengths.argsort()[int(m - size / 2) :][:size] for m in middles]

    def lattice(self, batch: np.ndarray) -> Lattice:
        texts = [self.sentences[index].text for index in batch]
        spans = [[match[:2] for match in self.lexicon.match(text)] for text in texts]
        return Lattice.from_spans([len(text) for text in texts], spans)

    def encoder(self, name: str, mode: str, batch_size: int, hidden: int = HIDDEN_SIZE) -> Work:
        characters = 16_000 if batch_size > 1 else 2000 if name in (FUSED, LSTM) else 200
        lattices = [self.lattice(batch) for batch in self.batches(batch_size, characters)]
        return encoder_work(name, mode, lattices, self.device, INPUT_SIZE, INPUT_SIZE, hidden)

    def steps(self, trainer: Trainer) -> Work:
        """From sentences to updated weights, on the batches that `encoder` times."""
        batches, rng = self.batches(BATCH_SIZE, 16_000), np.random.default_rng(0)
        characters = sum(len(self.sentences[index].text) for batch in batches for index in batch)

        def run() -> None:
            for step, collated in enumerate(trainer.collated(batches, rng)):
                trainer.backward(*collated)
                trainer.update(step)

        return Work(run, characters)

    def tagging(self, tagger: Tagger) -> Work:
        """From strings to entities, on the same sentences."""
        batches = self.batches(BATCH_SIZE, 16_000)
        texts = [self.sentences[index].text for batch in batches for index in batch]
        return Work(lambda: tagger.predict(texts), sum(map(len, texts)))

    def race(self, contenders: Mapping[str, Work]) -> dict[str, Speed]:
        return race(contenders, self.rounds, self.device)


def race(contenders: Mapping[str, Work], rounds: int, device: torch.device) -> dict[str, Speed]:
    """Each round runs every contender once, so that a slow moment hits them all."""
    speeds = {name: Speed([]) for name in contenders}
    for timed in [False] + [True] * rounds:
        for name, work in contenders.items():
            torch.set_num_threads(work.threads)
            began = time.perf_counter()
            work.run()
            if device.type == "cuda":
                torch.cuda.synchronize()
            if timed:
                speeds[name].rounds.append(work.characters / (time.perf_counter() - began))
    return speeds


def encoder_work(
    name: str, mode: str, lattices: Sequence[Lattice], device: torch.device, *sizes: int
) -> Work:
    """`sizes` are those of a character, a word and the hidden state."""
    char_size, word_size, hidden = sizes
    rows, words = (sum(getattr(x, n) for x in lattices) for n in ("num_chars", "num_words"))
    lengths = [np.diff(lattice.offsets) for lattice in lattices]

    def noise(*shape: int) -> Tensor:
        return torch.randn(shape, device=device, requires_grad=True)

    module: nn.Module
    calls: list[tuple[object, ...]]
    products = 4 * hidden * (char_size + hidden) * rows
    if name == LSTM:
        module = nn.LSTM(char_size, hidden, bidirectional=True)
        calls = [(noise(own.max(), len(own), char_size),) for own in lengths]
    elif name == BPTT:
        module = BPTTLSTM(char_size, hidden, bidirectional=True)
        calls = [(noise(x.num_chars, char_size), x) for x in lattices]
    else:
        backend = "auto" if name == FUSED else "reference"
        module = LatticeLSTM(char_size, word_size, hidden, backend=backend)
        calls = [
            (noise(x.num_chars, char_size), noise(x.num_words, word_size), x) for x in lattices
        ]
        per_word = 3 * (word_size + hidden) + char_size + hidden
        products = hidden * (3 * (char_size + hidden) * rows + per_word * words)
    module.to(device)
    most_padded = max(len(own) * own.max() for own in lengths)
    d_states = torch.randn(2 * hidden * most_padded, device=device)

    @torch.set_grad_enabled(mode == TRAINING)
    def run() -> None:
        for call in calls:
            states = module(*call)[0] if name == LSTM else module(*call)
            if mode == TRAINING:
                inputs = [*(x for x in call if isinstance(x, Tensor)), *module.parameters()]
                d_own = d_states[: states.numel()].view_as(states)
                torch.autograd.grad(states, inputs, d_own, allow_unused=True)

    # Two directions, two operations a product, and a backward pass of twice the forward's.
    return Work(run, rows, 4 * products * (3 if mode == TRAINING else 1))
