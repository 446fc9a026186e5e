import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from filelock import FileLock

import latticener
from latticener import InputError
from latticener.data.scoring.spans import Scores
from latticener.document import Document, Entity
from latticener.errors import TrainingError
from latticener.files.storage import read_arrays, write_arrays
from latticener.model.calibration import Calibration, outcomes
from latticener.model.folder import load_model, save_model
from latticener.model.network import for_training
from latticener.tagging.decoding import tag_documents
from latticener.training import run as run_module
from latticener.training.trainer import Trainer
from tests import toy

pytestmark = pytest.mark.slow


SHORT = ["train.epochs=4"]


@pytest.fixture
def config(tmp_path):
    return toy.config(tmp_path)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    config = toy.config(tmp_path_factory.mktemp("unbroken"))
    latticener.train(config, SHORT)
    return Path(config["output"])


def before_epoch(monkeypatch, number, action):
    run_epoch = Trainer.run_epoch

    def patched(self, epoch, with_dev):
        if epoch + 1 == number:
            action(self)
        return run_epoch(self, epoch, with_dev)

    monkeypatch.setattr(Trainer, "run_epoch", patched)


def stop_after_two_epochs(config, overrides):
    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        before_epoch(patch, 3, interrupt)
        latticener.train(config, overrides)


def test_a_run_learns_and_writes_its_files(toy_folder):
    run = toy_folder / "run"
    metrics = json.loads((run / "metrics.json").read_text("utf-8"))
    assert metrics["test"]["f1"] > 0.95
    assert set(metrics["dev"]["labels"]) == {"PER", "LOC", "ORG"}
    log = [json.loads(line) for line in (run / "log.jsonl").read_text("utf-8").splitlines()]
    assert [row["epoch"] for row in log] == [1, 2, 3, 4, 5, 6]
    assert metrics["dev"]["f1"] == max(row["dev"]["f1"] for row in log)
    assert yaml.safe_load((run / "config.yaml").read_text("utf-8"))["model"]["head"] == "crf"


@pytest.mark.parametrize(
    "overrides",
    [
        ["model.encoder=bptt"],
        ["model.encoder=lstm", "model.bigram_size=0", "model.segment_size=0"],
        ["model.encoder=softlexicon"],
        ["model.head=softmax"],
        ["model.layers=3"],
        ["lexicon.sources=[]"],
        [
            "train.optimiser=sgd",
            "train.learning_rate=0.5",
            "train.schedule=exponential",
            "train.batch_size=4",
        ],
        ["model.word_features=false", "model.word_table_per_direction=true"],
    ],
    ids=" ".join,
)
def test_every_kind_of_model_learns(config, overrides):
    assert latticener.train(config, overrides)["test"]["f1"] > 0.85


def test_one_seed_gives_one_result(config, unbroken):
    state = torch.random.get_rng_state()
    latticener.train(config, SHORT)
    assert toy.same_weights(config["output"], unbroken)
    assert torch.equal(state, torch.random.get_rng_state())
    latticener.train(config, [*SHORT, "seed=2"], overwrite=True)
    assert not toy.same_weights(config["output"], unbroken)


def test_resume_is_exact(config, unbroken):
    stop_after_two_epochs(config, SHORT)
    latticener.train(config, SHORT, resume=True)
    assert toy.same_weights(config["output"], unbroken)


def test_a_finished_run_can_be_given_more_epochs(config, unbroken):
    latticener.train(config, ["train.epochs=2"])
    latticener.train(config, SHORT, resume=True)
    assert toy.same_weights(config["output"], unbroken)


KILL_IN_A_WRITE = """
import json, os, sys, torch, latticener
from latticener.files import storage
torch.set_num_threads(1)
save_file, writes = storage.save_file, []
def torn(arrays, path, header):
    save_file(arrays, path, header)
    writes.append(sys.argv[2] in path.name)
    if sum(writes) == int(sys.argv[3]):
        os.truncate(path, path.stat().st_size // 2)
        os._exit(9)
storage.save_file = torn
latticener.train(json.loads(sys.argv[1]), ["train.epochs=4"])
"""


@pytest.mark.parametrize(("file", "write"), [("checkpoint", 3), ("model", 1)])
def test_resume_is_exact_after_a_kill_in_a_write(config, unbroken, file, write):
    command = [sys.executable, "-c", KILL_IN_A_WRITE, json.dumps(config), file, str(write)]
    assert subprocess.run(command, check=False).returncode == 9
    latticener.train(config, SHORT, resume=True)
    assert toy.same_weights(config["output"], unbroken)
    assert {path.name for path in Path(config["output"]).rglob(".*")} <= {".lock"}


def test_resume_refuses_what_it_could_not_repeat(config):
    stop_after_two_epochs(config, SHORT)
    with pytest.raises(InputError, match=r"train\.learning_rate=0\.03"):
        latticener.train(config, [*SHORT, "train.learning_rate=0.01"], resume=True)
    checkpoint = Path(config["output"], "checkpoint.safetensors")
    arrays, details = read_arrays(checkpoint)
    write_arrays(checkpoint, arrays, details | {"format_version": 99})
    with pytest.raises(InputError, match="newer latticener"):
        latticener.train(config, SHORT, resume=True)
    write_arrays(checkpoint, arrays, details)
    toy.write(Path(config["data"]["train"]), toy.sentences(160, "other"))
    with pytest.raises(InputError, match="data has changed"):
        latticener.train(config, SHORT, resume=True)


def test_nan_stops_the_run_and_keeps_the_last_good_model(config, monkeypatch):
    before_epoch(
        monkeypatch, 4, lambda trainer: trainer._network.head.output.bias.data.fill_(np.nan)
    )
    with pytest.raises(TrainingError, match="NaN or infinite in epoch 4"):
        latticener.train(config)
    entities = latticener.load(config["output"]).predict("张伟在北京工作。")
    assert [entity.text for entity in entities] == ["张伟", "北京"]


def test_a_run_is_replaced_only_when_asked_and_only_by_a_sound_config(config):
    latticener.train(config, ["train.epochs=1"])
    model = Path(config["output"], "model", "model.safetensors")
    saved, notes = model.read_bytes(), Path(config["output"], "notes.txt")
    notes.write_text("mine")
    hidden = notes.with_name(".notes.partial.txt"), notes.with_name(".tmpbackup")
    hidden[0].touch(), hidden[1].mkdir()
    with pytest.raises(InputError, match="--overwrite"):
        latticener.train(config)
    with pytest.raises(InputError, match="no such file"):
        latticener.train(config, ["lexicon.sources=[missing.txt]"], overwrite=True)
    with FileLock(Path(config["output"], ".lock")), pytest.raises(InputError, match="another"):
        latticener.train(config, overwrite=True)
    assert model.read_bytes() == saved
    latticener.train(config, ["train.epochs=2"], overwrite=True)
    assert model.read_bytes() != saved
    assert notes.read_text() == "mine"
    assert all(path.exists() for path in hidden)


def test_nothing_that_cannot_be_made_again_is_replaced(config, tmp_path):
    (tmp_path / "config.yaml").write_text("# mine")
    with pytest.raises(InputError, match="not a run's folder"):
        latticener.train(config, [f"output={tmp_path}"], overwrite=True)
    stop_after_two_epochs(config, SHORT)
    with pytest.raises(InputError, match="the model that it starts from"):
        latticener.train(config, [f"train.start_from={config['output']}/model"], overwrite=True)
    Path(config["output"], "checkpoint.safetensors").unlink()
    with pytest.raises(InputError, match="no checkpoint"):
        latticener.train(config, SHORT, resume=True)
    assert latticener.load(config["output"]).labels


def test_a_tilde_is_the_home_folder(config, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    overrides = ["data.train=~/dev.jsonl", "lexicon.sources=~/words.txt", "output=~/home-run"]
    latticener.train(config, [*overrides, "train.epochs=1"])
    assert (tmp_path / "home-run" / "model").is_dir()
    assert latticener.load("~/home-run/model").labels


@pytest.mark.parametrize(
    ("correct", "best", "last"), [([1, 3, 2, 2, 9], 2, 4), ([0, 0, 0, 0, 5, 5, 5, 9], 7, 7)]
)
def test_training_stops_when_dev_stops_improving(config, monkeypatch, correct, best, last):
    scripted = (Scores(9, 9, count, {}) for count in [*correct, 0, 0])
    monkeypatch.setattr("latticener.training.recorder.score", lambda *_: next(scripted))
    metrics = latticener.train(config, ["train.epochs=20", "train.patience=2"])
    epochs = len(Path(config["output"], "log.jsonl").read_text().splitlines())
    assert (metrics["best_epoch"], epochs) == (best, last)


def test_long_documents_are_learned_and_scored_whole(config, tmp_path):
    book = toy.joined(toy.sentences(200, "book"))
    unknown_type = Document("明天见", (Entity(0, 2, "TIME", "明天"),))
    config["data"] = {
        "train": toy.write(tmp_path / "book.jsonl", [book]),
        "test": toy.write(tmp_path / "other.jsonl", [book, unknown_type]),
    }
    test = latticener.train(config, ["train.max_length=30"])["test"]
    assert test["gold"] == len(book.entities) + 1
    assert test["labels"]["TIME"]["f1"] == 0
    assert test["f1"] > 0.9


def test_training_goes_on_from_a_saved_model_with_a_new_type(toy_model, tmp_path):
    dated = [
        Document(f"{day}，{d.text}", toy.joined([Document(f"{day}，"), d]).entities)
        for day, d in zip(["周一", "周五"] * 20, toy.sentences(40, "new"), strict=True)
    ]
    dated = [Document(d.text, (Entity(0, 2, "DAY", d.text[:2]), *d.entities)) for d in dated]
    path = toy.write(tmp_path / "dated.jsonl", dated)
    config = {
        "data": {"train": path, "dev": path},
        "output": str(tmp_path / "run"),
        "train": {"start_from": str(toy_model), "epochs": 1, "learning_rate": 1e-9, "warmup": 0},
    }
    untrained = latticener.train(config)["dev"]["labels"]
    assert untrained["LOC"]["f1"] > 0.9
    assert untrained["DAY"]["f1"] == 0
    trained = latticener.train(
        config, ["train.epochs=12", "train.learning_rate=0.03", "train.dropout=0"], overwrite=True
    )
    assert min(scores["f1"] for scores in trained["dev"]["labels"].values()) > 0.9
    with pytest.raises(InputError, match=r"model\.hidden_size is 7"):
        latticener.train(config, ["model.hidden_size=7"], overwrite=True)


def test_the_papers_recipe_trains_and_then_needs_no_vector_files(config, tmp_path):
    rng, files = np.random.default_rng(0), {}
    chars = sorted({char for document in toy.sentences(160, "train") for char in document.text})
    for kind, tokens in ("chars", [*chars, "龘"]), ("words", [*toy.PLACES, "拉萨"]):
        files[kind] = tmp_path / f"{kind}.vec"
        rows = [f"{token} {' '.join(map(str, rng.normal(size=50)))} \n" for token in tokens]
        files[kind].write_text("".join(rows), encoding="utf-8")
    overrides = [f"vectors.{kind}={path}" for kind, path in files.items()]
    overrides += [f"data.{split}={path}" for split, path in config["data"].items()]
    overrides += [f"lexicon.sources={files['words']}", f"output={config['output']}"]
    assert latticener.train("paper", [*overrides, "train.epochs=3"])["test"]["f1"] > 0.6
    for path in files.values():
        path.unlink()
    batch = load_model(Path(config["output"])).collate(["龘拉萨"])
    assert np.linalg.norm(batch.chars.vectors[0]) == pytest.approx(1)
    assert batch.words.vectors.any(axis=1).tolist() == [True]


def test_tensorboard_gets_each_epoch(config):
    reader = pytest.importorskip("tensorboard.backend.event_processing.event_accumulator")
    latticener.train(config, ["train.epochs=2", "train.tensorboard=true"])
    events = reader.EventAccumulator(f"{config['output']}/tensorboard").Reload()
    assert [event.step for event in events.Scalars("dev/f1")] == [1, 2]


@pytest.mark.parametrize(("stopped", "resume"), [(False, False), (False, True), (True, True)])
def test_a_run_that_finishes_while_another_loads_is_kept(
    config, unbroken, monkeypatch, stopped, resume
):
    if stopped:
        stop_after_two_epochs(config, SHORT)

    def overtaken(*arguments):
        monkeypatch.undo()
        latticener.train(config, SHORT, resume=stopped)
        return Trainer(*arguments)

    monkeypatch.setattr(run_module, "Trainer", overtaken)
    with pytest.raises(InputError, match="another run wrote to this folder"):
        latticener.train(config, ["train.epochs=3"], resume=resume)
    assert toy.same_weights(config["output"], unbroken)


def test_a_run_from_a_saved_model_records_no_lexicon_of_its_own(config, toy_model):
    latticener.train(config, [f"train.start_from={toy_model}", "train.epochs=1"])
    recorded = Path(config["output"], "config.yaml")
    assert not {"lexicon", "vectors"} & yaml.safe_load(recorded.read_bytes()).keys()
    latticener.train(recorded, ["train.epochs=2"], resume=True)
    assert len(load_model(recorded.parent).history) == 2


def test_the_saved_scores_are_calibrated_on_dev(config):
    """A dev set that calls half of the names no names must bring their scores down to that."""
    halved = [
        replace(d, entities=d.entities * (n % 2)) for n, d in enumerate(toy.sentences(400, 0))
    ]
    toy.write(Path(config["data"]["dev"]), halved)
    latticener.train(config, SHORT)
    model = load_model(Path(config["output"]))
    for calibration, mean in (model.calibration, 0.5), (Calibration(), 0.95):
        predicted = tag_documents(replace(model, calibration=calibration), halved)
        assert outcomes(halved, predicted)[0].mean() == pytest.approx(mean, abs=0.08)


def test_the_saved_weights_are_the_averaged_ones(config):
    latticener.train(config, ["train.epochs=1"])
    state, _ = read_arrays(Path(config["output"], "checkpoint.safetensors"))
    saved = for_training(load_model(Path(config["output"]))).network.head.output.weight.detach()
    assert np.array_equal(saved, state["averaged.head.output.weight"])
    assert not np.allclose(saved, state["network.head.output.weight"], atol=1e-3)


def test_one_name_with_a_full_stop_does_not_stop_long_lines_from_being_cut(config):
    slip = Document("青禾。银行", (Entity(0, 5, "ORG", "青禾。银行"),))
    toy.write(Path(config["data"]["train"]), [slip, *toy.sentences(160, "train")])
    latticener.train(config, ["train.epochs=1"])
    assert len(list(load_model(Path(config["output"])).windowing("张伟在北京。" * 50))) == 50


@pytest.mark.parametrize(("labels", "marks"), [("{}", "。！？!?"), ("{ORG: null}", "！")])
def test_a_saved_models_cuts_stand_unless_the_new_data_has_all_its_types(
    config, toy_model, tmp_path, labels, marks
):
    saved = load_model(toy_model)
    save_model(
        replace(saved, windowing=replace(saved.windowing, sentence_marks="！")), tmp_path / "a"
    )
    further = [f"train.start_from={tmp_path / 'a'}", f"data.labels={labels}", "train.epochs=1"]
    latticener.train(config, further)
    assert load_model(Path(config["output"])).windowing.sentence_marks == marks
