"""Each new dispatcher stands for a new process."""

import runpy
from pathlib import Path

import numba
import pytest

from latticener.ops.cpu import cache
from latticener.ops.cpu.compiling import kernel


@pytest.fixture
def source(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "kernels"))
    (path := tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    return path


def compiles(source, x=3):
    function = runpy.run_path(str(source), run_name=__name__)["double"]
    compiled = kernel(function)
    assert compiled(x) == function(x)
    return bool(compiled.stats.cache_misses)


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [flipped, lambda own: own[:-9], lambda own: b""])
def test_a_damaged_kernel_is_compiled_again_and_mended(source, damage):
    assert [compiles(source), compiles(source)] == [True, False]
    [file] = source.with_name("kernels").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(source), compiles(source)] == [True, False]


def test_no_kernel_is_taken_for_another(source):
    assert [compiles(source, x) for x in (3, 0.25, 3, 0.25)] == [True, True, False, False]
    one, other = source.with_name("kernels").iterdir()
    one.replace(other)
    assert [compiles(source, x) for x in (3, 0.25)] == [True, True]
    source.write_text(source.read_text().replace("2", "5"))
    assert compiles(source)


def test_a_folder_that_cannot_be_written_is_still_read(source, monkeypatch, caplog):
    def refuse(*_):
        raise PermissionError

    assert compiles(source)
    cache._warn_once.cache_clear()
    monkeypatch.setattr(Path, "write_bytes", refuse)
    assert [compiles(source, x) for x in (3, 0.25, 0.25)] == [False, True, True]
    assert caplog.text.count("Set NUMBA_CACHE_DIR") == 1


def test_the_users_cache_folder_stands_in_for_one_that_cannot_be_made(source):
    source.with_name("kernels").touch()
    assert [compiles(source), compiles(source)] == [True, False]
