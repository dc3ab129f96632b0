"""One sample of a build, for a browser to play."""

from fractions import Fraction
from pathlib import PurePosixPath

from annotator import storage
from annotator.models import BuildSource
from clipjury.errors import ClipjuryError


def sample_key(source: BuildSource, first_frame: int) -> str:
    """A clip of just the frames that a model gets. No row names it, so the sweep removes it."""
    sampling = source.build.chosen.sampling
    count, step = sampling.sample_frames, sampling.frame_step
    key = f"{PurePosixPath(source.store.key).with_suffix('')}-{first_frame}-{count}-{step}.mp4"
    if storage.exists(key):
        return key

    from clipjury.media.cut import clip  # PyAV is loaded only once a sample is watched
    from clipjury.media.frames import FrameStore

    with FrameStore(storage.local_path(source.store.key)) as store:
        try:
            frames = store.read(first_frame, count, step)
        except IndexError as error:
            raise ClipjuryError(f"Video {source.name}: {error}") from None
    with storage.scratch() as folder:
        (folder / "clip").write_bytes(clip(frames, Fraction(sampling.fps, step)))
        return storage.publish(folder / "clip", key)
