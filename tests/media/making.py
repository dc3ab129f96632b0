"""Making awkward files with FFmpeg, and preparing them as the app does."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import av
import imageio_ffmpeg
import numpy as np
from PIL import Image

from clipjury.media.frames import FrameStore
from clipjury.media.prepare import Frames, Playable, make_frames, make_playable
from clipjury.media.probe import Probe, probe

FAST_H264 = "-c:v libx264 -preset ultrafast"


def ffmpeg(*args):
    """Strings are split at spaces; paths are kept whole."""
    words = [w for arg in args for w in (arg.split() if isinstance(arg, str) else [arg])]
    subprocess.run([imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-y", *words], check=True)
    return args[-1]


def ignore(fraction):
    pass


@dataclass
class Prepared:
    source: Path
    info: Probe
    playable: Playable
    frames: Frames

    @property
    def served(self):
        return self.playable.video or self.source

    @property
    def times_ms(self):
        return np.fromfile(self.playable.frame_times, "<u4").tolist()

    @property
    def route(self):
        if self.playable.video is None:
            return "original"
        copied = _last_packet(self.served)[-8:] == _last_packet(self.source)[-8:]
        return "remux" if copied else "transcode"

    def stored(self):
        with FrameStore(self.frames.store) as store:
            return store.read(0, len(store))

    def tiles(self):
        strip = self.frames.filmstrip
        sheet = np.asarray(Image.open(strip.path))
        height, width = strip.tile_height, strip.tile_width
        places = (divmod(index, strip.columns) for index in range(strip.count))
        return [sheet[r * height :, c * width :][:height, :width] for r, c in places]


def prepare(source, folder, fps=10, size=64):
    info = probe(source)
    playable = make_playable(source, info, folder, ignore)
    frames = make_frames(source, info, playable.duration_ms, folder, fps, size, True, ignore)
    return Prepared(source, info, playable, frames)


def _last_packet(path):
    with av.open(path) as container:
        return [bytes(packet) for packet in container.demux(video=0) if packet.size][-1]
