import pytest

from latticener.document import Document, Entity
from latticener.reports.errors import render_report
from tests.browser.markup import MARKUP, overflows, with_markup

pytestmark = pytest.mark.slow


def document(text, *spans, score=None):
    return Document(text, tuple(Entity(a, b, label, text[a:b], score) for a, b, label in spans))


GOLD = [
    document("张伟在杭州工作", (0, 2, "PER"), (3, 5, "LOC")),
    document("南京欢迎你", (0, 2, "LOC")),
    document("青禾银行的ＣＥＯ", (0, 4, "ORG")),
    document("今天天气很好"),
]
PREDICTED = [
    document(GOLD[0].text, (0, 2, "PER"), score=0.9),
    document(GOLD[1].text, (0, 2, "ORG"), score=0.6),
    document(GOLD[2].text, (0, 2, "ORG"), score=0.7),
    document(GOLD[3].text, (0, 2, "PER"), score=0.2),
]

MATCHES = """[...CSS.highlights.get("match")].map(
    (range) => range.startContainer.data.slice(range.startOffset, range.endOffset))"""


@pytest.fixture
def open_report(visit, tmp_path):
    def open_report(tagger, gold, predicted, name="toy"):
        path = tmp_path / "report.html"
        html = render_report(tagger, gold, predicted, model=name, data=name)
        path.write_text(html, encoding="utf-8")
        return visit(path.as_uri())

    return open_report


def rows(page, section):
    return [row.split("\t") for row in page.locator(f"#{section} tbody tr").all_inner_texts()]


def test_the_report_shows_its_figures_filters_and_draws(open_report, tagger, expect):
    page = open_report(tagger, GOLD, PREDICTED)
    kinds = page.locator("article:visible header b")

    expect(page.locator(".headline dd")).to_have_text(["25.00", "25.00", "25.00", "0.400", "4"])
    assert rows(page, "by-type")[2] == ["PER", "50.00", "100.00", "66.67", "1", "2", "1"]
    assert [row[0] for row in rows(page, "by-length")] == ["2", "4"]
    assert rows(page, "confusion")[0] == ["LOC", "·", "1", "·", "·", "1"]
    expect(page.locator("#learning svg").first.locator("circle")).to_have_count(
        len(tagger.model.history)
    )
    expect(kinds).to_have_text(["missed", "spurious", "wrong boundary", "wrong type"])

    page.get_by_label("Entity type").select_option(label="ORG")
    expect(kinds).to_have_text(["wrong boundary", "wrong type"])
    expect(page.locator("[name=kind] option")).to_contain_text(["(2)", "(0)", "(0)", "(1)", "(1)"])
    page.get_by_label("Text to look for").fill("禾")
    assert page.evaluate(MATCHES) == ["禾", "禾"]
    page.get_by_label("Text to look for").fill("ceo")
    page.keyboard.press("Enter")
    expect(kinds).to_have_count(0)
    page.get_by_label("in the context too").check()
    page.reload()
    expect(kinds).to_have_text(["wrong boundary"])
    expect(page.get_by_label("Entity type")).to_have_value("ORG")
    assert page.evaluate(MATCHES) == ["ＣＥＯ", "ＣＥＯ"]
    expect(page.locator("article:visible mark")).to_have_text(["青禾银行ORG", "青禾ORG 0.70"])
    page.get_by_label("Kind of error").select_option("missed")
    expect(page.locator("output")).to_have_text("0 of 4 listed")
    page.get_by_label("Text to look for").clear()
    page.get_by_label("Entity type").select_option("")
    expect(kinds).to_have_text(["missed"])

    lattice = page.locator("article:visible .wide > svg")
    expect(lattice).to_be_hidden()
    page.locator("article:visible summary").click()
    expect(lattice).to_be_visible()
    expect(lattice.locator(".gold-span text")).to_have_text("gold: LOC")
    expect(page.locator("#meanings dt")).to_contain_text(["spurious", "grey boxes"])
    page.set_viewport_size({"width": 360, "height": 700})
    expect(page.locator("article:visible .narrow > svg")).to_be_visible()
    assert not overflows(page)


def test_markup_stays_text(open_report, tagger, expect):
    tagger = with_markup(tagger)
    gold = [document(MARKUP, (0, len(MARKUP), MARKUP))]
    predicted = [document(MARKUP, (0, len(MARKUP), tagger.labels[0]), score=0.5)]

    page = open_report(tagger, gold, predicted, name=MARKUP)
    page.get_by_label("Entity type").select_option(label=MARKUP)
    page.get_by_label("Text to look for").fill(MARKUP)

    expect(page.locator("article:visible .gold")).to_have_text(MARKUP * 2)
    page.locator("article:visible summary").click()
    expect(page.locator("article .arcs title")).to_contain_text(["<i>: "])
    expect(page.locator("i")).to_have_count(0)
    assert page.title() == f"Error report: {MARKUP}"


def test_a_new_filter_shows_the_top_of_its_list(open_report, tagger, expect):
    page = open_report(tagger, GOLD * 15, PREDICTED * 15)
    page.locator("summary").last.click()
    expect(page.locator("article").last.locator(".wide > svg")).to_be_visible()
    page.get_by_label("Kind of error").select_option("spurious")
    expect(page.locator("article:visible header").first).to_be_in_viewport(ratio=1)


def test_a_saved_filter_names_its_type_in_any_report(open_report, tagger, expect):
    page = open_report(tagger, GOLD, PREDICTED)
    page.get_by_label("Entity type").select_option(label="ORG")

    open_report(tagger, GOLD[2:], PREDICTED[2:])  # It replaces the file, and has no LOC.
    page.reload()
    expect(page.locator("article:visible .gold mark")).to_have_text(["青禾银行ORG"])
    open_report(tagger, GOLD[:1], PREDICTED[:1])  # This has no ORG.
    page.reload()
    expect(page.locator("output")).to_have_text("1 of 1 listed")
