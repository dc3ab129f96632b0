import random

import numpy as np
import pytest

from benchmarks import _copies as copies
from benchmarks import duplicates as benchmark
from clipjury.algorithms.footage import Footage
from clipjury.algorithms.shared_footage import best_shared
from clipjury.media.miniature import miniature
from clipjury.media.prepare import make_frames
from clipjury.media.probe import probe
from tests.scenes import shot, write


def test_copies_of_real_footage_are_joined_to_their_originals_alone(shared_data, tmp_path):
    chance, clips = random.Random(0), benchmark.fights(shared_data, step=24)
    uploads = [
        *benchmark.originals(clips, tmp_path),
        *benchmark.changed(clips, copies.SEEN | copies.UNSEEN, tmp_path, chance),
        *benchmark.compilations(clips, tmp_path, chance),
    ]
    chance.shuffle(uploads)
    joins, compared = benchmark.add_all(uploads)
    found = [hit for *_, hit in benchmark.copies_found(uploads, joins)]
    assert found == [True] * 18
    assert not benchmark.falsely_joined(uploads, joins)
    assert compared < 2 * len(uploads)


@pytest.mark.parametrize(("fps", "size"), [(5, 64), (25, 112)])
def test_a_letterboxed_copy_is_found_whatever_the_rate_and_size_of_the_store(tmp_path, fps, size):
    def footage(frames, fps, size):
        source = write(tmp_path / "source.mp4", frames)
        made = make_frames(source, probe(source), 4000, tmp_path, fps, size, False, lambda _: None)
        return Footage(miniature(made.store, fps, lambda: None))

    street = shot(1, 4, action=1, size=96)
    boxed = np.pad(street, [(0, 0), (16, 16), (32, 32)])
    shared = best_shared(footage(street, 10, 224), footage(boxed, fps, size))
    assert abs(shared.first_ms - shared.second_ms) <= 100
    assert shared.length_ms >= 3800
