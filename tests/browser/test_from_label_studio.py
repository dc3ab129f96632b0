"""A team comes with Label Studio's export and its files, and leaves with a dataset and a model."""

import csv
import io
import json
from zipfile import ZipFile

import av
from playwright.sync_api import expect
from safetensors.numpy import load_file

from tests.browser.links import follow, go
from tests.videos import frame_number, numbered_video

WORK_MS = 600_000
FIRST_NUMBERS = {"Cam 2 (north)": 21_000, "gate": 52_000}


def annotation(who, **more):
    """At the config's 25 frames a second: calm for two seconds, then a fight for two."""
    values = [
        {"ranges": [{"start": first, "end": first + 49}], "timelinelabels": [label]}
        for first, label in ((1, "Calm"), (51, "Fight"))
    ]
    result = [{"type": "timelinelabels", "value": value} for value in values]
    return {"completed_by": who, "result": result, **more}


TASKS = [
    {
        "data": {"video": "/data/upload/1/3caf4ff9-Cam_2_north.mp4"},
        "annotations": [annotation(11), annotation(12)],
    },
    {
        "data": {"video": "/data/upload/1/60923f3f-gate.mp4"},
        "annotations": [annotation(11), annotation(12, result=[], was_cancelled=True)],
    },
]


def downloaded(page, title):
    with page.expect_download(timeout=WORK_MS) as download:
        page.get_by_role("link", name=title).click(timeout=WORK_MS)
    return download.value.path()


def test_labels_then_files_become_a_dataset_and_a_model(site, open_page, tmp_path):
    files = [tmp_path / f"{name}.mp4" for name in FIRST_NUMBERS]
    for path, first_number in zip(files, FIRST_NUMBERS.values(), strict=True):
        numbered_video(path, rate="10", seconds=4, size=(80, 64), first_number=first_number)
    (tmp_path / "export.json").write_text(json.dumps(TASKS))
    project = site.project(roles={}, classes=["Calm", "Fight"], labellers=2)
    site.admin.api("PATCH", f"projects/{project['id']}/", {"size": 40, "frame_step": 10})
    page = open_page(site.admin)

    page.goto(f"/projects/{project['id']}/transfer/")
    page.get_by_label("File of labels").set_input_files(tmp_path / "export.json")
    page.get_by_label("Frames a second").fill("25")
    page.keyboard.press("Enter")
    expect(page.get_by_text("1 video will have too few ballots")).to_be_visible()
    page.get_by_label("Vote on videos that have fewer").check()
    expect(page.get_by_text("1 video will be voted on")).to_be_visible()
    page.get_by_role("button", name="Import").click()

    follow(page.get_by_role("link", name="Add the files"))
    page.get_by_label("Video files").set_input_files(files)
    expect(page.get_by_text("2 of 2 uploaded")).to_be_visible()
    for video in site.admin.api("GET", f"projects/{project['id']}/videos/")["results"]:
        site.wait_for_job(video["job"])

    go(page, "Builds")
    page.get_by_label("Validation, %").fill("50")
    page.get_by_role("button", name="Build", exact=True).click()
    follow(page.get_by_role("link", name="Train", exact=True), timeout=WORK_MS)
    page.get_by_role("radio", name="R3D-18").check()
    page.get_by_text("Advanced settings").click()
    page.get_by_label("Start from", exact=True).select_option("Random weights")
    page.get_by_label("Epochs").fill("1")
    page.get_by_role("button", name="Train", exact=True).click()
    weights = load_file(downloaded(page, "safetensors"))
    assert (2, 512) in [tensor.shape for tensor in weights.values()]

    go(page, "Import & export")
    found = set()
    with ZipFile(downloaded(page, "Sample clips")) as archive:
        for side in ("train", "val"):
            for row in csv.DictReader(io.TextIOWrapper(archive.open(f"{side}/metadata.csv"))):
                with av.open(io.BytesIO(archive.read(f"{side}/{row['file_name']}"))) as clip:
                    picture = next(clip.decode(video=0)).to_ndarray(format="rgb24")
                found.add((row["source"], row["class"], frame_number(picture)))
    assert found == {
        ("Cam_2_north", "Calm", 21_000),
        ("Cam_2_north", "Fight", 21_020),
        ("gate", "Calm", 52_000),
        ("gate", "Fight", 52_020),
    }
