import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

from latticener.files.storage import read_arrays, replacing, write_arrays, write_text


@contextmanager
def room_for(size):
    """Writes past this many bytes fail, as on a full disk."""
    resource = pytest.importorskip("resource")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    "write",
    [
        lambda path, size: write_arrays(path, {"x": np.zeros(size)}),
        lambda path, size: write_text(path, "x" * size),
    ],
)
def test_a_full_disk_names_the_file_and_leaves_it_as_it_was(tmp_path, write):
    path = tmp_path / "mine"
    write(path, 10)
    before = path.read_bytes()
    with room_for(2**20), pytest.raises(OSError, match="too large") as raised:
        write(path, 2**21)
    assert str(path) in str(raised.value)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


KILLED_BY_ITS_WRITE = """
import pathlib, resource, signal, sys, numpy
from latticener.files.storage import write_arrays
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
write_arrays(pathlib.Path(sys.argv[1]), {"x": numpy.zeros(1000)})
"""


def test_the_next_write_removes_all_that_a_killed_one_left(tmp_path):
    pytest.importorskip("resource")
    path = tmp_path / "a[1]"
    assert subprocess.run([sys.executable, "-c", KILLED_BY_ITS_WRITE, path]).returncode < 0
    assert not path.exists() and any(tmp_path.iterdir())
    write_arrays(path, {"x": np.ones(2)})
    assert list(tmp_path.iterdir()) == [path]
    assert read_arrays(path)[0]["x"].tolist() == [1, 1]


def test_a_write_leaves_alone_the_draft_of_one_that_is_under_way(tmp_path):
    path = tmp_path / "mine"
    with replacing(path) as draft:
        draft.write_text("slow")
        write_text(path, "quick")
    assert path.read_text() == "slow"


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_a_drafts_folder_is_private_except_where_files_would_inherit_that(
    tmp_path, monkeypatch, platform
):
    (usual := tmp_path / "usual").mkdir(0o777 if platform == "win32" else 0o700)
    monkeypatch.setattr(sys, "platform", platform)
    with replacing(tmp_path / "mine") as draft:
        draft.touch()
        assert draft.parent.stat().st_mode == usual.stat().st_mode
