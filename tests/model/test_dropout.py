import pytest
import torch

from latticener.model.trunk.dropout import Dropout


def test_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    ones = torch.ones(1001, 99, requires_grad=True)
    dropped = Dropout(0.3)(ones)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert torch.equal(torch.autograd.grad(dropped.sum(), ones)[0], dropped)
    others = Dropout(0.3)(ones), dropped.roll(1, 0), dropped.roll(1, 1)
    correlations = torch.stack([dropped, *others]).flatten(1).corrcoef()[0, 1:]
    assert correlations.abs().max() < 0.02
    assert torch.equal(Dropout(0.3).eval()(ones), ones)
