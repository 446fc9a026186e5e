import gzip
import json

import pytest

from latticener import InputError
from latticener.config.data import ReadOptions
from latticener.training.distillation import sentences
from latticener.training.distillation.sentences import read_texts

TEXTS = ["我在杭州工作", "[微笑] 今天 B 站很热闹"]


def read(path, **options):
    return list(filter(None, read_texts([path], ReadOptions(**options), "distill")))


def jsonl(records):
    return "".join(f"{json.dumps(record)}\n" for record in records).encode()


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("\n".join(TEXTS).encode(), {}),
        ("\r\n\r\n".join(TEXTS).encode("utf-8-sig"), {}),
        ("\r".join(TEXTS).encode("gb18030"), {"encoding": "gb18030"}),
        (gzip.compress("\n".join(TEXTS).encode(), mtime=0), {}),
        (jsonl({"id": 1, "text": text, "tags": [1]} for text in [None, *TEXTS]), {}),
        (jsonl({"留言": text} for text in TEXTS), {"keys": {"text": "留言"}}),
        (json.dumps([*TEXTS, None], indent=1).encode(), {}),
        (jsonl(TEXTS), {}),
        (jsonl([{"texts": TEXTS}]), {}),
        (jsonl([{"version": 2, "data": [{"text": text} for text in TEXTS]}]), {}),
        (b"```jsonl\n" + jsonl({"text": text} for text in TEXTS) + b"```", {}),
        (json.dumps([{"data": {"text": text}, "annotations": []} for text in TEXTS]).encode(), {}),
        (jsonl({"tokens": list(text), "tags": ["O"] * len(text)} for text in TEXTS), {}),
    ],
)
def test_text_is_found_however_it_was_saved(tmp_path, content, options):
    (tmp_path / "raw").write_bytes(content)
    assert read(tmp_path / "raw", **options) == TEXTS


@pytest.mark.parametrize(
    ("content", "warns"),
    [
        ('id,Text,url\n1,甲乙丙,https://example.com/1\n2,"丁,""戊"""\n\n', False),
        ('导出\nid;content\n1;甲乙丙\n2;"丁,""戊"""\n', False),
        ('1\t甲乙丙\n2\t"丁,""戊"""\n', True),
        ('甲乙丙\n"丁,""戊"""\n', False),
    ],
)
def test_a_table_gives_its_column_of_text(tmp_path, caplog, content, warns):
    (tmp_path / "raw.csv").write_text(content, encoding="utf-8-sig")
    assert read(tmp_path / "raw.csv") == ["甲乙丙", '丁,"戊"']
    assert ("column 2 was read as the text" in caplog.text) == warns


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("raw.txt", "去 O\n杭 B-LOC\n州 I-LOC\n\n好 O\n"),
        ("raw.txt", "去 O\n杭 O\n州 O\n\n好 O\n"),
        ("raw.csv", "word,tag\n去,O\n杭,B-LOC\n州,I-LOC\n,\n好,O\n"),
        ("raw.txt", "去/v  杭州/ns\n好/a\n"),
    ],
)
def test_an_annotated_file_is_read_as_its_sentences(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read(tmp_path / name) == ["去杭州", "好"]


@pytest.mark.parametrize("opening", ['"你好"，他说', "[微笑]", "[1] 注释", '"好"'])
def test_prose_that_opens_like_json_is_prose(tmp_path, opening):
    (tmp_path / "raw").write_text("\n".join([opening, *TEXTS]), encoding="utf-8")
    assert read(tmp_path / "raw") == [opening, *TEXTS]


def test_a_folder_gives_its_text_files_in_order(tmp_path):
    with pytest.raises(InputError, match=r"has no \.txt"):
        read(tmp_path)
    (tmp_path / "b").mkdir()
    for name, text in (
        ("b/c.TXT", TEXTS[1]),
        ("a.txt", TEXTS[0]),
        ("._a.txt", "\0"),
        ("a.ann", "T1"),
    ):
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert read(tmp_path) == TEXTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXTS[0].encode("gb18030"), "not UTF-8"),
        ("a b c".encode("utf-16"), "utf-16"),
        (jsonl([{"留言": TEXTS[0]}]), "no usable 'text'"),
        ("去 O\n杭 B-LOC\n州\n好 O\n".encode(), "line 3: '州' has no tag"),
        (b"a" * 101, "over the limit of 100 characters"),
    ],
)
def test_a_fault_is_named(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(sentences, "MAX_CHARACTERS", 100)
    (tmp_path / "raw").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "raw")
