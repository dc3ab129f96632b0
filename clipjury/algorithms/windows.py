"""Samples: fixed-length windows of frames inside an instance (paper, sections 2.1 and 2.2)."""

from dataclasses import dataclass

from clipjury.errors import ClipjuryError


@dataclass(frozen=True)
class Sampling:
    """How instances become samples. The defaults are the paper's."""

    fps: int = 10  # R
    sample_ms: int = 2000  # N
    stride_frames: int = 10  # S
    max_samples: int = 200  # Emax
    frame_step: int = 2
    size: int = 224

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 1:
                raise ClipjuryError(f"{name} must be at least 1, not {value}.")
        if self.sample_ms * self.fps % 1000:
            raise ClipjuryError(
                f"A sample of {self.sample_ms} ms is not a whole number of frames at "
                f"{self.fps} frames a second. Change the length or the rate."
            )
        if self.size % 2:
            raise ClipjuryError(f"The frame size must be an even number, not {self.size}.")

    @property
    def sample_frames(self) -> int:
        return self.sample_ms * self.fps // 1000

    @property
    def frames_seen(self) -> int:
        """How many of a sample's frames a model is given."""
        return -(-self.sample_frames // self.frame_step)

    def frame_ms(self, frame: int) -> int:
        """The time of a frame, rounded up so that it never names the frame before."""
        return -(-frame * 1000 // self.fps)


def _uncapped_count(length_ms: int, sampling: Sampling) -> int:
    spare_ms = length_ms - sampling.sample_ms
    return max(0, spare_ms * sampling.fps // (1000 * sampling.stride_frames) + 1)


def sample_count(length_ms: int, sampling: Sampling) -> int:
    """floor((length − N) × R / S) + 1, and at most Emax."""
    return min(_uncapped_count(length_ms, sampling), sampling.max_samples)


def first_frames(start_ms: int, end_ms: int, sampling: Sampling) -> list[int]:
    """The first frame of each sample of an instance. Frame k is on screen at k / fps seconds."""
    first = -(-start_ms * sampling.fps // 1000)
    count = sample_count(end_ms - start_ms, sampling)
    if count == 1 or count == _uncapped_count(end_ms - start_ms, sampling):
        return [first + index * sampling.stride_frames for index in range(count)]
    span = (end_ms - start_ms - sampling.sample_ms) * sampling.fps // 1000
    return [first + round(index * span / (count - 1)) for index in range(count)]
