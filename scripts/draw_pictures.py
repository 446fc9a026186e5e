"""Redraw the pictures of the README and the docs from a trained model.

    python scripts/draw_pictures.py MODEL DATA [--text TEXT] [--output docs/images]

Writes lattice.svg, report.png and report-errors.png. Needs playwright, and Chromium on PATH with
a Chinese font.
"""

import argparse
import shutil
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

import latticener
from latticener.data import read_documents
from latticener.files.storage import write_text
from latticener.reports.errors import render_report
from latticener.tagging.decoding import tag_documents

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WIDTH, HEIGHT = 1060, 800


def chromium() -> str:
    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        raise SystemExit("Chromium is not on PATH")
    return path


def photograph(html: str, output: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
        page.set_content(html)
        page.screenshot(path=output / "report.png")
        if page.locator("#errors summary").count():
            page.locator("#errors summary").first.click()
            page.locator("#errors .wide > svg").wait_for()
        page.locator("#errors").evaluate("errors => errors.scrollIntoView()")
        page.screenshot(path=output / "report-errors.png")


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", metavar="MODEL")
    parser.add_argument("data", metavar="DATA", help="annotated text, some of which will show")
    parser.add_argument("--text", default="南京市长江大桥今天通车", help="for lattice.svg")
    parser.add_argument("--output", type=Path, default=Path(__file__).parents[1] / "docs/images")
    arguments = parser.parse_args(argv)
    try:
        tagger, gold = latticener.load(arguments.model), read_documents(arguments.data)
    except latticener.InputError as error:
        parser.error(str(error))
    arguments.output.mkdir(parents=True, exist_ok=True)
    write_text(arguments.output / "lattice.svg", tagger.explain(arguments.text).to_svg() + "\n")
    # Only the ends of the paths, which say nothing about the machine that drew the pictures.
    model, data = ("/".join(Path(path).parts[-2:]) for path in (arguments.model, arguments.data))
    html = render_report(tagger, gold, tag_documents(tagger.model, gold), model=model, data=data)
    photograph(html, arguments.output)


if __name__ == "__main__":
    main()
