from pathlib import Path

import pytest

from latticener.data.discovery import find_splits


@pytest.mark.parametrize(
    ("path", "split"),
    [
        ("weibo.dev", "dev"),
        ("msraTest.txt", "test"),
        ("VALID_2.json", "dev"),
        ("测试集.csv", "test"),
        ("dev/data.jsonl", "dev"),
        ("contest.txt", "train"),
        ("my-test-run/devices.txt", "train"),
    ],
)
def test_a_name_tells_the_split(path, split):
    assert find_splits([path]) == {split: [Path(path)]}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            "train.txt dev.txt z.txt README.md",
            {"train": ["train.txt", "z.txt"], "dev": ["dev.txt"]},
        ),
        ("a.json b.json .DS_Store", {"train": ["a.json", "b.json"]}),
        ("train1.txt train1.ann", {"train": ["."]}),
        ("train/a.ann train/a.txt test/a.json", {"train": ["train"], "test": ["test/a.json"]}),
    ],
)
def test_a_folder_is_opened(tmp_path, files, expected):
    for name in files.split():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert find_splits([tmp_path]) == {
        split: [tmp_path / name for name in names] for split, names in expected.items()
    }
