import io
import zipfile

import onnxruntime
from playwright.sync_api import expect

from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.run import RunConfig
from tests.browser.axe import serious_violations
from tests.browser.links import follow
from tests.scripted_runs import write_run
from tests.videos import numbered_video

TRAINER_MS = 600_000


def test_from_a_confusion_cell_to_a_corrected_label_a_new_run_and_new_footage(
    site, open_page, tmp_path
):
    clips = [tmp_path / f"street-{number}.mp4" for number in range(2)]
    for number, clip in enumerate(clips):
        numbered_video(clip, rate="10", seconds=4, size=(80, 64), first_number=999 * number)
    project, admin = site.project(roles={}), site.admin
    here = f"projects/{project['id']}/"
    admin.api("PATCH", here, {"size": 32, "frame_step": 10})
    for clip in clips:
        site.wait_for_job(site.upload(project, clip)["job"])
    table = "video,start,end,class\n" + "".join(f"{c.stem},0,2,N\n{c.stem},2,4,F\n" for c in clips)
    admin.api("POST", f"{here}import/", files={"file": ("table.csv", table)})
    build = admin.api("POST", f"{here}builds/", {"val_percent": 50})
    site.wait_for_job(build["job"])
    exported = admin.http.get(f"/api/v1/builds/{build['id']}/export/build/")
    with zipfile.ZipFile(io.BytesIO(exported.content)) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(MANIFEST))
        manifest = Manifest.model_validate_json(archive.read(name))
    config = RunConfig(model="r3d_18", weights="none", epochs=1, freeze_backbone=True)
    folder = write_run(tmp_path / "run", manifest, lambda *_: ("N", 0.9), config=config)

    page = open_page(admin)
    page.goto(f"/{here}runs/")
    page.get_by_text("Advanced settings").click()
    page.get_by_role("radio", name="Quick").check()
    expect(page.get_by_label("Epochs")).to_be_hidden()
    page.get_by_role("radio", name="R3D-18").check()
    estimate = page.locator(".models label").last.locator(".small").last
    before = estimate.inner_text()
    page.get_by_label("Epochs").fill("1000")
    page.keyboard.press("Tab")
    expect(estimate).not_to_have_text(before)
    expect(page.get_by_role("radio", name="R3D-18")).to_be_checked()

    page.get_by_text("Bring back a run").click()
    page.get_by_label("The run's files").set_input_files(list(folder.iterdir()))
    page.get_by_role("button", name="Bring back").click()
    page.get_by_label("Instance confusion matrix").get_by_title("Play F taken for N").click()
    sample, cell_url = page.locator("video"), page.url
    sample.evaluate("video => video.play()")
    expect(sample).to_have_js_property("videoWidth", 32)

    page.get_by_role("link", name="Review the label").click()
    expect(page.locator("#review[data-ready]")).to_be_attached()
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.keyboard.press("1")
    page.goto(cell_url)
    page.get_by_role("button", name="Rebuild and retrain").click()
    expect(page.get_by_role("heading", name="Run 2")).to_be_visible()
    # N on all four seconds gives three samples.
    expect(page.get_by_role("heading", name="3 samples")).to_be_visible(timeout=TRAINER_MS)
    expect(page.get_by_role("heading", name="Loss by epoch")).to_be_visible()
    assert serious_violations(page) == []
    run_url = page.url

    page.get_by_label("Drop a video here").set_input_files(clips[0])
    page.get_by_role("button", name="Classify").click()
    follow(page.get_by_role("link", name="Show each window"), timeout=TRAINER_MS)
    expect(page.locator(".classes rect")).to_have_count(3)
    page.get_by_role("button", name="Play").last.click()
    expect(page.locator("video")).to_have_js_property("ended", True)
    assert page.locator("video").evaluate("video => video.played.start(0)") >= 2
    assert serious_violations(page) == []

    page.goto(run_url)
    page.get_by_role("button", name="Make an ONNX file").click()
    with page.expect_download(timeout=TRAINER_MS) as download:
        page.get_by_role("link", name="ONNX").click(timeout=TRAINER_MS)
    (frames,) = onnxruntime.InferenceSession(download.value.path()).get_inputs()
    assert frames.shape[1:] == [2, 32, 32, 3]

    page.goto(f"/{here}runs/")
    expect(page.get_by_role("heading", name="Instance accuracy by build")).to_be_visible()
    for box in page.locator("#runs").get_by_role("checkbox").all():
        box.check()
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_text("another build: labels may differ")).to_have_count(2)
