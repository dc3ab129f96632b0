"""A study unlike the paper's: two labellers, twelve classes, events of 400 ms in long videos."""

import ffmpeg
from playwright.sync_api import expect

from clipjury.media import command
from tests.browser.editor import Editor
from tests.browser.links import go
from tests.browser.reviewing import Review

CLASSES = [f"Gesture {letter}" for letter in "ABCDEFGHIJKL"]
CODES = [*"12345678", "9 0", "9 1", "9 2", "9 3"]
SAMPLING = {"Sample length": 200, "Most samples": 1, "every nth frame": 1, "Frame size": 32}
LENGTH_MS, FROM_MS = 600_000, 300_000
TRAINER_MS = 600_000

# (first frame, end frame, class) at 10 fps: one event of each class, a second apart.
AGREED = [(0, 4, 0), (10, 15, 1), *((10 * n, 10 * n + 4, n) for n in range(2, 12))]
# A frame late, then two events where the other saw one, then another class.
DIFFERING = [(1, 4, 0), (10, 12, 1), (13, 15, 1), (20, 24, 11), *AGREED[3:]]


def recording(path, colour):
    source = ffmpeg.input(f"color={colour}:s=64x36:r=10:d={LENGTH_MS // 1000}", f="lavfi")
    with command.running(command.write(path, source, vcodec="libx264", preset="ultrafast")):
        return path


def label(editor, events):
    editor.press("PageDown*5")
    at = 0
    for first, end, number in events:
        code = CODES[number]
        editor.press(f"ArrowRight*{first - at} {code} ArrowRight*{end - first} {code}")
        at = end


def test_two_labellers_go_from_brief_events_to_a_trained_model(site, open_page, tmp_path):
    names = ["labeller-1", "labeller-2"]
    project = site.project(roles=dict.fromkeys(names, "labeller"), classes=CLASSES, labellers=2)
    lead = Review(open_page(site.admin), site.admin, project)
    page = lead.page

    page.goto(f"/projects/{project['id']}/settings/")
    for field, value in SAMPLING.items():
        page.get_by_label(field).fill(str(value))
    lead.button("Save the settings").click()
    go(page, "Videos")
    files = [recording(tmp_path / f"{colour}.mp4", colour) for colour in ("red", "blue")]
    page.get_by_label("Video files").set_input_files(files)
    expect(page.locator("tbody tr", has_text="Being labelled")).to_have_count(2)

    for name, ballots in zip(names, [(AGREED, AGREED), (DIFFERING, AGREED)], strict=True):
        editor = Editor(open_page(site.people[name]), site.people[name], project)
        for events in ballots:
            editor.open_next()
            expect(editor.page.locator("#video-name")).to_have_text(f"Video {editor.video_id}")
            assert editor.in_view() == [0, LENGTH_MS]
            label(editor, events)
            start_ms, end_ms = editor.in_view()
            assert FROM_MS - 20_000 < start_ms < end_ms < FROM_MS + 40_000
            editor.press("f")
            assert editor.in_view() == [0, LENGTH_MS]
            editor.press("f")
            assert editor.in_view()[0] > FROM_MS - 20_000
            editor.submit_anyway()
            expect(editor.page.locator("a.previous:visible")).to_be_visible()

    go(page, "Disputes")
    expect(page.get_by_text("2 in the queue")).to_be_visible()
    page.get_by_role("link", name="Short gaps").click()
    lead.button("Join across 1 gap").click()
    page.get_by_role("link", name="Settle these").click()
    lead.asks("5:02.000–5:02.400")
    lead.rule("9 3")
    lead.all_settled()
    table = [
        (start_ms - FROM_MS, end_ms - FROM_MS, name) for start_ms, end_ms, name in lead.table()
    ]
    agreed = [(100 * first, 100 * end, CLASSES[number]) for first, end, number in AGREED]
    assert table[:3] == [(100, 400, CLASSES[0]), agreed[1], (2000, 2400, CLASSES[11])]
    assert table[3:] == agreed[3:] + agreed

    go(page, "Builds")
    page.get_by_role("button", name="Build", exact=True).click()
    page.get_by_role("link", name="Train", exact=True).click()
    page.get_by_role("button", name="Train", exact=True).click()
    matrix = page.get_by_label("Instance confusion matrix").first
    expect(matrix).to_be_visible(timeout=TRAINER_MS)
    expect(matrix).to_contain_text(CLASSES[11])
