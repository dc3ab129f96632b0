import errno
import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torchvision.models import WeightsEnum
from torchvision.models.video import r3d_18

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import EVENT, Advanced, EpochEnded
from clipjury.formats.run import CARD, CHECKPOINT, CONFIG, RESULT, WEIGHTS, RunResult
from tests.training.builds import (
    RATES,
    accuracy,
    command,
    edited,
    from_scratch,
    make_build,
    probabilities,
    steady_start,
    train,
)
from training import finetune
from training.models import make_model
from training.stepper import Stepper


class Killed(Exception):
    pass


def die_at_first_epoch(event):
    if isinstance(event, EpochEnded):
        raise Killed


@pytest.mark.parametrize("model", ["r3d_18", "r2plus1d_18", "swin3d_t"])
def test_each_architecture_learns(build, tmp_path, model):
    def five_times(manifest):  # batch norm's running statistics need some twenty steps
        for video in manifest.videos[:4]:
            video.instances[0].first_frames *= 5

    config = from_scratch(model=model, epochs=2, weights=steady_start(model, tmp_path), **RATES)
    result = train(edited(build, tmp_path / "build", five_times), tmp_path, config)
    assert result.epochs[-1].train_loss < min(0.3, result.epochs[0].train_loss)
    assert accuracy(result) == 1


def test_a_resumed_run_equals_an_uninterrupted_one(build, tmp_path, monkeypatch):
    config = from_scratch(model="swin3d_t", epochs=2)  # Swin drops layers at random
    whole = train(build, tmp_path / "whole", config)

    steps, step = [], Stepper.step

    def die_in_the_fourth(*arguments):
        steps.append(arguments)
        if len(steps) == 4:
            raise Killed
        if len(steps) == 3:
            monkeypatch.setattr(finetune, "CHECKPOINT_INTERVAL_S", 0)
        return step(*arguments)

    monkeypatch.setattr(Stepper, "step", die_in_the_fourth)
    with pytest.raises(Killed):
        train(build, tmp_path / "cut", config)
    events = []
    resumed = train(build, tmp_path / "cut", config, emit=events.append)

    assert len(steps) == 5  # only the step that died ran twice
    assert resumed.model_dump(exclude={"seconds"}) == whole.model_dump(exclude={"seconds"})
    assert (tmp_path / "cut" / WEIGHTS).read_bytes() == (tmp_path / "whole" / WEIGHTS).read_bytes()
    assert [event for event in events if isinstance(event, EpochEnded)] == whole.epochs
    assert {path.name for path in (tmp_path / "cut").iterdir()} == {RESULT, WEIGHTS, CARD}


def test_a_checkpoint_of_other_settings_or_a_damaged_one_is_refused(build, tmp_path):
    config = from_scratch(freeze_backbone=True)
    with pytest.raises(Killed):
        train(build, tmp_path, config, emit=die_at_first_epoch)
    with pytest.raises(ClipjuryError, match="another build or other settings"):
        train(build, tmp_path, config.model_copy(update={"seed": 1}))
    os.truncate(tmp_path / CHECKPOINT, 1000)
    with pytest.raises(ClipjuryError, match="damaged"):
        train(build, tmp_path, config)


def test_two_gloo_processes_score_the_same_as_one(build, tmp_path):
    def odd_counts(manifest):  # the last batch leaves one process with nothing
        del manifest.videos[0].instances[0].first_frames[1:]
        del manifest.videos[4].instances[0].first_frames[1:]
        del manifest.videos[6].instances[0].first_frames[1:]

    uneven = edited(build, tmp_path / "build", odd_counts)
    config = from_scratch(model="swin3d_t", batch_size=12, micro_batch_size=3)
    one = train(uneven, tmp_path / "one", config)
    (tmp_path / CONFIG).write_text(config.model_dump_json())
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    finished = subprocess.run(
        [sys.executable, *torchrun, "-m", "training", "train", uneven, tmp_path],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stderr

    two = RunResult.read(tmp_path / RESULT)
    events = [EVENT.validate_json(line) for line in finished.stdout.splitlines()]
    assert [event for event in events if isinstance(event, EpochEnded)] == two.epochs
    assert two.device == "2 × CPU"
    assert two.epochs[0].model_dump() == pytest.approx(one.epochs[0].model_dump(), abs=1e-4)
    np.testing.assert_allclose(probabilities(two), probabilities(one), atol=1e-4)


def test_the_best_epoch_is_kept_and_the_test_side_has_no_say(build, tmp_path):
    def validation_is_mislabelled(manifest):  # so learning makes it worse, and the test side better
        for video in manifest.videos[4:6]:
            video.instances[0].class_index ^= 1

    events = []
    result = train(
        edited(build, tmp_path / "build", validation_is_mislabelled),
        tmp_path,
        from_scratch(model="swin3d_t", epochs=3, freeze_backbone=True),
        emit=events.append,
    )
    assert result.best_epoch == 1
    kept_loss = -np.log(probabilities(result)[range(8), [1] * 4 + [0] * 4]).mean()
    assert kept_loss == pytest.approx(result.epochs[0].val_loss, abs=1e-4)
    assert kept_loss < result.epochs[-1].val_loss
    assert [p.side for p in result.predictions] == ["val", "val", "test"]
    fractions = [event.fraction for event in events if isinstance(event, Advanced)]
    assert fractions == sorted(fractions)


def test_one_video_of_tiny_one_frame_samples_trains(tmp_path):
    sampling = Sampling(sample_ms=100, stride_frames=4, size=2)
    build = make_build(tmp_path / "build", [("red", "train")], sampling=sampling)
    result = train(build, tmp_path, from_scratch(batch_size=2))
    assert (result.best_epoch, result.predictions, result.epochs[0].val_loss) == (None, [], None)


def test_a_frozen_backbone_stays_as_its_torchvision_file_gave_it(build, tmp_path):
    state = r3d_18().state_dict()
    torch.save(state, tmp_path / "kinetics")
    train(build, tmp_path, from_scratch(weights=str(tmp_path / "kinetics"), freeze_backbone=True))
    trained = load_file(tmp_path / WEIGHTS)
    for key in state.keys() - {"fc.weight", "fc.bias"}:
        assert torch.equal(trained[f"backbone.network.{key}"], state[key]), key
    assert str(tmp_path) not in (tmp_path / CARD).read_text()


def test_a_runs_weights_start_its_own_architecture_and_no_other(resnet_run):
    model = make_model("r3d_18", 5, str(resnet_run / WEIGHTS))
    key = "backbone.network.stem.0.weight"
    assert torch.equal(model.state_dict()[key], load_file(resnet_run / WEIGHTS)[key])
    with pytest.raises(ClipjuryError, match="does not hold weights for r2plus1d_18"):
        make_model("r2plus1d_18", 5, str(resnet_run / WEIGHTS))


def test_loading_weights_runs_no_code(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"weight": MakesAFolder()}, tmp_path / "weights.pth")
    with pytest.raises(ClipjuryError, match="more than plain tensors"):
        make_model("r3d_18", 2, str(tmp_path / "weights.pth"))
    assert not (tmp_path / "ran").exists()


def raises(error):
    def fail(*arguments, **options):
        raise error

    return fail


CUBLAS_FULL = "CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"
OLD_CARD = "CUDA error: no kernel image is available for execution on the device"


@pytest.mark.parametrize(
    ("flags", "fault", "cause"),
    [
        ([], (WeightsEnum, "get_state_dict", OSError("no route")), "--weights FILE"),
        (["--weights", "absent.pth"], None, "Cannot read the weights at absent.pth"),
        (["--weights", "none"], (Stepper, "step", torch.OutOfMemoryError()), "Out of memory"),
        (["--weights", "none"], (Stepper, "step", RuntimeError(CUBLAS_FULL)), "Out of memory"),
        (["--weights", "none"], (Stepper, "step", RuntimeError(OLD_CARD)), "not support this GPU"),
        (["--weights", "none"], (os, "fsync", OSError(errno.ENOSPC, "")), "The disk is full"),
        (["--epochs", "0"], None, "epochs: Input should be greater than or equal to 1"),
    ],
)
def test_a_failure_ends_with_a_plain_cause(
    build, tmp_path, capsys, monkeypatch, flags, fault, cause
):
    if fault:
        monkeypatch.setattr(*fault[:2], raises(fault[2]))
    status, lines, log = command(
        capsys, "train", build, tmp_path, "--model", "r3d_18", "--freeze-backbone", *flags
    )
    assert (status, lines[-1]["event"]) == (1, "failed")
    assert cause in lines[-1]["message"]
    assert "Traceback" not in log
    assert not list(tmp_path.iterdir())


def test_a_loss_that_is_no_number_ends_the_run(build, resnet_run, tmp_path):
    state = load_file(resnet_run / WEIGHTS)
    state["backbone.network.stem.0.weight"][0] = float("nan")
    torch.save(state, tmp_path / "nan.pth")
    with pytest.raises(ClipjuryError, match="stopped being a number in epoch 1"):
        train(build, tmp_path, from_scratch(weights=str(tmp_path / "nan.pth")))


def test_a_store_that_is_missing_or_short_is_named(build, tmp_path):
    def past_the_end(manifest):
        manifest.videos[2].instances[0].first_frames = [9]

    def missing(manifest):
        manifest.videos[2].store = "gone.mp4"

    for edit, cause in (past_the_end, "Video v2: Cannot read"), (missing, "gone.mp4"):
        broken = edited(build, tmp_path / edit.__name__, edit)
        with pytest.raises(ClipjuryError, match=cause):
            train(broken, tmp_path, from_scratch(freeze_backbone=True))
