"""The picture at a mark's edge is the frame that its stored time names."""

from bisect import bisect_right
from io import BytesIO
from math import ceil

import pytest
from PIL import Image

from tests.browser.editor import Editor, start
from tests.videos import frame_number, numbered_video

WIDTH, HEIGHT = 40, 32
TIMINGS = {
    "10": {"rate": 10},
    "23.976": {"rate": "24000/1001"},
    "29.97": {"rate": "30000/1001"},
    "60": {"rate": 60},
    "variable": {"rate": "30000/1001", "variable": True},
}
# As under a quick drag: each seek begins when the last one ends.
STEP_QUICKLY = """async (video, frames) => {
  for (let step = 0; step < frames; step++) {
    document.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
    await new Promise((seeked) => video.addEventListener("seeked", seeked, { once: true }));
  }
}"""


def frame_on_screen(editor):
    """Read from a screenshot, so that it is what a person sees."""
    editor.resting_ms()
    editor.drawn(times=20)  # a third of a second, or longer on a busy machine
    box = editor.stage.bounding_box()
    width = box["height"] * WIDTH / HEIGHT
    box.update(x=box["x"] + (box["width"] - width) / 2, width=width)
    return frame_number(Image.open(BytesIO(editor.page.screenshot(clip=box))))


@pytest.fixture(scope="module")
def hours(site, tmp_path_factory):
    """A project, job and frame times for each rate. One is encoded while another is prepared."""
    made = {}
    for name, timing in TIMINGS.items():
        path = tmp_path_factory.mktemp("hour") / "hour.mp4"
        times_s = numbered_video(path, seconds=3660, size=(WIDTH, HEIGHT), b_frames=2, **timing)
        project = site.project(roles={"labeller-1": "labeller"})
        # The smallest frame store there is: these tests have no use for it.
        site.admin.api("PATCH", f"projects/{project['id']}/", {"fps": 1, "size": 32})
        made[name] = project, site.upload(project, path)["job"], times_s
    return made


@pytest.mark.parametrize("rate", TIMINGS)
def test_edges_are_frame_exact_at_the_start_and_after_an_hour(site, open_page, hours, rate):
    project, job, times_s = hours[rate]
    site.wait_for_job(job)
    person = site.people["labeller-1"]
    editor = Editor(open_page(person), person, project).open_next()

    seen = []
    for place in ("Home", "End Shift+ArrowLeft*59"):
        editor.press(f"{place} ArrowRight")
        seen.append(frame_on_screen(editor))
        editor.press("1 ArrowRight*4")
        seen.append(frame_on_screen(editor))
        editor.press("1 Space")
        editor.play_on(200)
        editor.press("Space")
        seen.append(frame_on_screen(editor))
        editor.press("2 ArrowRight")
        seen.append(frame_on_screen(editor))
        editor.press("2")
    edges_ms = [edge_ms for *edges, _ in editor.saved() for edge_ms in edges]
    assert edges_ms == [ceil(times_s[frame] * 1000) for frame in seen]
    assert seen[:2] == [1, 5]
    assert seen[4] >= bisect_right(times_s, 3600)

    editor.reload()
    editor.press("End")
    for frame in reversed(seen):
        editor.press("ArrowUp")
        assert frame_on_screen(editor) == frame


def test_the_picture_is_the_last_of_many_quick_seeks(site, open_page, tmp_path):
    numbered_video(path := tmp_path / "quick.mp4", rate=10, seconds=10, size=(WIDTH, HEIGHT))
    editor = start(site, open_page, [path])
    for frame in range(8, 41, 8):
        editor.stage.locator("video").evaluate(STEP_QUICKLY, 8)
        assert frame_on_screen(editor) == frame
