import numpy as np
import pytest
import torch
from torch import nn
from torch.func import functional_call
from torch.nn.utils.rnn import pack_sequence, pad_sequence, unpack_sequence
from torch.testing import assert_close

from latticener.nn.bptt import BPTTLSTM
from latticener.ops.lattice.graph import Lattice

LENGTHS = [3, 0, 5, 1]


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def encoder():
    return BPTTLSTM(3, 2, bidirectional=True)


def in_torch_layout(tensor):
    """[..., f i o g] -> [i f g o, ...]"""
    f, i, o, g = tensor.chunk(4, dim=-1)
    return torch.cat([i, f, g, o], dim=-1).t()


@pytest.mark.parametrize("bidirectional", [False, True])
def test_equals_torch_lstm_in_states_and_gradients(bidirectional):
    ours = BPTTLSTM(5, 7, bidirectional).double()
    theirs = nn.LSTM(5, 7, bidirectional=bidirectional).double()
    twins = [
        (parameter, direction, twin)
        for direction, their_weights in enumerate(theirs.all_weights)
        for parameter, twin in zip(ours.parameters(), their_weights[:3], strict=True)
    ]
    with torch.no_grad():
        for parameter in theirs.parameters():  # its second bias stays at zero
            parameter.zero_()
        for parameter, direction, twin in twins:
            twin.copy_(in_torch_layout(parameter[direction]))
    lengths = [4, 9, 1, 6]
    rows = torch.randn(sum(lengths), 5, dtype=torch.float64, requires_grad=True)
    their_rows = rows.detach().requires_grad_()

    states = ours(rows, lengths)
    packed, _ = theirs(pack_sequence(their_rows.split(lengths), enforce_sorted=False))
    expected = torch.cat(unpack_sequence(packed))
    grad_states = torch.randn_like(states)
    states.backward(grad_states)
    expected.backward(grad_states)

    assert states.shape[1] == ours.output_size
    assert_close(states, expected)
    assert_close(rows.grad, their_rows.grad)
    for parameter, direction, twin in twins:
        assert_close(in_torch_layout(parameter.grad[direction]), twin.grad)


@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("candidate", ["tanh", "sigmoid"])
def test_passes_gradcheck_on_a_ragged_batch(candidate, bidirectional):
    encoder = BPTTLSTM(3, 2, bidirectional, candidate).double()
    parameters = dict(encoder.named_parameters())
    rows = torch.randn(sum(LENGTHS), 3, dtype=torch.float64, requires_grad=True)

    def run(rows, *values):
        return functional_call(encoder, dict(zip(parameters, values, strict=True)), (rows, LENGTHS))

    assert torch.autograd.gradcheck(run, (rows, *parameters.values()))


def test_the_candidate_is_chosen_by_name():
    rows = torch.randn(20, 3)

    # A sigmoid candidate only ever adds to the cell.
    assert (BPTTLSTM(3, 8, candidate="sigmoid")(rows) > 0).all()
    assert (BPTTLSTM(3, 8, candidate="tanh")(rows) < 0).any()


def test_a_sentence_does_not_depend_on_its_batch(encoder):
    rows = torch.randn(sum(LENGTHS), 3)

    alone = [encoder(sentence) for sentence in rows.split(LENGTHS)]

    assert_close(encoder(rows, LENGTHS), torch.cat(alone))


@pytest.mark.parametrize(
    "lengths",
    [np.array(LENGTHS), torch.tensor(LENGTHS), Lattice.from_spans(LENGTHS, [[(0, 2)], [], [], []])],
    ids=["array", "tensor", "lattice"],
)
def test_lengths_come_in_any_form(encoder, lengths):
    rows = torch.randn(sum(LENGTHS), 3)

    assert torch.equal(encoder(rows, lengths), encoder(rows, LENGTHS))


def test_padding_is_ignored_and_comes_back_as_zeros(encoder):
    rows = torch.randn(sum(LENGTHS), 3)
    padded = pad_sequence(rows.split(LENGTHS), batch_first=True, padding_value=torch.nan)

    expected = pad_sequence(encoder(rows, LENGTHS).split(LENGTHS), batch_first=True)

    assert_close(encoder(padded, LENGTHS), expected)


def test_a_padded_batch_without_lengths_is_full(encoder):
    padded = torch.randn(2, 4, 3)

    assert torch.equal(encoder(padded), encoder(padded, [4, 4]))


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [((0,), None), ((0,), []), ((0,), [0, 0]), ((0, 5), None), ((2, 0), None), ((2, 5), [0, 0])],
)
def test_an_empty_batch_has_gradients_of_zero(encoder, shape, lengths):
    states = encoder(torch.randn(*shape, 3), lengths)
    states.sum().backward()

    assert torch.equal(states, torch.zeros(*shape, 4))
    assert not any(parameter.grad.any() for parameter in encoder.parameters())


@pytest.mark.parametrize(
    ("shape", "lengths", "message"),
    [
        ((3,), None, r"\[rows, 3\] or \[batch, time, 3\], not \[3\]"),
        ((4, 2), None, r"not \[4, 2\]"),
        ((4, 3), [2, 3], r"add up to 5, but inputs has shape \[4, 3\]"),
        ((2, 4, 3), [2, 5], r"\[2, 4, 3\] cannot hold"),
        ((2, 4, 3), [2], r"\[2, 4, 3\] cannot hold"),
    ],
)
def test_a_wrong_shape_is_named(encoder, shape, lengths, message):
    with pytest.raises(ValueError, match=message):
        encoder(torch.zeros(shape), lengths)


def test_wrong_settings_are_refused():
    with pytest.raises(ValueError, match="tanh or sigmoid, not 'relu'"):
        BPTTLSTM(3, 2, candidate="relu")
    with pytest.raises(ValueError, match="1 or more, not 3 and 0"):
        BPTTLSTM(3, 0)
