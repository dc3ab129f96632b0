"""The app's settings on a temporary data folder. TEST_POSTGRESQL=1 uses a temporary PostgreSQL."""

import atexit
import os
import shutil
import socket
import tempfile
from pathlib import Path

_folder = Path(tempfile.mkdtemp(prefix="clipjury-tests-"))
_folder.chmod(0o755)
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

POSTGRESQL_FOLDER = _folder / "postgresql" if os.environ.get("TEST_POSTGRESQL") else None

# Whatever the shell points at, tests never touch real data.
for _name in [name for name in os.environ if name.startswith("CLIPJURY_")]:
    del os.environ[_name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)
os.environ["CLIPJURY_HOME"] = str(_folder / "home")

# Nor do they reach YouTube: yt-dlp's proxy is the stand-in, or this port, which refuses it.
_closed = socket.socket()
_closed.bind(("127.0.0.1", 0))
atexit.register(_closed.close)
os.environ["CLIPJURY_YOUTUBE_PROXY"] = f"http://127.0.0.1:{_closed.getsockname()[1]}"

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES  # noqa: E402

if POSTGRESQL_FOLDER:
    DATABASES["default"] = {
        "ENGINE": "django.db.backends.postgresql",
        "HOST": str(POSTGRESQL_FOLDER),
        "USER": "postgres",
        "NAME": "postgres",
    }
else:
    # A file, so that threads meet real locks.
    DATABASES["default"]["TEST"] = {"NAME": _folder / "test.sqlite3"}

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
