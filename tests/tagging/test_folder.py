import json
import shutil

import pytest

import latticener
from latticener import InputError
from latticener.tagging.folder import FORMAT_VERSION, load_model


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[-5] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("name", ["model.json", "model.safetensors"])
@pytest.mark.parametrize("keep", [None, 0, 0.5])
def test_a_damaged_file_is_named(folder, name, keep):
    content = (folder / name).read_bytes()
    (folder / name).unlink()
    if keep is not None:
        (folder / name).write_bytes(content[: int(keep * len(content))])
    with pytest.raises(InputError, match=f"{name}: the file is missing or damaged"):
        latticener.load(folder)


def test_one_wrong_bit_is_noticed(folder):
    flip_a_byte(folder / "model.safetensors")
    with pytest.raises(InputError, match="checksum"):
        latticener.load(folder)


def test_a_newer_format_is_refused(folder):
    (folder / "model.json").write_text(json.dumps({"format_version": FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="newer latticener"):
        latticener.load(folder)


def test_a_folder_that_is_no_model_is_named(tmp_path):
    with pytest.raises(InputError, match="no such folder"):
        latticener.load(tmp_path / "nowhere")
    with pytest.raises(InputError, match=r"no model\.json"):
        latticener.load(tmp_path)


def test_saving_replaces_only_a_model_and_only_when_asked(tagger, folder, tmp_path):
    tagger.add_words("青禾云")
    with pytest.raises(InputError, match="overwrite=True"):
        tagger.save(folder)
    with pytest.raises(InputError, match="other files"):
        tagger.save(tmp_path, overwrite=True)
    tagger.save(folder, overwrite=True)
    assert load_model(folder).gazetteer.added == {"青禾云": None}
    assert sorted(path.name for path in folder.iterdir()) == ["model.json", "model.safetensors"]
