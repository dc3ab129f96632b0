"""Where cut samples lie, and the lists by which MMAction2 and Hugging Face find them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from clipjury.algorithms.windows import Sampling
from clipjury.formats.build import BuildInstance, BuildVideo
from clipjury.formats.build_summary import SIDE_NAMES
from clipjury.formats.sheet import csv_lines
from clipjury.formats.times import seconds_text

MAX_CHARACTERS = 50  # of up to four bytes each, in a file name of at most 255
WINDOWS_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
HUB_SPLITS = {"train": "train", "val": "validation", "test": "test"}


class Clip(NamedTuple):
    path: str  # inside its side's folder
    first_frame: int
    instance: BuildInstance


def path_names(names: Iterable[str]) -> dict[str, str]:
    """For each name, one that is safe and distinct on every file system, in a list and a shell."""
    taken: set[str] = set()
    safe = {}
    for name in names:
        stem = re.sub(r"[^\w-]+", "_", name)[:MAX_CHARACTERS].strip("_-") or "x"
        choice, number = stem, 1
        while choice.casefold() in taken or WINDOWS_DEVICES.fullmatch(choice):
            number += 1
            choice = f"{stem}-{number}"
        taken.add(choice.casefold())
        safe[name] = choice
    return safe


class Layout:
    def __init__(
        self, classes: list[str], sampling: Sampling, videos: Iterable[BuildVideo]
    ) -> None:
        """The videos are gone through several times."""
        self.classes, self.sampling, self.videos = classes, sampling, videos
        self._folders = list(path_names(classes).values())
        self._stems = path_names(video.name for video in videos)

    def clips(self, video: BuildVideo) -> Iterator[Clip]:
        for instance in video.instances:
            start = f"{self._folders[instance.class_index]}/{self._stems[video.name]}"
            for first_frame in instance.first_frames:
                yield Clip(f"{start}_{first_frame:06}.mp4", first_frame, instance)

    def lists(self) -> Iterator[tuple[str, Iterable[str]]]:
        """Each file's name and text, in pieces."""
        sides = [s for s in SIDE_NAMES if any(video.side == s for video in self.videos)]
        yield "README.md", [_readme(sides)]
        yield "label_map.txt", (f"{name}\n" for name in self.classes)
        header = ["file_name", "label", "class", "source", "group", "start", "end"]
        for side in sides:
            yield f"{side}_list.txt", self._list(side)
            yield f"{side}/metadata.csv", csv_lines(header, self._metadata(side))

    def _on(self, side: str) -> Iterator[tuple[BuildVideo, Clip]]:
        videos = (video for video in self.videos if video.side == side)
        return ((video, clip) for video in videos for clip in self.clips(video))

    def _list(self, side: str) -> Iterator[str]:
        return (f"{side}/{clip.path} {clip.instance.class_index}\n" for _, clip in self._on(side))

    def _metadata(self, side: str) -> Iterator[tuple[object, ...]]:
        sampling = self.sampling
        for video, clip in self._on(side):
            index, start_ms = clip.instance.class_index, sampling.frame_ms(clip.first_frame)
            times = seconds_text(start_ms), seconds_text(start_ms + sampling.sample_ms)
            yield clip.path, index, self.classes[index], video.name, video.group, *times


def _readme(sides: list[str]) -> str:
    # Unless told, the hub guesses sides from words in paths, and a class may be called "test".
    splits = "".join(
        f"      - split: {HUB_SPLITS[side]}\n        path: {side}/**\n" for side in sides
    )
    return (
        "---\ntask_categories: [video-classification]\ntags: [clipjury]\n"
        f"configs:\n  - config_name: default\n    data_files:\n{splits}---\n\n"
        "Samples cut by clipjury, as `side/class/video_frame.mp4`.\n\n"
        '- Hugging Face: `datasets.load_dataset("path/to/this/folder")`.\n'
        "- MMAction2: a `VideoDataset` with `ann_file` set to `train_list.txt` or `val_list.txt`, "
        "and `data_prefix` to this folder. `label_map.txt` names the classes.\n"
    )
