import pytest

from tests.youtube.stand_in import stand_in


@pytest.fixture(scope="session")
def youtube_server(tmp_path_factory):
    with stand_in(tmp_path_factory.mktemp("youtube")) as server:
        yield server


@pytest.fixture
def fake_youtube(youtube_server, monkeypatch):
    """yt-dlp, in this process's children, talks to the stand-in."""
    for name, value in youtube_server.environment.items():
        monkeypatch.setenv(name, value)
    youtube_server.requests.clear()
    return youtube_server
