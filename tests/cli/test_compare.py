import json
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import mean, stdev

import pytest

import latticener
from latticener.cli import main
from latticener.data import write_conll
from latticener.data.labels import of_types
from latticener.data.scoring import score
from latticener.training.output import Output
from tests import toy

GOLD = toy.sentences(60, seed=0)


@pytest.fixture
def compare(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def compare(*arguments, status=0):
        assert main(["compare", *map(str, arguments)]) == status
        out, err = capsys.readouterr()
        return err if status else json.loads(out) if "--json" in arguments else out

    return compare


def write_run(name, blind=0, gold=GOLD, splits=("dev", "test")):
    """A run that is right but for finding nothing in its first `blind` texts. Returns its F1."""
    predicted = [replace(d, entities=()) for d in gold[:blind]] + gold[blind:]
    Path(name).mkdir(parents=True)
    for split in splits:
        Output(Path(name)).write_predictions(split, gold, predicted)
    return score(gold, predicted).f1


def test_a_trained_run_scores_as_its_metrics_say(compare, toy_folder):
    metrics = json.loads((toy_folder / "run/metrics.json").read_text())
    [row] = compare(toy_folder / "run", "--json")["runs"]

    assert all(row[name] == metrics["test"][name] for name in ("precision", "recall", "f1"))
    assert row["difference"] is None
    assert "difference" not in compare(toy_folder / "run")


def test_each_run_is_set_against_the_first(compare):
    base, _, better = write_run("base", 30), write_run("same", 30), write_run("好", 5)

    result = compare("base", "same", "好", "--json")

    first, same, good = result["runs"]
    assert (result["split"], result["texts"]) == ("test", 60)
    assert first["interval"][0] < first["f1"] == base < first["interval"][1]
    assert same["difference"] == {"f1": 0, "interval": [0, 0], "p_value": 1}
    assert 0 < good["difference"]["interval"][0] < good["difference"]["f1"] == better - base
    assert good["difference"]["p_value"] < 0.001
    assert compare("base", "same", "好", "--json") == result
    assert f"{100 * (better - base):+.2f}" in compare("base", "好").splitlines()[2]


def test_files_of_predictions_are_compared_as_runs_are(compare):
    write_run("theirs", 30), write_run("ours", 5)
    gold = toy.write(Path("gold.jsonl"), GOLD)
    with Path("theirs.conll").open("w", encoding="utf-8") as file:
        for document in latticener.read("theirs/predictions/test.jsonl"):
            write_conll(document, file)

    def figures(*arguments):
        return [row | {"run": None} for row in compare(*arguments, "--json")["runs"]]

    expected = figures("theirs", "ours")
    assert figures("theirs.conll", "ours/predictions/test.jsonl", "--gold", gold) == expected
    assert figures("theirs.conll", "ours") == expected
    assert "Give --gold" in compare("theirs.conll", gold, status=2)
    shuffled = toy.write(Path("shuffled.jsonl"), GOLD[::-1])
    assert "same texts in the same order" in compare("ours", shuffled, status=2)


def test_another_tagger_is_scored_only_on_the_types_that_gold_is_complete_for(compare):
    people = [replace(own, partial=True, labelled=("PER",)) for own in of_types(GOLD, ["PER"])]
    write_run("ours", gold=people)
    rows = compare("ours", toy.write(Path("theirs.jsonl"), GOLD), "--json")["runs"]
    assert [row["f1"] for row in rows] == [1, 1]


def test_seeds_are_compared_by_their_mean(compare):
    scores = [write_run(f"seeds/seed-{seed}", 5 * seed) for seed in (1, 2, 3)]
    write_run("seeds/seed-9", 60)  # Left from an earlier run, and not in the summary.
    Path("seeds/summary.json").write_text('{"seeds": [1, 2, 3]}')
    write_run("one")

    row = compare("one", "seeds", "--json")["runs"][1]

    assert (row["seeds"], row["f1"], row["std"]) == (3, mean(scores), stdev(scores))
    assert f"{100 * mean(scores):.2f} ± {100 * stdev(scores):.2f}" in compare("one", "seeds")


def test_the_split_is_dev_unless_every_run_has_test(compare):
    write_run("both"), write_run("dev-only", splits=["dev"])

    assert compare("both", "dev-only", "--json")["split"] == "dev"
    assert compare("both", "--split", "dev", "--json")["split"] == "dev"
    refusal = compare("both", "dev-only", "--split", "test", status=2)
    assert "dev-only: the run was not scored on test" in refusal


@pytest.mark.parametrize(
    "gold", [GOLD[:-1], GOLD[::-1], [replace(d, entities=d.entities[1:]) for d in GOLD]]
)
def test_runs_on_different_data_are_refused(compare, gold):
    write_run("a"), write_run("b", gold=gold)
    assert "scored on different data" in compare("a", "b", status=2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("predictions/test.jsonl", ""),
        ("predictions/test.jsonl", '{"text": "别的", "entities": []}\n'),
        ("predictions/test.gold.jsonl", '{"text": "断'),
        ("predictions/test.gold.jsonl", '{"text": 1, "entities": [{"start": 0}]}'),
    ],
)
def test_a_damaged_file_is_named(compare, name, content):
    write_run("a")
    Path("a", name).write_text(content, encoding="utf-8")
    assert f"{name}: the file is missing or damaged" in compare("a", status=2)


def test_what_is_not_a_run_is_refused(compare):
    write_run("a")
    Path("a/model").mkdir()
    assert "no such folder" in compare("nowhere", status=2)
    assert "Name the folder above it, a." in compare("a/model", status=2)

    Path("a/summary.json").write_text('{"seeds": [1]}')
    assert "both a single run and" in compare("a", status=2)
    shutil.rmtree("a/predictions")
    assert "seed-1: there is no finished run" in compare("a", status=2)
    Path("a/summary.json").write_text("[]")
    assert "lists no seeds" in compare("a", status=2)
