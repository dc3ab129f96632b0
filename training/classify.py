"""Scores for each window of a new video, in constant memory."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

import numpy as np
import torch

from clipjury.algorithms.smoothing import Scored
from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.media.frames import stream_frames
from training.quick.backbone import QuickBackbone
from training.quick.layout import MAX_SNIPPETS, snippet_indices
from training.stepper import cpu_batch_size
from training.weights import Weights


def windows(
    frames: Iterable[np.ndarray], sampling: Sampling
) -> Iterator[tuple[int, int, np.ndarray]]:
    """Each window's first frame, end frame, and the frames that a model sees.

    They are the samples of an instance that covers the video, but leave no gaps, in which a short
    event would go unseen. A video too short for one is padded with its last frame.
    """
    length = sampling.sample_frames
    stride = min(sampling.stride_frames, length)
    recent: deque[np.ndarray] = deque(maxlen=length)
    for end, frame in enumerate(frames, 1):
        recent.append(frame)
        if end >= length and (end - length) % stride == 0:
            yield end - length, end, np.stack(list(recent)[:: sampling.frame_step])
    if not recent:
        raise ClipjuryError("No picture could be decoded. Copy or download the file again.")
    if len(recent) < length:
        padded = [*recent, *[recent[-1]] * (length - len(recent))]
        yield 0, len(recent), np.stack(padded[:: sampling.frame_step])


@torch.no_grad()
def classify(weights: Weights, source: Path, device: torch.device) -> Iterator[Scored]:
    sampling, classes = weights.description.sampling, weights.description.classes
    model = weights.model.to(device)
    describe: Callable[[np.ndarray], torch.Tensor] = (
        _SharedSnippets(model.backbone, device)
        if isinstance(model.backbone, QuickBackbone)
        else lambda samples: model.backbone(torch.from_numpy(samples).to(device))
    )
    with closing(stream_frames(source, sampling.fps, sampling.size)) as frames:  # type: ignore[type-var]
        remaining = windows(frames, sampling)
        while batch := list(islice(remaining, cpu_batch_size(sampling))):
            logits = model.head(describe(np.stack([seen for _, _, seen in batch])))
            rows = logits.softmax(1).double().round(decimals=7).tolist()
            for (first_frame, end_frame, _), row in zip(batch, rows, strict=True):
                times_ms = sampling.frame_ms(first_frame), sampling.frame_ms(end_frame)
                yield Scored(*times_ms, dict(zip(classes, row, strict=True)))


class _SharedSnippets:
    """The backbone's features, without computing again a snippet that a recent window had."""

    def __init__(self, backbone: QuickBackbone, device: torch.device) -> None:
        self.backbone, self.device = backbone, device
        self.recent: dict[bytes, torch.Tensor] = {}

    def __call__(self, samples: np.ndarray) -> torch.Tensor:
        snippets = [frames[i] for frames in samples for i in snippet_indices(len(frames))]
        keys = [hashlib.sha256(snippet.data).digest() for snippet in snippets]
        known = {key: self.recent[key] for key in keys if key in self.recent}
        new = iter({k: s for k, s in zip(keys, snippets, strict=True) if k not in known}.items())
        while batch := dict(islice(new, MAX_SNIPPETS)):
            frames = torch.from_numpy(np.stack(list(batch.values()))).to(self.device)
            known |= zip(batch, self.backbone.embed(frames), strict=True)
        self.recent = known
        return torch.stack([known[key] for key in keys]).unflatten(0, (len(samples), -1)).mean(1)
