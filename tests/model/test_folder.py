import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import latticener
from latticener import InputError
from latticener.model.folder import FORMAT_VERSION, load_model, save_model
from latticener.model.head.flat import Bonus
from latticener.text.windows import Windowing

FIXTURES = Path(__file__).parents[1] / "fixtures"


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
    assert load_model(folder).gazetteer.added.names == {"青禾云": (None, False)}
    assert sorted(path.name for path in folder.iterdir()) == ["model.json", "model.safetensors"]


@pytest.mark.parametrize("source", ["new", "format-2"])
@pytest.mark.parametrize(
    "edit",
    [(b'"F32"', b'"I32"'), (b'"I64"', b'"F64"'), (b'"I32"', b'"U32"'), (b'"F32"', b'"F16"')],
    ids=str,
)
def test_an_edited_type_is_noticed(folder, source, edit):
    if source != "new":
        shutil.copytree(FIXTURES / source / "edited", folder, dirs_exist_ok=True)
    path = folder / "model.safetensors"
    path.write_bytes(path.read_bytes().replace(*edit, 1))
    with pytest.raises(InputError, match=r"model\.safetensors: the file is missing or damaged"):
        latticener.load(folder)


@pytest.mark.parametrize(("dtype", "size"), [("BF16", 2), ("F8_E4M3", 1)])
def test_a_type_that_numpy_lacks_is_named(folder, dtype, size):
    header = json.dumps({"x": {"dtype": dtype, "shape": [1], "data_offsets": [0, size]}}).encode()
    content = len(header).to_bytes(8, "little") + header + bytes(size)
    (folder / "model.safetensors").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        latticener.load(folder)


def test_a_deeply_nested_description_is_named_and_can_be_saved_over(folder, tagger):
    (folder / "model.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match=r"model\.json: the file is missing or damaged"):
        latticener.load(folder)
    tagger.save(folder, overwrite=True)
    assert latticener.load(folder).labels == tagger.labels


def test_an_edit_to_the_description_is_reported_and_a_new_spelling_is_not(folder, caplog):
    path = folder / "model.json"
    described = json.loads(path.read_bytes())
    path.write_text(json.dumps(described, sort_keys=True), encoding="utf-8-sig")
    latticener.load(folder)
    assert not caplog.text
    path.write_text(json.dumps(described | {"labels": ["A", "B", "C"]}))
    assert latticener.load(folder).labels == ("LOC", "ORG", "PER")
    assert "the change to labels has no effect" in caplog.text


def test_a_model_keeps_its_own_settings_whatever_the_defaults_are(folder):
    model, windowing = load_model(folder), Windowing(9, False, "！", size=77, margin=7)
    model.network.head.bonus = Bonus(1, 2, 3)
    featuriser = replace(model.featuriser, word_budget=99)
    save_model(replace(model, windowing=windowing, featuriser=featuriser), folder, overwrite=True)
    opened = load_model(folder)
    assert (opened.windowing, opened.featuriser.word_budget) == (windowing, 99)
    assert opened.network.head.bonus == (1, 2, 3)


def test_too_few_vectors_for_their_keys_are_refused(folder):
    model = load_model(folder)
    chars = model.featuriser.vocabularies["chars"]
    cut = replace(chars, fixed=replace(chars.fixed, table=chars.fixed.table[:-1]))
    featuriser = replace(
        model.featuriser, vocabularies={**model.featuriser.vocabularies, "chars": cut}
    )
    save_model(replace(model, featuriser=featuriser), folder, overwrite=True)
    with pytest.raises(InputError, match="vectors of its chars"):
        latticener.load(folder)
