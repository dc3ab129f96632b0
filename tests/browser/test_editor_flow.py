import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_violations
from tests.browser.editor import Editor, clips, start

MARKUP = "<img src=x> & <b>bold</b>"


@pytest.fixture
def editor(site, open_page):
    return start(site, open_page, clips(site, count=2))


def second_video(editor):
    return editor.project["videos"][1]["id"]


def notes(site, editor):
    return site.admin.api("GET", f"projects/{editor.project['id']}/notes/")["results"]


def test_enter_opens_the_preloaded_video_on_plain_http_from_another_host(site, open_page):
    project = site.project(clips(site, count=2), {"labeller-1": "labeller"})
    first, second = (video["id"] for video in project["videos"])
    person = site.people["labeller-1"]
    editor = Editor(open_page(person, f"http://labelling.test:{site.port}"), person, project)
    page = editor.page
    page.goto(f"/projects/{project['id']}/")
    editor.button("Label next").click()
    editor.ready(first).mark(2, 5, "4")
    assert not page.evaluate("isSecureContext")
    assert page.evaluate("document.documentElement.scrollHeight") == 720
    expect(page.locator("#progress-text")).to_have_text("0 done · 2 left")
    expect(page.locator("video.standby")).to_have_js_property("readyState", 4)

    page.route("**/next/", lambda route: route.abort())
    page.route("**/play/", lambda route: route.abort())
    editor.submit_anyway()
    editor.ready(second)
    expect(page).to_have_url(f"/videos/{second}/label/")
    expect(page.locator("#progress-text")).to_have_text("1 done · 1 left")
    assert editor.listed() == []

    editor.submit_anyway()
    expect(page.get_by_role("heading", name="The next video did not come")).to_be_visible()
    page.unroute_all()
    editor.button("Look again").click()
    editor.finished()


def test_submitting_asks_about_unwatched_and_unmarked_time(editor):
    editor.press("4 ArrowRight*10 4 ArrowRight*5 Enter")
    expect(editor.dialog).to_contain_text("You have watched only 1.5 s of 20 s.")
    expect(editor.dialog).to_contain_text("19 s of 20 s is unmarked")
    editor.press("Escape Home Enter g")
    editor.rests_at(1500)
    assert not editor.task()["submitted"]
    editor.press("Enter b")
    expect(editor.stage).to_have_attribute("data-picture", str(second_video(editor)))
    assert editor.task()["submitted"]
    assert editor.named(editor.task()["marks"]) == [(0, 1000, "F"), (1000, 1500, "N")]


def test_nothing_to_mark_is_an_empty_ballot(site, editor):
    editor.button("Nothing to mark").click()
    expect(editor.dialog).to_contain_text("Nothing to mark?")
    editor.press("Enter")
    expect(editor.stage).to_have_attribute("data-picture", str(second_video(editor)))
    assert [ballot["marks"] for ballot in editor.review(site)["ballots"]] == [[]]


def test_a_note_and_a_skip_reach_the_lead(site, editor):
    editor.press("Shift+ArrowRight*3 n")
    editor.page.keyboard.type("1 or 4? x\n")
    expect(editor.remark).to_contain_text("gone to the lead")
    assert editor.listed() == []
    editor.press("x 3 Enter")
    editor.ready(second_video(editor))
    sent = {(note["at_ms"], note["text"], note["skip_reason"]) for note in notes(site, editor)}
    assert sent == {(3000, "1 or 4? x", ""), (0, "", "distressing")}


def test_a_ballot_is_revised_and_sent_back_with_its_history_kept(site, editor):
    first = editor.video_id
    editor.mark(2, 5, "4")
    editor.submit_anyway()
    editor.ready(second_video(editor))
    editor.page.get_by_role("link", name="Revise the last one").click()
    editor.ready(first).press("ArrowDown c 3")
    expect(editor.page.locator("#revising")).to_be_visible()
    editor.submit_anyway()
    expect(editor.stage).to_have_attribute("data-picture", str(second_video(editor)))
    [ballot] = editor.review(site)["ballots"]
    revisions = {each["number"]: editor.named(each["marks"]) for each in ballot["revisions"]}
    assert revisions == {1: [(2000, 5000, "F")], 2: [(2000, 5000, "LVG")]}

    site.admin.api("POST", f"videos/{first}/send-back/", {"message": MARKUP})
    editor.open(first)
    expect(editor.page.locator("#lead-message")).to_have_text(f"From the lead: {MARKUP}")


def test_a_labeller_whose_place_has_gone_is_told_and_the_ballot_is_kept(site, open_page):
    project = site.project(clips(site, count=2))
    slow, quick = (site.people[f"labeller-{number}"] for number in (1, 2))
    editor = Editor(open_page(slow), slow, project).open_next()
    assert (
        quick.api("POST", f"projects/{project['id']}/next/", {})["video"]["id"] == editor.video_id
    )
    quick.api("POST", f"videos/{editor.video_id}/ballot/", {"marks": []})
    site.admin.api("POST", f"videos/{editor.video_id}/close/")
    editor.mark(2, 5, "4")
    expect(editor.page.locator("#no-place")).to_be_visible()
    editor.submit_anyway()
    expect(editor.remark).to_contain_text("kept, but not counted")
    [late] = [ballot for ballot in editor.review(site)["ballots"] if not ballot["counts"]]
    assert editor.named(late["marks"]) == [(2000, 5000, "F")]


def test_a_ballot_is_read_only_once_the_others_have_been_seen(site, open_page):
    project = site.project(clips(site), {"lead": "lead"}, labellers=1)
    lead = site.people["lead"]
    lead.api("PUT", f"projects/{project['id']}/opt-in/", {"labels": True})
    editor = Editor(open_page(lead), lead, project).open_next()
    editor.mark(2, 5, "4")
    editor.submit_anyway()
    editor.finished()
    lead.api("GET", f"videos/{editor.video_id}/review/")
    editor.reload()
    expect(editor.page.locator("#locked")).to_be_visible()
    expect(editor.button("Submit")).to_be_disabled()
    editor.press("ArrowDown Delete Shift+Digit1 Enter")
    editor.drag(8000, 9000)
    assert editor.listed() == [("0:02.000", "0:05.000", "F")]


def test_changed_guidelines_come_first_and_examples_are_one_key_away(site, editor):
    project, first, fight = editor.project, editor.video_id, editor.class_ids["F"]
    editor.submit_anyway()
    editor.ready(second_video(editor))
    example = {"start_ms": 1000, "end_ms": 1500, "class_id": fight}
    site.admin.api("POST", f"videos/{first}/examples/", example)
    guideline = project["guideline"]
    guideline["classes"][str(fight)] = MARKUP
    site.admin.api("PUT", f"projects/{project['id']}/guideline/", guideline)

    editor.reload()
    expect(editor.dialog).to_contain_text(f"{MARKUP}Before: A few people")
    with editor.page.expect_response("**/guideline/read/"):
        editor.press("Enter")
    assert editor.task()["guideline_changes"] == []
    editor.press("g")
    expect(editor.page.locator("#guidelines")).to_contain_text(MARKUP)
    clip = editor.page.locator(".example video")
    clip.scroll_into_view_if_needed()
    clip.evaluate("""async (video) => {
      for (const _ of [1, 2, 3]) await new Promise((seeked) => (video.onseeked = seeked));
    }""")
    assert clip.evaluate("(video) => video.played.start(0)") == pytest.approx(1, abs=0.01)


def test_sound_is_off_and_blur_and_greyscale_cover_every_picture(site, open_page):
    editor = start(site, open_page, name="wary-labeller")
    video = editor.page.locator("#stage video")
    expect(video).to_have_js_property("muted", True)
    editor.press("v")
    editor.button("Settings").click()
    editor.page.get_by_label("greyscale").check()
    with editor.page.expect_response(lambda sent: "sound" in (sent.request.post_data or "")):
        editor.page.get_by_label("Play sound").check()
    for _ in ("at once", "after a reload"):
        pictures = editor.page.locator("video, .timeline-film canvas, .timeline-preview canvas")
        filters = pictures.evaluate_all("(all) => all.map((it) => getComputedStyle(it).filter)")
        assert ["blur" in each and "grayscale" in each for each in filters] == [True] * 3
        expect(video).to_have_js_property("muted", False)
        editor.reload()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation(editor, scheme):
    editor.page.emulate_media(color_scheme=scheme)
    editor.mark(2, 3, "4")
    editor.saved()
    for keys in ("g 1", "Escape Escape ?", "Escape x", "Escape Enter"):
        editor.press(keys)
        editor.drawn()
        assert not serious_violations(editor.page), keys
