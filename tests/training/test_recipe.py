import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils.data import DataLoader

from clipjury.formats.run import RunConfig
from clipjury.media.frames import FrameStore
from tests.training.builds import TINY, edited, from_scratch, train
from training.dataset import Samples
from training.models import Classifier, KineticsBackbone
from training.recipe import flipped, plan_epoch
from training.stepper import Stepper
from training.world import World

CPU = torch.device("cpu")


def test_the_defaults_are_the_papers():
    config = RunConfig()
    assert (config.epochs, config.batch_size, config.flip_probability) == (5, 16, 0.5)


def test_each_group_has_the_papers_rate_at_each_step(build, tmp_path):
    seen = []

    def record(optimizer, *_):
        seen.append(
            [
                (group["lr"], group["momentum"], group["weight_decay"], len(group["params"]))
                for group in optimizer.param_groups
            ]
        )

    with register_optimizer_step_pre_hook(record):
        train(build, tmp_path, from_scratch(epochs=2, batch_size=3, freeze_backbone=True))

    decays = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]  # six steps an epoch
    for (backbone, head), count in zip(seen, decays, strict=True):
        assert backbone == pytest.approx((1e-4 * 0.9**count, 0.9, 1e-4, 60))
        assert head == pytest.approx((1e-3 * 0.9**count, 0.9, 1e-4, 2))


def test_a_flip_mirrors_every_frame_of_a_sample_left_to_right():
    frames = torch.randint(256, (2, 3, 4, 5, 3), dtype=torch.uint8)
    result = flipped(frames, [True, False])
    assert np.array_equal(result[0], frames.numpy()[0, :, :, ::-1])
    assert torch.equal(result[1], frames[1])


@pytest.mark.parametrize("probability", [0, 0.5, 1])
def test_samples_are_flipped_as_often_as_asked(probability):
    steps = plan_epoch(4000, 1, RunConfig(flip_probability=probability), 16, World(CPU))
    flips = [flip for parts in steps for part in parts for flip in part.flips]
    assert np.mean(flips) == pytest.approx(probability, abs=0.03)


def test_training_samples_are_flipped_and_validation_samples_never(build, tmp_path, monkeypatch):
    inputs = []
    forward = KineticsBackbone.forward
    monkeypatch.setattr(
        KineticsBackbone, "forward", lambda self, x: inputs.append(x) or forward(self, x)
    )
    train(build, tmp_path, from_scratch(flip_probability=1, freeze_backbone=True))
    seen = {sample.numpy().tobytes() for batch in inputs for sample in batch}
    mirrored = [frames.flip(2) for frames, _ in Samples(build)]
    plain = [frames for side in ("val", "test") for frames, _ in Samples(build, side)]
    assert seen == {frames.numpy().tobytes() for frames in mirrored + plain}


@pytest.mark.parametrize(
    ("name", "mean", "std"),
    [
        ("r3d_18", (0.43216, 0.394666, 0.37645), (0.22803, 0.22145, 0.216989)),
        ("r2plus1d_18", (0.43216, 0.394666, 0.37645), (0.22803, 0.22145, 0.216989)),
        ("swin3d_t", (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
    ],
)
def test_each_model_normalises_as_its_weights_were_trained(name, mean, std):
    backbone = KineticsBackbone(name)
    backbone.network = torch.nn.Identity()
    frames = torch.randint(256, (1, 2, 32, 32, 3), dtype=torch.uint8)
    clips = backbone(frames)
    for channel in range(3):
        expected = (frames[..., channel] / 255 - mean[channel]) / std[channel]
        torch.testing.assert_close(clips[:, channel], expected)


@given(st.integers(1, 40), st.integers(1, 17), st.integers(1, 6), st.integers(1, 5))
def test_batches_are_the_same_however_they_are_divided(count, batch_size, micro, processes):
    config = RunConfig(batch_size=batch_size)
    whole = plan_epoch(count, 1, config, batch_size, World(CPU))
    plans = [
        plan_epoch(count, 1, config, micro, World(CPU, r, processes)) for r in range(processes)
    ]
    assert sorted(index for (part,) in whole for index in part.indices) == list(range(count))
    for (batch,), *shares in zip(whole, *plans, strict=True):
        parts = [part for share in shares for part in share]
        counted = [pair for p in parts if p.weight for pair in zip(p.indices, p.flips, strict=True)]
        assert sorted(counted) == sorted(zip(batch.indices, batch.flips, strict=True))
        assert len({len(share) for share in shares}) == 1
        assert all(1 <= len(part.indices) <= micro for part in parts)
        assert sum(part.weight * len(part.indices) for part in parts) == pytest.approx(1)


def test_each_epoch_has_its_own_order():
    first, second = (plan_epoch(16, epoch, RunConfig(), 16, World(CPU)) for epoch in (1, 2))
    assert first[0][0].indices != second[0][0].indices


def test_an_accumulated_gradient_is_the_whole_batchs():
    model = Classifier(torch.nn.Linear(6, 4), 4, 2)
    inputs, labels, weights = torch.randn(7, 1, 6), torch.arange(7) % 2, torch.tensor([0.5, 2.0])
    model.backbone = torch.nn.Sequential(torch.nn.Flatten(), model.backbone)
    losses = torch.nn.functional.cross_entropy(model(inputs), labels, weights, reduction="none")
    expected = torch.autograd.grad(losses.mean(), model.head.weight)[0]

    config = from_scratch(batch_size=7, micro_batch_size=3)
    parts = plan_epoch(7, 1, config, 3, World(CPU))[0]
    stepper = Stepper(model, config, TINY, weights, World(CPU))
    loss, _ = stepper.step(parts, ([inputs[p.indices], labels[p.indices]] for p in parts))

    assert len(parts) == 3
    assert loss == pytest.approx(losses.mean().item())
    torch.testing.assert_close(model.head.weight.grad, expected)


def test_balancing_gives_each_class_the_same_total_weight(build, tmp_path):
    def three_to_one(manifest):
        manifest.classes.append("green")
        manifest.videos[1].instances[0].class_index = 0

    samples = Samples(edited(build, tmp_path / "build", three_to_one))
    assert samples.loss_weights(True)[:2].tolist() == pytest.approx([16 / 24, 16 / 8])
    assert samples.loss_weights(False).tolist() == [1, 1, 1]


def test_a_build_is_a_pytorch_dataset(build):
    frames, labels = next(iter(DataLoader(Samples(build, "val"), batch_size=8)))
    assert frames.shape == (8, 2, 32, 32, 3)
    assert labels.tolist() == [0, 0, 0, 0, 1, 1, 1, 1]
    with FrameStore(build / "v5" / "frames.mp4") as store:
        assert np.array_equal(frames[5], np.stack(list(store.frames()))[[2, 4]])
