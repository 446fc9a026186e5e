import pytest
from pydantic import ValidationError

from latticener.config.data import DataConfig
from latticener.data import load_splits
from latticener.data.splits import hold_out
from latticener.errors import InputError
from tests.data.helpers import EXPECTED, HANGZHOU, INPUTS, document, jsonl


def numbered(count):
    return [document(f"杭州{number:05}。", (0, 2, "LOC")) for number in range(count)]


def test_a_split_may_mix_formats():
    config = DataConfig(train=[INPUTS / "bmes.txt", INPUTS / "brat"], dev=INPUTS / "cluener.json")
    splits = load_splits(config, 1)
    assert (splits.train, splits.dev, splits.test) == (EXPECTED * 2, EXPECTED, [])


@pytest.mark.parametrize(
    ("count", "share", "held"),
    [(2, None, 1), (5, None, 1), (95, None, 10), (21_000, None, 2000), (10, 0.5, 5)],
)
def test_the_size_of_a_held_out_dev(count, share, held):
    train, dev = hold_out(numbered(count), share, seed=1)
    assert (len(train), len(dev)) == (count - held, held)


def test_the_seed_decides_and_copies_stay_together():
    train, dev = hold_out(numbered(50) * 3, None, seed=1)
    assert not set(train) & set(dev)
    assert dev == hold_out(numbered(50) * 3, None, 1)[1] != hold_out(numbered(50) * 3, None, 2)[1]


def test_one_long_document_is_shared_out_by_sentences():
    text = "".join(one.text for one in numbered(1000))
    book = document(text, *((start, start + 2, "LOC") for start in range(0, len(text), 8)))
    train, dev = hold_out([book], None, seed=1)
    assert [sum(len(piece.entities) for piece in side) for side in (train, dev)] == [900, 100]


@pytest.mark.parametrize("seed", range(5))
def test_both_sides_get_entities(seed):
    documents = numbered(2) + [document(f"好{number}") for number in range(40)]
    assert all(any(one.entities for one in side) for side in hold_out(documents, None, seed))


def test_one_sentence_cannot_be_split():
    with pytest.raises(InputError, match=r"data\.dev"):
        hold_out([HANGZHOU] * 3, None, seed=1)


def test_a_limit_shrinks_train_alone(tmp_path):
    path = tmp_path / "all.jsonl"
    path.write_text(jsonl(*(one.to_json() for one in numbered(95))), encoding="utf-8")
    splits = load_splits(DataConfig(train=path, limit=7), 1)
    assert (len(splits.train), splits.dev) == (7, load_splits(DataConfig(train=path), 1).dev)


def test_train_with_no_entities_is_refused_with_the_likely_cause(tmp_path):
    (tmp_path / "plain").write_text("a O\n\nb O\n")
    with pytest.raises(InputError, match="before it was labelled"):
        load_splits(DataConfig(train=tmp_path / "plain"), 1)
    with pytest.raises(InputError, match="drops every type"):
        load_splits(
            DataConfig(train=INPUTS / "brat", labels=dict.fromkeys(["PER", "LOC", "ORG"])), 1
        )


def test_types_that_do_not_line_up_get_a_warning(tmp_path, caplog):
    (tmp_path / "test").write_text("a B-NS\n")
    load_splits(DataConfig(train=INPUTS / "brat", test=tmp_path / "test", labels={"SN": "LOC"}), 1)
    assert "the data lacks: SN" in caplog.text
    assert "test has types that train lacks, which will score 0: NS" in caplog.text


@pytest.mark.parametrize("keys", [{}, {"name": "resume", "train": "a"}])
def test_a_config_has_exactly_one_source(keys):
    with pytest.raises(ValidationError, match=r"data\.train"):
        DataConfig(**keys)
