import re
import zlib
from base64 import b64decode
from dataclasses import replace

import numpy as np
import pytest

import latticener
from latticener.data.scoring import score
from latticener.data.scoring.breakdown import Kind, find_mistakes
from latticener.document import Document, Entity
from latticener.model.calibration import calibration_error
from latticener.reports import cases, charts, tables
from latticener.reports.errors import render_report
from latticener.tagging.decoding import tag_documents
from latticener.tagging.explanation.drawing import draw_lattice
from latticener.tagging.tagger import Tagger
from tests import toy
from tests.data.test_breakdown import random_documents


def report(tagger, gold):
    return render_report(
        tagger, gold, tag_documents(tagger.model, gold), model="model", data="data"
    )


def test_the_confusion_table_accounts_for_every_gold_entity():
    gold, predicted = random_documents(1), random_documents(2)
    scores = score(gold, predicted)

    rows = tables.confusions(scores, find_mistakes(gold, predicted))

    for label, counts in scores.labels.items():
        row = rows[label]
        assert row.taken_for[label] == counts.correct
        assert row.taken_for.total() + row.wrong_boundary + row.missed == counts.gold


def test_seen_means_an_entity_in_training(tagger):
    entities = Entity(0, 2, "LOC", "杭州"), Entity(3, 5, "LOC", "火星")
    gold, predicted = Document("杭州和火星", entities), Document("杭州和火星", entities[:1])
    groups = tables.by_novelty(tagger.model, [gold], [predicted])
    assert (groups["seen"].recall, groups["unseen"].recall, groups["unseen"].gold) == (1, 0, 1)


def test_the_bins_are_those_of_the_calibration_error():
    rng = np.random.default_rng(0)
    scores, correct = np.append(rng.random(98), [0, 1]), rng.random(100) < 0.7
    gaps = [b.entities * abs(b.mean_score - b.accuracy) for b in tables.score_bins(scores, correct)]
    assert sum(gaps) / 100 == pytest.approx(calibration_error(scores, correct))


@pytest.mark.parametrize("values", [[0], [1], [100, 100], [0.003, 0.04], [1, 250], [93.2, 96.1]])
def test_an_axis_covers_its_values_with_a_few_ticks(values):
    axis = charts.Axis.covering("", values, smallest_step=0.01)
    assert 2 <= len(axis.ticks) <= 8
    assert all(0 <= round(axis.share(value), 9) <= 1 for value in values)


def test_a_lattice_shows_the_influence_on_its_own_error(tagger):
    def lattices(*entities):
        gold = [Document("\u200b张伟在云学堂工作。", entities)]
        predicted = tag_documents(tagger.model, gold)
        listed = cases.cases(tagger.model, gold, predicted, find_mistakes(gold, predicted))
        pictures = (zlib.decompress(b64decode(case.lattice)).decode() for case in listed)
        wide = (re.search("<svg.*?(?=</div>)", own)[0] for own in pictures)
        return dict(zip((case.entities[-1].text for case in listed), wide, strict=True))

    tagger.add_words("云学堂", "ORG")
    explanation = tagger.explain("\u200b张伟在云学堂工作。")
    spurious = lattices()
    assert spurious["云学堂"] == draw_lattice(explanation, tagger.labels, focus=1)
    assert re.search(r"ORG \+(0\.[5-9]|1\.00)", spurious["云学堂"])
    assert spurious["张伟"] == draw_lattice(explanation, tagger.labels, focus=0)
    assert (
        len({re.search(r"ORG[ +-.\d]*</text></g></g>", own)[0] for own in spurious.values()}) == 2
    )
    tagger.add_words({"张伟在": "LOC"}, force=True)
    missed = lattices(Entity(1, 4, "LOC", "张伟在"), Entity(1, 3, "PER", "张伟"))["张伟"]
    assert "Influence on 张伟 as PER" in missed
    assert re.search(r"LOC -0\.[5-9]|LOC -1", missed)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"a.conll": "好 O\n\n去 O\n了 O\n青 B-X\n禾 I-X\n"}, "a.conll, line 5"),
        ({"a.conll": "我们 O\n# a note\n去了 O\n青禾 B-X\n"}, "a.conll, line 4"),
        ({"a.txt": "去了青禾", "a.ann": "T1\tY 0 1\t去\nT2\tX 2 4\t青禾\n"}, "a.ann, line 2"),
        ({"a.txt": "去了青禾", "a.ann": "T1\tX 2 4\t青禾\nT2\tY 2 3\t青\n"}, "a.ann, line 1"),
        ({"a.txt": "去。张伟在杭州工作。", "a.ann": "T1\tY 0 1\t去\n"}, "a.ann, offsets 5–7<"),
        ({"a.json": '[{"id": 7, "text": "青禾", "label": [[0, 2, "X"]]}]'}, "a.json, line 1, id 7"),
    ],
)
def test_an_error_cites_its_own_line(tagger, tmp_path, files, place):
    for name, content in files.items():
        (tmp_path / name).write_text(content, encoding="utf-8")
    assert place in report(tagger, latticener.read(tmp_path / name))


def test_among_several_files_an_error_cites_its_own_file_and_record(tagger, tmp_path):
    records = '[{"text": "好", "label": []}, {"text": "青禾", "label": [[0, 2, "X"]]}]'
    paths = [tmp_path / folder / "a.json" for folder in ("one", "other")]
    for path in paths:
        path.parent.mkdir()
        path.write_text(records, encoding="utf-8")
    html = report(tagger, [own for path in paths for own in latticener.read(path)])
    assert all(f">{own}/a.json, line 1, text 2<" in html for own in ("one", "other"))


def flattened(pieces):
    for text, entity, parts in pieces:
        assert not entity or "".join(part.text for part in parts) == text
        yield from [(text, entity), *flattened(parts)]


def test_both_sides_of_a_case_show_the_same_text_whatever_overlaps(tagger, monkeypatch):
    monkeypatch.setattr(cases, "_lattice", lambda *_: "")
    monkeypatch.setattr(cases, "CONTEXT", 1)
    gold, predicted = random_documents(1), random_documents(2)

    mistakes = sorted(find_mistakes(gold, predicted), key=lambda own: own.kind)
    listed = cases.cases(tagger.model, gold, predicted, mistakes)
    assert {case.kind for case in listed} == set(Kind)

    for case, mistake in zip(listed, mistakes, strict=True):
        start, end = mistake.extent
        whole = gold[mistake.document].text
        text = "…" * (start > 1) + whole[max(start - 1, 0) : end + 1] + "…" * (end + 1 < len(whole))
        for pieces, focus in ((case.gold, mistake.gold), (case.predicted, mistake.predicted)):
            assert "".join(piece.text for piece in pieces) == text
            assert focus is None or (focus.text, focus) in flattened(pieces)


def test_the_page_is_bounded_for_a_book_with_many_errors_and_types(tagger, monkeypatch):
    monkeypatch.setattr(cases, "MAX_LISTED", 20)
    monkeypatch.setattr(tables, "MAX_TYPES", 10)
    text = "张伟在杭州工作。" * 1500
    spans = [(0, len(text)), *((start, start + 2) for start in range(5, len(text), 8))]
    entities = tuple(Entity(a, b, f"{a}{'型' * 500}", text[a:b]) for a, b in spans)

    html = report(tagger, [Document(text, entities)])

    assert len(html) < 350_000
    assert "more than 20 errors" in html
    assert "the 10 commonest" in html
    assert html.count("<article") == len(re.findall('data-lattice="[^"]', html)) <= 80


def test_nothing_to_show_is_said_in_words(tagger):
    html = report(Tagger(replace(tagger.model, history=())), [Document("")])
    assert all(s in html for s in ("made no errors", "no scores to check", "no record of its"))


def test_the_page_holds_no_unprintable_character_and_no_broken_number(tagger):
    text = "杭\ud800州\0\u202e"
    odd = Document(text, (Entity(0, 5, "\udfff", text),), path="\udcff.txt")
    html = report(tagger, [odd, *toy.sentences(5, seed=0)])
    assert not re.search("[\0\u202e\ud800-\udfff]|\\b(nan|inf|None)\\b", html)
