import numpy as np
import pytest

from latticener.config.train import TrainConfig
from latticener.training.plan import Plan


def plan(sentences, ranks=1, **settings):
    lengths = np.random.default_rng(0).integers(1, 200, sentences)
    return Plan(TrainConfig(**settings), lengths, seed=1, ranks=ranks)


@pytest.mark.parametrize("ranks", [1, 2, 3])
@pytest.mark.parametrize("sentences", [1, 7, 64, 1001])
def test_ranks_take_equal_steps_and_cover_every_sentence(sentences, ranks):
    shares = [plan(sentences, ranks, batch_size=8).batches(0, rank) for rank in range(ranks)]
    assert len({len(share) for share in shares}) == 1
    batches = [batch for share in shares for batch in share]
    assert all(1 <= len(batch) <= 8 for batch in batches)
    seen = np.concatenate(batches)
    assert set(seen) == set(range(sentences))
    assert len(seen) == max(sentences, ranks)


def test_a_transformers_rate_rises_and_falls_on_its_own():
    own = plan(80, batch_size=8, epochs=1, transformer_rate=8, transformer_warmup=0.2, warmup=0)
    assert [own.transformer_rate(step) for step in range(10)] == [4, 8, 8, 7, 6, 5, 4, 3, 2, 1]


def test_batches_hold_similar_lengths_and_change_with_the_epoch():
    own = plan(2048, batch_size=16, bucket=8)
    first, second = own.batches(0, 0), own.batches(1, 0)
    assert np.mean([np.ptp(own.lengths[batch]) for batch in first]) < 60
    assert not {frozenset(batch) for batch in first} & {frozenset(batch) for batch in second}


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        ({"schedule": "constant", "warmup": 2}, [0.5, 1, 1, 1]),
        ({"schedule": "linear", "warmup": 0}, [1, 0.75, 0.5, 0.25]),
        ({"schedule": "exponential", "warmup": 0, "decay": 0.9}, [1, 1, 0.9, 0.9]),
    ],
)
def test_schedules(settings, rates):
    own = plan(4, batch_size=2, epochs=2, learning_rate=1, **settings)
    assert [own.learning_rate(step) for step in range(own.steps)] == pytest.approx(rates)


def test_a_small_corpus_gets_more_epochs_of_smaller_batches():
    small, large = plan(100), plan(45_000)
    assert small.epochs > large.epochs
    assert small.batch_size < large.batch_size
