"""The picture at a mark's edge is the frame that its stored time names."""

from bisect import bisect_right
from io import BytesIO
from math import ceil

import pytest
from PIL import Image

from tests.browser.editor import Editor
from tests.videos import frame_number, numbered_video

WIDTH, HEIGHT = 40, 32


def frame_on_screen(editor):
    """Read from a screenshot, so that it is what a person sees."""
    editor.resting_ms()
    editor.drawn()
    box = editor.stage.bounding_box()
    width = box["height"] * WIDTH / HEIGHT
    box.update(x=box["x"] + (box["width"] - width) / 2, width=width)
    return frame_number(Image.open(BytesIO(editor.page.screenshot(clip=box))))


@pytest.mark.parametrize("rate", ["10", "24000/1001", "30000/1001", "60", "variable"])
def test_edges_are_frame_exact_at_the_start_and_after_an_hour(site, open_page, tmp_path, rate):
    path = tmp_path / "hour.mp4"
    timing = {"rate": "30000/1001", "variable": True} if rate == "variable" else {"rate": rate}
    times_s = numbered_video(path, seconds=3660, size=(WIDTH, HEIGHT), b_frames=2, **timing)
    project = site.project(roles={"labeller-1": "labeller"})
    # The smallest frame store there is: this test has no use for it.
    site.admin.api("PATCH", f"projects/{project['id']}/", {"fps": 1, "size": 32})
    site.wait_for_job(site.upload(project, path)["job"])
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
