"""What is done with a trained run: validate, classify, export."""

import json
from contextlib import chdir
from dataclasses import replace
from itertools import count, islice

import numpy as np
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.windows import Sampling, first_frames
from clipjury.formats.run import CARD, RESULT, WEIGHTS, RunResult
from clipjury.media.frames import stream_frames
from tests.training.builds import command, draw, edited, probabilities
from training.card import model_card
from training.classify import windows
from training.weights import Weights


@pytest.fixture(params=[("build", "resnet_run"), ("paper_build", "quick_run")], ids=lambda p: p[1])
def trained(request):
    return [request.getfixturevalue(name) for name in request.param]


def test_classify_gives_the_scores_that_validation_gave(trained, capsys):
    build, run = trained
    status, lines, _ = command(capsys, "classify", run / WEIGHTS, build / "v4" / "v4.mp4")
    validated = RunResult.read(run / RESULT).predictions[0]
    assert status == 0
    assert [round(line["start"] * 10) for line in lines] == validated.first_frames
    scores = [[line["scores"]["red"], line["scores"]["blue"]] for line in lines]
    np.testing.assert_allclose(scores, validated.probabilities, atol=1e-5)
    assert all(line["class"] == max(line["scores"], key=line["scores"].get) for line in lines)


def test_a_bad_file_stops_no_other_and_a_short_one_is_padded(resnet_run, tmp_path, capsys):
    (tmp_path / "notes.mp4").write_text("not a video")
    draw(tmp_path / "short é.mp4", "red", 0, 200)
    files = [tmp_path / name for name in ("notes.mp4", "absent.mp4", "short é.mp4")]
    status, lines, log = command(capsys, "classify", resnet_run / WEIGHTS, *files)
    assert status == 1
    assert [(line["video"], line["start"], line["end"]) for line in lines] == [("short é", 0, 0.2)]
    assert "notes.mp4: " in log
    assert "absent.mp4: " in log


def test_a_file_that_is_not_a_runs_weights_is_refused(resnet_run, capsys):
    status, lines, log = command(capsys, "classify", resnet_run / RESULT, "video.mp4")
    assert (status, lines) == (1, [])
    assert "is not the weights of a run" in log


@given(st.integers(1, 60), st.integers(1, 9), st.integers(1, 12), st.integers(1, 4))
def test_windows_are_samples_with_no_gaps_between(frame_count, length, stride, step):
    sampling = Sampling(sample_ms=length * 100, stride_frames=stride, frame_step=step)
    found = list(windows(map(np.array, range(frame_count)), sampling))
    gapless = replace(sampling, stride_frames=min(stride, length))
    assert [first for first, _, _ in found] == (first_frames(0, frame_count * 100, gapless) or [0])
    for first, end, seen in found:
        assert end == min(first + length, frame_count)
        assert seen.tolist() == [min(f, end - 1) for f in range(first, first + length, step)]


def test_windows_come_before_the_video_ends():
    endless = map(np.array, count())
    assert [first for first, _, _ in islice(windows(endless, Sampling()), 3)] == [0, 10, 20]


def test_onnx_runtime_agrees_with_pytorch_on_real_samples(trained, shared_data, tmp_path, capsys):
    build, run = trained
    assert command(capsys, "onnx", run / WEIGHTS, tmp_path / "model.onnx")[:2] == (0, [])
    weights = Weights.read(run / WEIGHTS)
    sampling = weights.description.sampling
    clips = sorted((shared_data / "fights" / "clips").iterdir())[::100]
    streams = (stream_frames(clip, sampling.fps, sampling.size) for clip in clips)
    frames = np.stack([next(windows(list(stream), sampling))[2] for stream in streams])
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    with torch.no_grad():
        expected = weights.model(torch.from_numpy(frames)).softmax(1)
    np.testing.assert_allclose(session.run(None, {"frames": frames})[0], expected, atol=1e-4)
    about = json.loads(session.get_modelmeta().custom_metadata_map["clipjury"])
    assert about["classes"] == ["red", "blue"]

    # The card's recipe, as a reader would run it.
    (tmp_path / "video.mp4").symlink_to(build / "v4" / "v4.mp4")
    with chdir(tmp_path):
        exec((run / CARD).read_text().partition("```python")[2].partition("```")[0], {})
    validated = RunResult.read(run / RESULT).predictions[0].probabilities[0]
    printed = json.loads(capsys.readouterr().out)
    assert printed == pytest.approx(dict(zip(about["classes"], validated, strict=True)), abs=0.1)


def validate(capsys, build, run, folder):
    cache = run / "cache"
    return command(capsys, "validate", build, folder, "--trained", run, "--cache", cache)[:2]


def test_validation_leaves_out_what_was_trained_on(trained, tmp_path, capsys):
    build, run = trained

    def all_held_out(manifest):
        del manifest.videos[6:]
        for video in manifest.videos:
            video.side = "val"
        manifest.videos[0].group = "renamed"  # known by its content
        manifest.videos[1].source_hash = "recoded"  # known by its group
        manifest.videos[4].group = "renamed"  # now in a group with a video that was trained on

    other = edited(build, tmp_path / "build", all_held_out)
    assert validate(capsys, other, run, tmp_path)[0] == 0
    old, new = RunResult.read(run / RESULT), RunResult.read(tmp_path / RESULT)
    assert new.left_out == ["v0", "v1", "v2", "v3", "v4"]
    assert new.best_epoch == old.best_epoch
    np.testing.assert_allclose(probabilities(new), old.predictions[1].probabilities, atol=1e-5)


def test_validation_matches_classes_by_name(build, resnet_run, tmp_path, capsys):
    def other_classes(manifest):
        manifest.classes = ["green", "blue"]

    validate(capsys, edited(build, tmp_path / "build", other_classes), resnet_run, tmp_path)
    old, new = RunResult.read(resnet_run / RESULT), RunResult.read(tmp_path / RESULT)
    assert new.classes == ["green", "blue", "red"]
    assert not probabilities(new)[:, 0].any()
    np.testing.assert_allclose(probabilities(new)[:, [2, 1]], probabilities(old), atol=1e-5)


def test_validation_refuses_what_it_cannot_score(build, resnet_run, tmp_path, capsys):
    def longer(manifest):
        manifest.sampling = replace(manifest.sampling, sample_ms=600)

    def nothing_new(manifest):
        del manifest.videos[4:]

    for edit, cause in (longer, "sample_ms 400, and this build has 600"), (nothing_new, "Nothing"):
        other = edited(build, tmp_path / edit.__name__, edit)
        status, lines = validate(capsys, other, resnet_run, tmp_path)
        assert status == 1
        assert cause in lines[-1]["message"]
    assert "would replace" in validate(capsys, build, resnet_run, resnet_run)[1][-1]["message"]


def test_the_card_says_when_validation_chose_the_epoch(resnet_run, quick_run):
    assert "Epoch 1 was chosen on `val`" in (resnet_run / CARD).read_text()
    assert "chose nothing" in (quick_run / CARD).read_text()


def test_class_names_stay_text_in_the_card(resnet_run):
    result = RunResult.read(resnet_run / RESULT)
    result.classes = ["<b>x</b>", "![a](b)\n# c"]
    card = model_card(result, Weights.read(resnet_run / WEIGHTS).description, 16)
    assert r"&lt;b&gt;x&lt;/b&gt;, !\[a\](b) # c." in card


def test_a_config_file_is_read_and_its_mistakes_are_named(build, tmp_path, capsys):
    (tmp_path / "config.json").write_text('{"epoch": 3}')
    status, lines, _ = command(capsys, "train", build, tmp_path)
    assert status == 1
    assert "config.json. In epoch: Extra inputs" in lines[-1]["message"]


def test_check_takes_a_step_or_says_why_not(capsys):
    status, (line,), _ = command(capsys, "check", "--model", "quick")
    assert (status, line["model"], line["device"], line["ok"]) == (0, "quick", "CPU", True)
    status, lines, _ = command(capsys, "check", "--weights", "absent")
    assert status == 1
    assert [line["model"] for line in lines] == ["quick", "r3d_18", "r2plus1d_18", "swin3d_t"]
    assert all(not line["ok"] and "absent" in line["message"] for line in lines)


def test_device_lists_no_gpu_where_there_is_none(capsys):
    assert command(capsys, "device")[:2] == (0, [{"gpus": []}])
