import pytest
from playwright.sync_api import expect

from tests.browser.editor import clips, start

FILMSTRIP_Y_PX = 44


@pytest.fixture
def editor(site, open_page):
    return start(site, open_page)


def test_a_playing_video_is_labelled_by_mouse_alone(site, open_page):
    editor = start(site, open_page, clips(site, seconds=120))
    editor.button("Play").click()
    for name in ("Fighting", "Fighting", "peaceful", "violent", "violent"):
        editor.play_on(200)
        editor.button(name).click()
    editor.button("Submit").click()
    editor.dialog.get_by_role("button", name="Submit Enter").click()
    editor.finished()
    [ballot] = editor.review(site)["ballots"]
    fight, peaceful, violent = editor.named(ballot["marks"])
    assert [fight[2], peaceful[2], violent[2]] == ["F", "LPG", "LVG"]
    assert 0 < fight[0] < fight[1] < peaceful[0] < peaceful[1] == violent[0] < violent[1]


def test_drags_create_move_and_resize_marks_and_trim_their_neighbours(editor):
    editor.button("Fighting").click()
    editor.drag(5000, 2000)
    editor.button("peaceful").click()
    editor.drag(8000, 12_000)
    assert editor.saved() == [(2000, 5000, "F"), (8000, 12_000, "LPG")]
    editor.drag(10_000, 11_000)
    editor.drag(5000, 10_000)
    assert editor.saved() == [(2000, 10_000, "F"), (10_000, 13_000, "LPG")]
    editor.page.keyboard.down("Shift")
    editor.drag(4000, 6000)
    editor.page.keyboard.up("Shift")
    assert editor.saved()[:3] == [(2000, 4000, "F"), (4000, 6000, "LPG"), (6000, 10_000, "F")]
    editor.button("Undo").click()
    assert editor.saved() == [(2000, 10_000, "F"), (10_000, 13_000, "LPG")]


def test_an_edge_snaps_to_its_neighbour_unless_alt_is_held(editor):
    editor.mark(10, 12, "4")
    editor.drag(2000, 9920)
    assert editor.saved()[0] == (2000, 10_000, "F")
    editor.press("Control+z")
    editor.page.keyboard.down("Alt")
    editor.drag(2000, 9920)
    assert editor.saved()[0] == (2000, 9900, "F")


def test_the_picture_follows_a_dragged_edge_and_escape_cancels(editor):
    editor.mark(2, 5, "4")
    editor.drag(5000, 7300, release=False)
    editor.rests_at(7300)
    assert editor.listed() == [("0:02.000", "0:07.300", "F")]
    editor.press("Escape")
    editor.page.mouse.up()
    assert editor.listed() == [("0:02.000", "0:05.000", "F")]


def test_times_are_typed_in_the_list_where_keys_do_not_fire(editor):
    editor.mark(2, 5, "4")
    end = editor.page.get_by_label("End of mark 1")
    for text, why in (("soon", "is not a time"), ("1", "must end after"), ("21", "ends at 0:20")):
        end.fill(text)
        end.press("Enter")
        expect(editor.remark).to_contain_text(why)
        expect(end).to_have_value("0:05.000")
    end.focus()
    editor.page.keyboard.type("0:12,34\n")
    editor.page.get_by_label("Class of mark 1").select_option(label="LVG")
    assert editor.saved() == [(2000, 12_300, "LVG")]
    editor.button("Delete mark 1").click()
    assert editor.saved() == []


def test_the_timeline_opens_whole_previews_scrubs_and_zooms_to_frames(editor):
    assert editor.in_view() == [0, 20_000]
    editor.page.mouse.move(*editor.point(7050, FILMSTRIP_Y_PX))
    expect(editor.page.locator(".timeline-preview")).to_have_text("0:07.000")
    expect(editor.page.locator(".timeline-preview canvas")).to_be_visible()
    editor.page.mouse.click(*editor.point(10_050, FILMSTRIP_Y_PX))
    editor.rests_at(10_000)
    editor.page.mouse.wheel(0, -200)
    expect(editor.timeline).to_contain_class("zoomed")
    editor.press("z*8")
    start_ms, end_ms = editor.in_view()
    assert start_ms < 10_000 < end_ms == pytest.approx(start_ms + 12 * 100)
    editor.press("End")
    assert editor.in_view()[1] == 20_000
    editor.press("f")
    assert editor.in_view() == [0, 20_000]
