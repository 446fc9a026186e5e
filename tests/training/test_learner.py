from itertools import product

import numpy as np
import pytest
import torch

from latticener.config.loading import load_config
from latticener.document import Document, Entity
from latticener.training.learner import Learner
from latticener.training.start import starting_model
from latticener.training.team import Team
from tests import toy


@pytest.mark.parametrize("margin", [0, 1.5])
def test_the_loss_charges_every_other_tagging_the_margin_for_each_wrong_tag(tmp_path, margin):
    overrides = [f"train.margin={margin}", "train.dropout=0", "train.batch_size=1"]
    config = load_config(toy.config(tmp_path), overrides)
    sentences = [Document("去北京", (Entity(1, 3, "LOC", "北京"),))]
    model = starting_model(config, sentences)
    learner = Learner(model, sentences, config, Team(torch.device("cpu")))
    lesson = learner.lessons(np.array([0]), np.random.default_rng(0))
    emissions = model.network(lesson.batch).detach().numpy()
    start, transitions, end = (scores.detach().numpy() for scores in model.network.head._chain())

    def score(tags):
        moves = start[tags[0]] + transitions[tags[:-1], tags[1:]].sum() + end[tags[-1]]
        return moves + emissions[range(3), tags].sum() + margin * (tags != lesson.tags).sum()

    every = [score(np.array(tags)) for tags in product(range(len(model.tags)), repeat=3)]
    expected = np.logaddexp.reduce(every) - score(lesson.tags)
    assert learner.step(lesson, 1e-3).item() == pytest.approx(expected, rel=1e-4)
