"""Django takes its data folder once, so a benchmark sets it up in a process of its own."""

import os
from pathlib import Path

import django


def start_django(home: Path, database_url: str = "") -> None:
    os.environ.update(
        DJANGO_SETTINGS_MODULE="annotator.settings",
        CLIPJURY_HOME=str(home),
        DATABASE_URL=database_url,
        REDIS_URL="",  # never a team's own
        CLIPJURY_S3_BUCKET="",
    )
    django.setup()
