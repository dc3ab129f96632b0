import subprocess
import sys

import numpy as np
import pytest
import torch

from clipjury.algorithms.windows import Sampling
from clipjury.formats.run import CONFIG, RESULT, WEIGHTS, RunConfig, RunResult
from tests.training.builds import (
    RATES,
    accuracy,
    command,
    from_scratch,
    probabilities,
    steady_start,
    train,
)
from training.models import make_model
from training.stepper import Stepper
from training.world import World

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("model", ["r3d_18", "r2plus1d_18", "swin3d_t"])
def test_each_architecture_learns_in_mixed_precision(build, tmp_path, capsys, model, compiled):
    start = steady_start(model, tmp_path)
    config = from_scratch(model=model, epochs=15, weights=start, compile=compiled, **RATES)
    result = train(build, tmp_path, config)
    assert result.device == torch.cuda.get_device_name()
    assert accuracy(result) == 1
    _, lines, _ = command(capsys, "classify", tmp_path / WEIGHTS, build / "v4" / "v4.mp4")
    scores = [list(line["scores"].values()) for line in lines]
    np.testing.assert_allclose(scores, result.predictions[0].probabilities, atol=5e-3)


def test_a_batch_that_does_not_fit_is_divided():
    config = from_scratch(model="r2plus1d_18")
    total_bytes = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction(min(4 * 2**30 / total_bytes, 1.0))
    try:
        model = make_model(config.model, 2, "none")
        assert Stepper(model, config, Sampling(), torch.ones(2), World()).micro_batch_size < 8
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


def test_the_quick_model_scores_as_on_a_cpu(paper_build, quick_run, tmp_path):
    on_gpu = train(paper_build, tmp_path, RunConfig())
    on_cpu = RunResult.read(quick_run / RESULT)
    np.testing.assert_allclose(probabilities(on_gpu), probabilities(on_cpu), atol=0.02)


def test_all_gpus_together_score_each_sample_once(build, tmp_path):
    config = from_scratch(epochs=15, weights=steady_start("r3d_18", tmp_path), **RATES)
    (tmp_path / CONFIG).write_text(config.model_dump_json())
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--nproc-per-node=gpu",
    ]
    subprocess.run([*torchrun, "-m", "training", "train", build, tmp_path], check=True)
    result = RunResult.read(tmp_path / RESULT)
    assert len(probabilities(result)) == 12
    assert accuracy(result) == 1
