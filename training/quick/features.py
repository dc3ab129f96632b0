"""Each snippet's features, computed once and kept under a hash of its frame store."""

import hashlib
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from clipjury.errors import ClipjuryError
from clipjury.media.frames import FrameStore
from training.dataset import Samples
from training.files import write_whole
from training.progress import Progress
from training.quick import layout
from training.world import World

SNIPPETS_AT_ONCE = {"cpu": 4, "cuda": 32}
SNIPPETS_BETWEEN_SAVES = 1024  # a long video that is interrupted loses a few minutes at most

Snippet = tuple[int, ...]  # its frames' places in the store


class FeatureCache:
    """One file for each store. Runs may share the folder: at worst one repeats another's work."""

    def __init__(
        self, folder: Path, backbone: Callable[[], Any], backbone_id: str, world: World
    ) -> None:
        """`backbone` is called only if something is missing."""
        name = hashlib.sha256(f"{layout.VERSION} {backbone_id}".encode()).hexdigest()[:16]
        self.folder, self.backbone, self.world = folder / f"quick-{name}", backbone, world

    def features(self, samples: Samples, progress: Progress) -> torch.Tensor:
        """A row for each sample."""
        sampling = samples.sampling
        offsets = layout.snippet_indices(sampling.frames_seen) * sampling.frame_step
        bounds = np.searchsorted(samples.video_indices, np.arange(len(samples.videos) + 1))
        features = np.zeros((len(samples), layout.WIDTH), np.float32)
        for index in range(self.world.rank, len(samples.videos), self.world.size):
            video, rows = samples.videos[index], range(bounds[index], bounds[index + 1])
            wanted = [list(map(tuple, (samples.first_frames[r] + offsets).tolist())) for r in rows]
            try:
                known = self._complete(samples.build / video.store, wanted, progress)
            except IndexError as error:
                raise ClipjuryError(f"Video {video.name}: {error} Build again.") from None
            for row, snippets in zip(rows, wanted, strict=True):
                features[row] = np.mean([known[snippet] for snippet in snippets], 0)
        rows_of_this_process = torch.from_numpy(features)
        if self.world.size == 1:
            return rows_of_this_process
        return self.world.sum(rows_of_this_process.to(self.world.device)).cpu()

    def _complete(
        self, path: Path, wanted: list[list[Snippet]], progress: Progress
    ) -> dict[Snippet, np.ndarray]:
        with FrameStore(path) as store:
            with path.open("rb") as file:
                entry = (
                    self.folder / f"{hashlib.file_digest(file, 'sha256').hexdigest()}.safetensors"
                )
            known = _read(entry)
            missing = sorted({snippet for sample in wanted for snippet in sample} - known.keys())
            reported = 0
            for done, (snippet, features) in enumerate(self._embed(store, missing), 1):
                known[snippet] = features
                if done == len(missing) or done % SNIPPETS_BETWEEN_SAVES == 0:
                    _write(entry, known)
                if finished := len(wanted) * done // len(missing) - reported:
                    progress.advance(finished * self.world.size)
                    reported += finished
        progress.advance((len(wanted) - reported) * self.world.size)
        return known

    def _embed(
        self, store: FrameStore, snippets: list[Snippet]
    ) -> Iterator[tuple[Snippet, np.ndarray]]:
        device, remaining = self.world.device, iter(snippets)
        while batch := list(islice(remaining, SNIPPETS_AT_ONCE[device.type])):
            frames = torch.from_numpy(np.stack([_frames(store, snippet) for snippet in batch]))
            features = self.backbone().to(device).embed(frames.to(device))
            yield from zip(batch, features.cpu().numpy(), strict=True)


def _frames(store: FrameStore, snippet: Snippet) -> np.ndarray:
    offsets = np.array(snippet) - snippet[0]
    step = max(int(np.gcd.reduce(offsets)), 1)
    return store.read(snippet[0], int(offsets[-1]) + 1, step)[offsets // step]


def _read(entry: Path) -> dict[Snippet, np.ndarray]:
    try:
        saved = load_file(entry)
    except (OSError, SafetensorError):
        return {}
    return dict(zip(map(tuple, saved["snippets"].tolist()), saved["features"], strict=True))


def _write(entry: Path, known: dict[Snippet, np.ndarray]) -> None:
    arrays = {"snippets": np.array(list(known)), "features": np.stack(list(known.values()))}
    write_whole(entry, save(arrays))
