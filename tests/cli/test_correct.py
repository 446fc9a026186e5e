import json
from dataclasses import replace

import pytest

import latticener
from latticener import Document, Entity
from tests import toy

TEXT = "杭州青禾银行的张伟"


def label(start, end, name):
    return {"start": start, "end": end, "label": name, "text": TEXT[start:end]}


def record(*labels, **fields):
    return Document(TEXT, tuple(Entity(**own) for own in labels), **fields)


def finding(given, suggested, **more):
    return {"text": TEXT, "given": given, "suggested": suggested, "accepted": True} | more


WHOLE, PLACE, BANK = label(0, 6, "ORG"), label(0, 2, "LOC"), label(2, 6, "ORG")
NAME = label(7, 9, "PER")
SPLIT = finding(WHOLE, BANK, also=[{"given": None, "suggested": PLACE}])


@pytest.fixture
def correct(run, tmp_path):
    def correct(decisions, files, *flags, output="out.jsonl", status=0):
        (tmp_path / "d.jsonl").write_text("".join(json.dumps(own) + "\n" for own in decisions))
        for name, documents in files.items():
            toy.write(tmp_path / name, documents)
        done = run("correct", "d.jsonl", *files, "--output", output, *flags, status=status)
        assert (tmp_path / output).exists() != bool(status)
        return done.err if status else latticener.read(tmp_path / output)

    return correct


@pytest.mark.parametrize("form", ["jsonl", "json", "doccano", "conll"])
def test_only_accepted_findings_change_the_data(correct, form):
    others = toy.sentences(3, 1)
    decisions = [
        SPLIT,
        SPLIT,
        finding(None, NAME),
        finding(None, label(6, 7, "X"), accepted=False),
        {"text": "改过的", "given": None, "suggested": PLACE},
    ]
    data = {"a.jsonl": [*others, record(WHOLE, meta={"id": 2**60 + 1})]}

    written = correct(decisions, data, "--to", form)

    assert written == [*others, record(PLACE, BANK, NAME)]
    assert form == "conll" or written[-1].meta["id"] == 2**60 + 1


def test_a_repeated_text_is_corrected_in_its_own_record_whatever_the_order(correct):
    files = {"b.jsonl": [record(WHOLE), record(WHOLE, partial=True)], "a.jsonl": [record(WHOLE)]}
    written = correct([finding(WHOLE, None, repeat=[3, 3])], files)
    assert written == [record(WHOLE), record(partial=True), record(WHOLE)]


def test_an_entity_around_the_finding_stays(correct):
    decision = finding(None, PLACE, kept=[WHOLE])
    assert correct([decision], {"a.jsonl": [record(WHOLE)]}) == [record(PLACE, WHOLE)]


@pytest.mark.parametrize(
    ("decisions", "documents", "message"),
    [
        ([SPLIT], [replace(record(WHOLE), text=TEXT + "。")], "no record has the text"),
        ([SPLIT], [record(PLACE, BANK)], "have changed, in a.jsonl, line 1"),
        ([SPLIT], [record(PLACE, WHOLE)], "have changed"),
        ([finding(None, NAME)], [record(label(8, 9, "PER"))], "have changed"),
        ([SPLIT], [record(WHOLE)] * 2, "were 1, and are 2"),
        ([SPLIT, finding(WHOLE, None)], [record(WHOLE)], "change the same place"),
        ([finding(None, NAME | {"end": 12})], [record(WHOLE)], "from 7 to 12"),
        ([finding(None, None)], [record(WHOLE)], "nothing is given"),
        ([SPLIT | {"accepted": "no"}], [record(WHOLE)], "accepted: Input should be"),
        ([record(WHOLE).to_json()], [record(WHOLE)], "no finding of audit"),
    ],
)
def test_nothing_is_written_unless_every_decision_fits(correct, decisions, documents, message):
    error = correct(decisions, {"a.jsonl": documents}, status=2)
    assert error.startswith("error: d.jsonl, line ")
    assert message in error


def test_renamed_types_are_not_mixed_and_dropped_ones_are_not_lost(correct):
    decisions = [finding(None, NAME, labels={"机构": "ORG", "SURNAME": None})]
    files = {"a.jsonl": [record(label(0, 6, "机构"), surname := label(7, 8, "SURNAME"))]}

    assert "Give --labels 机构=ORG." in correct(decisions, files, status=2)
    assert correct(decisions, files, "--labels", "机构=ORG") == [record(WHOLE, surname, NAME)]


def test_the_data_is_not_overwritten_and_an_idle_run_says_so(run, tmp_path):
    toy.write(tmp_path / "a.jsonl", [record(WHOLE)])
    (tmp_path / "d.json").write_text(json.dumps([SPLIT | {"accepted": None}], indent=2))

    assert "no finding has" in run("correct", "d.json", "a.jsonl").err
    assert "inputs" in run("correct", "d.json", "a.jsonl", "--output", "a.jsonl", status=2).err
