import pytest
import torch

import latticener
from tests import tiny_transformers, toy


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    """Tiny tensors gain nothing from threads, and lose much on a busy machine."""
    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LATTICENER_CACHE", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def full_precision(monkeypatch):
    """A transformer gives the same numbers on a processor that has bfloat16."""
    monkeypatch.setattr("latticener.model.trunk.transformer._has_bfloat16", lambda device: False)


@pytest.fixture
def set_threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """Holds the toy corpus as {train,dev,test}.jsonl, and a finished run in `run`. Read only."""
    folder = tmp_path_factory.mktemp("toy")
    latticener.train(toy.config(folder))
    return folder


@pytest.fixture(scope="session")
def toy_model(toy_folder):
    return toy_folder / "run" / "model"


@pytest.fixture(scope="session")
def nested_folder(tmp_path_factory):
    """As `toy_folder`, with entities inside others."""
    folder = tmp_path_factory.mktemp("nested")
    latticener.train(toy.config(folder, toy.nested), ["model.nested=true", "train.epochs=10"])
    return folder


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny_transformers.save("bert", tmp_path_factory.mktemp("bert"))


@pytest.fixture
def tagger(toy_model):
    return latticener.load(toy_model, device="cpu")
