"""The model card that goes with a run's weights."""

from dataclasses import asdict

from clipjury.algorithms.scores import summarise
from clipjury.algorithms.scoresheet import Sheet, sheets, verdicts
from clipjury.algorithms.windows import Sampling
from clipjury.formats.markdown import as_text, table
from clipjury.formats.run import QUICK_SETTINGS, RunResult
from training.weights import Description

USE = """\
With clipjury installed, the safetensors file scores whole videos, or becomes an ONNX file:

```sh
python -m training classify weights.safetensors video.mp4
python -m training onnx weights.safetensors model.onnx
```

The ONNX file needs no clipjury. It takes uint8 RGB as (batch, time, height, width, 3):
{count} frames, {step_s} s apart, each scaled whole to {size} × {size}. This scores one window of an
upright video, after `pip install av numpy onnxruntime`:

```python
import json

import av, numpy, onnxruntime

model = onnxruntime.InferenceSession("model.onnx")
classes = json.loads(model.get_modelmeta().custom_metadata_map["clipjury"])["classes"]
start_s, frames = 0, []
with av.open("video.mp4") as video:
    for frame in video.decode(video=0):
        while len(frames) < {count} and frame.time > start_s + len(frames) * {step_s} - 0.001:
            small = frame.reformat({size}, {size}, "rgb24", interpolation="BICUBIC")
            frames.append(small.to_ndarray())
        if len(frames) == {count}:
            break
(probabilities,) = model.run(None, {{"frames": numpy.stack(frames)[None]}})
print(json.dumps(dict(zip(classes, probabilities[0].tolist()))))
```

Its scores differ a little from those of `classify`, which compresses frames as training did."""

LIMITS = """\
Every window gets one of these classes, even one that shows none of them. The scores hold for
footage like this build's; other cameras, places and people may do much worse. Measure on your own
footage first, and have a person check whatever is decided about someone."""


def model_card(result: RunResult, description: Description, sample_count: int) -> str:
    config = result.config
    settings = config.model_dump(include=set(QUICK_SETTINGS) if config.model == "quick" else None)
    if config.weights not in ("pretrained", "none"):
        settings["weights"] = "from a file"  # a card is shared, and a server's paths are private
    facts = {
        "build": result.build_hash,
        **asdict(description.sampling),
        **settings,
        "device": result.device,
        **result.versions,
    }
    if description.hub_backbone:
        facts["backbone (downloaded on first use)"] = ", ".join(description.hub_backbone)
    groups = {video.group for video in result.trained_on}
    sections = [
        "---\npipeline_tag: video-classification\ntags: [clipjury]\n---",
        f"# Video classifier ({config.model})",
        f"It sorts windows of {description.sampling.sample_ms / 1000:g} s into these classes: "
        f"{', '.join(map(as_text, result.classes))}. Trained with clipjury on {sample_count} "
        f"samples from {len(result.trained_on)} videos in {len(groups)} groups.",
        "## Use",
        _use(description.sampling),
        "## Scores",
        _scores(result),
        "## Limits",
        LIMITS,
        "## How it was made",
        table(["setting", "value"], [[name, str(value)] for name, value in facts.items()]),
    ]
    return "\n\n".join(sections) + "\n"


def _use(sampling: Sampling) -> str:
    step_s = sampling.frame_step / sampling.fps
    return USE.format(count=sampling.frames_seen, step_s=f"{step_s:.6g}", size=sampling.size)


def _scores(result: RunResult) -> str:
    found = sheets(verdicts(result.predictions), len(result.classes))
    rows = [
        [side, f"{unit}s", *_figures(sheet)]
        for side, units in found.items()
        for unit, sheet in units.items()
    ]
    if not rows:
        return "None: every video of the build was on the training side."
    header = ["side", "unit", "count", "accuracy", "balanced", "macro F1", "commonest class"]
    text = table(header, rows)
    if result.best_epoch is None:
        return f"{text}\n\nThese videos chose nothing about the model."
    return f"{text}\n\nEpoch {result.best_epoch} was chosen on `val`, which flatters that side."


def _figures(sheet: Sheet) -> list[str]:
    scores = summarise(sheet["confusion"])
    shares = scores.accuracy, scores.balanced_accuracy, scores.macro_f1, scores.baseline
    return [str(sum(map(sum, sheet["confusion"]))), *(f"{share:.1%}" for share in shares)]
