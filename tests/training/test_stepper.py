"""What a GPU does differently, as far as a CPU can stand in for it."""

import math

import pytest
import torch

from tests.training.builds import TINY, from_scratch
from training import stepper
from training.models import KineticsBackbone, make_model
from training.recipe import plan_epoch
from training.stepper import Stepper
from training.world import World


class AsIfOnGpu(World):
    on_gpu = True


@pytest.fixture
def world(monkeypatch):
    monkeypatch.setattr(stepper, "GPU_HEADROOM_BYTES", 1)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: True)
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", False)
    return AsIfOnGpu(torch.device("cpu"))


def fail_past(monkeypatch, most, training, message):
    def forward(self, frames):
        if self.training == training and len(frames) > most:
            raise RuntimeError(message)
        return torch.zeros(len(frames), self.width)

    monkeypatch.setattr(KineticsBackbone, "forward", forward)


@pytest.mark.parametrize("training", [True, False], ids=["training", "validation"])
def test_the_probe_halves_the_batch_until_both_passes_fit(world, monkeypatch, training):
    fail_past(monkeypatch, 5, training, "FIND was unable to find an engine to execute this")
    made = Stepper(make_model("r3d_18", 2, "none"), from_scratch(), TINY, torch.ones(2), world)
    assert made.micro_batch_size == 4


def test_the_probe_takes_no_other_fault_for_want_of_memory(world, monkeypatch):
    fail_past(monkeypatch, 0, True, "CUDA error: no kernel image is available")
    with pytest.raises(RuntimeError, match="no kernel image"):
        Stepper(make_model("r3d_18", 2, "none"), from_scratch(), TINY, torch.ones(2), world)


def test_one_card_without_bfloat16_puts_all_on_scaled_float16(world, monkeypatch):
    monkeypatch.setattr(World, "gather", lambda self, value: [value, False])
    config = from_scratch(micro_batch_size=2, freeze_backbone=True)
    made = Stepper(make_model("r3d_18", 2, "none"), config, TINY, torch.ones(2), world)
    assert (made.half_type, made.scaler.is_enabled()) == (torch.float16, True)
    frames = torch.randint(256, (2, TINY.frames_seen, TINY.size, TINY.size, 3), dtype=torch.uint8)
    (parts,) = plan_epoch(2, 1, config, 2, world)
    loss, _ = made.step(parts, iter([[frames, torch.tensor([0, 1])]]))
    assert math.isfinite(loss)
