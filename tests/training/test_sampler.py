import numpy as np
import pytest

from latticener.config.train import TrainConfig
from latticener.data.example import Example
from latticener.training.sampler import Sampler


def sampler(count, ranks=1, **settings):
    lengths = np.random.default_rng(0).integers(1, 200, count)
    examples = [Example("字" * length, ((),)) for length in lengths]
    return Sampler(examples, TrainConfig(**settings), ranks, fine_tunes=False)


@pytest.mark.parametrize("ranks", [1, 2, 3])
@pytest.mark.parametrize("count", [1, 7, 64, 1001])
def test_ranks_take_equal_steps_and_cover_every_example(count, ranks):
    shares = [sampler(count, ranks, batch_size=8).batches(1, 0, rank) for rank in range(ranks)]
    assert len({len(share) for share in shares}) == 1
    batches = [batch for share in shares for batch in share]
    assert all(1 <= len(batch) <= 8 for batch in batches)
    seen = np.concatenate(batches)
    assert set(seen) == set(range(count))
    assert len(seen) == max(count, ranks)


def test_an_epoch_takes_each_example_as_often_as_it_weighs():
    examples = [Example("字", ((),), weight=weight) for weight in (1, 7, 3, 1)]
    batches = Sampler(examples, TrainConfig(batch_size=5), 1, False).batches(1, 0, 0)
    assert np.bincount(np.concatenate(batches)).tolist() == [1, 7, 3, 1]


def test_batches_hold_similar_lengths_and_change_with_the_epoch():
    own = sampler(2048, batch_size=16, bucket=8)
    first, second = own.batches(1, 0, 0), own.batches(1, 1, 0)
    assert np.mean([np.ptp(own.lengths[batch]) for batch in first]) < 60
    assert not {frozenset(batch) for batch in first} & {frozenset(batch) for batch in second}


def test_a_small_corpus_gets_smaller_batches():
    assert sampler(100).batch_size < sampler(9000).batch_size
