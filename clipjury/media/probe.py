"""What a file holds, or why it is refused, from its headers and its first picture."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from pathlib import Path

import av
from av.container import InputContainer
from av.stream import Disposition

from clipjury.errors import ClipjuryError
from clipjury.media import recipe

_HDR_TRANSFERS = {16, 18}  # PQ and HLG, as numbered in ITU-T H.273
_UNSPECIFIED_MATRIX = 2


@dataclass(frozen=True)
class Probe:
    duration_ms: int  # as the container states it; `Playable.duration_ms` is measured
    width: int  # as displayed: upright, in square pixels
    height: int
    frame_rate: float
    container: str  # the demuxer's first name: "mov" covers MP4
    video_index: int
    audio_index: int | None
    first_frame_s: Fraction  # the zero of our clock, on the container's
    container_start_s: Fraction
    stored_size: tuple[int, int]
    turned: bool
    interlaced: bool
    hdr: bool
    matrix: str  # for FFmpeg's scale filter
    browsers_play_video: bool
    browsers_play_audio: bool
    plain_mp4: bool  # an MP4 that holds nothing but this video and audio

    @property
    def has_audio(self) -> bool:
        return self.audio_index is not None


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    with av.open(
        f"file:{path.absolute()}", container_options=recipe.INPUT_OPTIONS, metadata_errors="ignore"
    ) as container:
        yield container


def probe(path: Path) -> Probe:
    """Describe a video. A refusal gives the cause but not the path, which is seldom the user's."""
    if not path.stat().st_size:
        raise ClipjuryError("The file is empty. Copy or download it again.")
    try:
        with open_video(path) as container:
            return _describe(container)
    except av.FFmpegError as error:
        raise ClipjuryError("The file is not a video.") from error


def _describe(container: InputContainer) -> Probe:
    videos = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
    if not videos:
        raise ClipjuryError("The file has only sound, no picture.")
    video = videos[0]
    audio = next((s for s in container.streams.audio if s.codec_context), None)
    frame = next(container.decode(video))
    assert video.time_base
    aspect = video.sample_aspect_ratio or 1
    width, height = round(frame.width * aspect), frame.height
    if frame.rotation % 180 == 90:
        width, height = height, width
    duration_s = (video.duration or 0) * video.time_base or Fraction(container.duration or 0, 10**6)
    name = container.format.name.split(",")[0]
    hdr = video.codec_context.color_trc in _HDR_TRANSFERS
    untagged = frame.colorspace == _UNSPECIFIED_MATRIX
    return Probe(
        duration_ms=ceil(duration_s * 1000),
        width=width,
        height=height,
        frame_rate=float(video.average_rate or video.guessed_rate or 0),
        container=name,
        video_index=video.index,
        audio_index=audio.index if audio else None,
        first_frame_s=(frame.pts or 0) * video.time_base,
        container_start_s=Fraction(container.start_time or 0, 10**6),
        stored_size=(frame.width, frame.height),
        turned=frame.rotation != 0,
        interlaced=frame.interlaced_frame,
        hdr=hdr,
        matrix="bt709" if untagged and min(width, height) >= 720 else "auto",
        browsers_play_video=video.codec_context.name == "h264"
        and frame.format.name in ("yuv420p", "yuvj420p")
        and abs(aspect - 1) < 0.01
        and not (hdr or frame.interlaced_frame),
        browsers_play_audio=audio is None or audio.codec_context.name == "aac",
        plain_mp4=name == "mov"
        and container.metadata.get("major_brand", "").startswith(("iso", "mp4", "avc", "M4V"))
        and video.frames > 0
        and len(container.streams) == 1 + bool(audio),
    )
