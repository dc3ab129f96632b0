"""Made-up footage with known sources: a fixed camera's view, and people who cross it."""

import av
import numpy as np
from PIL import Image

RATE = 10


def shot(camera, seconds, action=None, size=16):
    """Grey frames, ten a second. The seed `action` moves two figures; with none, nothing moves."""
    coarse = np.random.default_rng(camera).integers(60, 200, (8, 8), np.uint8)
    view = np.asarray(Image.fromarray(coarse).resize((size, size), Image.Resampling.BICUBIC))
    frames = np.repeat(view[None], round(seconds * RATE), axis=0).astype(float)
    if action is not None:
        chance = np.random.default_rng([camera, action])
        time_s, place = np.arange(len(frames)) / RATE, (np.arange(size) + 0.5) / size
        for tone in (-45, 45):
            rate, phase = chance.uniform(0.5, 2.5, (2, 2, 1)), chance.uniform(0, 7, (2, 2, 1))
            x, y = 0.5 + 0.2 * np.sin(rate * time_s + phase).sum(axis=1)[:, :, None, None]
            frames += tone * np.exp(-((place - x) ** 2 + (place[:, None] - y) ** 2) / 0.02)
    return frames.clip(0, 255).astype(np.uint8)


def black(seconds, size=16):
    return np.zeros((round(seconds * RATE), size, size), np.uint8)


def write(path, *shots, crf=23):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast", "crf": str(crf)})
        stream.height, stream.width = shots[0].shape[1:]
        for frame in np.concatenate(shots):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="gray")))
        container.mux(stream.encode())
    return path
