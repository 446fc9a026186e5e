"""What each release saved must go on opening. Never regenerate these fixtures."""

import json
import shutil
from itertools import product
from pathlib import Path

import pytest

import latticener
from latticener.cli import main
from latticener.files.storage import read_arrays
from latticener.model.folder import FORMAT_VERSION
from latticener.model.migrations import MIGRATIONS

FIXTURES = Path(__file__).parents[1] / "fixtures"
# The last has typed and tagged word lists, two layers, a softmax, a teacher and a type added later.
EXAMPLES = [*(f"format-{version}" for version in range(1, FORMAT_VERSION + 1)), "format-2-grown"]

pytestmark = pytest.mark.usefixtures("full_precision")


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("model", ["run/model", "edited"])
def test_a_saved_model_tags_as_it_did_and_again_once_it_is_saved_anew(example, model, tmp_path):
    folder = FIXTURES / example
    opened = latticener.load(folder / model)
    opened.save(tmp_path / "anew")
    records = json.loads((folder / "expected.json").read_bytes())[model]
    for tagger, record in product([opened, latticener.load(tmp_path / "anew")], records):
        found = [entity.to_json() for entity in tagger.predict(record["text"])]
        assert found == [pytest.approx(entity, abs=1e-4) for entity in record["entities"]]


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.slow
def test_a_saved_checkpoint_goes_on_as_it_did(example, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / example, tmp_path / "copy"))
    latticener.train("run/config.yaml", ["train.epochs=5"], resume=True)
    log = [json.loads(line) for line in Path("run/log.jsonl").read_text().splitlines()]
    # The config has no noise in it, so the loss does not depend on torch's generator.
    expected = json.loads(Path("expected.json").read_bytes())["losses"]
    assert [row["loss"] for row in log] == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_migrations_give_every_key_so_that_none_takes_todays_default(example, tmp_path):
    """If this fails for a new key, raise the format version and give the key its old value."""

    def keys(value):
        return {k: keys(v) for k, v in value.items()} if isinstance(value, dict) else None

    arrays, migrated = read_arrays(FIXTURES / example / "edited/model.safetensors")
    for migrate in MIGRATIONS[migrated["manifest"]["format_version"] - 1 :]:
        arrays = migrate(arrays, migrated)
    latticener.load(FIXTURES / example / "edited").save(tmp_path / "anew")
    assert keys(migrated) == keys(read_arrays(tmp_path / "anew/model.safetensors")[1])


def test_an_old_run_still_refuses_another_teacher(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-2-grown", tmp_path / "copy"))
    with pytest.raises(latticener.InputError, match=r"began with distill\.teachers"):
        latticener.train("run/config.yaml", ["distill.teachers=edited"], resume=True)


@pytest.mark.parametrize(
    ("file", "edit"),
    [("checkpoint", (b'"F32"', b'"I32"')), ("model/model", (b"[13,12]", b"[12,13]"))],
)
def test_an_edited_header_is_noticed_where_no_checksum_covers_it(tmp_path, monkeypatch, file, edit):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-1", tmp_path / "copy"))
    path = Path(f"run/{file}.safetensors")
    path.write_bytes(path.read_bytes().replace(*edit, 1))
    with pytest.raises(latticener.InputError, match=f"{path.name}: the file is missing or damaged"):
        latticener.train("run/config.yaml", resume=True)


@pytest.mark.slow
def test_a_saved_base_trains_and_its_pretraining_goes_on(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-3", tmp_path / "copy"))
    expected = json.loads(Path("expected.json").read_bytes())
    warm = "output=warm", "train.base=pretraining", "train.epochs=2", "model=null"
    latticener.train("run/config.yaml", [*warm, "train.anchor=0.03"])
    assert main(["pretrain", "pretraining/config.yaml", "train.epochs=3", "--resume"]) == 0
    for run, key in ("warm", "losses_from_base"), ("pretraining", "pretraining_losses"):
        log = [json.loads(line) for line in Path(run, "log.jsonl").read_text().splitlines()]
        assert [row["loss"] for row in log] == pytest.approx(expected[key], rel=0.01)
