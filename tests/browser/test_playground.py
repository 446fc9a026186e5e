import ast
import csv
import json
import subprocess
import sys

import pytest

import latticener
from tests.browser.markup import MARKUP, overflows, with_markup
from tests.serve.helpers import ask, running

pytestmark = pytest.mark.slow


def downloaded(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_text(encoding="utf-8")


def test_typing_shows_the_entities_and_the_lattice(visit, tagger, expect):
    text = "😀𠮷张伟昨天从杭州去了北京。"
    explanation = tagger.explain(text)
    assert explanation.entities
    with running(tagger) as url:
        page = visit(url)
        page.get_by_label("Text", exact=True).fill(text)

        marked = list(text)
        for entity in explanation.entities:
            marked[entity.end - 1] += entity.label
        expect(page.locator("#marked")).to_have_text("".join(marked))
        expect(page.locator("#entities td:first-child")).to_have_text(
            [entity.text for entity in explanation.entities]
        )
        expect(page.locator("#lattice .arcs path")).to_have_count(len(explanation.words))
        expect(page.locator("#cut")).to_be_hidden()
        page.set_viewport_size({"width": 420, "height": 700})
        expect(page.locator("#lattice svg svg")).to_have_count(2)
        assert page.locator("#lattice").evaluate("own => own.scrollWidth <= own.clientWidth")
        assert not overflows(page)

        page.locator("#text").fill("字" * 4000)
        expect(page.get_by_role("alert")).to_contain_text(
            "4,000 characters, and this server takes about 3,200"
        )
        expect(page.locator("#marked")).to_be_hidden()
        page.locator("#text").clear()
        expect(page.get_by_role("status")).to_contain_text("Type or paste")
        page.evaluate(r"document.getElementById('text').value = 'a\ud800'")
        page.get_by_text("Find entities").click()
        expect(page.locator("#lattice .characters text")).to_have_text(["a", "\ufffd"])

        page.route("**/explain", lambda route: route.abort(), times=1)
        page.locator("#text").fill(text)
        expect(page.get_by_role("alert")).to_contain_text("does not answer")
        page.locator("#marked mark").first.click()
        expect(page.locator("#lattice")).to_be_visible()
        expect(page.get_by_role("alert")).to_have_count(0)


def test_markup_stays_text(visit, tagger, expect):
    with running(with_markup(tagger)) as url:
        page = visit(url)
        page.locator("#text").fill(f"张伟在杭州工作。\n{MARKUP}")
        page.get_by_label("Name to add").fill(MARKUP)
        page.keyboard.press("Enter")

        expect(page.locator("#lattice .arcs title")).to_contain_text(["<i>: "])
        expect(page.locator("#marked small").first).to_contain_text(MARKUP)
        expect(page.locator("#legend button").last).to_contain_text(MARKUP)
        page.get_by_role("button", name="Names").click()
        for part in "#added", "#outcome", "#name-rows":
            expect(page.locator(part)).to_contain_text(MARKUP)
        expect(page.locator("i")).to_have_count(0)


def test_a_visitor_adds_a_name_that_outlasts_a_reload_and_that_no_other_gets(visit, tagger, expect):
    with running(tagger) as url:
        page, other = visit(url), visit(url)
        page.locator("#text").fill("他在云学堂工作。")
        page.get_by_label("Name to add").fill("云学堂")
        page.get_by_label("Its type").select_option("ORG")
        page.get_by_text("Add the name").click()
        expect(page.locator("#outcome")).to_contain_text("云学堂: 1 mention as ORG")
        page.reload()
        expect(page.locator("#marked")).to_contain_text("云学堂ORG")
        expect(page.locator("#lattice .added text")).to_contain_text("ORG +0.")

        other.locator("#text").fill("他在云学堂工作。")
        page.get_by_label("Remove 云学堂").click()
        for own in page, other:
            expect(own.locator("#lattice .arcs path")).to_have_count(1)
            expect(own.locator("#marked")).not_to_contain_text("云学堂ORG")


def test_any_entity_of_a_long_text_shows_its_sentence_and_never_a_stale_one(visit, tagger, expect):
    with running(tagger, max_body=10**6) as url:
        page, held = visit(url), []
        page.locator("#text").fill(
            "张伟在杭州工作。" * 62 + "我去乌鲁木齐工作。" + "北京欢迎你\n" * 400
        )
        characters = page.locator("#lattice .characters text")
        expect(characters).to_have_text(list("张伟在杭州工作。"))
        expect(page.locator("#marked mark")).to_have_count(300)

        page.route("**/explain", lambda route: held.append(route))
        with page.expect_request("**/explain"):
            page.locator("#marked mark", has_text="乌鲁木齐").click()
        expect(page.locator("#lattice")).to_be_hidden()
        held[0].continue_()
        page.unroute("**/explain")
        expect(characters).to_have_text(list("我去乌鲁木齐工作。"))
        expect(page.locator("#lattice .entity title").last).to_contain_text("乌鲁木齐: LOC")

        page.get_by_text("Later").click()
        expect(page.locator("#page")).to_have_text("Page 2 of 2")
        expect(page.locator("#entities tr").last).to_contain_text(str(505 + 6 * 399))

        page.locator("#marked mark").first.click()
        page.locator("#entities tr").last.click()
        scrolled = page.locator("#table").evaluate("own => own.scrollTop")
        page.get_by_label("Name to add").fill("云学堂")
        page.keyboard.press("Enter")
        expect(page.locator("#outcome")).to_contain_text("not in the text")
        expect(page.locator("#page")).to_have_text("Page 2 of 2")
        expect(page.locator("#marked [aria-current=true]")).to_have_count(1)
        expect(page.locator("#marked mark").last).to_have_attribute("aria-current", "true")
        assert page.locator("#table").evaluate("own => own.scrollTop") == scrolled > 0


def test_a_notice_is_filtered_listed_redacted_and_downloaded(visit, expect):
    tagger, card = latticener.load(), "110105194912310021"
    tagger.add_pattern(f'=SUM.*"|{card}', "CODE")
    text = f'昨天，王小明到了杭州。王小明的电话是13800138000。\n=SUM(1,"2"\n{card}'
    with running(tagger) as url:
        page = visit(url)
        page.set_viewport_size({"width": 420, "height": 700})
        page.locator("#text").fill(text)
        page.locator("#today").fill("2024-03-05")
        expect(page.locator("#entities tr").first).to_contain_text("2024-03-04")
        tints = page.locator("#legend button").evaluate_all(
            "all => all.slice(1).map(own => own.style.getPropertyValue('--tint'))"
        )
        assert len(set(tints)) == len(tagger.labels) > 20
        assert page.locator("#table").evaluate("own => own.scrollWidth <= own.clientWidth")
        assert not overflows(page)

        page.get_by_role("button", name="Names").click()
        expect(page.locator("#name-rows tr").first).to_have_text("王小明PER2")
        assert '"王小明","PER",2,1,""' in downloaded(page, "Download CSV")
        page.get_by_role("button", name="Redacted").click()
        expect(page.locator("#redacted")).to_contain_text(
            "[PER1]到了[LOC1]。[PER1]的电话是[PHONE1]"
        )
        for label in "PHONE", "CODE":
            page.locator("#legend").get_by_text(label, exact=True).click()
        page.locator("#style").select_option("mask")
        expect(page.locator("#redacted")).to_contain_text("王小明的电话是***********。")
        assert downloaded(page, "Download text") == page.locator("#redacted").text_content()

        page.get_by_role("button", name="Entities", exact=True).click()
        expect(page.locator("#marked small")).to_have_text(["PHONE", "CODE", "CODE"])
        header, *rows = csv.reader(downloaded(page, "Download CSV").splitlines())
        assert header[:3] == ['\ufeff"text"', "label", "value"]
        assert [row[0] for row in rows] == ["13800138000", '\'=SUM(1,"2"', f"'{card}"]
        assert rows[0][2] == "'+8613800138000"
        record = ask(url, "/predict", {"text": text, "types": ["PHONE", "CODE"]}).json
        assert json.loads(downloaded(page, "Download JSON")) == record


def test_the_code_on_the_page_runs_as_shown(visit, tagger, expect):
    text = (
        "张伟在云学堂工作。\nEND\n'\"$HOME `date` $(id) !! \\n\\\n\t\xa0\x7f\u2028\U000e0067😀 null"
    )
    with running(tagger) as url:
        page = visit(url)
        page.context.grant_permissions(["clipboard-read"])
        page.locator("#text").fill(text)
        page.get_by_label("Name to add").fill("$it's")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="PER").click()
        expect(page.locator("#outcome")).to_contain_text("Added")
        record = ask(url, "/predict", {"text": text, "types": ["PER"]}).json
        assert record["entities"]

        for language, command, parse in [
            ("curl", ["sh"], json.loads),
            ("Python", [sys.executable, "-X", "utf8"], ast.literal_eval),
        ]:
            page.get_by_label(f"Copy the {language}").click()
            code = page.evaluate("navigator.clipboard.readText()")
            assert "$it's" in code
            ran = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
            assert parse(ran.stdout) == record, ran.stderr
        page.get_by_role("link", name="/openapi.json").click()
        expect(page.locator("body")).to_contain_text("/redact")
