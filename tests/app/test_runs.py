"""Starting, bringing back and deleting runs. Nothing here starts the trainer."""

import json
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from annotator import storage
from annotator.actions import builds as build_actions
from annotator.actions import jobs, runs
from annotator.models import Job, Prediction, Run
from annotator.pipelines import train_folders
from annotator.queries import builds, run_outlook
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RESULT, WEIGHTS, RunConfig
from tests.app.building import build, labelled
from tests.app.running import crowd_build, scripted_run
from tests.scripted_runs import write_run


@pytest.fixture
def made(team):
    return crowd_build(team)


def press_train(team, made, **fields):
    url = reverse("runs-start", args=[team.project.pk])
    return team.client(team.admin).post(url, {"build": made.pk, **fields})


def runs_page(team, user=None, **query):
    return team.client(user or team.admin).get(reverse("runs", args=[team.project.pk]), query)


def test_without_a_build_there_is_nothing_to_train_on(team):
    assert "a build</a> comes first" in runs_page(team).text
    response = team.api(team.admin, "POST", "~/runs/")
    assert response.status_code == 400
    assert "no finished build" in response.text


def test_the_form_queues_the_papers_recipe_with_what_was_changed(team, made):
    response = press_train(team, made, model="swin3d_t", epochs="7", mixed_precision="on")
    run = Run.objects.get()
    assert response.url == run.get_absolute_url()
    assert run.config == RunConfig(model="swin3d_t", epochs=7).model_dump()
    assert (run.job.state, run.job.queue, run.author) == ("queued", "train", team.admin)


def test_the_form_ignores_hidden_settings_and_keeps_a_wrong_one_to_correct(team, made):
    press_train(team, made, model="quick", epochs="-1", seed="3")
    assert Run.objects.get().config == RunConfig(seed=3).model_dump()
    page = press_train(team, made, model="r3d_18", head_rate="0", epochs="9").text
    assert "head_rate: Input should be greater than 0" in page
    assert 'name="epochs" value="9"' in page
    assert Run.objects.count() == 1


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ({"model": "r3d_18", "weights": "/etc/passwd"}, "not a valid choice"),
        ({"model": "r3d_18", "epoch": 3}, "no such setting"),
        ({"model": "r3d_18", "epochs": 0}, "epochs: Input should be greater"),
        ({"epochs": 3}, "quick has no setting epochs"),
        ({"build_id": 999_999}, "no build with the ID"),
        ([1], "Expected a dictionary"),
    ],
)
def test_the_api_refuses_settings_that_it_cannot_honour(team, body, complaint):
    response = team.api(team.admin, "POST", "~/runs/", body)
    assert (response.status_code, Run.objects.count()) == (400, 0)
    assert complaint in response.text


def test_uploaded_weights_are_kept_for_this_run_and_the_next(team, made):
    def upload(model):
        body = {"model": model, "weights_file": SimpleUploadedFile("kinetics.pth", b"tensors")}
        return team.client(team.admin).post(reverse("api:runs", args=[team.project.pk]), body)

    assert "two pretrained networks" in upload("quick").text
    config = upload("r3d_18").json()["config"]
    assert config == RunConfig(model="r3d_18", weights="kinetics.pth").model_dump()
    again = runs.rebuild_and_retrain(Run.objects.get(), team.admin)
    assert storage.local_path(again.start_key).read_bytes() == b"tensors"
    assert (again.config, again.build.number, again.build.settings) == (config, 2, made.settings)


def test_a_link_from_a_build_chooses_that_build(team, made):
    newer = build(team)
    assert f'value="{newer.pk}" selected' in runs_page(team).text
    assert f'value="{made.pk}" selected' in runs_page(team, build=made.pk).text


def test_swin_is_suggested_only_while_a_gpu_worker_is_online(team, made):
    jobs.report_gpus("laptop", [])
    assert 'value="quick" checked' in runs_page(team).text
    jobs.report_gpus("rack", ["NVIDIA H100"])
    jobs.report_worker("rack", "train")
    assert 'value="swin3d_t" checked' in runs_page(team).text
    jobs.release("rack")
    assert team.api(team.lead, "GET", "~/runs/outlook/").json()["suggested"] == "quick"


def test_the_estimate_follows_earlier_runs_on_the_same_kind_of_device(team, made):
    config = RunConfig(model="r3d_18", epochs=2)
    # 10 samples a side: 2 × (3 × 10 + 10) + 10 = 90 passes, and 170 with four epochs.
    assert run_outlook.estimate(made, config) == (90 / 0.5, 0)
    run = scripted_run(team, made, config=config, seconds=45)
    Run.objects.filter(pk=run.pk).update(origin=Run.Origin.TRAINED)
    assert run_outlook.estimate(made, RunConfig(model="r3d_18", epochs=4)) == (85, 1)
    jobs.report_gpus("rack", ["NVIDIA H100"])
    assert run_outlook.estimate(made, config).earlier_runs == 0


def test_work_that_waits_says_what_for_but_names_no_other_projects(team, made):
    finished = scripted_run(team, made)
    long_run, _ = (runs.start_run(team.project, team.admin) for _ in range(2))
    export = runs.start_onnx(finished)
    jobs.report_worker("rack", Job.Queue.TRAIN)
    jobs.claim(long_run.job_id, "rack")

    def said():
        return " ".join(team.client(team.lead).get(f"/jobs/{export.pk}/").text.split())

    assert f'busy with <a href="/runs/{long_run.pk}/">run 2</a>. 1 other job comes before' in said()
    Job.objects.filter(pk=long_run.job_id).update(project=team.elsewhere)
    assert "busy with another project's work." in said()
    jobs.cancel(long_run.job)
    assert "busy with" not in said()


def test_time_left_counts_only_what_this_attempt_has_done():
    started_at = timezone.now() - timedelta(hours=1)
    job = Job(state="running", started_at=started_at, resumed_from=0.5, progress=0.6)
    assert job.seconds_left == pytest.approx(4 * 3600, rel=0.01)


def test_a_run_fails_with_its_build_and_its_author_is_told_once(team, made):
    run = runs.rebuild_and_retrain(scripted_run(team, made), team.admin)
    jobs.cancel(run.build.job)
    assert "has failed" not in runs_page(team).text
    team.work()
    assert "Run 2 of Crowds</a> has failed" in runs_page(team).text
    assert "has failed" not in runs_page(team, team.lead).text
    assert "Build 2 did not finish" in team.client(team.admin).get(run.get_absolute_url()).text
    assert "has failed" not in runs_page(team).text


def bring_back(team, folder):
    files = [SimpleUploadedFile(path.name, path.read_bytes()) for path in folder.iterdir()]
    url = reverse("api:runs-bring-back", args=[team.project.pk])
    return team.client(team.admin).post(url, {"files": files})


def test_a_run_from_a_cluster_finds_its_build_by_hash_and_names_no_path(team, made, tmp_path):
    labelled(team, "later")
    build(team)
    config = RunConfig(model="r3d_18", weights="/etc/kinetics.pth")
    run = bring_back(team, write_run(tmp_path, builds.manifest(made), config=config)).json()
    assert (run["build_id"], run["job"]["state"], run["sample_accuracy"]) == (made.pk, "done", 1)
    assert run["config"]["weights"] == "kinetics.pth"
    assert "not on this server" in team.api(team.admin, "POST", f"runs/{run['id']}/again/").text
    assert team.project.builds.count() == 2


def _edit(change):
    def spoil(folder):
        result = json.loads((folder / RESULT).read_text())
        change(result)
        (folder / RESULT).write_text(json.dumps(result))

    return spoil


SPOILED = [
    (_edit(lambda r: r.update(build_hash="0" * 64)), "has no such build"),
    (_edit(lambda r: r["predictions"].pop()), "exactly the held-out samples"),
    (_edit(lambda r: r["predictions"][0].update(class_index=1)), "exactly the held-out"),
    (_edit(lambda r: r["predictions"][0]["probabilities"][0].pop()), "exactly the held-out"),
    (_edit(lambda r: r.update(seconds=float("nan"))), "exactly the held-out"),
    (_edit(lambda r: r["config"].update(model="swin3d_t")), "from another run"),
    (lambda folder: (folder / RESULT).write_text("{"), "Cannot use result.json"),
    (lambda folder: (folder / WEIGHTS).write_text("junk"), "weights.safetensors is damaged"),
    (lambda folder: (folder / WEIGHTS).unlink(), "weights.safetensors is missing"),
    (lambda folder: (folder / "checkpoint.pt").write_text("x"), "checkpoint.pt is not wanted"),
]


def test_a_run_that_does_not_fit_its_build_is_refused_with_the_reason(team, made, tmp_path):
    for number, (spoil, complaint) in enumerate(SPOILED):
        folder = write_run(tmp_path / str(number), builds.manifest(made))
        spoil(folder)
        response = bring_back(team, folder)
        assert (response.status_code, Run.objects.count()) == (400, 0)
        assert complaint in response.text
        assert "scratch" not in response.text


def test_deleting_a_run_takes_its_jobs_predictions_and_working_folder(team, made):
    run, stopped = scripted_run(team, made), runs.start_run(team.project, team.admin)
    assert runs.start_onnx(run) == runs.start_onnx(run)
    folder = train_folders.working_folder(stopped)
    jobs.cancel(stopped.job)
    train_folders.remove_unneeded()
    assert folder.exists()
    for each in run, stopped:
        assert team.api(team.admin, "DELETE", f"runs/{each.pk}/").status_code == 204
    train_folders.remove_unneeded()
    assert not folder.exists()
    assert not Prediction.objects.exists()
    assert not Job.objects.filter(queue="train").exists()
    build_actions.delete_build(made)


def test_a_run_stays_while_another_scores_its_weights(team, made):
    run = scripted_run(team, made)
    with pytest.raises(ClipjuryError, match="already has its scores on Build 1"):
        runs.start_validation(run, team.admin)
    runs.start_validation(run, team.admin, build(team))
    response = team.api(team.admin, "DELETE", f"runs/{run.pk}/")
    assert response.status_code == 409
    assert "Run 2 scores the weights of Run 1" in response.text


def test_the_list_charts_builds_in_a_fixed_number_of_queries(team, made):
    def queries_and_page():
        with CaptureQueriesContext(connection) as queries:
            page = runs_page(team).text
        return len(queries), page

    scripted_run(team, made)
    labelled(team, "later", (10, 42, "F"))
    scripted_run(team, build(team))
    before, page = queries_and_page()
    assert "Run 2 on Build 2: 100.0" in page
    assert "<title>28\xa0s</title>" in page
    assert "<title>60\xa0s</title>" in page
    scripted_run(team, build(team, seed=1, fresh_split=True))
    assert queries_and_page()[0] == before
