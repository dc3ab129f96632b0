import shutil
from pathlib import Path
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RESULT, WEIGHTS, RunConfig, RunResult
from tests.training.builds import accuracy, command, edited, make_build, probabilities, train
from training.dataset import Samples
from training.progress import Progress
from training.quick import layout, pretrained
from training.quick.backbone import QuickBackbone
from training.quick.features import FeatureCache
from training.quick.head import fit_head
from training.quick.layout import BLOCKS, WIDTH, snippet_indices
from training.quick.motion import describe_motion, moving_view
from training.weights import Weights
from training.world import World


@pytest.fixture
def embedded(monkeypatch):
    """How many snippets each call of the backbone was given."""
    counts, embed = [], QuickBackbone.embed
    monkeypatch.setattr(
        QuickBackbone, "embed", lambda self, x: counts.append(len(x)) or embed(self, x)
    )
    return counts


def test_the_quick_model_learns_and_validation_chooses_nothing(quick_run):
    result = RunResult.read(quick_run / RESULT)
    assert (accuracy(result), result.best_epoch) == (1, None)
    assert (quick_run / WEIGHTS).stat().st_size < 20_000  # the hub holds the backbone


def test_a_retrain_after_a_relabel_loads_no_backbone(paper_build, quick_run, tmp_path, monkeypatch):
    def swapped(manifest):
        for video in manifest.videos:
            video.name = video.source_hash = f"other {video.name}"
            video.instances[0].class_index ^= 1

    monkeypatch.delattr(pretrained, "make_backbone")
    relabelled = edited(paper_build, tmp_path / "build", swapped)
    result = train(relabelled, tmp_path, RunConfig(), cache=quick_run / "cache")
    before = probabilities(RunResult.read(quick_run / RESULT))
    np.testing.assert_allclose(probabilities(result), before[:, ::-1], atol=1e-4)


def test_a_damaged_cache_entry_is_computed_again(paper_build, quick_run, tmp_path, embedded):
    cache = shutil.copytree(quick_run / "cache", tmp_path / "cache")
    next(cache.glob("*/*")).write_bytes(b"cut short")
    result = train(paper_build, tmp_path, RunConfig(), cache)
    assert sum(embedded) == 3  # two samples that share one of their two snippets
    assert result.predictions == RunResult.read(quick_run / RESULT).predictions


def test_a_store_cached_in_parts_gives_the_same_rows(paper_build, tmp_path, monkeypatch):
    pixels = SimpleNamespace(embed=lambda snippets: snippets.flatten(1)[:, ::97][:, :WIDTH].float())
    backbone, samples = SimpleNamespace(to=lambda device: pixels), Samples(paper_build)

    def rows(folder):
        cache = FeatureCache(tmp_path / folder, lambda: backbone, "pixels", World())
        return cache.features(samples, Progress(lambda event: None))

    whole = rows("whole")
    monkeypatch.setattr("training.quick.features.FRAMES_A_PART", 10)
    assert torch.equal(rows("parts"), whole)
    assert len(list(tmp_path.glob("parts/*/*"))) == len(whole.unique(dim=0)) == 8


def test_classify_shares_snippets_and_needs_no_network(
    paper_build, quick_run, embedded, capsys, monkeypatch
):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    status, lines, _ = command(capsys, "classify", quick_run / WEIGHTS, paper_build / "v0/v0.mp4")
    assert (status, len(lines), sum(embedded)) == (0, 2, 3)


def test_a_failed_download_says_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ClipjuryError, match=r"download failed.*hf download.*--weights DIR"):
        pretrained.make_backbone("pretrained")


def test_weights_from_a_folder_travel_with_the_run(tmp_path):
    sources = pretrained.XCLIP, pretrained.DINO
    for source in sources:
        file = huggingface_hub.hf_hub_download(source[0], pretrained.FILE, revision=source[1])
        (tmp_path / source.folder_name).symlink_to(Path(file).parent)
    # Also the smallest of builds: one group, and one tiny frame a sample.
    sampling = Sampling(fps=5, sample_ms=200, stride_frames=3, size=16)
    build = make_build(tmp_path / "b", [("red", "train"), ("blue", "train")], sampling=sampling)
    result = train(build, tmp_path, RunConfig(weights=str(tmp_path)))
    assert result.epochs[0].train_accuracy == 1

    (tmp_path / sources[0].folder_name).unlink()
    (tmp_path / sources[0].folder_name).symlink_to(tmp_path / sources[1].folder_name)
    with pytest.raises(ClipjuryError, match="is another model's"):
        pretrained.make_backbone(str(tmp_path))
    blue = torch.tensor([30, 30, 230], dtype=torch.uint8).expand(1, 1, 16, 16, 3)
    assert Weights.read(tmp_path / WEIGHTS).model(blue).argmax() == 1


def test_weights_for_other_features_are_refused(quick_run, monkeypatch):
    monkeypatch.setattr(layout, "VERSION", layout.VERSION + 1)
    with pytest.raises(ClipjuryError, match="another version of the quick model"):
        Weights.read(quick_run / WEIGHTS)


@given(st.integers(1, 200))
def test_snippets_reach_both_ends_of_a_sample(frame_count):
    indices = snippet_indices(frame_count)
    assert (indices[0, 0], indices[-1, -1]) == (0, frame_count - 1)
    assert np.isin(np.diff(indices), [0, 1]).all()
    if frame_count <= 40:
        assert set(indices.flat) == set(range(frame_count))


def sliding_patch(left, top, step):
    grey = torch.zeros(1, 5, 224, 224)
    patch = torch.rand(48, 48, generator=torch.Generator().manual_seed(0))
    for frame in range(5):
        grey[0, frame, top : top + 48, left + step * frame :][:, :48] = patch
    return grey


def test_the_view_closes_in_on_what_moves():
    grid = (moving_view(sliding_patch(140, 20, 4))[0] + 1) * 112
    (left, top), (right, bottom) = grid[0, 0], grid[-1, -1]
    assert left <= 140 < 204 <= right <= 224
    assert 0 <= top <= 20 < 68 <= bottom
    assert right - left == pytest.approx(0.4 * 224, abs=1)


def test_a_still_picture_is_seen_whole_and_has_no_speed():
    still = sliding_patch(140, 20, 0)
    whole = torch.nn.functional.affine_grid(torch.eye(2, 3)[None], [1, 1, 224, 224], False)
    torch.testing.assert_close(moving_view(still), whole, atol=1e-4, rtol=0)
    assert describe_motion(still).isfinite().all()
    assert describe_motion(still)[0, 0] == 0


@pytest.mark.parametrize("step", [8, -12])
def test_motion_has_the_speed_and_direction_of_what_moves(step):
    speed, _, across, _, down = describe_motion(sliding_patch(80, 80, step))[0, :5] * 4
    assert (speed, across, down) == pytest.approx((abs(step), step, 0), abs=2)


def noise(count, seed=0):
    return torch.randn(count, WIDTH, generator=torch.Generator().manual_seed(seed))


def scores(head, features):
    return (features @ head["weight"].T + head["bias"]).softmax(1)


def test_the_head_is_scikit_learns_ridge():
    features, labels = noise(40) * 3 + 1, np.arange(40) % 3
    weights = torch.tensor([1.0, 2.0, 0.5])
    head = fit_head(features, labels, np.zeros(40), weights, 0)  # one group: penalty 0.3, times 3

    scaled = features.double().numpy().copy()
    for name, block in BLOCKS.items():
        part = scaled[:, block]
        part /= np.sqrt(
            3 * (part.var(0) * part.shape[1] if name == "motion" else part.var(0).sum())
        )
    ridge = Ridge(0.3).fit(scaled, np.eye(3)[labels], weights.numpy()[labels])
    logits = features @ head["weight"].T + head["bias"]
    np.testing.assert_allclose(logits, 3 * ridge.predict(scaled), atol=1e-3)


def test_probabilities_are_calibrated():
    features, labels = noise(2300), np.arange(2300) % 2
    features[:, BLOCKS["motion"].start] += torch.tensor(labels) * 1.5
    head = fit_head(features[:300], labels[:300], np.arange(300) // 5, torch.ones(2), 0)
    confidence, predicted = scores(head, features[300:]).max(1)
    right = np.mean(predicted.numpy() == labels[300:])
    assert right > 0.7  # the best possible is Φ(0.75) = 0.77
    assert confidence.mean() == pytest.approx(right, abs=0.05)


def test_knowing_a_groups_looks_gives_no_confidence():
    groups = np.arange(300) // 10
    features = noise(30)[groups] + 0.1 * noise(300, seed=1)
    head = fit_head(features, groups % 2, groups, torch.ones(2), 0)
    assert scores(head, noise(100, seed=2)).amax(1).mean() < 0.65


def test_the_scene_counts_only_where_it_tells_the_classes_apart():
    labels = np.arange(100) % 2
    for name in "scene", "action":
        features = noise(100)
        features[:, BLOCKS[name]] += torch.tensor(labels)[:, None] * 0.3
        head = fit_head(features, labels, np.arange(100), torch.ones(2), 0)
        assert head["weight"][:, BLOCKS["scene"]].any() == (name == "scene")


@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 1)), min_size=1, max_size=8))
def test_any_tiny_training_side_is_fitted_and_absent_classes_are_never_predicted(pairs):
    labels, groups = np.array(pairs).T
    head = fit_head(noise(len(pairs)), labels, groups, torch.ones(4), 0)
    result = scores(head, noise(5, seed=1))
    assert result.isfinite().all()
    assert result[:, np.setdiff1d(range(4), labels)].max() < 1e-6
