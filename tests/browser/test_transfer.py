import json

import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(site, open_page):
    page = open_page(site.admin)
    page.goto(f"/projects/{site.project(roles={})['id']}/transfer/")
    return page


def choose(page, text, name="labels.csv"):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.get_by_label("File of labels").set_input_files(file)


def downloaded(page, title):
    with page.expect_download() as download:
        page.get_by_role("link", name=title, exact=True).click()
    return [line.split(",")[:5] for line in download.value.path().read_text().splitlines()[1:]]


def test_a_table_is_matched_step_by_step_and_only_then_imported(page):
    table = "ID;From;To;Label\nv.mp4;0;10;walk\nv.mp4;4;6,5;<b>punch</b>\n"
    choose(page, table)
    expect(page.get_by_role("alert")).to_contain_text("no column for video")
    page.get_by_label("Video", exact=True).select_option("ID")
    expect(page.get_by_role("row", name="line 3")).to_contain_text("<b>punch</b> overlaps walk")
    page.get_by_label("Rank of <b>punch</b>").fill("1")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Choose what 2 classes")
    page.get_by_label("What <b>punch</b> becomes").select_option("F")
    expect(page.get_by_role("alert")).to_contain_text("Choose what 1 class")
    page.get_by_label("What walk becomes").select_option("A new class")
    expect(page.get_by_text("1 video is not in the project")).to_be_visible()
    assert downloaded(page, "Annotation table") == []

    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Rulings on 1 video: 1 new")).to_be_visible()
    assert [row[:4] for row in downloaded(page, "Annotation table")] == [
        ["v", "0", "4", "walk"],
        ["v", "4", "6.5", "F"],
        ["v", "6.5", "10", "walk"],
    ]
    choose(page, "video,start,end,class\nv,0,4,walk\nv,4,6.5,F\nv,6.5,10,walk\n")
    expect(page.get_by_text("The project already has all of this.")).to_be_visible()


def test_a_missing_rate_is_asked_for_and_a_new_file_starts_afresh(page):
    choose(page, "video,start,end,class\nv,1,2,F\n")
    page.get_by_label("A reference").check()
    expect(page.get_by_label("A reference")).to_have_attribute("checked", "")

    value = {"ranges": [{"start": 251, "end": 500}], "timelinelabels": ["F"]}
    annotation = {"completed_by": 2, "result": [{"type": "timelinelabels", "value": value}]}
    choose(page, json.dumps([{"data": {"video": "c1.mp4"}, "annotations": [annotation]}]), "a.json")
    page.get_by_label("Frames a second").fill("25")
    page.keyboard.press("Enter")
    page.get_by_label("label-studio-2").fill("admin")
    page.keyboard.press("Enter")
    expect(page.get_by_text("New accounts")).to_be_hidden()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Ballots on 1 video: 1 new")).to_be_visible()
    assert downloaded(page, "Marks") == [["c1", "admin", "10", "20", "F"]]
