import json
from pathlib import Path

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from latticener.nn import Lattice, LatticeLSTM, MultiInputLSTMCell, WordLSTMCell
from latticener.ops.cpu import threads
from latticener.ops.lattice.cpu.backward import backward
from latticener.ops.lattice.cpu.forward import forward, new_tape, read

GOLDEN = json.loads((Path(__file__).parents[1] / "fixtures/golden/lattice.json").read_text("utf-8"))
DIRECTIONS = ["forward", "backward"]


def golden_encoder(backend):
    chars, words = (torch.tensor(GOLDEN[name], requires_grad=True) for name in ("chars", "words"))
    encoder = LatticeLSTM(chars.shape[1], words.shape[1], len(GOLDEN["forward"]["h"][0]))
    encoder.backend = backend
    encoder.load_state_dict(
        {
            name.replace("_cell.", f"_cells.{d}."): torch.tensor(value)
            for d, direction in enumerate(DIRECTIONS)
            for name, value in GOLDEN[direction]["weights"].items()
        }
    )
    return encoder, chars, words, Lattice.from_spans([len(chars)], [GOLDEN["spans"]])


def assert_golden(actual, expected):
    assert_close(actual, torch.tensor(expected), atol=1e-5, rtol=0)


@pytest.mark.parametrize("backend", ["reference", "cpu"])
@pytest.mark.parametrize("d", [0, 1])
def test_matches_the_authors_states_and_gradients(backend, d):
    encoder, chars, words, lattice = golden_encoder(backend)
    expected = GOLDEN[DIRECTIONS[d]]
    h = encoder(chars, words, lattice).chunk(2, dim=1)[d]
    assert_golden(h, expected["h"])
    h.backward(torch.tensor(expected["grad_h"]))
    tensors = {"chars": chars, "words": words, **dict(encoder.named_parameters())}
    for name, gradient in expected["grads"].items():
        assert_golden(tensors[name.replace("_cell.", f"_cells.{d}.")].grad, gradient)


def test_the_cells_stepped_by_hand_match_the_authors():
    encoder, chars, words, _ = golden_encoder("reference")
    states = []
    for t in range(len(chars)):
        cells = [
            encoder.word_cells[0](words[k, None], states[start])
            for k, (start, end) in enumerate(GOLDEN["spans"])
            if end == t + 1
        ]
        states.append(encoder.char_cells[0](chars[t, None], cells, states[-1] if t else None))
    assert_golden(torch.cat([h for h, _ in states]), GOLDEN["forward"]["h"])
    assert_golden(torch.cat([c for _, c in states]), GOLDEN["forward"]["c"])


def test_cells_start_as_the_paper_says():
    cell = MultiInputLSTMCell(4, 3)
    assert_close(cell.weight_ih @ cell.weight_ih.T, torch.eye(4))
    assert_close(cell.weight_hh, torch.eye(3).repeat(1, 3))
    assert not cell.alpha_bias.any()
    assert list(WordLSTMCell(4, 3, use_bias=False).state_dict()) == ["weight_ih", "weight_hh"]


def random_lattice(rng, lengths, density):
    def spans(length):
        pairs = [(a, b) for a in range(length) for b in range(a + 2, length + 1)]
        return [pairs[k] for k in rng.permutation(len(pairs))[: int(density * length)]]

    return Lattice.from_spans(lengths, [spans(length) for length in lengths])


def random_case(seed, lengths=None, density=None, hidden=None):
    rng = np.random.default_rng(seed)
    torch.manual_seed(seed)
    lengths = lengths or [*rng.integers(0, 9, rng.integers(1, 12)).tolist(), 1]
    lattice = random_lattice(rng, lengths, rng.choice([0, 0.5, 4]) if density is None else density)
    input_size, word_size, hidden_size = rng.choice([1, 3, 16, 17, 50], 3).tolist()
    encoder = LatticeLSTM(
        input_size,
        word_size,
        hidden or hidden_size,
        bidirectional=seed % 4 > 0,
        use_bias=seed % 3 > 0,
    )
    for parameter in encoder.parameters():
        torch.nn.init.normal_(parameter, std=0.2)
    tables = [len(encoder.word_cells)] * (seed % 2)
    chars = torch.randn(lattice.num_chars, input_size, requires_grad=True)
    words = torch.randn(*tables, lattice.num_words, word_size, requires_grad=True)
    return encoder, chars, words, lattice


def assert_twins(encoder, chars, words, lattice):
    d_states = torch.randn(len(chars), encoder.output_size)
    results = []
    for encoder.backend in ("reference", "cpu"):
        states = encoder(chars, words, lattice)
        inputs = chars, words, *encoder.parameters()
        gradients = torch.autograd.grad(states, inputs, d_states, materialize_grads=True)
        results.append((states, *gradients))
    assert_close(results[1], results[0], atol=5e-5, rtol=1e-4)
    with torch.inference_mode():
        assert torch.equal(encoder(chars, words, lattice), states)


@pytest.mark.parametrize("seed", range(24))
@pytest.mark.slow
def test_fused_equals_reference_on_random_lattices(seed, set_threads):
    set_threads(1 + seed % 5)
    assert_twins(*random_case(seed))


@pytest.mark.parametrize(
    ("lengths", "density", "hidden"), [([1], 0, 5), ([3] * 110, 0.7, 4), ([130, 2], 0.5, 100)]
)
def test_fused_equals_reference_at_the_extremes(lengths, density, hidden):
    assert_twins(*random_case(1, lengths, density, hidden))


def test_empty_sentences_are_given_no_cells_past_the_end_of_the_tape(monkeypatch):
    room = np.ones((50, 17), np.float32)

    def roomy_tape(*arguments, **options):
        return new_tape(*arguments, **options)._replace(c=room[:3, :5])

    encoder, *batch = random_case(1, [3, *[0] * 40], 0, 5)
    monkeypatch.setattr("latticener.ops.lattice.cpu.new_tape", roomy_tape)
    encoder(*batch)
    assert not (room[:3] == 1).all()
    assert (room[3:] == 1).all()


def test_no_shape_needs_a_compile_of_its_own():
    def compiled():
        return [kernel.signatures for kernel in (forward, read, backward)]

    assert_twins(*random_case(1, [9, 4], 1, 7))
    before = compiled()
    for case in ([1], 0, 16), ([2], 1, 48), ([5, 3], 1, 15):
        assert_twins(*random_case(1, *case))
    assert compiled() == before
    assert len(backward.signatures) == 1


def test_runs_on_plain_threads_where_openmp_is_out_of_reach(monkeypatch, set_threads):
    monkeypatch.setattr(threads, "_openmp", lambda function: None)
    set_threads(2)
    assert_twins(*random_case(5))


def test_an_error_on_a_worker_thread_reaches_the_caller(set_threads):
    set_threads(2)
    with pytest.raises(ZeroDivisionError):
        threads.in_parallel(lambda job: 1 / job, [1, 0, 2])


def test_saturated_gates_stay_finite_and_nan_is_kept():
    encoder, chars, words, lattice = random_case(1, [6], 1)
    fused = encoder(chars * 1e4, words * 1e4, lattice)
    assert encoder(chars * torch.nan, words, lattice).isnan().all()
    encoder.backend = "reference"
    assert_close(fused, encoder(chars * 1e4, words * 1e4, lattice), atol=1e-4, rtol=0)


def test_a_retained_graph_gives_the_same_gradients_again():
    encoder, chars, words, lattice = random_case(2, [5, 3], 1)
    loss = encoder(chars, words, lattice).square().sum()
    first = torch.autograd.grad(loss, chars, retain_graph=True)
    assert_close(torch.autograd.grad(loss, chars), first, atol=0, rtol=0)


def test_padded_batches_come_back_padded():
    encoder = LatticeLSTM(3, 2, 4)
    chars, words = torch.randn(2, 5, 3), torch.randn(2, 2)
    states = encoder(chars, words, Lattice.from_spans([4, 2], [[(0, 2), (0, 3)], []]))
    assert_close(
        states[0, :4], encoder(chars[0, :4], words, Lattice.from_spans([4], [[(0, 2), (0, 3)]]))
    )
    assert_close(states[1, :2], encoder(chars[1, :2], words[:0], Lattice.from_spans([2], [[]])))
    assert not states[1, 2:].any()


def test_an_empty_batch_gives_no_states():
    states = LatticeLSTM(3, 2, 4)(torch.zeros(0, 3), torch.zeros(0, 2), Lattice.from_spans([], []))
    assert states.shape == (0, 8)


def test_double_precision_passes_gradcheck():
    encoder, lattice = LatticeLSTM(2, 2, 2).double(), Lattice.from_spans([3], [[(0, 2), (0, 3)]])
    inputs = [torch.randn(rows, 2, dtype=torch.float64, requires_grad=True) for rows in (3, 2)]
    assert torch.autograd.gradcheck(lambda *tensors: encoder(*tensors, lattice), inputs)


def test_takes_what_autocast_gives():
    encoder, chars, words, lattice = random_case(1, [5], 1)
    with torch.autocast("cpu"):
        states = encoder(chars.bfloat16(), words, lattice)
    states.sum().backward()
    assert_close(states, encoder(chars, words, lattice), atol=0.05, rtol=0)
    assert chars.grad.any()


@pytest.mark.parametrize(
    ("chars", "words", "message"),
    [((4, 9), (1, 2), r"\[4, 9\]"), ((5, 3), (1, 2), "add up to 4"), ((4, 3), (2, 2), r"\[2, 2\]")],
)
def test_wrong_shapes_are_named(chars, words, message):
    lattice = Lattice.from_spans([4], [[(0, 2)]])
    with pytest.raises(ValueError, match=message):
        LatticeLSTM(3, 2, 4)(torch.zeros(chars), torch.zeros(words), lattice)


@pytest.mark.parametrize("span", [(0, 1), (-1, 2), (2, 5), (3, 1)])
def test_spans_outside_their_sentence_are_refused(span):
    with pytest.raises(ValueError, match="sentence 1"):
        Lattice.from_spans([9, 4], [[], [span]])


def test_nothing_out_of_bounds_reaches_the_kernels():
    for first, last in ([1], [2]), ([-1], [1]), ([3], [4]), ([1], [1]), ([0, 2], [1]):
        with pytest.raises(ValueError, match="within one sentence"):
            Lattice(np.array([0, 2, 2, 4]), np.array(first), np.array(last))
    encoder, *batch = random_case(1)
    encoder.char_cells[0] = MultiInputLSTMCell(56, 100)
    with pytest.raises(ValueError, match="56, 300"):
        encoder(*batch)


def test_a_missing_backend_is_an_error(monkeypatch):
    with pytest.raises(ValueError, match="backend must be"):
        LatticeLSTM(3, 2, 4, backend="cuda")
    monkeypatch.delenv("TRITON_INTERPRET", raising=False)
    encoder, *batch = random_case(1)
    encoder.backend = "triton"
    with pytest.raises(ValueError, match="triton"):
        encoder(*batch)
