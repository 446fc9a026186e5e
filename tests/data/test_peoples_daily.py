import pytest

from tests.data.helpers import document


def test_ids_groups_and_literal_brackets(read):
    source = read(
        "19980101-01-001-001/m  [青禾/ns  大学/n]nt  [/w 1/2/m ]/w [杭州/ns 米酒/n]nz\n\n"
    )
    assert source.format == "peoples-daily"
    assert source.documents == [document("青禾大学[1/2]杭州米酒", (0, 4, "ORG"), (9, 11, "LOC"))]


@pytest.mark.parametrize(
    ("run", "people"),
    [
        ("林 小禾", "林小禾"),
        ("林 小禾 田 青 欧阳 明", "林小禾 田青 欧阳明"),
        ("马克思 恩格斯", "马克思 恩格斯"),
        ("小禾 田 青", "小禾 田青"),
        ("田 青 小禾", "田青 小禾"),
        ("陈 方 小禾", "陈方小禾"),
    ],
)
def test_a_run_of_names_is_split_into_people(read, run, people):
    [paragraph] = read(" ".join(f"{name}/nr" for name in run.split())).documents
    assert [entity.text for entity in paragraph.entities] == people.split()


def test_a_word_with_no_part_of_speech_is_refused(refusal):
    assert "line 2: '杭州' is not a word and" in str(refusal("我/r 在/p 家/n\n我/r 在/p 杭州\n"))
