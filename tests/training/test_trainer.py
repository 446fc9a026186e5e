import torch

from latticener.config.loading import load_config
from latticener.training.process_group import ProcessGroup
from latticener.training.start import starting_model
from latticener.training.trainer import Trainer
from tests import toy


def started(folder, examples, *overrides):
    config = load_config(toy.config(folder), ["train.dropout=0", *overrides])
    model = starting_model(config, examples)
    return model, Trainer(model, examples, config, ProcessGroup(torch.device("cpu")))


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
        model, trainer = started(tmp_path, toy.examples(24, seed=0), *quiet, *sizes)
        trainer.run_epoch(0)
        weights.append(torch.nn.utils.parameters_to_vector(model.network.parameters()))
    large, accumulated, small = weights
    torch.testing.assert_close(accumulated, large)
    assert not torch.allclose(small, large, atol=1e-3)
