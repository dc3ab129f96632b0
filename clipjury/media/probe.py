"""What a file holds, or why it is refused, from its headers and its first picture."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from math import ceil
from pathlib import Path
from typing import NoReturn

import av
from av.container import InputContainer
from av.stream import Disposition

from clipjury.errors import ClipjuryError
from clipjury.media import recipe, truncation

# In a container whose clock may jump (MPEG-TS), FFmpeg closes any gap longer than this.
MAX_GAP_S = 10

_HDR_TRANSFERS = {16: "smpte2084", 18: "arib-std-b67"}  # PQ and HLG, numbered by ITU-T H.273
_COLOUR_MATRICES = {1: "bt709", 5: "smpte170m", 6: "smpte170m"}
_UNSPECIFIED_MATRIX = 2
_UPRIGHT = (1, 0, 0, 1)
_QUARTER_TURNS = {_UPRIGHT, (0, 1, -1, 0), (-1, 0, 0, -1), (0, -1, 1, 0)}

_SOUND = "The file has only sound, no picture. Add the video that it came from."
_IMAGE = "The file is an image, not a video. Add the video that it came from."
_PLAYLIST = "The file is a playlist, not a video. Add the videos that it lists."
_CUT_SHORT = (
    "The file is cut short: its end is missing. Copy or download it again, "
    "or save what is left as a new MP4."
)
_NOT_VIDEO = "The file is not a video in a known format. If it plays elsewhere, export it as MP4."
# These only choose the words for a file that no allowed demuxer opens.
_SIGNATURES = {
    rb"(\xef\xbb\xbf)?(#EXTM3U|ffconcat|\[playlist\]|<.*<MPD)": _PLAYLIST,
    rb"\xff\xd8\xff|\x89PNG|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP": _IMAGE,
    rb"ID3|fLaC|RIFF....WAVE|FORM....AIF|#!AMR|\xff[\xe2-\xfb]": _SOUND,
    rb"....ftyp|\x1a\x45\xdf\xa3|RIFF....AVI |FLV\x01": _CUT_SHORT,
}


@dataclass(frozen=True)
class Probe:
    duration_ms: int  # as the container states it; `Playable.duration_ms` is measured
    width: int  # as displayed: upright, in square pixels
    height: int
    frame_rate: float  # the average, where it varies
    container: str  # the demuxer's first name: "mov" covers MP4
    clock_may_jump: bool
    video_index: int
    audio_index: int | None
    first_frame_s: Fraction  # the zero of our clock, on the container's
    audio_lead_s: Fraction  # from the zero that FFmpeg gives the sound, to ours
    stored_size: tuple[int, int]
    turned: bool  # rotated or mirrored for display
    interlaced: bool
    hdr_transfer: str | None
    colour_matrix: str | None  # BT.709 or BT.601 by FFmpeg's name; None for any other
    browsers_play_video: bool
    browsers_play_audio: bool
    plain_mp4: bool  # an unfragmented MP4 that holds nothing but this video and audio

    @property
    def has_audio(self) -> bool:
        return self.audio_index is not None


@contextmanager
def open_video(path: Path) -> Iterator[InputContainer]:
    with av.open(
        f"file:{path.absolute()}",
        options=recipe.DECODER_OPTIONS,
        container_options=recipe.INPUT_OPTIONS,
        metadata_errors="ignore",
    ) as container:
        yield container


def probe(path: Path) -> Probe:
    """Describe a video. A refusal gives the cause but not the path, which is seldom the user's."""
    try:
        recipe.check_size(path.stat().st_size)  # 0 for pipes and devices, which could block
        try:
            with open_video(path) as container:
                return _describe(path, container)
        except av.FFmpegError:
            _refuse_by_signature(path)
    except OSError as error:
        raise ClipjuryError(f"The file cannot be read: {error.strerror}.") from error


def check_duration(duration_ms: int) -> None:
    if duration_ms > recipe.MAX_DURATION_MS:
        hours = recipe.MAX_DURATION_MS // 3_600_000
        raise ClipjuryError(f"The video is longer than the limit of {hours} hours. Split it.")


def _check_resolution(width: int, height: int) -> None:
    if max(width, height) > recipe.MAX_LONG_SIDE or min(width, height) > recipe.MAX_SHORT_SIDE:
        raise ClipjuryError(
            f"The picture is {width}×{height}, past the limit of "
            f"{recipe.MAX_LONG_SIDE}×{recipe.MAX_SHORT_SIDE}. Export it at a smaller size."
        )


def _refuse_by_signature(path: Path) -> NoReturn:
    with path.open("rb") as file:
        head = file.read(1024)
    causes = (cause for sign, cause in _SIGNATURES.items() if re.match(sign, head, re.DOTALL))
    raise ClipjuryError(next(causes, _NOT_VIDEO))


def _describe(path: Path, container: InputContainer) -> Probe:
    name = container.format.name.partition(",")[0]
    if truncation.is_cut_short(path, name):
        raise ClipjuryError(_CUT_SHORT)
    video, audio = _choose_streams(container)
    frame, frame_rate = _first_frame_and_rate(container, video)
    first_frame_s = _seconds(video, frame.pts)
    clock_may_jump = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)

    stated_s = _seconds(video, video.duration) or Fraction(container.duration or 0, av.time_base)
    if name in ("matroska", "asf"):  # these state the end, not the length
        stated_s -= first_frame_s
    duration_ms = ceil(stated_s * 1000)
    if duration_ms <= 0 or (clock_may_jump and duration_ms > recipe.MAX_DURATION_MS):
        duration_ms = _measure_ms(path, video.index, clock_may_jump)
    check_duration(duration_ms)
    if truncation.ends_in_zeros(path) and (
        _measure_ms(path, video.index, clock_may_jump) < duration_ms - 500
    ):
        raise ClipjuryError(_CUT_SHORT)

    aspect = float(video.sample_aspect_ratio or 1)
    width, height = max(1, round(frame.width * aspect)), frame.height
    orientation = _orientation(frame)
    if not orientation[0]:
        width, height = height, width
    _check_resolution(width, height)

    hdr_transfer = _HDR_TRANSFERS.get(frame.color_trc)
    audio_zero_s = Fraction(container.start_time or 0, av.time_base)
    if audio and clock_may_jump:
        audio_zero_s = _seconds(audio, audio.start_time)
    return Probe(
        duration_ms=duration_ms,
        width=width,
        height=height,
        frame_rate=frame_rate,
        container=name,
        clock_may_jump=clock_may_jump,
        video_index=video.index,
        audio_index=audio.index if audio else None,
        first_frame_s=first_frame_s,
        audio_lead_s=first_frame_s - audio_zero_s,
        stored_size=(frame.width, frame.height),
        turned=orientation != _UPRIGHT,
        interlaced=frame.interlaced_frame,
        hdr_transfer=hdr_transfer,
        colour_matrix=_colour_matrix(frame),
        browsers_play_video=video.codec_context.name == "h264"
        and frame.format.name in ("yuv420p", "yuvj420p")
        and max(width, height) <= 4096
        and abs(aspect - 1) < 0.01
        and orientation in _QUARTER_TURNS
        and not (hdr_transfer or frame.interlaced_frame),
        browsers_play_audio=audio is None
        or (audio.codec_context.name == "aac" and audio.profile in ("LC", "HE-AAC", "HE-AACv2")),
        plain_mp4=name == "mov"
        and container.metadata.get("major_brand", "").startswith(("iso", "mp4", "avc", "M4V"))
        and video.frames == len(video.index_entries)
        and len(container.streams) == 1 + bool(audio),
    )


def _choose_streams(container: InputContainer) -> tuple[av.VideoStream, av.AudioStream | None]:
    videos = [s for s in container.streams.video if Disposition.attached_pic not in s.disposition]
    if not videos:
        raise ClipjuryError(_SOUND if container.streams.audio else _NOT_VIDEO)
    videos = [stream for stream in videos if stream.codec_context]
    if not videos:
        raise ClipjuryError("The video's codec is unknown. Export it as H.264 in MP4.")
    video = max(videos, key=lambda stream: stream.width * stream.height)
    _check_resolution(video.width, video.height)
    # Broadcasts announce sound tracks that they never send.
    audios = (s for s in container.streams.audio if s.codec_context and s.rate and s.channels)
    return video, next(audios, None)


def _first_frame_and_rate(
    container: InputContainer, video: av.VideoStream
) -> tuple[av.VideoFrame, float]:
    frames: list[av.VideoFrame] = []
    ticks = []
    # A recording may begin between key frames, with packets that cannot be decoded.
    for packet in islice(container.demux(video), 2000):
        if packet.size:
            ticks.append(packet.pts or 0)
        if not frames:
            with suppress(av.FFmpegError):
                frames = video.decode(packet)
        elif len(ticks) > 30:
            break
    if not frames:
        raise ClipjuryError(
            "No picture can be decoded: the video is damaged or copy-protected. Get another copy."
        )
    if len(ticks) < 2:
        raise ClipjuryError(_IMAGE)
    rate = float(video.average_rate or 0)
    if not 0 < rate < 1000 and (span_s := _seconds(video, max(ticks) - min(ticks))):
        rate = float((len(ticks) - 1) / span_s)  # 1000 is a millisecond clock, taken for a rate
    return frames[0], rate


def _orientation(frame: av.VideoFrame) -> tuple[int, ...]:
    """The signs of the 2×2 part of the display matrix."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return _UPRIGHT
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    return tuple((value > 0) - (value < 0) for value in (a, b, c, d))


def _colour_matrix(frame: av.VideoFrame) -> str | None:
    if frame.colorspace == _UNSPECIFIED_MATRIX:
        return "bt709" if frame.height >= 720 else "smpte170m"  # as players guess
    return _COLOUR_MATRICES.get(frame.colorspace)


def _measure_ms(path: Path, video_index: int, clock_may_jump: bool) -> int:
    """Roughly how long the packets that hold data last; gives up just past the limit."""
    total = last_length = 0
    previous = None
    with open_video(path) as container:
        video = container.streams[video_index]
        per_s = 1 / _seconds(video, 1)
        max_gap, max_total = int(MAX_GAP_S * per_s), int(recipe.MAX_DURATION_MS * per_s / 1000)
        for packet in container.demux(video):
            if packet.dts is None or not packet.size or not any(memoryview(packet)[:64]):
                continue
            gap = 0 if previous is None else packet.dts - previous
            if gap > 0 and not (clock_may_jump and gap > max_gap):
                total += gap
            previous, last_length = packet.dts, packet.duration or 0
            if total > max_total:
                break
    return max(1, ceil((total + last_length) * 1000 / per_s))


def _seconds(stream: av.stream.Stream, ticks: int | None) -> Fraction:
    return (ticks or 0) * Fraction(stream.time_base or 0)
