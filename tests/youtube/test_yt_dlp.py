"""Real yt-dlp, with its own YouTube extractors, against the stand-in."""

import base64
import datetime
from concurrent.futures import ThreadPoolExecutor

import pytest

from clipjury.errors import ClipjuryError
from clipjury.media import youtube
from clipjury.media.probe import probe
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from clipjury.media.youtube_links import parse_link
from clipjury.processes import Cancelled
from tests.youtube import stand_in

FAILURES = {
    "private0000": Cause.PRIVATE,
    "removed0000": Cause.REMOVED,
    "agegated000": Cause.AGE,
    "region00000": Cause.REGION,
    "members0000": Cause.MEMBERS,
    "live0000000": Cause.LIVE,
    "upcoming000": Cause.LIVE,
    "toolong0000": Cause.TOO_LONG,
    "toolarge000": Cause.TOO_LARGE,
    "limited0000": Cause.RATE,
    "botcheck000": Cause.RATE,
    "http429only": Cause.RATE,
    "http503only": Cause.NETWORK,
    "changed0000": Cause.OUTDATED,
}


def ignore(_):
    pass


def test_a_download_is_h264_at_720p_with_sound_and_its_credits(fake_youtube, tmp_path):
    got = youtube.download("-crowd00001", tmp_path, "", ignore)
    info = probe(got.path)
    assert (info.browsers_play_video, info.has_audio, info.browsers_play_audio) == (True,) * 3
    assert (got.title, got.channel) == ("Crowd -crowd00001", "City cameras")
    assert (got.date, got.licence) == (datetime.date(2019, 5, 6), stand_in.LICENCE)
    fetched = {asked["itag"] for _, _, asked, _ in fake_youtube.requests if "itag" in asked}
    assert fetched == {"136", "140"}
    assert {host for host, *_ in fake_youtube.requests} == {
        "www.youtube.com",
        "rr1.googlevideo.com",
    }


def test_each_failure_has_its_cause(fake_youtube, tmp_path):
    def cause(video_id):
        with pytest.raises(YouTubeFailed) as failure:
            youtube.download(video_id, tmp_path / video_id, "", ignore)
        return failure.value.cause

    with ThreadPoolExecutor(2) as pool:
        assert dict(zip(FAILURES, pool.map(cause, FAILURES), strict=True)) == FAILURES


def test_a_dead_connection_is_a_passing_failure_and_not_an_old_yt_dlp(tmp_path):
    with pytest.raises(YouTubeFailed) as failure:
        youtube.download("crowd000001", tmp_path, "", ignore)
    assert failure.value.cause is Cause.NETWORK


def test_a_search_passes_its_filters_and_brings_thumbnails(fake_youtube):
    found = youtube.search("crowd & fight --exec", 30, "medium", creative_commons=True)
    assert [(e.id, e.duration_ms, e.live) for e in found] == [
        ("found000001", 3000, False),
        ("found000002", 3_723_000, False),
        ("-found00003", None, True),
    ]
    assert found[0].thumbnail.startswith("data:image/jpeg;base64,/9j/")
    (asked,) = [asked for _, path, asked, _ in fake_youtube.requests if path.endswith("/search")]
    assert asked["query"] == "crowd & fight --exec"
    # YouTube's own addresses have EgIQAQ== for videos, EgIYAw== for medium and EgIwAQ== for CC.
    alone = [base64.b64decode(each)[2:] for each in ("EgIQAQ==", "EgIYAw==", "EgIwAQ==")]
    assert base64.b64decode(asked["params"]) == b"\x12\x06" + b"".join(alone)


def test_a_channel_is_listed_and_a_missing_playlist_is_named_as_such(fake_youtube):
    listed = youtube.listed(parse_link("youtube.com/@cameras"), "", ignore)
    assert [entry.id for entry in listed] == stand_in.LISTED
    with pytest.raises(YouTubeFailed) as failure:
        youtube.listed(parse_link("PLnothing0123456789"), "", ignore)
    assert failure.value.cause is Cause.NO_LIST


def test_a_download_stops_when_it_is_called_off(fake_youtube, tmp_path):
    def cancel(_):
        raise Cancelled

    with pytest.raises(Cancelled):
        youtube.download("stalled0000", tmp_path, "", cancel)


def test_only_youtubes_cookies_are_kept():
    kept = youtube.youtube_cookies(
        ".bank.example\tTRUE\t/\tTRUE\t0\tsession\tprivate\r\n"
        ".notyoutube.com\tTRUE\t/\tTRUE\t0\tsession\tprivate\r\n"
        "#HttpOnly_.youtube.com\tFALSE\t/\tTRUE\t0\tSID\tours\r\n"
    )
    assert kept.splitlines()[1:] == [".youtube.com\tTRUE\t/\tTRUE\t0\tSID\tours"]
    with pytest.raises(ClipjuryError, match="Netscape"):
        youtube.youtube_cookies('[{"domain": ".youtube.com"}]')
