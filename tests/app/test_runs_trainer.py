"""The real trainer as a child process. Each start costs an import of torch, so there are few."""

import io
import json
import threading

import pytest
from django.core.management import call_command
from hypothesis import given
from hypothesis import strategies as st

from annotator import storage
from annotator.actions import jobs, projects, runs
from annotator.models import Job, Run
from annotator.pipelines import gpus, train_folders, trainer
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.runner import run_job
from annotator.pipelines.train import LOSS_POINTS, with_loss
from annotator.queries import run_outlook
from clipjury.errors import ClipjuryError
from clipjury.formats.run import CHECKPOINT, RunConfig
from clipjury.processes import Cancelled
from tests.app.building import build, filmed
from tests.app.running import crowd_build, names_on


def command(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def test_a_run_resumes_scores_another_build_and_classifies(
    committing_team, tmp_path, monkeypatch, settings
):
    team = committing_team
    projects.update_settings(team.project, {"size": 32, "frame_step": 10})
    for number in range(2):
        marks = (0, 3, "F"), (3, 5, "N")
        filmed(
            team,
            tmp_path / f"v{number}.mp4",
            f"v{number}",
            *marks,
            seconds=5,
            first_number=999 * number,
        )
    made = build(team, val_percent=50)
    config = RunConfig(model="r3d_18", weights="none", epochs=3, freeze_backbone=True)
    run = runs.start_run(team.project, team.admin, config)

    def cancel_after_an_epoch(live, record=runs.record_progress):
        record(live)
        if live.epochs:
            jobs.cancel(run.job)

    with monkeypatch.context() as patch:
        patch.setattr(runs, "record_progress", cancel_after_an_epoch)
        run_job(run.job_id, "test")
    folder, stopped = train_folders.working_folder(run), Run.objects.get()
    assert (stopped.job.state, stopped.finished, len(stopped.epochs)) == ("cancelled", False, 1)
    assert (folder / CHECKPOINT).exists()
    assert "Loss by epoch" in team.client(team.lead).get(f"/runs/{run.pk}/live/").text

    (scores,) = command("train", "Crowds", "--resume", 1, "--json")
    run.refresh_from_db()
    assert scores["classes"] == ["N", "LPG", "LVG", "F"]
    assert [sum(row) for row in scores["sample_confusion"]] == [1, 0, 0, 2]
    assert [sum(row) for row in scores["instance_confusion"]] == [1, 0, 0, 1]
    assert scores["sample_accuracy"] == sum(scores["sample_confusion"][i][i] for i in range(4)) / 3
    assert [epoch["epoch"] for epoch in run.epochs] == [1, 2, 3]
    assert "Training, epoch 1" not in run.job.log.partition("Attempt 2")[2]
    assert not folder.exists()
    assert 0.25 < run.job.resumed_from < 1

    (name,) = names_on(made, "val")
    out, said = io.StringIO(), io.StringIO()
    files = tmp_path / "missing.mp4", tmp_path / f"{name}.mp4"
    with pytest.raises(SystemExit, match="1"):
        call_command("classify", "Crowds", *files, stdout=out, stderr=said)
    assert said.getvalue().count("missing.mp4") == 1
    windows = [json.loads(line) for line in out.getvalue().splitlines()]
    assert [(w["video"], w["start"], w["end"]) for w in windows] == [
        (name, s, s + 2) for s in range(4)
    ]
    for sample in run.predictions.filter(unit="sample"):
        given_again = windows[sample.start_ms // 1000]["scores"].values()
        assert list(given_again) == pytest.approx(sample.probabilities, abs=1e-4)

    filmed(team, tmp_path / "v2.mp4", "v2", (0, 2, "F"), seconds=2, first_number=5000)
    team.project.videos.filter(name="v2").update(side="val")
    team.project.videos.filter(name=name).update(side="train")
    team.project.videos.filter(name=names_on(made, "train")[0]).update(side="val")
    build(team)
    settings.TRAIN_PROCESSES = 2
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    (scores,) = command("train", "Crowds", "--validate", 1, "--json")
    assert sum(map(sum, scores["sample_confusion"])) == 1
    page = team.client(team.lead).get(Run.objects.get(number=2).get_absolute_url()).text
    assert "1 video was left out" in page
    assert "2 × CPU" in page


def test_unusable_weights_fail_the_run_under_their_own_name(team, tmp_path):
    crowd_build(team, videos=2)
    storage.local_path("absent").touch()
    config = RunConfig(weights="offline")
    runs.start_run(team.project, team.admin, config, start_folder=str(tmp_path / "offline"))
    team.work()
    job = Job.objects.get(kind="train")
    assert job.error.startswith("The quick model needs offline/")
    assert str(tmp_path) not in job.error + job.log


def test_a_trainer_that_has_said_nothing_can_be_cancelled(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")  # its log shows that it is importing
    cancelled = threading.Event()
    with pytest.raises(Cancelled):
        next(trainer.lines("device", log=lambda line: cancelled.set(), cancelled=cancelled))


def test_torch_is_asked_for_gpus_only_where_there_is_a_driver(
    committing_team, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(gpus, "DRIVER_FILES", [tmp_path / "nvidiactl"])
    monkeypatch.setattr(trainer, "gpus", lambda: ["NVIDIA H100"])
    gpus.report_gpus("rack")
    assert run_outlook.gpus() == []
    (tmp_path / "nvidiactl").touch()
    gpus.report_gpus("rack")
    assert run_outlook.gpus() == ["NVIDIA H100"]


def test_the_cause_comes_from_whichever_process_fails_however_much_it_prints(monkeypatch, tmp_path):
    script = tmp_path / "python"
    script.write_text(
        '#!/bin/sh\n[ "$RANK" = 0 ] && exec sleep 600\n'
        "yes NCCL INFO: connected to all the other processes | head -n 3000\n"
        """echo '{"event": "failed", "message": "Out of memory."}'\n"""
        "echo 'destroy_process_group() was not called' >&2; exit 1\n"
    )
    script.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(script))
    with pytest.raises(ClipjuryError, match="Out of memory"):
        list(trainer.events(Attempt(Job()), "train", processes=2))


def test_the_trainer_gets_none_of_the_servers_secrets(monkeypatch):
    secrets = ["DATABASE_URL", "REDIS_URL", "CLIPJURY_SECRET_KEY", "AWS_SECRET_ACCESS_KEY", "OTHER"]
    needed = ["CUDA_VISIBLE_DEVICES", "HF_ENDPOINT", "https_proxy"]
    for name in secrets + needed:
        monkeypatch.setenv(name, "value")
    assert trainer.environment().keys() & {*secrets, *needed} == set(needed)


def test_close_losses_are_averaged_and_a_resume_drops_what_was_lost():
    points = []
    for fraction, loss in [(0.25, 4), (0.2501, 2), (0.5, 2), (0.75, 1), (0.6, 5)]:
        points = with_loss(points, fraction, loss)
    assert points == [[0.25, 3, 2], [0.5, 2, 1], [0.6, 5, 1]]


@given(st.lists(st.floats(0, 1)))
def test_a_loss_curve_stays_in_order_and_bounded(fractions):
    points = []
    for fraction in fractions:
        points = with_loss(points, fraction, 1)
    places = [round(point[0] * LOSS_POINTS) for point in points]
    assert places == sorted(set(places) & set(range(LOSS_POINTS + 1)))
