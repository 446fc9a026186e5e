"""What each release saved must go on opening. Never regenerate these fixtures."""

import json
import shutil
from pathlib import Path

import pytest

import latticener
from latticener.tagging.folder import FORMAT_VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSIONS = range(1, FORMAT_VERSION + 1)

pytestmark = pytest.mark.usefixtures("full_precision")


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("model", ["run/model", "edited"])
def test_a_saved_model_tags_as_it_did(version, model):
    folder = FIXTURES / f"format-{version}"
    tagger = latticener.load(folder / model)
    for record in json.loads((folder / "expected.json").read_bytes())[model]:
        found = [entity.to_json() for entity in tagger.predict(record["text"])]
        assert found == [pytest.approx(entity, abs=1e-4) for entity in record["entities"]]


@pytest.mark.parametrize("version", VERSIONS)
def test_a_saved_checkpoint_goes_on_as_it_did(version, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / f"format-{version}", tmp_path / "copy"))
    latticener.train("run/config.yaml", ["train.epochs=5"], resume=True)
    log = [json.loads(line) for line in Path("run/log.jsonl").read_text().splitlines()]
    # The config has no noise in it, so the loss does not depend on torch's generator.
    expected = json.loads(Path("expected.json").read_bytes())["losses"]
    assert [row["loss"] for row in log] == pytest.approx(expected, rel=0.01)
