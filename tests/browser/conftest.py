import shutil

import pytest

from tests.serve.requirements import lacking, require

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    require("playwright")
    from playwright.sync_api import sync_playwright

    if not (path := next(filter(None, map(shutil.which, BROWSERS)), None)):
        lacking("the browser tests need Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture
def expect(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture
def visit(browser):
    """Open a page, which may load nothing from elsewhere and raise no error."""
    context, faults = browser.new_context(), []

    def visit(url):
        def refuse(route):
            faults.append(route.request.url)
            route.abort()

        page = context.new_page()
        page.route(lambda asked: not asked.startswith(url), refuse)
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url)
        return page

    yield visit
    context.close()
    assert not faults
