import pytest

import latticener
from latticener.cli import main
from tests import toy
from tests.serve.helpers import running
from tests.tagging.test_nesting import TEXT

pytestmark = pytest.mark.slow


def test_the_playground_marks_one_entity_inside_another(visit, nested_folder, expect):
    with running(latticener.load(nested_folder / "run")) as url:
        page = visit(url)
        page.locator("#text").fill(TEXT)
        expect(page.locator("#marked")).to_have_text("我的朋友张伟PER毕业于杭州LOC青禾大学ORG。")
        expect(page.locator("#marked mark mark")).to_have_text("杭州LOC")
        captions = page.locator("#lattice .entity text")
        expect(captions).to_have_text(["PER", "ORG", "LOC"])
        assert captions.nth(1).get_attribute("y") != captions.nth(2).get_attribute("y")


def test_the_report_shows_a_missed_inner_entity(visit, toy_model, tmp_path, expect):
    gold, report = toy.write(tmp_path / "gold.jsonl", toy.nested(20, 0)), tmp_path / "report.html"
    assert main(["evaluate", str(toy_model), gold, "--report", str(report)]) == 0
    expect(visit(report.as_uri()).locator("#errors mark mark").first).to_contain_text("LOC")
