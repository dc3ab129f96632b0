"""The editor's frame times on a 3-hour video with 2,000 marks, in headless Chromium at 1280×720.

The video is synthetic, at 25 fps. Each gesture is 180 real mouse events, one a frame: dragging a
mark across the whole timeline, with the picture following; zooming from the whole video to single
frames and back; and scrubbing. A frame time is the interval between animation frames, so 16.7 ms
is the least there can be. `cpu_ms` is the page's main-thread CPU time for a frame.
"""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import Page, sync_playwright

from tests.browser.editor import Editor
from tests.site import Site
from tests.videos import numbered_video

DURATION_MS = 3 * 3600 * 1000
MARKS = 2000
STEPS = 180

RECORD = """() => {
  window.frameTimes = [];
  const note = (now) => {
    frameTimes.push(now);
    requestAnimationFrame(note);
  };
  requestAnimationFrame(note);
}"""


def run() -> dict[str, float | None]:
    with (
        TemporaryDirectory() as folder,
        Site(Path(folder) / "home") as site,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--no-proxy-server"]
        )
        page = browser.new_page(base_url=site.url, viewport={"width": 1280, "height": 720})
        editor = _open_editor(site, page)
        page.evaluate(RECORD)
        left, right = editor.point(0)[0] + 10, editor.point(DURATION_MS)[0] - 10
        lane_y, film_y = editor.point(0)[1], editor.point(0, 44)[1]

        def sweep(y: float) -> None:
            page.mouse.move(left, y)
            page.mouse.down()
            page.mouse.move(right, y, steps=STEPS)
            page.mouse.up()

        def zoom() -> None:
            page.mouse.move((left + right) / 2, lane_y)
            for step in range(STEPS):
                page.mouse.wheel(0, -32 if step < STEPS / 2 else 32)

        figures = _timed(page, "zoom", zoom) | _timed(page, "scrub", lambda: sweep(film_y))
        before = editor.saved()
        figures |= _timed(page, "drag", lambda: sweep(lane_y))
        if editor.saved() == before:
            raise RuntimeError("The drag changed no mark, so it measured nothing.")
        return figures


def _open_editor(site: Site, page: Page) -> Editor:
    path = site.home.with_name("long.mp4")
    numbered_video(path, rate=25, seconds=DURATION_MS // 1000, size=(64, 36))
    project = site.project(roles={"labeller": "labeller"})
    site.admin.api("PATCH", f"projects/{project['id']}/", {"fps": 1, "size": 32})
    site.wait_for_job(site.upload(project, path)["job"])

    person = site.people["labeller"]
    video = person.api("POST", f"projects/{project['id']}/next/", {})["video"]
    classes = project["classes"]
    marks = [
        {"start_ms": at_ms, "end_ms": at_ms + 4000, "class_id": classes[index % 4]["id"]}
        for index, at_ms in enumerate(range(0, DURATION_MS, DURATION_MS // MARKS))
    ]
    person.api("PUT", f"videos/{video['id']}/draft/", {"marks": marks})
    cookies = person.http.cookies.items()
    page.context.add_cookies([{"name": k, "value": v, "url": site.url} for k, v in cookies])
    editor = Editor(page, person, project).open(video["id"])
    page.wait_for_load_state("networkidle")
    return editor


def _timed(page: Page, name: str, gesture: Callable[[], None]) -> dict[str, float | None]:
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    page.evaluate("frameTimes.length = 0")
    gesture()
    page.evaluate("new Promise(requestAnimationFrame)")
    intervals_ms = np.diff(page.evaluate("frameTimes"))
    metrics = {m["name"]: m["value"] for m in devtools.send("Performance.getMetrics")["metrics"]}
    devtools.detach()
    return {
        f"{name}_median_ms": float(np.median(intervals_ms)),
        f"{name}_p95_ms": float(np.percentile(intervals_ms, 95)),
        f"{name}_worst_ms": float(intervals_ms.max()),
        f"{name}_cpu_ms": 1000 * metrics["TaskDuration"] / len(intervals_ms),
    }
