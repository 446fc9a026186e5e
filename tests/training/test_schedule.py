import pytest

from latticener.config.train import TrainConfig
from latticener.training.schedule import Schedule


def schedule(steps_per_epoch, characters=1000, **settings):
    return Schedule(TrainConfig(**settings), steps_per_epoch, characters)


def test_a_transformers_rate_rises_and_falls_on_its_own():
    own = schedule(10, epochs=1, transformer_rate=8, transformer_warmup=0.2, warmup=0)
    assert [own.transformer_rate(step) for step in range(10)] == [4, 8, 8, 7, 6, 5, 4, 3, 2, 1]


@pytest.mark.parametrize(
    ("settings", "rates"),
    [
        ({"schedule": "constant", "warmup": 2}, [0.5, 1, 1, 1]),
        ({"schedule": "linear", "warmup": 0}, [1, 0.75, 0.5, 0.25]),
        ({"schedule": "exponential", "warmup": 0, "decay": 0.9}, [1, 1, 0.9, 0.9]),
    ],
)
def test_schedules(settings, rates):
    own = schedule(2, epochs=2, learning_rate=1, **settings)
    assert [own.learning_rate(step) for step in range(own.steps)] == pytest.approx(rates)


def test_a_small_corpus_gets_more_epochs_and_more_dropout():
    small, large = schedule(13, 3000), schedule(1400, 2_000_000)
    assert small.epochs > large.epochs
    assert small.dropout > large.dropout
