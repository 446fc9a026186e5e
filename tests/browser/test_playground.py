from latticener.serve.queries import MAX_EXPLAINED
from tests.browser.markup import MARKUP, overflows, with_markup
from tests.serve.helpers import running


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
        expect(page.locator("#lattice .backward text")).to_have_text(
            [f"{word.backward:.2f}" for word in explanation.words]
        )
        expect(page.locator("#cut")).to_be_hidden()
        page.set_viewport_size({"width": 360, "height": 700})
        assert not overflows(page)

        page.locator("#text").fill("a" * (MAX_EXPLAINED + 1))
        expect(page.locator("#cut")).to_be_visible()
        page.locator("#text").fill("字" * 4000)
        expect(page.get_by_role("status")).to_contain_text("over the limit")
        expect(page.locator("#results")).to_be_hidden()
        page.evaluate(r"document.getElementById('text').value = 'a\ud800'")
        page.get_by_role("button").click()
        expect(page.locator("#lattice .characters text")).to_have_text(["a", "\ufffd"])

        page.route("**/predict", lambda route: route.abort())
        page.get_by_role("button").click()
        expect(page.get_by_role("status")).to_contain_text("does not answer")


def test_markup_stays_text(visit, tagger, expect):
    with running(with_markup(tagger)) as url:
        page = visit(url)
        page.locator("#text").fill(f"张伟在杭州工作。\n{MARKUP}")

        expect(page.locator("#lattice .forward title")).to_contain_text(["<i>, left to right"])
        expect(page.locator("#marked small").first).to_contain_text(MARKUP)
        expect(page.locator(".types mark").first).to_contain_text(MARKUP)
        expect(page.locator("i")).to_have_count(0)
