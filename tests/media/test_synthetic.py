import numpy as np
import pytest

from clipjury.errors import ClipjuryError
from clipjury.media.synthetic import draw_video
from tests.media.making import prepare

SCENES = [("N", 1000), ("LPG", 500), ("LVG", 700), ("F", 800)]


def test_scenes_change_when_asked_and_need_no_copy(tmp_path, show):
    draw_video(tmp_path / "demo.mp4", SCENES, seed=1)
    prepared = prepare(tmp_path / "demo.mp4", tmp_path)
    assert (prepared.route, prepared.playable.duration_ms) == ("original", 3000)
    assert show(prepared, [30])[0] == (480, 270)
    change = np.abs(np.diff(prepared.stored().astype(int), axis=0)).mean(axis=(1, 2, 3))
    assert sorted(np.argsort(change)[-3:] + 1) == [10, 15, 22]


def test_the_seed_alone_decides_the_picture(tmp_path):
    def drawn(seed):
        draw_video(tmp_path / "demo.mp4", [("F", 200)], seed)
        return (tmp_path / "demo.mp4").read_bytes()

    assert drawn(1) == drawn(1) != drawn(2)


def test_an_unknown_class_is_named(tmp_path):
    with pytest.raises(ClipjuryError, match="Cannot draw dance"):
        draw_video(tmp_path / "demo.mp4", [("dance", 1000)], seed=1)
