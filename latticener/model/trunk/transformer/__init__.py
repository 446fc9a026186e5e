"""A Hugging Face encoder that gives one vector for each character, for text of any length."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from latticener.model.trunk.transformer import int8
from latticener.model.trunk.transformer.blueprint import Blueprint
from latticener.model.trunk.transformer.spelling import Spellings
from latticener.ops.packing import offsets_in
from latticener.ops.tensors import to_device
from latticener.text.windows import Window, overlapping

# A window shares a forward pass with longer ones if it is at least this share of the longest.
_FILL = 0.7
# Tokens in one forward pass, which bounds the memory that attention takes.
_PASS_TOKENS = 8192
# With no weights to convert for each pass, it pays to stay in the cache.
_INT8_PASS_TOKENS = 512
# Vectors are scaled to about this length, so that one learning rate suits them and embeddings.
_LENGTH = 4
# 1.5 KB a character for BERT-base, so this holds all of MSRA.
_MEMORY_BYTES = 4 * 2**30


class Transformer(nn.Module):
    """Wraps `body`, a `transformers` model. Left out, it is built with random weights.

    Attributes:
        recall: for a frozen one, gives a sentence's vectors if they are kept elsewhere.
    """

    def __init__(self, blueprint: Blueprint, body: Any = None) -> None:
        super().__init__()
        body = blueprint.build() if body is None else body
        if getattr(body, "pooler", None) is not None:
            body.pooler = None  # Nothing reads its output.
        self.body, self.blueprint = body.float(), blueprint
        self.output_size: int = body.config.hidden_size
        self._spellings = Spellings(blueprint)
        self._memory: dict[str, np.ndarray] | None = None
        self._room, self._quantised = _MEMORY_BYTES, False
        self.recall: Callable[[str], np.ndarray | None] = lambda sentence: None

    def __reduce__(self) -> tuple[Any, ...]:
        # Once it has run, the body holds hooks that cannot be pickled.
        return _rebuilt, (self.blueprint, self.body.state_dict(), self.body.device, self.training)

    def freeze(self) -> None:
        """Stop learning, and from now on remember the vectors of each sentence."""
        self.eval().requires_grad_(False)
        self._memory, self._room = {}, _MEMORY_BYTES

    def quantise(self) -> None:
        """Read in 8-bit integers if that is faster here. It then cannot learn or be saved."""
        if int8.is_fast(self.body.device):
            int8.quantise(self.body)
            self._quantised = True

    def forward(self, sentences: Sequence[str]) -> Tensor:
        """The characters of all the sentences, end to end: [rows, output]."""
        if self._memory is None:
            if not self.training and len(set(sentences)) == 1:  # As `explain` reads a text.
                return self._vectors(sentences[:1]).repeat(len(sentences), 1)
            return self._vectors(sentences)
        memory = self._memory
        found = {own: memory[own] if own in memory else self.recall(own) for own in sentences}
        if new := [sentence for sentence, vectors in found.items() if vectors is None]:
            vectors = self._vectors(new).half().numpy(force=True)
            read = dict(zip(new, np.split(vectors, np.cumsum(list(map(len, new)))), strict=False))
            found |= read
            if vectors.nbytes <= self._room:
                self._room -= vectors.nbytes
                self._memory |= read
        rows = np.concatenate([found[sentence] for sentence in sentences])
        return to_device(rows, self.body.device).float()

    def _vectors(self, sentences: Sequence[str]) -> Tensor:
        spelled = [self._spellings[char] for char in chain(*sentences)]
        tokens = np.fromiter(chain(*spelled), np.int64)
        char_starts = offsets_in(spelled)
        sentence_starts = char_starts[offsets_in(sentences)]
        limit, device = self.blueprint.limit, self.body.device
        windows = [
            window
            for start, end in pairwise(sentence_starts.tolist())
            for window in overlapping(start, end, limit, margin=limit // 4)
        ]
        # Each token's place among the states, in the window that answers for it.
        states, places, row = [], np.empty(len(tokens), np.int64), len(self.blueprint.opening)
        halved = _has_bfloat16(device) and not self._quantised
        with torch.autocast(device.type, torch.bfloat16, enabled=halved):
            for group in _of_similar_length(
                windows, _INT8_PASS_TOKENS if self._quantised else _PASS_TOKENS
            ):
                read = self._read([tokens[start:end] for start, end, *_ in group])
                states.append(read.flatten(0, 1))
                for start, _, own_start, own_end in group:
                    places[own_start:own_end] = np.arange(own_start, own_end) + row - start
                    row += read.shape[1]
        last_tokens = to_device(places[char_starts[1:] - 1], device)
        return torch.cat(states).index_select(0, last_tokens) * (_LENGTH / self.output_size**0.5)

    def _read(self, windows: list[np.ndarray]) -> Tensor:
        """[windows, time, output], with the special tokens and padding."""
        blueprint = self.blueprint
        rows = [[*blueprint.opening, *tokens, *blueprint.closing] for tokens in windows]
        lengths = np.array([len(row) for row in rows])
        mask = np.arange(lengths.max()) < lengths[:, None]
        padded = np.full(mask.shape, blueprint.unknown)
        padded[mask] = list(chain(*rows))
        ids, attended = (to_device(array, self.body.device) for array in (padded, mask))
        output = self.body(input_ids=ids, attention_mask=attended.long(), output_hidden_states=True)
        layers = [*output.hidden_states[:-1], output.last_hidden_state][-blueprint.layers :]
        return torch.stack(layers).float().mean(dim=0)


def _rebuilt(
    blueprint: Blueprint, weights: dict[str, Tensor], device: torch.device, training: bool
) -> Transformer:
    with torch.random.fork_rng(devices=[]):
        transformer = Transformer(blueprint)
    transformer.body.load_state_dict(weights)
    return transformer.to(device).train(training)


def _of_similar_length(windows: list[Window], tokens: int) -> Iterator[list[Window]]:
    group: list[Window] = []
    for window in sorted(windows, key=lambda window: -window.length):
        longest = group[0].length if group else 0
        if window.length < _FILL * longest or longest * len(group) >= tokens:
            yield group
            group = []
        group.append(window)
    yield group


def _has_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    has = torch.cpu.get_capabilities()
    return device.type == "cpu" and bool(has.get("avx512_bf16") or has.get("amx_bf16"))
