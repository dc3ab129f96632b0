"""The files of a release that are for people: its tables, its guidelines and the dataset card."""

from collections import Counter
from collections.abc import Iterable, Iterator

from clipjury.algorithms.segments import Mark
from clipjury.algorithms.windows import sample_count
from clipjury.formats.build_summary import SIDE_NAMES
from clipjury.formats.markdown import as_text, table
from clipjury.formats.marks import marks_lines
from clipjury.formats.release import RELEASE, Release, ReleaseVideo
from clipjury.formats.sheet import csv_lines
from clipjury.formats.table import table_lines
from clipjury.formats.times import seconds_text
from clipjury.formats.video_stream import json_lines

FRONT_MATTER = """\
---
task_categories: [video-classification]
tags: [clipjury]
configs:
  - config_name: default
    data_files: table.csv
---"""

FILES = [
    ["`videos.csv`", "each video's group, side, length, hash, source and licence"],
    ["`table.csv`", "one row an instance, in seconds, the end not included"],
    ["`marks.csv`", "the ballots that counted, under pseudonyms"],
    ["`rulings.csv`", "leads' decisions, the oldest first; an empty class means nothing"],
    ["`guidelines.md`", "what labellers were told"],
    [f"`{RELEASE}`, `fingerprints/`", "the same, and a coarse trace of each video, for `rebuild`"],
]

REBUILDING = """\
This release holds no footage. With clipjury installed,

```sh
clipjury rebuild release.zip [FOLDER_OF_VIDEOS] --out dataset > report.csv
```

finds each video in the folder or downloads it, checks it against its fingerprint, and makes the
samples. The report names the videos that are gone, have shifted or are no longer the same."""


def release_files(
    release: Release, videos: Iterable[ReleaseVideo]
) -> Iterator[tuple[str, Iterable[str]]]:
    """Each file's name and text, in pieces. The videos are gone through several times."""
    classes, sampling = release.classes, release.settings.sampling
    yield "README.md", [_dataset_card(release, videos)]
    yield "guidelines.md", [_guidelines(release)]
    header = ["video", "group", "side", "duration", "sha256"]
    header += ["link", "offset", "title", "channel", "licence"]
    described = (
        [
            *(
                v.name,
                v.group,
                v.side,
                v.duration_ms and seconds_text(v.duration_ms),
                v.source_hash,
            ),
            *(v.link, seconds_text(v.offset_ms), v.title, v.channel, v.licence),
        ]
        for v in videos
    )
    yield "videos.csv", csv_lines(header, described)
    instances = (
        (v.name, start_ms, end_ms, classes[index], v.group, v.side, samples if v.side else 0)
        for v in videos
        for start_ms, end_ms, index in v.instances
        for samples in [sample_count(end_ms - start_ms, sampling)]
    )
    yield "table.csv", table_lines(instances, ["group", "side", "samples"])
    ballots = (
        (
            v.name,
            v.duration_ms,
            {
                who: [Mark(a, b, classes[i]) for a, b, i in marks]
                for who, marks in v.ballots.items()
            },
        )
        for v in videos
    )
    yield "marks.csv", marks_lines(ballots)
    rulings = (
        (v.name, start_ms, end_ms, "" if index is None else classes[index])
        for v in videos
        for start_ms, end_ms, index in v.rulings
    )
    yield "rulings.csv", table_lines(rulings)
    yield RELEASE, json_lines(release, videos)


def _guidelines(release: Release) -> str:
    sections = ["# Guidelines", release.guideline]
    for each, text in zip(release.summary.classes, release.class_guidelines, strict=True):
        sections += ["## " + as_text(": ".join(filter(None, [each.name, each.title]))), text]
    return "\n\n".join(filter(None, sections)) + "\n"


def _dataset_card(release: Release, videos: Iterable[ReleaseVideo]) -> str:
    summary = release.summary
    licences = Counter(video.licence or "not recorded" for video in videos)
    sections = [
        FRONT_MATTER,
        f"# {as_text(release.project)}",
        f"{summary.sample_count:,} samples from {summary.instance_count:,} instances in "
        f"{sum(summary.videos.values()):,} videos. Build {release.number}, made on {release.date}, "
        f"with the hash `{release.hash}`.",
        "## Counts",
        _counts(release),
        *map(as_text, summary.warnings),
        "## Method",
        _labelling(release, videos),
        _sampling(release),
        "## Left out",
        table(
            ["what", "count"],
            [[name.replace("_", " "), f"{count:,}"] for name, count in summary.left_out],
        ),
        "## Footage",
        REBUILDING,
        "The footage belongs to those who made it, and each video's own licence applies.",
        table(
            ["licence", "videos"], [[as_text(name), f"{n:,}"] for name, n in licences.most_common()]
        ),
        "## Files",
        table(["file", "holds"], FILES),
    ]
    return "\n\n".join(sections) + "\n"


def _counts(release: Release) -> str:
    summary = release.summary
    units = {"samples": summary.samples, "instances": summary.instances}
    header = [f"{SIDE_NAMES[side]} {unit}" for unit in units for side in summary.sides]
    rows = [
        [
            as_text(name),
            *(f"{counts[side][name]:,}" for counts in units.values() for side in summary.sides),
        ]
        for name in release.classes
    ]
    return table(["class", *header], rows)


def _labelling(release: Release, videos: Iterable[ReleaseVideo]) -> str:
    sizes, labellers, rulings = Counter[int](), set[str](), 0
    for video in videos:
        sizes[len(video.ballots)] += 1
        labellers.update(video.ballots)
        rulings += len(video.rulings)
    if not labellers:
        return "There were no ballots: every label is a lead's ruling, or was imported as final."
    spread = ", ".join(f"{count:,} with {size}" for size, count in sorted(sizes.items())[::-1])
    kappa = "undefined" if release.fleiss_kappa is None else f"{release.fleiss_kappa:.3f}"
    return (
        f"A ballot is one labeller's start, end and class marks on one video. The project asked "
        f"for {release.labellers} a video, and {len(labellers)} labellers took part. Videos by "
        f"their number of ballots: {spread}. A moment has a class if "
        f"{'all' if release.unanimous else 'more than half'} of the ballots say so, or if it is "
        f"under one of the {rulings:,} rulings "
        "(a lead's decisions, and labels imported as final). Short ties at an instance's edge were "
        f"{'split at their middle' if release.split_slivers else 'left out'}. "
        f"Fleiss' kappa over time, with unmarked time as one more category, is {kappa}."
    )


def _sampling(release: Release) -> str:
    chosen = release.settings
    shares = ", ".join(f"{SIDE_NAMES[side]} {share:.0%}" for side, share in chosen.shares.items())
    return (
        f"Frames are taken at {chosen.fps} a second and scaled to {chosen.size} × {chosen.size}. "
        f"A sample is {chosen.sample_frames} frames inside an instance, of which a model sees one "
        f"in {chosen.frame_step}. Samples start {chosen.stride_frames} frames apart; an instance "
        f"that would give more than {chosen.max_samples} has that many, spread evenly. "
        f"Each class is split by group ({shares}), so videos that share footage, a camera or an "
        f"event are on one side. The worst class is {release.summary.drift_points:.2f} points "
        "from its share of samples."
    )
