"""What the model gives back, on the real clips of `fights` with the quick model's features.

Suspects: a tenth of the labels are flipped, and every clip is scored out of fold, by group, from
those noisy labels. `suspect_lift` is the share of flipped labels in the first tenth of the queue
over their share of all; `suspect_lift_top_tenth_of_clips` takes as many as a tenth of all clips,
which is about half of the queue. Means of 5 seeds.

Order: F is thinned to a tenth of the clips. 20 labelled clips, two of them F, come from recordings
of which no other clip is in the pool. Then 10 clips at a time are labelled in the model's order,
with a new head after each 10. `order_speedup` is the labels that a random order needs to find half
of the pool's F, over those that this order needed. `found_after_*` is the curve: the share of F
found after a share of the pool. Means of 10 seeds.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch.nn import functional

from benchmarks.accuracy import described_fights
from clipjury.algorithms import doubts
from training.quick.head import fit_head, held_out_logits

FIGHT, ROUND = 1, 10
CURVE = (10, 20, 30, 50, 70)
EVEN = torch.ones(2)


def run() -> dict[str, float | None]:
    with TemporaryDirectory() as scratch:
        samples, features = described_fights(Path(scratch))
    firsts = np.unique(samples.video_indices, return_index=True)[1]  # one sample a clip
    groups = np.array([video.group for video in samples.videos])
    clips = features[firsts], samples.labels[firsts], groups

    lifts = np.mean([_lifts(*clips, seed) for seed in range(5)], axis=0)
    pools = [_fights_in_order(*clips, seed) for seed in range(10)]
    needed = np.mean([_labels_to_find_half(found) for found in pools], axis=0)
    curve = {
        f"found_after_{percent}_percent": float(
            np.mean([found[: len(found) * percent // 100].sum() / found.sum() for found in pools])
        )
        for percent in CURVE
    }
    return {
        "suspect_lift": lifts[0],
        "suspect_lift_top_tenth_of_clips": lifts[1],
        "flipped_in_queue": lifts[2],
        "order_speedup": needed[1] / needed[0],
        **curve,
    }


def _lifts(features: torch.Tensor, truth: np.ndarray, groups: np.ndarray, seed: int) -> list[float]:
    flipped = np.random.default_rng(seed).permutation(len(truth)) < round(len(truth) / 10)
    labels = np.where(flipped, 1 - truth, truth)
    scores = held_out_logits(features, labels, groups, EVEN, features, groups).softmax(1)
    doubted = [
        (-doubt.margin, clip)
        for clip, label in enumerate(labels)
        if (doubt := doubts.contradiction(scores[clip : clip + 1].numpy(), label))
    ]
    queue = flipped[[clip for _, clip in sorted(doubted)]]
    tenths = (-(-len(queue) // 10), len(truth) // 10)
    return [*(queue[:size].mean() / flipped.mean() for size in tenths), queue.sum() / flipped.sum()]


def _fights_in_order(
    features: torch.Tensor, labels: np.ndarray, groups: np.ndarray, seed: int
) -> np.ndarray:
    """Whether each clip of the pool is a fight, in the order in which they were labelled."""
    random = np.random.default_rng(seed)
    fights, others = (random.permutation(np.flatnonzero(labels == c)) for c in (FIGHT, 1 - FIGHT))
    recordings = random.permutation(np.unique(groups))
    rank = np.argsort(recordings).take(np.searchsorted(np.sort(recordings), groups))
    fights, others = (each[np.argsort(rank[each], kind="stable")] for each in (fights, others))
    known = [*fights[:2], *others[:18]]
    fights, others = (each[~np.isin(groups[each], groups[known])] for each in (fights, others))
    pool = {*others.tolist(), *random.choice(fights, round(len(others) / 9), False).tolist()}

    order: list[int] = []
    while (labels[list(pool)] == FIGHT).any():
        head = fit_head(features[known], labels[known], groups[known], EVEN, seed)
        scores = functional.linear(features, **head).softmax(1).numpy()
        counts = np.bincount(labels[known]).tolist()
        promises = {clip: doubts.promise(scores[clip : clip + 1], counts) for clip in pool}
        taken = doubts.labelling_order(promises, seed)[:ROUND]
        order, known, pool = order + taken, known + taken, pool - set(taken)
    return labels[[*order, *pool]] == FIGHT


def _labels_to_find_half(found: np.ndarray) -> tuple[float, float]:
    """In this order, and in a random one: the k-th of m among n comes at k (n + 1) / (m + 1)."""
    half = -(-found.sum() // 2)
    return np.flatnonzero(found)[half - 1] + 1, half * (len(found) + 1) / (found.sum() + 1)
