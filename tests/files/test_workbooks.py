"""A stray cell far away costs no memory, and moves no other cell."""

from pathlib import Path

import openpyxl
import pytest

import latticener
from latticener import InputError
from latticener.files import stray_cells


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
    documents = latticener.read(Path(__file__).parents[1] / "fixtures/documents/stray-cell.ods")
    assert [own.text for own in documents] == ["张伟在北京"] * 3 + [""]
