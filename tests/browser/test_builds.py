from io import BytesIO

from PIL import Image
from playwright.sync_api import expect

from tests.services import wait_for
from tests.videos import frame_number, numbered_video


def test_an_admin_previews_builds_plays_a_sample_and_deletes(site, open_page, tmp_path):
    paths = [tmp_path / f"{name}.mp4" for name in "ab"]
    for number, path in enumerate(paths):
        numbered_video(path, rate="10", seconds=6, size=(80, 64), first_number=7000 + 999 * number)
    project = site.project(paths, roles={})
    # Two counters look so alike that they may be taken for copies.
    site.admin.api("PUT", f"projects/{project['id']}/matches/", {"joined": False})
    page = open_page(site.admin)
    page.goto(f"/projects/{project['id']}/builds/")
    expect(page.locator("#preview")).to_contain_text("The table is empty")

    table = {"file": ("table.csv", b"video,start,end,class\na,1,5,F\nb,1,5,F\n")}
    site.admin.api("POST", f"projects/{project['id']}/import/", files=table)
    total = page.locator(".counts tbody tr").last.get_by_role("cell").nth(2)
    page.get_by_label("Seed").fill("1")
    expect(total).to_have_text("6")
    page.get_by_label("Stride in frames (S)").fill("5")
    expect(total).to_have_text("10")
    page.get_by_role("button", name="Build").click()
    expect(page.get_by_role("link", name="Train", exact=True)).to_be_visible()

    sample = page.get_by_label("A sample of a").first
    expect(sample).to_have_js_property("readyState", 4)
    # A busy browser paints the picture some time after it has it. Until then it reads as 0.
    shown = wait_for(lambda: frame_number(Image.open(BytesIO(sample.screenshot()))), "a picture")
    assert shown == 7010
    expect(sample).to_have_js_property("duration", 2)
    sample.hover()
    expect(sample).to_have_js_property("paused", False)
    page.get_by_role("heading", name="Samples").hover()
    expect(sample).to_have_js_property("paused", True)
    page.get_by_role("button", name="Play all").click()
    expect(sample).to_have_js_property("paused", False)

    page.get_by_text("Delete this build").click()
    page.get_by_role("button", name="Delete Build 1").click()
    expect(page.get_by_role("status")).to_have_text("Build 1 is deleted.")
