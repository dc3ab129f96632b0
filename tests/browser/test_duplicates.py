from playwright.sync_api import expect

from tests.browser.links import follow
from tests.scenes import shot, write


def test_a_lead_watches_a_match_and_undoes_and_redoes_it(site, open_page, tmp_path):
    street = shot(1, 6, action=1, size=64)
    files = [
        write(tmp_path / "street.mp4", street),
        write(tmp_path / "best-of.mp4", shot(2, 1, 1, 64), street[30:45], shot(3, 3, 1, 64)),
    ]
    project = site.project(files)
    page = open_page(site.people["lead"])
    page.goto(f"/projects/{project['id']}/videos/")
    follow(page.get_by_role("link", name="Duplicates"))

    page.get_by_role("button", name="Play both").click()
    for name, start_s in (("street", 3), ("best-of", 1)):
        player = page.get_by_label(name, exact=True)
        expect(player).not_to_have_js_property("played.length", 0)
        expect(player).to_have_js_property("paused", True)
        first_s, last_s = player.evaluate("video => [video.played.start(0), video.currentTime]")
        assert first_s == start_s
        assert last_s >= start_s + 1.5

    page.get_by_role("button", name="Keep apart").click()
    expect(page.get_by_role("status")).to_contain_text("now in different groups")
    page.get_by_label("State").select_option("undone")
    page.get_by_role("button", name="Filter").click()
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("status")).to_contain_text("now in the group street")
