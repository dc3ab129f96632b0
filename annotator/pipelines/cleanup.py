"""Frees the disk of whatever no row refers to."""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from annotator import storage
from annotator.actions.cleanup import drop_unused_media, drop_uploads
from annotator.queries.stored import database_made_at, referenced_keys

# An object is published before the row that refers to it is written.
GRACE = timedelta(hours=1)
UPLOADS_KEPT = timedelta(days=2)


def free(keys: Iterable[str] = ()) -> None:
    """After a deletion: remove unused media, and these objects unless a row still has them.

    No grace is given, so pass only keys that nobody can be publishing: random ones, not hashes.
    """
    now = timezone.now()
    if released := {*keys, *drop_unused_media()} - {""}:
        for key in released - referenced_keys():
            storage.remove(key, published_before=now)


def sweep() -> None:
    """Remove everything that deletions, failures and crashes have left behind."""
    free()
    now = timezone.now()
    # What is older than the database belongs to another one: DATABASE_URL has been changed.
    ours_since = database_made_at()
    old = {key for key, at in storage.objects() if ours_since <= at < now - GRACE}
    for key in old - referenced_keys():
        storage.remove(key, published_before=now - GRACE)
    drop_uploads(idle_since=now - UPLOADS_KEPT)
    storage.clear_scratch(folders_before=now - GRACE, files_before=now - UPLOADS_KEPT)
