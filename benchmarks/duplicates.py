"""How many re-uploads of real footage are joined to their original, and how many joins are false.

The footage is `fights`, `long` and `awkward-media`. The thresholds were chosen on every second
recording of `fights`, on `long`, and on the changes called SEEN; "unseen" figures leave all those
out. Each clip of `fights` gets one copy by a SEEN change, one by an UNSEEN one and one BEYOND, and
80 % of it goes into a compilation of six. `long` gives ten excerpts of 3 to 12 s to compilations.
Forty videos are a shared intro, black frames and a clip each, and must not be joined by the intro.

All are added in random order, through the keys and the comparison that the app uses. A copy is
found if it is joined to its very original. A video is falsely joined if it is joined to one with
which it shares no recording.
"""

import csv
import random
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import numpy as np

from benchmarks import DATA
from benchmarks import _copies as copies
from benchmarks._copies import BEYOND, SEEN, UNSEEN, Original
from clipjury.algorithms.duplicates import candidates, filing_keys, with_room
from clipjury.algorithms.footage import RATE, SIDE, Footage
from clipjury.algorithms.matches import Kind, settled
from clipjury.algorithms.shared_footage import best_shared
from clipjury.algorithms.windows import Sampling
from clipjury.media.miniature import miniature
from clipjury.media.probe import probe

COMPILED = 6
INTRO = "bbb_800x640_*"


class Upload(NamedTuple):
    change: str
    parts: Sequence[Original]
    pictures: np.ndarray


def run() -> dict[str, float | None]:
    chance, clips = random.Random(0), fights(DATA)
    long = original(next((DATA / "long").glob("*.mp4")), "long")
    seen = {"long", *sorted({clip.recording for clip in clips})[::2]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        intro = _pictures(next((DATA / "awkward-media").glob(INTRO)), folder)
        uploads = [
            *originals([*clips, long, *_awkward()], folder),
            *(
                upload
                for changes in (SEEN, UNSEEN, BEYOND)
                for upload in changed(clips, changes, folder, chance)
            ),
            *compilations([*clips, *[long] * 10], folder, chance),
        ]
    uploads += _channel(uploads[: len(clips)], intro, chance)
    chance.shuffle(uploads)
    joins, compared = add_all(uploads)

    found = list(copies_found(uploads, joins))
    promised = [(change, part, hit) for change, part, hit in found if change not in BEYOND]
    unseen = [
        hit for change, part, hit in promised if {change, part.recording}.isdisjoint({*SEEN, *seen})
    ]
    by_change = defaultdict(list)
    for change, _, hit in found:
        by_change[change].append(hit)
    return {
        "recall": mean(hit for *_, hit in promised),
        "copies": len(promised),
        "unseen_recall": mean(unseen),
        "unseen_copies": len(unseen),
        "falsely_joined": len(falsely_joined(uploads, joins)) / len(uploads),
        "videos": len(uploads),
        "comparisons_a_video": compared / len(uploads),
        **{f"recall_{change}": mean(hits) for change, hits in sorted(by_change.items())},
    }


def original(path: Path, recording: str) -> Original:
    return Original(path, recording, probe(path).duration_ms / 1000)


def fights(data: Path, step: int = 1) -> list[Original]:
    with (data / "fights" / "index.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))[::step]
    paths = {path.stem: path for path in (data / "fights" / "clips").iterdir()}
    return [original(paths[row["video"]], row["group"]) for row in rows]


def _awkward() -> list[Original]:
    """Several are encodings of one recording, so all count as one."""
    paths = sorted((DATA / "awkward-media").glob("*.*"))
    return [
        original(path, "awkward") for path in paths if not any(map(path.match, (INTRO, "*audio*")))
    ]


def _pictures(source: Path, folder: Path) -> np.ndarray:
    return miniature(copies.write_store(source, folder), Sampling.fps, lambda: None)


def originals(clips: Sequence[Original], folder: Path) -> list[Upload]:
    return [Upload("original", [clip], _pictures(clip.path, folder)) for clip in clips]


def changed(
    clips: Sequence[Original],
    changes: dict[str, copies.Change],
    folder: Path,
    chance: random.Random,
) -> Iterator[Upload]:
    for clip, (name, change) in zip(clips, cycle(changes.items())):
        copies.write_copy(clip, change, folder / "copy.mp4", chance)
        yield Upload(name, [clip], _pictures(folder / "copy.mp4", folder))


def compilations(
    clips: Sequence[Original], folder: Path, chance: random.Random
) -> Iterator[Upload]:
    def kept_s(length_s: float) -> float:
        return min(0.8 * length_s, chance.uniform(3, 12))

    mixed = chance.sample(clips, len(clips))
    for first in range(0, len(mixed), COMPILED):
        parts = mixed[first : first + COMPILED]
        copies.write_compilation(parts, kept_s, folder / "copy.mp4", chance)
        yield Upload("excerpted", parts, _pictures(folder / "copy.mp4", folder))


def _channel(clips: Sequence[Upload], intro: np.ndarray, chance: random.Random) -> list[Upload]:
    black = np.full((RATE, SIDE, SIDE), 16, np.uint8)
    return [
        Upload("after_an_intro", clip.parts, np.concatenate([intro, black, clip.pictures]))
        for clip in chance.sample(clips, 40)
    ]


def add_all(uploads: Sequence[Upload]) -> tuple[set[tuple[int, int]], int]:
    """The joined pairs, both ways round, and the number of comparisons made."""
    index: dict[int, list[int]] = {}
    footage = [Footage(upload.pictures) for upload in uploads]
    joins, compared = set(), 0

    def hits(keys: Collection[int]) -> list[tuple[int, int]]:
        return [(key, video) for key in keys for video in index.get(key, ())]

    for number, new in enumerate(footage):
        others, keys = candidates(new, hits), filing_keys(new)
        for key in with_room(keys, hits(keys)):
            index.setdefault(key, []).append(number)
        compared += len(others)
        found = {other: shared for other in others if (shared := best_shared(new, footage[other]))}
        for other, shared in settled(found).items():
            if shared.kind != Kind.INTRO:
                joins |= {(number, other), (other, number)}
    return joins, compared


def copies_found(
    uploads: Sequence[Upload], joins: set[tuple[int, int]]
) -> Iterator[tuple[str, Original, bool]]:
    numbers = {each.parts[0]: n for n, each in enumerate(uploads) if each.change == "original"}
    for number, upload in enumerate(uploads):
        if upload.change != "original":
            for part in upload.parts:
                yield upload.change, part, (number, numbers[part]) in joins


def falsely_joined(uploads: Sequence[Upload], joins: set[tuple[int, int]]) -> set[int]:
    recordings = [{part.recording for part in upload.parts} for upload in uploads]
    return {one for one, other in joins if recordings[one].isdisjoint(recordings[other])}
