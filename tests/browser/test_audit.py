import json

import pytest

import latticener
from latticener import Document, Entity
from latticener.cli import main
from latticener.data.places import places_of
from latticener.reports.audit import render_audit
from latticener.training.labelling.findings import Audit, Finding
from tests import toy
from tests.browser.markup import MARKUP, overflows

pytestmark = pytest.mark.slow

# Each text, with what is given and what is suggested.
DISPUTES = [
    ("😀杭州青禾银行", [(1, 7, "ORG")], [(1, 3, "LOC"), (3, 7, "ORG")]),
    ("南京欢迎你", [(0, 2, "ORG")], [(0, 2, "LOC")]),
    (MARKUP, [], [(0, 4, MARKUP)]),
    ("今天天气很好", [(0, 2, "PER")], []),
]
MANY = [(f"第{number}名", [(0, 1, "PER")], []) for number in range(30)]


def entities(text, spans):
    return tuple(Entity(a, b, label, text[a:b]) for a, b, label in spans)


@pytest.fixture
def open_audit(visit, tmp_path):
    def open_audit(disputes, recall=0.9):
        documents = [Document(text, entities(text, given)) for text, given, _ in disputes]
        places = places_of(latticener.read(toy.write(tmp_path / "data.jsonl", documents)))
        findings = [
            Finding(place, place.document.entities, entities(text, suggested), 1.0)
            for place, (text, _, suggested) in zip(places, disputes, strict=True)
        ]
        (path := tmp_path / "audit.html").write_text(
            render_audit(Audit(findings, recall), MARKUP), encoding="utf-8"
        )
        return visit(path.as_uri())

    return open_audit


def decisions(page):
    return page.evaluate("cases.map((item) => item.dataset.decision[0] ?? '-').join('')")


def test_decisions_by_mouse_and_keys_outlast_a_reload_and_correct_the_data(
    open_audit, expect, tmp_path
):
    page = open_audit(DISPUTES)
    cards, progress = page.locator("article"), page.locator("#progress")
    kinds = ["wrong boundary", "wrong type", "missed", "spurious"]
    expect(cards.locator("header b")).to_have_text(kinds)
    expect(cards.first.locator(".predicted mark")).to_have_text(["杭州LOC", "青禾银行ORG"])
    expect(page.locator("i, .warning:visible")).to_have_count(0)
    expect(progress).to_have_text("4 left, 0 accepted, 0 rejected")

    cards.first.get_by_role("button", name="Accept").click()
    page.keyboard.type("jauraa")
    assert decisions(page) == "araa"
    cards.last.get_by_role("button", name="Accept").click()
    page.reload()
    expect(progress).to_have_text("1 left, 2 accepted, 1 rejected")
    expect(cards.last).to_have_class("current")

    page.get_by_label("Kind of error").select_option("missed")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    saved, output = download.value.path(), tmp_path / "corrected.jsonl"
    accepted = [json.loads(line)["accepted"] for line in saved.read_bytes().splitlines()]
    assert accepted == [True, False, True]
    assert main(["correct", str(saved), str(tmp_path / "data.jsonl"), f"--output={output}"]) == 0
    assert [[e.span for e in own.entities] for own in latticener.read(output)] == [
        dispute[side] for dispute, side in zip(DISPUTES, (2, 1, 2, 1), strict=True)
    ]
    page.set_viewport_size({"width": 360, "height": 700})
    assert not overflows(page)


def test_a_key_decides_nothing_that_is_typed_hidden_or_out_of_sight(open_audit):
    page = open_audit(DISPUTES + MANY)
    page.get_by_label("Text to look for").press_sequentially("ar")
    page.get_by_label("Text to look for").fill("第")
    page.get_by_label("Kind of error").focus()
    page.keyboard.press("a")
    page.keyboard.press("Control+a")
    page.locator("article").last.scroll_into_view_if_needed()
    page.keyboard.press("r")
    assert set(decisions(page)) == {"-"}
    page.keyboard.press("r")
    assert decisions(page).index("r") > 20


def test_a_later_audit_remembers_the_same_finding_and_no_other(open_audit, expect):
    first = open_audit(DISPUTES)
    for card in first.locator("article").all():
        card.get_by_role("button", name="Reject").click()
    page = open_audit([("南京欢迎你", [(0, 2, "ORG")], [(0, 2, "PER")]), DISPUTES[3]], recall=0.02)
    assert decisions(page) == "-r"
    expect(page.locator("header .warning")).to_contain_text("only 2%")

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Clear all").click()
    expect(first.locator("#progress")).to_have_text("1 left, 0 accepted, 3 rejected")


def test_without_storage_the_page_works_and_says_so(open_audit, expect):
    page = open_audit(DISPUTES)
    page.evaluate("void (Storage.prototype.setItem = () => { throw new Error('full'); })")
    page.get_by_role("button", name="Accept").first.click()
    expect(page.locator("#unsaved")).to_be_visible()
    assert decisions(page) == "a---"
