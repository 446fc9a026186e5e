from importlib import resources
from pathlib import Path

import pytest
import yaml

from latticener.config.loading import dump_config, load_config, load_settings
from latticener.config.schema import Config, PretrainRecipe
from latticener.errors import InputError

BASE = "data:\n  train: a.txt\noutput: runs/a\n"
SHIPPED = [f.name for f in resources.files("latticener.configs").iterdir() if ".yaml" in f.name]
OLD_RUNS = sorted(Path(__file__).parents[1].glob("fixtures/format-*/*/config.yaml"))


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(content, *overrides):
        Path("run.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_config("run.yaml", overrides)

    return load


def test_the_schema_and_not_yaml_decides_what_a_value_is(load):
    config = load(
        "data:\n  train: 2024\n  labels: {no: off, 007: 1.10, TIME: null, null: X}\n"
        "output: 2024-05-01\nseed: 010\ntext: {case: no}\ntrain: {learning_rate: 1e-3}\n"
    )
    assert config.data.train == (Path("2024"),)
    assert config.data.labels == {"no": "off", "007": "1.10", "TIME": None, "null": "X"}
    assert (config.output, config.seed) == (Path("2024-05-01"), 10)
    assert (config.text.case, config.train.learning_rate) == (False, 0.001)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + BASE.replace("\n", "\r\n"),
        "---\n" + BASE + "...\n",
        BASE.replace("a.txt", "a.txt\t# 语料：新闻，\u3000微博").replace("output: ", "output:\t"),
        '{\n\t"data": {\n\t\t"train": "a.txt"\n\t},\n\t"output": "runs/a"\n}',
        f"---\n{BASE}---\n",
        BASE + "\t\n\u3000\n\t# a note\ntrain:\n  # epochs: 3\n",
        '{"data": {"train": "a.txt"}, "output": "runs\\/a"}',
        "data:\n  <<: &shared {train: a.txt}\noutput: >-\n  runs/a\n",
    ],
)
def test_other_ways_to_save_one_config(load, content):
    assert load(content) == load(BASE)


@pytest.mark.parametrize("written", [r"C:\new\a.txt", r"'C:\new\a.txt'", r'"C:\\new\\a.txt"'])
def test_windows_paths(load, written):
    assert load(BASE + f"lexicon:\n  sources:\n    - {written}\n").lexicon.sources[0].path == (
        r"C:\new\a.txt"
    )


def test_chinese_punctuation_is_text_when_quoted_or_the_name_of_a_file(load, tmp_path):
    (tmp_path / "【新】词表：一，二.txt").touch()
    config = load("data: {train: 【新】词表：一，二.txt}\noutput: '一，二'\n")
    assert (config.data.train[0].name, config.output.name) == ("【新】词表：一，二.txt", "一，二")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("train:\n  epochs：3", "line 5: .*full-width colon"),
        ("train：\n  epochs: 3", "line 4: .*full-width colon"),
        ("model: {encoder_options: {头数：4}}", "line 4: .*full-width colon"),
        ("lexicon:\n  sources: [a\u3000, b]", "line 5: .*U\\+3000"),
        ("\u3000seed: 2", "line 4: .*U\\+3000"),
        ("train: {epochs：3}", "line 4: .*full-width colon"),
        ("lexicon:\n  sources: [jieba，b.txt]", "line 5: .*full-width comma"),
        ('lexicon:\n  sources: ["jieba"，"b.txt"]', "line 5: .*full-width comma"),
        ("lexicon:\n  sources: 【jieba】", "line 5: .*full-width bracket"),
        ("lexicon:\n  sources: “b.txt”", "line 5: .*curly quote"),
        ("lexicon:\n  sources: jieba, b.txt", r"line 5: .*\[jieba, b.txt\]"),
        ("train:\n\u3000epochs: 3", "line 5: .*U\\+3000"),
        ("train:\n  epochs:\u30003", "line 5: .*U\\+3000"),
        ("train:\n  epochs: 3\u3000# few", "line 5: .*U\\+3000"),
        ("train:\n  epochs: ３", "line 5: train.epochs cannot be '３'"),
        ("train:\n\tepochs: 3", "line 5: .*tab"),
        ("train:\n  epochs:3", "line 4: train cannot be 'epochs:3'.*`key: value`"),
        ("train:\n  epochs = 3", "line 4: train cannot be 'epochs = 3'.*`key: value`"),
        ("train:\n  epochs: 3\n    learning_rate: 1", "line 6: .*indent"),
        ("lexicon:\n  sources:\n    -a.txt\n    -b.txt", "line 6: .*space after each -"),
        ("lexicon:\n  sources: [a, b\nseed: 2", "line 5: .*brackets"),
        ('vectors:\n  chars: "C:\\new\\train.vec"', "line 5: .*backslashes.*single quotes"),
        ('vectors:\n  chars: "C:\\Users\\me.vec"', "line 5: .*backslash.*single quotes"),
        ('vectors:\n  chars: "\\UFFFFFFFF"', "not valid YAML"),
        ("output: b", "line 4: duplicate key output: line 3"),
        ("train:\n  epohcs: 3", "line 5: there is no key train.epohcs. Did you mean train.epochs"),
        ("train:\n  Learning-Rate: 3", "Did you mean train.learning_rate"),
        ("train:\n  lr: 3", "no key train.lr. .*The keys here are .*learning_rate"),
        ("epochs: 3", "line 4: .*Did you mean train.epochs"),
        ("train.epochs: 3", "line 4: .*indent `epochs:`"),
        ("text:\n  zzz: 3", "The keys here are digits, width, case"),
        (
            "lexicon:\n  sources:\n  - jieba\n  - {path: a, lable: X}",
            r"line 7: .*\[1\].lable.*label",
        ),
        ("lexicon:\n  sources:\n  - label: X", r"line 6: lexicon.sources\[0\].path is missing"),
        (
            "lexicon:\n  sources: {path: a, lable: X}",
            "line 5: .*Did you mean lexicon.sources.label",
        ),
        ("lexicon:\n  sources:\n  - {path: a, columns: [tag]}", "line 6: .*must name word"),
        ("lexicon:\n  sources:\n  - {path: a, columns: [wrod]}", "line 6: .*wrod.*'word'"),
        ("vectors:\n  chars: {source: a, encoding: ansi2}", "line 5: .*not an encoding"),
        ("vectors:\n  chars: {source: a, limit: 0}", "line 5: .*limit cannot be.*greater than 0"),
        ("train:\n  epochs: many", "line 5: train.epochs cannot be 'many'.*integer"),
        ("train:\n  epochs: true", "line 5: .*integer"),
        ("text:\n  case:", "line 5: text.case cannot be empty"),
        ("train: 3", "line 4: .*block"),
        ("seed: !!python/object/apply:os.getcwd []", "line 4: .*tags"),
        ("seed: *ST", "line 4: .*quotes"),
        ("seed: &a [*a]", "recursion"),
        ("? [a]\n: b", "line 4: .*plain name"),
        ("seed: \x07", "character #x0007"),
        ("---\nseed: 2", "line 4: .*another document"),
        ("seed: " + "[" * 5000, "recursion"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
            "aliases",
        ),
        ("# " + "x" * 2**18, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_fault_names_its_file_line_and_cause(load, lines, message):
    with pytest.raises(InputError, match=message) as raised:
        load(BASE + lines)
    assert str(raised.value).startswith("run.yaml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("# nothing\n", "empty"),
        ("杭 B-LOC\n州 I-LOC\n", "not a config"),
        ("- a\n", "not a config"),
        ("data: {train: a}\n", "output is missing"),
        ("data: {train: a}\nouptut: b\n", "line 2: .*Did you mean output"),
        ("data:\n  labels:\n    人名：PER\n    NS: LOC\n", "line 3: .*full-width colon"),
        ("data：\n  train: a\n", "line 1: .*full-width colon"),
        ("output: a\ndata:\n", "line 2: .*nothing to train on"),
        ((BASE + "# 语料").encode("gb18030"), "Save it as UTF-8"),
    ],
)
def test_what_is_no_config_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_overrides_apply_in_order(load):
    config = load(
        BASE + "vectors:\n  chars: c.vec\n  words: w.vec\n",
        "train.epochs=9",
        "train.epochs=3",
        "lexicon.sources=[jieba,a.txt]",
        "vectors.chars.limit=10",
        "vectors.words=null",
        "data.labels.PER.NAM=PER",
        "output=runs/a=1 #2: b",
    )
    assert config.train.epochs == 3
    assert [source.path for source in config.lexicon.sources] == ["jieba", "a.txt"]
    assert (config.vectors.chars.source, config.vectors.chars.limit) == ("c.vec", 10)
    assert config.vectors.words is None
    assert config.data.labels == {"PER.NAM": "PER"}
    assert config.output == Path("runs/a=1 #2: b")


def test_overriding_the_data_replaces_a_named_dataset_and_back(load):
    settings = {"data": {"name": "resume"}, "output": "a"}
    data = load_config(settings, ["data.train=b.txt"]).data
    assert (data.name, data.train) == (None, (Path("b.txt"),))
    assert settings["data"] == {"name": "resume"}
    data = load(BASE, "data.name=weibo").data
    assert (data.name, data.train) == ("weibo", ())
    with pytest.raises(InputError, match="both set"):
        load(BASE, "data.name=weibo", "data.train=b.txt")


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("train.epochs", "KEY=VALUE"),
        ("train.epochs＝3", "ASCII ="),
        ("=3", "KEY=VALUE"),
        ("train.epochs=x", "integer"),
        ("trian.epochs=3", "Did you mean train"),
        ("epochs=3", "Did you mean train.epochs"),
        ("output.folder=a", "Set the whole of it"),
        ("lexicon.sources=[jieba,", "brackets"),
        ("lexicon.sources=jieba，a.txt", "full-width comma"),
        ("lexicon.sources=jieba,a.txt", r"\[jieba, a.txt\]"),
        ("data.name=resmue", "cannot be 'resmue'.*'resume'"),
    ],
)
def test_a_faulty_override_is_named(load, override, message):
    with pytest.raises(InputError, match=message) as raised:
        load(BASE, override)
    assert str(raised.value).startswith(override)


@pytest.mark.parametrize(
    "text",
    ["输出", "no", "None", "1e-3", "a：b，c", "【新】", r"C:\new", "a: b #c", "a=b", "a, b", "😀"],
)
def test_a_dump_loads_back_equal(load, text):
    config = load_config(
        {
            "data": {"train": [text], "labels": {text: text, "TIME": None}},
            "output": Path(text),
            "lexicon": {"sources": ["jieba", {"path": text, "label": text}]},
            "vectors": {"chars": text, "words": {"source": text, "limit": 5}},
            "train": {"learning_rate": 1e-5},
        }
    )
    dumped = dump_config(config)
    assert text in dumped
    assert load(dumped) == config


def test_shipped_configs_load_by_name_even_beside_a_folder_of_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no such file, and no shipped config"):
        load_config("resmue")
    for name in SHIPPED:
        (tmp_path / Path(name).stem).mkdir()
        schema = PretrainRecipe if name == "general.yaml" else Config
        config = load_settings(schema, Path(name).stem, [])
        assert load_settings(schema, yaml.safe_load(dump_config(config)), []) == config


@pytest.mark.parametrize("path", OLD_RUNS, ids=lambda path: "/".join(path.parts[-3:-1]))
def test_the_config_of_an_earlier_run_keeps_its_values(path):
    schema = PretrainRecipe if path.parent.name == "pretraining" else Config
    config = load_settings(schema, path, [])
    assert config.model_dump(mode="json", exclude_unset=True) == yaml.safe_load(path.read_bytes())


def test_an_encoders_options_are_given_in_a_file_or_by_either_override(load):
    own = BASE + "model:\n  encoder: mine\n"
    config = load(own + "  encoder_options:\n    heads: 4\n")
    assert (config.model.encoder, config.model.encoder_options) == ("mine", {"heads": 4})
    assert load(own, "model.encoder_options.heads=4") == config
    assert load(own, "model.encoder_options={heads: 4}") == config


def test_an_encoders_options_keep_what_was_written_and_load_back_equal(load):
    written = "model.encoder_options={a: no, b: 007, c: 1e3, d: 1.10, e: '4'}"
    config = load(BASE, "model.encoder=mine", written)
    assert list(config.model.encoder_options.values()) == ["no", "007", "1e3", "1.10", "4"]
    typed = {"rate": 1e-5, "share": 0.25, "on": True, "sizes": [0, -2], "more": {"x": None}}
    for own in config, config.with_values("model", encoder_options=typed):
        assert load(dump_config(own)) == own


def test_the_labelled_types_are_a_list_or_one_type(load):
    assert load(BASE, "data.labelled=[PER, no]").data.labelled == ("PER", "no")
    config = load(BASE, "data.labelled=PER")
    assert config.data.labelled == ("PER",)
    assert load(dump_config(config)) == config


def test_pretraining_has_a_data_block_only_if_it_is_given():
    settings = {"pretrain": {"raw": "raw.txt"}, "output": "a", "data": None}
    assert load_settings(PretrainRecipe, settings, []).data is None
    assert load_settings(PretrainRecipe, settings, ["data.train=a"]).data.train == (Path("a"),)
