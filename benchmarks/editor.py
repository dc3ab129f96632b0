"""The editor beside Label Studio's, in headless Chromium on loopback, with the same real video.

A cold first frame runs from asking for the next video, with an empty cache, until its picture is
there: the median of 5. The next video runs from the key or click that submits, after two seconds
on the page, until the next picture: the median of 5. For clipjury a picture is one that the player
has shown. For Label Studio it is a video element that has a frame, a little before it is painted.
"""

import shutil
from collections.abc import Callable
from statistics import median

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.tools import label_studio, ours
from benchmarks.tools.client import Client
from benchmarks.tools.study import PAPER_VIDEOS

ROUNDS = 5

# Notes when each new picture came, and when the last key or click did.
WATCH = """
window.pictures = [];
let last;
setInterval(() => {
  const now = PICTURE;
  if (now && now !== last) { last = now; window.pictures.push(performance.now()); }
}, 2);
for (const type of ["keydown", "click"])
  addEventListener(type, () => { window.pressed = performance.now(); }, true);
"""
OUR_PICTURE = "document.querySelector('[data-picture]')?.dataset.picture"
THEIR_PICTURE = "[...document.querySelectorAll('video')].find(v => v.readyState > 1)?.currentSrc"
SCRIPT_BYTES = """performance.getEntriesByType("resource")
  .filter(entry => new URL(entry.name).pathname.endsWith(".js"))
  .reduce((sum, entry) => sum + entry.decodedBodySize, 0)"""


def run() -> dict[str, float | None]:
    with sync_playwright() as playwright:
        loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=[loopback_only, "--no-proxy-server"]
        )
        with label_studio.served(PAPER_VIDEOS, 40, ROUNDS) as peer:

            def open_theirs(page: Page) -> None:
                page.goto(f"/projects/{peer.project_id}/data?labeling=1", wait_until="commit")

            theirs = _measure(
                browser, peer.url, peer.labellers, THEIR_PICTURE, open_theirs, _submit_theirs
            )
        with ours.served(PAPER_VIDEOS, 40, ROUNDS) as clipjury:

            def open_ours(page: Page) -> None:
                # What "Label next" sends, from a page that leaves the cache empty.
                page.goto("/healthz")
                page.evaluate(POST_NEXT, f"/projects/{clipjury.project_id}/next/")
                page.wait_for_url("**/label/", wait_until="commit")

            mine = _measure(
                browser, clipjury.url, clipjury.labellers, OUR_PICTURE, open_ours, _submit_ours
            )
    return {
        "first_frame_speedup": theirs["first_frame_ms"] / mine["first_frame_ms"],
        "next_video_speedup": theirs["next_video_ms"] / mine["next_video_ms"],
        **mine,
        **{f"label_studio_{name}": value for name, value in theirs.items()},
    }


POST_NEXT = """action => {
  const form = Object.assign(document.createElement("form"), {method: "post", action});
  const value = /csrftoken=([^;]*)/.exec(document.cookie)[1];
  form.append(Object.assign(document.createElement("input"), {name: "csrfmiddlewaretoken", value}));
  document.body.append(form);
  form.submit();
}"""


def _submit_ours(page: Page) -> None:
    page.keyboard.press("Enter")  # it asks first, as nothing is marked
    page.wait_for_selector("dialog[open]")
    page.keyboard.press("Enter")


def _submit_theirs(page: Page) -> None:
    page.get_by_role("button", name="Submit current annotation").click()


def _measure(
    browser: Browser,
    url: str,
    labellers: list[Client],
    picture: str,
    open_next: Callable[[Page], None],
    submit: Callable[[Page], None],
) -> dict[str, float]:
    firsts, nexts = [], []
    for labeller in labellers:
        with browser.new_context(base_url=url, bypass_csp=True) as context:
            cookies = labeller.cookies.items()
            context.add_cookies([{"name": k, "value": v, "url": url} for k, v in cookies])
            context.add_init_script(WATCH.replace("PICTURE", picture))
            page = context.new_page()
            open_next(page)
            firsts.append(page.wait_for_function("window.pictures?.[0]").json_value())
            page.wait_for_timeout(2000)
            script_bytes = page.evaluate(SCRIPT_BYTES)
            submit(page)
            page.wait_for_function("window.pictures[1]")
            nexts.append(page.evaluate("window.pictures[1] - window.pressed"))
    return {
        "javascript_kb": script_bytes / 1000,
        "first_frame_ms": median(firsts),
        "next_video_ms": median(nexts),
    }
