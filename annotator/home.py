"""The data folder, which settings need before Django can start."""

import secrets
from pathlib import Path

from filelock import FileLock

from clipjury.errors import ClipjuryError


def make_home(path: Path) -> Path:
    path = path.expanduser().resolve()
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name in ("cache", "database", "files", "scratch"):
            (path / name).mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ClipjuryError(
            f"Cannot use {path} as the data folder: {error.strerror}. Set CLIPJURY_HOME to another."
        ) from None
    return path


def secret_key(home: Path) -> str:
    """Made once, and readable by its owner alone."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        path.touch(mode=0o600)
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()
