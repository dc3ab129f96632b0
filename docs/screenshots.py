"""Takes the manual's screenshots from the synthetic demo: `python -m docs.screenshots`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from tests.site import Site

IMAGES = Path(__file__).with_name("images")


def shoot(page: Page, name: str) -> None:
    page.wait_for_timeout(700)
    page.screenshot(path=IMAGES / f"{name}.png")


def take(site: Site, page: Page) -> None:
    labeller, lead, admin, _ = site.printed_links()

    page.goto(labeller)
    page.get_by_role("button", name="Label next").click()
    page.wait_for_selector("#stage[data-frame-ms]")
    for key in ["3", *["Shift+ArrowRight"] * 4, "4", *["Shift+ArrowRight"] * 3]:
        page.keyboard.press(key)
    shoot(page, "editor")

    page.goto(lead)
    shoot(page, "overview")
    page.emulate_media(color_scheme="dark")
    page.get_by_role("link", name="Settle").click()
    page.wait_for_selector("#review[data-ready]")
    page.wait_for_timeout(1500)
    shoot(page, "dispute")
    page.emulate_media(color_scheme="light")

    for command in ("build", "train"):
        site.run(command, "Synthetic demo")
    page.goto(admin)
    page.goto(f"{site.url}/runs/1/")
    shoot(page, "run")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        demo = Site(Path(folder) / "home").start(command="demo")
        try:
            take(demo, browser.new_page(viewport={"width": 1280, "height": 720}))
        finally:
            demo.stop()
