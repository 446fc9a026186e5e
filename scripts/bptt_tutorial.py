"""Back-propagation through time, by hand: a toy part-of-speech tagger with autograd off.

    words -> embedding -> LSTM -> linear layer -> softmax -> cross-entropy

The script checks every gradient against a numerical one, then trains with plain SGD. Read it
beside latticener/ops/bptt.py, which holds the LSTM's own two passes.

    python scripts/bptt_tutorial.py
"""

from typing import NamedTuple

import torch
from torch import Tensor

from latticener.ops import bptt

# 花 is "flower" or "spend", 会 "meeting" or "can", and 锁 "lock" as a noun or as a verb. Only the
# words before them say which, so a tagger without a memory cannot get them all right.
CORPUS = [
    "我/PRON 花/VERB 钱/NOUN",
    "她/PRON 买/VERB 花/NOUN",
    "他/PRON 会/AUX 开/VERB 锁/NOUN",
    "我/PRON 开/VERB 会/NOUN",
    "她/PRON 不/ADV 会/AUX 锁/VERB 门/NOUN",
    "新/ADJ 锁/NOUN 很/ADV 贵/ADJ",
]
SENTENCES = [[token.split("/") for token in line.split()] for line in CORPUS]
WORDS = sorted({word for sentence in SENTENCES for word, _ in sentence})
TAGS = sorted({tag for sentence in SENTENCES for _, tag in sentence})

EMBEDDING_SIZE, HIDDEN_SIZE = 6, 8
LEARNING_RATE, MAX_EPOCHS = 0.2, 200


class Example(NamedTuple):
    """One sentence as indices into WORDS and TAGS, [time] each."""

    words: Tensor
    tags: Tensor


class Tagger(NamedTuple):
    """The parameters. A gradient has the same fields, of the same shapes."""

    embedding: Tensor
    weight_ih: Tensor
    weight_hh: Tensor
    bias: Tensor
    output_weight: Tensor
    output_bias: Tensor

    @property
    def lstm(self) -> bptt.Weights:
        return bptt.Weights(self.weight_ih, self.weight_hh, self.bias)


def new_tagger(seed: int) -> Tagger:
    generator = torch.Generator().manual_seed(seed)

    def noise(*shape: int) -> Tensor:
        # A numerical gradient subtracts nearly equal losses, which float32 cannot tell apart.
        return 0.5 * torch.randn(shape, generator=generator, dtype=torch.float64)

    return Tagger(
        embedding=noise(len(WORDS), EMBEDDING_SIZE),
        weight_ih=noise(EMBEDDING_SIZE, 4 * HIDDEN_SIZE),
        weight_hh=noise(HIDDEN_SIZE, 4 * HIDDEN_SIZE),
        bias=noise(4 * HIDDEN_SIZE),
        output_weight=noise(HIDDEN_SIZE, len(TAGS)),
        output_bias=noise(len(TAGS)),
    )


def encode(sentence: list[list[str]]) -> Example:
    return Example(
        words=torch.tensor([WORDS.index(word) for word, _ in sentence]),
        tags=torch.tensor([TAGS.index(tag) for _, tag in sentence]),
    )


def forward(tagger: Tagger, words: Tensor) -> tuple[Tensor, Tensor, bptt.Trace]:
    """Return the tags' probabilities [time, tags], the states h [time, hidden] and a trace."""
    x = tagger.embedding[words]
    states, trace = bptt.forward(x[:, None], tagger.lstm)  # a batch of one
    h = states[:, 0]
    logits = h @ tagger.output_weight + tagger.output_bias
    return logits.softmax(dim=1), h, trace


def loss(tagger: Tagger, example: Example) -> float:
    """Cross-entropy: minus the log-probability of the right tags."""
    probabilities, _, _ = forward(tagger, example.words)
    return -probabilities.gather(1, example.tags[:, None]).log().sum().item()


def gradient(tagger: Tagger, example: Example) -> Tagger:
    """The chain rule, from the loss back to the embedding."""
    probabilities, h, trace = forward(tagger, example.words)

    # A word's loss is log(sum(exp(logits))) - logits[tag]. The first term's gradient is the
    # softmax itself, and the second's is 1 at the right tag and 0 elsewhere.
    grad_logits = probabilities - torch.eye(len(TAGS))[example.tags]

    # For y = x @ W + b:  dx = dy @ W.T,  dW = x.T @ dy,  and db is dy summed over the rows.
    grad_h = grad_logits @ tagger.output_weight.T
    grad_output_weight = h.T @ grad_logits
    grad_output_bias = grad_logits.sum(dim=0)

    # Back through time, from the last word all the way to the first.
    grad_x, grad_lstm = bptt.backward(grad_h[:, None], trace, tagger.lstm)

    # A look-up copies a row, so each use of a word adds to that row's gradient.
    grad_embedding = torch.zeros_like(tagger.embedding).index_add(0, example.words, grad_x[:, 0])

    return Tagger(grad_embedding, *grad_lstm, grad_output_weight, grad_output_bias)


def numerical_gradient(tagger: Tagger, example: Example, nudge: float = 1e-5) -> Tagger:
    """The definition of a derivative: nudge one number each way, and see how the loss moves."""
    slopes = Tagger(*map(torch.zeros_like, tagger))
    for parameter, slope in zip(tagger, slopes, strict=True):
        numbers = parameter.view(-1)
        for index, number in enumerate(numbers.tolist()):
            numbers[index] = number + nudge
            above = loss(tagger, example)
            numbers[index] = number - nudge
            below = loss(tagger, example)
            numbers[index] = number
            slope.view(-1)[index] = (above - below) / (2 * nudge)
    return slopes


def print_gradients(tagger: Tagger, example: Example) -> None:
    """For each parameter: its steepest entry by both methods, and the worst gap in any entry."""
    print(f"{'gradient':<14}{'by hand':>14}{'numerical':>14}{'worst gap':>12}")
    both = gradient(tagger, example), numerical_gradient(tagger, example)
    for name, by_hand, numerical in zip(Tagger._fields, *both, strict=True):
        steepest, gap = by_hand.abs().argmax(), (by_hand - numerical).abs().max()
        print(
            f"{name:<14}{by_hand.take(steepest):>14.8f}{numerical.take(steepest):>14.8f}{gap:>12.0e}"
        )


def predict(tagger: Tagger, words: Tensor) -> Tensor:
    probabilities, _, _ = forward(tagger, words)
    return probabilities.argmax(dim=1)


def train(tagger: Tagger, examples: list[Example]) -> None:
    """Plain SGD, a sentence at a time, until every tag is right."""
    for epoch in range(1, MAX_EPOCHS + 1):
        for example in examples:
            # The whole gradient comes first: the backward pass needs the weights as they were.
            for parameter, slope in zip(tagger, gradient(tagger, example), strict=True):
                parameter -= LEARNING_RATE * slope
        total = sum(loss(tagger, example) for example in examples)
        wrong = sum(int((predict(tagger, words) != tags).sum()) for words, tags in examples)
        print(f"epoch {epoch:>3}   loss {total:6.2f}   wrong tags {wrong:>2}")
        if not wrong:
            return


@torch.no_grad()
def main() -> None:
    tagger, examples = new_tagger(seed=1), [encode(sentence) for sentence in SENTENCES]
    print_gradients(tagger, examples[4])
    print()
    train(tagger, examples)
    print()
    for words, _ in examples:
        pairs = zip(words.tolist(), predict(tagger, words).tolist(), strict=True)
        print(" ".join(f"{WORDS[word]}/{TAGS[tag]}" for word, tag in pairs))


if __name__ == "__main__":
    main()
