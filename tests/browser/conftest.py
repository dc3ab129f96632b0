import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.site import Site

TIMEOUT_MS = 60_000
expect.set_options(timeout=TIMEOUT_MS)


@pytest.fixture(scope="package")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        pytest.skip("needs Chromium on the PATH: apt install chromium")
    with sync_playwright() as playwright:
        # labelling.test stands for another host name, which is no secure context.
        rules = "--host-resolver-rules=MAP labelling.test 127.0.0.1"
        yield playwright.chromium.launch(executable_path=program, args=[rules, "--no-proxy-server"])


@pytest.fixture(scope="package")
def site(browser, tmp_path_factory):
    """One server for all browser tests. Each makes its own project with `site.project()`."""
    with Site(tmp_path_factory.mktemp("site") / "home") as running:
        yield running


@pytest.fixture
def open_page(browser):
    """`open_page(person)` is a tab with their login. Script and CSP errors fail the test."""
    contexts, faults = [], []

    def on_console(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    def open_(person=None, url=None, **options):
        url = url or (person and str(person.http.base_url))
        options.setdefault("viewport", {"width": 1280, "height": 720})
        context = browser.new_context(base_url=url, **options)
        context.set_default_timeout(TIMEOUT_MS)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", on_console)
        if person:
            cookies = person.http.cookies.items()
            context.add_cookies([{"name": k, "value": v, "url": url} for k, v in cookies])
        contexts.append(context)
        return context.new_page()

    yield open_
    for context in contexts:
        context.close()
    assert not faults
