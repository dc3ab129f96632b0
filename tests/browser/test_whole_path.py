"""From an empty server to the paper's tables 2 to 5, with six accounts and only the pages."""

import csv
import re

from playwright.sync_api import expect

from tests.browser.axe import serious_violations
from tests.browser.links import go
from tests.site import LABELLERS, PASSWORD, Site
from tests.videos import coloured_video

TRAINER_MS = 600_000
CLASSES = ("N", "LPG", "LVG", "F")


def write_scenes(path, shade):
    """Red, blue, green and the same green again, which no model can tell apart."""
    return coloured_video(path, (shade, 0, 0), (0, 0, shade), *[(0, shade, 0)] * 2)


def join(page, link, name=None):
    page.goto(link)
    if name:
        page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Log out")).to_be_visible()
    return page


def label(page, video_id, class_keys):
    expect(page.locator("#stage")).to_have_attribute("data-picture", str(video_id))
    expect(page.locator("#stage")).to_have_attribute("data-frame-ms", re.compile(r"\d"))
    expect(page.locator("#marks li")).to_have_count(0)  # nobody else's
    for key in class_keys:
        for each in (key, "Shift+ArrowRight", "Shift+ArrowRight"):
            page.keyboard.press(each)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_be_visible()  # it was stepped through, not watched
    page.keyboard.press("Enter")


def download_table(page, number=None):
    if number:
        choice = page.get_by_label("Table", exact=True).first
        option = choice.get_by_text(f"table {number}")
        choice.select_option(option.get_attribute("value"))
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").first.click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


def test_six_people_go_from_videos_to_the_papers_tables(open_page, tmp_path):
    videos = [write_scenes(tmp_path / f"scene-{n}.mp4", 150 + 40 * n) for n in range(3)]
    with Site(tmp_path / "home") as site:
        admin = join(open_page(url=site.url), site.printed_links()[0], "admin")
        admin.get_by_role("link", name="New project").click()
        admin.get_by_label("Name").fill("Crowds")
        admin.get_by_role("button", name="Make the project").click()

        go(admin, "People")
        people = {}
        for name, role in {"lead": "Lead", **dict.fromkeys(LABELLERS, "Labeller")}.items():
            admin.get_by_label("Username").fill(name)
            admin.get_by_label("Role", exact=True).select_option(role)
            admin.get_by_role("button", name="Invite").click()
            expect(admin.locator(".notice")).to_contain_text(name)
            people[name] = join(open_page(url=site.url), admin.locator("#link").inner_text())

        lead = people.pop("lead")
        go(lead, "Videos")
        lead.get_by_label("Video files").set_input_files(videos)
        expect(lead.locator("tbody tr", has_text="Being labelled")).to_have_count(3)
        index = tmp_path / "index.csv"
        index.write_text("video,group\nscene-0.mp4,gate\nscene-1.mp4,gate\nscene-2.mp4,hall\n")
        lead.get_by_role("button", name="Groups from a file").click()
        lead.get_by_label("File of groups").set_input_files(index)
        lead.get_by_role("button", name="Set the groups").click()
        expect(lead.get_by_text("Put 3 videos in 2 groups.")).to_be_visible()

        # Two say that the first video's second scene is F, and two that it is LVG.
        for number, page in enumerate(people.values()):
            page.reload()
            page.get_by_role("button", name="Label next").click()
            for video_id in (1, 2, 3):
                label(page, video_id, "1323" if video_id == 1 and number >= 2 else "1423")
            expect(page.get_by_role("heading", name="All done for now")).to_be_visible()

        go(lead, "Overview")
        lead.get_by_role("link", name="Settle").click()
        expect(lead.locator("#review[data-ready]")).to_be_attached()
        for name in LABELLERS:
            expect(lead.locator(".timeline-names")).to_contain_text(name)
        lead.keyboard.press("4")
        expect(lead.get_by_role("heading", name="All settled")).to_be_visible()
        go(lead, "Table")
        expect(lead.locator("tbody tr")).to_have_count(12)
        expect(lead.locator("tbody tr", has_text="ruled")).to_contain_text("F")

        go(admin, "Builds")
        admin.get_by_role("button", name="Build", exact=True).click()
        # The gate's two videos train and the hall's validates, with one sample of each class each.
        counts = [list(row.values()) for row in download_table(admin)]
        by_class = [[name, "2", "1", "2", "1"] for name in CLASSES]
        assert counts == [*by_class, ["Total", "8", "4", "8", "4"]]
        admin.get_by_role("link", name="Train", exact=True).click()
        admin.get_by_role("button", name="Train", exact=True).click()
        expect(admin.get_by_role("progressbar", name="Progress")).to_be_visible()
        matrix = admin.get_by_label("Instance confusion matrix").first
        expect(matrix).to_be_visible(timeout=TRAINER_MS)
        expect(admin.get_by_label("Sample confusion matrix").first).to_be_visible()
        for unit in ("Sample", "Instance"):
            expect(admin.get_by_text(f"{unit} accuracy").first).to_be_visible()

        # Tables 4 and 5 have table 3 on their diagonals, and one of the two greens is wrong.
        for accuracy, number in zip(download_table(admin, 3), (4, 5), strict=True):
            assert {accuracy["LPG"], accuracy["LVG"]} != {"100.00"}
            confusion = download_table(admin, number)
            diagonal = [row[name] for name, row in zip(CLASSES, confusion, strict=True)]
            assert diagonal == [accuracy[name] for name in CLASSES]
            assert float(accuracy["Overall"]) == sum(map(float, diagonal)) / 4

        matrix.get_by_title(re.compile(r"Play (LPG|LVG) taken for (?!\1)")).first.click()
        wrong = admin.locator("video").first
        wrong.evaluate("video => video.play()")
        expect(wrong).to_have_js_property("videoWidth", 224)

        tabs = admin.get_by_role("navigation", name="Project").get_by_role("link")
        for tab in tabs.all_inner_texts():
            go(admin, tab)
            expect(admin.locator("[aria-current=page]")).to_have_text(tab)
            admin.set_viewport_size({"width": 390, "height": 800})
            assert admin.evaluate("document.documentElement.scrollWidth") == 390, tab
            expect(tabs.last).to_be_in_viewport(ratio=1)
            admin.set_viewport_size({"width": 1280, "height": 720})
            assert serious_violations(admin) == [], tab
