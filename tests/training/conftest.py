import pytest
import torch

from clipjury.algorithms.windows import Sampling
from clipjury.formats.run import RunConfig
from tests.training.builds import from_scratch, make_build, train
from training.world import World

CPU = World(torch.device("cpu"))


@pytest.fixture(autouse=True)
def _cpu_unless_marked(request, monkeypatch):
    """Tests of exact equality hold on a CPU, so they stay there on a machine with a GPU."""
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    elif not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Four samples a video: 16 to train on, 8 to validate and 4 to test."""
    videos = [("red", "train"), ("blue", "train")] * 2
    videos += [("red", "val"), ("blue", "val"), ("blue", "test")]
    return make_build(tmp_path_factory.mktemp("build"), videos)


@pytest.fixture(scope="session")
def resnet_run(build, tmp_path_factory):
    run = tmp_path_factory.mktemp("resnet")
    train(build, run, from_scratch(), world=CPU)
    return run


@pytest.fixture(scope="session")
def paper_build(tmp_path_factory):
    """The paper's sampling: two overlapping samples a video."""
    videos = [("red", "train"), ("blue", "train")] * 2 + [("red", "val"), ("blue", "val")]
    return make_build(
        tmp_path_factory.mktemp("paper"), videos, sampling=Sampling(), duration_ms=3000
    )


@pytest.fixture(scope="session")
def quick_run(paper_build, tmp_path_factory):
    """With the real backbone. Its features are in `cache`."""
    run = tmp_path_factory.mktemp("quick")
    train(paper_build, run, RunConfig(), world=CPU)
    return run
