"""The model card that goes with a run's weights."""

from dataclasses import asdict

from clipjury.algorithms.scores import summarise
from clipjury.algorithms.scoresheet import Sheet, sheets, verdicts
from clipjury.formats.markdown import as_text, table
from clipjury.formats.run import QUICK_SETTINGS, WEIGHTS, RunResult
from training.weights import Description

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
        f"```sh\npython -m training classify {WEIGHTS} video.mp4\n"
        f"python -m training onnx {WEIGHTS} model.onnx\n```",
        "## Scores",
        _scores(result),
        "## Limits",
        LIMITS,
        "## How it was made",
        table(["setting", "value"], [[name, str(value)] for name, value in facts.items()]),
    ]
    return "\n\n".join(sections) + "\n"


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
