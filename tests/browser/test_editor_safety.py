"""Nothing is lost."""

import pytest
from playwright.sync_api import expect

from tests.browser.editor import Editor, clips, start
from tests.site import PASSWORD

FIGHT, CROWD = (2000, 5000, "F"), (8000, 9000, "LPG")


@pytest.fixture
def editor(site, open_page):
    return start(site, open_page)


def lose_the_answer(route):
    route.fetch()
    route.abort()


def test_a_reload_keeps_marks_that_never_reached_the_server_and_the_open_one(editor):
    editor.page.route("**/draft/", lambda route: route.abort())
    editor.mark(2, 5, "4")
    editor.press("Shift+ArrowRight*3 2 Shift+ArrowRight")
    editor.reload()
    assert editor.task()["marks"] == []
    editor.rests_at(9000)
    editor.page.unroute("**/draft/")
    editor.press("2")
    assert editor.saved() == [FIGHT, CROWD]
    assert editor.page.evaluate("localStorage.length") == 0


def test_another_browser_resumes_the_draft_where_watching_stopped(editor, open_page):
    editor.press("ArrowRight*2 Shift+ArrowRight 4 ArrowRight*7 4")
    editor.saved()
    editor.page.close()
    elsewhere = Editor(open_page(editor.person), editor.person, editor.project).open_next()
    elsewhere.rests_at(1900)
    assert elsewhere.listed() == [("0:01.200", "0:01.900", "F")]


def test_work_goes_on_without_a_connection_and_is_saved_when_it_returns(editor):
    editor.page.context.set_offline(True)
    editor.mark(2, 5, "4")
    expect(editor.page.locator("#save-state")).to_have_text("Not saved")
    expect(editor.problem).to_contain_text("kept in this browser")
    editor.submit_anyway()
    expect(editor.problem).to_contain_text("Not submitted")
    editor.mark(8, 9, "2")
    editor.page.context.set_offline(False)
    assert editor.saved() == [FIGHT, CROWD]
    assert not editor.task()["submitted"]
    editor.submit_anyway()
    editor.finished()


def test_a_server_restart_loses_nothing(site, editor):
    editor.mark(2, 5, "4")
    editor.saved()
    site.stop()
    try:
        editor.mark(8, 9, "2")
        expect(editor.problem).to_contain_text("cannot be reached")
    finally:
        site.start()
    assert editor.saved() == [FIGHT, CROWD]
    expect(editor.problem).to_be_hidden()


@pytest.mark.parametrize("where", ["new tab", "same tab"])
def test_an_expired_login_keeps_the_work(editor, where):
    editor.page.context.clear_cookies(name="sessionid")
    editor.mark(2, 5, "4")
    expect(editor.problem).to_contain_text("Your login has expired")
    if where == "new tab":
        with editor.page.expect_popup() as popup:
            editor.problem.get_by_role("link", name="Log in").click()
        login = popup.value
    else:
        login = editor.page
        login.reload()
    login.get_by_label("Username").fill(editor.person.name)
    login.get_by_label("Password").fill(PASSWORD)
    with login.expect_navigation():
        login.get_by_role("button", name="Log in").click()
    editor.page.bring_to_front()
    editor.ready(editor.video_id)
    assert editor.saved() == [FIGHT]


def test_a_tab_left_open_does_not_save_into_the_next_persons_draft(site, open_page):
    project = site.project(clips(site))
    first, second = (site.people[f"labeller-{number}"] for number in (1, 2))
    editor = Editor(open_page(first), first, project).open_next()
    second.api("POST", f"projects/{project['id']}/next/", {})
    login = {"name": "sessionid", "value": second.http.cookies["sessionid"], "url": site.url}
    editor.page.context.add_cookies([login])
    editor.mark(2, 5, "4")
    expect(editor.problem).to_contain_text("Your login has expired")
    assert second.api("GET", f"videos/{editor.video_id}/task/")["marks"] == []


@pytest.mark.parametrize(("answer", "kept"), [("Keep this", CROWD), ("Use the other", FIGHT)])
def test_two_tabs_never_overwrite_each_other_unasked(editor, answer, kept):
    second = editor.another_tab()
    editor.mark(2, 5, "4")
    editor.saved()
    second.mark(8, 9, "2")
    expect(second.dialog).to_contain_text("This tab has 1 mark (1 s). The other saved 1 mark (3 s)")
    second.press("Enter Space Escape")
    expect(second.dialog).to_be_visible()
    assert editor.saved() == [FIGHT]
    second.button(answer).click()
    assert second.saved() == [kept]


def test_a_stale_tab_does_not_submit_over_newer_marks(editor):
    second = editor.another_tab()
    editor.mark(2, 5, "4")
    editor.saved()
    second.submit_anyway()
    expect(second.remark).to_contain_text("saved by another tab")
    assert second.listed() == [("0:02.000", "0:05.000", "F")]
    assert second.saved() == [FIGHT]
    assert not second.task()["submitted"]


def test_a_save_whose_answer_was_lost_is_not_taken_for_another_tab(editor):
    editor.page.route("**/draft/", lose_the_answer)
    editor.mark(2, 5, "4")
    expect(editor.problem).to_be_visible()
    editor.page.route("**/draft/", lambda route: route.abort())
    editor.mark(8, 9, "2")
    editor.page.unroute_all(behavior="ignoreErrors")
    assert editor.saved() == [FIGHT, CROWD]


def test_a_repeated_submit_stores_one_ballot_and_leaves_the_next_video_alone(site, open_page):
    editor = start(site, open_page, clips(site, count=2))
    editor.page.route("**/ballot/", lose_the_answer, times=1)
    editor.mark(2, 5, "4")
    editor.submit_anyway()
    expect(editor.problem).to_contain_text("Not submitted")
    editor.press("Enter")
    for _ in range(20):  # held down
        editor.page.keyboard.down("Enter")
    editor.page.keyboard.up("Enter")
    following = editor.project["videos"][1]["id"]
    expect(editor.stage).to_have_attribute("data-picture", str(following))
    [ballot] = editor.review(site)["ballots"]
    assert [editor.named(each["marks"]) for each in ballot["revisions"]] == [[FIGHT]]
    assert not editor.ready(following).task()["submitted"]


@pytest.mark.parametrize("part", ["play", "frame-times"])
def test_a_video_that_fails_to_load_says_so_and_can_be_tried_again(editor, part):
    editor.page.route(f"**/{part}/", lambda route: route.abort())
    editor.page.reload()
    expect(editor.stage).to_contain_text("could not be loaded", use_inner_text=True)
    editor.page.unroute_all()
    editor.button("Try again").click()
    editor.ready(editor.video_id).mark(2, 5, "4")
    editor.rests_at(5000)
    assert editor.saved() == [FIGHT]
