import pytest

from tests.browser.markup import MARKUP, overflows, with_markup
from tests.serve.helpers import running

pytestmark = pytest.mark.slow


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
        expect(page.get_by_role("status")).to_contain_text(
            "4,000 characters, and this server takes about 3,200"
        )
        expect(page.locator("#results")).to_be_hidden()
        page.locator("#text").clear()
        expect(page.get_by_role("status")).to_contain_text("Type or paste")
        page.evaluate(r"document.getElementById('text').value = 'a\ud800'")
        page.get_by_text("Find entities").click()
        expect(page.locator("#lattice .characters text")).to_have_text(["a", "\ufffd"])

        page.route("**/predict", lambda route: route.abort())
        page.get_by_text("Find entities").click()
        expect(page.get_by_role("status")).to_contain_text("does not answer")


def test_markup_stays_text(visit, tagger, expect):
    with running(with_markup(tagger)) as url:
        page = visit(url)
        page.locator("#text").fill(f"张伟在杭州工作。\n{MARKUP}")
        page.get_by_label("Name to add").fill(MARKUP)
        page.keyboard.press("Enter")

        expect(page.locator("#lattice .arcs title")).to_contain_text(["<i>: "])
        expect(page.locator("#marked small").first).to_contain_text(MARKUP)
        expect(page.locator(".types mark").first).to_contain_text(MARKUP)
        expect(page.locator("#names")).to_contain_text(MARKUP)
        expect(page.locator("i")).to_have_count(0)


def test_a_visitor_adds_a_name_that_no_other_gets(visit, tagger, expect):
    with running(tagger) as url:
        page, other = visit(url), visit(url)
        page.locator("#text").fill("他在云学堂工作。")
        page.get_by_label("Name to add").fill("云学堂")
        page.get_by_label("Its type").select_option("ORG")
        page.get_by_text("Add the name").click()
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
        expect(characters).to_have_text(list("我去乌鲁木齐工作。"))
        expect(page.locator("#lattice .entity title").last).to_contain_text("乌鲁木齐: LOC")

        page.get_by_text("Later").click()
        expect(page.locator("#page")).to_have_text("Page 2 of 2")
        expect(page.locator("#entities tr").last).to_contain_text(str(505 + 6 * 399))
