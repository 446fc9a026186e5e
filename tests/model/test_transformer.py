import random
import shutil

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer, T5Config

from latticener import InputError
from latticener.model.trunk import transformer as module
from latticener.model.trunk.transformer import Transformer
from latticener.model.trunk.transformer.blueprint import open_pretrained
from tests import tiny_transformers

AWKWARD = [
    "Hello hellos 2019年",
    " \t\u3000\u200b\0",
    "😀👨‍👩‍👧𠮷\ud83d",
    "[SEP]<s>",
    "e\u0301ﬁ㈱한…",
    "北",
]

pytestmark = pytest.mark.usefixtures("full_precision")


def opened(folder, **changes):
    blueprint, body = open_pretrained(str(folder), frozen=False)
    return Transformer(blueprint._replace(**changes), body).eval()


def by_the_library(folder, text):
    """Every layer's states [layers, characters, size], for text whose tokens are its characters."""
    inputs = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**inputs, output_hidden_states=True).hidden_states
    return torch.cat(states)[:, 1:-1]


@pytest.mark.parametrize("kind", tiny_transformers.KINDS)
def test_each_character_has_one_vector_whatever_shares_its_batch(kind, tmp_path):
    transformer = opened(tiny_transformers.save(kind, tmp_path))
    rng = random.Random(0)
    texts = AWKWARD + [
        "".join(rng.choices("".join(AWKWARD), k=length)) for length in range(1, 90, 4)
    ]
    alone = [transformer([text]) for text in texts]
    assert [len(vectors) for vectors in alone] == [len(text) for text in texts]
    torch.testing.assert_close(transformer(texts), torch.cat(alone))


@pytest.mark.parametrize("layers", [1, 2])
def test_the_vectors_are_the_librarys_own(tiny_bert, layers):
    expected = by_the_library(tiny_bert, "张伟在北京工作。")[-layers:].mean(dim=0)
    torch.testing.assert_close(opened(tiny_bert, layers=layers)(["张伟在北京工作。"]), expected)


def test_a_long_text_is_read_in_windows_that_overlap(tiny_bert):
    text = "".join(random.Random(0).choices("张伟在北京工作上海欢迎你", k=55))
    # Windows of 28, each of which leaves 7 at an inner edge to its neighbour.
    parts = (0, 21, 0, 14), (7, 35, 14, 28), (21, 49, 28, 42), (35, 55, 42, 55)
    expected = [
        by_the_library(tiny_bert, text[start:end])[-1, first - start : stop - start]
        for start, end, first, stop in parts
    ]
    torch.testing.assert_close(opened(tiny_bert)([text]), torch.cat(expected))


def test_a_character_that_the_vocabulary_lacks_is_read_as_its_plain_form(tiny_bert):
    transformer = opened(tiny_bert)
    assert torch.equal(transformer(["“ＡB２”"]), transformer(['"ab2"']))
    assert not torch.equal(transformer(["“ＡB２”"]), transformer(["😀" * 5]))


def test_bfloat16_gives_nearly_the_same(tiny_bert, monkeypatch):
    transformer = opened(tiny_bert)
    exact = transformer(AWKWARD)
    monkeypatch.setattr(module, "_has_bfloat16", lambda device: True)
    rounded = transformer(AWKWARD)
    assert not torch.equal(rounded, exact)
    torch.testing.assert_close(rounded, exact, atol=0.05, rtol=0)


@pytest.mark.parametrize(
    ("room", "reads"), [(2**20, ["北京", "上海", "杭州"]), (130, ["北京", "上海", "杭州", "杭州"])]
)
def test_frozen_it_reads_a_sentence_once_while_it_has_room(tiny_bert, monkeypatch, room, reads):
    monkeypatch.setattr(module, "_MEMORY_BYTES", room)
    transformer, read = opened(tiny_bert), []
    batches = ["北京", "上海", "北京"], ["杭州", "上海"], ["北京", "杭州"]
    expected, vectors = [transformer(batch) for batch in batches], transformer._vectors
    monkeypatch.setattr(transformer, "_vectors", lambda new: read.extend(new) or vectors(new))
    transformer.freeze()
    torch.testing.assert_close([transformer(b) for b in batches], expected, atol=2e-3, rtol=0)
    assert read == reads


def test_what_is_no_encoder_is_refused(tiny_bert, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded"):
        opened(tmp_path)
    for name in "config.json", "model.safetensors":
        shutil.copy(tiny_bert / name, tmp_path)
    with pytest.raises(InputError, match="has no vocabulary"):
        opened(tmp_path)
    AutoConfig.from_pretrained(tiny_bert, num_hidden_layers=2).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="lacks 16 of its weights"):
        opened(tmp_path)
    t5 = T5Config(vocab_size=8, d_model=4, d_kv=2, d_ff=4, num_layers=1, num_heads=1)
    AutoModel.from_config(t5).save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="not an encoder"):
        opened(tmp_path)
