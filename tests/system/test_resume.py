"""A train worker dies in the middle of a run."""

import psutil

from tests.services import wait_for
from tests.site import Site
from tests.system.test_failures import SHORT_LEASE, named
from tests.system.work import label_everything

EPOCHS = 4


def test_a_run_goes_on_from_its_checkpoint_after_kill_9_of_its_worker(tmp_path, clips):
    with Site(tmp_path / "home", CUDA_VISIBLE_DEVICES="", **SHORT_LEASE) as site:
        project = site.project(clips, roles={"only": "labeller"}, labellers=1)
        label_everything(site.people["only"], project)
        ours = f"projects/{project['id']}"
        build = site.admin.api("POST", f"{ours}/builds/", {"size": 32, "frame_step": 10})
        site.wait_for_job(build["job"])
        settings = {"model": "r3d_18", "weights": "none", "epochs": EPOCHS}
        run = site.admin.api("POST", f"{ours}/runs/", settings)

        def now():
            return site.admin.api("GET", f"runs/{run['id']}/")

        before = wait_for(lambda: now()["epochs"], "the first epoch")
        (trainer,), (worker,) = named(site, "-m training train"), named(site, "worker train")
        worker.kill()
        wait_for(lambda: not is_alive(trainer), "the trainer to die with its worker")
        site.wait_for_job(run["job"])
        after = now()

    assert [epoch["epoch"] for epoch in after["epochs"]] == [*range(1, EPOCHS + 1)]
    assert after["epochs"][: len(before)] == before
    resumed = after["log"].partition("Attempt 2")[2]
    assert "Scoring" in resumed
    assert "Training, epoch 1 " not in resumed
    assert after["val"]["sample"]["count"] == 4
    assert not list((site.home / "training" / "runs").iterdir())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
