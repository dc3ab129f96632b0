import pytest
from playwright.sync_api import expect

from tests.browser.editor import clips, start
from tests.services import wait_for

# Notes the time of the frame on screen at each press of a digit.
WITNESS = """() => {
  const video = document.querySelector("#stage video:not(.standby)");
  let shown_ms = 0;
  const follow = (_, frame) => {
    shown_ms = Math.round(frame.mediaTime * 1000);
    video.requestVideoFrameCallback(follow);
  };
  video.requestVideoFrameCallback(follow);
  window.pressed = [];
  addEventListener("keydown", ({ key }) => /\\d/.test(key) && pressed.push(shown_ms));
}"""


@pytest.fixture
def editor(site, open_page):
    return start(site, open_page)


def press_while_playing(editor, keys, every_ms):
    editor.page.evaluate(WITNESS)
    editor.press("Space")
    for key in keys:
        editor.play_on(every_ms)
        editor.press(key)
    editor.press("Space")
    return editor.page.evaluate("pressed")


def test_a_playing_video_takes_two_keys_a_mark_and_one_where_marks_touch(site, open_page):
    editor = start(site, open_page, clips(site, seconds=120))
    a, b, c, d, e = press_while_playing(editor, "44233", every_ms=300)
    editor.submit_anyway()
    editor.finished()
    [ballot] = editor.review(site)["ballots"]
    assert editor.named(ballot["marks"]) == [(a, b, "F"), (c, d, "LPG"), (d, e, "LVG")]


def test_the_reaction_delay_shifts_only_marks_made_in_playback(site, open_page):
    editor = start(site, open_page, clips(site, seconds=120), name="slow-labeller")
    editor.button("Settings").click()
    editor.page.get_by_label("Reaction delay").fill("300")
    editor.press("Enter Escape Escape Shift+ArrowUp*2")
    a, b = press_while_playing(editor, "44", every_ms=800)
    editor.press("End Shift+ArrowLeft 1 ArrowRight 1")
    assert editor.saved() == [(a - 600, b - 600, "F"), (119_000, 119_100, "N")]  # at 2×
    wait_for(lambda: editor.person.api("GET", "me/")["reaction_ms"] == 300, "the setting")


def test_an_open_mark_ends_with_the_video(editor):
    editor.press("End Shift+ArrowLeft 4 Space")
    editor.rests_at(20_000)
    assert editor.saved() == [(19_000, 20_000, "F")]


def test_short_clips_take_one_key_and_enter_and_play_by_themselves(site, open_page):
    editor = start(site, open_page, clips(site, count=2, seconds=2))
    first, second = editor.project["videos"]
    editor.press("Space")
    editor.rests_at(2000)
    editor.press("4 Enter")
    editor.ready(second["id"]).rests_at(2000)
    editor.press("2 1 Enter")
    editor.finished()
    for video, name in ((first, "F"), (second, "N")):
        marks = editor.person.api("GET", f"videos/{video['id']}/task/")["marks"]
        assert editor.named(marks) == [(0, 2000, name)]


def test_shift_marks_the_whole_video_and_a_new_mark_trims_what_it_covers(editor):
    editor.press("Shift+Digit1")
    editor.mark(5, 8, "4")
    assert editor.saved() == [(0, 5000, "N"), (5000, 8000, "F"), (8000, 20_000, "N")]


def test_marks_are_trimmed_split_joined_changed_and_deleted_with_undo(editor):
    editor.mark(2, 6, "4")
    steps = [
        ("ArrowUp ArrowRight*3 i", [(2300, 6000, "F")]),
        ("ArrowDown Shift+ArrowRight o", [(2300, 7000, "F")]),
        ("Shift+ArrowLeft*2 s", [(2300, 5000, "F"), (5000, 7000, "F")]),
        ("m", [(2300, 7000, "F")]),
        ("c 2", [(2300, 7000, "LPG")]),
        ("Delete", []),
        ("Control+z*3", [(2300, 5000, "F"), (5000, 7000, "F")]),
        ("Control+Shift+z", [(2300, 7000, "F")]),
        ("End Shift+ArrowLeft i End o", [(2300, 7000, "F"), (19_000, 20_000, "LPG")]),
    ]
    for keys, marks in steps:
        editor.press(keys)
        assert editor.saved() == marks, keys


def test_the_arrows_jump_between_edges(editor):
    editor.mark(2, 4, "1")
    editor.mark(4, 9, "2")
    editor.press("Home")
    for edge_ms in (2000, 4000, 9000, 20_000):
        editor.press("ArrowDown")
        editor.rests_at(edge_ms)
    editor.press("ArrowUp*2 Delete")
    assert editor.saved() == [(2000, 4000, "N")]


def test_j_k_and_l_shuttle_and_speed_runs_from_a_quarter_to_four(site, open_page):
    editor = start(site, open_page, clips(site, seconds=120))
    speed, video = editor.page.locator(".transport-speed"), editor.page.locator("#stage video")
    editor.press("l l l l")
    expect(video).to_have_js_property("playbackRate", 4)
    editor.press("k End j j")
    expect(speed).to_have_text("−2×")
    wait_for(lambda: editor.played_ms() < 119_500, "playing backwards")
    editor.press("k Shift+ArrowDown*9")
    expect(speed).to_have_text("0.25×")
    editor.press("Shift+ArrowUp*9")
    expect(speed).to_have_text("4×")


@pytest.mark.parametrize("from_s", [2, 19])
def test_a_mark_loops(editor, from_s):
    editor.mark(from_s, from_s + 1, "4")
    editor.page.evaluate("""() => {
      window.seeks = [];
      const video = document.querySelector("#stage video");
      video.addEventListener("seeked", () => video.paused || seeks.push(video.currentTime));
    }""")
    editor.resting_ms()
    editor.press("Shift+ArrowUp*2 r")
    wait_for(lambda: editor.page.evaluate("seeks.length") >= 3, "two rounds")
    editor.press("r")
    assert from_s * 1000 <= editor.resting_ms() < from_s * 1000 + 1000


def test_one_key_fills_only_the_watched_unmarked_time(editor):
    editor.press("ArrowRight*3 4 ArrowRight*2 4 ArrowRight*4 Shift+ArrowRight ArrowRight b")
    assert editor.saved() == [(0, 300, "N"), (300, 500, "F"), (500, 900, "N"), (1900, 2000, "N")]
    expect(editor.page.locator("#unmarked")).to_have_text("19 s unmarked")


def test_a_mark_too_short_for_a_sample_says_so(editor):
    editor.mark(1, 2, "4")
    editor.mark(5, 7, "4")
    expect(editor.page.locator("#marks .length")).to_have_text(["too short", "2 s"])
    expect(editor.page.get_by_text("1 mark is too short for a sample (2 s).")).to_be_visible()


def test_keys_work_on_french_and_russian_layouts(editor):
    keyboard = editor.page.context.new_cdp_session(editor.page)

    def press(key, code):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})

    press("é", "Digit2")
    editor.press("Shift+ArrowRight*2")
    press("é", "Digit2")
    editor.press("Shift+ArrowRight")
    press("щ", "KeyO")
    assert editor.saved() == [(0, 3000, "LPG")]


def test_forty_classes_are_all_in_sight_and_two_digits_away(site, open_page):
    editor = start(site, open_page, classes=[f"Class {number}" for number in range(1, 41)])
    expect(editor.button("Class 40")).to_be_in_viewport(ratio=1)
    editor.press("9 Shift+ArrowRight 7 Escape")  # codes left unfinished
    editor.press("9 4 Shift+ArrowRight 5 Shift+ArrowRight 6 0 Shift+ArrowRight 6 0")
    assert editor.saved() == [
        (1000, 2000, "Class 40"),
        (2000, 3000, "Class 5"),
        (3000, 4000, "Class 6"),
    ]
