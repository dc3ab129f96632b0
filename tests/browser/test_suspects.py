from playwright.sync_api import expect

from tests.browser.axe import serious_violations
from tests.videos import coloured_video

TRAINER_MS = 600_000


def test_a_real_run_finds_planted_mistakes_and_a_key_settles_each(site, open_page, tmp_path):
    # Red is N and the shorter blue is F, but one blue scene is unmarked.
    videos = [
        coloured_video(tmp_path / f"v{n}.mp4", *[(140 + 10 * n, 0, 0)] * 2, (0, 0, 140 + 10 * n))
        for n in range(10)
    ]
    project, admin = site.project(videos, roles={}), site.admin
    here = f"projects/{project['id']}/"
    rows = [f"v{n},0,4,N" for n in range(10)] + [f"v{n},4,6,F" for n in range(2, 10)]
    table = "\n".join(["video,start,end,class", *rows, "v0,4,6,F"])
    admin.api("POST", f"{here}import/", files={"file": ("table.csv", table)})
    site.wait_for_job(admin.api("POST", f"{here}builds/", {})["job"])
    run = admin.api("POST", f"{here}runs/", {})
    site.wait_for_job(run["job"])
    # Changed after the run, as a revised ballot might.
    table = "video,start,end,class\nv2,0,3.9,N\nv2,4,6,N"
    admin.api("POST", f"{here}import/", files={"file": ("table.csv", table)})

    page = open_page(admin)
    page.goto(f"/runs/{run['id']}/")
    page.get_by_role("link", name="Suspect labels").click()
    page.get_by_role("button", name="Check the labels").click()
    expect(page.get_by_role("link", name="Go through them")).to_be_visible(timeout=TRAINER_MS)
    assert serious_violations(page) == []
    queued = admin.api("GET", f"{here}suspects/")["results"]
    assert {(row["video"], row["start_ms"]) for row in queued} == {("v1", 4000), ("v2", 4000)}

    page.get_by_role("link", name="Go through them").click()
    expect(page.locator("#stale")).to_contain_text("the model gives F")
    page.keyboard.press("m")
    expect(page.locator(".timeline-names")).to_contain_text("Run 1")
    scores = f"videos/{queued[0]['video_id']}/scores/"
    site.wait_for_job(admin.api("GET", scores)["job"])
    slices = admin.api("GET", scores)["slices"]
    assert [slices[end]["class_id"] for end in (0, -1)] == [
        project["classes"][c]["id"] for c in (0, 3)
    ]
    page.keyboard.press("m")

    for row in queued:
        expect(page.locator("#video-name")).to_have_text(row["video"])
        expect(page.locator("#review[data-ready]")).to_be_attached()
        page.keyboard.press("4" if row["video"] == "v2" else "Enter")
    expect(page.get_by_role("heading", name="All settled")).to_be_visible()
    fights = admin.api("GET", f"{here}table/?class_id={project['classes'][3]['id']}")["results"]
    assert [row["video"] for row in fights] == [f"v{n}" for n in range(10) if n != 1]
