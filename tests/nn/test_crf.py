from itertools import product

import numpy as np
import pytest
import torch
from seqeval.scheme import BILOU, IOB2, IOBES
from torch.testing import assert_close

from latticener.nn import CRF
from latticener.nn.crf import chain_of
from latticener.ops.crf.autograd import trellis_of
from latticener.ops.crf.cpu.ranking import best_paths
from latticener.text.schemes import to_tags


def tag_names(positions, labels):
    return ["O", *(f"{position}-{label}" for position in positions for label in labels)]


BIOES = tag_names("BIES", "XY")


def is_legal(names, scheme=IOBES):
    """A sequence is legal if seqeval's entities, written out again, give it back."""
    from seqeval.scheme import Tokens

    spans = [(e.start, e.end, e.tag) for e in Tokens(list(names), scheme).entities]
    return (
        to_tags(spans, len(names), {IOBES: "bioes", IOB2: "bio", BILOU: "bilou"}[scheme]) == names
    )


def random_crf(tags, seed=0, backend="auto"):
    torch.manual_seed(seed)
    crf = CRF(tags, backend)
    for parameter in crf.parameters():
        torch.nn.init.normal_(parameter)
    return crf


def every_path(crf, emissions, names, scheme=IOBES):
    """The legal paths [paths, rows], and the log-probability of each."""
    paths = product(range(len(names)), repeat=len(emissions))
    paths = torch.tensor([p for p in paths if is_legal([names[tag] for tag in p], scheme)])
    scores = emissions[torch.arange(len(emissions)), paths].sum(dim=1)
    scores = scores + crf.transitions[paths[:, :-1], paths[:, 1:]].sum(dim=1)
    return paths, (scores + crf.start[paths[:, 0]] + crf.end[paths[:, -1]]).log_softmax(dim=0)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize(
    ("names", "scheme", "length"),
    [
        (BIOES, IOBES, 1),
        (BIOES, IOBES, 3),
        (tag_names("BI", "XY"), IOB2, 4),
        (tag_names("BILU", "X"), BILOU, 4),
        (tag_names("BIES", "VWXYZ"), IOBES, 2),
    ],
)
def test_crf_equals_brute_force(backend, names, scheme, length):
    crf = random_crf(names, length, backend)
    emissions = (3 * torch.randn(length, len(names))).requires_grad_()
    paths, log_probabilities = every_path(crf, emissions, names, scheme)

    likelihoods = crf(emissions.expand(len(paths), -1, -1), paths)
    assert_close(likelihoods, log_probabilities, atol=1e-5, rtol=1e-5)
    inputs = emissions, *crf.parameters()
    assert_close(
        torch.autograd.grad(likelihoods[-1], inputs, materialize_grads=True),
        torch.autograd.grad(log_probabilities[-1], inputs),
    )
    assert torch.equal(crf.decode(emissions), paths[log_probabilities.argmax()])
    chosen = torch.nn.functional.one_hot(paths, len(names)).float()
    assert_close(crf.marginals(emissions), torch.tensordot(log_probabilities.exp(), chosen, 1))


@torch.no_grad()
def test_span_probabilities_and_best_paths_equal_brute_force():
    crf, emissions = random_crf(BIOES), torch.randn(4, len(BIOES))
    paths, log_probabilities = every_path(crf, emissions, BIOES)
    trellis = trellis_of(emissions, np.array([0, 4]), chain_of(crf))
    spans = np.array([(a, b) for a in range(4) for b in range(a + 1, 5)])
    for path in paths[::17]:
        agree = [(paths[:, a:b] == path[a:b]).all(dim=1) for a, b in spans]
        expected = [log_probabilities[rows].exp().sum().item() for rows in agree]
        log_odds = trellis.span_log_odds(path.numpy(), *spans.T)
        assert 1 / (1 + np.exp(-log_odds)) == pytest.approx(expected, abs=1e-6)

    order = log_probabilities.argsort(descending=True)
    for count in (1, 7, len(paths) + 5):
        best, scores = best_paths(trellis, count)
        assert best.tolist() == paths[order[:count]].tolist()
        expected = log_probabilities[order[:count]].numpy()
        assert scores == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("tags", "lengths", "scale"),
    [
        (1, [3, 0, 1], 1),
        (17, [0, 5, 1, 0, 9], 1),
        (BIOES, [4, 7], 300),
        (tag_names("BSIE", "ABCDEFGHIJ"), [900, 40, 2], 3),
    ],
)
def test_fused_equals_reference_in_double_precision(tags, lengths, scale, set_threads):
    set_threads(2)
    fused, plain = random_crf(tags), random_crf(tags).double()
    emissions = scale * torch.randn(sum(lengths), fused.num_tags)
    gold, weights = fused.decode(torch.randn_like(emissions), lengths), torch.randn(len(lengths))
    results = []
    for crf in fused, plain:
        scores = emissions.to(crf.start.dtype).requires_grad_()
        likelihoods = crf.log_likelihood(scores, gold, lengths)
        gradients = torch.autograd.grad(likelihoods, (scores, *crf.parameters()), weights)
        results.append((likelihoods, *gradients))
    assert_close(*results, atol=2e-4, rtol=1e-4, check_dtype=False)


def test_no_score_buys_an_illegal_sequence():
    crf = random_crf(BIOES)
    emissions = 1e4 * torch.randn(200, 6, len(BIOES))
    lengths = torch.randint(1, 7, [200])
    for path, length in zip(crf.decode(emissions, lengths), lengths, strict=True):
        assert is_legal([BIOES[tag] for tag in path[:length]])


@pytest.mark.parametrize("mask", [-1e9, torch.finfo(torch.float32).min])
def test_a_row_that_is_masked_whole_counts_as_one_of_zeros(mask):
    torch.manual_seed(0)
    crf, emissions = CRF(BIOES), torch.randn(20, 8, len(BIOES))
    torch.nn.init.normal_(crf.transitions)
    masked = emissions.clone()
    emissions[:, 3:5], masked[:, 3:5] = 0, mask
    assert torch.equal(crf.decode(masked), crf.decode(emissions))


def test_bmes_and_bare_tags_are_constrained_too():
    crf = CRF(["B", "M", "E", "S"])
    assert crf.decode(torch.tensor([[0, 9.0, 0, 0]] * 3)).tolist() == [0, 1, 2]


def test_nan_is_not_hidden():
    emissions = torch.zeros(3, len(BIOES))
    emissions[1, 7] = torch.nan
    assert CRF(BIOES)(emissions, torch.zeros(3, dtype=torch.long)).isnan().all()


def test_bad_tags_are_named():
    crf, emissions = CRF(BIOES), torch.zeros(4, len(BIOES))
    with pytest.raises(ValueError, match="sentence 1 break the scheme at place 0"):
        crf(emissions, torch.tensor([0, 0, 5, 0]), [2, 2])
    with pytest.raises(ValueError, match=r"tags must be \[4\], not \[3\]"):
        crf(emissions, torch.zeros(3, dtype=torch.long))


@pytest.mark.parametrize("certainty", [5, 12, 15])
@torch.no_grad()
def test_log_odds_stay_precise_where_a_probability_rounds_to_one(certainty):
    crf, path = random_crf(BIOES), torch.tensor([0, 1, 3, 5])
    emissions = torch.randn(4, len(BIOES)) + certainty * torch.eye(len(BIOES))[path]
    trellis = trellis_of(emissions, np.array([0, 4]), chain_of(crf))
    paths, log_probabilities = every_path(crf.double(), emissions.double(), BIOES)
    agree = (paths[:, 1:] == path[1:]).all(dim=1)
    expected = log_probabilities[agree].logsumexp(0) - log_probabilities[~agree].logsumexp(0)
    (found,) = trellis.span_log_odds(path.numpy(), np.array([1]), np.array([4]))
    assert found == pytest.approx(expected.item(), abs=1e-3)
