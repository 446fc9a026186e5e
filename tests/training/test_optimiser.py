import copy

import pytest
import torch
from torch import nn
from torch.testing import assert_close

from latticener.config.train import TrainConfig
from latticener.training.optimiser import Optimiser


@pytest.mark.parametrize("sparse", [True, False])
@pytest.mark.parametrize(
    ("name", "for_table", "for_rest"),
    [
        ("adamw", torch.optim.SparseAdam, torch.optim.AdamW),
        ("sgd", torch.optim.SGD, torch.optim.SGD),
    ],
)
def test_equals_torchs_own_optimisers(sparse, name, for_table, for_rest):
    torch.manual_seed(0)
    theirs = nn.Sequential(nn.Embedding(20, 19, sparse=True), nn.Linear(19, 2))
    ours = copy.deepcopy(theirs)
    ours[0].sparse = sparse
    config = TrainConfig(optimiser=name, clip=None, weight_decay=0.1, embedding_rate=0.5)
    optimiser = Optimiser(ours, config)
    rules = (
        for_table(theirs[0].parameters(), 0.05),
        for_rest(theirs[1].parameters(), 0.1, weight_decay=0.1),
    )
    for _ in range(6):
        ids = torch.randint(20, [9])
        for network in ours, theirs:
            network(ids).sin().sum().backward()
        optimiser.step(learning_rate=0.1)
        for rule in rules:
            rule.step()
            rule.zero_grad()
    assert_close(ours.state_dict(), theirs.state_dict(), atol=1e-4, rtol=0)


def test_clipping_counts_sparse_and_dense_gradients_together():
    network = nn.Sequential(nn.Embedding(5, 3, sparse=True), nn.Linear(3, 2))
    before = nn.utils.parameters_to_vector(network.parameters())
    config = TrainConfig(optimiser="sgd", clip=0.5, weight_decay=0, embedding_rate=1)
    optimiser = Optimiser(network, config)
    (100 * network(torch.tensor([1, 1, 4])).sum()).backward()
    optimiser.step(learning_rate=1)
    moved = nn.utils.parameters_to_vector(network.parameters()) - before
    assert moved.norm().item() == pytest.approx(0.5)
