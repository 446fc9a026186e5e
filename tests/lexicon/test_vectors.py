import gzip
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from safetensors.numpy import save_file

from latticener.config.lexicon import TextConfig, VectorSource
from latticener.errors import InputError
from latticener.lexicon import load_vectors, read_entries, vector_files

AS_WRITTEN = TextConfig(digits=False, width=False, case=False)
WORDS = ["2008", "杭州", "\u3000", "#", "西\u3000湖", '"', "\u2028", "nan"]
TABLE = np.random.default_rng(0).normal(size=(len(WORDS), 5)).round(4).astype(np.float32)


def as_text(words=WORDS, table=TABLE, header=False, end="\n", space=" "):
    rows = [space.join([word, *map(str, row)]) for word, row in zip(words, table, strict=True)]
    return end.join([f"{len(words)} {len(table[0])}"] * header + rows) + end


def as_binary(words=WORDS, table=TABLE, end=b"\n", encoding="utf-8"):
    rows = [
        word.encode(encoding, "surrogateescape") + b" " + np.array(row, "<f4").tobytes() + end
        for word, row in zip(words, table, strict=True)
    ]
    return f"{len(words)} {len(table[0])}\n".encode() + b"".join(rows)


@pytest.fixture
def load(tmp_path):
    def load(content, text=AS_WRITTEN, keep=None, **options):
        path = tmp_path / "vectors"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_vectors(VectorSource(source=path, **options), text, keep)

    return load


FORMS = {
    "glove": (as_text(), None),
    "word2vec": (as_text(header=True), None),
    "fasttext": (as_text(header=True, end=" \n"), None),
    "windows": ("\ufeff" + as_text(header=True, end="\r\n"), None),
    "cr": (as_text(header=True, end="\r"), None),
    "blank lines": ("\n" + as_text(header=True, end="\n\n"), None),
    "tabs": (as_text(space="\t"), None),
    "padded": (as_text(space="  "), None),
    "gzip": (gzip.compress(as_text().encode()), None),
    "gb18030": (as_text(header=True).encode("gb18030"), "gb18030"),
    "utf-16": (as_text(header=True).encode("utf-16"), "utf-16"),
    "binary": (as_binary(), None),
    "binary without newlines": (as_binary(end=b""), None),
    "binary gb18030": (as_binary(encoding="gb18030"), "gb18030"),
    "binary gzip": (gzip.compress(as_binary()), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_a_table_and_a_lexicon(load, tmp_path, monkeypatch, form):
    monkeypatch.setattr(vector_files, "BLOCK_ROWS", 3)
    content, encoding = FORMS[form]
    vectors = load(content, encoding=encoding)
    assert vectors.words == WORDS
    assert vectors.table.dtype == np.float32
    assert np.array_equal(vectors.table, TABLE)
    assert np.array_equal(load(content, encoding=encoding, limit=4).table, TABLE[:4])
    assert [entry.word for entry in read_entries(tmp_path / "vectors", encoding)] == WORDS


@pytest.mark.parametrize("dimensions", [2, 3, 50])
def test_binary_is_told_from_text_whatever_its_bytes(load, dimensions):
    for seed in range(30):
        table = np.random.default_rng(seed).normal(size=(2, dimensions)).astype(np.float32)
        assert np.array_equal(load(as_binary(["甲", "乙"], table)).table, table)


def test_binary_rows_may_straddle_a_read(load, monkeypatch):
    monkeypatch.setattr(vector_files, "MAX_ROW_LENGTH", 64)
    words, table = [f"词{i}" for i in range(99)], np.arange(99 * 4.0).reshape(99, 4)
    vectors = load(as_binary(words, table))
    assert vectors.words == words
    assert np.array_equal(vectors.table, table)


@pytest.mark.parametrize("header", [True, False])
def test_words_may_hold_spaces(load, header):
    words = ["Model 3", ". . .", "杭州", "西湖"]
    vectors = load(as_text(words, TABLE[:4], header))
    assert vectors.words == words
    assert np.array_equal(vectors.table, TABLE[:4])


@pytest.mark.parametrize("block_rows", [1, 100])
def test_an_exact_form_beats_a_folded_one_and_otherwise_the_first_wins(
    load, monkeypatch, block_rows
):
    monkeypatch.setattr(vector_files, "BLOCK_ROWS", block_rows)
    vectors = load(as_text(["Ａ", "1", "a", "2", "A", "a", "杭", "杭"]), TextConfig())
    assert vectors.words == ["a", "0", "杭"]
    assert np.array_equal(vectors.table, TABLE[[2, 1, 6]])


def test_keep_sees_normalised_words(load):
    vectors = load(as_text(), TextConfig(), keep={"0000", "#"}.__contains__)
    assert vectors.words == ["0000", "#"]
    assert np.array_equal(vectors.table, TABLE[[0, 3]])
    assert load(as_text(), keep=lambda word: False).table.shape == (0, 5)
    assert load(as_text(), keep=lambda word: False, dimensions=2).table.shape == (0, 2)


def test_dimensions_keeps_the_directions_of_most_variance(load):
    centred = TABLE - TABLE.mean(axis=0)
    expected = centred @ np.linalg.svd(centred).Vh[:2].T
    reduced = load(as_text(), dimensions=2).table
    assert np.allclose(reduced * np.sign(reduced[0] * expected[0]), expected, atol=1e-5)
    assert np.array_equal(load(as_text(), dimensions=5).table, TABLE)
    with pytest.raises(InputError, match="have 5 dimensions"):
        load(as_text(), dimensions=6)


def test_a_word_cut_inside_a_character_is_skipped(load):
    words = ["杭州", "西\udce6\udcb9", "南京"]
    text = as_text(words, TABLE[:3]).encode(errors="surrogateescape")
    for content in (text, as_binary(words, TABLE[:3])):
        assert load(content).words == ["杭州", "南京"]


def test_a_file_shorter_than_its_header_warns(load, caplog):
    assert len(load("9 5\n" + as_text()).words) == 8
    assert "promises 9 vectors, but the file holds 8" in caplog.text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no vectors"),
        ("0 5\n", "no vectors"),
        ("杭州\n西湖\n", "line 1: this is not a vector file"),
        ("杭州 12 ns\n西湖 3 ns\n", "lexicon.sources"),
        ("1 99999999\n杭州 0.5 0.5\n", "not a vector file"),
        (as_text() + "南京 0.1 0.2", "line 9: the row has 2 numbers, where 5"),
        (as_text() + "南京 0.1 0.2 0.3 0.4 0.5 0.6", "line 9: the row has 6 numbers"),
        ("8 4\n" + as_text(), "line 1: the header promises 4 dimensions, but the rows have 5"),
        ("2 2\n杭州 1 2 3\n西湖 4 5 6\n", "the rows have 3"),
        (as_text() + "南京 0.1 0.2 0.3 0.4 x", "line 9: the vector of '南京'"),
        (as_text() + "南京 0.1 0.2 0.3 0.4 nan", "line 9.*finite"),
        (as_text() + "南京 0.1 0.2 0.3 0.4 1e99", "line 9.*finite"),
        (as_binary(["杭州"], [[1, np.inf]]), "finite"),
        (as_binary()[:-9], "breaks off after 7"),
        (b"7" + as_binary()[1:], "goes on past the 7"),
        (as_text().encode("gb18030"), "line 2.*gb18030"),
        (as_binary(encoding="gb18030"), "gb18030"),
        (as_text().encode("utf-16"), "utf-16"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "fastText model"),
        (b"\x80\x04\x95", "pickle.*save_word2vec_format"),
        ("杭" * 2**20, "limit"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) and value.isascii() else "",
)
def test_a_faulty_file_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def by_name(name, **options):
    return load_vectors(VectorSource(source=name, **options), AS_WRITTEN)


@pytest.fixture
def model_folder(tmp_path):
    tokens = ["[PAD]", "\u2028", "杭", "##州", "a", '"', "the", "州"]
    (tmp_path / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")
    weights = {"bert.embeddings.word_embeddings.weight": TABLE, "bert.other": TABLE[:1]}
    save_file(weights, tmp_path / "model.safetensors")
    return tmp_path


def test_a_models_folder_gives_its_characters_and_stand_ins(model_folder):
    vectors = by_name(model_folder)
    assert vectors.words == ["\u2028", "杭", "a", '"', "州", "“", "”", "A"]
    assert np.array_equal(vectors.table, TABLE[[1, 2, 4, 5, 7, 5, 5, 4]])
    (model_folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cannot be read"):
        by_name(model_folder)
    (model_folder / "model.safetensors").unlink()
    with pytest.raises(InputError, match=r"has no model\.safetensors"):
        by_name(model_folder)


def test_a_hub_model_is_fetched_once(model_folder, monkeypatch):
    cache, fetched = {}, []

    def download(model, name):
        fetched.append((model, name))
        return cache.setdefault(name, str(model_folder / name))

    hub = SimpleNamespace(
        hf_hub_download=download, try_to_load_from_cache=lambda model, name: cache.get(name)
    )
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    assert by_name("owner/bert-0.5B").words == by_name("owner/bert-0.5B").words
    assert fetched == [("owner/bert-0.5B", "vocab.txt"), ("owner/bert-0.5B", "model.safetensors")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("owner/model", r"no file at owner/model.*With no network.*huggingface.co/owner/model"),
        ("vectors/ctb.50d.vec", "there is no such file"),
        ("here/chars", "there is no such file"),
        ("chars", "there is no such file"),
    ],
    ids=lambda value: value[:20],
)
def test_with_no_network_or_a_mistyped_path(tmp_path, monkeypatch, name, message):
    def offline(model, name):
        raise ConnectionError

    hub = SimpleNamespace(hf_hub_download=offline, try_to_load_from_cache=lambda *names: None)
    monkeypatch.setitem(sys.modules, "huggingface_hub", hub)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "here").mkdir()
    with pytest.raises(InputError, match=message):
        by_name(name)


@pytest.mark.parametrize(
    ("name", "package", "message"),
    [
        ("owner/model", "huggingface_hub", r'pip install "\.\[vectors\]"'),
        ("synonyms", "synonyms", r'pip install "\.\[vectors\]"'),
        ("zh_core_web_md", "zh_core_web_md", "python -m spacy download zh_core_web_md"),
    ],
)
def test_a_missing_package_says_how_to_get_it(monkeypatch, name, package, message):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(InputError, match=message):
        by_name(name)


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(package, folder):
        (tmp_path / package / folder).mkdir(parents=True)
        (tmp_path / package / "__init__.py").write_text("raise AssertionError('imported')")
        monkeypatch.syspath_prepend(tmp_path)
        return tmp_path / package / folder

    return install


def test_synonyms_is_read_without_importing_it(install):
    folder = install("synonyms", "data")
    with pytest.raises(InputError, match=r"synonyms==3\.10\.2"):
        by_name("synonyms")
    (folder / "words.vector").write_bytes(as_binary())
    assert np.array_equal(by_name("synonyms").table, TABLE)
    assert [entry.word for entry in read_entries("synonyms")] == WORDS


def test_a_spacy_models_words_share_rows(install, monkeypatch):
    folder = install("zh_core_web_md", "zh_core_web_md-3.8.0/vocab")
    vocab = SimpleNamespace(
        strings={11: "杭州", 12: "南京", 13: "西湖"},
        vectors=SimpleNamespace(key2row={11: 2, 12: 0, 13: 2}, data=TABLE),
    )
    empty = SimpleNamespace(from_disk={folder: vocab}.get)
    monkeypatch.setitem(sys.modules, "spacy.vocab", SimpleNamespace(Vocab=lambda: empty))
    vectors = by_name("zh_core_web_md")
    assert vectors.words == ["杭州", "南京", "西湖"]
    assert np.array_equal(vectors.table, TABLE[[2, 0, 2]])
