"""On real footage from one fixed camera, whose every moment looks much like the others."""

import pytest

from clipjury.media import command, fingerprint
from clipjury.media.frames import STORE_ENCODING, FrameStore


@pytest.fixture
def store(shared_data, tmp_path):
    """`store(name, start_s)`: 12 s of the recording from there."""
    source = shared_data / "long" / "one-by-one-person-detection.mp4"

    def make(name, start_s, crf=20, **select):
        frames = (
            command.read(source, ss=start_s, t=12).video.filter("fps", 10).filter("scale", 64, 64)
        )
        if select:
            frames = frames.filter("select", **select).filter("setpts", "N/10/TB")
        path = tmp_path / f"{name}.mp4"
        with command.running(command.write(path, frames, **STORE_ENCODING | {"crf": crf})):
            pass
        return FrameStore(path)

    return make


def test_a_recording_is_found_again_with_its_shift_and_other_footage_is_not(store):
    taken = fingerprint.take(store("original", 58), list(range(0, 101, 10)), 20)
    assert fingerprint.shift(taken, store("coarse", 58, crf=26)) == 0
    assert fingerprint.shift(taken, store("trimmed", 61)) == -30
    assert fingerprint.shift(taken, store("longer", 57)) == 10
    assert fingerprint.shift(taken, store("edited", 58, expr="not(between(n,55,69))")) is None
    assert fingerprint.shift(taken, store("another", 0)) is None
