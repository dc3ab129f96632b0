"""The lead's review page: one video, and the queue of disputes."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.axe import serious_violations
from tests.browser.editor import clips
from tests.browser.reviewing import JITTERED, TIE, Review, tie
from tests.site import LABELLERS

MARKUP = "<img src=x> & <b>bold</b>"


@pytest.fixture
def start(site, open_page):
    """`start(ballots, …)`: a project with one video for each list of four ballots."""
    return lambda *videos, **options: Review.start(site, open_page, videos, **options)


def test_ten_disputes_are_settled_with_ten_key_presses(start):
    # Three videos. Every edge has jitter, and the longest disputes come first.
    lengths_s = [[12, 9, 6, 3], [11, 8, 5], [10, 7, 4]]
    videos = [
        [
            [
                (15 * n + 1 + early / 1000, 15 * n + 1 + length_s + late / 1000, name)
                for n, length_s in enumerate(lengths)
            ]
            for early, late, name in [(0, 0, "F"), (30, 60, "F"), (70, 20, "LVG"), (0, 90, "LVG")]
        ]
        for lengths in lengths_s
    ]
    review = start(*videos, seconds=60).settle()
    for left in range(10, 0, -1):
        expect(review.left).to_have_text(f"{left} left")
        review.rule("4" if left % 2 else "3")
    review.all_settled()
    assert review.queue() == []
    # A class that does not lead at an edge loses a few dozen milliseconds there.
    assert len(review.table()) == 10
    assert {round((b - a) / 1000): name for a, b, name in review.table()} == {
        length_s: "F" if length_s % 2 else "LVG" for length_s in range(3, 13)
    }


def test_a_brief_edge_follows_only_where_the_choice_leads_and_is_undone_with_it(start):
    review = start(JITTERED).settle()
    expect(review.page.locator("#brief")).to_contain_text("120 ms of it is too short to judge")
    review.rule("4")
    expect(review.remark).to_have_text("Ruled F on 6 s, and nothing on 70 ms where F did not lead.")
    review.all_settled()
    assert review.rulings() == [(5000, 11_000, "F"), (11_000, 11_070, None)]
    review.press("Control+z")
    review.asks("0:05.000–0:11.070")
    assert (review.rulings(), review.queue()) == ([], [(5000, 11_070)])


def test_parts_with_other_leading_choices_are_ruled_one_by_one(start):
    fight, riot = [(2, 14, "F")], [(2, 9, "LVG"), (9, 14, "N")]
    review = start([fight, fight, riot, riot]).settle()
    expect(review.title).to_have_text("Dispute, 7 s, 1 of 2 parts")
    expect(review.page.locator("#classes .live b")).to_have_text(["LVG", "F"])
    review.rule("3")
    review.asks("0:09–0:14")
    expect(review.page.locator("#classes .live b")).to_have_text(["N", "F"])
    review.rule("0")
    review.all_settled()
    assert review.rulings() == [(2000, 9000, "LVG"), (9000, 14_000, None)]


def test_a_part_that_a_ruling_makes_a_sliver_is_not_asked_about(start):
    early, late = [(2, 10, "F")], [(3, 10, "LVG")]
    review = start([early, early, late, late]).settle()
    review.asks("0:03–0:10")
    review.rule("4")
    expect(review.remark).to_contain_text("The 1 s beside it is now a sliver")
    review.all_settled()
    assert review.table() == [(3000, 10_000, "F")]


def test_undo_goes_back_across_videos_with_the_reason(start):
    review = start(tie(2, 12), tie(2, 8), tie(2, 5)).settle()
    review.ready()
    review.press("w")
    review.page.keyboard.type("1 punch\n")
    review.rule("4")
    review.asks("0:02–0:08")
    review.rule("3")
    review.press("u")  # at once, while the ruling is on its way
    review.asks("0:02–0:08")
    review.press("u")
    review.asks("0:02–0:12")
    expect(review.reason).to_have_value("1 punch")
    expect(review.left).to_have_text("3 left")
    expect(review.history).to_contain_text("Undone by lead")
    review.rule("3")
    review.asks("0:02–0:08")
    assert review.table() == [(2000, 12_000, "LVG")]


def test_a_burst_of_keys_rules_only_on_what_was_shown(start):
    review = start(tie(2, 12), tie(2, 8)).settle()
    review.ready()
    # From inside the page, until the next dispute has been up for a second. Timers keep their
    # order on a busy machine, where the gap between two frames can be as long as a glance.
    review.page.evaluate(
        """async () => {
          const time = document.querySelector("#selection-time");
          for (let after = 0; after < 50; after += time.textContent === "0:02–0:08") {
            document.dispatchEvent(new KeyboardEvent("keydown", { key: "4", code: "Digit4" }));
            await new Promise((resume) => setTimeout(resume, 20));
          }
        }"""
    )
    review.asks("0:02–0:08")
    assert review.queue() == [(2000, 8000)]


def test_nothing_is_ruled_until_the_picture_comes(start):
    review = start(TIE)
    held = []
    review.page.route("**/play/", lambda route: held.append(route))
    review.settle()
    expect(review.selected).to_have_text("0:05–0:11")
    review.press("4")
    expect(review.remark).to_contain_text("Not ruled")
    review.page.unroute("**/play/")
    review.ready()
    assert review.rulings() == []


def test_what_is_passed_over_stays_and_filters_apply(start):
    review = start(tie(2, 12), tie(2, 8), tie(2, 15, "N", "LPG"))
    review.settle(f"?between={review.class_ids['F']}").asks("0:02–0:12")
    review.press("x")
    review.asks("0:02–0:08")
    expect(review.left).to_have_text("2 left · 1 passed over")
    review.rule("4")
    expect(review.page.locator("#finished")).to_contain_text("the 1 dispute that you passed over")
    review.button("Look again").click()
    review.asks("0:02–0:12")


def test_an_empty_queue_and_a_bad_filter_say_so(start):
    review = start().settle()
    expect(review.page.get_by_role("heading", name="Nothing to settle")).to_be_visible()
    review.settle("?max_samples=many")
    expect(review.page.locator("#finished")).to_contain_text("max_samples: Enter a whole number")


def test_edges_move_by_drag_and_by_key(start):
    review = start(TIE).settle()
    review.ready()
    review.press("k")  # the timeline follows a playing video, and could move under the mouse
    review.drag(5000, 4000)
    review.asks("0:04–0:11")
    review.press("k")
    review.go(10)
    review.press("o")
    review.asks("0:04–0:10")
    review.rule("4")
    review.all_settled()
    assert review.table() == [(4000, 10_000, "F")]


def test_a_second_lead_is_shown_the_first_ones_ruling_and_loses_nothing(start, site):
    review = start(TIE).settle()
    review.reason.fill("A riot")
    review.press("Enter")
    review.ready()
    theirs = {"start_ms": 5000, "end_ms": 11_000, "class_id": review.class_ids["F"]}
    site.admin.api("POST", f"videos/{review.video_id}/rulings/", {**theirs, "reason": "Two men"})
    review.rule("3")
    expect(review.problem).to_contain_text("admin ruled F")
    expect(review.history).to_contain_text("Two men")
    expect(review.reason).to_have_value("A riot")
    assert review.table() == [(5000, 11_000, "F")]
    review.rule("3")
    review.all_settled()
    assert review.table() == [(5000, 11_000, "LVG")]
    assert [each["reason"] for each in review.data()["rulings"]] == ["Two men", "A riot"]


def test_a_ruling_that_does_not_reach_the_server_can_be_given_again(start):
    review = start(TIE).settle()
    review.page.route("**/rulings/", lambda route: route.abort(), times=1)
    review.rule("4")
    expect(review.problem).to_contain_text("Not ruled. The server cannot be reached.")
    review.rule("4")
    review.all_settled()


def test_a_stale_ruling_is_kept_with_one_key_edges_and_all(start):
    review = start(JITTERED).settle()
    review.rule("4")
    review.all_settled()
    before = review.table()
    review.import_marks([[[(5, 12, "N")]]])
    assert len(review.queue()) == 2
    review.settle()
    expect(review.page.locator("#stale")).to_contain_text("Ruled F, but the ballots have changed")
    review.rule("Enter")
    review.all_settled()
    assert (review.table(), review.queue()) == (before, [])


def test_hidden_names_are_nowhere_and_lanes_follow_the_marks(start, site):
    fight, riot = [(5, 11, "F")], [(5, 11, "LVG")]
    review = start([fight, riot, riot, fight], [riot, fight, fight, riot])
    note = {"at_ms": 6000, "text": "Hard to see"}
    site.people["labeller-1"].api("POST", f"videos/{review.video_id}/notes/", note)
    review.visit()
    expect(review.lanes).to_have_text([*LABELLERS, "Vote", "Selected"])
    review.press("a")
    for video in review.project["videos"]:
        review.visit(video_id=video["id"]).ready()
        expect(review.lanes.first).to_have_text("Ballot 1")
        expect(review.history.locator(".chip")).to_have_text(["LVG", "LVG", "F", "F"])
        review.act("Send back")
        assert "labeller-" not in review.page.locator("main").inner_text()
        assert "labeller-" not in review.dialog.inner_html()


def test_a_row_of_the_table_loops_with_its_history_and_can_be_overruled(start):
    review = start([[(2, 4, "F")]] * 4)
    review.import_marks([[[(2, 4, "N")]]])
    review.visit("?start_ms=2000&end_ms=4000").asks("0:02–0:04")
    expect(review.page.locator(".transport.looping.playing")).to_be_visible()
    assert 2000 <= review.played_ms() < 4000
    first = review.history.locator("li").first
    expect(first.locator(".chip")).to_have_text(["N", "F"])
    expect(first).to_contain_text("Revision 1")
    review.reason.fill(MARKUP)
    review.press("Enter")
    review.rule("2")
    expect(first).to_contain_text(MARKUP)
    assert review.table() == [(2000, 4000, "LPG")]
    first.get_by_role("button", name="Undo").click()
    expect(first).to_contain_text("Undone by lead")
    assert review.table() == [(2000, 4000, "F")]


def test_a_lead_steers_a_video_from_its_page(start, site):
    review = start([[(2, 8, "F")]] * 4)
    labeller = site.people["labeller-2"]
    labeller.api("POST", f"videos/{review.video_id}/notes/", {"at_ms": 3000, "text": MARKUP})
    review.visit("?at_ms=3000").asks("0:02–0:08")
    stage = review.page.locator("#stage-tag")

    review.button("Answer").click()
    expect(review.dialog).to_contain_text(MARKUP)
    review.page.keyboard.type("It counts\n")
    expect(review.page.locator("#notes")).to_contain_text("lead: It counts")

    review.act("Make the stretch an example", confirm="Add the example")
    expect(review.page.locator("#guidelines .example")).to_have_count(1)
    examples = labeller.api("GET", f"projects/{review.project['id']}/")["examples"]
    assert review.named(examples) == [(2000, 8000, "F")]

    review.act("Make it gold", confirm="Make it gold")
    expect(review.lanes).to_have_text([*LABELLERS, "Reference", "Vote", "Selected"])
    assert review.named(review.data()["reference"]) == [(2000, 8000, "F")]
    review.act("Remove the reference", confirm="Remove it")
    expect(review.lanes).to_have_count(6)

    review.act("Ask for one more ballot")
    expect(stage).to_have_text("4 of 5 ballots")
    review.act("Close with fewer ballots")
    expect(stage).to_be_hidden()
    review.act("Exclude")
    expect(stage).to_have_text("Excluded")
    review.act("Include again")
    expect(stage).to_be_hidden()
    review.act("Mark as practice")
    expect(review.page.locator("#practice")).to_be_visible()
    assert review.table() == []
    review.act("Stop using as practice")
    expect(review.page.locator("#practice")).to_be_hidden()

    review.act("Send back")
    review.dialog.get_by_label("Which").select_option("labeller-2")
    review.page.get_by_label("What to look at again").fill("Check the end")
    review.dialog.get_by_role("button", name="Send back").click()
    expect(review.lanes.nth(3)).to_have_text("labeller-2 sent back")
    assert labeller.api("GET", f"videos/{review.video_id}/task/")["message"] == "Check the end"
    review.act("Send back")
    review.page.keyboard.type("Everyone\n")
    expect(stage).to_contain_text("0 of 4 ballots")


def test_labellers_look_at_the_practice_round_and_can_change_nothing(start, site, open_page):
    lead = start(TIE)
    lead.person.api("PATCH", f"videos/{lead.video_id}/flags/", {"practice": True})
    labeller = site.people["labeller-1"]
    review = Review(open_page(labeller), labeller, lead.project)
    writes = []
    review.page.on("request", lambda sent: sent.method != "GET" and writes.append(sent.url))
    review.visit().asks("0:05–0:11")
    expect(review.lanes).to_have_text([*LABELLERS, "Vote", "Selected"])
    review.press("4 0 u e k")
    review.drag(12_000, 13_000)
    review.asks("0:12–0:13")
    expect(review.reason).to_be_hidden()
    expect(review.button("This video")).to_be_hidden()
    assert writes == []


def test_hours_of_labels_with_no_footage_are_ruled_on_the_timeline(start):
    review = start()
    night = [[(60 * n, 60 * n + 60, "FN"[n % 2]) for n in range(480)] for _ in range(4)]
    night[0][400] = night[1][400] = (24_000, 24_060, "LVG")
    review.import_marks([night])
    review.settle().asks("6:40:00–6:41:00")
    expect(review.page.get_by_text("This video has no footage")).to_be_visible()
    review.press("Shift+ArrowRight*5 i")
    review.asks("6:40:05–6:41:00")
    review.rule("3")
    review.asks("6:40:00–6:40:05")
    review.rule("0")
    review.all_settled()
    assert (24_005_000, 24_060_000, "LVG") in review.table()


def test_a_video_that_waits_to_be_screened_says_so(start, site):
    review = start()
    site.admin.api("PATCH", f"projects/{review.project['id']}/", {"screening": True})
    video = site.upload(review.project, clips(site)[0])
    site.wait_for_job(video["job"])
    review.visit(video_id=video["id"])
    expect(review.page.locator("#stage-tag")).to_have_text("To be screened")


def test_blur_applies_to_the_picture(start):
    review = start(TIE, lead="blurring-lead").settle()
    review.ready()
    review.press("v")
    expect(review.page.locator("#stage video")).to_have_css("filter", re.compile("blur"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_serious_violation(start, scheme):
    review = start(JITTERED)
    review.page.emulate_media(color_scheme=scheme)
    review.settle().rule("4")
    review.all_settled()
    assert serious_violations(review.page) == []
    review.press("u")
    review.ready()
    assert serious_violations(review.page) == []
    review.act("Send back")
    assert serious_violations(review.page) == []
