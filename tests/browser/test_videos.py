"""Uploading, the library and screening, as a lead does them."""

import pytest
from playwright.sync_api import expect

from tests.services import wait_for
from tests.videos import numbered_video

ROLES = {"lead": "lead"}


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    root = tmp_path_factory.mktemp("dataset")
    for number, folder in enumerate(["F", "calm"]):
        (root / folder).mkdir()
        numbered_video(root / folder / "001.mp4", rate="10", seconds=4, first_number=50 * number)
    (root / "notes.txt").write_text("Not a video.")
    return root


def library(site, open_page, project):
    page = open_page(site.people["lead"])
    page.goto(f"/projects/{project['id']}/videos/")
    return page


def test_a_dropped_folder_of_classes_is_labelled_and_deleted(site, open_page, dataset):
    project = site.project(roles=ROLES)
    page = library(site, open_page, project)
    page.get_by_label("Folder names are").select_option("final")
    browser = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(dataset)], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        browser.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 400, "data": dragged})
    page.get_by_role("dialog").get_by_label("calm").select_option("N")
    page.get_by_role("button", name="Upload", exact=True).click()
    expect(page.locator("#upload-summary")).to_have_text("2 of 2 uploaded")
    expect(page.get_by_text("Another file has that name")).to_be_visible()
    expect(page.get_by_role("cell", name="Voted")).to_have_count(2)
    expect(page.locator(".thumbnail img").first).to_have_js_property("naturalHeight", 72)
    table = site.admin.api("GET", f"projects/{project['id']}/table/")["results"]
    assert len({row["class_id"] for row in table}) == 2

    page.get_by_label("All on this page").check()
    page.get_by_label("Event", exact=True).fill("market")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="market")).to_have_count(2)
    page.get_by_label("All on this page").check()
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_text("No videos yet")).to_be_visible()


def test_an_upload_resumes_after_a_break_and_a_reload(site, open_page, dataset, tmp_path):
    # Two pieces: the video, and a box of padding.
    padding = 33 * 2**20
    box = (padding + 8).to_bytes(4) + b"free" + bytes(padding)
    (large := tmp_path / "large.mp4").write_bytes((dataset / "F" / "001.mp4").read_bytes() + box)
    page = library(site, open_page, site.project(roles=ROLES))
    page.on("dialog", lambda question: question.accept())
    offsets = []
    page.on("request", lambda sent: offsets.append(sent.headers.get("upload-offset")))
    page.add_init_script("""
        const { send, setRequestHeader } = XMLHttpRequest.prototype;
        XMLHttpRequest.prototype.setRequestHeader = function (name, value) {
            if (name === "Upload-Offset") this.isLaterPiece = value > 0;
            setRequestHeader.call(this, name, value);
        };
        XMLHttpRequest.prototype.send = function (body) {
            if (this.isLaterPiece && location.search) this.onerror(new ProgressEvent("error"));
            else send.call(this, body);
        };
    """)
    mended = page.url
    page.goto(f"{mended}?broken")
    page.get_by_label("Video files").set_input_files(large)
    expect(page.get_by_text("waiting for the server")).to_be_visible()

    page.goto(mended)
    page.get_by_label("Video files").set_input_files([large, dataset / "notes.txt"])
    expect(page.locator("#upload-summary")).to_have_text("1 of 2 uploaded, 1 failed")
    expect(page.get_by_text("notes.txt: The file is not a video")).to_be_visible()
    assert sorted(filter(None, offsets)) == ["0", "0", str(32 * 2**20)]


def test_an_upload_that_ends_while_the_list_is_being_fetched_is_listed(site, open_page, dataset):
    page = library(site, open_page, site.project(roles=ROLES))
    held = []
    page.route(page.url, lambda route: held.append((route, route.fetch())), times=1)
    page.get_by_label("Video files").set_input_files(dataset / "notes.txt")
    wait_for(lambda: page.title() and held, "the empty list")  # routes run only during a call
    page.get_by_label("Video files").set_input_files(dataset / "F" / "001.mp4")
    expect(page.locator("#upload-summary")).to_have_text("1 of 1 uploaded")
    [(route, empty)] = held
    route.fulfill(response=empty)
    expect(page.get_by_role("row", name="001")).to_be_visible()


def test_a_video_known_from_its_labels_is_given_its_file(site, open_page, dataset):
    project = site.project(roles=ROLES)
    table = {"file": ("table.csv", b"video,start,end,class\nlost,0,2,F\n")}
    site.admin.api("POST", f"projects/{project['id']}/import/", files=table)
    page = library(site, open_page, project)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add the file of lost").click()
    chooser.value.set_files(dataset / "F" / "001.mp4")
    expect(page.get_by_role("row", name="lost")).to_contain_text("4 s")


def test_videos_are_screened_by_keyboard(site, open_page, dataset):
    project = site.project(roles=ROLES)
    site.admin.api("PATCH", f"projects/{project['id']}/", {"screening": True})
    videos = [site.upload(project, dataset / folder / "001.mp4") for folder in ("F", "calm")]
    for video in videos:
        site.wait_for_job(video["job"])
    page = library(site, open_page, project)
    page.get_by_role("link", name="Screen", exact=True).click()

    def press(keys, then):
        page.wait_for_load_state()
        for key in keys.split():
            page.keyboard.press(key)
        expect(page.get_by_text(then)).to_be_visible()

    expect(page.locator("#tiles > div")).to_have_count(20)
    press("x", then="Rejected 001")
    press("u", then="2 left")
    press("ArrowRight " * 3 + "i " + "ArrowRight " * 11 + "o", then="Keep this part")
    expect(page.locator("#tiles > :not(.outside)")).to_have_count(12)
    press("k", then="Kept a part of 001")
    press("k", then="Nothing to screen")
    limited = site.admin.api("GET", f"videos/{videos[0]['id']}/")
    site.wait_for_job(limited["job"])
    limited = site.admin.api("GET", f"videos/{limited['id']}/")
    assert (limited["stage"], limited["offset_ms"], limited["duration_ms"]) == ("open", 600, 2400)
