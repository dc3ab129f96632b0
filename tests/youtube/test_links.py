import csv
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.media.youtube_links import MAX_LINKS, Link, parse_link, parse_links, read_links

ID = "-aB_0cdEF9g"
LIST = "PLabcdefghij0123456789"
CHANNEL = "UCabcdefghij0123456789-_"


@pytest.mark.parametrize(
    "text",
    [
        ID,
        f"https://www.youtube.com/watch?v={ID}",
        f" <HTTP://M.YouTube.com/watch?feature=share&v={ID}&t=1m2s#top> ",
        f"youtube.com/watch?v={ID}&list={LIST}&index=3",
        f"www.youtube.com/watch?v={ID}?t=5",
        f"https://youtu.be/{ID}?si=x&t=42",
        f"youtu.be/{ID}&t=42",
        f"https://youtube.com/shorts/{ID}/",
        f"//www.youtube-nocookie.com/embed/{ID}?start=3&list={LIST}",
        f"https://www.youtube.com/live/{ID}",
        f"https://music.youtube.com/watch?v={ID}",
    ],
)
def test_every_usual_spelling_names_the_video(text):
    assert parse_link(text) == Link("video", ID)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        (LIST, f"playlist?list={LIST}"),
        (f"https://m.youtube.com/playlist?list={LIST}&si=x", f"playlist?list={LIST}"),
        (f"youtube.com/embed/videoseries?list={LIST}", f"playlist?list={LIST}"),
        ("@city.cameras", "@city.cameras/videos"),
        ("https://www.youtube.com/@caf%C3%A9/featured", "@caf%C3%A9/videos"),
        ("youtube.com/c/Cameras/shorts", "c/Cameras/shorts"),
        (CHANNEL, f"channel/{CHANNEL}/videos"),
    ],
)
def test_playlists_and_channels_get_an_address_of_our_own_making(text, path):
    link = parse_link(text)
    assert link.url == f"https://www.youtube.com/{path}"
    assert parse_link(link.url) == link


@pytest.mark.parametrize(
    "text",
    [
        f"https://example.test/watch?v={ID}",
        f"https://youtube.com.example.test/watch?v={ID}",
        f"https://youtube.com@example.test/watch?v={ID}",
        f"https://youtube.com:8080/watch?v={ID}",
        f"file://youtube.com/watch?v={ID}",
        "https://www.youtube.com/redirect?q=https://example.test",
        "https://www.youtube.com/c/../redirect",
        "https://www.youtube.com/playlist?list=WL",
        f"https://youtu.be/{ID[:-1]}",
        "https://[",
    ],
)
def test_anything_else_is_refused(text):
    with pytest.raises(ClipjuryError, match="not a link to a YouTube"):
        parse_link(text)


@given(st.sampled_from(["", "@", "youtu.be/", "youtube.com/", "youtube.com/c/"]), st.text())
def test_whatever_is_accepted_is_fetched_from_youtube(start, rest):
    with suppress(ClipjuryError):
        link = parse_link(start + rest)
        assert urlsplit(link.url)[:2] == ("https", "www.youtube.com")
        assert parse_link(link.url) == link


def test_a_bad_line_stops_no_other_and_prose_is_not_taken_for_ids():
    links, problems = parse_links(
        f"# crowds\nhttps://youtu.be/{ID} Outstanding footage\n\nsome information\n"
        f"https://example.test/1, youtu.be/second00000\n{ID}; third000000  # again"
    )
    assert [link.name for link in links] == [ID, "second00000", "third000000"]
    assert [problem[:7] for problem in problems] == ["Line 4:", "Line 5:"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_of_links_is_read_however_it_was_saved(encoding):
    data = f'"https://youtu.be/{ID}"\tcafé\r\n\r\n'.encode(encoding)
    assert read_links(data) == ([Link("video", ID)], [])


def test_too_many_links_are_refused():
    with pytest.raises(ClipjuryError, match="At most 20,000"):
        parse_links("\n".join(f"{number:011}" for number in range(MAX_LINKS + 1)))


def test_every_kinetics_id_is_a_link(shared_data):
    with (shared_data / "formats" / "kinetics-400-val.csv").open() as file:
        ids = [row["youtube_id"] for row in csv.DictReader(file)]
    links, problems = parse_links("\n".join(ids))
    assert ([link.name for link in links], problems) == (ids, [])
