"""A user's own encoder, with FLAT from examples/ as the proof."""

import json
import math
import pickle
import subprocess
import sys
from itertools import product
from pathlib import Path

import pytest
import torch

import latticener
from latticener import InputError
from latticener.cli import main
from latticener.cli.code import import_code
from latticener.nn import Encoder, Lattice, encoder, register_encoder
from tests import toy

pytestmark = pytest.mark.slow


FLAT = Path(__file__).parents[2] / "examples" / "flat.py"
OPTIONS = "model.encoder=flat", "model.encoder_options.heads=2", "train.learning_rate=0.01"
TEXT = "张伟在北京工作。"


@pytest.fixture(scope="module", autouse=True)
def flat():
    import_code([FLAT])
    return sys.modules["flat"].Flat


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flat")
    latticener.train(toy.config(folder), [*OPTIONS, "train.epochs=10"])
    return folder


@torch.no_grad()
def test_flat_equals_the_papers_equations_pair_by_pair(flat):
    torch.manual_seed(0)
    spans = [[(0, 2), (0, 4), (2, 5)], [], [(1, 3)]]
    lattice, model = Lattice.from_spans([5, 1, 3], spans), flat(3, 4, 8, heads=2).eval()
    model.content_bias.normal_(), model.place_bias.normal_()
    chars, words = torch.randn(9, 3), torch.randn(4, 4)
    inputs = torch.cat([model.from_chars(chars), model.from_words(words)])
    places = [*((row, row) for row in range(9)), *zip(lattice.first, lattice.last, strict=True)]
    sentence = lattice.offsets.searchsorted([head for head, _ in places], side="right")

    def wave(distance):
        angles = [distance / 10_000 ** (2 * k / 8) for k in range(4)]
        return torch.tensor([*map(math.sin, angles), *map(math.cos, angles)])

    scores = torch.full((2, 9, 13), -math.inf)
    for i, j in product(range(9), range(13)):
        if sentence[i] == sentence[j]:
            fused = model.head_fusion(wave(i - places[j][0]))
            place = model.place_key((fused + model.tail_fusion(wave(i - places[j][1]))).relu())
            query, key = model.query(inputs[i]).view(2, 4), model.key(inputs[j]).view(2, 4)
            terms = (query + model.content_bias) * key + (query + model.place_bias) * place.view(
                2, 4
            )
            scores[:, i, j] = terms.sum(dim=1)
    values = model.value(inputs).view(13, 2, 4).transpose(0, 1)
    attended = (scores.softmax(dim=2) @ values).transpose(0, 1).flatten(1)
    states = model.first_norm(inputs[:9] + model.joined(attended))
    expected = model.second_norm(states + model.feed_forward(states))
    torch.testing.assert_close(model(chars, words, lattice), expected, atol=1e-4, rtol=0)


def test_it_learns_saves_and_tags_with_all_its_options_kept(folder, tmp_path):
    assert json.loads((folder / "run/metrics.json").read_bytes())["test"]["f1"] > 0.9
    options = json.loads((folder / "run/model/model.json").read_bytes())["model"]["encoder_options"]
    assert options == {"heads": 2, "feed_forward": 384, "dropout": 0.15, "reach": 64}
    tagger = pickle.loads(pickle.dumps(latticener.load(folder / "run")))
    tagger.add_words("蓝桥云", "ORG")
    tagger.save(tmp_path / "edited")
    assert [e.text for e in latticener.load(tmp_path / "edited").predict(TEXT)] == ["张伟", "北京"]
    assert [word.word for word in tagger.explain(TEXT).words] == ["北京", "工作"]


def test_it_resumes_exactly_and_trains_further(folder, tmp_path):
    config = toy.config(tmp_path)
    latticener.train(config, [*OPTIONS, "train.epochs=2", f"output={tmp_path / 'whole'}"])
    latticener.train(config, [*OPTIONS, "train.epochs=1"])
    latticener.train(config, [*OPTIONS, "train.epochs=2"], resume=True)
    assert toy.same_weights(tmp_path / "run", tmp_path / "whole")
    further = f"train.start_from={folder / 'run'}", "train.epochs=1", "train.learning_rate=1e-4"
    assert latticener.train(config, further, overwrite=True)["test"]["f1"] > 0.9


def test_it_teaches_and_is_taught(folder, toy_model, tmp_path):
    raw = tmp_path / "raw.txt"
    raw.write_text("\n".join(own.text for own in toy.sentences(300, "raw")), encoding="utf-8")
    for teacher, student in (folder / "run", ()), (toy_model, OPTIONS):
        lessons = f"distill.teachers={teacher}", f"distill.raw={raw}", "data.limit=10"
        metrics = latticener.train(toy.config(tmp_path), [*lessons, *student], overwrite=True)
        assert metrics["test"]["f1"] > 0.85


def test_a_new_process_needs_the_code_and_imports_nothing_by_itself(folder, tmp_path):
    (tmp_path / "flat.py").write_text("raise SystemExit('imported')")

    def predict(*more, cwd):
        command = [sys.executable, "-m", "latticener", "predict", folder / "run", "--text", TEXT]
        return subprocess.run([*command, *more], capture_output=True, text=True, cwd=cwd)

    refused = predict(cwd=tmp_path)
    assert (refused.returncode, "'flat' is not registered" in refused.stderr) == (2, True)
    assert '"北京"' in predict("--code", FLAT, cwd=folder).stdout


def test_an_installed_package_offers_one_by_an_entry_point(tmp_path, monkeypatch):
    (tmp_path / "offered.py").write_text("from flat import Flat as Offered")
    (about := tmp_path / "offered-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: offered\nVersion: 1\n")
    points = "[latticener.encoders]\noffered = offered:Offered\nbroken = nowhere:Nothing\n"
    (about / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(encoder, "_registered", {})
    latticener.train(toy.config(tmp_path), ["model.encoder=offered", "train.epochs=1"])
    assert latticener.load(tmp_path / "run").model.featuriser.config.encoder == "offered"


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("model.encoder_options.haeds=2", "haeds.*Its options are heads, feed_forward"),
        ("model.encoder_options.heads=many", "heads.*valid integer"),
        ("model.encoder=flta", "not registered.*lattice.*flat"),
        ("model.encoder=lstm", "lstm takes no options"),
    ],
)
def test_a_bad_name_or_option_is_refused_before_anything_is_written(tmp_path, override, cause):
    with pytest.raises(InputError, match=cause):
        latticener.train(toy.config(tmp_path), [*OPTIONS, override])
    assert not (tmp_path / "run").exists()


def test_what_cannot_be_registered_or_imported_is_refused(tmp_path, capsys):
    with pytest.raises(ValueError, match="built-in"):
        register_encoder("lattice")(Encoder)
    with pytest.raises(TypeError, match="not a subclass"):
        register_encoder("mine")(torch.nn.Linear)
    (tmp_path / "json.py").touch()
    for name, cause in ("absent.py", "no such file"), ("json.py", "another module is called json"):
        assert main(["label-config", "general", "--code", str(tmp_path / name)]) == 2
        assert cause in capsys.readouterr().err
