import gzip
import io
import os
import sys

import pytest

from latticener import files
from latticener.errors import InputError
from latticener.files import open_bytes, read_lines, read_text


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        (tmp_path / "data").write_bytes(content)
        return tmp_path / "data"

    return saved


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_only_lf_crlf_and_cr_end_a_line(saved, pack):
    path = saved(pack("\ufeff一\r\n二\r\n\n三\u2028\x0c\x85四\r五".encode()))
    assert list(read_lines(path)) == ["一", "二", "", "三\u2028\x0c\x85四", "五"]


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16-le"])
def test_a_bom_is_dropped_in_any_encoding(saved, encoding):
    path = saved("\ufeff杭州\n".encode(encoding))
    assert list(read_lines(path, encoding)) == ["杭州"]
    assert read_text(path, encoding) == "杭州\n"


def test_standard_input_may_be_gzipped_and_stays_open(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"abc"))))
    with open_bytes("-") as stream:
        assert stream.read() == b"abc"
    assert not sys.stdin.closed


def test_a_line_from_a_pipe_arrives_before_the_pipe_closes(monkeypatch):
    reading, writing = os.pipe()
    with os.fdopen(reading) as stdin, os.fdopen(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write("杭州\n".encode())
        assert next(read_lines("-")) == "杭州"


@pytest.mark.parametrize("read", [read_text, lambda path: list(read_lines(path))])
class TestRefusals:
    def test_bytes_that_do_not_decode(self, saved, read):
        with pytest.raises(InputError, match=r"line 9001: .*--encoding gb18030.*utf-16"):
            read(saved(b"ok\n" * 9000 + "杭州".encode("gbk")))

    def test_a_workbook(self, saved, read):
        with pytest.raises(InputError, match="CSV"):
            read(saved(b"PK\x03\x04\xff\xfe"))

    def test_a_missing_file_and_a_folder(self, tmp_path, read):
        with pytest.raises(InputError, match="no such file"):
            read(tmp_path / "absent")
        with pytest.raises(InputError, match="folder"):
            read(tmp_path)

    def test_a_truncated_gzip(self, saved, read):
        with pytest.raises(InputError, match="cut short"):
            read(saved(gzip.compress(b"abc" * 100)[:-9]))

    def test_a_long_line(self, saved, read, monkeypatch):
        monkeypatch.setattr(files, "MAX_LINE_LENGTH", 5)
        assert read(saved(b"12345\n12345"))
        with pytest.raises(InputError, match=r"line 2: .*limit"):
            read(saved(b"12345\n123456\n"))


def test_a_gzip_bomb_is_refused(saved, monkeypatch):
    monkeypatch.setattr(files, "FREE_EXPANSION_BYTES", 2**21)
    with pytest.raises(InputError, match="expands"):
        read_text(saved(gzip.compress(b"\n" * 2**23)))


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(saved, name):
    with pytest.raises(InputError, match="no encoding called"):
        read_text(saved(b""), name)
