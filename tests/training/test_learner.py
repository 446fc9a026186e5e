from itertools import product

import numpy as np
import pytest
import torch

from latticener.config.loading import load_config
from latticener.distillation.labelled import ModelLabelled
from latticener.document import Document, Entity
from latticener.training.learner import Learner
from latticener.training.start import starting_model
from latticener.training.team import Team
from tests import toy

GOLD = Document("去北京", (Entity(1, 3, "LOC", "北京"),))
# Of four taggings, two are the gold one, one has 北 alone, and one has nothing.
DRAWN = ModelLabelled(
    GOLD.text,
    GOLD.entities,
    draws=4,
    spans=np.array([[0, 1, 3, 0], [1, 1, 2, 0], [3, 1, 3, 0]]),
    labels=["LOC"],
)
OUTSIDE, BEGIN, SINGLE, END = 0, 1, 2, 4


def started(folder, sentences, *overrides):
    config = load_config(toy.config(folder), ["train.dropout=0", *overrides])
    model = starting_model(config, sentences)
    return model, Learner(model, sentences, config, Team(torch.device("cpu")))


@pytest.mark.parametrize("margin", [0, 1.5])
@pytest.mark.parametrize(
    ("sentence", "wanted"),
    [
        (GOLD, [[OUTSIDE, BEGIN, END]]),
        (DRAWN, [[OUTSIDE, BEGIN, END]] * 2 + [[OUTSIDE, SINGLE, OUTSIDE], [OUTSIDE] * 3]),
    ],
)
def test_the_loss_is_the_cross_entropy_with_a_margin_for_each_wrong_tag(
    tmp_path, margin, sentence, wanted
):
    model, learner = started(tmp_path, [sentence], f"train.margin={margin}", "train.batch_size=1")
    for scores in model.network.head.parameters():
        scores.data.normal_()
    lesson, wanted = learner.lessons(np.array([0]), np.random.default_rng(0)), np.array(wanted)
    emissions = model.network(lesson.batch).detach().numpy()
    start, transitions, end = (scores.detach().numpy() for scores in model.network.head._chain())

    def score(tags):
        moves = start[tags[0]] + transitions[tags[:-1], tags[1:]].sum() + end[tags[-1]]
        return moves + emissions[range(3), tags].sum() + margin * (tags != wanted).mean(0).sum()

    every = [score(np.array(tags)) for tags in product(range(len(model.tags)), repeat=3)]
    expected = np.logaddexp.reduce(every) - np.mean([score(tags) for tags in wanted])
    assert learner.study(lesson).item() == pytest.approx(expected, rel=1e-4)


def test_small_batches_accumulate_to_one_large_step(tmp_path):
    quiet = (
        "train.unknown_rate=0",
        "train.added_words=false",
        "train.optimiser=sgd",
        "train.warmup=0",
    )
    weights = []
    for size, accumulation in (24, 1), (8, 3), (8, 1):
        sizes = f"train.batch_size={size}", f"train.accumulation={accumulation}"
        model, learner = started(tmp_path, toy.sentences(24, seed=0), *quiet, *sizes)
        learner.run_epoch(0)
        weights.append(torch.nn.utils.parameters_to_vector(model.network.parameters()))
    large, accumulated, small = weights
    torch.testing.assert_close(accumulated, large)
    assert not torch.allclose(small, large, atol=1e-3)
