import gzip

import pytest

from latticener.data import read_documents
from latticener.errors import InputError
from tests.data.helpers import HANGZHOU, document


def pair(folder, text, annotations, name="a"):
    (folder / f"{name}.txt").write_bytes(text.encode())
    (folder / f"{name}.ann").write_bytes(annotations.encode())
    return folder


@pytest.mark.parametrize("offsets", ["3 5", "2 4"], ids=["as brat counts", "saved again as CRLF"])
def test_carriage_returns(tmp_path, offsets):
    pair(tmp_path, "我\r\n杭州", f"T1\tLOC {offsets}\t杭州\r\n")
    assert read_documents(tmp_path) == [document("我\r\n杭州", (3, 5, "LOC"))]


@pytest.mark.parametrize("offsets", ["3 5", "2 4"], ids=["as brat counts", "added later"])
def test_a_bom(tmp_path, offsets):
    pair(tmp_path, "\ufeff我在杭州", f"T1\tLOC {offsets}\t杭州")
    assert read_documents(tmp_path) == [HANGZHOU]


def test_other_kinds_of_line_are_passed_over(tmp_path):
    others = "R1\tIn Arg1:T1 Arg2:T1\n#1\tAnnotatorNotes T1\tok\n*\tEquiv T1 T1\nA1\tSure T1\n\n"
    pair(tmp_path, "我在杭州", others + "T1\tLOC 2 4\t杭州\n")
    assert read_documents(tmp_path / "a.ann") == [HANGZHOU]


def test_discontinuous_spans(tmp_path, caplog):
    pair(tmp_path, "左、右肺杭\n州", "T1\tLOC 4 5;6 7\t杭 州\nT2\tBODY 0 1;3 4\t左 肺\n")
    assert read_documents(tmp_path) == [document("左、右肺杭\n州", (0, 4, "BODY"), (4, 7, "LOC"))]
    assert "a.ann, line 2: a discontinuous span" in caplog.text


def test_a_folder_is_read_in_natural_order(tmp_path, caplog):
    pair(pair(tmp_path, "十", "", "10"), "二", "", "2")
    (tmp_path / "3.txt.gz").write_bytes(gzip.compress("三".encode()))
    (tmp_path / "3.ANN").touch()
    (tmp_path / "4.txt").touch()
    assert [one.text for one in read_documents(tmp_path)] == ["二", "三", "十"]
    assert "4.txt: skipped" in caplog.text


@pytest.mark.parametrize("line", ["T2\tLOC 1 3\t杭州", "T2\tLOC 2\t杭州", "杭州"])
def test_a_faulty_line_is_named(tmp_path, line):
    with pytest.raises(InputError, match=r"a\.ann, line 2"):
        read_documents(pair(tmp_path, "我在杭州", f"T1\tLOC 2 4\t杭州\n{line}"))


def test_missing_halves(tmp_path):
    with pytest.raises(InputError, match="no data files"):
        read_documents(tmp_path)
    (tmp_path / "a.ann").touch()
    with pytest.raises(InputError, match=r"no \.txt file"):
        read_documents(tmp_path)
