from itertools import pairwise, product
from types import SimpleNamespace

import numpy as np
import pytest
import torch

from latticener.config.model import ModelConfig
from latticener.model.features.batch import Blanks
from latticener.model.head.array_head import ArrayHead
from latticener.model.head.decoder import Labels
from latticener.model.head.flat import FlatHead, Targets
from latticener.model.head.tags import Bonus, TagSet
from latticener.model.trunk.bridge import weights_of
from latticener.model.trunk.dropout import Dropout
from latticener.model.weights import Weights
from latticener.nn import Lattice
from latticener.nn.crf import chain_of
from latticener.ops.packing import Spans
from latticener.text.schemes import to_tags
from latticener.training.openness import UNLABELLED_COST

OUTSIDE, BEGIN, SINGLE, INSIDE, END = range(5)
COMPLETE = np.array([[np.inf]])


def spans(*triples):
    return Spans(*np.array(triples, np.int64).reshape(-1, 3).T)


def batch_of(*lengths, names=()):
    lattice = Lattice.from_spans(lengths, [[] for _ in lengths])
    return SimpleNamespace(
        lattice=lattice,
        names=spans(*names),
        forced=spans(),
        repeats=spans(),
        blanks=Blanks(*spans()[:2]),
    )


def new_head(num_labels=1, kind="crf"):
    torch.manual_seed(0)
    head = FlatHead(ModelConfig(head=kind), 4, num_labels, Bonus(6, 9, 3))
    for scores in filter(lambda scores: scores.requires_grad, head.parameters()):
        scores.data.normal_()
    return head


def decoder_of(head, states, batch, known=None):
    config = ModelConfig(nested=hasattr(head, "within"))
    twin = ArrayHead(Weights(weights_of(head)), config, 4, head._tags.num_labels, head.bonus)
    return twin.decoder(
        states.numpy(), batch, known and Labels(known, np.array([[UNLABELLED_COST]]))
    )


@torch.no_grad()
def path_scores(head, states):
    """Every path through one sentence, and its score."""
    emissions, (start, transitions, end) = head.output(states).numpy(), chain_of(head.crf)
    paths = np.array(list(product(range(emissions.shape[1]), repeat=len(states))))
    moves = transitions.numpy()[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    edges = start.numpy()[paths[:, 0]] + end.numpy()[paths[:, -1]]
    return paths, moves + edges + emissions[range(len(states)), paths].sum(axis=1)


def test_tags_are_bioes_and_give_their_spans_back():
    given, tags = spans((0, 1, 1), (1, 3, 1), (3, 7, 0), (8, 9, 2)), TagSet(3)
    encoded = tags.encode(given, 9)
    assert [tags.names()[tag] for tag in encoded] == to_tags(zip(*given, strict=True), 9)
    assert np.array_equal(tags.decode(encoded), given)


@pytest.mark.parametrize("margin", [0, 1.5])
@pytest.mark.parametrize("count", [1, 4])
def test_the_loss_is_the_cross_entropy_with_a_margin_for_each_wrong_tag(margin, count):
    head, states = new_head(), torch.randn(3, 4)
    draws = [spans((1, 3, 0)), spans((1, 2, 0)), spans(), spans((1, 3, 0))][:count]
    wanted = np.array([[0, BEGIN, END], [0, SINGLE, 0], [0, 0, 0], [0, BEGIN, END]][:count])
    paths, scores = path_scores(head, states)
    scores = scores + margin * (paths[:, None] != wanted).mean(axis=1).sum(axis=1)
    right = [scores[(paths == tags).all(axis=1)] for tags in wanted]
    loss = head.loss(states, batch_of(3), Targets(draws, COMPLETE), margin)
    assert loss.item() == pytest.approx(np.logaddexp.reduce(scores) - np.mean(right), rel=1e-4)


@pytest.mark.parametrize(
    ("labels", "lengths", "draws", "scale"),
    [(1, [1], 1, 1), (2, [0, 5, 1, 0, 9], 3, 1), (8, [730, 4, 2, 50, 97], 1, 1), (2, [9], 1, 300)],
)
def test_the_fused_loss_equals_its_twin_in_double_precision(
    labels, lengths, draws, scale, set_threads
):
    set_threads(2)
    rng, firsts = np.random.default_rng(0), np.cumsum([0, *lengths])
    pairs = [(a, a + 2) for first, stop in pairwise(firsts) for a in range(first, stop - 1, 3)]
    drawn = [[(*pair, rng.integers(labels)) for pair in pairs] for _ in range(draws + 1)]
    batch = batch_of(*lengths, names=drawn.pop()[::4])
    targets = Targets([spans(*own) for own in drawn], COMPLETE.repeat(len(lengths), axis=0))
    fused, plain, dropout = new_head(labels), new_head(labels).double(), Dropout(0.3)
    states, results = (scale * torch.randn(sum(lengths), 4)).requires_grad_(), []
    dropout.p *= scale == 1  # A second try draws another mask.
    for head, dropped in (fused, False), (plain, True):
        torch.manual_seed(1)
        if dropped:
            loss = head.loss(dropout(states).double(), batch, targets, 1.5)
        else:
            loss = head.loss(states, batch, targets, 1.5, dropout)
            assert ("Fused" in loss.grad_fn.name()) == (scale == 1)
        weights = states, *head.output.parameters(), *head.crf.parameters()
        results.append((loss, *torch.autograd.grad(0.5 * loss, weights)))
    torch.testing.assert_close(*results, atol=2e-4, rtol=1e-4, check_dtype=False)


@torch.no_grad()
def test_the_loss_is_right_however_far_apart_the_scores_are():
    head, batch, targets = new_head(2), batch_of(4), Targets([spans((1, 3, 1))], COMPLETE)
    gold = TagSet(2).encode(targets.draws[0], 4)
    for scale in np.linspace(1, 25, 100):
        states = scale * torch.randn(4, 4)
        paths, scores = path_scores(head, states)
        expected = np.logaddexp.reduce(scores) - scores[(paths == gold).all(axis=1)].item()
        assert head.loss(states, batch, targets, 0).item() == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("margin", [0, 1.5])
def test_a_partial_sentence_accepts_whatever_agrees_with_its_spans(margin):
    head, states = new_head(), torch.randn(7, 4)
    paths, scores = path_scores(head, states[:4])
    wrong = (paths[:, 1:3] != [BEGIN, END]).sum(axis=1)
    expected = np.logaddexp.reduce(scores + margin * wrong) - np.logaddexp.reduce(
        (scores - UNLABELLED_COST * np.isin(paths[:, [0, 3]], [BEGIN, SINGLE]).sum(axis=1))[
            wrong == 0
        ]
    )
    complete = Targets([spans((0, 1, 0))], COMPLETE)
    expected += head.loss(states[4:], batch_of(3), complete, margin).item()

    both = Targets([spans((1, 3, 0), (4, 5, 0))], np.array([[UNLABELLED_COST], [np.inf]]))
    loss = head.loss(states, batch_of(4, 3), both, margin)
    assert loss.item() == pytest.approx(expected, rel=1e-4)
    loss.backward()
    assert head.output.weight.grad.isfinite().all() and head.crf.transitions.grad.isfinite().all()


def test_a_sentence_that_is_complete_for_one_type_accepts_only_more_of_the_other():
    head, states = new_head(2), torch.randn(3, 4)
    paths, scores = path_scores(head, states)
    names = np.array(TagSet(2).names())[paths]
    agrees = (names[:, 0] == "S-0") & ~np.char.endswith(names[:, 1:], "-0").any(axis=1)
    expected = np.logaddexp.reduce(scores) - np.logaddexp.reduce(scores[agrees])
    targets = Targets([spans((0, 1, 0))], np.array([[np.inf, 0]]))
    assert head.loss(states, batch_of(3), targets, 0).item() == pytest.approx(expected, rel=1e-4)


def test_held_types_and_the_outside_learn_nothing():
    head, states = new_head(2), torch.randn(3, 4)
    head.hold([0])
    targets = Targets([spans((0, 1, 0), (1, 3, 1))], np.full((1, 2), np.inf))
    head.loss(states, batch_of(3), targets, 0).backward()
    learning = np.array(TagSet(2).names())[head.output.weight.grad.any(dim=1)]
    assert learning.tolist() == ["B-1", "S-1", "I-1", "E-1"]


def test_a_softmax_learns_each_tag_alone():
    head, states = new_head(kind="softmax"), torch.randn(3, 4)
    tags = torch.tensor([OUTSIDE, BEGIN, END])
    losses = torch.nn.functional.cross_entropy(head.output(states), tags, reduction="none")
    loss = head.loss(states, batch_of(3), Targets([spans((1, 3, 0))], COMPLETE), 0)
    torch.testing.assert_close(loss, losses.sum())


@pytest.mark.parametrize("kind", ["crf", "softmax"])
def test_the_best_spans_are_those_of_the_best_legal_path(kind):
    head = new_head(2, kind)
    for states in 5 * torch.randn(10, 4, 4):
        paths, scores = path_scores(head, states)
        found = decoder_of(head, states, batch_of(4)).best().spans
        assert TagSet(2).encode(found, 4).tolist() == paths[scores.argmax()].tolist()


def test_a_head_that_grows_keeps_the_scores_of_its_old_types():
    old, grown, states = new_head(2), new_head(3), torch.randn(3, 4)
    grown.inherit(old)
    before, after = (path_scores(head, states) for head in (old, grown))
    same = [TagSet(3).names().index(name) for name in TagSet(2).names()]
    np.testing.assert_allclose(after[1][np.isin(after[0], same).all(axis=1)], before[1], atol=1e-5)
    assert torch.equal(grown.marks[:-1], old.marks)


def bonuses(*names):
    """What each of some spans in 青禾云科技了 gains from these names, for two types."""
    tags = TagSet(2)
    scores = tags.favouring(spans(*names), 6, Bonus(6, 9, 3))
    return lambda *span: scores[range(6), tags.encode(spans(span), 6)].sum()


def test_names_that_share_an_edge_each_get_the_bonus_once():
    names = (0, 2, 0), (0, 3, 0), (0, 5, 0), (3, 5, 0), (5, 6, 0)
    assert [bonuses(*names)(*name) for name in names] == [6] * 5


def test_a_name_counts_for_its_own_type_and_its_whole_length_alone():
    gain = bonuses((0, 5, 0))
    assert gain(0, 5, 1) == -9
    assert gain(0, 3, 0) == gain(2, 5, 0) == 0
    assert gain(0, 6, 1) == gain(0, 2, 1) == 0


def test_training_and_decoding_give_a_name_the_same_probability():
    head, states, name = new_head(2), torch.randn(3, 4), (0, 3, 1)
    targets, odds = Targets([spans(name)], COMPLETE), []
    for batch in batch_of(3), batch_of(3, names=[name]):
        answers, log_probabilities = decoder_of(head, states, batch).ranked(100)
        rank = [np.array_equal(answer.spans, spans(name)) for answer in answers].index(True)
        loss = head.loss(states, batch, targets, margin=0).item()
        assert -loss == pytest.approx(log_probabilities[rank], abs=1e-4)
        odds.append(answers[rank].log_odds[0])
    assert odds[1] > odds[0] + 3
