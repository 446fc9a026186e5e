"""A stray cell far away costs no memory, and moves no other cell."""

import sys
from pathlib import Path

import openpyxl
import pytest

import latticener
from latticener import InputError
from latticener.files import stray_cells

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in (
        [],
        ["组", None, "code", "text"],
        ["甲", None, 1, "张伟"],
        [],
        [None, None, 2, "李娜"],
    ):
        sheet.append(row)
    sheet.merge_cells("A3:A5")
    sheet["C3"].number_format = sheet["F4"].number_format = "000"
    return sheet


def read(sheet, folder):
    sheet.parent.save(folder / "a.xlsx")
    return [(own.line, own.text, own.meta) for own in latticener.read(folder / "a.xlsx")]


def test_the_last_cell_of_a_sheet_is_one_more_record(sheet, tmp_path):
    before = read(sheet, tmp_path)
    assert before[0] == (3, "张伟", {"组": "甲", "code": "001"})
    sheet["XFD1048576"] = "x"  # The whole rectangle would take 550 GB.
    assert read(sheet, tmp_path) == [*before, (1048576, "", {"组": "", "code": "", "16384": "x"})]


def test_one_beside_the_header_is_one_more_field(sheet, tmp_path):
    sheet["ZZ2"] = "x"
    assert list(read(sheet, tmp_path)[0][2]) == ["组", "code", "x"]


def test_cells_along_a_diagonal_are_refused(sheet, tmp_path, monkeypatch):
    monkeypatch.setattr(stray_cells, "MAX_CELLS", 1000)
    for n in range(1, 50):
        sheet.cell(10_000 * n, 10 * n, "x")
    with pytest.raises(InputError, match="scattered over more than the limit of 1,000"):
        read(sheet, tmp_path)


def test_an_ods_file_with_a_stray_cell():
    documents = latticener.read(FIXTURES / "stray-cell.ods")
    assert [own.text for own in documents] == ["张伟在北京"] * 3 + [""]


def test_an_old_workbook_with_a_stray_cell(monkeypatch):
    """LibreOffice wrote it. It has a hidden sheet too."""
    monkeypatch.setitem(sys.modules, "python_calamine", None)  # which would take a gigabyte
    first, second, stray = latticener.read(FIXTURES / "stray-cell.xls")
    assert (first.line, first.text, second.text, stray.line) == (2, "张伟", "李娜", 65536)
    assert first.meta == {"组": "甲", "code": "001", "date": "2024-03-05", "other": "#N/A"}
    assert second.meta == {"组": "甲", "code": 2.5, "date": "2024-03-05 08:30:00", "other": 7}


@pytest.mark.parametrize("size", [8, 600, 3000])
def test_an_old_workbook_that_is_cut_short_is_refused(tmp_path, size):
    (tmp_path / "a.xls").write_bytes((FIXTURES / "stray-cell.xls").read_bytes()[:size])
    with pytest.raises(InputError, match="cannot be read"):
        latticener.read(tmp_path / "a.xls")
