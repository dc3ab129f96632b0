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

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.media.frames import FrameStore
from training.dataset import Samples
from training.files import write_whole
from training.progress import Progress
from training.quick import layout
from training.world import World

SNIPPETS_AT_ONCE = {"cpu": 4, "cuda": 32}
# A store's samples are cached in parts, by their first frame. So a long video costs no more memory
# than a short one, and an interrupted run loses one part at most.
FRAMES_A_PART = 2048

Snippet = tuple[int, ...]  # its frames' places in the store


class FeatureCache:
    """Runs may share its folder: at worst one repeats another's work."""

    def __init__(
        self, folder: Path, backbone: Callable[[], Any], backbone_id: str, world: World
    ) -> None:
        """`backbone` is called only if something is missing."""
        name = hashlib.sha256(f"{layout.VERSION} {backbone_id}".encode()).hexdigest()[:16]
        self.folder, self.backbone, self.world = folder / f"quick-{name}", backbone, world

    def features(self, samples: Samples, progress: Progress) -> torch.Tensor:
        """A row for each sample."""
        bounds = np.searchsorted(samples.video_indices, np.arange(len(samples.videos) + 1))
        features = np.zeros((len(samples), layout.WIDTH), np.float32)
        for index in range(self.world.rank, len(samples.videos), self.world.size):
            video, rows = samples.videos[index], slice(bounds[index], bounds[index + 1])
            store, first_frames = samples.build / video.store, samples.first_frames[rows]
            try:
                self._fill(features[rows], store, first_frames, samples.sampling, progress)
            except IndexError as error:
                raise ClipjuryError(f"Video {video.name}: {error} Build again.") from None
        rows_of_this_process = torch.from_numpy(features)
        if self.world.size == 1:
            return rows_of_this_process
        return self.world.sum(rows_of_this_process.to(self.world.device)).cpu()

    def _fill(
        self,
        features: np.ndarray,
        path: Path,
        first_frames: np.ndarray,
        sampling: Sampling,
        progress: Progress,
    ) -> None:
        """Write the rows of one store's samples."""
        offsets = layout.snippet_indices(sampling.frames_seen) * sampling.frame_step
        parts = first_frames // FRAMES_A_PART
        with FrameStore(path) as store, path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            for part in np.unique(parts):
                rows = np.flatnonzero(parts == part)
                wanted = [list(map(tuple, (first_frames[row] + offsets).tolist())) for row in rows]
                entry = self.folder / f"{digest}-{part}.safetensors"
                known = self._complete(entry, store, wanted, progress)
                for row, snippets in zip(rows, wanted, strict=True):
                    features[row] = np.mean([known[snippet] for snippet in snippets], 0)

    def _complete(
        self, entry: Path, store: FrameStore, wanted: list[list[Snippet]], progress: Progress
    ) -> dict[Snippet, np.ndarray]:
        known, reported = _read(entry), 0
        missing = sorted({snippet for sample in wanted for snippet in sample} - known.keys())
        for done, (snippet, features) in enumerate(self._embed(store, missing), 1):
            known[snippet] = features
            if finished := len(wanted) * done // len(missing) - reported:
                progress.advance(finished * self.world.size)
                reported += finished
        if missing:
            _write(entry, known)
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
