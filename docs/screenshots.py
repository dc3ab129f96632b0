"""Takes the manual's screenshots from the synthetic demo: `python -m docs.screenshots`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from tests.site import Site

IMAGES = Path(__file__).with_name("images")
SETTLE_MS = 1500  # for pictures to load, and a dispute's loop to get under way


def shoot(page: Page, name: str) -> None:
    page.wait_for_timeout(SETTLE_MS)
    page.screenshot(path=IMAGES / f"{name}.png")


def as_labeller(page: Page) -> None:
    page.get_by_role("button", name="Label next").click()
    page.wait_for_selector("#stage[data-frame-ms]")
    for key in ["3", *["Shift+ArrowRight"] * 4, "4", *["Shift+ArrowRight"] * 3]:
        page.keyboard.press(key)
    shoot(page, "editor")


def as_lead(page: Page) -> None:
    shoot(page, "overview")
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Settle").click()
    page.wait_for_selector("#review[data-ready]")
    shoot(page, "dispute")
    page.emulate_media(color_scheme="light")


def as_admin(page: Page, site: Site) -> None:
    page.get_by_role("link", name="People").click()
    shoot(page, "people")
    for command in ("build", "train"):
        site.run(command, "Synthetic demo")
    page.goto(f"{site.url}/runs/1/")
    shoot(page, "run")


def main() -> None:
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        site = Site(Path(folder) / "home").start(command="demo")
        try:
            labeller, lead, admin, _ = site.printed_links()
            page.goto(labeller)
            as_labeller(page)
            page.goto(lead)
            as_lead(page)
            page.goto(admin)
            as_admin(page, site)
        finally:
            site.stop()


if __name__ == "__main__":
    main()
