"""Scripted ballots in the size and shape of the paper's study: about 3.6 instances a video."""

from collections.abc import Iterator
from random import Random

from benchmarks import DATA
from clipjury.algorithms.segments import Mark

PAPER_VIDEOS = 1400
DURATION_MS = 139_000
FOOTAGE = DATA / "long" / "one-by-one-person-detection.mp4"
MEAN_LENGTH_MS = {"N": 28_000, "LPG": 24_000, "LVG": 8_000, "F": 6_000}

Ballots = dict[str, list[Mark[str]]]


def scripted(videos: int, seed: int = 0) -> Iterator[tuple[str, int, Ballots]]:
    """Each video's name, length and four ballots, with 300 ms of jitter and 20 % dissent."""
    random, classes = Random(seed), list(MEAN_LENGTH_MS)
    for number in range(videos):
        truth, end_ms = [], 0
        for label in random.choices(classes, [2, 3, 2, 3], k=random.randint(2, 5)):
            start_ms = end_ms + random.randint(1000, 4000)
            length_ms = 2000 + round(random.expovariate(1 / MEAN_LENGTH_MS[label]))
            end_ms = min(start_ms + length_ms, DURATION_MS - 1000)
            if end_ms - start_ms >= 2000:
                truth.append(Mark(start_ms, end_ms, label))
        ballots = {
            f"script-{labeller}": [
                Mark(
                    mark.start_ms + random.randint(-300, 300),
                    mark.end_ms + random.randint(-300, 300),
                    random.choice(classes) if random.random() < 0.2 else mark.label,
                )
                for mark in truth
            ]
            for labeller in range(4)
        }
        yield f"video-{number:05}", DURATION_MS, ballots
