"""Where links that commands print should point."""

from django.conf import settings

DEFAULT = "http://127.0.0.1:8000"


def remember(address: str) -> None:
    """A command in another shell seldom has the server's CLIPJURY_URL."""
    (settings.HOME / "address").write_text(settings.PUBLIC_URL or address)


def absolute(path: str) -> str:
    """Under CLIPJURY_URL, or else where the server last said it was."""
    last = settings.HOME / "address"
    return (settings.PUBLIC_URL or (last.read_text() if last.exists() else DEFAULT)) + path
