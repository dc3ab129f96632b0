"""A build's samples as a PyTorch dataset."""

from pathlib import Path

import numpy as np
import torch
from torch.utils.data import Dataset

from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, Manifest, Side
from clipjury.media.frames import FrameStore


class Samples(Dataset[tuple[torch.Tensor, int]]):
    """One side of a build. An item is (uint8 frames as time × height × width × RGB, class index).

    Items are in the manifest's order. Frames are decoded on demand, and no file stays open, so
    any number of loader workers may share it.
    """

    def __init__(
        self, build: Path | str, side: Side = "train", manifest: Manifest | None = None
    ) -> None:
        self.build = Path(build)
        manifest = manifest or Manifest.read(self.build / MANIFEST)
        self.classes = manifest.classes
        self.sampling = manifest.sampling
        self.videos = [video for video in manifest.videos if video.side == side]
        rows = [
            (video_index, first_frame, instance.class_index)
            for video_index, video in enumerate(self.videos)
            for instance in video.instances
            for first_frame in instance.first_frames
        ]
        # Arrays, not lists: each forked worker would end up with its own copy of a list.
        columns = np.array(rows, dtype=np.int64).reshape(-1, 3).T.copy()
        self.video_indices, self.first_frames, self.labels = columns

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        video = self.videos[self.video_indices[index]]
        first_frame = int(self.first_frames[index])
        with FrameStore(self.build / video.store) as store:
            step = self.sampling.frame_step
            try:
                frames = store.read(first_frame, (self.sampling.frames_seen - 1) * step + 1, step)
            except IndexError as error:
                raise ClipjuryError(f"Video {video.name}: {error} Build again.") from None
        return torch.from_numpy(frames), int(self.labels[index])

    def loss_weights(self, balanced: bool) -> torch.Tensor:
        """Each class's weight in the loss, such that the mean over the samples is 1."""
        counts = torch.from_numpy(np.bincount(self.labels, minlength=len(self.classes)))
        if not balanced:
            return torch.ones(len(counts))
        return len(self) / (counts.count_nonzero() * counts.clamp(min=1))
